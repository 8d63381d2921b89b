// SPDX-License-Identifier: GPL-2.0
/* A backtrace shows our code only as rejit_arena+OFFSET or as an address. This is the key. */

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
		const void *start = (const void *)swap->code->address;

		if (swap->filter)
			pr_alert("%#x bytes from %pS: the filter of socket %llu\n",
				 swap->code->size, start, swap->info.socket_inode);
		else
			pr_alert("%#x bytes from %pS: program %u %s\n", swap->code->size, start,
				 swap->info.id, swap->info.name);
	}
	rcu_read_unlock();
	return NOTIFY_DONE;
}

struct notifier_block rejit_oops_notifier = { .notifier_call = explain_oops };

/* Logs @what in the name of the program whose translation holds @address. */
void rejit_log_event(unsigned long address, const char *what)
{
	const struct swap *swap;

	rcu_read_lock();
	list_for_each_entry_rcu(swap, &rejit_swaps, node)
		if (address - swap->code->address < swap->code->size)
			pr_warn_ratelimited("program %u %s: %s\n", swap->info.id, swap->info.name,
					    what);
	rcu_read_unlock();
}
