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

/* This changes at any time, so it is no part of what is kept of an accelerated program. */
void rejit_describe_extensions(const struct bpf_prog *prog, struct rejit_info *info)
{
	const struct bpf_prog_aux *aux = prog->aux;
	struct rejit_entry_check unused[REJIT_EXTENSION_CHECKS];
	u32 found = 0, nr_unused, i;
	const void *image;

	if (!rejit_arch.replacement || !rejit_is_detoured(prog) || !rejit_arch_has_patch_sites())
		return;
	if (prog->type == BPF_PROG_TYPE_EXT)
		info->cookie = rejit_cookie(prog->bpf_func, NULL, 0);
	rcu_read_lock();
	for (i = 0; i < (aux->func_cnt ?: 1) && found < REJIT_MAX_MEMBERS; i++) {
		nr_unused = 0;
		image = rejit_arch.replacement(i ? aux->func[i]->bpf_func : prog->bpf_func, unused,
					       &nr_unused);
		if (image)
			info->extensions[found++] = rejit_cookie(image, NULL, 0);
	}
	rcu_read_unlock();
}

/* @code is NULL if the program is not accelerated. */
void rejit_describe(const struct rejit_ref *ref, const struct rejit_code *code,
		    struct rejit_info *info)
{
	const struct bpf_prog *prog = ref->prog;

	memset(info, 0, sizeof(*info));
	info->id = prog->aux->id;
	info->type = prog->type;
	info->state = prog->jited ? REJIT_STATE_STOCK_JIT : REJIT_STATE_INTERPRETED;
	info->flags = (prog->jited ? REJIT_INFO_JITED : 0) |
		      (ref->filter ? REJIT_INFO_CLASSIC : 0);
	strscpy(info->name, prog->aux->name, sizeof(info->name));
	info->socket_inode = ref->socket_inode;
	info->cookie = ref->cookie;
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
