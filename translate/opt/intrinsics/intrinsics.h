/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that are expanded in line. An expansion returns false to leave the call. */
#ifndef REJIT_INTRINSICS_H
#define REJIT_INTRINSICS_H

#include "translate/ir/ir.h"

void rejit_pass_intrinsics(struct ir_function *f);

/* lookup.c */
bool ir_expand_lookup(struct ir_function *f, struct ir_node *call);
void ir_call_map_directly(struct ir_function *f, struct ir_node *call);

/* jhash.c */
#define IR_MAX_KEY_SIZE	64

/* A map's key, as loads of four bytes give it; the last may be of fewer. */
struct ir_key {
	struct ir_node *words[IR_MAX_KEY_SIZE / 4];
	u32 size;
};

static inline unsigned int ir_key_word_size(const struct ir_key *key, unsigned int index)
{
	return min(key->size - 4 * index, 4U);
}

struct ir_node *ir_hash_key(struct ir_function *f, const struct ir_key *key,
			    const struct rejit_hash_table *table);

/* load_bytes.c */
bool ir_expand_load_bytes(struct ir_function *f, struct ir_node *call);

#endif /* REJIT_INTRINSICS_H */
