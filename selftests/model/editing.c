// SPDX-License-Identifier: GPL-2.0
/*
 * The mock kernel's helpers that edit packets. Where the real ones would do more than store
 * bytes, these leave a trace, so that code which fails to call them is caught.
 */
#include "model/model.h"

/* Ones' complement addition in as many bits as @ones has. */
static u32 add(u32 a, u32 b, u32 ones)
{
	u64 sum = (u64)a + b;

	return sum > ones ? sum - ones : sum;
}

static u16 fold(u32 sum)
{
	return add(sum >> 16, (u16)sum, U16_MAX);
}

static u32 add_words(u32 sum, u64 address, u32 size, u32 flip)
{
	u32 word;

	for (; size; size -= 4, address += 4) {
		memcpy(&word, pointer_to(address), 4);
		sum = add(sum, word ^ flip, U32_MAX);
	}
	return sum;
}

u64 mock_sum(u64 from, u64 from_size, u64 to, u64 to_size, u64 seed)
{
	u32 sum;

	if ((from_size | to_size) & 3)
		return world_return(-EINVAL);
	sum = add_words(add_words(0, from, from_size, U32_MAX), to, to_size, 0);
	sum = add(world->summing == REJIT_SUMS_HALVES ? fold(sum) : sum, seed, U32_MAX);
	if (world->summing != REJIT_SUMS_FOLDED)
		return world_return(sum);
	if (!(u32)from_size || fold(sum) % U16_MAX)
		return world_return(fold(sum));

	/* As on 32-bit ARM, the buffers' alignment decides which of the two zeros it is. */
	world_trace(from % 4 * 4 + ((u32)to_size ? to % 4 : 0));
	return world_return(from % 4 ? fold(sum) : fold(sum) ^ U16_MAX);
}

/* NULL unless the bytes are in the linear area. */
static u8 *make_writable(u64 context, u32 offset, u32 size, bool minds_sum)
{
	struct mock_context *skb = pointer_to(context);
	u32 linear = skb->len - skb->data_len;

	if (skb->flags[0] & MOCK_CLONED || (minds_sum && skb->flags[1] & MOCK_SUMMED))
		world_trace(offset);
	return offset <= linear && size <= linear - offset ? skb->data + offset : NULL;
}

u64 mock_pull_data(u64 context, u64 length, u64 c, u64 d, u64 e)
{
	return world_return(make_writable(context, 0, length, false) ? 0 : -ENOMEM);
}

u64 mock_store_bytes(u64 context, u64 offset, u64 from, u64 size, u64 flags)
{
	u8 *to = make_writable(context, offset, size, flags);

	if (flags & ~BPF_F_RECOMPUTE_CSUM)
		world_trace(flags);
	if (to)
		memmove(to, pointer_to(from), (u32)size);
	return world_return(to ? 0 : -EFAULT);
}

static int replace(u8 *at, u64 from, u64 to, u64 flags, bool is_l4)
{
	const u64 l4_flags = BPF_F_PSEUDO_HDR | BPF_F_MARK_MANGLED_0 | BPF_F_MARK_ENFORCE;
	u64 size = flags & ~(is_l4 ? l4_flags : 0);
	u32 field = size == 2 ? U16_MAX : U32_MAX, ones = is_l4 ? U32_MAX : field;
	u16 sum;

	if (size ? size != 2 && size != 4 : from)
		return -EINVAL;
	memcpy(&sum, at, sizeof(sum));
	if (flags & BPF_F_MARK_MANGLED_0 && !(flags & BPF_F_MARK_ENFORCE) && !sum)
		return 0;
	sum = ~fold(add(add(sum ^ ones, size ? (from & field) ^ ones : 0, ones), to & field, ones));
	if (flags & BPF_F_MARK_MANGLED_0 && !sum)
		sum = U16_MAX;
	memcpy(at, &sum, sizeof(sum));
	return 0;
}

u64 mock_l3_replace(u64 context, u64 offset, u64 from, u64 to, u64 flags)
{
	u8 *at = make_writable(context, offset, 2, false);

	return world_return(at && !(offset & 1) ? replace(at, from, to, flags, false) : -EFAULT);
}

u64 mock_l4_replace(u64 context, u64 offset, u64 from, u64 to, u64 flags)
{
	u8 *at = make_writable(context, offset, 2, true);

	return world_return(at && !(offset & 1) ? replace(at, from, to, flags, true) : -EFAULT);
}

u64 mock_adjust_head(u64 context, u64 distance, u64 c, u64 d, u64 e)
{
	struct mock_context *xdp = pointer_to(context);
	unsigned long data = (unsigned long)xdp->data + (s32)distance;

	if (xdp->data_meta < xdp->data)
		world_trace((u32)distance);
	if (data < address_of(xdp->hard_start) + MOCK_RESERVED ||
	    data > address_of(xdp->data_end) - 14)
		return world_return(-EINVAL);
	xdp->data += (s32)distance;
	xdp->data_meta += (s32)distance;
	return world_return(0);
}
