/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The language of a target's tables: register classes, kinds of immediate,
 * formats and forms. Selection, allocation, the checker, the encoder, the
 * listing and the tests all read the same rows; no rule of what is legal lives
 * anywhere else.
 */
#ifndef REJIT_FORM_H
#define REJIT_FORM_H

#include "translate/shim.h"

/* A target numbers its registers from 0; those that are allocated come below 32. */
#define REJIT_NO_REG		63
#define REJIT_MAX_OPERANDS	14

/* What only "rejit prove" reads takes no space in the module. */
#ifdef __KERNEL__
#define REJIT_PROOF_FIELD(type, name)	struct { } name
#define REJIT_PROOF_VALUE(...)		{ }
#else
#define REJIT_PROOF_FIELD(type, name)	type name
#define REJIT_PROOF_VALUE(...)		__VA_ARGS__
#endif

enum rejit_cond {
	REJIT_EQ,  REJIT_NE,
	REJIT_LTU, REJIT_GEU,
	REJIT_LEU, REJIT_GTU,
	REJIT_LT,  REJIT_GE,
	REJIT_LE,  REJIT_GT,
	REJIT_NR_CONDS
};

/* How the first operand of a comparison relates to the second. */
enum rejit_order {
	REJIT_LESS	= BIT(0),
	REJIT_EQUAL	= BIT(1),
	REJIT_GREATER	= BIT(2),
};

/* A condition holds for the @orders in its mask. The others are conditions related to it. */
extern const struct rejit_condition {
	u8 orders;
	bool is_signed;
	enum rejit_cond inverse;
	enum rejit_cond mirror;		/* with the operands exchanged */
	enum rejit_cond other_sign;	/* signed for unsigned, and the reverse */
	enum rejit_cond other_bound;	/* < for <=, >= for >, and the reverse */
} rejit_conditions[REJIT_NR_CONDS];

static inline enum rejit_cond rejit_invert(enum rejit_cond cond)
{
	return rejit_conditions[cond].inverse;
}

static inline enum rejit_cond rejit_mirror(enum rejit_cond cond)
{
	return rejit_conditions[cond].mirror;
}

static inline bool rejit_is_signed(enum rejit_cond cond)
{
	return rejit_conditions[cond].is_signed;
}

static inline enum rejit_cond rejit_with_sign(enum rejit_cond cond, bool is_signed)
{
	return rejit_is_signed(cond) == is_signed ? cond : rejit_conditions[cond].other_sign;
}

static inline bool rejit_holds_if(enum rejit_cond cond, enum rejit_order order)
{
	return rejit_conditions[cond].orders & order;
}

static inline bool rejit_is_equality(enum rejit_cond cond)
{
	return cond == REJIT_EQ || cond == REJIT_NE;
}

/* Whether @cond is <= or its inverse, so that equal operands count as a lesser first one. */
static inline bool rejit_is_inclusive(enum rejit_cond cond)
{
	return rejit_holds_if(cond, REJIT_EQUAL) == rejit_holds_if(cond, REJIT_LESS);
}

struct rejit_register {
	const char *name;
	u8 encoding;
};

enum rejit_bank {
	REJIT_BANK_GENERAL,
	REJIT_BANK_FLAGS,	/* named only by a form's traits */
	REJIT_BANK_RESERVED,	/* holds the interrupted task's state: no form may name it */
};

/*
 * A named set of registers. @registers, in the general bank, is indexed by number.
 * A @narrow class names the low 32 bits of its registers.
 */
struct rejit_class {
	const char *name;
	u64 mask;
	enum rejit_bank bank;
	const struct rejit_register *registers;

	REJIT_PROOF_FIELD(bool, narrow);
};

typedef s64 rejit_decode_fn(u32 bits);

/**
 * struct rejit_immediate - a kind of constant operand
 * @name: for the reference
 * @min: the least value
 * @max: the greatest
 * @scale: this many low bits must be zero, and are not encoded
 * @pc_bias: a displacement counts from the instruction's address plus this,
 * @pc_align: with this many low bits of the sum cleared
 * @encode: for a kind that is more than a range: whether a value in range is
 *	legal, and its bits. It sees the value unscaled.
 * @print: for a kind that is not written as a decimal number
 * @samples: values on and around the edges of @encode, legal or not, for tests
 * @nr_samples: their number
 * @decode: the value that has these bits, if any does. The prover encodes it again to check.
 *	Without it, the bits must be the value, or the range must have at most 64 values.
 */
struct rejit_immediate {
	const char *name;
	s64 min;
	s64 max;
	u8 scale;
	u8 pc_bias;
	u8 pc_align;
	bool (*encode)(s64 value, u32 *bits);
	void (*print)(char *text, size_t size, s64 value);
	const s64 *samples;
	unsigned int nr_samples;

	REJIT_PROOF_FIELD(rejit_decode_fn *, decode);
};

enum rejit_role {
	REJIT_OUT,		/* a register, written after all inputs are read */
	REJIT_EARLY,		/* one that may be written sooner, so it is no input's */
	REJIT_IN,
	REJIT_IMM,
	REJIT_COND,		/* an immediate that is an enum rejit_cond */
	REJIT_LABEL,		/* a place in the image, encoded as a displacement */
	REJIT_ADDRESS,		/* an absolute address, encoded as a displacement */
};

