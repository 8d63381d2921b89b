// SPDX-License-Identifier: GPL-2.0
/* A program of the module's own, from which it learns what the kernel's engines do. */

#include "runtime/kernel/kernel.h"

/*
 * Makes a program that returns its argument, for the JIT or for the interpreter,
 * whatever net.core.bpf_jit_enable says. Like a classic filter, it has no type. An
 * interpreted one gets the largest stack. Returns NULL on failure; bpf_prog_free()
 * frees it.
 */
struct bpf_prog *rejit_probe_identity(bool jit)
{
	const struct bpf_insn insns[] = { BPF_MOV32_REG(BPF_REG_0, BPF_REG_1), BPF_EXIT_INSN() };
	struct bpf_prog *prog = bpf_prog_alloc(bpf_prog_size(ARRAY_SIZE(insns)), __GFP_NOWARN);
	int err = 0;

	if (!prog)
		return NULL;
	memcpy(prog->insnsi, insns, sizeof(insns));
	prog->len = ARRAY_SIZE(insns);
	prog->jit_requested = jit;
	prog->blinding_requested = false;
	prog->aux->stack_depth = jit ? 0 : MAX_BPF_STACK;
	prog = bpf_prog_select_runtime(prog, &err);
	if (!err && prog->jited == jit)
		return prog;
	bpf_prog_free(prog);
	return NULL;
}
