// SPDX-License-Identifier: GPL-2.0
/* Questions about the programs that run translated code. */

#include <linux/mm.h>
#include <linux/uaccess.h>

#include "runtime/install/installed.h"

/* Whether @prog runs its translation, and not only for a measurement. */
bool rejit_is_permanent(const struct bpf_prog *prog)
{
	const struct installed *inst;
	bool permanent;

	mutex_lock(&rejit_installed_lock);
	inst = rejit_find_installed(prog);
	permanent = inst && !(inst->info.flags & REJIT_INFO_TEMPORARY) &&
		    rejit_destination(prog) == inst->code->entry;
	mutex_unlock(&rejit_installed_lock);
	return permanent;
}

/* It does no harm that the program may have gone: the code has its own entry checks. */
static bool sites_have_changed(const struct installed *inst)
{
	u32 word, i;

	for (i = 0; i < inst->nr_sites; i++) {
		const void *address = (const void *)(unsigned long)inst->sites[i].address;

		if (!copy_from_kernel_nofault(&word, address, sizeof(word)) &&
		    word != inst->sites[i].value)
			return true;
	}
	return false;
}

unsigned int rejit_nr_accelerated(void)
{
	const struct installed *inst;
	unsigned int count = 0;

	mutex_lock(&rejit_installed_lock);
	list_for_each_entry(inst, &rejit_installed, node)
		count += !rejit_is_suspended(inst);
	mutex_unlock(&rejit_installed_lock);
	return count;
}

/*
 * Takes a reference to the accelerated extension that has replaced the function at @image,
 * or returns NULL. What is attached outlasts this RCU section, and no other image has a
 * detour to the same code, so here the list's pointer to the program is good.
 */
struct bpf_prog *rejit_get_replacement(const void *image, struct rejit_entry_check *checks,
				       u32 *count)
{
	struct bpf_prog *prog = NULL;
	const struct installed *inst;

	if (!rejit_arch.replacement)
		return NULL;
	mutex_lock(&rejit_installed_lock);
	rcu_read_lock();
	image = rejit_arch.replacement(image, checks, count);
	list_for_each_entry(inst, &rejit_installed, node)
		if (inst->original == image && inst->info.type == BPF_PROG_TYPE_EXT &&
		    rejit_follow_detour(image) == (unsigned long)inst->code->entry)
			prog = bpf_prog_inc_not_zero(inst->prog);
	rcu_read_unlock();
	mutex_unlock(&rejit_installed_lock);
	return IS_ERR(prog) ? NULL : prog;
}

static void describe_installed(const struct installed *inst, struct rejit_info *info)
{
	*info = inst->info;
	if (rejit_is_suspended(inst)) {
		info->state = info->flags & REJIT_INFO_JITED ? REJIT_STATE_STOCK_JIT :
							       REJIT_STATE_INTERPRETED;
		info->flags |= REJIT_INFO_SUSPENDED;
	} else if (sites_have_changed(inst)) {
		info->state = REJIT_STATE_HOOKED;
	}
}

void rejit_query(const struct rejit_ref *ref, struct rejit_info *info)
{
	const struct installed *inst;

	mutex_lock(&rejit_installed_lock);
	inst = rejit_find_installed(ref->prog);
	if (inst)
		describe_installed(inst, info);
	else
		rejit_describe(ref, NULL, info);
	info->socket_inode = ref->socket_inode;
	info->bpf_func = (unsigned long)rejit_destination(ref->prog);
	mutex_unlock(&rejit_installed_lock);
	rejit_describe_extensions(ref->prog, info);
	rejit_recall(ref, &info->refusal);
	rejit_read_stats(ref->prog, info);
}

/* Returns an array for rejit_free(), or NULL. */
struct rejit_info *rejit_query_all(u32 *count)
{
	const struct installed *inst;
	struct rejit_info *infos;
	size_t capacity = 0;

	*count = 0;
	mutex_lock(&rejit_installed_lock);
	list_for_each_entry(inst, &rejit_installed, node)
		capacity++;
	infos = rejit_zalloc(array_size(capacity, sizeof(*infos)));
	list_for_each_entry(inst, &rejit_installed, node)
		if (infos && !rejit_is_orphan(inst, NULL) && !rejit_is_suspended(inst))
			describe_installed(inst, &infos[(*count)++]);
	mutex_unlock(&rejit_installed_lock);
	return infos;
}

/* Copies what a dump needs, since the program may be reverted at any time. */
int rejit_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot)
{
	const struct installed *inst;
	int err = -ENOENT;

	mutex_lock(&rejit_installed_lock);
	inst = rejit_find_installed(prog);
	if (inst) {
		*snapshot = (struct rejit_snapshot) {
			.choice = inst->code->choice,
			.original = inst->original,
			.address = inst->code->address,
			.size = inst->code->size,
			.capacity = inst->code->capacity,
			.code = rejit_zalloc(inst->code->size),
		};
		if (snapshot->code)
			memcpy(snapshot->code, (const void *)snapshot->address, snapshot->size);
		err = snapshot->code ? 0 : -ENOMEM;
	}
	mutex_unlock(&rejit_installed_lock);
	return err;
}
