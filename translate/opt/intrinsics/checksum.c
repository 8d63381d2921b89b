// SPDX-License-Identifier: GPL-2.0
/*
 * Ones' complement sums, and bpf_csum_diff(). Such a sum is 0 only if all its terms are, and is
 * otherwise the one number from 1 up that has the right remainder. So their order is free.
 */
#include "translate/opt/intrinsics/intrinsics.h"

enum { ARG_FROM, ARG_FROM_SIZE, ARG_TO, ARG_TO_SIZE, ARG_SEED };

/* Add the i32 @term to the i64 @sum. */
struct ir_node *ir_add_term(struct ir_function *f, struct ir_node *sum, struct ir_node *term)
{
	return ir_binary(f, IR_ADD, sum, ir_unary(f, IR_ZEXT, term));
}

/* Adding a value to itself, turned half round, leaves the sum of its halves in the upper one. */
static struct ir_node *fold(struct ir_function *f, struct ir_node *sum)
{
	unsigned int half = ir_width(sum->type) / 2;

	sum = ir_binary(f, IR_ADD, sum, ir_binary_imm(f, IR_ROTR, sum, half));
	return ir_convert(f, IR_I32, ir_binary_imm(f, IR_LSHR, sum, half));
}

/* The i64 @sum in 16 bits. */
struct ir_node *ir_fold_sum(struct ir_function *f, struct ir_node *sum)
{
	return fold(f, fold(f, sum));
}

static struct ir_node *add_buffer(struct ir_function *f, struct ir_node *sum,
				  struct ir_node *buffer, u32 size, u32 flip)
{
	u32 at;

	for (at = 0; at < size; at += 4)
		sum = ir_add_term(f, sum,
				  ir_binary_imm(f, IR_XOR, ir_load_bytes(f, buffer, at, 4), flip));
	return sum;
}

static bool is_summable(const struct ir_node *size)
{
	return ir_is_const(size) && size->imm <= REJIT_MAX_SUMMED && size->imm % 4 == 0;
}

static u32 misalignment(const struct ir_node *buffer)
{
	return buffer->op == IR_FRAME ? buffer->frame.offset & 3 : 0;
}

/*
 * Which zero the helper gives depends on its buffers' addresses modulo 4. So it is called
 * after all, and any copy of a buffer has the same remainder as the original.
 */
static void settle_zero(struct ir_function *f, struct ir_node *call, struct ir_node *sum,
			u32 from_size, u32 to_size)
{
	u32 from_offset = misalignment(ir_call_argument(f, call, ARG_FROM));
	u32 to_offset = misalignment(ir_call_argument(f, call, ARG_TO));
	struct ir_expansion x;
	struct ir_block *slow;
	struct ir_node *again;

	if (!ir_begin_expansion(&x, f, call))
		return;
	slow = ir_cold_block(f);
	ir_leave_if(f, REJIT_GEU, ir_binary_imm(f, IR_ADD, sum, -1),
		    ir_const(f, IR_I32, U16_MAX - 1), slow);
	ir_end_path(&x, sum);
	ir_seek_end(f, slow);
	again = ir_clone(f, call, call->arg);
	ir_pass_copy(f, again, ARG_FROM, from_size, 0, from_offset);
	ir_pass_copy(f, again, ARG_TO, to_size, from_offset + from_size, to_offset);
	ir_end_path(&x, again);
	ir_end_expansion(&x);
}

void ir_expand_csum_diff(struct ir_function *f, struct ir_node *call)
{
	struct ir_node *from_size = ir_call_argument(f, call, ARG_FROM_SIZE);
	struct ir_node *to_size = ir_call_argument(f, call, ARG_TO_SIZE), *sum;
	enum rejit_summing summing = f->c->source->summing;

	if (summing == REJIT_SUMS_OTHERWISE || !is_summable(from_size) || !is_summable(to_size) ||
	    from_size->imm + to_size->imm < REJIT_MIN_SUMMED ||
	    from_size->imm + to_size->imm > REJIT_MAX_SUMMED)
		return;
	sum = ir_const(f, IR_I64, 0);
	sum = add_buffer(f, sum, ir_call_argument(f, call, ARG_FROM), from_size->imm, U32_MAX);
	sum = add_buffer(f, sum, ir_call_argument(f, call, ARG_TO), to_size->imm, 0);
	if (summing == REJIT_SUMS_HALVES)
		sum = ir_unary(f, IR_ZEXT, ir_fold_sum(f, sum));
	sum = ir_add_term(f, sum, ir_call_argument(f, call, ARG_SEED));
	sum = summing == REJIT_SUMS_FOLDED ? ir_fold_sum(f, sum) : fold(f, sum);
	if (summing == REJIT_SUMS_FOLDED && from_size->imm)
		settle_zero(f, call, sum, from_size->imm, to_size->imm);
	else
		ir_replace(call, ir_convert(f, call->type, sum));
}
