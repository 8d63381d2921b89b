/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of the kernel's helpers. This also builds in user space. */
#ifndef REJIT_HELPERS_H
#define REJIT_HELPERS_H

#include "translate/source.h"

/**
 * struct rejit_known_helper - one of the kernel's functions
 * @id: the helper that it implements, or %BPF_FUNC_unspec if only the kernel
 *	emits calls to it. Program types may implement one ID with different functions.
 * @helper: its name is the function's symbol, and it has no address
 */
struct rejit_known_helper {
	enum bpf_func_id id;
	struct rejit_helper helper;
};

/* The rows in order, and NULL past the last. */
const struct rejit_known_helper *rejit_helper_at(unsigned int index);

/* Both return NULL for a function that must be treated as the worst case. */
const struct rejit_known_helper *rejit_helper_by_id(u32 id);
const struct rejit_known_helper *rejit_helper_by_name(const char *symbol);

#endif /* REJIT_HELPERS_H */
