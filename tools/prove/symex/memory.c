// SPDX-License-Identifier: GPL-2.0
/*
 * Memory other than the stack, as the bytes that have been stored since the last call of a
 * helper. Any two pointers may be equal, unless their terms show that they are not.
 */
#include "tools/prove/symex/symex.h"

/* One of three: with a @condition, @before or else @other; a @byte over @before; or unknown. */
struct memory {
	struct term *history;
	struct term *condition;
	struct term *byte;
	struct wide address;
	struct memory *before;
	struct memory *other;
	/* The answer to the latest query, which many paths may ask. */
	struct wide asked;
	struct term *answer;
};

static struct memory *keep(struct memory memory)
{
	return memcpy(new(struct memory, 1), &memory, sizeof(memory));
}

struct memory *memory_after(struct term *history)
{
	return keep((struct memory){ .history = history });
}

struct memory *memory_choice(struct term *condition, struct memory *then, struct memory *otherwise)
{
	if (then == otherwise || is_const(condition))
		return is(condition, 0) ? otherwise : then;
	return keep((struct memory){ .condition = condition, .before = then, .other = otherwise });
}

struct term *same_address(struct wide a, struct wide b)
{
	u32 distance;

	if ((term_distance(a.lo, b.lo, &distance) && distance) ||
	    a.lo->range.max < b.lo->range.min || b.lo->range.max < a.lo->range.min)
		return constant(0);
	return term_and(term_eq(term_sub(a.lo, b.lo), constant(0)), term_eq(a.hi, b.hi));
}

/* Stores near each other are kept in the order of their addresses, however they were made. */
static struct memory *with_byte(struct memory *m, struct wide address, struct term *byte)
{
	u32 distance;

	if (!terms.oracle && m->byte && term_distance(address.lo, m->address.lo, &distance)) {
		if ((s32)distance < 0)
			return keep((struct memory){
				.byte = m->byte, .address = m->address,
				.before = with_byte(m->before, address, byte),
			});
		if (!distance && address.hi == m->address.hi)
			m = m->before;
	}
	return keep((struct memory){ .byte = byte, .address = address, .before = m });
}

static struct term *unknown_byte(struct side *side, const struct memory *m, struct wide address)
{
	struct term *byte = term_input(IN_BYTE, m->history, address.lo, address.hi);

	if (terms.oracle && side)
		push(side->readings, side->nr_readings) =
			(struct reading){ wide_value(address), side->nr_events, byte->value };
	return byte;
}

struct term *memory_byte(struct side *side, struct memory *m, struct wide address)
{
	struct term *hit = NULL, *byte;

	/* On known inputs, addresses are equal only if they are the same terms. */
	while (terms.oracle && m->byte && m->address.lo != address.lo)
		m = m->before;
	while (m->byte && is(hit = same_address(address, m->address), 0))
		m = m->before;
	if (m->history)
		return unknown_byte(side, m, address);
	if (m->asked.lo == address.lo && m->asked.hi == address.hi)
		return m->answer;
	if (m->condition) {
		byte = memory_byte(side, m->before, address);
		byte = term_choice(m->condition, byte, memory_byte(side, m->other, address));
	} else {
		byte = is(hit, 1) ? m->byte :
		       term_choice(hit, m->byte, memory_byte(side, m->before, address));
	}
	m->asked = address;
	m->answer = byte;
	return byte;
}

bool has_same_stores(const struct memory *a, const struct memory *b)
{
	for (; a->byte && a->byte == b->byte; a = a->before, b = b->before)
		if (a->address.lo != b->address.lo || a->address.hi != b->address.hi)
			return false;
	return a->history && a->history == b->history;
}

struct term *memory_witness(const struct state *s)
{
	return memory_byte(NULL, s->memory, symbol_word(s, IN_WORD, SYM_WITNESS, 0));
}

