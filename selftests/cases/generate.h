/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The generator of programs that the verifier accepts.
 *
 * A function is a tree of statements. Each statement leaves every register with
 * the role that it found it in, so any of them can be cut out. One that needs a
 * pointer or a counter takes a register from a copy of its scope, and puts a
 * number back in it at the end.
 */
#ifndef SELFTESTS_GENERATE_H
#define SELFTESTS_GENERATE_H

#include "cases/opcodes.h"

#define MAX_POINTERS	6
#define MAX_FUNCTIONS	4
#define MAX_CALLS	8
#define CALL_CLOBBERED	(BIT(BPF_REG_6) - 1)
/* Bytes that a subprogram may touch behind its pointer argument. */
#define ARGUMENT_SIZE	16

enum pointer_flag {
	ON_STACK	= BIT(0),	/* accesses must be aligned */
	READ_ONLY	= BIT(1),
	IN_PACKET	= BIT(2),	/* no atomics, and of no use to helpers */
	UNALIGNED	= BIT(3),	/* otherwise the register is a multiple of 8 */
	INDEXED		= BIT(4),	/* the verifier keeps such stack pointers from helpers */
};

/* Offsets from @low up to @high are safe. Both are multiples of 8. */
struct pointer {
	u8 reg;
	u8 flags;
	s16 low, high;
};

struct generator {
	struct test_case *c;
	u64 enabled;		/* a bit for each kind of statement */
	u32 nr_functions;
	u32 nr_calls;
	struct {
		u32 at, callee;
	} calls[MAX_CALLS];
};

/**
 * struct scope - what a statement may use
 * @gen: the program so far
 * @c: short for @gen->c
 * @function: 0 in the main program; a function calls only later ones
 * @frame: bytes of stack that hold numbers. The context is saved below them, and
 *	below that is a word for each level of nesting.
 * @depth: of nesting
 * @numbers: a mask of the registers that hold numbers and may be changed
 * @no_calls: a call could invalidate one of @pointers
 * @nr_pointers: of @pointers
 * @pointers: the first is the frame pointer
 */
struct scope {
	struct generator *gen;
	struct test_case *c;
	u8 function;
	u8 depth;
	s16 frame;
	u16 numbers;
	bool no_calls;
	u8 nr_pointers;
	struct pointer pointers[MAX_POINTERS];
};

/* Emits nothing if the scope does not allow it. */
typedef void statement_fn(const struct scope *s);

struct place {
	u8 reg;
	s16 off;
};

static inline s16 context_slot(const struct scope *s)
{
	return -s->frame - 8;
}

static inline s16 private_slot(const struct scope *s)
{
	return context_slot(s) - 8 - 8 * s->depth;
}

/* generate.c */
u8 pick_from(struct test_case *c, u32 mask);
u8 pick_number(const struct scope *s);
u8 take_number(struct scope *s);
const struct pointer *pick_pointer(const struct scope *s, u8 without);
struct place pick_place(const struct scope *s, u32 size, u32 align, u8 without);
struct bpf_insn pick_comparison(const struct scope *s);
void emit_number(const struct scope *s, u8 reg);
void emit_address(const struct scope *s, u8 reg, struct place place);
void emit_block(const struct scope *s, u32 max_statements);
void emit_with_pointer(const struct scope *s, struct pointer pointer);
statement_fn emit_arithmetic, emit_load, emit_store;

/* calls.c */
statement_fn emit_lookup, emit_map_change, emit_buffer_call, emit_subprog_call, emit_legacy_load;
statement_fn emit_model_call, emit_kept_pointer, emit_timer, emit_tail_call;

/* idioms.c */
statement_fn emit_bit_idiom, emit_sum_idiom, emit_memory_idiom, emit_choice_idiom;

#endif /* SELFTESTS_GENERATE_H */
