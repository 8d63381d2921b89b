/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shorthand in which back ends write their tables. A back end defines CLASS(name)
 * and KIND(name) to give the address of a class and of a kind of immediate,
 * indexes its kinds by KIND_name, and calls its table of forms "forms".
 */
#ifndef REJIT_TABLE_H
#define REJIT_TABLE_H

#include "translate/target/target.h"

/* The kernel has a macro of this name for scoped variables, which no table needs. */
#undef CLASS

/* Register classes */
#define REG(r)			BIT_ULL(r)
#define REGS(first, last)	GENMASK_ULL(last, first)
#define NARROW			.narrow = REJIT_PROOF_VALUE(true)

/* Kinds of immediate */
#define RANGE(id, low, high, ...) \
	[KIND_##id] = { .name = #id, .min = (low), .max = (high), __VA_ARGS__ }
/* Those values of enum rejit_cond that encode_ID() takes. */
#define CONDITION(id, printer) \
	RANGE(id, 0, REJIT_NR_CONDS - 1, .encode = encode_##id, .print = printer)
/* A displacement of @bits bits and a sign, in units of 1 << @unit bytes. */
#define REACH(id, bits, unit, bias, ...)						\
	RANGE(id, -(1LL << ((bits) + (unit))), ((1LL << (bits)) - 1) << (unit),		\
	      .scale = (unit), .pc_bias = (bias), __VA_ARGS__)

#define CODEC(name)	.encode = encode_##name, .decode = REJIT_PROOF_VALUE(decode_##name)
#define SAMPLES(...)	.samples = (const s64[]){ __VA_ARGS__ },			\
			.nr_samples = ARRAY_SIZE(((const s64[]){ __VA_ARGS__ }))

/* Formats: a field for each operand, made of { shift, width } parts */
#define BITS(...)	{ { __VA_ARGS__ } }
#define IMPLIED		BITS({ 0, 0 })
#define FORMAT(id)	(&format_##id)
#define LAYOUT(id, bytes, ...) \
	static const struct rejit_format format_##id = { #id, bytes, { __VA_ARGS__ } }

#define TIMING(id, ...)	static const struct rejit_timing timing_##id = { __VA_ARGS__ }

/* Forms */
#define OUT(c)		{ .role = REJIT_OUT, .class = CLASS(c) }
#define EARLY(c)	{ .role = REJIT_EARLY, .class = CLASS(c) }
#define IN(c)		{ .role = REJIT_IN, .class = CLASS(c) }
#define TIED(c, n)	{ .role = REJIT_IN, .class = CLASS(c), .tie = REJIT_SAME, .other = (n) }
#define OUT_NEXT(c, n)	{ .role = REJIT_OUT, .class = CLASS(c), .tie = REJIT_NEXT, .other = (n) }
#define IN_NEXT(c, n)	{ .role = REJIT_IN, .class = CLASS(c), .tie = REJIT_NEXT, .other = (n) }
#define IMM(k)		{ .role = REJIT_IMM, .kind = KIND(k) }
#define COND(k)		{ .role = REJIT_COND, .kind = KIND(k) }
#define LABEL(k)	{ .role = REJIT_LABEL, .kind = KIND(k) }
#define ADDRESS(k)	{ .role = REJIT_ADDRESS, .kind = KIND(k) }

#define OPS(...)									\
	.operands = (const struct rejit_operand_type[]){ __VA_ARGS__ },			\
	.nr_operands = sizeof((const struct rejit_operand_type[]){ __VA_ARGS__ }) /	\
		       sizeof(struct rejit_operand_type)

/* What follows the opcode is OPS() and any other members, by name. */
#define FORM(id, text, layout, bits, ...)						\
	[id] = { .name = #id, .syntax = text, .format = FORMAT(layout), .opcode = bits,	\
		 __VA_ARGS__ }
#define PSEUDO(id, ...) \
	[id] = { .name = #id, __VA_ARGS__ }

#define MEANS(text)	.meaning = REJIT_PROOF_VALUE(text)
#define TAKES(id)	.timing = &timing_##id
#define AT_OFFSET(size)	TAKES(memory), .access_size = (size)
#define SHORTER(id)	.shorter = &forms[id]
#define LONGER(id)	.longer = &forms[id]

/* More traits may be ORed on to any of these. */
#define SETS_FLAGS	.traits = REJIT_WRITES_FLAGS
#define USES_FLAGS	.traits = REJIT_READS_FLAGS
#define CHAINS_FLAGS	.traits = REJIT_READS_FLAGS | REJIT_WRITES_FLAGS
#define LOADS		.traits = REJIT_LOADS
#define EFFECT		.traits = REJIT_EFFECT
#define JUMPS		.traits = REJIT_EFFECT | REJIT_JUMPS
#define BRANCHES	.traits = REJIT_EFFECT | REJIT_JUMPS | REJIT_READS_FLAGS

/* For a &struct rejit_target: the names of its feature bits, in order. */
#define FEATURES(...)	.feature_names = (const char *const[]){ __VA_ARGS__, NULL }
#define CONVENTION(...)	.convention = REJIT_PROOF_VALUE({ __VA_ARGS__ })

#endif /* REJIT_TABLE_H */
