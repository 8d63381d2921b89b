// SPDX-License-Identifier: GPL-2.0
/*
 * The programs whose bpf_func points into the arena.
 *
 * A program is on the list exactly while it points there, and is held from before
 * the swap until a grace period after the pointer is restored. All that reverting
 * needs is allocated beforehand, so it cannot fail.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/highmem.h>
#include <linux/kdebug.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "runtime/runtime.h"

/* Nothing announces that a program's owners have all let go, so we look. */
#define POLL_INTERVAL	(HZ / 4)

struct swap {
	struct list_head node;
	struct list_head retired;
	struct rejit_hold hold;
	struct rejit_code *code;
	void *original;
	void **slot;		/* a writable alias of bpf_func, which may be read-only */
	u32 nr_guards;
	struct rejit_guard guards[];
};

/* The oops handler reads the list under RCU; all others take the lock. */
static LIST_HEAD(swaps);
static unsigned int nr_swaps;
static DEFINE_MUTEX(swaps_lock);

static void poll_orphans(struct work_struct *work);
static DECLARE_DELAYED_WORK(orphan_work, poll_orphans);

static struct swap *find_swap(const struct bpf_prog *prog)
{
	struct swap *swap;

	lockdep_assert_held(&swaps_lock);
	list_for_each_entry(swap, &swaps, node)
		if (swap->hold.prog == prog)
			return swap;
	return NULL;
}

bool rejit_is_swapped(const struct bpf_prog *prog)
{
	bool found;

	mutex_lock(&swaps_lock);
	found = find_swap(prog);
	mutex_unlock(&swaps_lock);
	return found;
}

unsigned int rejit_nr_swapped(void)
{
	return READ_ONCE(nr_swaps);
}

/* On ARMv6 the data cache may hold the two addresses of the pointer apart. */
static void set_function(const struct swap *swap, void *function)
{
	WRITE_ONCE(*swap->slot, function);
	flush_kernel_vmap_range(swap->slot, sizeof(*swap->slot));
	invalidate_kernel_vmap_range(&swap->hold.prog->bpf_func, sizeof(*swap->slot));
}

/* Takes over @code if it succeeds. Every CPU can already run that code. */
int rejit_swap(const struct rejit_hold *hold, const struct rejit_source *source,
	       struct rejit_code *code, struct rejit_error *error)
{
	struct swap *swap;

	lockdep_assert_held(&rejit_translate_lock);
	swap = rejit_zalloc(struct_size(swap, guards, source->nr_guards));
	if (!swap)
		return rejit_no_memory(error);
	swap->slot = rejit_map_writable(&hold->prog->bpf_func, 1);
	if (!swap->slot) {
		rejit_free(swap);
		return rejit_no_memory(error);
	}
	rejit_hold_copy(&swap->hold, hold);
	swap->code = code;
	swap->original = hold->prog->bpf_func;
	swap->nr_guards = source->nr_guards;
	memcpy(swap->guards, source->guards, flex_array_size(swap, guards, swap->nr_guards));

	mutex_lock(&swaps_lock);
	list_add_tail_rcu(&swap->node, &swaps);
	WRITE_ONCE(nr_swaps, nr_swaps + 1);
	set_function(swap, code->entry);
	mutex_unlock(&swaps_lock);

	queue_delayed_work(system_long_wq, &orphan_work, POLL_INTERVAL);
	return 0;
}

static void wait_for_runners(void)
{
	synchronize_rcu();
	/* Stream parsers run outside RCU, and can be preempted there. */
	if (IS_ENABLED(CONFIG_TASKS_RCU))
		synchronize_rcu_tasks();
}

