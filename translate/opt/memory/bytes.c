// SPDX-License-Identifier: GPL-2.0
/* Following single bytes through shifts, masks and swaps, and putting them together again. */
#include "translate/opt/memory/memory.h"

#define MAX_STEPS	24

static u8 byte_of(u64 value, unsigned int index)
{
	return index < 8 ? value >> 8 * index : 0;
}

static bool follow(struct ir_byte *byte, struct ir_node *arg, unsigned int index)
{
	byte->source = ir_resolve(arg);
	byte->index = index;
	return true;
}

static bool step_shift(struct ir_byte *byte)
{
	struct ir_node *n = byte->source;
	unsigned int size = ir_width(n->type) / 8, count = n->arg[1]->imm / 8;

	if (!ir_is_const(n->arg[1]) || n->arg[1]->imm % 8)
		return false;
	if (n->op == IR_SHL)
		return byte->index >= count && follow(byte, n->arg[0], byte->index - count);
	if (n->op != IR_ROTR && byte->index + count >= size)
		return false;
	return follow(byte, n->arg[0], (byte->index + count) % size);
}

/* Go to the argument that the byte is a plain copy from, if there is one. */
static bool step(struct ir_byte *byte)
{
	struct ir_node *n = byte->source;
	unsigned int i = byte->index;

	switch (n->op) {
	case IR_ADD:
		if (n->arg[0]->bits & n->arg[1]->bits)
			return false;
		fallthrough;
	case IR_OR:
	case IR_XOR:
		if (!byte_of(n->arg[1]->bits, i))
			return follow(byte, n->arg[0], i);
		return !byte_of(n->arg[0]->bits, i) && follow(byte, n->arg[1], i);
	case IR_AND:
		return ir_is_const(n->arg[1]) && !byte_of(n->arg[0]->bits & ~n->arg[1]->imm, i) &&
		       follow(byte, n->arg[0], i);
	case IR_BSWAP:
		return follow(byte, n->arg[0], ir_width(n->type) / 8 - 1 - i);
	case IR_SWAP16:
		return follow(byte, n->arg[0], i ^ 1);
	case IR_ZEXT:
	case IR_SEXT:
	case IR_TRUNC:
		return i < 4 && follow(byte, n->arg[0], i);
	default:
		return ir_has(n, IR_SHIFTS) && step_shift(byte);
	}
}

/* Where byte @index of @n comes from. */
struct ir_byte ir_trace_byte(struct ir_node *n, unsigned int index)
{
	struct ir_byte byte = { ir_resolve(n), index };
	unsigned int steps = 0;

	while (byte_of(byte.source->bits, byte.index))
		if (steps++ == MAX_STEPS || !step(&byte))
			return byte;
	return (struct ir_byte){};
}

/* How many of the first bytes are neighbours in one source, in its order or the reverse. */
unsigned int ir_run_length(const struct ir_byte *bytes, unsigned int count)
{
	int direction = count > 1 && bytes[1].index < bytes[0].index ? -1 : 1;
	unsigned int length = 1;

	while (length < count && bytes[length].source == bytes[0].source &&
	       bytes[length].index == bytes[length - 1].index + direction)
		length++;
	return length;
}

/* A run as a value of its own, with zeros above. */
static struct ir_node *assemble_run(struct ir_function *f, const struct ir_byte *bytes,
				    unsigned int length)
{
	unsigned int lowest = min(bytes[0].index, bytes[length - 1].index);
	unsigned int size = length > 4 ? 8 : 4;
	struct ir_node *value = ir_extract(f, bytes[0].source, 8 * lowest, size);

	if (lowest != bytes[0].index && length > 2)
		return ir_binary_imm(f, IR_LSHR, ir_unary(f, IR_BSWAP, value), 8 * (size - length));
	if (lowest != bytes[0].index)
		value = ir_unary(f, IR_SWAP16, value);
	return ir_binary_imm(f, IR_AND, value, ir_low_bits(8 * length));
}

/* The value that has these bytes, the least significant first. */
struct ir_node *ir_assemble(struct ir_function *f, const struct ir_byte *bytes, unsigned int count)
{
	enum ir_type type = ir_type_of_size(count);
	struct ir_node *value = ir_const(f, type, 0), *run;
	unsigned int at, length;

	for (at = 0; at < count; at += length) {
		length = ir_run_length(bytes + at, count - at);
		if (!bytes[at].source)
			continue;
		run = ir_convert(f, type, assemble_run(f, bytes + at, length));
		value = ir_binary(f, IR_OR, ir_binary_imm(f, IR_SHL, run, 8 * at), value);
	}
	return value;
}
