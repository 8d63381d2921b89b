// SPDX-License-Identifier: GPL-2.0
/* Every allocation and mapping of the module passes through here. */

#include <linux/mm.h>
#include <linux/vmalloc.h>

#include <probed.h>

#include "runtime/base/base.h"

#ifdef REJIT_HAVE_ZONE_CMA_PAGES
#define cma_pages(zone)	((zone)->cma_pages)
#else
#define cma_pages(zone)	0UL
#endif

static void *counted(void *allocation)
{
	rejit_count_allocation(allocation, 1);
	return allocation;
}

/* Free or cached pages of @zone that only user space can have: CMA, highmem, ZONE_MOVABLE. */
static unsigned long user_only_pages(struct zone *zone)
{
	unsigned long cached = zone_page_state(zone, NR_ZONE_ACTIVE_FILE) +
			       zone_page_state(zone, NR_ZONE_INACTIVE_FILE);

	if (zone_idx(zone) > ZONE_NORMAL)
		return zone_page_state(zone, NR_FREE_PAGES) + cached;
	/* Nothing says how much of the cache is in CMA, so all that fits there is taken to be. */
	return max(zone_page_state(zone, NR_FREE_CMA_PAGES),
		   min(zone_page_state(zone, NR_FREE_CMA_PAGES) + cached, cma_pages(zone)));
}

/* What one translation may take. Its neighbours must never miss that memory. */
size_t rejit_memory_limit(void)
{
	long available = si_mem_available();
	int node, i;

	for_each_online_node(node)
		for (i = 0; i < MAX_NR_ZONES; i++)
			if (populated_zone(&NODE_DATA(node)->node_zones[i]))
				available -= user_only_pages(&NODE_DATA(node)->node_zones[i]);
	return clamp_t(long, available / 3, 0, REJIT_MAX_MEMORY >> PAGE_SHIFT) << PAGE_SHIFT;
}

/* kmalloc() would round a large size up to a power of two, which the limit does not count. */
void *rejit_zalloc(size_t size)
{
	const gfp_t flags = GFP_KERNEL | __GFP_NOWARN | __GFP_ZERO | __GFP_RETRY_MAYFAIL;

	if (rejit_must_fail())
		return NULL;
	return counted(size > SZ_32K ? __vmalloc(size, flags) : kvmalloc(size, flags));
}

void rejit_free(const void *ptr)
{
	rejit_count_allocation(ptr, -1);
	kvfree(ptr);
}

/*
 * Maps read-only pages a second time, writable and not executable. Where the data
 * cache has aliases, mapping and unmapping both flush it.
 */
void *rejit_map_writable(struct page **pages, unsigned int nr_pages)
{
	return rejit_must_fail() ? NULL : counted(vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL));
}

void rejit_unmap_writable(void *alias)
{
	rejit_count_allocation(alias, -1);
	vunmap(alias);
	/* That is lazy, and would leave the writable translations in the TLBs. */
	vm_unmap_aliases();
}

/* Keeps the page behind a vmalloc address from being reused, even once that is freed. */
struct page *rejit_get_page(const void *address)
{
	struct page *page = vmalloc_to_page(address);

	get_page(page);
	return counted(page);
}

void rejit_put_page(struct page *page)
{
	rejit_count_allocation(page, -1);
	put_page(page);
}
