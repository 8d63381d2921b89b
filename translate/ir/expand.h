/* SPDX-License-Identifier: GPL-2.0 */
/* Replacing one node by code that branches. */
#ifndef REJIT_EXPAND_H
#define REJIT_EXPAND_H

#include "translate/ir/ir.h"

#define IR_MAX_OUTCOMES	2

/**
 * struct ir_expansion - the code that is taking a node's place
 * @f: the function
 * @node: that node
 * @rest: the block with all that came after it
 * @outcomes: its value, on each edge into @rest
 */
struct ir_expansion {
	struct ir_function *f;
	struct ir_node *node;
	struct ir_block *rest;
	struct ir_node *outcomes[IR_MAX_OUTCOMES];
};

void ir_expand_each(struct ir_function *f, enum ir_op op,
		    void (*expand)(struct ir_function *f, struct ir_node *n, void *data),
		    void *data);
bool ir_begin_expansion(struct ir_expansion *x, struct ir_function *f, struct ir_node *n);
void ir_yield(struct ir_expansion *x, struct ir_node *value);
void ir_end_expansion(struct ir_expansion *x);
unsigned int ir_piece_size(const struct ir_function *f, const struct ir_node *base, u32 offset,
			   u32 size);

/* packet.c */
struct ir_node *ir_linear_length(struct ir_function *f, struct ir_node *skb);

#endif /* REJIT_EXPAND_H */
