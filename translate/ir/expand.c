// SPDX-License-Identifier: GPL-2.0
/* Replacing one node by code that branches. */
#include "translate/ir/ir.h"

/*
 * Call @expand on each node with the operation @op, but none that it makes itself.
 * Going backwards, no node is moved to a new block twice.
 */
void ir_expand_each(struct ir_function *f, enum ir_op op,
		    void (*expand)(struct ir_function *f, struct ir_node *n, void *data),
		    void *data)
{
	struct ir_node *n, *prev;
	u32 before = f->nr_nodes, i;

	ir_order(f);
	for (i = 0; i < f->nr_blocks && rejit_work(f->c, 1); i++) {
		for (n = f->blocks[i]->last; n; n = prev) {
			prev = n->prev;
			if (n->op != op || !rejit_work(f->c, 16))
				continue;
			ir_seek(f, n);
			ir_resolve_args(n);
			expand(f, n, data);
		}
	}
	if (f->nr_nodes > before)
		f->c->expansions += IR_BYTES_PER_NODE * (f->nr_nodes - before);
}

/* Leaves the cursor where @n was, at the end of a block that needs a terminator. */
bool ir_begin_expansion(struct ir_expansion *x, struct ir_function *f, struct ir_node *n)
{
	*x = (struct ir_expansion){ .f = f, .node = n, .rest = ir_split_block(f, n) };
	return x->rest;
}

/* End the cursor's block, on whose path the node has this value. */
void ir_end_path(struct ir_expansion *x, struct ir_node *value)
{
	if (x->f->c->error)
		return;
	x->outcomes[x->rest->nr_preds] = ir_convert(x->f, x->node->type, value);
	ir_jump(x->f, x->rest);
}

void ir_end_expansion(struct ir_expansion *x)
{
	struct ir_node *phi = ir_phi(x->f, x->rest, x->node->type);
	u32 i;

	if (x->f->c->error)
		return;
	for (i = 0; i < phi->nr_args; i++)
		ir_set_arg(phi, i, x->outcomes[i]);
	ir_deduce(x->f, phi);
	ir_replace(x->node, phi);
}

/*
 * How many of @size bytes at @base + @offset to move at once. In a frame the piece
 * is aligned, so that it can become a variable.
 */
unsigned int ir_piece_size(const struct ir_function *f, const struct ir_node *base, u32 offset,
			   u32 size)
{
	u32 limits = BIT(fls64(size) - 1) | f->c->target->word_size;

	if (base->op == IR_FRAME)
		limits |= base->frame.offset + offset;
	return limits & -limits;
}

struct ir_node *ir_linear_length(struct ir_function *f, struct ir_node *skb)
{
	const struct rejit_layout *layout = &f->c->source->layout;
	struct ir_node *length = ir_load(f, skb, layout->skb_len, 4);

	return ir_binary(f, IR_SUB, length, ir_load(f, skb, layout->skb_data_len, 4));
}
