// SPDX-License-Identifier: GPL-2.0
/* Packing instructions into bytes. What does not fit is refused, never masked. */
#include "translate/emit/emit.h"

/* How far the label or address in operand @index is from the instruction. */
s64 rejit_displacement(const struct rejit_insn *insn, unsigned int index, u64 base)
{
	const struct rejit_operand_type *type = &insn->form->operands[index];
	const union rejit_operand *op = &insn->op[index];
	u64 target = type->role == REJIT_LABEL ? base + op->label->offset : (u64)op->imm;

	return target - rejit_pc(type->kind, base + insn->offset);
}

/* An operand's bits; a negative number is in two's complement. */
static bool operand_bits(const struct rejit_insn *insn, unsigned int index, u64 base, s64 *bits)
{
	const struct rejit_operand_type *type = &insn->form->operands[index];
	s64 value = insn->op[index].imm;
	u32 encoded;

	if (rejit_is_register(type)) {
		*bits = type->class->registers[insn->op[index].reg].encoding;
		return true;
	}
	if (type->role == REJIT_LABEL || type->role == REJIT_ADDRESS) {
		value = rejit_displacement(insn, index, base);
		if (!rejit_immediate_fits(type->kind, value))
			return false;
	}
	if (type->kind->encode && type->kind->encode(value, &encoded))
		*bits = encoded;
	else
		*bits = value >> type->kind->scale;
	return true;
}

static bool scatter(const struct rejit_field *field, s64 bits, u64 *word)
{
	s64 rest = bits;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(field->part) && field->part[i].width; i++) {
		if (field->repeated)
			rest = bits;
		*word |= (rest & ir_low_bits(field->part[i].width)) << field->part[i].shift;
		rest >>= field->part[i].width;
	}
	return !i || rest == (bits < 0 ? -1 : 0);
}

static void store(const struct rejit_target *target, u64 word, unsigned int size, u8 *bytes)
{
	unsigned int flip = target->big_endian ? 0 : target->code_unit - 1;

	for (; size--; word >>= 8)
		bytes[size ^ flip] = word;
}

bool rejit_encode_insn(const struct rejit_target *target, const struct rejit_insn *insn, u64 base,
		       u8 *bytes)
{
	const struct rejit_form *form = insn->form;
	u64 word = form->opcode;
	unsigned int i;
	s64 bits;

	if (!form->format || form->nr_operands > REJIT_MAX_FIELDS ||
	    !rejit_operands_fit(form, insn->op))
		return false;
	for (i = 0; i < form->nr_operands; i++) {
		if (!operand_bits(insn, i, base, &bits) ||
		    !scatter(&form->format->fields[i], bits, &word))
			return false;
	}
	store(target, word, form->format->size, bytes);
	return true;
}

static void encode_tables(struct rejit_compiler *c)
{
	u32 flip = c->target->big_endian ? 3 : 0, i;
	const struct rejit_table *table;

	for (table = c->tables; table && rejit_work(c, table->count); table = table->next) {
		u8 *bytes = c->image->code + rejit_tables_offset(c) + table->offset;

		for (i = 0; i < 4 * table->count; i++)
			bytes[i ^ flip] = table->words[i / 4] >> 8 * (i % 4);
	}
}

/* Needs the offsets and the size from rejit_lay_out(), and the address from rejit_locate(). */
void rejit_encode(struct rejit_compiler *c)
{
	struct rejit_image *image = c->image;
	struct rejit_insn *insn;
	u32 offset = 0;

	image->code = rejit_alloc_counted(c, image->size);
	rejit_for_each_insn(insn, c->code) {
		if (!rejit_work(c, 1))
			return;
		offset += rejit_size_of(insn);
		if (insn->offset + rejit_size_of(insn) != offset || offset > image->text_size)
			rejit_bug(c, insn->origin, "an instruction has moved since layout");
		else if (!rejit_is_label(insn) &&
			 !rejit_encode_insn(c->target, insn, image->address,
					    image->code + insn->offset))
			rejit_bug(c, insn->origin, "cannot encode %s", insn->form->name);
	}
	encode_tables(c);
}
