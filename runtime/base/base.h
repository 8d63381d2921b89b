/* SPDX-License-Identifier: GPL-2.0 */
/* What all of the runtime needs: memory, its lock, and reasons for refusals. */
#ifndef REJIT_RUNTIME_BASE_H
#define REJIT_RUNTIME_BASE_H

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/filter.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "include/uapi/linux/rejit.h"
#include "runtime/base/test_hooks.h"
#include "translate/translate.h"

#define REJIT_MAX_MEMORY	SZ_64M
/* The &rejit_image.chain_offset of detoured code: one instruction, and any landing pad. */
#define REJIT_CHAIN_OFFSET	(IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) ? 8 : 4)

/* memory.c, besides rejit_zalloc() and rejit_free() */
void *rejit_map_writable(struct page **pages, unsigned int nr_pages);
void rejit_unmap_writable(void *alias);
struct page *rejit_get_page(const void *address);
void rejit_put_page(struct page *page);
size_t rejit_memory_limit(void);

/* lock.c, besides rejit_yield() */
extern struct mutex rejit_translate_lock;

/* A program that cannot be freed under us. */
struct rejit_ref {
	struct bpf_prog *prog;
	struct sk_filter *filter;	/* of a classic filter, which has no count of its own */
	u64 socket_inode;
	u64 cookie;		/* see &rejit_info.cookie */
	bool unprivileged;	/* whoever opened the socket lacked CAP_SYS_ADMIN */
};

/* An extension runs as its target does. */
static inline enum bpf_prog_type rejit_type_run_as(const struct bpf_prog *prog)
{
	return prog->type == BPF_PROG_TYPE_EXT ? prog->aux->saved_dst_prog_type : prog->type;
}

/* refusal.c */
__printf(4, 5)
int rejit_fail_at(struct rejit_error *error, int err, u32 insn, const char *fmt, ...);
/* The same, where no one instruction is to blame. */
#define rejit_fail(error, err, ...)	rejit_fail_at(error, err, REJIT_INSN_NONE, __VA_ARGS__)
int rejit_no_memory(struct rejit_error *error);
int rejit_scarce_memory(struct rejit_error *error, size_t limit);
void rejit_remember(const struct rejit_ref *ref, const struct rejit_error *error);
void rejit_recall(const struct rejit_ref *ref, struct rejit_error *error);

#endif /* REJIT_RUNTIME_BASE_H */
