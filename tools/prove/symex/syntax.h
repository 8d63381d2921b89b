/* SPDX-License-Identifier: GPL-2.0 */
/* A row's semantics, parsed into postfix order. Documentation/tables.rst has the language. */
#ifndef TOOLS_PROVE_SYNTAX_H
#define TOOLS_PROVE_SYNTAX_H

#include "tools/prove/symex/symex.h"

#define MAX_LOCALS	4
#define MAX_OPERATIONS	64

/* F(name, number of arguments) for the functions, which give a value, and for the actions. */
#define FUNCTIONS(F)									\
	F(zext, 2) F(sext, 2) F(extend, 3) F(bswap, 2) F(asr, 2) F(ror, 2) F(shift, 3)	\
	F(udiv, 2) F(sdiv, 2) F(umulh, 2) F(field, 2) F(insert, 3) F(lowest, 1)		\
	F(count, 1) F(test, 3) F(holds, 1) F(carry, 0) F(load, 2) F(claim, 2)		\
	F(percpu, 0) F(task, 0) F(seal, 1)
#define ACTIONS(F)									\
	F(compare, 2) F(sum, 3) F(equal, 2) F(order, 2) F(nzcv, 1) F(spoil, 0)		\
	F(store, 3) F(save, 2) F(restore, 2) F(commit, 3) F(bump, 3)			\
	F(jump, 1) F(call, 1) F(execute, 1) F(when, 1) F(trap, 1)

#define OPCODE(name, nr_args)	OP_##name,

/* The first eight take the number of their operand, register or local from @value. */
enum opcode {
	OP_CONSTANT, OP_OPERAND, OP_NUMBER, OP_REGISTER, OP_LOCAL,
	OP_SET_OPERAND, OP_SET_REGISTER, OP_SET_LOCAL,
	OP_WIDTH, OP_NEG, OP_NOT, OP_MUL, OP_ADD, OP_SUB, OP_SHL, OP_SHR, OP_LESS, OP_EQUAL,
	OP_AND, OP_XOR, OP_OR, OP_CHOICE,
	FUNCTIONS(OPCODE)
	ACTIONS(OPCODE)
};

/* It takes @nr_args values from a stack, and leaves one unless it @is_action. */
struct operation {
	enum opcode opcode;
	u8 nr_args;
	bool is_action;
	u64 value;
};

struct semantics {
	const struct rejit_form *form;
	u32 count;
	struct operation operations[MAX_OPERATIONS];
};

/* Each row is parsed when it is first used. Gives up if it is malformed. */
const struct semantics *semantics_of(const struct rejit_target *target,
				     const struct rejit_form *form);

#endif /* TOOLS_PROVE_SYNTAX_H */
