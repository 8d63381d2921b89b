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
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdebug.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "runtime/runtime.h"

/* Nothing announces that a program has gone, so we look. Only its code waits for that. */
#define POLL_INTERVAL	(HZ / 2)

/**
 * struct swap - an accelerated program
 * @node: in the list
 * @retired: in the list of those that wait for a grace period
 * @page: the program's first
 * @filter: if it is a socket's classic filter
 * @by_module: another module has asked for it, and will revert it
 * @patch: what leads to @code
 * @code: the translation
 * @original: its bpf_func from before
 * @info: all that is to be said of it but its state
 * @nr_sites: the number of @sites
 * @sites: where hooks can patch it
 */
struct swap {
	struct list_head node;
	struct list_head retired;
	struct page *page;
	struct sk_filter *filter;
	bool by_module;
	struct rejit_patch patch;
	struct rejit_code *code;
	const void *original;
	struct rejit_info info;
	u32 nr_sites;
	struct rejit_guard sites[];
};

/* The oops handler reads the list under RCU; all others take the lock. */
static LIST_HEAD(swaps);
static unsigned int nr_swaps;
static DEFINE_MUTEX(swaps_lock);

static void poll_orphans(struct work_struct *work);
static DECLARE_DELAYED_WORK(orphan_work, poll_orphans);

static struct swap *find_swap(const struct bpf_prog *prog)
{
	const struct page *page = vmalloc_to_page(prog);
	struct swap *swap;

	lockdep_assert_held(&swaps_lock);
	list_for_each_entry(swap, &swaps, node)
		if (swap->page == page)
			return swap;
	return NULL;
}

bool rejit_prog_is_accelerated(const struct bpf_prog *prog)
{
	const struct swap *swap;
	bool leads_there;

	mutex_lock(&swaps_lock);
	swap = find_swap(prog);
	leads_there = swap && rejit_destination(prog) == swap->code->entry;
	mutex_unlock(&swaps_lock);
	return leads_there;
}
EXPORT_SYMBOL_REJIT(rejit_prog_is_accelerated);

unsigned int rejit_nr_swapped(void)
{
	return READ_ONCE(nr_swaps);
}

/* Takes over @code if it succeeds. Every CPU can already run that code. */
int rejit_swap(const struct rejit_hold *hold, const struct rejit_source *source,
	       struct rejit_code *code, struct rejit_error *error)
{
	const struct rejit_guard *sites;
	struct swap *swap;
	u32 nr_sites;
	int err;

	lockdep_assert_held(&rejit_translate_lock);
	sites = rejit_hook_sites(source, &nr_sites);
	swap = rejit_zalloc(struct_size(swap, sites, nr_sites));
	if (!swap)
		return rejit_no_memory(error);
	swap->filter = hold->filter;
	swap->by_module = hold->kind == REJIT_HOLD_CALLER;
	swap->code = code;
	swap->original = hold->prog->bpf_func;
	swap->nr_sites = nr_sites;
	memcpy(swap->sites, sites, flex_array_size(swap, sites, nr_sites));
	rejit_describe(hold, code, &swap->info);
	swap->info.nr_guards = source->nr_guards;
	swap->info.bpf_func = (unsigned long)code->entry;

	mutex_lock(&swaps_lock);
	err = rejit_plan_entry(hold->prog, code->entry, &swap->patch, error);
	if (!err && rejit_patch_apply(&swap->patch))
		err = rejit_no_memory(error);
	if (!err) {
		swap->page = rejit_hold_page(hold->prog);
		if (swap->filter)
			refcount_inc(&swap->filter->refcnt);
		list_add_tail_rcu(&swap->node, &swaps);
		WRITE_ONCE(nr_swaps, nr_swaps + 1);
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	}
	mutex_unlock(&swaps_lock);

