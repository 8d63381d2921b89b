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
 * Nor are a program's members held. Its code guards that each function still leads to the
 * same image, and that this still has a detour. A later extension could have its image in
 * the same place, so whatever depends on that place is reverted before it gets a detour.
 */

#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "runtime/install/swap.h"

/* Nothing announces that a program has gone, so we look. Only its code waits for that. */
#define POLL_INTERVAL	(HZ / 2)

LIST_HEAD(rejit_swaps);
static LIST_HEAD(retired);
DEFINE_MUTEX(rejit_swaps_lock);	/* for both lists */
/* Held through the grace period, so that a revert also waits for any that is under way. */
static DEFINE_MUTEX(revert_lock);

static void poll_orphans(struct work_struct *work);
static DECLARE_DELAYED_WORK(orphan_work, poll_orphans);

struct swap *rejit_find_swap(const struct bpf_prog *prog)
{
	const struct page *page = vmalloc_to_page(prog);
	struct swap *swap;

	lockdep_assert_held(&rejit_swaps_lock);
	list_for_each_entry(swap, &rejit_swaps, node)
		if (swap->page == page)
			return swap;
	return NULL;
}

/* The page is ours alone. A patch of the function pointer holds it a second time. */
static bool is_freed(const struct swap *swap)
{
	bool held_twice = !rejit_is_suspended(swap) && !swap->patch.is_text;

	return page_ref_count(swap->page) == (held_twice ? 2 : 1);
}

static void wait_for_runners(void)
{
	synchronize_rcu();
	/* Some stream parsers run outside RCU. Where they can be preempted, BPF selects this. */
	if (IS_ENABLED(CONFIG_TASKS_RCU))
		synchronize_rcu_tasks();
}

static bool loses_member(const struct swap *swap)
{
	u32 i;

	for (i = 0; i < swap->nr_members; i++)
		if (swap->members[i]->leaving)
			return true;
	return false;
}

/* The caller holds @prog. */
static int apply_patch(struct swap *swap, const struct bpf_prog *prog, struct rejit_error *error)
{
	struct rejit_patch patch = { };
	int err = rejit_plan_entry(prog, swap->code->entry, &patch, error);

	if (err)
		return err;
	if (rejit_patch_apply(&patch))
		return rejit_no_memory(error);
	swap->patch = patch;
	return 0;
}

static void undo_patch(struct swap *swap)
{
	if (!rejit_is_suspended(swap) && !is_freed(swap))
		rejit_patch_undo(&swap->patch);
	rejit_patch_release(&swap->patch);
	swap->patch = (struct rejit_patch) { };
}

/* Retires each program that @chosen picks, and any that depends on one. Counts the live ones. */
static unsigned int retire_if(bool (*chosen)(const struct swap *swap, const void *arg),
			      const void *arg)
{
	unsigned int nr_reverted = 0;
	struct swap *swap, *next;

	mutex_lock(&rejit_swaps_lock);
	list_for_each_entry_safe(swap, next, &rejit_swaps, node) {
		if (!chosen(swap, arg) && !loses_member(swap))
			continue;
		swap->leaving = true;
		nr_reverted += !is_freed(swap);
		undo_patch(swap);
		rejit_release_page(swap->page);
		list_del_rcu(&swap->node);
		list_add(&swap->retired, &retired);
	}
	mutex_unlock(&rejit_swaps_lock);
	return nr_reverted;
}

/* Returns when no CPU runs the code of any program that was retired before the call. */
void rejit_free_retired(void)
{
	struct swap *swap, *next;
	LIST_HEAD(batch);

	mutex_lock(&revert_lock);
	mutex_lock(&rejit_swaps_lock);
	list_splice_init(&retired, &batch);
	mutex_unlock(&rejit_swaps_lock);

	if (!list_empty(&batch))
		wait_for_runners();
	list_for_each_entry_safe(swap, next, &batch, retired) {
		rejit_code_free(swap->code);
		if (swap->filter)
			rejit_filter_put(swap->filter);
		rejit_free(swap);
	}
	mutex_unlock(&revert_lock);
}

