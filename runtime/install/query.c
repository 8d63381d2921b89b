// SPDX-License-Identifier: GPL-2.0
/* Questions about the programs that run translated code. */

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "runtime/install/swap.h"

/* Whether @prog runs its translation, and not only for a measurement. */
bool rejit_is_permanent(const struct bpf_prog *prog)
{
	const struct swap *swap;
	bool permanent;

	mutex_lock(&rejit_swaps_lock);
	swap = rejit_find_swap(prog);
	permanent = swap && !(swap->info.flags & REJIT_INFO_TEMPORARY) &&
		    rejit_destination(prog) == swap->code->entry;
	mutex_unlock(&rejit_swaps_lock);
	return permanent;
}

/* It does no harm that the program may have gone: the code has its own guards. */
static bool is_hooked(const struct swap *swap)
{
	u32 word, i;

	for (i = 0; i < swap->nr_sites; i++) {
		const void *address = (const void *)(unsigned long)swap->sites[i].address;

		if (!copy_from_kernel_nofault(&word, address, sizeof(word)) &&
		    word != swap->sites[i].value)
			return true;
	}
	return false;
}

unsigned int rejit_nr_accelerated(void)
{
	const struct swap *swap;
	unsigned int count = 0;

	mutex_lock(&rejit_swaps_lock);
	list_for_each_entry(swap, &rejit_swaps, node)
		count += !rejit_is_suspended(swap);
	mutex_unlock(&rejit_swaps_lock);
	return count;
}

/*
 * Takes a reference to the accelerated extension that has replaced the function at @image,
 * or returns NULL. What is attached outlasts this RCU section, and no other image has a
 * detour to the same code, so here the list's pointer to the program is good.
 */
struct bpf_prog *rejit_get_replacement(const void *image, struct rejit_guard *guards, u32 *count)
{
	struct bpf_prog *prog = NULL;
	const struct swap *swap;

	if (!rejit_arch.replacement)
		return NULL;
	mutex_lock(&rejit_swaps_lock);
	rcu_read_lock();
	image = rejit_arch.replacement(image, guards, count);
	list_for_each_entry(swap, &rejit_swaps, node)
		if (swap->original == image && swap->info.type == BPF_PROG_TYPE_EXT &&
		    rejit_arch_follow_detour(image) == (unsigned long)swap->code->entry)
			prog = bpf_prog_inc_not_zero(swap->prog);
	rcu_read_unlock();
	mutex_unlock(&rejit_swaps_lock);
	return IS_ERR(prog) ? NULL : prog;
}

static void describe_swap(const struct swap *swap, struct rejit_info *info)
{
	*info = swap->info;
	if (rejit_is_suspended(swap)) {
		info->state = info->flags & REJIT_INFO_JITED ? REJIT_STATE_STOCK_JIT :
							       REJIT_STATE_INTERPRETED;
		info->flags |= REJIT_INFO_SUSPENDED;
	} else if (is_hooked(swap)) {
		info->state = REJIT_STATE_HOOKED;
	}
}

void rejit_query(const struct rejit_hold *hold, struct rejit_info *info)
{
	const struct swap *swap;

	mutex_lock(&rejit_swaps_lock);
	swap = rejit_find_swap(hold->prog);
	if (swap)
		describe_swap(swap, info);
	else
		rejit_describe(hold, NULL, info);
	info->socket_inode = hold->socket_inode;
	info->bpf_func = (unsigned long)rejit_destination(hold->prog);
	mutex_unlock(&rejit_swaps_lock);
	rejit_describe_extensions(hold->prog, info);
	rejit_recall(hold, &info->refusal);
	rejit_read_stats(hold->prog, info);
}

/* Returns an array for rejit_free(), or NULL. */
struct rejit_info *rejit_query_all(u32 *count)
{
	const struct swap *swap;
	struct rejit_info *infos;
	size_t capacity = 0;

	*count = 0;
	mutex_lock(&rejit_swaps_lock);
	list_for_each_entry(swap, &rejit_swaps, node)
		capacity++;
	infos = rejit_zalloc(array_size(capacity, sizeof(*infos)));
	list_for_each_entry(swap, &rejit_swaps, node)
		if (infos && !rejit_is_orphan(swap, NULL) && !rejit_is_suspended(swap))
			describe_swap(swap, &infos[(*count)++]);
	mutex_unlock(&rejit_swaps_lock);
	return infos;
}

/* Copies what a dump needs, since the program may be reverted at any time. */
int rejit_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot)
{
	const struct swap *swap;
	int err = -ENOENT;

	mutex_lock(&rejit_swaps_lock);
	swap = rejit_find_swap(prog);
	if (swap) {
		*snapshot = (struct rejit_snapshot) {
			.choice = swap->code->choice,
			.original = swap->original,
			.address = swap->code->address,
			.size = swap->code->size,
			.room = swap->code->room,
			.code = rejit_zalloc(swap->code->size),
		};
		if (snapshot->code)
			memcpy(snapshot->code, (const void *)snapshot->address, snapshot->size);
		err = snapshot->code ? 0 : -ENOMEM;
	}
	mutex_unlock(&rejit_swaps_lock);
	return err;
}
