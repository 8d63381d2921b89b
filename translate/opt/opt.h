/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The optimiser's passes over values and control flow. Each takes a function as
 * simplify.c leaves it, and leaves it so too, unless its file says otherwise.
 */
#ifndef REJIT_OPT_H
#define REJIT_OPT_H

#include "translate/opt/rules/rules.h"

void rejit_pass_simplify(struct ir_function *f);
void rejit_pass_thread(struct ir_function *f);
void rejit_pass_ranges(struct ir_function *f);
void rejit_pass_narrow(struct ir_function *f);
void rejit_pass_if_convert(struct ir_function *f);
void rejit_pass_lists(struct ir_function *f);
void rejit_pass_sink(struct ir_function *f);

const u64 *ir_find_demanded_bits(struct ir_function *f);
bool ir_flatten_diamond(struct ir_function *f, struct ir_block *b, int budget);
void ir_simplify_cfg(struct ir_function *f, int budget);

/* @bits and all below them, from which a carry can come. */
static inline u64 ir_with_lower(u64 bits)
{
	return ir_low_bits(fls64(bits));
}

#endif /* REJIT_OPT_H */