static bool has_image(const struct swap *swap, const void *image)
{
	return swap->original == image;
}

static int link_members(struct swap *swap, const struct rejit_ties *ties, struct rejit_error *error)
{
	for (; swap->nr_members < ties->nr_members; swap->nr_members++) {
		swap->members[swap->nr_members] = rejit_find_swap(ties->members[swap->nr_members]);
		if (!swap->members[swap->nr_members])
			return rejit_fail(error, -EBUSY, "one of its extensions has been reverted");
	}
	return 0;
}

/* On success, takes over @code, which all CPUs can run. */
int rejit_swap(const struct rejit_hold *hold, const struct rejit_ties *ties,
	       struct rejit_code *code, bool temporary, struct rejit_error *error)
{
	struct bpf_prog *prog = hold->prog;
	struct swap *swap;
	int err;

	lockdep_assert_held(&rejit_translate_lock);
	swap = rejit_zalloc(struct_size(swap, sites, ties->nr_sites));
	if (!swap)
		return rejit_no_memory(error);
	swap->prog = prog;
	swap->filter = hold->filter;
	swap->code = code;
	swap->original = prog->bpf_func;
	swap->nr_sites = ties->nr_sites;
	memcpy(swap->sites, ties->sites, flex_array_size(swap, sites, ties->nr_sites));
	rejit_describe(hold, code, &swap->info);
	swap->info.nr_guards = ties->nr_sites ? ties->nr_sites - 1 : 0;
	swap->info.flags |= temporary ? REJIT_INFO_TEMPORARY : 0;
	swap->info.bpf_func = (unsigned long)code->entry;

	if (prog->type == BPF_PROG_TYPE_EXT) {
		retire_if(has_image, prog->bpf_func);
		rejit_free_retired();
	}
	mutex_lock(&rejit_swaps_lock);
	err = link_members(swap, ties, error) ?: apply_patch(swap, prog, error);
	if (!err) {
		swap->page = rejit_hold_page(prog);
		if (swap->filter)
			refcount_inc(&swap->filter->refcnt);
		list_add_tail_rcu(&swap->node, &rejit_swaps);
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	}
	mutex_unlock(&rejit_swaps_lock);

	if (err)
		rejit_free(swap);
	return err;
}

/* In these two, the caller holds @prog. They return -ENOENT if it has no translation. */
int rejit_suspend(const struct bpf_prog *prog)
{
	struct swap *swap;

	mutex_lock(&rejit_swaps_lock);
	swap = rejit_find_swap(prog);
	if (swap)
		undo_patch(swap);
	mutex_unlock(&rejit_swaps_lock);
	return swap ? 0 : -ENOENT;
}

int rejit_resume(const struct bpf_prog *prog, bool make_permanent, struct rejit_error *error)
{
	struct swap *swap;
	int err = -ENOENT;

	mutex_lock(&rejit_swaps_lock);
	swap = rejit_find_swap(prog);
	if (swap)
		err = rejit_is_suspended(swap) ? apply_patch(swap, prog, error) : 0;
	if (!err && make_permanent)
		swap->info.flags &= ~REJIT_INFO_TEMPORARY;
	mutex_unlock(&rejit_swaps_lock);
	return err;
}

static bool has_page(const struct swap *swap, const void *page)
{
	return swap->page == page;
}

static bool is_temporary(const struct swap *swap, const void *unused)
{
	return swap->info.flags & REJIT_INFO_TEMPORARY;
}

static bool is_any(const struct swap *swap, const void *unused)
{
	return true;
}

bool rejit_is_orphan(const struct swap *swap, const void *unused)
{
	return swap->filter ? refcount_read(&swap->filter->refcnt) == 1 : is_freed(swap);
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
	mutex_lock(&rejit_swaps_lock);
	if (!list_empty(&rejit_swaps) || !list_empty(&retired))
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	mutex_unlock(&rejit_swaps_lock);
}

void rejit_swap_exit(void)
{
	cancel_delayed_work_sync(&orphan_work);
	retire_if(is_any, NULL);
	rejit_free_retired();
}
