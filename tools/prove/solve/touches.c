// SPDX-License-Identifier: GPL-2.0
/* Does the code read a byte that the bytecode leaves alone, or write one that it only reads? */
#include "tools/prove/solve/solve.h"

static struct wide byte_of(const struct side *side, const struct touch *t, u32 index)
{
	struct wide address = plus(t->address, index);

	return side->claim->options->target->word_size == 4 ? widen(address.lo) : address;
}

/* It is mostly enough to look at the accesses that are a constant distance away. */
static struct term *is_touched(const struct side *bytecode, struct wide address, bool writes,
			       bool by_any_pointer)
{
	struct term *touched = constant(0);
	u32 distance;

	for (const struct touch *t = bytecode->touches;
	     t < bytecode->touches + bytecode->nr_touches; t++) {
		bool is_near = term_distance(address.lo, t->address.lo, &distance);

		if ((writes && !t->writes) || (is_near ? distance >= t->size : !by_any_pointer))
			continue;
		for (u32 i = 0; i < t->size; i++) {
			struct term *is_it;

			if (is_near && i != distance)
				continue;
			is_it = same_address(address, byte_of(bytecode, t, i));
			touched = term_or(touched, term_and(t->when, is_it));
		}
	}
	return touched;
}

struct term *touches_more(const struct side *machine, bool by_any_pointer)
{
	struct term *more = constant(0), *touched;

	for (const struct touch *t = machine->touches; t < machine->touches + machine->nr_touches;
	     t++) {
		seconds_left();
		for (u32 i = 0; i < t->size; i++) {
			touched = is_touched(machine->reference, byte_of(machine, t, i), t->writes,
					     by_any_pointer);
			more = term_or(more, term_and(t->when, term_not(touched)));
		}
	}
	return more;
}
