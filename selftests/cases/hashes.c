// SPDX-License-Identifier: GPL-2.0
/* Lookups that the compiler may inline. See keyed.c, trie.c and nested.c in model/. */
#include "cases/suite.h"

#define MEMORY		BPF_REG_6

enum key_place { KEY_IN_MEMORY, KEY_UNALIGNED, KEY_ON_STACK, KEY_IN_PIECES, NR_KEY_PLACES };

static void emit_key(struct test_case *c, enum key_place place)
{
	s16 base = -round_up(c->key_size, 8) - (place == KEY_IN_PIECES ? below(c, 8) : 0);
	u32 at, size;

	if (place == KEY_IN_MEMORY || place == KEY_UNALIGNED) {
		c->key_offset += place == KEY_UNALIGNED ? below(c, 8) : 0;
		EMIT(c, BPF_MOV64_REG(BPF_REG_2, MEMORY),
		     BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, c->key_offset));
		return;
	}
	for (at = 0; at < c->key_size; at += size) {
		size = place == KEY_IN_PIECES ? 1 << below(c, 4) : 4;
		while (at + size > c->key_size || (base + at) & (size - 1))
			size /= 2;
		EMIT(c, BPF_LDX_MEM(size_code(size), BPF_REG_1, MEMORY, c->key_offset + at),
		     BPF_STX_MEM(size_code(size), BPF_REG_10, BPF_REG_1, base + at));
	}
	EMIT(c, BPF_MOV64_REG(BPF_REG_2, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, base));
}

static u32 count_hashes(void)
{
	return CASE_MAX_KEY * NR_KEY_PLACES;
}

static bool build_hashes(struct test_case *c, u32 number)
{
	c->key_size = 1 + number / NR_KEY_PLACES % CASE_MAX_KEY;
	c->key_offset = 16;
	c->nr_runs = 8;
	name_case(c, "a key of %u bytes", c->key_size);

	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	emit_key(c, number % NR_KEY_PLACES);
	emit_map(c, BPF_REG_1, MAP_KEYED);
	EMIT(c, CALL_HELPER(one_in(c, 3) ? HELPER_HASH_FIND : HELPER_LOOKUP));
	emit_exit(c, BPF_REG_0);
	return c->abilities & MODEL;
}

const struct suite hashes_suite = { "hashes", count_hashes, build_hashes };

/* Mostly the key has its full length, which is all that is searched for inline. */
static void choose_length(const struct test_case *c, u32 run, u64 *memory)
{
	u32 length = 8 * (c->key_size - 4) + (run % 8 ? 0 : 1 - run / 8);

	memcpy((u8 *)memory + c->key_offset, &length, sizeof(length));
}

/* As clang does: the way to a lookup in another map, with another key, joins at the call. */
static void emit_merged_lookup(struct test_case *c)
{
	EMIT(c, BPF_LDX_MEM(BPF_DW, BPF_REG_3, MEMORY, 8), BPF_JMP_IMM(BPF_JSET, BPF_REG_3, 3, 6));
	emit_map(c, BPF_REG_1, MAP_ARRAY);
	EMIT(c, BPF_MOV64_REG(BPF_REG_2, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -72),
	     BPF_ALU64_IMM(BPF_RSH, BPF_REG_3, 2), BPF_ALU64_IMM(BPF_AND, BPF_REG_3, 3));
	EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_4, MEMORY, 1),
	     BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_3, -72),
	     BPF_ALU64_REG(BPF_ADD, BPF_REG_4, BPF_REG_3),
	     BPF_STX_MEM(BPF_H, MEMORY, BPF_REG_4, 128));
}

static u32 count_tries(void)
{
	return 32 * NR_KEY_PLACES;
}

static bool build_tries(struct test_case *c, u32 number)
{
	static const u8 sizes[] = { 8, 20, 12, 8, 20, 16, 24, 28, 8, 20, 32, 5, 8, 20, 10, 14 };

	c->key_size = sizes[number / NR_KEY_PLACES % ARRAY_SIZE(sizes)];
	c->key_offset = 16;
	c->is_trie = true;
	c->nr_runs = 64;
	c->prepare = choose_length;
	name_case(c, "a prefix of %u bytes", c->key_size - 4);

	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	emit_key(c, number % NR_KEY_PLACES);
	emit_map(c, BPF_REG_1, MAP_KEYED);
	if (one_in(c, 4))
		emit_merged_lookup(c);
	EMIT(c, CALL_HELPER(HELPER_LOOKUP));
	if (one_in(c, 2))
		EMIT(c, BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 1), BPF_MOV64_IMM(BPF_REG_0, 1));
	emit_exit(c, BPF_REG_0);
	return c->abilities & MODEL;
}

