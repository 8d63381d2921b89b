// SPDX-License-Identifier: GPL-2.0
/*
 * The compiler's inputs as text, for a bug report. Each line says what kind of value it
 * holds, so that user space can hide the secret ones without knowing their names.
 */

#include <linux/kasan.h>

#include "runtime/output.h"
#include "translate/fields.h"
#include "translate/target/target.h"

#define HEX_CHUNK	32

/* What is zero is left out. */
static void put_number(struct rejit_output *out, const char *name, const char *kind, u64 value)
{
	if (value)
		rejit_put_text(out, "%s\t%s\t%#llx\n", name, kind, value);
}

static void put_bytes(struct rejit_output *out, const char *name, const char *kind,
		      const u8 *bytes, u32 size)
{
	u32 at;

	rejit_put_text(out, "%s\t%s\t", name, kind);
	for (at = 0; at < size; at += HEX_CHUNK)
		rejit_put_text(out, "%*phN", (int)min_t(u32, size - at, HEX_CHUNK), bytes + at);
	rejit_put(out, "\n", 1);
}

static bool is_in_map(const struct rejit_source *source, unsigned long address)
{
	const struct rejit_map *map;

	for (map = source->maps; map < source->maps + source->nr_maps; map++)
		if (address == map->address ||
		    (map->elements && address - map->elements <= map->value_size))
			return true;
	return false;
}

static unsigned long wide_constant(const struct bpf_insn *insn)
{
	return (u64)insn[1].imm << 32 | (u32)insn->imm;
}

/* One run of ones or of zeros, which says nothing of where anything is. */
static bool is_mask(unsigned long value)
{
	value = value & 1 ? ~value : value;
	return !(value & ((value | (value - 1)) + 1));
}

/* No kernel address is such a number, nor is the difference of two, as a per-CPU pointer is. */
static bool is_harmless(unsigned long value)
{
	u64 untagged = (unsigned long)kasan_reset_tag((void *)value);

	if (value < SZ_64K || is_mask(value))
		return true;
	if (upper_32_bits(value))
		return sign_extend64(untagged, 54) != untagged;
	/* Only s390x has the kernel's memory at addresses that user space has too. */
	return !IS_ENABLED(CONFIG_S390) && value < TASK_SIZE;
}

/*
 * How to hide the constant that the instruction at @at loads, or NULL if it is harmless. The
 * verifier no longer marks its addresses. A 32-bit constant is more often an IP address, so
 * it counts as a "symbol", which user space shows if the program's BTF names no kernel symbol.
 */
static const char *secret_kind(const struct rejit_output *out, const struct rejit_source *source,
			       u32 at)
{
	const struct bpf_insn *insn = &source->insns[at];
	unsigned long value;

	if (insn->code != (BPF_LD | BPF_IMM | BPF_DW) || at + 2 >= source->nr_insns)
		return NULL;
	value = wide_constant(insn);
	if (rejit_kernel_insn(source, at)->src_reg || is_in_map(source, value) ||
	    value == (unsigned long)out->prog->aux || value == (unsigned long)&jiffies ||
	    (insn[2].code == (BPF_ALU64 | BPF_MOV | BPF_X) && insn[2].off == REJIT_MOV_PERCPU))
		return "address";
	if (is_harmless(value))
		return NULL;
	return upper_32_bits(value) || rejit_calls_kfuncs(source) ? "address" : "symbol";
}

/* Addresses are taken out of the instructions, and each gets a line of its own. */
static void put_insns(struct rejit_output *out, const char *name, const struct rejit_source *source)
{
	u32 at, hidden = 0;

	rejit_put_text(out, "%s\ttext\t", name);
	for (at = 0; at < source->nr_insns; at++) {
		const struct bpf_insn *insn = &source->insns[at];

		if (secret_kind(out, source, at))
			hidden = sizeof(long) / sizeof(insn->imm);
		rejit_put_text(out, "%02x%x%x%04x%08x", insn->code, insn->dst_reg, insn->src_reg,
			       (u16)insn->off, hidden ? 0 : insn->imm);
		hidden -= !!hidden;
	}
	rejit_put(out, "\n", 1);

	for (at = 0; at < source->nr_insns; at++) {
		const char *kind = secret_kind(out, source, at);

		if (kind)
			rejit_put_text(out, "%s[%u]\t%s\t%#lx\n", name, at, kind,
				       wide_constant(&source->insns[at]));
	}
}

static void put_scalar(struct rejit_output *out, const char *name, const struct rejit_input *field,
		       const void *at)
{
	static const char * const kinds[] = {
		[REJIT_INPUT_NUMBER] = "number", [REJIT_INPUT_FLAG] = "number",
		[REJIT_INPUT_ADDRESS] = "address", [REJIT_INPUT_SEED] = "seed",
		[REJIT_INPUT_KERNEL_CODE] = "word",
	};

	put_number(out, name, kinds[field->kind],
		   field->size == sizeof(u64) ? *(const u64 *)at :
		   field->size == sizeof(u32) ? *(const u32 *)at :
		   field->size == sizeof(u16) ? *(const u16 *)at : *(const u8 *)at);
}

/* This goes as deep as the tables nest. */
static void put_record(struct rejit_output *out, const char *prefix,
		       const struct rejit_input *field, const void *record)
{
	char name[64];

	for (; field->name; field++) {
		const void *at = record + field->offset, *elements;
		u32 count, i;

		snprintf(name, sizeof(name), "%s%s", prefix, field->name);
		if (field->kind < REJIT_INPUT_TEXT) {
			put_scalar(out, name, field, at);
			continue;
		}
		elements = *(const void *const *)at;
		if (!elements)
			continue;
		count = field->count == REJIT_OPTIONAL ? 1 : *(const u32 *)(record + field->count);
		if (field->kind == REJIT_INPUT_TEXT)
			rejit_put_text(out, "%s\ttext\t%.48s\n", name, (const char *)elements);
		else if (field->kind == REJIT_INPUT_FROZEN)
			put_bytes(out, name, "frozen", elements, count);
		else if (field->kind == REJIT_INPUT_INSNS)
			put_insns(out, name, record);
		else
			put_number(out, name, "number", count);

		for (i = 0; field->fields && i < count; i++) {
			snprintf(name, sizeof(name), "%s%s[%u].", prefix, field->name, i);
			put_record(out, name, field->fields, elements + i * field->size);
		}
	}
}

/* @size is 0 if there is no code. */
void rejit_put_inputs(struct rejit_output *out, const struct rejit_source *source,
		      const struct rejit_options *options, const u8 *code, u32 size)
{
	rejit_put_text(out, "target\ttext\t%s\n", options->target->name);
	put_record(out, "", rejit_options_fields, options);
	put_record(out, "", rejit_source_fields, source);
	put_number(out, "address", "address", out->address);
	put_number(out, "code_size", "number", size);
	if (size)
		put_bytes(out, "code", "code", code, size);
}
