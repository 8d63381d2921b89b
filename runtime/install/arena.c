// SPDX-License-Identifier: GPL-2.0
/*
 * The code arena: a list of areas of text, of which the module's own is the first. Others
 * come when those have no space, and go when they are empty. What is not allocated holds traps.
 */

#include <linux/genalloc.h>
#include <linux/rculist.h>

#include "runtime/install/install.h"

/* A cache line on most cores, so that writing one program leaves its neighbours alone. */
#define GRANULE		64
/* For a borrowed image, the kernel may have to start a new pack of this size. */
#define PACK_SIZE	SZ_2M
/* Of the module's own text, this much is kept for code that can go nowhere else. */
#define NEAR_RESERVE	(REJIT_OWN_TEXT_SIZE / 4)

struct area {
	struct list_head node;
	struct rejit_text text;
	struct gen_pool *pool;
	struct rcu_head rcu;
};

static struct area own_area = { .text = { (unsigned long)rejit_arena, REJIT_OWN_TEXT_SIZE } };
static LIST_HEAD(areas);
static DEFINE_MUTEX(areas_lock);	/* for the pools, the total, and changes to the list */
static size_t total_size;

static int add_area(struct area *area)
{
	area->pool = gen_pool_create(ilog2(GRANULE), NUMA_NO_NODE);
	if (!area->pool)
		return -ENOMEM;
	if (gen_pool_add(area->pool, area->text.start, area->text.size, NUMA_NO_NODE)) {
		gen_pool_destroy(area->pool);
		return -ENOMEM;
	}
	list_add_tail_rcu(&area->node, &areas);
	total_size += area->text.size;
	return 0;
}

static void remove_area(struct area *area)
{
	list_del_rcu(&area->node);
	total_size -= area->text.size;
	gen_pool_destroy(area->pool);
	rejit_text_put(&area->text);
	kfree_rcu(area, rcu);
}

static struct area *grow(u32 size)
{
	const char *cause;
	size_t limit = rejit_text_limit(&cause);
	struct area *area;
	int err;

	size += 2 * REJIT_SKEW_SPAN;
	if (total_size + size > limit)
		return ERR_PTR(-ENOSPC);
	if (size + PACK_SIZE > rejit_memory_limit())
		return ERR_PTR(-ENOMEM);
	area = kzalloc(sizeof(*area), GFP_KERNEL | __GFP_NOWARN);
	if (!area)
		return ERR_PTR(-ENOMEM);
	err = rejit_text_get(&area->text, size);
	if (!err) {
		err = total_size + area->text.size > limit ? -ENOSPC : add_area(area);
		if (err)
			rejit_text_put(&area->text);
	}
	if (err)
		kfree(area);
	return err ? ERR_PTR(err) : area;
}

static struct area *area_of(unsigned long address)
{
	struct area *area;

	list_for_each_entry_rcu(area, &areas, node, lockdep_is_held(&areas_lock))
		if (address - area->text.start < area->text.size)
			return area;
	return NULL;
}

bool rejit_arena_has(unsigned long address)
{
	bool found = address - (unsigned long)rejit_arena < REJIT_OWN_TEXT_SIZE;

	if (likely(found))
		return true;
	rcu_read_lock();
	found = area_of(address);
	rcu_read_unlock();
	return found;
}

/* A gen_pool algorithm: the first fit that starts *@data granules into a span. */
static unsigned long first_skewed_fit(unsigned long *map, unsigned long size, unsigned long start,
				      unsigned int nr, void *data, struct gen_pool *unused,
				      unsigned long start_address)
{
	const unsigned long span = REJIT_SKEW_SPAN / GRANULE;

	return bitmap_find_next_zero_area_off(map, size, start, nr, span - 1, span - *(u32 *)data);
}

/* How far into its first granule the code starts. */
static u32 lead_of(unsigned long address)
{
	return (address - REJIT_CFI_OFFSET) % GRANULE + REJIT_CFI_OFFSET;
}

static unsigned long alloc_in(struct area *area, u32 size, u32 skew)
{
	u32 granules = (skew - REJIT_CFI_OFFSET) % REJIT_SKEW_SPAN / GRANULE, lead = lead_of(skew);
	unsigned long address;

	if (gen_pool_avail(area->pool) < size)
		return 0;
	address = gen_pool_alloc_algo(area->pool, lead + size, first_skewed_fit, &granules);
	return address ? address + lead : 0;
}

static unsigned long alloc_anywhere(u32 size, u32 skew)
{
	unsigned long address = 0;
	struct area *area;

	list_for_each_entry(area, &areas, node) {
		if (area != &own_area || gen_pool_avail(area->pool) >= size + NEAR_RESERVE)
			address = alloc_in(area, size, skew);
		if (address)
			break;
	}
	return address;
}

/*
 * Finds an *@address that is @skew past a multiple of %REJIT_SKEW_SPAN, and if
 * @near_shared, in reach of a direct call to that. The %REJIT_CFI_OFFSET bytes before it
 * come with it. Returns -ENOSPC at the arena's limit.
 */
int rejit_arena_alloc(unsigned long *address, u32 size, u32 skew, bool near_shared)
{
	struct area *area = NULL;

	mutex_lock(&areas_lock);
	*address = near_shared ? alloc_in(&own_area, size, skew) : alloc_anywhere(size, skew);
	if (!*address && !near_shared)
		area = grow(size);
	if (!IS_ERR_OR_NULL(area))
		*address = alloc_in(area, size, skew);
	mutex_unlock(&areas_lock);
	return *address ? 0 : PTR_ERR(area) ?: -ENOSPC;
}

/* Gives back the granules from @start to @end, which hold traps. */
static void release(unsigned long start, unsigned long end)
{
	struct area *area;

	if (start == end)
		return;
	mutex_lock(&areas_lock);
	area = area_of(start);
	gen_pool_free(area->pool, start, end - start);
	if (area != &own_area && gen_pool_avail(area->pool) == area->text.size)
		remove_area(area);
	mutex_unlock(&areas_lock);
}

/* Nothing has been written past @new_size. */
void rejit_arena_trim(unsigned long address, u32 size, u32 new_size)
{
	release(round_up(address + new_size, GRANULE), round_up(address + size, GRANULE));
}

void rejit_arena_free(unsigned long address, u32 size)
{
	unsigned long start = address - lead_of(address), end = round_up(address + size, GRANULE);

	/* Freeing cannot fail. Without memory for a mapping, unreachable code stays behind. */
	rejit_text_write(start, NULL, end - start);
	release(start, end);
}

void rejit_describe_arena(struct rejit_status *status)
{
	const char *cause;
	struct area *area;

	mutex_lock(&areas_lock);
	status->arena_size = total_size;
	status->arena_used = total_size;
	list_for_each_entry(area, &areas, node)
		status->arena_used -= gen_pool_avail(area->pool);
	mutex_unlock(&areas_lock);
	status->max_arena_size = rejit_text_limit(&cause);
	snprintf(status->arena_note, sizeof(status->arena_note), "limited by %s", cause);
}

int rejit_arena_init(void)
{
	u32 size = own_area.text.size + REJIT_SHARED_SIZE;

	return rejit_text_write(own_area.text.start, NULL, size) ?: add_area(&own_area);
}

void rejit_arena_exit(void)
{
	gen_pool_destroy(own_area.pool);
}
