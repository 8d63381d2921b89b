// SPDX-License-Identifier: GPL-2.0
/*
 * The programs that run translated code. One is on the list exactly while its patch
 * is in place, and its code is freed a grace period after that.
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
DEFINE_MUTEX(rejit_swaps_lock);	/* for the list and its length */
static unsigned int nr_swaps;
/* Held through the grace period, so that a revert also waits for any that is under way. */
static DEFINE_MUTEX(revert_lock);

static void poll_orphans(struct work_struct *work);
static DECLARE_DELAYED_WORK(orphan_work, poll_orphans);

unsigned int rejit_nr_swapped(void)
{
	return READ_ONCE(nr_swaps);
}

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
	return page_ref_count(swap->page) == (swap->patch.is_text ? 1 : 2);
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

/* Reverts each program that @chosen picks, and any that depends on one, in one grace period. */
static unsigned int revert_if(bool (*chosen)(const struct swap *swap, const void *arg),
			      const void *arg)
{
	unsigned int nr_reverted = 0;
	struct swap *swap, *next;
	LIST_HEAD(retired);

	mutex_lock(&revert_lock);
	mutex_lock(&rejit_swaps_lock);
	list_for_each_entry_safe(swap, next, &rejit_swaps, node) {
		if (!chosen(swap, arg) && !loses_member(swap))
			continue;
		swap->leaving = true;
		if (!is_freed(swap)) {
			rejit_patch_undo(&swap->patch);
			nr_reverted++;
		}
		list_del_rcu(&swap->node);
		list_add(&swap->retired, &retired);
		WRITE_ONCE(nr_swaps, nr_swaps - 1);
	}
	mutex_unlock(&rejit_swaps_lock);

	if (!list_empty(&retired))
		wait_for_runners();
	list_for_each_entry_safe(swap, next, &retired, retired) {
		rejit_code_free(swap->code);
		rejit_patch_release(&swap->patch);
		rejit_release_page(swap->page);
		if (swap->filter)
			rejit_filter_put(swap->filter);
		rejit_free(swap);
	}
	mutex_unlock(&revert_lock);
	return nr_reverted;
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
	       struct rejit_code *code, struct rejit_error *error)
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
	swap->by_module = hold->kind == REJIT_HOLD_CALLER;
	swap->code = code;
	swap->original = prog->bpf_func;
	swap->nr_sites = ties->nr_sites;
	memcpy(swap->sites, ties->sites, flex_array_size(swap, sites, ties->nr_sites));
	rejit_describe(hold, code, &swap->info);
	swap->info.nr_guards = ties->nr_sites ? ties->nr_sites - 1 : 0;
	swap->info.bpf_func = (unsigned long)code->entry;

	if (prog->type == BPF_PROG_TYPE_EXT)
		revert_if(has_image, prog->bpf_func);
	mutex_lock(&rejit_swaps_lock);
	err = link_members(swap, ties, error) ?:
	      rejit_plan_entry(prog, code->entry, &swap->patch, error);
	if (!err && rejit_patch_apply(&swap->patch))
		err = rejit_no_memory(error);
	if (!err) {
		swap->page = rejit_hold_page(prog);
		if (swap->filter)
			refcount_inc(&swap->filter->refcnt);
		list_add_tail_rcu(&swap->node, &rejit_swaps);
		WRITE_ONCE(nr_swaps, nr_swaps + 1);
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	}
	mutex_unlock(&rejit_swaps_lock);

	if (err)
		rejit_free(swap);
	return err;
}

static bool has_page(const struct swap *swap, const void *page)
{
	return swap->page == page;
}

static bool is_users(const struct swap *swap, const void *unused)
{
	return !swap->by_module;
}

static bool is_any(const struct swap *swap, const void *unused)
{
	return true;
}

bool rejit_is_orphan(const struct swap *swap, const void *unused)
{
	return swap->filter ? refcount_read(&swap->filter->refcnt) == 1 : is_freed(swap);
}

/* These two return how many programs they reverted. */
unsigned int rejit_revert(const struct bpf_prog *prog)
{
	return revert_if(has_page, vmalloc_to_page(prog));
}

unsigned int rejit_revert_all(void)
{
	return revert_if(is_users, NULL);
}

static void poll_orphans(struct work_struct *work)
{
	revert_if(rejit_is_orphan, NULL);
	if (rejit_nr_swapped())
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
}

/* Frees at once the code of programs that have gone. */
void rejit_release_orphans(void)
{
	revert_if(rejit_is_orphan, NULL);
}

void rejit_swap_exit(void)
{
	cancel_delayed_work_sync(&orphan_work);
	revert_if(is_any, NULL);
}
