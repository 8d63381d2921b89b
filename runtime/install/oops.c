// SPDX-License-Identifier: GPL-2.0
/* A backtrace shows our code only as rejit_arena+OFFSET or as an address. This is the key. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdebug.h>
#include <linux/rculist.h>

#include "runtime/install/installed.h"

static int explain_oops(struct notifier_block *block, unsigned long event, void *data)
{
	const struct installed *inst;

	if (event != DIE_OOPS)
		return NOTIFY_DONE;
	rcu_read_lock();
	list_for_each_entry_rcu(inst, &rejit_installed, node) {
		const void *start = (const void *)inst->code->address;

		if (inst->filter)
			pr_alert("%#x bytes from %pS: the filter of socket %llu\n",
				 inst->code->size, start, inst->info.socket_inode);
		else
			pr_alert("%#x bytes from %pS: program %u %s\n", inst->code->size, start,
				 inst->info.id, inst->info.name);
	}
	rcu_read_unlock();
	return NOTIFY_DONE;
}

struct notifier_block rejit_oops_notifier = { .notifier_call = explain_oops };

/* Logs @what in the name of the program whose translation holds @address. */
void rejit_log_event(unsigned long address, const char *what)
{
	const struct installed *inst;

	rcu_read_lock();
	list_for_each_entry_rcu(inst, &rejit_installed, node)
		if (address - inst->code->address < inst->code->size)
			pr_warn_ratelimited("program %u %s: %s\n", inst->info.id, inst->info.name,
					    what);
	rcu_read_unlock();
}
