// SPDX-License-Identifier: GPL-2.0
/* Lookups with every size of key, which the compiler may expand in line. See model/keyed.c. */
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
