// SPDX-License-Identifier: GPL-2.0
/*
 * The programs that have a translation. A patch is in place only while its program is on
 * the list. Reverting undoes the patch and retires the entry, whose code is freed a grace
 * period later. Suspending undoes the patch too, but keeps the entry and its code.
 *
 * The list holds no reference to an eBPF program, which therefore goes, with its maps,
 * just when it would without us. What it holds is the program's first page. That tells
 * the program from a later one at the same address, and shows by its count when the
 * kernel has freed it. Nothing here may follow a pointer to such a program.
 *
 * A classic filter is held, since freeing a JITed one finds its image through bpf_func.
 *
 * Nor are a program's extensions held. Its code checks that each function still leads to the
 * same image, and that this still has a detour. A later extension could have its image in
 * the same place, so whatever depends on that place is reverted before it gets a detour.
 */

#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "runtime/install/installed.h"

/* Nothing announces that a program has gone, so we look. Only its code waits for that. */
#define POLL_INTERVAL	(HZ / 2)

LIST_HEAD(rejit_installed);
static LIST_HEAD(retired);
DEFINE_MUTEX(rejit_installed_lock);	/* for both lists */
/* Held through the grace period, so that a revert also waits for any that is under way. */
static DEFINE_MUTEX(revert_lock);

static void poll_orphans(struct work_struct *work);
static DECLARE_DELAYED_WORK(orphan_work, poll_orphans);

struct installed *rejit_find_installed(const struct bpf_prog *prog)
{
	const struct page *page = vmalloc_to_page(prog);
	struct installed *inst;

	lockdep_assert_held(&rejit_installed_lock);
	list_for_each_entry(inst, &rejit_installed, node)
		if (inst->page == page)
			return inst;
	return NULL;
}

/* The page is ours alone. A patch of the function pointer holds it a second time. */
static bool is_freed(const struct installed *inst)
{
	bool held_twice = !rejit_is_suspended(inst) && !inst->patch.is_text;

	return page_ref_count(inst->page) == (held_twice ? 2 : 1);
}

void rejit_wait_for_runners(void)
{
	synchronize_rcu();
	/* Some stream parsers run outside RCU. Where they can be preempted, BPF selects this. */
	if (IS_ENABLED(CONFIG_TASKS_RCU))
		synchronize_rcu_tasks();
}

static bool loses_extension(const struct installed *inst)
{
	u32 i;

	for (i = 0; i < inst->nr_extensions; i++)
		if (inst->extensions[i]->leaving)
			return true;
	return false;
}

/* The caller holds @prog. */
static int apply_patch(struct installed *inst, const struct bpf_prog *prog,
		       struct rejit_error *error)
{
	struct rejit_patch patch = { };
	int err = rejit_plan_entry(prog, inst->code->entry, &patch, error);

	if (err)
		return err;
	if (rejit_patch_apply(&patch))
		return rejit_no_memory(error);
	inst->patch = patch;
	return 0;
}

static void undo_patch(struct installed *inst)
{
	if (!rejit_is_suspended(inst) && !is_freed(inst))
		rejit_patch_undo(&inst->patch);
	rejit_patch_release(&inst->patch);
	inst->patch = (struct rejit_patch) { };
}

/* Retires each program that @chosen picks, and any that depends on one. Counts the live ones. */
static unsigned int retire_if(bool (*chosen)(const struct installed *inst, const void *arg),
			      const void *arg)
{
	unsigned int nr_reverted = 0;
	struct installed *inst, *next;

	mutex_lock(&rejit_installed_lock);
	list_for_each_entry_safe(inst, next, &rejit_installed, node) {
		if (!chosen(inst, arg) && !loses_extension(inst))
			continue;
		inst->leaving = true;
		nr_reverted += !is_freed(inst);
		undo_patch(inst);
		rejit_put_page(inst->page);
		list_del_rcu(&inst->node);
		list_add(&inst->retired, &retired);
	}
	mutex_unlock(&rejit_installed_lock);
	return nr_reverted;
}

/* Returns when no CPU runs the code of any program that was retired before the call. */
void rejit_free_retired(void)
{
	struct installed *inst, *next;
	LIST_HEAD(batch);

	mutex_lock(&revert_lock);
	mutex_lock(&rejit_installed_lock);
	list_splice_init(&retired, &batch);
	mutex_unlock(&rejit_installed_lock);

	if (!list_empty(&batch))
		rejit_wait_for_runners();
	list_for_each_entry_safe(inst, next, &batch, retired) {
		rejit_code_free(inst->code);
		if (inst->filter)
			rejit_filter_put(inst->filter);
		rejit_free(inst);
	}
	mutex_unlock(&revert_lock);
}

static bool has_image(const struct installed *inst, const void *image)
{
	return inst->original == image;
}

