// SPDX-License-Identifier: GPL-2.0
/* Lets a test fail each of the module's allocations in turn, on any kernel, and look for leaks. */

#include <linux/moduleparam.h>

#include "runtime/base/base.h"

static unsigned int fail_nth;
module_param(fail_nth, uint, 0600);
MODULE_PARM_DESC(fail_nth, "For tests: counts allocations down, and fails the one that reaches 0");

static atomic_t nr_allocations;
module_param_named(nr_allocations, nr_allocations.counter, int, 0400);
MODULE_PARM_DESC(nr_allocations, "For tests: the pieces of memory that the module holds");

bool rejit_must_fail(void)
{
	unsigned int left = READ_ONCE(fail_nth);

	if (left)
		WRITE_ONCE(fail_nth, left - 1);
	return left == 1;
}

void rejit_count_allocation(const void *allocation, int change)
{
	if (!ZERO_OR_NULL_PTR(allocation))
		atomic_add(change, &nr_allocations);
}

void rejit_check_leaks(void)
{
	WARN_ON(atomic_read(&nr_allocations));
}
