/* SPDX-License-Identifier: GPL-2.0 */
/* From allocated instructions to bytes, and to text. */
#ifndef REJIT_EMIT_H
#define REJIT_EMIT_H

#include "translate/machine/machine.h"

void rejit_pass_tails(struct ir_function *f);
void rejit_pass_lower(struct ir_function *f);
void rejit_pass_place(struct ir_function *f);
void rejit_pass_peephole(struct ir_function *f);
void rejit_pass_schedule(struct ir_function *f);
void rejit_pass_shorten(struct ir_function *f);

/* On the whole image */
void rejit_lay_out(struct rejit_compiler *c);
void rejit_locate(struct rejit_compiler *c);
void rejit_encode(struct rejit_compiler *c);

static inline u32 rejit_tables_offset(const struct rejit_compiler *c)
{
	return c->image->size - c->tables_size;
}

/* Listings, through &rejit_options.print */
void rejit_print_function(struct ir_function *f);
void rejit_print_image(struct rejit_compiler *c);

/* @base is the address of the image. */
s64 rejit_displacement(const struct rejit_insn *insn, unsigned int index, u64 base);
bool rejit_encode_insn(const struct rejit_target *target, const struct rejit_insn *insn, u64 base,
		       u8 *bytes);
void rejit_format_insn(const struct rejit_insn *insn, u64 base, char *text, size_t size);

#endif /* REJIT_EMIT_H */