static int link_extensions(struct installed *inst, const struct rejit_deps *deps,
			   struct rejit_error *error)
{
	u32 i;

	inst->nr_extensions = deps->nr_extensions;
	for (i = 0; i < deps->nr_extensions; i++) {
		inst->extensions[i] = rejit_find_installed(deps->extensions[i]);
		if (!inst->extensions[i])
			return rejit_fail(error, -EBUSY, "one of its extensions has been reverted");
	}
	return 0;
}

/* On success, takes over @code, which all CPUs can run. */
int rejit_install(const struct rejit_ref *ref, const struct rejit_deps *deps,
		  struct rejit_code *code, bool temporary, struct rejit_error *error)
{
	struct bpf_prog *prog = ref->prog;
	struct installed *inst;
	int err;

	lockdep_assert_held(&rejit_translate_lock);
	inst = rejit_zalloc(struct_size(inst, sites, deps->nr_sites));
	if (!inst)
		return rejit_no_memory(error);
	inst->prog = prog;
	inst->filter = ref->filter;
	inst->code = code;
	inst->original = prog->bpf_func;
	inst->nr_sites = deps->nr_sites;
	memcpy(inst->sites, deps->sites, flex_array_size(inst, sites, deps->nr_sites));
	rejit_describe(ref, code, &inst->info);
	inst->info.nr_guards = deps->nr_sites ? deps->nr_sites - 1 : 0;
	inst->info.flags |= temporary ? REJIT_INFO_TEMPORARY : 0;
	inst->info.bpf_func = (unsigned long)code->entry;

	if (prog->type == BPF_PROG_TYPE_EXT) {
		retire_if(has_image, prog->bpf_func);
		rejit_free_retired();
	}
	mutex_lock(&rejit_installed_lock);
	err = link_extensions(inst, deps, error) ?: apply_patch(inst, prog, error);
	if (!err) {
		inst->page = rejit_get_page(prog);
		if (inst->filter)
			refcount_inc(&inst->filter->refcnt);
		list_add_tail_rcu(&inst->node, &rejit_installed);
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	}
	mutex_unlock(&rejit_installed_lock);

	if (err)
		rejit_free(inst);
	return err;
}

/* In these two, the caller holds @prog. They return -ENOENT if it has no translation. */
int rejit_suspend(const struct bpf_prog *prog)
{
	struct installed *inst;

	mutex_lock(&rejit_installed_lock);
	inst = rejit_find_installed(prog);
	if (inst)
		undo_patch(inst);
	mutex_unlock(&rejit_installed_lock);
	return inst ? 0 : -ENOENT;
}

int rejit_resume(const struct bpf_prog *prog, bool make_permanent, struct rejit_error *error)
{
	struct installed *inst;
	int err = -ENOENT;

	mutex_lock(&rejit_installed_lock);
	inst = rejit_find_installed(prog);
	if (inst)
		err = rejit_is_suspended(inst) ? apply_patch(inst, prog, error) : 0;
	if (!err && make_permanent)
		inst->info.flags &= ~REJIT_INFO_TEMPORARY;
	mutex_unlock(&rejit_installed_lock);
	return err;
}

static bool has_page(const struct installed *inst, const void *page)
{
	return inst->page == page;
}

static bool is_temporary(const struct installed *inst, const void *unused)
{
	return inst->info.flags & REJIT_INFO_TEMPORARY;
}

static bool is_any(const struct installed *inst, const void *unused)
{
	return true;
}

bool rejit_is_orphan(const struct installed *inst, const void *unused)
{
	return inst->filter ? refcount_read(&inst->filter->refcnt) == 1 : is_freed(inst);
}

/* Switches back @prog, or else all of @kind, without waiting. Returns how many those were. */
unsigned int rejit_retire(enum rejit_kind kind, const struct bpf_prog *prog)
{
	if (prog)
		return retire_if(has_page, vmalloc_to_page(prog));
	if (kind == REJIT_KIND_NONE)
		return 0;
	return retire_if(kind == REJIT_KIND_TEMPORARY ? is_temporary : is_any, NULL);
}

void rejit_revert(const struct bpf_prog *prog)
{
	rejit_retire(REJIT_KIND_PROG, prog);
	rejit_free_retired();
}

/* Frees at once the code of programs that have gone. */
void rejit_release_orphans(void)
{
	retire_if(rejit_is_orphan, NULL);
	rejit_free_retired();
}

/* This also frees what was reverted without waiting, so it runs until both lists are empty. */
static void poll_orphans(struct work_struct *work)
{
	rejit_release_orphans();
	mutex_lock(&rejit_installed_lock);
	if (!list_empty(&rejit_installed) || !list_empty(&retired))
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	mutex_unlock(&rejit_installed_lock);
}

void rejit_install_exit(void)
{
	cancel_delayed_work_sync(&orphan_work);
	retire_if(is_any, NULL);
	rejit_free_retired();
}
