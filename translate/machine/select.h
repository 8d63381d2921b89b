/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a back end's select op works with.
 *
 * Nodes come to the op one by one, in order. It may look through any pure
 * argument to fold it into an instruction: what nothing reads in the end is
 * dropped. It must never look through a load, which would repeat it.
 *
 * The driver itself selects constants, parameters, phis, calls, returns, jumps,
 * IR_TABLE, IR_TRUNC, IR_HIGH, IR_PAIR, and each IR_ZEXT that needs no instruction.
 * The upper half of the register that holds an i32 is arbitrary, unless its value is
 * marked zero_extended. Any argument may be a constant.
 *
 * For IR_BRANCH the op ends with an instruction that has a COND operand and
 * goes to rejit_taken(); the driver sees to the other edge, and may invert it.
 *
 * On a 32-bit target, the i64 nodes that remain are IR_ADD, IR_SUB, IR_MUL of
 * two values below 2^32, shifts by a variable count, comparisons and atomics.
 * The op returns the low half and stores the high in the node's value_high.
 * On a 64-bit target IR_UMULH is always an i64.
 */
#ifndef REJIT_SELECT_H
#define REJIT_SELECT_H

#include "translate/machine/insn.h"

u32 rejit_use(struct rejit_emitter *e, struct ir_node *n);
struct ir_node *rejit_half(struct rejit_emitter *e, struct ir_node *n, bool high);
u32 rejit_use_half(struct rejit_emitter *e, struct ir_node *n, bool high);
u32 rejit_use_constant(struct rejit_emitter *e, u64 constant);
u32 rejit_cannot_select(struct rejit_emitter *e, const struct ir_node *n);

static inline s64 rejit_taken(const struct rejit_emitter *e)
{
	return rejit_label_arg(e->block->succ[0]->label);
}

static inline bool rejit_zero_extended(const struct rejit_emitter *e, u32 value)
{
	return rejit_is_virtual(value) && e->f->values[value].zero_extended;
}

/* Whether folding @n into its user leaves nothing of it, and runs it no more often. */
static inline bool rejit_foldable(const struct rejit_emitter *e, const struct ir_node *n)
{
	return n->uses == 1 && n->block && n->block->loop == e->block->loop;
}

/**
 * struct rejit_address - the address of a load or a store
 * @base: a value: the stack pointer, for an address in the frame
 * @offset: any offset; the op must cope with one that no form takes
 * @sum: if @base is an addition that is worth folding, that node
 * @aligned: the address is proved to be a multiple of four
 */
struct rejit_address {
	u32 base;
	s64 offset;
	struct ir_node *sum;
	bool aligned;
};

struct rejit_address rejit_match_address(struct rejit_emitter *e, struct ir_node *access);

/* @source shifted or rotated by the constant @amount, as @op says. */
struct rejit_shift {
	struct ir_node *source;
	enum ir_op op;
	unsigned int amount;
};

bool rejit_match_shift(struct ir_node *n, struct rejit_shift *shift);

/**
 * struct rejit_bit_field - adjacent bits of a value, moved, with zeros round them
 * @source: the value
 * @from: the lowest of the bits in @source
 * @to: where that bit is in the result
 * @width: how many there are
 */
struct rejit_bit_field {
	struct ir_node *source;
	unsigned int from;
	unsigned int to;
	unsigned int width;
};

/* The field's bits in its source. */
static inline u64 rejit_field_mask(const struct rejit_bit_field *field)
{
	return ir_low_bits(field->width) << field->from;
}

bool rejit_match_field(struct ir_node *n, struct rejit_bit_field *field);
bool rejit_match_signed_field(struct ir_node *n, struct rejit_bit_field *field);
bool rejit_match_insert(struct ir_node *n, struct ir_node **into, struct rejit_bit_field *field);

/* @a @cond @b; or if @test is set, (@a & @b) @cond 0 with %REJIT_EQ or %REJIT_NE. */
struct rejit_comparison {
	enum rejit_cond cond;
	struct ir_node *a;
	struct ir_node *b;
	bool test;
};

struct rejit_comparison rejit_match_comparison(struct rejit_emitter *e, struct ir_node *n);
bool rejit_adjust_bound(struct rejit_emitter *e, struct rejit_comparison *cmp);

struct ir_node *rejit_match_not(struct ir_node *n);
struct ir_node *rejit_shift_count(struct ir_node *count, unsigned int hardware_mask);
bool rejit_is_run(u64 mask);

#endif /* REJIT_SELECT_H */
