/* SPDX-License-Identifier: GPL-2.0 */
/* The list of accelerated programs. installed.c says what keeps its entries true. */
#ifndef REJIT_INSTALLED_H
#define REJIT_INSTALLED_H

#include "runtime/install/install.h"

/**
 * struct installed - an accelerated program
 * @node: in the list
 * @retired: in the list of those that wait for a grace period
 * @leaving: it is in that list
 * @prog: the program, which may have gone
 * @page: its first
 * @filter: if it is a socket's classic filter
 * @patch: what leads to @code; empty while it is suspended
 * @code: the translation
 * @original: its bpf_func from before
 * @info: all that is to be said of it but its state
 * @extensions: those that its code depends on. Each is older, and takes it along when it leaves.
 * @nr_extensions: their number
 * @nr_sites: the number of @sites
 * @sites: where trampolines can patch it
 */
struct installed {
	struct list_head node;
	struct list_head retired;
	bool leaving;
	struct bpf_prog *prog;
	struct page *page;
	struct sk_filter *filter;
	struct rejit_patch patch;
	struct rejit_code *code;
	const void *original;
	struct rejit_info info;
	const struct installed *extensions[REJIT_MAX_MEMBERS];
	u32 nr_extensions;
	u32 nr_sites;
	struct rejit_entry_check sites[];
};

/* The oops handler reads the list under RCU; all others take the lock. */
extern struct list_head rejit_installed;
extern struct mutex rejit_installed_lock;

static inline bool rejit_is_suspended(const struct installed *inst)
{
	return !inst->patch.nr_words;
}

struct installed *rejit_find_installed(const struct bpf_prog *prog);
bool rejit_is_orphan(const struct installed *inst, const void *unused);

#endif /* REJIT_INSTALLED_H */
