// SPDX-License-Identifier: GPL-2.0
/*
 * What can be observed of a run: calls, atomics, and how it ends. Each is folded into the
 * history by an uninterpreted function, together with its arguments and the memory at that
 * moment. The function could be one that forgets nothing, so histories are always equal
 * only if all of that is.
 */
#include "tools/prove/symex/symex.h"

enum event_kind { CALL, BUFFER, ATOMIC_READ, ATOMIC_WRITE, LEAVE };

/* The most that a helper's buffer on the stack can be. */
#define MAX_BUFFER	512

static struct term *fold(struct term *history, struct wide value)
{
	return term_input(IN_EVENT, history, value.lo, value.hi);
}

static struct term *begin(const struct state *s, enum event_kind what, u32 detail)
{
	return fold(s->history, (struct wide){ memory_witness(s), constant(detail << 8 | what) });
}

static __printf(3, 4) struct event *record(struct state *s, struct term *history,
					   const char *fmt, ...)
{
	static struct event unwanted;
	struct event *event = &unwanted;
	va_list args;

	s->history = simplest(s, history);
	history->is_candidate |= !s->side->reference;
	if (terms.oracle)
		event = &push(s->side->events, s->side->nr_events);
	*event = (struct event){ history, s->memory };
	va_start(args, fmt);
	vsnprintf(event->text, sizeof(event->text), fmt, args);
	va_end(args);
	return event;
}

static struct term *after_reading(const struct state *s, struct wide address, u32 size)
{
	return fold(begin(s, ATOMIC_READ, size), as_word(s, address));
}

/* No other CPU sees the stack, so an atomic there is like any other access. */
struct wide atomic_read(struct state *s, struct wide address, u32 size)
{
	if (!is_on_stack(s, as_word(s, address)))
		record(s, after_reading(s, address, size), "begins an atomic on %u bytes at %#llx",
		       size, wide_value(as_word(s, address)));
	return load(s, address, size);
}

void atomic_write(struct state *s, struct wide address, u32 size, struct wide value)
{
	address = as_word(s, address);
	store(s, address, size, value);
	if (!is_on_stack(s, address))
		record(s, fold(fold(s->history, wide_const(size << 8 | ATOMIC_WRITE)), address),
		       "completes an atomic on %u bytes at %#llx", size, wide_value(address));
}

void atomic_bump(struct state *s, struct wide address, u32 size, struct wide amount)
{
	struct term *if_atomic = after_reading(s, address, size);

	if (if_atomic->is_candidate || simplest(s, if_atomic)->is_candidate)
		atomic_write(s, address, size, wide_add(atomic_read(s, address, size), amount));
	else
		store(s, address, size, wide_add(load(s, address, size), amount));
}

void leave_with(struct state *s, struct wide result)
{
	const struct claim *claim = s->side->claim;
	bool is_wide = claim->source->wide_result || claim->source->subprogs->is_extension;

	/* Where the caller relies on an extended result, the code has to extend it itself. */
	if (!is_wide && !(s->side->reference && target_of(s)->convention.extends))
		result.hi = constant(0);
	for (u32 i = 0; i < NR_REGS; i++)
		s->regs[i] = wide_const(0);
	s->regs[REG_RESULT] = (struct wide){ simplest(s, result.lo), simplest(s, result.hi) };
	memset(s->flags, 0, sizeof(s->flags));
	stack_forget(s, S32_MIN, S32_MAX);
	states_add(&s->side->ended, s);
}

void leave_for(struct state *s, struct wide function, struct wide context, struct wide second)
{
	function = as_word(s, function);
	context = as_word(s, context);
	second = as_word(s, second);
	record(s, fold(fold(fold(begin(s, LEAVE, 0), function), context), second),
	       "leaves for %#llx with (%#llx, %#llx)", wide_value(function), wide_value(context),
	       wide_value(second));
	leave_with(s, wide_const(0));
}

/* How many bytes argument @index points to. */
static struct term *extent_of(const struct state *s, const struct call *call, u32 index)
{
	const struct rejit_helper *helper = call->helper;
	const struct rejit_arg *arg = &helper->args[index];
	const struct rejit_map *map = map_at(s, call->args[0]);

	if (arg->access == REJIT_ACCESS_READ || arg->access == REJIT_ACCESS_WRITE) {
		if (arg->extent == REJIT_EXTENT_NEXT_ARG && index + 1 < helper->nr_args)
			return call->args[index + 1].lo;
		if (arg->extent != REJIT_EXTENT_NEXT_ARG && map)
			return constant(arg->extent == REJIT_EXTENT_KEY ? map->key_size :
									 map->value_size);
	}
	give_up("%s is given stack, and the table of helpers does not say how much", helper->name);
}

#define for_each_byte(i, inside, extent)						\
	for (u32 i = 0; i < min_t(u32, (extent)->range.max, MAX_BUFFER) &&		\
			(inside = term_ltu(constant(i), extent), true); i++)

/* The stacks are at different addresses, so a buffer there counts by its contents. */
static struct term *fold_buffer(struct state *s, struct term *history, struct wide address,
				struct term *extent)
{
	struct term *inside, *unwritten, *byte;

	for_each_byte(i, inside, extent) {
		unwritten = stack_access(s, plus(address, i), 1, NULL, inside, true).lo;
		byte = stack_access(s, plus(address, i), 1, NULL, inside, false).lo;
		byte = term_and(byte, term_xor(unwritten, constant(U8_MAX)));
		history = term_choice(inside, fold(history, (struct wide){ byte, unwritten }),
				      history);
	}
	return history;
}

