// SPDX-License-Identifier: GPL-2.0
/* From bytes back to a row and its operands, by reading the tables the other way. */
#include "tools/prove/symex/symex.h"

/* A kind that has an encoder but no decoder, as conditions do, has at most so many values. */
#define MAX_ENUMERATED	64

static bool encodes_as(const struct rejit_immediate *kind, s64 value, u32 bits)
{
	u32 encoded;

	return rejit_immediate_fits(kind, value) && kind->encode(value, &encoded) &&
	       encoded == bits;
}

static bool decode_immediate(const struct rejit_immediate *kind, u64 bits, u32 width, s64 *value)
{
	if (!kind->encode) {
		*value = (kind->min < 0 ? sign_extend64(bits, width - 1) : bits) << kind->scale;
		return rejit_immediate_fits(kind, *value);
	}
	*value = kind->decode ? kind->decode(bits) : bits;
	if (encodes_as(kind, *value, bits))
		return true;
	for (u32 i = 0; i < MAX_ENUMERATED && !kind->decode; i++) {
		*value = kind->min + i;
		if (encodes_as(kind, *value, bits))
			return true;
	}
	return false;
}

/* Where two registers have one encoding, the CPU takes it for the later: the zero register. */
static bool decode_register(const struct decoded *insn, u32 index, u64 bits, u32 width, s64 *reg)
{
	const struct rejit_operand_type *type = &insn->form->operands[index];
	s64 gap = type->tie == REJIT_NEXT;

	for (*reg = REJIT_NO_REG - 1; *reg >= 0; --*reg) {
		if (!(type->class->mask >> *reg & 1) ||
		    (width && type->class->registers[*reg].encoding != bits))
			continue;
		if (!type->tie || *reg == insn->operands[type->other] + gap)
			return true;
	}
	return false;
}

/* Take the bits of @field out of *@word. Returns their number, or -1 if repeats disagree. */
static int gather(const struct rejit_field *field, u64 *word, u64 *bits)
{
	int width = 0;

	*bits = 0;
	for (u32 i = 0; i < ARRAY_SIZE(field->part) && field->part[i].width; i++) {
		u64 mask = GENMASK_ULL(field->part[i].width - 1, 0);
		u64 part = *word >> field->part[i].shift & mask;

		*word &= ~(mask << field->part[i].shift);
		if (field->repeated && i && part != *bits)
			return -1;
		if (field->repeated && i)
			continue;
		*bits |= part << width;
		width += field->part[i].width;
	}
	return width;
}

/* The architectures do not say what happens then. */
static bool has_clash(const struct decoded *insn)
{
	const struct rejit_operand_type *types = insn->form->operands;

	for (u32 i = 0; i < insn->form->nr_operands; i++)
		for (u32 j = 0; j < i && rejit_is_register(&types[i]); j++)
			if (insn->operands[i] == insn->operands[j] && rejit_is_output(&types[j]) &&
			    (rejit_is_output(&types[i]) || types[j].role == REJIT_EARLY))
				return true;
	return false;
}

bool decode_operands(struct decoded *insn, u64 word)
{
	const struct rejit_form *form = insn->form;
	u64 bits[REJIT_MAX_FIELDS];
	int widths[REJIT_MAX_FIELDS];

	if ((word & form->opcode) != form->opcode)
		return false;
	word &= ~form->opcode;
	for (u32 i = 0; i < form->nr_operands; i++) {
		widths[i] = gather(&form->format->fields[i], &word, &bits[i]);
		if (widths[i] < 0)
			return false;
	}
	for (u32 i = 0; i < form->nr_operands && !word; i++) {
		const struct rejit_operand_type *type = &form->operands[i];
		s64 *operand = &insn->operands[i];

		if (rejit_is_register(type) ?
		    !decode_register(insn, i, bits[i], widths[i], operand) :
		    !decode_immediate(type->kind, bits[i], widths[i], operand))
			return false;
		if (type->role == REJIT_LABEL || type->role == REJIT_ADDRESS)
			*operand += rejit_pc(type->kind, insn->address);
	}
	return !word && !has_clash(insn);
}

struct decoded decode(const struct claim *claim, u64 offset)
{
	const struct rejit_target *target = claim->options->target;
	u32 features = claim->options->features | target->baseline;
	u32 flip = target->big_endian ? 0 : target->code_unit - 1;
	const struct rejit_image *image = claim->image;
	struct decoded insn = { .address = image->address + offset };

	for (insn.form = target->forms; insn.form < target->forms + target->nr_forms; insn.form++) {
		const struct rejit_format *format = insn.form->format;
		u64 word = 0;

		if (!format || insn.form->needs & ~features || offset % target->code_unit ||
		    offset >= image->size || format->size > image->size - offset)
			continue;
		for (u32 i = 0; i < format->size; i++)
			word = word << 8 | image->code[offset + (i ^ flip)];
		if (decode_operands(&insn, word))
			return insn;
	}
	insn.form = NULL;
	return insn;
}
