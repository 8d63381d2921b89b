// SPDX-License-Identifier: GPL-2.0
/* The images of the mock kernel's programs, whose detours take one hop of each kind. */
#include "model/model.h"

#define BRANCH		0x14000000
#define BRANCH_BITS	26
#define MARKER		0xe51ff00c
#define CHAIN_OFFSET	12
#define AT(member)	((s32)offsetof(struct mock_image, member))
/* The second hop reads a whole word, and finds its distance among other bits. */
#define JUNK		(~0UL << 24 | 0x1f)

static const struct rejit_hop hops[] = {
	{ AT(site) - AT(start), 4, U32_MAX << BRANCH_BITS, BRANCH, .nr_bits = BRANCH_BITS,
	  .shift = 2 },
	{ 0, sizeof(long), JUNK, JUNK, .first_bit = 5, .nr_bits = 19, .shift = 1 },
	{ 0, 4, U32_MAX, MARKER },
	{ AT(target) - AT(marker), sizeof(long), .is_pointer = true },
};

void detours_describe(struct rejit_source *source)
{
	source->find_entry = NULL;
	source->hops = hops;
	source->nr_hops = ARRAY_SIZE(hops);
	source->chain_offset = CHAIN_OFFSET;
	source->layout.prog_func = offsetof(struct mock_prog, start);
}

/* The stock program's image fails one of the tests, by one bit. */
void detours_fill(u32 chance)
{
	struct mock_image *stock = &world->programs[TAIL_STOCK].image;
	struct mock_prog *prog;

	for (prog = world->programs; prog < world->programs + TAIL_EMPTY; prog++) {
		prog->start = &prog->image.start;
		prog->image = (struct mock_image){
			.veneer = JUNK | (AT(marker) - AT(veneer)) / 2 << 5,
			.site = BRANCH | ((AT(veneer) - AT(site)) / 4 & (BIT(BRANCH_BITS) - 1)),
			.target = prog->func + world->chain_offset - CHAIN_OFFSET,
			.marker = MARKER,
		};
	}
	if (chance % 3 == 0)
		stock->site ^= BIT(BRANCH_BITS + chance / 3 % (32 - BRANCH_BITS));
	else if (chance % 3 == 1)
		stock->veneer ^= 1UL << (8 * sizeof(long) - 1);
	else
		stock->marker ^= BIT(chance / 3 % 32);
}
