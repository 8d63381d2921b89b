// SPDX-License-Identifier: GPL-2.0
/*
 * Make each function of a program begin by zeroing its frame. libbpf has linked the program by
 * now, so only calls, the addresses of callbacks and the functions' BTF refer to places in it.
 */
#include <bpf/libbpf.h>

#include "tools/compare/copies.h"

/* Where an instruction goes. */
struct move {
	bool starts_function;
	u32 entry;	/* of that function */
	u32 to;
};

static bool names_function(const struct bpf_insn *insn)
{
	return (insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL) ||
	       (insn->code == LD_IMM64 && insn->src_reg == BPF_PSEUDO_FUNC);
}

static u32 frame_size(const struct bpf_insn *insns, const struct move *moves, u32 start)
{
	u32 end = start + 1;

	while (!moves[end].starts_function)
		end++;
	return round_up(guess_stack_depth(insns + start, insns + end), 8);
}

/* The kernel has accepted the program, so each call is within it. */
int zero_frames(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie)
{
	const struct bpf_insn *old = bpf_program__insns(program);
	u32 nr_old = bpf_program__insn_cnt(program), count = 0;
	struct move *moves = xcalloc(nr_old + 1, sizeof(*moves));
	struct bpf_insn *insns = NULL;
	int err;

	moves[0].starts_function = true;
	moves[nr_old].starts_function = true;
	for (u32 i = 0; i < nr_old; i++) {
		if (names_function(&old[i]))
			moves[i + 1 + old[i].imm].starts_function = true;
	}
	for (u32 i = 0; i < nr_old; i++) {
		s16 offset = moves[i].starts_function ? -frame_size(old, moves, i) : 0;

		moves[i].entry = count;
		for (; offset; offset += 8)
			append(insns, count) = (struct bpf_insn){ BPF_ST | BPF_MEM | BPF_DW,
								  BPF_REG_10, .off = offset };
		moves[i].to = count;
		append(insns, count) = old[i];
	}
	for (u32 i = 0; i < nr_old; i++) {
		if (names_function(&old[i]))
			insns[moves[i].to].imm = moves[i + 1 + old[i].imm].entry - moves[i].to - 1;
	}
	for (u32 i = 0; i < options->func_info_cnt; i++) {
		struct bpf_func_info *function =
			(void *)options->func_info + i * options->func_info_rec_size;

		function->insn_off = moves[function->insn_off].entry;
	}
	options->line_info_cnt = 0;
	err = bpf_program__set_insns(program, insns, count);
	free(insns);
	free(moves);
	return err;
}
