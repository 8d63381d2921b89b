// SPDX-License-Identifier: GPL-2.0
/*
 * Dead argument elimination. A subprogram is built to take five 64-bit arguments and
 * return one. This drops the words that it turns out not to need. Its callers, which
 * are built later, pass only the rest.
 */
#include "translate/legalise/legalise.h"

static void fit_parameters(struct ir_function *f)
{
	unsigned int per_register = ir_words_per_register(f), word_size = 8 / per_register;
	u8 *size = f->subprog->param_size;
	struct ir_node *n;
	unsigned int i;

	ir_for_each_node(n, f->entry) {
		if (n->op == IR_PARAM) {
			i = (u32)n->imm / per_register;
			size[i] = max_t(u8, size[i], ((u32)n->imm % per_register + 1) * word_size);
		}
	}
	ir_for_each_node(n, f->entry) {
		if (n->op == IR_PARAM) {
			i = (u32)n->imm / per_register;
			n->imm = (u32)n->imm % per_register;
			while (i--)
				n->imm += size[i] / word_size;
		}
	}
}

static void fit_result(struct ir_function *f)
{
	struct ir_block *b;

	f->subprog->result_size = 4;
	ir_for_each_block(b, f) {
		const struct ir_node *end = b->last;

		if (end->op == IR_RETURN &&
		    (f->word == IR_I32 ? end->arg[1]->bits : !ir_fits_u32(end->arg[0])))
			f->subprog->result_size = 8;
	}
	ir_for_each_block(b, f)
		if (b->last->op == IR_RETURN && f->subprog->result_size == 4)
			b->last->nr_args = 1;
}

void rejit_pass_signature(struct ir_function *f)
{
	if (f->subprog->is_entry)
		return;
	rejit_pass_sweep(f);
	if (f->c->error)
		return;
	fit_parameters(f);
	fit_result(f);
}
