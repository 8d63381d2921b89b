// SPDX-License-Identifier: GPL-2.0
/*
 * Every allocation and mapping of the module passes through here, so that a test
 * on a kernel without fault injection can fail each in turn and look for leaks.
 */

#include <linux/moduleparam.h>
#include <linux/vmalloc.h>

#include "runtime/runtime.h"

static atomic_t nr_allocations;

static unsigned int fail_nth;
module_param(fail_nth, uint, 0600);
MODULE_PARM_DESC(fail_nth, "For tests: counts allocations down, and fails the one that reaches 0");

static bool must_fail(void)
{
	unsigned int left = READ_ONCE(fail_nth);

	if (left)
		WRITE_ONCE(fail_nth, left - 1);
	return left == 1;
}

static void *counted(void *allocation)
{
	if (!ZERO_OR_NULL_PTR(allocation))
		atomic_inc(&nr_allocations);
	return allocation;
}

/* A translation is never worth the OOM killer. */
void *rejit_zalloc(size_t size)
{
	if (must_fail())
		return NULL;
	return counted(kvzalloc(size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL));
}

void rejit_free(const void *ptr)
{
	if (!ZERO_OR_NULL_PTR(ptr))
		atomic_dec(&nr_allocations);
	kvfree(ptr);
}

/*
 * Maps @nr_pages of read-only vmalloc or module memory a second time, writable and
 * not executable, from the page of @address on. Returns the alias of @address.
 * Where the data cache has aliases, mapping and unmapping both flush it.
 */
void *rejit_map_writable(const void *address, unsigned int nr_pages)
{
	struct page *pages[REJIT_ALIAS_PAGES];
	unsigned int i;
	void *alias;

	if (must_fail())
		return NULL;
	for (i = 0; i < nr_pages; i++)
		pages[i] = vmalloc_to_page(address + i * PAGE_SIZE);
	alias = counted(vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL));
	return alias ? alias + offset_in_page(address) : NULL;
}

void rejit_unmap_writable(void *alias)
{
	atomic_dec(&nr_allocations);
	vunmap(alias - offset_in_page(alias));
}

unsigned int rejit_nr_allocations(void)
{
	return atomic_read(&nr_allocations);
}
