// SPDX-License-Identifier: GPL-2.0
/* A program and its translation, in the terms of struct rejit_info. */

#include "runtime/install/install.h"

static u32 stock_size(const struct bpf_prog *prog)
{
	u32 size = prog->aux->func_cnt ? 0 : prog->jited_len, i;

	for (i = 0; i < prog->aux->func_cnt; i++)
		size += prog->aux->func[i]->jited_len;
	return size;
}

/* @code is NULL if the program is not accelerated. */
void rejit_describe(const struct rejit_hold *hold, const struct rejit_code *code,
		    struct rejit_info *info)
{
	const struct bpf_prog *prog = hold->prog;

	memset(info, 0, sizeof(*info));
	info->id = prog->aux->id;
	info->type = prog->type;
	info->state = prog->jited ? REJIT_STATE_STOCK_JIT : REJIT_STATE_INTERPRETED;
	info->flags = (prog->jited ? REJIT_INFO_JITED : 0) |
		      (hold->kind == REJIT_HOLD_FILTER ? REJIT_INFO_CLASSIC : 0);
	strscpy(info->name, prog->aux->name, sizeof(info->name));
	info->socket_inode = hold->socket_inode;
	info->cookie = hold->cookie;
	info->nr_insns = prog->len;
	info->stock_size = stock_size(prog);
	info->refusal.insn = REJIT_INSN_NONE;
	if (!code)
		return;

	info->state = REJIT_STATE_ACCELERATED;
	info->size = code->size;
	info->stack = code->stack;
	info->address = code->address;
	info->peak_memory = code->peak_memory;
	info->translate_ns = code->translate_ns;
	info->isa = code->choice.isa;
	info->features = code->choice.features;
	info->tuning_flags = code->choice.flags;
}
