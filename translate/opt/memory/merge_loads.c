// SPDX-License-Identifier: GPL-2.0
/*
 * Values that are gathered byte by byte: one wide load takes the place of adjacent
 * narrow ones, and one swap that of shifts and masks.
 *
 * Each narrow load becomes a part of the wide one for all its users, so no byte is
 * ever read twice, and the wide load reads no byte that they did not.
 */
#include "translate/opt/memory/memory.h"

/* Loads are looked for among this many nodes. */
#define WINDOW	160

/*
 * Whether one access to @whole may replace several of @part_size. Outside the stack
 * its alignment is unknown, so it might tear a word that another CPU shares.
 */
bool ir_can_merge(const struct ir_function *f, const struct ir_range *whole, u32 part_size)
{
	if (whole->size > f->c->target->word_size)
		return false;
	return whole->base ? part_size < 4 : !(whole->offset & (whole->size - 1));
}

static bool is_loaded(const struct ir_byte *byte)
{
	return byte->source && byte->source->op == IR_LOAD && !byte->source->sign;
}

/* The byte's offset from the base of its load. */
static s64 offset_of(const struct ir_function *f, const struct ir_byte *byte)
{
	struct ir_range range = ir_range_of(byte->source);

	return range.offset + (f->c->target->big_endian ? range.size - 1 - byte->index :
							  byte->index);
}

/* Whether the bytes lie side by side in memory, in either order, and fill their loads. */
static bool find_range(const struct ir_function *f, const struct ir_byte *bytes,
		       unsigned int count, struct ir_range *whole)
{
	s64 first, direction;
	unsigned int i;

	for (i = 0; i < count; i++)
		if (!is_loaded(&bytes[i]) || bytes[i].source->block != bytes[0].source->block)
			return false;
	first = offset_of(f, &bytes[0]);
	direction = offset_of(f, &bytes[1]) < first ? -1 : 1;
	*whole = ir_range_of(bytes[0].source);
	whole->offset = direction < 0 ? first - (count - 1) : first;
	whole->size = count;

	for (i = 0; i < count; i++) {
		struct ir_range part = ir_range_of(bytes[i].source);

		if (!ir_same_base(&part, whole) ||
		    offset_of(f, &bytes[i]) != first + direction * i ||
		    part.size >= count || part.offset < whole->offset ||
		    part.offset + part.size > whole->offset + count ||
		    !ir_can_merge(f, whole, part.size))
			return false;
	}
	return true;
}

static unsigned int count_from(const struct ir_node *load, const struct ir_byte *bytes,
			       unsigned int count)
{
	unsigned int found = 0;

	while (count--)
		found += bytes[count].source == load;
	return found;
}

/* The earliest of the loads, if nothing between it and the latest keeps them apart. */
static struct ir_node *find_earliest(struct ir_function *f, const struct ir_byte *bytes,
				     const struct ir_range *whole, struct ir_node *user)
{
	struct ir_block *b = bytes[0].source->block;
	struct ir_node *n = user->block == b ? user : b->last;
	unsigned int found = 0, steps, supplies;

	for (steps = 0; n && steps < WINDOW; n = n->prev, steps++) {
		supplies = n->op == IR_LOAD ? count_from(n, bytes, whole->size) : 0;
		if (!supplies && found && ir_separates(f, n, whole))
			break;
		found += supplies;
		if (found == whole->size)
			return n;
	}
	f->c->work += steps;
	return NULL;
}

/* Get all @count bytes from one new load, if that is allowed, and make @bytes say so. */
bool ir_join_loads(struct ir_function *f, struct ir_byte *bytes, unsigned int count,
		   struct ir_node *user)
{
	struct ir_node *earliest, *wide, *parts[8];
	struct ir_range whole;
	unsigned int i;

	if (!find_range(f, bytes, count, &whole))
		return false;
	earliest = find_earliest(f, bytes, &whole, user);
	if (!earliest)
		return false;

	ir_seek(f, earliest);
	wide = ir_load(f, whole.base ?: ir_frame(f, f->word, whole.area, 0), whole.offset, count);
	for (i = 0; i < count; i++) {
		parts[i] = bytes[i].source;
		bytes[i].index = ir_shift_within(f, &whole, offset_of(f, &bytes[i]), 1) / 8;
		bytes[i].source = wide;
	}
	for (i = 0; i < count; i++)
		if (parts[i]->op == IR_LOAD)
			ir_replace_load(f, parts[i], wide, &whole);
	return true;
}

static bool join_all_loads(struct ir_function *f, struct ir_byte *bytes, unsigned int count,
			   struct ir_node *user)
{
	unsigned int size, at;
	bool joined = false;

	for (size = count; size > 1; size /= 2)
		for (at = 0; at + size <= count; at++)
			joined |= ir_join_loads(f, bytes + at, size, user);
	return joined;
}

/* Whether all the bytes that are not zero are one run, which is one swap at most. */
static bool is_one_run(const struct ir_byte *bytes, unsigned int count)
{
	while (count && !bytes[count - 1].source)
		count--;
	while (count && !bytes[0].source) {
		bytes++;
		count--;
	}
	return count > 1 && ir_run_length(bytes, count) == count;
}

static bool combines(const struct ir_node *n)
{
	return (n->op == IR_OR || n->op == IR_XOR || n->op == IR_ADD) && !ir_is_const(n->arg[1]) &&
	       !(n->arg[0]->bits & n->arg[1]->bits);
}

static void merge_tree(struct ir_function *f, struct ir_node *n)
{
	unsigned int count = ir_fits_u32(n) ? 4 : 8, i;
	struct ir_byte bytes[8];

	f->c->work += count;
	for (i = 0; i < count; i++) {
		bytes[i] = ir_trace_byte(n, i);
		if (bytes[i].source == n)
			return;
	}
	if (!join_all_loads(f, bytes, count, n) && !is_one_run(bytes, count))
		return;
	ir_seek(f, n);
	ir_replace(n, ir_convert(f, n->type, ir_assemble(f, bytes, count)));
}

/* Users come first, so a tree is taken whole. Then its branches are seen to be dead. */
static void merge_block(struct ir_function *f, struct ir_block *b, u32 first_new)
{
	struct ir_node *n;

	for (n = b->last; n && rejit_work(f->c, 1); n = n->prev) {
		if (!ir_has(n, IR_PURE) || n->id >= first_new)
			continue;
		if (!n->uses)
			ir_replace(n, ir_const(f, n->type, 0));
		else if (combines(ir_is_imm(n, IR_AND) ? n->arg[0] : n))
			merge_tree(f, n);
	}
}

void rejit_pass_merge_loads(struct ir_function *f)
{
	u32 first_new = f->next_id, i;

	for (i = f->nr_blocks; i--;)
		merge_block(f, f->blocks[i], first_new);
	if (f->next_id != first_new)
		rejit_pass_sweep(f);
}
