/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler's lines, interleaved with the BPF and the C that they come from. */
#ifndef TOOLS_LISTING_H
#define TOOLS_LISTING_H

#include <bpf/btf.h>

#include "tools/base/base.h"
#include "tools/bytecode/bytecode.h"
#include "translate/translate.h"

/* What is known of one BPF instruction. Any pointer may be NULL. */
struct origin {
	const char *symbol;	/* what it calls or takes the address of */
	const char *source;	/* the line of C */
	const char *file;
	u32 line;
};

struct listing {
	const struct bpf_insn *insns;
	const struct origin *origins;	/* one for each instruction */
	u32 nr_insns;
	json_object *lines;		/* an array, filled under --json */
	/* What the last headings showed. */
	const struct bpf_insn *last_insn;
	const struct origin *last_source;
};

/* Take the source line of @origin from a BTF line record. */
void origin_set_line(struct origin *origin, const struct btf *btf,
		     const struct bpf_line_info *info);

/* A line record covers the instructions up to the next: give it to each of them. */
void origins_spread(struct origin *origins, u32 count);

/* Fits &rejit_options.print, with a &struct listing as @data. */
void listing_add(void *data, u32 insn, const char *text);

#endif /* TOOLS_LISTING_H */