static struct term *result_part(const struct state *s, enum input kind, u32 index)
{
	return term_input(kind, s->history, constant(index), constant(U32_MAX));
}

/* With unknown bytes, or else with zeros. */
static void fill_buffer(struct state *s, const struct call *call, u32 index, bool clears)
{
	struct term *inside, *extent = extent_of(s, call, index);

	for_each_byte(i, inside, extent) {
		struct wide byte = widen(term_mask(result_part(s, IN_WORD, (index + 1) << 16 | i),
						   clears ? 0 : U8_MAX));

		stack_access(s, plus(call->args[index], i), 1, &byte, inside, false);
	}
}

/* These two never read their buffers. */
static bool loads_bytes(const struct rejit_helper *helper)
{
	return helper->intrinsic == REJIT_SKB_LOAD_BYTES ||
	       helper->intrinsic == REJIT_XDP_LOAD_BYTES;
}

/* On failure, an skb's helper clears the buffer, and XDP's leaves it alone. */
static void fill_unless_failed(struct state *s, const struct call *call, u32 index)
{
	struct state *failed = state_fork(s, term_not(term_eq(s->regs[REG_RESULT].lo,
							       constant(0))));

	if (failed && call->helper->intrinsic == REJIT_SKB_LOAD_BYTES)
		fill_buffer(failed, call, index, true);
	if (s->path)
		fill_buffer(s, call, index, false);
	s->regs[REG_RESULT] = wide_const(0);
	state_join(s, failed);
}

/* Whether the program's description gives the compiler what it needs to inline this call. */
static bool may_be_inlined(const struct state *s, const struct call *call)
{
	const struct rejit_map *map = map_at(s, call->args[0]);
	const struct rejit_source *source = source_of(s);

	switch (call->helper->intrinsic) {
	case REJIT_OPAQUE:
	case REJIT_SKB_LOAD_BYTES:
	case REJIT_XDP_LOAD_BYTES:
		return false;
	case REJIT_MAP_LOOKUP:
	case REJIT_HASH_FIND:
		return map ? map->kind != REJIT_MAP_OTHER : !wide_is_const(call->args[0]);
	case REJIT_CSUM_DIFF:
		return source->summing != REJIT_SUMS_OTHERWISE;
	case REJIT_SKB_STORE_BYTES:
	case REJIT_L3_CSUM_REPLACE:
	case REJIT_L4_CSUM_REPLACE:
	case REJIT_SKB_PULL_DATA:
		return source->skb_editing.cloned.mask;
	case REJIT_XDP_ADJUST_HEAD:
		return source->xdp_editing.reserved;
	default:
		return true;
	}
}

static void describe(struct event *event, const struct state *s, const struct call *call)
{
	const struct rejit_helper *helper = call->helper;

	for (u32 i = 0; i < helper->nr_args; i++) {
		if (is_on_stack(s, call->args[i]))
			rejit_append(event->text, sizeof(event->text), "%sstack", i ? ", " : "");
		else
			rejit_append(event->text, sizeof(event->text), "%s%#llx", i ? ", " : "",
				     wide_value(call->args[i]));
	}
	rejit_append(event->text, sizeof(event->text), ") = %#llx",
		     wide_value(s->regs[REG_RESULT]));
	if (s->side->claim->options->optimise && may_be_inlined(s, call))
		event->unmodelled = helper->name;
}

static struct term *fold_argument(struct state *s, struct term *history, const struct call *call,
				  u32 index)
{
	struct wide arg = call->args[index];
	struct term *extent, *skew = constant(0);

	if (!is_on_stack(s, arg))
		return fold(history, arg);
	extent = extent_of(s, call, index);
	/* Which of the two zeros a checksum is depends on how its buffers are aligned. */
	if (call->helper->intrinsic == REJIT_CSUM_DIFF)
		skew = term_mask(term_sub(arg.lo, s->side->stack_top.lo), 3);
	history = fold(fold(history, wide_const(BUFFER)), (struct wide){ extent, skew });
	return loads_bytes(call->helper) ? history : fold_buffer(s, history, arg, extent);
}

void call_opaque(struct state *s, const struct call *call)
{
	const struct rejit_helper *helper = call->helper;
	const struct rejit_map *map = helper->intrinsic == REJIT_MAP_LOOKUP ?
				      map_at(s, call->args[0]) : NULL;
	struct term *history = begin(s, CALL, 0);
	struct event *event;
	struct wide result;

	assume(s, constant(1), ASSUMES_HELPERS);
	/* The helper only calls the map's own function. */
	history = fold(history, wide_const(map && map->lookup ? map->lookup : helper->address));
	for (u32 i = 0; i < helper->nr_args; i++)
		history = fold_argument(s, history, call, i);
	event = record(s, history, "calls %s(", helper->name);

	s->memory = memory_after(s->history);
	result = (struct wide){ result_part(s, IN_WORD, 0), result_part(s, IN_WORD, 1) };
	if (map && map->value_align) {
		assume(s, constant(1), ASSUMES_MAPS);
		result.lo = term_mask(result.lo, -map->value_align);
	}
	s->regs[REG_RESULT] = fit_width(s, result, helper->result);
	if (terms.oracle)
		describe(event, s, call);
	for (u32 i = 0; i < helper->nr_args && s->path; i++) {
		if (!is_on_stack(s, call->args[i]) || helper->args[i].access != REJIT_ACCESS_WRITE)
			continue;
		if (loads_bytes(helper))
			fill_unless_failed(s, call, i);
		else
			fill_buffer(s, call, i, false);
	}
}
