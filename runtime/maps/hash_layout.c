// SPDX-License-Identifier: GPL-2.0
/*
 * Where the members of the kernel's hash tables are, as an empty table suggests.
 * Nothing here is believed until a probe has confirmed it.
 */

#include <linux/mm.h>

#include "runtime/maps/maps.h"

/* Limits on the search, with space for the largest locks that debugging makes. */
#define MAX_TABLE_SIZE		2048
#define MAX_BUCKET_SIZE		256
#define MAX_ELEM_HEADER		64
/* No power of two, so that the number of buckets is another. */
#define NR_ENTRIES		29

/* An element starts with two links, two more for its LRU list, a CPU's number and a byte. */
#define ELEM_REF		(4 * sizeof(void *) + sizeof(u16) + sizeof(u8))

/* Empty buckets hold 1, 3, 5 and so on. Returns the size of one, if that is what @address has. */
static u32 bucket_size_at(unsigned long address)
{
	unsigned long link;
	u32 size;

	if (!virt_addr_valid((void *)address) || !rejit_peek(&link, address) || link != 1)
		return 0;
	for (size = sizeof(link); size <= MAX_BUCKET_SIZE; size += sizeof(link))
		if (rejit_peek(&link, address + size) && link == 3)
			return size;
	return 0;
}

/* The pointer to the buckets comes first. Later come their number, an element's size, the seed. */
static int search_table(const struct bpf_map *map, u32 *facts)
{
	u32 at, words[2], header;
	unsigned long pointer;

	facts[REJIT_BUCKET_SIZE] = 0;
	for (at = sizeof(*map); at < MAX_TABLE_SIZE; at += sizeof(u32)) {
		const void *member = (const void *)map + at;

		if (!facts[REJIT_BUCKET_SIZE]) {
			facts[REJIT_TABLE_BUCKETS] = at;
			if (IS_ALIGNED(at, sizeof(pointer)) && rejit_peek(&pointer, member))
				facts[REJIT_BUCKET_SIZE] = bucket_size_at(pointer);
			continue;
		}
		if (!rejit_peek(&words, member))
			break;
		header = words[1] - rejit_hash_payload(map);
		if (words[0] != roundup_pow_of_two(map->max_entries) || header <= ELEM_REF ||
		    header > MAX_ELEM_HEADER)
			continue;
		facts[REJIT_TABLE_NR_BUCKETS] = at;
		facts[REJIT_TABLE_ELEM_SIZE] = at + sizeof(u32);
		facts[REJIT_TABLE_SEED] = at + 2 * sizeof(u32);
		facts[REJIT_ELEM_HASH] = max_t(u32, header - sizeof(u64), ELEM_REF + 1);
		facts[REJIT_ELEM_KEY] = header;
		facts[REJIT_ELEM_REF] = ELEM_REF;
		return 0;
	}
	return -EPROTO;
}

int rejit_hash_layout_from_map(struct rejit_hash_layout *layout, const struct bpf_map *model)
{
	struct bpf_map *map = rejit_test_map(model, NR_ENTRIES, sizeof(u64));
	int err;

	if (IS_ERR(map))
		return PTR_ERR(map);
	err = search_table(map, layout->facts);
	rejit_free_map(map);
	return err;
}
