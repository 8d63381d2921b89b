// SPDX-License-Identifier: GPL-2.0
/*
 * Values that are scattered byte by byte: two adjacent stores become one if what
 * they store is constant, or comes from one value or from adjacent loads. The
 * result may merge again. It writes exactly the bytes that the two did.
 */
#include "translate/opt/memory/memory.h"

/* A store's partner is looked for among this many nodes before it. */
#define WINDOW	64

/* The store that last wrote exactly @range, if it could wait until @user. */
static struct ir_node *find_store(struct ir_function *f, struct ir_node *user,
				  const struct ir_range *range)
{
	struct ir_node *n = user->prev;
	struct ir_range found;
	unsigned int steps = 0;

	while (n && !ir_separates(f, n, range) && ++steps < WINDOW)
		n = n->prev;
	f->c->work += steps;
	if (!n || n->op != IR_STORE)
		return NULL;
	found = ir_range_of(n);
	if (!ir_same_base(&found, range) || found.offset != range->offset)
		return NULL;
	return found.size == range->size ? n : NULL;
}

static struct ir_node *join_constants(struct ir_function *f, u64 low, u64 high, unsigned int size)
{
	u64 value = (low & ir_low_bits(8 * size)) | (high & ir_low_bits(8 * size)) << 8 * size;

	/* A long constant takes more instructions than the store that it saves. */
	return value > U32_MAX ? NULL : ir_const(f, ir_type_of_size(2 * size), value);
}

/* The value whose halves @low and @high store, made before @user, if that is cheap. */
static struct ir_node *join_values(struct ir_function *f, struct ir_node *low,
				   struct ir_node *high, struct ir_node *user)
{
	struct ir_node *a = ir_resolve(low->arg[1]), *b = ir_resolve(high->arg[1]);
	unsigned int size = user->size, i;
	struct ir_byte bytes[8];

	if (ir_is_const(a) && ir_is_const(b))
		return join_constants(f, a->imm, b->imm, size);
	for (i = 0; i < size; i++) {
		bytes[i] = ir_trace_byte(a, i);
		bytes[size + i] = ir_trace_byte(b, i);
	}
	ir_seek(f, user);
	if (ir_is(b, 0))
		return ir_convert(f, ir_type_of_size(2 * size), ir_extract(f, a, 0, size));
	if (ir_run_length(bytes, 2 * size) < 2 * size && !ir_join_loads(f, bytes, 2 * size, user))
		return NULL;
	ir_seek(f, user);
	return ir_assemble(f, bytes, 2 * size);
}

/* Make @store also do the work of its neighbour above, or below. */
static bool merge_with(struct ir_function *f, struct ir_node *store, bool above)
{
	struct ir_range range = ir_range_of(store), whole = range;
	struct ir_node *partner, *value;

	range.offset += above ? store->size : -store->size;
	whole.offset = min(whole.offset, range.offset);
	whole.size *= 2;
	partner = ir_can_merge(f, &whole, store->size) ? find_store(f, store, &range) : NULL;
	if (!partner)
		return false;
	if (above == f->c->target->big_endian)
		value = join_values(f, partner, store, store);
	else
		value = join_values(f, store, partner, store);
	if (!value)
		return false;

	ir_delete(f, partner);
	ir_set_arg(store, 1, value);
	store->imm -= above ? 0 : store->size;
	store->size *= 2;
	return true;
}

void rejit_pass_merge_stores(struct ir_function *f)
{
	bool changed = false;
	struct ir_block *b;
	struct ir_node *n;

	ir_for_each_block(b, f) {
		ir_for_each_node(n, b) {
			while (n->op == IR_STORE && rejit_work(f->c, 1) &&
			       (merge_with(f, n, false) || merge_with(f, n, true)))
				changed = true;
		}
	}
	if (changed)
		rejit_pass_sweep(f);
}