const struct suite tries_suite = { "tries", count_tries, build_tries };

#define INNER		BPF_REG_7
#define SLOT_KEY	-80
#define SPILL		-88

/* Leave an inner map or NULL in R0: by a call, or in one of the verifier's two ways. */
static void emit_outer_lookup(struct test_case *c)
{
	u32 way = below(c, 4), word = size_code(sizeof(long));

	if (one_in(c, 4))
		EMIT(c, BPF_MOV64_IMM(BPF_REG_0, 2 * below(c, 2)));
	else
		EMIT(c, BPF_LDX_MEM(BPF_B, BPF_REG_0, MEMORY, 8 + below(c, 8)),
		     BPF_ALU64_IMM(BPF_AND, BPF_REG_0, 3));
	EMIT(c, BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_0, SLOT_KEY),
	     BPF_MOV64_REG(BPF_REG_2, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, SLOT_KEY));
	if (way == 0) {
		emit_map_value(c, BPF_REG_1, MAP_ARRAY_OF_MAPS, 0);
		EMIT(c, BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_2, 0),
		     BPF_JMP_IMM(BPF_JGE, BPF_REG_0, NR_INNER_SLOTS, 4),
		     BPF_ALU64_IMM(BPF_LSH, BPF_REG_0, 3),
		     BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_1),
		     BPF_LDX_MEM(word, BPF_REG_0, BPF_REG_0, 0), BPF_JMP_A(1),
		     BPF_MOV64_IMM(BPF_REG_0, 0));
		return;
	}
	emit_map(c, BPF_REG_1, way == 1 ? MAP_ARRAY_OF_MAPS : MAP_HASH_OF_MAPS);
	EMIT(c, CALL_HELPER(way == 3 ? HELPER_HASH_FIND : HELPER_LOOKUP));
	if (way == 3)
		EMIT(c, BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, 1),
		     BPF_LDX_MEM(word, BPF_REG_0, BPF_REG_0, 0));
}

/* Without an inner map, give up, or take a map of the same shape, or one of another. */
static void emit_fallback(struct test_case *c, bool wants_value)
{
	u32 found = emit_jump(c, BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 0));

	if (c->inner == MAP_KEYED && !c->is_trie && one_in(c, 2))
		emit_map(c, BPF_REG_0, MAP_EMPTY);
	else if (wants_value && c->key_size >= 4 && one_in(c, 2))
		emit_map(c, BPF_REG_0, c->inner == MAP_ARRAY ? MAP_PERCPU : MAP_ARRAY);
	else
		emit_exit(c, BPF_REG_0);
	land(c, found);
}

/* An array's index is mostly in range. */
static void choose_index(const struct test_case *c, u32 run, u64 *memory)
{
	u32 index = run % 8 ? run % (TABLE_ENTRIES + 1) : BIT(run);

	memcpy((u8 *)memory + c->key_offset, &index, sizeof(index));
}

static u32 count_nested(void)
{
	return 256;
}

static bool build_nested(struct test_case *c, u32 number)
{
	static const enum case_map inners[] = { MAP_KEYED, MAP_KEYED, MAP_ARRAY, MAP_PERCPU };
	bool spills = one_in(c, 2), wants_value;

	c->has_inner = true;
	c->inner = inners[number % ARRAY_SIZE(inners)];
	c->is_trie = number % 8 == 1;
	c->key_size = c->inner != MAP_KEYED ? 4 : c->is_trie ? 8 + 4 * below(c, 4) :
							       1 + below(c, CASE_MAX_KEY);
	c->prepare = c->inner != MAP_KEYED ? choose_index : c->is_trie ? choose_length : NULL;
	c->key_offset = 16;
	c->nr_runs = 24;
	wants_value = c->prepare || !one_in(c, 3);
	name_case(c, "an inner map with a key of %u bytes", c->key_size);

	emit_map_value(c, MEMORY, MAP_MEMORY, 0);
	emit_outer_lookup(c);
	emit_fallback(c, wants_value);
	EMIT(c, spills ? BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, SPILL) :
			 BPF_MOV64_REG(INNER, BPF_REG_0));
	emit_key(c, below(c, NR_KEY_PLACES));
	EMIT(c, spills ? BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, SPILL) :
			 BPF_MOV64_REG(BPF_REG_1, INNER),
	     CALL_HELPER(wants_value ? HELPER_LOOKUP : HELPER_HASH_FIND));
	emit_exit(c, BPF_REG_0);
	return c->abilities & MODEL;
}

const struct suite nested_suite = { "nested", count_nested, build_nested };
