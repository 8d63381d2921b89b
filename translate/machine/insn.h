/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Machine instructions: rows of the target's form table with their operands.
 *
 * A register operand names a value. Values below REJIT_FIRST_VIRTUAL are the
 * physical registers themselves; before allocation only those that are never
 * allocated, such as the stack pointer, may be named so. The others are in SSA
 * form. A constant or a frame address has no defining instruction: the
 * allocator makes it where it is wanted.
 *
 * Instructions form circular lists, each headed by a label. The flags are never
 * live at a label.
 */
#ifndef REJIT_INSN_H
#define REJIT_INSN_H

#include "translate/ir/ir.h"

#define REJIT_FIRST_VIRTUAL	64
/* In a set of registers, the flags. */
#define REJIT_FLAGS		BIT_ULL(REJIT_NO_REG)

union rejit_operand {
	struct {
		u32 value;
		u8 reg;		/* after allocation */
		bool last;	/* for the allocator: the value is dead afterwards */
	};
	s64 imm;
	struct rejit_insn *label;
};

/**
 * struct rejit_insn - a machine instruction
 * @prev: in its list
 * @next: in its list
 * @form: its row
 * @origin: the BPF instruction that it comes from
 * @offset: in the image; before layout, a position for the allocator
 * @feeds_flags: a later instruction was emitted to read the flags that it sets
 * @aligned: its memory address is proved to be a multiple of four
 * @is_dummy: it is the dummy for those that could not be made
 * @op: as many operands as the form has
 */
struct rejit_insn {
	struct rejit_insn *prev;
	struct rejit_insn *next;
	const struct rejit_form *form;
	u32 origin;
	u32 offset:29;
	u32 feeds_flags:1;
	u32 aligned:1;
	u32 is_dummy:1;
	union rejit_operand op[];
};

enum rejit_value_kind {
	REJIT_COMPUTED,
	REJIT_CONSTANT,
	REJIT_FRAME_ADDRESS,
};

/**
 * struct rejit_value - a virtual register
 * @def: the instruction that computes it; NULL for a phi
 * @constant: the constant, or the offset from the stack pointer
 * @uses: by instructions and phis
 * @kind: which of @def and @constant applies
 * @zero_extended: bits 32-63 of its register are zero
 */
struct rejit_value {
	union {
		struct rejit_insn *def;
		u64 constant;
	};
	u32 uses;
	enum rejit_value_kind kind:8;
	bool zero_extended;
};

struct rejit_phi {
	struct rejit_phi *next;
	u32 value;
	u32 args[];
};

/* A location is a register's number, or REJIT_FIRST_SLOT plus a spill slot's. */
#define REJIT_FIRST_SLOT	64
#define REJIT_NO_SLOT		0

/* Where a value is: a register, a slot, or both. */
struct rejit_place {
	u32 value;
	u16 slot;
	u8 reg;
};

struct rejit_places {
	u32 count;
	struct rejit_place place[];
};

/* The pseudo-instructions that all targets share. */
extern const struct rejit_form rejit_label_form;
extern const struct rejit_form rejit_copy_form;		/* out, and an input tied to it */
extern const struct rejit_form rejit_move_form;		/* to location, from location */
extern const struct rejit_form rejit_make_form;		/* register, constant value */
extern const struct rejit_form rejit_table_form;	/* out, offset in the tables */

/* A place to insert instructions: before @at. */
struct rejit_emitter {
	struct rejit_compiler *c;
	struct ir_function *f;
	struct ir_block *block;
	struct rejit_insn *at;
	u32 origin;
};

#define rejit_for_each_insn(i, head)	for (i = (head)->next; i != (head); i = i->next)
#define rejit_for_each_insn_reverse(i, head) \
	for (i = (head)->prev; i != (head); i = i->prev)

static inline bool rejit_is_virtual(u32 value)
{
	return value >= REJIT_FIRST_VIRTUAL;
}

/* Whether operand @index is a virtual register. */
static inline bool rejit_has_value(const struct rejit_insn *insn, unsigned int index)
{
	return rejit_is_register(&insn->form->operands[index]) &&
	       rejit_is_virtual(insn->op[index].value);
}

/* The indices of the virtual registers that an instruction writes, and that it reads. */
#define rejit_for_each_output(i, insn)							\
	for (i = 0; i < (insn)->form->nr_operands &&					\
		    rejit_is_output(&(insn)->form->operands[i]); i++)			\
		if (rejit_is_virtual((insn)->op[i].value))