void touch(struct state *s, struct wide address, u32 size, bool writes, struct term *when)
{
	struct side *side = s->side;
	struct touch *t;

	address = as_word(s, address);
	for (t = side->touches; t < side->touches + side->nr_touches; t++) {
		if (t->address.lo == address.lo && t->address.hi == address.hi &&
		    t->size == size && t->writes == writes) {
			t->when = term_or(t->when, when);
			return;
		}
	}
	if (!is(when, 0))
		push(side->touches, side->nr_touches) =
			(struct touch){ address, size, writes, when };
}

static struct wide shift_of(const struct state *s, u32 index, u32 size)
{
	return wide_const(8 * (target_of(s)->big_endian ? size - 1 - index : index));
}

/* The compiler has been promised that these pointers are not near the end of memory. */
static struct wide limit_packet_pointer(struct state *s, struct wide address, struct wide value)
{
	const struct rejit_packet_fields *fields = &source_of(s)->packet_fields;
	struct term *limit = constant(fields->limit), *above;
	u32 offset;

	if (!term_distance(address.lo, symbol(IN_WORD, SYM_CONTEXT, 0), &offset))
		return value;
	for (u32 i = 0; i < fields->count; i++) {
		if (fields->offsets[i] != offset)
			continue;
		above = term_ltu(limit, value.lo);
		assume(s, term_not(above), ASSUMES_PACKET_LIMIT);
		return widen(term_bound(term_choice(above, limit, value.lo), U32_MAX, 0,
					fields->limit));
	}
	return value;
}

struct wide read_memory(struct state *s, struct wide address, u32 size)
{
	struct wide value = wide_const(0);

	for (u32 i = 0; i < size; i++) {
		struct term *byte = memory_byte(s->side, s->memory, as_word(s, plus(address, i)));

		value = wide_or(value, wide_shl(widen(byte), shift_of(s, i, size)));
	}
	return size == 4 && word_size(s) == 4 ? limit_packet_pointer(s, address, value) : value;
}

static void poke(struct state *s, struct wide address, u32 size, struct wide value,
		 struct term *when)
{
	struct memory *m = s->memory;

	for (u32 i = 0; i < size; i++)
		m = with_byte(m, as_word(s, plus(address, i)),
			      term_mask(wide_lshr(value, shift_of(s, i, size)).lo, U8_MAX));
	s->memory = memory_choice(when, m, s->memory);
}

/* A choice in the address between the stack and something else, or another place on it. */
static struct term *stack_choice(struct term *address)
{
	const struct sum *sum = sum_of(address);

	for (const struct addend *a = sum->addends; a < sum->addends + sum->count; a++)
		if (a->atom && a->atom->on_stack && a->atom->op == T_CHOICE && a->factor == 1)
			return a->atom;
	return NULL;
}

/* A store of @value, or else a load, that happens if @when holds. */
static struct wide access(struct state *s, struct wide address, u32 size, const struct wide *value,
			  struct term *when)
{
	struct term *choice = stack_choice(address.lo);
	struct wide loaded[2];

	for (u32 i = 0; choice && i < 2; i++) {
		struct term *arm = term_add(term_sub(address.lo, choice), choice->args[1 + i]);

		loaded[i] = access(s, (struct wide){ arm, address.hi }, size, value,
				   term_and(when, term_xor(choice->args[0], constant(i))));
	}
	if (choice)
		return wide_choice(choice->args[0], loaded[0], loaded[1]);
	if (is_on_stack(s, address))
		return stack_access(s, address, size, value, when, false);
	if (!value && load_constant(s, address, size, loaded))
		return *loaded;

	address = (struct wide){ simplest(s, address.lo), simplest(s, address.hi) };
	touch(s, address, size, value, term_and(s->path->all, when));
	if (!value)
		return read_memory(s, address, size);
	poke(s, address, size, *value, when);
	return *value;
}

struct wide load(struct state *s, struct wide address, u32 size)
{
	return access(s, as_word(s, address), size, NULL, constant(1));
}

void store(struct state *s, struct wide address, u32 size, struct wide value)
{
	value = wide_zext(value, 8 * size);
	if (size < 4)
		value.lo = simplest(s, value.lo);
	access(s, as_word(s, address), size, &value, constant(1));
}