enum rejit_tie {
	REJIT_UNTIED,
	REJIT_SAME,		/* an input in the register of output @other */
	REJIT_NEXT,		/* the register after @other's; never on a virtual one */
};

struct rejit_operand_type {
	enum rejit_role role:8;
	enum rejit_tie tie:8;
	u8 other;
	union {
		const struct rejit_class *class;
		const struct rejit_immediate *kind;
	};
};

/*
 * Where an operand's bits go, lowest first. Bit 0 is the last bit of the
 * instruction as its manual draws it. An operand with no field is implied,
 * and one that is @repeated goes whole into each part.
 */
struct rejit_field {
	struct {
		u8 shift;
		u8 width;
	} part[5];
	bool repeated;
};

#define REJIT_MAX_FIELDS	6

struct rejit_format {
	const char *name;
	u8 size;
	struct rejit_field fields[REJIT_MAX_FIELDS];
};

enum rejit_trait {
	REJIT_READS_FLAGS	= BIT(0),
	REJIT_WRITES_FLAGS	= BIT(1),
	REJIT_LOADS		= BIT(2),
	REJIT_EFFECT		= BIT(3),	/* stores, orders or calls: never dead */
	REJIT_JUMPS		= BIT(4),	/* may go elsewhere than the next instruction */
	REJIT_COMMUTES		= BIT(5),	/* operands 1 and 2 may change places */
	REJIT_ZEROES_UPPER	= BIT(6),	/* bits 32-63 of each output become zero */
	REJIT_KEEPS_UPPER	= BIT(7),	/* they are left as they were */
	REJIT_BINDS_NEXT	= BIT(8),	/* the next instruction must stay next */
};

/* The parts of a core that take only one instruction in a cycle. */
enum rejit_unit {
	REJIT_MEMORY_UNIT	= BIT(0),
	REJIT_MULTIPLIER	= BIT(1),
};

/**
 * struct rejit_timing - how a kind of instruction runs on an in-order core
 * @latency: cycles from its issue until any instruction can use its results
 * @forwards: an instruction with @slack can use them that much sooner, but for the flags
 * @slack: cycles from its issue until it needs its inputs
 * @shifts: its last operand, unless 0, changes the register before it, which takes a cycle
 * @unit: an &enum rejit_unit, or 0
 */
struct rejit_timing {
	u8 latency;
	bool forwards;
	u8 slack;
	bool shifts;
	u8 unit;
};

/**
 * struct rejit_form - one encoding of one instruction
 * @name: NULL in a row that this instruction set lacks
 * @syntax: for the GNU assembler; %N stands for operand N
 * @format: NULL for a pseudo-instruction, which is expanded after allocation.
 *	Only a pseudo's register operands may be absent (%REJIT_NO_REG).
 * @opcode: the bits that no operand supplies
 * @operands: outputs come first
 * @nr_operands: their number
 * @access_size: if its last two operands are a base and an offset, the bytes that it accesses
 * @traits: a mask of &enum rejit_trait
 * @needs: the features without which it must not be emitted
 * @clobbers: registers that it destroys besides its outputs
 * @timing: NULL if nothing may be scheduled across it
 * @shorter: the next form to try in its place: the same operands and the same
 *	result in fewer bytes, perhaps at the cost of the flags
 * @longer: for a branch, the form with the same operands that reaches further
 * @meaning: what it does to registers, flags and memory; see Documentation/tables.rst
 */
struct rejit_form {
	const char *name;
	const char *syntax;
	const struct rejit_format *format;
	u64 opcode;
	const struct rejit_operand_type *operands;
	u8 nr_operands;
	u8 access_size;
	u16 traits;
	u32 needs;
	u32 clobbers;
	const struct rejit_timing *timing;
	const struct rejit_form *shorter;
	const struct rejit_form *longer;

	REJIT_PROOF_FIELD(const char *, meaning);
};

static inline bool rejit_is_output(const struct rejit_operand_type *type)
{
	return type->role <= REJIT_EARLY;
}

static inline bool rejit_is_register(const struct rejit_operand_type *type)
{
	return type->role <= REJIT_IN;
}

/* The registers below 32 that register operand @index may be. */
static inline u32 rejit_class_of(const struct rejit_form *form, unsigned int index)
{
	const struct rejit_operand_type *type = &form->operands[index];
	u64 mask = type->class->mask;

	if (type->tie == REJIT_SAME)
		mask &= form->operands[type->other].class->mask;
	return lower_32_bits(mask);
}

/* The same if it is only one, and otherwise 0. */
static inline u32 rejit_fixed_register(const struct rejit_form *form, unsigned int index)
{
	u32 class = rejit_class_of(form, index);

	return class & (class - 1) ? 0 : class;
}

/* The address from which a displacement counts, in the instruction at @address. */
static inline u64 rejit_pc(const struct rejit_immediate *kind, u64 address)
{
	return (address + kind->pc_bias) >> kind->pc_align << kind->pc_align;
}

bool rejit_immediate_fits(const struct rejit_immediate *kind, s64 value);
int rejit_find_role(const struct rejit_form *form, enum rejit_role role);

#endif /* REJIT_FORM_H */
