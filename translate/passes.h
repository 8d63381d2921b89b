/* SPDX-License-Identifier: GPL-2.0 */
/* The passes. translate.c says in which order they run. */
#ifndef REJIT_PASSES_H
#define REJIT_PASSES_H

#include "translate/machine/insn.h"

/*
 * The most values that a pass moves out of loops into one block. Any more could get no
 * register, and each is live in every block of its loop, which takes time and memory.
 */
#define REJIT_MAX_HOISTED	32

/* In an irreducible graph, only the entry is known to come before a loop. That is too far. */
static inline bool ir_can_hoist(const struct ir_function *f)
{
	return f->has_loops && !f->irreducible;
}

/* On the whole program, before any function is built */
void rejit_decode(struct rejit_compiler *c);
void rejit_plan(struct rejit_compiler *c);

/* From bytecode to SSA */
void ir_build(struct ir_function *f);
void ir_build_ssa(struct ir_function *f);
void ir_sweep(struct ir_function *f);

/* The optimiser */
void ir_expand_intrinsics(struct ir_function *f);
void ir_simplify(struct ir_function *f);
void ir_simplify_legal(struct ir_function *f);
void ir_infer(struct ir_function *f);
void ir_narrow(struct ir_function *f);
void ir_promote(struct ir_function *f);
void ir_narrow_branches(struct ir_function *f);
void ir_drop_dead_stores(struct ir_function *f);
void ir_forward(struct ir_function *f);
void ir_gather(struct ir_function *f);
void ir_scatter(struct ir_function *f);
void ir_thread(struct ir_function *f);
void ir_straighten(struct ir_function *f);
void ir_convert_branches(struct ir_function *f);
void ir_hoist(struct ir_function *f);
void ir_sink(struct ir_function *f);

/* From any IR to what a back end can select */
void ir_lower_packet_loads(struct ir_function *f);
void ir_lower_divisions(struct ir_function *f);
void ir_split_wide(struct ir_function *f);
void ir_fit_signature(struct ir_function *f);

/* From nodes to final instructions */
void rejit_select(struct ir_function *f);
bool rejit_limit_frame(struct ir_function *f, u32 bytes);
void rejit_prune(struct ir_function *f);
void rejit_hoist_constants(struct ir_function *f);
void rejit_allocate(struct ir_function *f);
void rejit_check(struct ir_function *f);
void rejit_merge_tails(struct ir_function *f);
void rejit_lower(struct ir_function *f);
void rejit_place_blocks(struct ir_function *f);
void rejit_shorten(struct ir_function *f);

/* On the whole image */
void rejit_lay_out(struct rejit_compiler *c);
void rejit_check_image(struct rejit_compiler *c);
void rejit_encode(struct rejit_compiler *c);

/* Listings, through &rejit_options.print */
void ir_print(struct ir_function *f);
void rejit_print_function(struct ir_function *f);
void rejit_print_image(struct rejit_compiler *c);

#endif /* REJIT_PASSES_H */
