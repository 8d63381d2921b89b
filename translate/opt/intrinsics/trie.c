// SPDX-License-Identifier: GPL-2.0
/*
 * Longest prefix matches, for a key of whole words that has its full length.
 *
 * Each word has a loop, for the nodes whose prefixes end in it. Those compare that word
 * alone: a node's prefix begins with its parent's. The loops keep their state in variables.
 */
#include "translate/opt/intrinsics/intrinsics.h"

/* A key is its length in bits, and then these. */
#define KEY_BITS_AT	4
#define MAX_WORDS	6

enum { VARIABLE_NODE, VARIABLE_BEST };

struct walk {
	struct ir_function *f;
	const struct rejit_trie *trie;
	struct ir_node *key;
	struct ir_block *done;
};

bool ir_can_search_trie(const struct rejit_map *map)
{
	return map->key_size % 4 == 0 && map->key_size > KEY_BITS_AT &&
	       map->key_size <= KEY_BITS_AT + 4 * MAX_WORDS;
}

static struct ir_node *as_number(struct ir_function *f, struct ir_node *word)
{
	return f->c->target->big_endian ? word : ir_unary(f, IR_BSWAP, word);
}

/* Make the node that @address points to the current one, and go to @next if there is one. */
static void descend(struct walk *w, struct ir_node *address, u32 offset, struct ir_block *next)
{
	struct ir_function *f = w->f;
	struct ir_node *node = ir_load(f, address, offset, f->c->target->word_size);

	ir_set(f, VARIABLE_NODE, node);
	ir_branch(f, REJIT_NE, node, ir_const(f, f->word, 0), next, w->done);
}

/* Leaves the cursor where the current node has all of word @index in its prefix, and it matches. */
static void walk_word(struct walk *w, u32 index)
{
	struct ir_function *f = w->f;
	struct ir_node *wanted = as_number(f, ir_load_bytes(f, w->key, KEY_BITS_AT + 4 * index, 4));
	struct ir_node *zero = ir_const(f, IR_I32, 0), *node, *length, *flags, *differing, *bit;
	struct ir_block *head = ir_block(f), *beyond = ir_block(f);

	ir_jump(f, head);
	ir_seek_end(f, head);
	node = ir_get(f, f->word, VARIABLE_NODE);
	length = ir_load(f, node, w->trie->node_length, 4);
	flags = ir_load(f, node, w->trie->node_flags, 4);
	differing = as_number(f, ir_load(f, node, w->trie->node_prefix + 4 * index, 4));
	differing = ir_binary(f, IR_XOR, differing, wanted);
	ir_leave_if(f, REJIT_GEU, length, ir_const(f, IR_I32, 32 * (index + 1)), beyond);

	length = ir_binary_imm(f, IR_AND, length, 31);
	ir_leave_if(f, REJIT_GTU, differing,
		    ir_binary(f, IR_LSHR, ir_const(f, IR_I32, U32_MAX), length), w->done);
	flags = ir_binary_imm(f, IR_AND, flags, 1);
	ir_set(f, VARIABLE_BEST,
	       ir_select(f, REJIT_EQ, flags, zero, node, ir_get(f, f->word, VARIABLE_BEST)));
	bit = ir_binary_imm(f, IR_LSHR, ir_binary(f, IR_SHL, wanted, length), 31);
	descend(w, ir_element(f, node, bit, f->c->target->word_size), w->trie->node_children, head);

	ir_seek_end(f, beyond);
	ir_leave_if(f, REJIT_NE, differing, zero, w->done);
}

/* @root is the address of the first pointer. Returns the value, unless control goes to @missed. */
struct ir_node *ir_search_trie(struct ir_function *f, const struct rejit_map *map,
			       const struct ir_node *call, struct ir_node *root,
			       struct ir_block *missed)
{
	struct walk w = { f, &map->trie, ir_call_argument(f, call, 1), ir_block(f) };
	u32 size = map->key_size - KEY_BITS_AT, i;
	s64 value_at = map->trie.node_prefix + size;
	struct ir_block *slow = ir_cold_block(f), *first = ir_block(f);
	struct ir_node *null = ir_const(f, f->word, 0), *found;

	f->in_ssa = false;
	ir_set(f, VARIABLE_BEST, null);
	ir_leave_if(f, REJIT_NE, ir_load_bytes(f, w.key, 0, 4), ir_const(f, IR_I32, 8 * size),
		    slow);
	descend(&w, root, 0, first);
	ir_seek_end(f, first);
	for (i = 0; i < size / 4; i++)
		walk_word(&w, i);
	ir_set(f, VARIABLE_BEST, ir_get(f, f->word, VARIABLE_NODE));
	ir_jump(f, w.done);

	ir_seek_end(f, slow);
	found = ir_clone(f, call, call->arg);
	ir_pass_copy(f, found, 1, map->key_size, 0, 0);
	found = ir_convert(f, f->word, found);
	ir_leave_if(f, REJIT_EQ, found, null, missed);
	ir_set(f, VARIABLE_BEST, ir_binary_imm(f, IR_ADD, found, -value_at));
	ir_jump(f, w.done);

	ir_seek_end(f, w.done);
	found = ir_get(f, f->word, VARIABLE_BEST);
	ir_leave_if(f, REJIT_EQ, found, null, missed);
	return ir_binary_imm(f, IR_ADD, found, value_at);
}
