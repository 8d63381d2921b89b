// SPDX-License-Identifier: GPL-2.0
/* Bob Jenkins's lookup3, which is the kernel's jhash, unrolled for one size of key. */
#include "translate/opt/intrinsics/intrinsics.h"

#define LOOKUP3_START	0xdeadbeef
/* The state is three words, and a block of the key is as many. */
#define NR_WORDS		3

static struct ir_node *rotate_left(struct ir_function *f, struct ir_node *a, unsigned int count)
{
	return ir_binary_imm(f, IR_ROTR, a, 32 - count);
}

/* Each step works on the three words, in roles that move round by one. */
static void mix(struct ir_function *f, struct ir_node **state)
{
	static const u8 rotations[] = { 4, 6, 8, 16, 19, 4 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rotations); i++) {
		struct ir_node **x = &state[i % NR_WORDS], **z = &state[(i + 2) % NR_WORDS];

		*x = ir_binary(f, IR_SUB, *x, *z);
		*x = ir_binary(f, IR_XOR, *x, rotate_left(f, *z, rotations[i]));
		*z = ir_binary(f, IR_ADD, *z, state[(i + 1) % NR_WORDS]);
	}
}

static struct ir_node *finish(struct ir_function *f, struct ir_node **state)
{
	static const u8 rotations[] = { 14, 11, 25, 16, 4, 14, 24 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(rotations); i++) {
		struct ir_node **x = &state[(i + 2) % NR_WORDS], *y = state[(i + 1) % NR_WORDS];

		*x = ir_binary(f, IR_XOR, *x, y);
		*x = ir_binary(f, IR_SUB, *x, rotate_left(f, y, rotations[i]));
	}
	return state[NR_WORDS - 1];
}

static struct ir_node *little_endian(struct ir_function *f, struct ir_node *word, unsigned int size)
{
	if (size == 1 || !f->c->target->big_endian)
		return word;
	return ir_swap_bytes(f, size == 3 ? ir_binary_imm(f, IR_SHL, word, 8) : word,
			     round_up(size, 2));
}

/* Hashed by bytes, the last block is little-endian on every machine. */
struct ir_node *ir_hash_key(struct ir_function *f, const struct ir_key *key,
			    struct ir_node *seed, bool by_words)
{
	struct ir_node *start = ir_binary_imm(f, IR_ADD, seed, LOOKUP3_START + key->size);
	struct ir_node *state[NR_WORDS] = { start, start, start };
	unsigned int count = DIV_ROUND_UP(key->size, 4), i;

	for (i = 0; i < count; i++) {
		struct ir_node *word = key->words[i];

		if (i && !(i % NR_WORDS))
			mix(f, state);
		if (!by_words && i / NR_WORDS == (count - 1) / NR_WORDS)
			word = little_endian(f, word, ir_key_word_size(key, i));
		state[i % NR_WORDS] = ir_binary(f, IR_ADD, state[i % NR_WORDS], word);
	}
	return finish(f, state);
}
