// SPDX-License-Identifier: GPL-2.0
/*
 * Made-up addresses that give the same instructions as the real ones, with other constants.
 * Sliding them all by one amount would do that, but then the kernel's text, whose place
 * may be known, would give the rest away. So only what the compiler can tell is kept:
 *
 *  - their order, their offsets in a page, and gaps that an instruction's offset can span;
 *  - the highest bit of their distance from the arena, which says whether a call reaches;
 *  - of those that are far from it, the parts that take no instruction to make.
 */
#include "tools/report/report.h"

#define PAGE		4096ULL
#define LONGEST_GAP	(64 * 1024ULL)
#define NEAR		BIT_ULL(32)

/* Lower halves, and what fills upper ones. None suits a short form of constant. */
#define ARENA_BASE	0x0a5a5000
#define ARENA_FILLER	0x5a5a
#define FAR_BASE	0x1b3bb000
#define FAR_FILLER	0x3b3b

static u64 page_of(u64 address)
{
	return address & ~(PAGE - 1);
}

/* The upper half for @address, and the sign of the lower. */
static u64 made_up_top(u64 address, u16 filler)
{
	u64 top = address & BIT_ULL(31);

	for (unsigned int shift = 32; shift < 64; shift += 16) {
		u16 part = address >> shift;

		top |= (u64)(part && part != U16_MAX ? filler : part) << shift;
	}
	return top;
}

static u64 gap_between(u64 low, u64 high)
{
	return min(page_of(high) - page_of(low), LONGEST_GAP);
}

static u64 highest_bit(u64 distance)
{
	return distance ? BIT_ULL(fls64(distance) - 1) : 0;
}

static int by_value(const void *first, const void *second)
{
	u64 a = **(u64 *const *)first, b = **(u64 *const *)second;

	return (a > b) - (a < b);
}

/* The arena, or the last address that a walk away from it has passed. */
struct landmark {
	u64 real;
	u64 page;		/* made up */
};

static void move_to(u64 *address, struct landmark *last, u64 page)
{
	*last = (struct landmark){ *address, page };
	*address = page + *address % PAGE;
}

void disguise_addresses(u64 **addresses, size_t count, u64 arena_start, u32 arena_size)
{
	u64 base = made_up_top(arena_start, ARENA_FILLER) + ARENA_BASE;
	struct landmark start = { arena_start, base };
	struct landmark end = { arena_start + arena_size, base + page_of(arena_size) };
	struct landmark above = end, below = start, far = {};
	size_t first_near = 0, first_inside;
	u32 far_offset = FAR_BASE;

	qsort(addresses, count, sizeof(*addresses), by_value);
	while (*addresses[first_near] < start.real && end.real - *addresses[first_near] >= NEAR)
		first_near++;
	for (first_inside = first_near; *addresses[first_inside] < start.real;)
		first_inside++;

	for (size_t i = first_inside; i-- > first_near;)
		move_to(addresses[i], &below,
			min(below.page - gap_between(*addresses[i], below.real),
			    page_of(end.page - highest_bit(end.real - *addresses[i]))));
	for (size_t i = 0; i < count; i++) {
		u64 real = *addresses[i];

		if (i >= first_near && i < first_inside)
			continue;
		if (i < first_near || real - start.real >= NEAR) {
			far_offset += gap_between(far.real, real);
			/* Keep clear of multiples of 64 KiB, which have short forms too. */
			if (gap_between(far.real, real) == LONGEST_GAP)
				far_offset += (FAR_BASE - far_offset) % LONGEST_GAP;
			move_to(addresses[i], &far, made_up_top(real, FAR_FILLER) + far_offset);
		} else if (real < end.real) {
			*addresses[i] = start.page + (real - page_of(start.real));
		} else {
			move_to(addresses[i], &above,
				max(above.page + gap_between(above.real, real),
				    page_of(start.page + highest_bit(real - start.real))));
		}
	}
}
