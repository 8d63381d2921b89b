// SPDX-License-Identifier: GPL-2.0
/*
 * The slow path of a classic filter's loads. The kernel's helpers for it want the
 * linear area's address and length passed in, and may be too far away for a direct
 * call. Going through these functions more than halves the code of each load.
 */

#include "runtime/import/importer.h"

/* None is exported, so each is noted when a filter is first seen to call it. */
static u64 (*kernel_helpers[3])(u64 r1, u64 r2, u64 r3, u64 r4, u64 r5);

static u64 load(const struct sk_buff *skb, int offset, unsigned int size)
{
	return kernel_helpers[size / 2]((unsigned long)skb, (unsigned long)skb->data,
					skb_headlen(skb), offset, 0);
}

static int load_byte(const struct sk_buff *skb, int offset)
{
	return load(skb, offset, sizeof(u8));
}

static int load_half(const struct sk_buff *skb, int offset)
{
	return load(skb, offset, sizeof(u16));
}

static s64 load_word(const struct sk_buff *skb, int offset)
{
	return load(skb, offset, sizeof(u32));
}

#define LOADER(function, width) ((struct rejit_helper) {				\
	.name = #function, .address = (unsigned long)function, .native = true,		\
	.nr_args = 2, .result = width,							\
	.args = { { REJIT_POINTER, REJIT_ACCESS_NONE }, { REJIT_S32, REJIT_ACCESS_NONE } },\
})

/* Returns the index of one of the module's own functions, which is added if it is new. */
u32 rejit_add_helper(struct rejit_importer *im, const struct rejit_helper *helper)
{
	u32 index = 0;

	while (index < im->source.nr_helpers && im->helpers[index].address != helper->address)
		index++;
	if (index == im->source.nr_helpers)
		im->helpers[im->source.nr_helpers++] = *helper;
	return index;
}

/* Returns the index of the function that stands for @helper, which loads @size bytes. */
u32 rejit_add_loader(struct rejit_importer *im, u32 helper, unsigned int size)
{
	const struct rejit_helper loader = size == sizeof(u8) ? LOADER(load_byte, REJIT_S32) :
					   size == sizeof(u16) ? LOADER(load_half, REJIT_S32) :
								 LOADER(load_word, REJIT_U64);

	lockdep_assert_held(&rejit_translate_lock);
	if (!kernel_helpers[size / 2])
		kernel_helpers[size / 2] = (void *)(unsigned long)im->helpers[helper].address;
	return rejit_add_helper(im, &loader);
}
