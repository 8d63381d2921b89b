/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_DISASM_H
#define TOOLS_DISASM_H

#include "translate/source.h"

#define LD_IMM64	(BPF_LD | BPF_IMM | BPF_DW)

/*
 * Spell the BPF instruction @insns[@index] as the verifier's log does. @symbol,
 * unless NULL, is what it calls or takes the address of. The caller frees the text.
 */
char *disassemble(const struct bpf_insn *insns, u32 index, const char *symbol);

#endif /* TOOLS_DISASM_H */
