// SPDX-License-Identifier: GPL-2.0
/* How translations share the machine. */

#include <linux/sched/signal.h>

#include "runtime/base/base.h"

/*
 * One translation at a time: that bounds the module's memory, and only the holder
 * installs one. Reverting does not wait for this lock.
 */
DEFINE_MUTEX(rejit_translate_lock);

bool rejit_yield(void)
{
	cond_resched();
	return !fatal_signal_pending(current);
}