#define rejit_for_each_input(i, insn)							\
	for (i = 0; i < (insn)->form->nr_operands; i++)					\
		if ((insn)->form->operands[i].role == REJIT_IN &&		\
		    rejit_is_virtual((insn)->op[i].value))

static inline bool rejit_flags_live_before(const struct rejit_insn *insn, bool live_after)
{
	return insn->form->traits & REJIT_READS_FLAGS ||
	       (live_after && !(insn->form->traits & REJIT_WRITES_FLAGS));
}

static inline bool rejit_is_label(const struct rejit_insn *insn)
{
	return insn->form == &rejit_label_form;
}

/* In bytes; nothing for a label or a pseudo-instruction. */
static inline unsigned int rejit_size_of(const struct rejit_insn *insn)
{
	return insn->form->format ? insn->form->format->size : 0;
}

static inline void rejit_seek(struct rejit_emitter *e, struct rejit_insn *before)
{
	e->at = before;
	e->origin = before->origin;
}

static inline const struct rejit_form *rejit_row(const struct rejit_emitter *e, unsigned int id)
{
	return &e->c->target->forms[id];
}

/* The row's index in the target's table; past its end for a shared pseudo. */
static inline unsigned long rejit_row_id(const struct rejit_emitter *e, const struct rejit_insn *i)
{
	return ((unsigned long)i->form - (unsigned long)e->c->target->forms) / sizeof(*i->form);
}

/* Whether this instruction set and this CPU have the form. */
static inline bool rejit_available(const struct rejit_emitter *e, unsigned int id)
{
	return rejit_row(e, id)->name && rejit_has(e->c, rejit_row(e, id)->needs);
}

/* An operand's value in the arguments of rejit_emit(). */
static inline s64 rejit_label_arg(const struct rejit_insn *label)
{
	return (unsigned long)label;
}

bool rejit_machine_init(struct rejit_compiler *c);
u32 rejit_new_value(struct rejit_emitter *e);
struct rejit_insn *rejit_new_label(struct rejit_compiler *c);
struct rejit_insn *rejit_emit_form(struct rejit_emitter *e, const struct rejit_form *form,
				   const s64 *args, unsigned int nr_args);
void rejit_copy_insn(struct rejit_emitter *e, const struct rejit_insn *insn);
u32 rejit_define_form(struct rejit_emitter *e, const struct rejit_form *form, const s64 *args,
		      unsigned int nr_args);
bool rejit_try_form(struct rejit_emitter *e, unsigned int id, const s64 *args,
		    unsigned int nr_args);
void rejit_splice(struct rejit_insn *before, struct rejit_insn *head);
void rejit_remove(struct rejit_insn *insn);
bool rejit_fits(const struct rejit_emitter *e, unsigned int id, s64 imm);
bool rejit_reaches(const struct rejit_emitter *e, unsigned int id, u64 address);
u64 rejit_registers(const struct rejit_insn *insn, bool written);
bool rejit_flags_live_after(const struct rejit_insn *insn);
bool rejit_match_pair(struct rejit_insn **low, struct rejit_insn **high, unsigned int size);
struct rejit_insn *rejit_ending(const struct ir_block *b);
struct rejit_insn *rejit_label_of(const struct rejit_insn *insn);
void rejit_invert_branch(struct rejit_insn *insn, struct rejit_insn *label);
s64 rejit_immediate_of(const struct rejit_insn *insn);

#define REJIT_ARGS(...)	(const s64[]){ __VA_ARGS__ }, sizeof((s64[]){ __VA_ARGS__ }) / sizeof(s64)

/* Emit row @id with all its operands, and return the instruction. */
#define rejit_emit(e, id, ...)	rejit_emit_form(e, rejit_row(e, id), REJIT_ARGS(__VA_ARGS__))
/* Emit it with a new value for its first operand, and return the value. */
#define rejit_define(e, id, ...) rejit_define_form(e, rejit_row(e, id), REJIT_ARGS(__VA_ARGS__))
/* After allocation: emit it only if the target has the row and the operands fit. */
#define rejit_try_emit(e, id, ...) rejit_try_form(e, id, REJIT_ARGS(__VA_ARGS__))

/* operands.c */
u32 rejit_allocatable(const struct rejit_compiler *c);
bool rejit_operands_fit(const struct rejit_form *form, const union rejit_operand *op);

#endif /* REJIT_INSN_H */