	if (err)
		rejit_free(swap);
	return err;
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

/* Reverts each program that @chosen picks. They all share one grace period. */
static unsigned int revert_if(bool (*chosen)(const struct swap *swap, const void *arg),
			      const void *arg)
{
	unsigned int nr_reverted = 0;
	struct swap *swap, *next;
	LIST_HEAD(retired);

	mutex_lock(&swaps_lock);
	list_for_each_entry_safe(swap, next, &swaps, node) {
		if (!chosen(swap, arg))
			continue;
		if (!is_freed(swap)) {
			rejit_patch_undo(&swap->patch);
			nr_reverted++;
		}
		list_del_rcu(&swap->node);
		list_add(&swap->retired, &retired);
		WRITE_ONCE(nr_swaps, nr_swaps - 1);
	}
	mutex_unlock(&swaps_lock);

	if (!list_empty(&retired))
		wait_for_runners();
	list_for_each_entry_safe(swap, next, &retired, retired) {
		rejit_code_destroy(swap->code);
		rejit_patch_release(&swap->patch);
		rejit_release_page(swap->page);
		if (swap->filter)
			rejit_filter_put(swap->filter);
		rejit_free(swap);
	}
	return nr_reverted;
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

static bool is_orphan(const struct swap *swap, const void *unused)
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
	unsigned int count = revert_if(is_users, NULL);

	/* The poll may have got to some first, and not be done with them. */
	flush_work(&orphan_work.work);
	return count;
}

static void poll_orphans(struct work_struct *work)
{
	revert_if(is_orphan, NULL);
	if (rejit_nr_swapped())
		queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
}

/* Frees at once the code of programs that have gone. */
void rejit_release_orphans(void)
{
	revert_if(is_orphan, NULL);
	flush_work(&orphan_work.work);
}

static void describe_swap(const struct swap *swap, struct rejit_info *info)
{
	*info = swap->info;
	if (!rejit_guards_hold(swap->sites, swap->nr_sites))
		info->state = REJIT_STATE_HOOKED;
}

void rejit_query(const struct rejit_hold *hold, struct rejit_info *info)
{
	const struct swap *swap;

	mutex_lock(&swaps_lock);
	swap = find_swap(hold->prog);
	if (swap)
		describe_swap(swap, info);
	else
		rejit_describe(hold, NULL, info);
	info->socket_inode = hold->socket_inode;
	info->bpf_func = (unsigned long)rejit_destination(hold->prog);
	mutex_unlock(&swaps_lock);
	rejit_recall(hold, &info->refusal);
}

/* Returns an array for rejit_free(), or NULL. */
struct rejit_info *rejit_query_all(u32 *count)
{
	const struct swap *swap;
	struct rejit_info *infos;

	*count = 0;
	mutex_lock(&swaps_lock);
	infos = rejit_zalloc(array_size(nr_swaps, sizeof(*infos)));
	list_for_each_entry(swap, &swaps, node)
		if (infos && !is_orphan(swap, NULL))
			describe_swap(swap, &infos[(*count)++]);
	mutex_unlock(&swaps_lock);
	return infos;
}

/* Copies what a dump needs, since the program may be reverted at any time. */
int rejit_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot)
{
	const struct swap *swap;
	int err = -ENOENT;

	mutex_lock(&swaps_lock);
	swap = find_swap(prog);
	if (swap) {
		*snapshot = (struct rejit_snapshot) {
			.choice = swap->code->choice,
			.original = swap->original,
			.address = swap->code->address,
			.size = swap->code->size,
			.code = rejit_zalloc(swap->code->size),
		};
		if (snapshot->code)
			memcpy(snapshot->code, (const void *)snapshot->address, snapshot->size);
		err = snapshot->code ? 0 : -ENOMEM;
	}
	mutex_unlock(&swaps_lock);
	return err;
}

/* A backtrace shows our code only as rejit_arena+OFFSET, so an oops gets the key to that. */
static int explain_oops(struct notifier_block *block, unsigned long event, void *data)
{
	const struct swap *swap;

	if (event != DIE_OOPS)
		return NOTIFY_DONE;
	rcu_read_lock();
	list_for_each_entry_rcu(swap, &swaps, node) {
		unsigned long offset = swap->code->address - (unsigned long)rejit_arena;

		if (swap->filter)
			pr_alert("rejit_arena+%#lx..%#lx: the filter of socket %llu\n", offset,
				 offset + swap->code->size, swap->info.socket_inode);
		else
			pr_alert("rejit_arena+%#lx..%#lx: program %u %s\n", offset,
				 offset + swap->code->size, swap->info.id, swap->info.name);
	}
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block oops_notifier = { .notifier_call = explain_oops };

void rejit_swap_init(void)
{
	register_die_notifier(&oops_notifier);
}

void rejit_swap_exit(void)
{
	cancel_delayed_work_sync(&orphan_work);
	revert_if(is_any, NULL);
	unregister_die_notifier(&oops_notifier);
}
