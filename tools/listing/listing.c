// SPDX-License-Identifier: GPL-2.0
/*
 * The optimiser moves, merges and deletes instructions, so a listing follows
 * the native code and repeats a heading whenever the origin changes.
 */
#include "tools/listing/listing.h"

void origin_set_line(struct origin *origin, const struct btf *btf,
		     const struct bpf_line_info *info)
{
	const char *source = btf__str_by_offset(btf, info->line_off) ?: "";

	origin->source = source + strspn(source, " \t");
	origin->file = basename(btf__str_by_offset(btf, info->file_name_off) ?: "");
	origin->line = BPF_LINE_INFO_LINE_NUM(info->line_col);
}

void origins_spread(struct origin *origins, u32 count)
{
	for (u32 i = 1; i < count; i++) {
		if (origins[i].file)
			continue;
		origins[i].source = origins[i - 1].source;
		origins[i].file = origins[i - 1].file;
		origins[i].line = origins[i - 1].line;
	}
}

static void print_headings(struct listing *listing, u32 insn)
{
	const struct origin *origin = &listing->origins[insn];
	const struct origin *last = listing->last_source;

	if (listing->last_insn == &listing->insns[insn])
		return;
	listing->last_insn = &listing->insns[insn];

	/* Line 0 marks code that clang made up. */
	if (origin->line && (!last || last->line != origin->line || last->file != origin->file)) {
		print_line("; %s:%u: %s", origin->file, origin->line, origin->source);
		listing->last_source = origin;
	}
	print_line("%5u: %s", insn, disassemble(&listing->insns[insn], insn, origin->symbol).text);
}

static void put_origin(json_object *line, const struct listing *listing, u32 insn)
{
	const struct origin *origin = &listing->origins[insn];

	put_number(line, "insn", insn);
	put_text(line, "bpf", disassemble(&listing->insns[insn], insn, origin->symbol).text);
	if (origin->line) {
		put_text(line, "file", origin->file);
		put_number(line, "line", origin->line);
		put_text(line, "source", origin->source);
	}
}

void listing_add(void *data, u32 insn, const char *text)
{
	struct listing *listing = data;

	if (json_output) {
		json_object *line = put_object(listing->lines, NULL);

		put_text(line, "text", text);
		if (insn < listing->nr_insns)
			put_origin(line, listing, insn);
		return;
	}
	if (insn < listing->nr_insns)
		print_headings(listing, insn);
	print_line("\t\t%s", text);
}
