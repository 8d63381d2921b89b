// SPDX-License-Identifier: GPL-2.0
/* A backtrace shows our code only as rejit_arena+OFFSET, so an oops gets the key to that. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdebug.h>
#include <linux/rculist.h>

#include "runtime/install/swap.h"

static int explain_oops(struct notifier_block *block, unsigned long event, void *data)
{
	const struct swap *swap;

	if (event != DIE_OOPS)
		return NOTIFY_DONE;
	rcu_read_lock();
	list_for_each_entry_rcu(swap, &rejit_swaps, node) {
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

struct notifier_block rejit_oops_notifier = { .notifier_call = explain_oops };
