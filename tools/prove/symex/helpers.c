// SPDX-License-Identifier: GPL-2.0
/*
 * The helpers that the compiler may inline, as translate/source.h describes them. The
 * bytecode gets this semantics at each call, and so does the machine's code if it still calls.
 */
#include "tools/prove/symex/symex.h"

#define MAX_COPY	64
#define MAX_COPY_OFFSET	0x10000

enum { ARG_CONTEXT, ARG_OFFSET, ARG_BUFFER, ARG_SIZE };

/* The code may read the fields that say where a packet is, whenever the bytecode could. */
static struct wide read_field(struct state *s, struct wide context, u32 offset, u32 size)
{
	if (!s->side->reference)
		touch(s, plus(context, offset), size, false, constant(1));
	return read_memory(s, plus(context, offset), size);
}

static struct term *linear_length(struct state *s, struct wide skb, struct term **length)
{
	const struct rejit_layout *layout = &source_of(s)->layout;
	struct term *paged = read_field(s, skb, layout->skb_data_len, 4).lo;

	*length = read_field(s, skb, layout->skb_len, 4).lo;
	assume(s, term_not(term_ltu(*length, paged)), ASSUMES_SKB);
	return term_sub(*length, paged);
}

/*
 * Bytes past the linear area are named as if they followed it. That loses nothing, since
 * the code is shown not to touch them there, and a byte is then one term however it is read.
 */
struct term *load_packet(struct state *s, struct wide skb, struct term *offset, u32 size,
			 struct wide *value)
{
	struct term *length, *linear = linear_length(s, skb, &length), *in_linear, *fails, *packet;
	struct term *special = term_rotate(offset, 1, 1), *end = term_add(offset, constant(size));
	struct wide data = read_field(s, skb, source_of(s)->layout.skb_data, word_size(s));
	struct wide address = wide_add(data, widen(offset));

	s->side->packet = data;
	in_linear = term_and(term_not(special), term_not(term_ltu(linear, end)));
	if (!s->side->reference)
		touch(s, address, size, false, term_and(s->path->all, in_linear));
	*value = is(special, 1) ? wide_const(0) : read_memory(s, address, size);
	if (!target_of(s)->big_endian)
		*value = wide_bswap(*value, 8 * size);

	packet = term_input(IN_EVENT, s->history, memory_witness(s), skb.lo);
	*value = wide_choice(special, wide_zext(widen(term_input(IN_WORD, packet, offset,
								 constant(size))), 8 * size),
			     *value);
	fails = term_or(term_and(term_not(special), term_ltu(length, end)),
			term_input(IN_FLAG, packet, offset, constant(size)));
	return term_and(term_not(in_linear), fails);
}

static struct wide linear_bytes(struct state *s, const struct call *call)
{
	const struct rejit_layout *layout = &source_of(s)->layout;
	bool is_skb = call->helper->intrinsic == REJIT_SKB_LOAD_BYTES;

	return as_word(s, wide_add(read_field(s, call->args[ARG_CONTEXT],
					      is_skb ? layout->skb_data : layout->xdp_data,
					      word_size(s)),
				   call->args[ARG_OFFSET]));
}

static void copy_linear(struct state *s, const struct call *call)
{
	struct wide from = linear_bytes(s, call);

	for (u32 i = 0; i < call->args[ARG_SIZE].lo->value; i++)
		store(s, plus(call->args[ARG_BUFFER], i), 1, load(s, plus(from, i), 1));
	s->regs[REG_RESULT] = wide_const(0);
}

static void load_bytes(struct state *s, const struct call *call)
{
	struct wide context = call->args[ARG_CONTEXT], size = call->args[ARG_SIZE], limit, end;
	struct term *offset = call->args[ARG_OFFSET].lo, *length;

	if (!is_on_stack(s, call->args[ARG_BUFFER]) || !is_const(size.lo) ||
	    size.lo->value - 1 >= MAX_COPY) {
		call_opaque(s, call);
		return;
	}
	if (call->helper->intrinsic == REJIT_SKB_LOAD_BYTES) {
		end = widen(term_add(offset, size.lo));
		limit = widen(linear_length(s, context, &length));
		linear_bytes(s, call);
	} else {
		end = as_word(s, wide_add(linear_bytes(s, call), size));
		limit = read_field(s, context, source_of(s)->layout.xdp_data_end, word_size(s));
	}
	call_either(s, call, term_and(wide_test(REJIT_LTU, widen(offset),
						wide_const(MAX_COPY_OFFSET), 32),
				      wide_test(REJIT_LEU, end, limit, 64)),
		    copy_linear, call_opaque);
}

static struct wide current_task(struct state *s)
{
	u64 at = source_of(s)->layout.current_task_at;

	return at ? load(s, wide_const(at), word_size(s)) : symbol_word(s, IN_WORD, SYM_TASK, 0);
}

void call_helper(struct state *s, const struct call *call)
{
	switch (call->helper->intrinsic) {
	case REJIT_MAP_LOOKUP:
	case REJIT_HASH_FIND:
		look_up(s, call);
		break;
	case REJIT_CPU_ID:
		s->regs[REG_RESULT] = load(s, plus(current_task(s), source_of(s)->layout.task_cpu),
					   4);
		break;
	case REJIT_CURRENT_TASK:
		s->regs[REG_RESULT] = current_task(s);
		break;
	case REJIT_SKB_LOAD_BYTES:
	case REJIT_XDP_LOAD_BYTES:
		load_bytes(s, call);
		break;
	default:
		call_opaque(s, call);
	}
}
