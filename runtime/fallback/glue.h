/* SPDX-License-Identifier: GPL-2.0 */
/* The labels and constants of glue.S. */
#ifndef REJIT_FALLBACK_GLUE_H
#define REJIT_FALLBACK_GLUE_H

/* ldr pc, [pc, #-12] */
#define GLUE_DETOUR		0xe51ff00c
/* An undefined instruction, which no stock image has. */
#define GLUE_MAGIC		0xe7fbf4f1
/* The least that the stock JIT's prologue takes. */
#define GLUE_HEADER_SIZE	36
#define GLUE_CALLBACK_SIZE	36

#ifndef __ASSEMBLY__

extern const u8 rejit_glue[], rejit_glue_root[], rejit_glue_linked[], rejit_glue_find_entry[];
extern const u8 rejit_glue_tail_call[], rejit_glue_call_program[], rejit_glue_divide_u32[];
extern const u8 rejit_glue_divide_u64[], rejit_glue_literals[], rejit_glue_end[];
extern const u8 rejit_glue_callback[];

/**
 * struct rejit_glue_literals - the words at rejit_glue_literals that each copy fills in
 * @chained: where a tail call from a stock frame goes on
 * @code: where the translation takes a count of tail calls
 * @func_offset: of bpf_func in a &struct bpf_prog
 * @insns_offset: of its insnsi
 */
struct rejit_glue_literals {
	u32 chained;
	u32 code;
	u32 func_offset;
	u32 insns_offset;
};

#endif /* __ASSEMBLY__ */
#endif /* REJIT_FALLBACK_GLUE_H */
