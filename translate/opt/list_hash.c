// SPDX-License-Identifier: GPL-2.0
/*
 * A perfect hash table for the few keys of a ranking that have an unusual rank.
 *
 * A key's hash is its product with an odd number, so no two keys share one. Its top bits
 * choose a bucket, and the next ones, XORed with that bucket's displacement, a slot. The
 * table has the displacements, the hash in each slot, and then if need be each one's rank.
 */
#include "translate/opt/lists.h"

/* At least half of all multipliers will do. */
#define MAX_TRIES	32
#define KEYS_PER_STEP	2
#define MAX_SLOT_BITS	16

struct entry {
	u32 hash;
	u32 rank;
};

/* @taken has a flag for each slot. */
struct builder {
	struct rejit_compiler *c;
	struct ir_ranking *r;
	struct entry *entries;
	u32 count;
	bool *taken;
};

static u32 nr_slots(const struct ir_ranking *r)
{
	return BIT(r->slot_bits);
}

static u32 nr_buckets(const struct ir_ranking *r)
{
	return nr_slots(r) / 2;
}

static u32 nr_words(const struct ir_ranking *r)
{
	return nr_buckets(r) + nr_slots(r) * (r->unusual == r->usual ? 2 : 1);
}

static u32 bucket_shift(const struct ir_ranking *r)
{
	return 32 - (r->slot_bits - 1);
}

static u32 slot_shift(const struct ir_ranking *r)
{
	return bucket_shift(r) - r->slot_bits;
}

static u32 slot_of(const struct ir_ranking *r, u32 hash, u32 displacement)
{
	return (hash >> slot_shift(r) ^ displacement) & (nr_slots(r) - 1);
}

static int by_hash(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return (a->hash > b->hash) - (a->hash < b->hash);
}

/* Returns false if two keys would have one slot, whatever the displacement. */
static bool hash_keys(struct builder *b)
{
	const struct ir_ranking *r = b->r;
	const struct ir_piece *step;
	struct entry *entry = b->entries;
	u64 key;

	for (step = r->steps; step < r->steps + r->nr_steps; step++) {
		for (key = step->first; step->rank != r->usual && key < step->end;
		     key += BIT_ULL(r->shift))
			*entry++ = (struct entry){ (key >> r->shift) * r->multiplier, step->rank };
	}
	sort(b->entries, b->count, sizeof(*entry), by_hash, NULL);
	while (--entry > b->entries)
		if (!((entry->hash ^ entry[-1].hash) >> slot_shift(r)))
			return false;
	return true;
}

static bool place_bucket(struct builder *b, const struct entry *entries, u32 size)
{
	struct ir_ranking *r = b->r;
	u32 *slots = r->words + nr_buckets(r), displacement = 0, i = 0;

	while (i < size) {
		if (!b->taken[slot_of(r, entries[i++].hash, displacement)])
			continue;
		if (++displacement == nr_slots(r))
			return false;
		i = 0;
	}
	r->words[entries->hash >> bucket_shift(r)] = displacement;
	for (i = 0; i < size; i++) {
		u32 slot = slot_of(r, entries[i].hash, displacement);

		b->taken[slot] = true;
		slots[slot] = entries[i].hash;
		slots[nr_slots(r) + slot] = entries[i].rank;
	}
	return rejit_work(b->c, 1 + displacement / 2);
}

static u32 bucket_size(const struct builder *b, u32 at)
{
	u32 end = at + 1;

	while (end < b->count &&
	       !((b->entries[end].hash ^ b->entries[at].hash) >> bucket_shift(b->r)))
		end++;
	return end - at;
}

/* Large buckets go first, while there is space. */
static bool place_buckets(struct builder *b)
{
	u32 *slots = b->r->words + nr_buckets(b->r), wanted, size, at;

	/* A free slot has a hash that leads to another slot, so no key matches it. */
	for (at = 0; at < nr_slots(b->r); at++) {
		b->taken[at] = false;
		slots[at] = b->entries->hash;
	}
	for (wanted = 4; wanted; wanted--) {
		for (at = 0; at < b->count; at += size) {
			size = bucket_size(b, at);
			if (min(size, 4U) == wanted && !place_bucket(b, b->entries + at, size))
				return false;
		}
	}
	return true;
}

/* Sets @r->slot_bits, unless too many keys are unusual. */
void ir_plan_hash(struct ir_function *f, struct ir_ranking *r)
{
	struct builder b = { .c = f->c, .r = r };
	u64 count = 0;
	u32 i;

	for (i = 0; i < r->nr_steps; i++)
		if (r->steps[i].rank != r->usual)
			count += (r->steps[i].end - r->steps[i].first) >> r->shift;
	if (!count || count > KEYS_PER_STEP * r->nr_steps || count > BIT(MAX_SLOT_BITS - 1))
		return;
	b.count = count;
	r->slot_bits = max(fls64(count + count / 4), 2);
	r->words = rejit_new(f->c, PASS, u32, nr_buckets(r) + 2 * nr_slots(r));
	b.entries = rejit_new(f->c, PASS, struct entry, b.count);
	b.taken = rejit_new(f->c, PASS, bool, nr_slots(r));
	for (i = 0; i < MAX_TRIES && rejit_work(f->c, 8 * b.count); i++) {
		r->multiplier = ir_secret(f, i) | 1;
		if (hash_keys(&b) && place_buckets(&b))
			return;
	}
	r->slot_bits = 0;
}

struct ir_node *ir_find_in_hash(struct ir_function *f, const struct ir_ranking *r,
				struct ir_node *key)
{
	struct ir_node *table = ir_table(f, r->words, nr_words(r)), *hash, *bucket, *slot, *rank;

	hash = ir_binary_imm(f, IR_MUL, ir_binary_imm(f, IR_LSHR, key, r->shift), r->multiplier);
	bucket = ir_element(f, table, ir_binary_imm(f, IR_LSHR, hash, bucket_shift(r)), 4);
	slot = ir_load(f, bucket, 0, 4);
	slot = ir_binary(f, IR_XOR, slot, ir_binary_imm(f, IR_LSHR, hash, slot_shift(r)));
	slot = ir_element(f, table, ir_binary_imm(f, IR_AND, slot, nr_slots(r) - 1), 4);
	rank = r->unusual != r->usual ? ir_const(f, IR_I32, r->unusual) :
					ir_load(f, slot, 4 * (nr_buckets(r) + nr_slots(r)), 4);
	return ir_select(f, REJIT_EQ, ir_load(f, slot, 4 * nr_buckets(r), 4), hash, rank,
			 ir_const(f, IR_I32, r->usual));
}