/* Reverts each program that @chosen picks. They all share one grace period. */
static unsigned int revert_if(bool (*chosen)(const struct rejit_hold *hold, const void *arg),
			      const void *arg)
{
	struct swap *swap, *next;
	unsigned int count = 0;
	LIST_HEAD(retired);

	mutex_lock(&swaps_lock);
	list_for_each_entry_safe(swap, next, &swaps, node) {
		if (!chosen(&swap->hold, arg))
			continue;
		set_function(swap, swap->original);
		list_del_rcu(&swap->node);
		list_add(&swap->retired, &retired);
		count++;
	}
	WRITE_ONCE(nr_swaps, nr_swaps - count);
	mutex_unlock(&swaps_lock);

	if (count)
		wait_for_runners();
	list_for_each_entry_safe(swap, next, &retired, retired) {
		rejit_code_destroy(swap->code);
		rejit_unmap_writable(swap->slot);
		rejit_hold_put(&swap->hold);
		rejit_free(swap);
	}
	return count;
}

static bool is_prog(const struct rejit_hold *hold, const void *prog)
{
	return hold->prog == prog;
}

static bool is_users(const struct rejit_hold *hold, const void *unused)
{
	return hold->kind != REJIT_HOLD_CALLER;
}

static bool is_any(const struct rejit_hold *hold, const void *unused)
{
	return true;
}

static bool is_orphan(const struct rejit_hold *hold, const void *unused)
{
	return rejit_hold_is_last(hold);
}

/* These two return how many programs they reverted. */
unsigned int rejit_revert(const struct bpf_prog *prog)
{
	return revert_if(is_prog, prog);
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

/* Frees at once the code of programs that nobody else holds. */
void rejit_release_orphans(void)
{
	revert_if(is_orphan, NULL);
	flush_work(&orphan_work.work);
}

static u32 stock_size(const struct bpf_prog *prog)
{
	u32 size = prog->jited_len, i;

	for (i = 1; i < prog->aux->func_cnt; i++)
		size += prog->aux->func[i]->jited_len;
	return size;
}

/* @info is zeroed. @swap is NULL if the program is not accelerated. */
static void describe(const struct rejit_hold *hold, const struct swap *swap,
		     struct rejit_info *info)
{
	const struct bpf_prog *prog = hold->prog;

	info->id = prog->aux->id;
	info->type = prog->type;
	info->state = prog->jited ? REJIT_STATE_STOCK_JIT : REJIT_STATE_INTERPRETED;
	info->flags = (prog->jited ? REJIT_INFO_JITED : 0) |
		      (hold->kind == REJIT_HOLD_FILTER ? REJIT_INFO_CLASSIC : 0);
	strscpy(info->name, prog->aux->name, sizeof(info->name));
	info->socket_inode = hold->socket_inode;
	info->nr_insns = prog->len;
	info->stock_size = stock_size(prog);
	info->bpf_func = (unsigned long)READ_ONCE(prog->bpf_func);
	info->refusal.insn = REJIT_INSN_NONE;
	if (!swap)
		return;

	info->state = rejit_guards_hold(swap->guards, swap->nr_guards) ?
		      REJIT_STATE_ACCELERATED : REJIT_STATE_HOOKED;
	info->size = swap->code->size;
	info->stack = swap->code->stack;
	info->address = swap->code->address;
	info->peak_memory = swap->code->peak_memory;
	info->translate_ns = swap->code->translate_ns;
	info->isa = swap->code->choice.isa;
	info->features = swap->code->choice.features;
	info->tuning_flags = swap->code->choice.flags;
	info->nr_guards = swap->nr_guards;
}

void rejit_query(const struct rejit_hold *hold, struct rejit_info *info)
{
	memset(info, 0, sizeof(*info));
	mutex_lock(&swaps_lock);
	describe(hold, find_swap(hold->prog), info);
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
	if (infos)
		list_for_each_entry(swap, &swaps, node)
			describe(&swap->hold, swap, &infos[(*count)++]);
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
		const struct bpf_prog_aux *aux = swap->hold.prog->aux;

		if (swap->hold.kind == REJIT_HOLD_FILTER)
			pr_alert("rejit_arena+%#lx..%#lx: the filter of socket %llu\n", offset,
				 offset + swap->code->size, swap->hold.socket_inode);
		else
			pr_alert("rejit_arena+%#lx..%#lx: program %u %s\n", offset,
				 offset + swap->code->size, aux->id, aux->name);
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
