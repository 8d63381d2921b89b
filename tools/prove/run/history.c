// SPDX-License-Identifier: GPL-2.0
/*
 * What can be observed of a run: calls, atomics, and how it ends. Each is folded into the
 * history by an unknown function, together with its arguments and the memory at that
 * moment. The function could be one that forgets nothing, so histories are always equal
 * only if all of that is.
 */
#include "tools/prove/run/run.h"

enum happening { CALL, BUFFER, ATOMIC_READ, ATOMIC_WRITE, LEAVE };

/* The most that a helper's buffer on the stack can be. */
#define MAX_BUFFER	512

static struct term *fold(struct term *history, struct wide value)
{
	return term_input(IN_EVENT, history, value.lo, value.hi);
}

static struct term *begin(const struct state *s, enum happening what, u32 detail)
{
	return fold(s->history, (struct wide){ memory_probe(s), constant(detail << 8 | what) });
}

static __printf(3, 4) struct event *record(struct state *s, struct term *history,
					   const char *fmt, ...)
{
	static struct event unwanted;
	struct event *event = &unwanted;
	va_list args;

	s->history = simplest(s, history);
	history->named |= !s->side->reference;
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

	if (if_atomic->named || simplest(s, if_atomic)->named)
		atomic_write(s, address, size, wide_add(atomic_read(s, address, size), amount));
	else
		store(s, address, size, wide_add(load(s, address, size), amount));
}

void leave_with(struct state *s, struct wide result)
{
	const struct claim *claim = s->side->claim;

	if (!claim->options->wide_result && !claim->source->subprogs->is_extension)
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

static void fill_buffer(struct state *s, u32 index, struct wide address, struct term *extent)
{
	struct term *inside;

	for_each_byte(i, inside, extent) {
		struct wide byte = widen(term_mask(result_part(s, IN_WORD, (index + 1) << 16 | i),
						   U8_MAX));

		stack_access(s, plus(address, i), 1, &byte, inside, false);
	}
}

static bool is_lookup(const struct rejit_helper *helper)
{
	return helper->intrinsic == REJIT_MAP_LOOKUP;
}

/* These two only write to their buffers. */
static bool only_fills(const struct rejit_helper *helper)
{
	return helper->intrinsic == REJIT_SKB_LOAD_BYTES ||
	       helper->intrinsic == REJIT_XDP_LOAD_BYTES;
}

static void describe(struct event *event, const struct state *s, const struct call *call)
{
	const struct rejit_helper *helper = call->helper;
	const struct rejit_map *map = map_at(s, call->args[0]);

	for (u32 i = 0; i < helper->nr_args; i++) {
		if (is_on_stack(s, call->args[i]))
			rejit_append(event->text, sizeof(event->text), "%sstack", i ? ", " : "");
		else
			rejit_append(event->text, sizeof(event->text), "%s%#llx", i ? ", " : "",
				     wide_value(call->args[i]));
	}
	rejit_append(event->text, sizeof(event->text), ") = %#llx",
		     wide_value(s->regs[REG_RESULT]));
	if (helper->intrinsic >= REJIT_CSUM_DIFF ||
	    (is_lookup(helper) && map && map->kind == REJIT_MAP_TRIE))
		event->in_line = helper->name;
}

void call_unknown(struct state *s, const struct call *call)
{
	const struct rejit_helper *helper = call->helper;
	const struct rejit_map *map = is_lookup(helper) ? map_at(s, call->args[0]) : NULL;
	struct term *history = begin(s, CALL, 0), *extents[REJIT_MAX_ARGS] = {};
	struct event *event;
	struct wide result;

	assume(s, constant(1), ASSUMES_HELPERS);
	/* A map's own lookup function is as good as the helper. */
	history = fold(history, wide_const(is_lookup(helper) ? 0 : helper->address));
	for (u32 i = 0; i < helper->nr_args; i++) {
		if (!is_on_stack(s, call->args[i])) {
			history = fold(history, call->args[i]);
			continue;
		}
		extents[i] = extent_of(s, call, i);
		history = fold(fold(history, wide_const(BUFFER)), widen(extents[i]));
		if (!only_fills(helper))
			history = fold_buffer(s, history, call->args[i], extents[i]);
	}
	event = record(s, history, "calls %s(", helper->name);

	s->memory = memory_after(s->history);
	for (u32 i = 0; i < helper->nr_args; i++)
		if (extents[i] && helper->args[i].access == REJIT_ACCESS_WRITE)
			fill_buffer(s, i, call->args[i], extents[i]);
	result = (struct wide){ result_part(s, IN_WORD, 0), result_part(s, IN_WORD, 1) };
	if (map && map->value_align)
		result.lo = term_mask(result.lo, -map->value_align);
	s->regs[REG_RESULT] = fit_width(s, result, helper->result);
	if (terms.oracle)
		describe(event, s, call);
}
