// SPDX-License-Identifier: GPL-2.0
/*
 * Lookups in a map that is known at translation time. With the call gone, nothing
 * needs the address of a key on the stack, and the key can stay in registers.
 */
#include "translate/opt/intrinsics/intrinsics.h"

/* How far after a lookup its test for NULL may be, to become part of it. */
#define MAX_TEST_DISTANCE	8

/* A search of a hash table: @link is the element in hand, or the end of a chain. */
struct search {
	struct ir_function *f;
	const struct rejit_hash_table *table;
	struct ir_node *key_address;
	struct ir_key key;
	struct ir_node *hash;
	struct ir_node *index;
	struct ir_node *link;
};

static struct ir_node *load_word(struct ir_function *f, struct ir_node *address, s64 offset)
{
	return ir_load(f, address, offset, f->c->target->word_size);
}

/* The value on this CPU, given where its per-CPU pointer is. */
static struct ir_node *this_cpu_value(struct ir_function *f, struct ir_node *base, u32 offset)
{
	struct ir_node *pointer = load_word(f, base, offset);

	pointer->pointer = true;
	ir_deduce(f, pointer);
	return ir_binary(f, IR_ADD, pointer, ir_percpu_offset(f));
}

static struct ir_node *search_array(struct ir_function *f, const struct rejit_map *map,
				    struct ir_node *key, struct ir_block *missed)
{
	struct ir_node *index = ir_load_bytes(f, key, 0, sizeof(u32)), *element;

	ir_leave_if(f, REJIT_GEU, index, ir_const(f, IR_I32, map->max_entries), missed);
	if (map->index_mask)
		index = ir_binary_imm(f, IR_AND, index, map->index_mask);
	element = ir_element(f, ir_const(f, f->word, map->elements), index, map->stride);
	return map->kind == REJIT_MAP_PERCPU_ARRAY ? this_cpu_value(f, element, 0) : element;
}

static void read_key(struct search *s)
{
	unsigned int i;

	for (i = 0; 4 * i < s->key.size; i++)
		s->key.words[i] = ir_load_bytes(s->f, s->key_address, 4 * i,
						ir_key_word_size(&s->key, i));
}

/* Go to @head of the loop with the first word at @address, which is a link. */
static void follow_link(struct search *s, struct ir_node *address, struct ir_block *head)
{
	struct ir_function *f = s->f;
	struct ir_node *link = load_word(f, address, 0);

	ir_jump(f, head);
	if (!f->c->error)
		ir_set_arg(s->link, f->at->slot[0], link);
}

static void enter_bucket(struct search *s, struct ir_block *head)
{
	struct ir_node *buckets = ir_const(s->f, s->f->word, s->table->buckets);

	follow_link(s, ir_element(s->f, buckets, s->index, s->table->bucket_size), head);
}

/* Two words of the key, as one load would give them. */
static struct ir_node *join_words(struct ir_function *f, struct ir_node *const *words)
{
	unsigned int low = f->c->target->big_endian;

	return ir_binary(f, IR_OR, ir_unary(f, IR_ZEXT, words[low]),
			 ir_binary_imm(f, IR_SHL, ir_unary(f, IR_ZEXT, words[!low]), 32));
}

static void compare_element(struct search *s, struct ir_block *differs)
{
	struct ir_function *f = s->f;
	unsigned int i = 0;

	ir_leave_if(f, REJIT_NE, ir_load(f, s->link, s->table->elem_hash, 4), s->hash, differs);
	/* Nobody else writes the stack, so a key that must be there need not be kept twice. */
	if (s->key_address->op == IR_FRAME)
		read_key(s);
	for (; f->word == IR_I64 && 4 * i + 8 <= s->key.size; i += 2)
		ir_leave_if(f, REJIT_NE, ir_load(f, s->link, s->table->elem_key + 4 * i, 8),
			    join_words(f, &s->key.words[i]), differs);
	for (; 4 * i < s->key.size; i++) {
		struct ir_node *word = ir_load_bytes(f, s->link, s->table->elem_key + 4 * i,
						     ir_key_word_size(&s->key, i));

		ir_leave_if(f, REJIT_NE, word, s->key.words[i], differs);
	}
}

/* Leaves the cursor where the element is found. Chains are short, so going on is cold. */
static void walk_chain(struct search *s, struct ir_block *missed)
{
	struct ir_function *f = s->f;
	struct ir_block *head = ir_block(f), *ended = ir_block(f), *found;
	struct ir_block *differs = ir_cold_block(f), *strayed = ir_cold_block(f);
	struct ir_node *low;

	s->link = ir_phi(f, head, f->word);
	enter_bucket(s, head);
	ir_seek_end(f, head);
	low = ir_convert(f, IR_I32, s->link);
	ir_leave_if(f, REJIT_NE, ir_binary_imm(f, IR_AND, low, 1), ir_const(f, IR_I32, 0), ended);
	compare_element(s, differs);
	found = f->at;

	ir_seek_end(f, differs);
	follow_link(s, s->link, head);
	ir_seek_end(f, ended);
	ir_branch(f, REJIT_NE, s->index, ir_binary_imm(f, IR_LSHR, low, 1), strayed, missed);
	ir_seek_end(f, strayed);
	enter_bucket(s, head);
	ir_seek_end(f, found);
}

/* The byte is shared between CPUs, so it is written only to change it. */
static void mark_referenced(struct ir_function *f, struct ir_node *element, u32 offset)
{
	struct ir_block *unmarked = ir_cold_block(f), *rest;

	if (!ir_leave_if(f, REJIT_EQ, ir_load(f, element, offset, 1), ir_const(f, IR_I32, 0),
			 unmarked))
		return;
	rest = f->at;
	ir_seek_end(f, unmarked);
	ir_store(f, element, offset, 1, ir_const(f, IR_I32, 1));
	ir_jump(f, rest);
	ir_seek_end(f, rest);
}

static struct ir_node *search_table(struct ir_function *f, const struct rejit_map *map,
				    struct ir_node *key, struct ir_block *missed)
{
	struct search s = { .f = f, .table = &map->table, .key_address = key };

	s.key.size = map->key_size;
	read_key(&s);
	s.hash = ir_hash_key(f, &s.key, s.table);
	s.index = ir_binary_imm(f, IR_AND, s.hash, s.table->nr_buckets - 1);
	walk_chain(&s, missed);
	return s.link;
}

static struct ir_node *value_of(struct ir_function *f, const struct rejit_map *map,
				struct ir_node *element)
{
	if (map->table.elem_ref)
		mark_referenced(f, element, map->table.elem_ref);
	if (map->kind == REJIT_MAP_PERCPU_HASH)
		return this_cpu_value(f, element, map->table.elem_value);
	return ir_binary_imm(f, IR_ADD, element, map->table.elem_value);
}

/* The branch just after @call that tests it for NULL, if there is one. */
static struct ir_node *null_test(struct ir_node *call)
{
	struct ir_node *end = call, *tested;
	unsigned int i;

	for (i = 0; i < MAX_TEST_DISTANCE && end->next; i++)
		end = end->next;
	if (end->op != IR_BRANCH || !rejit_is_equality(end->cond) ||
	    !ir_is(ir_resolve(end->arg[1]), 0))
		return NULL;
	tested = ir_resolve(end->arg[0]);
	if (tested->op == IR_ZEXT)
		tested = ir_resolve(tested->arg[0]);
	return tested == call ? end : NULL;
}

/*
 * No fact says that a pointer is not NULL. So the program's test is made to ask
 * which way the search went, and jump threading removes it from both.
 */
static void test_outcome(struct ir_expansion *x, struct ir_node *test)
{
	struct ir_function *f = x->f;
	struct ir_node *found = ir_phi(f, x->rest, IR_I32);
	u32 i;

	for (i = 0; i < found->nr_args; i++)
		ir_set_arg(found, i, ir_const(f, IR_I32, !ir_is(x->outcomes[i], 0)));
	ir_set_arg(test, 0, found);
	ir_set_arg(test, 1, ir_const(f, IR_I32, 0));
}

static bool is_table(const struct rejit_map *map)
{
	return map->kind == REJIT_MAP_HASH || map->kind == REJIT_MAP_PERCPU_HASH;
}

static bool can_expand(const struct ir_function *f, const struct rejit_map *map, bool wants_value)
{
	bool per_cpu = map->kind == REJIT_MAP_PERCPU_ARRAY || map->kind == REJIT_MAP_PERCPU_HASH;

	if (per_cpu && wants_value && !ir_has_percpu_offset(f))
		return false;
	if (is_table(map))
		return map->key_size && map->key_size <= IR_MAX_KEY_SIZE;
	if (map->kind == REJIT_MAP_TRIE && !ir_can_search_trie(map))
		return false;
	return wants_value && map->kind != REJIT_MAP_OTHER;
}

bool ir_expand_lookup(struct ir_function *f, struct ir_node *call)
{
	const struct rejit_map *map = ir_map_of(f, ir_call_argument(f, call, 0));
	struct ir_node *key = ir_call_argument(f, call, 1), *test = null_test(call), *result;
	bool wants_value = call->helper->intrinsic == REJIT_MAP_LOOKUP;
	struct ir_expansion x;
	struct ir_block *missed;

	if (!map || !can_expand(f, map, wants_value) || !ir_begin_expansion(&x, f, call))
		return false;
	missed = ir_block(f);
	if (is_table(map))
		result = search_table(f, map, key, missed);
	else if (map->kind == REJIT_MAP_TRIE)
		result = ir_search_trie(f, map, call, missed);
	else
		result = search_array(f, map, key, missed);
	ir_end_path(&x, is_table(map) && wants_value ? value_of(f, map, result) : result);
	ir_seek_end(f, missed);
	ir_end_path(&x, ir_const(f, f->word, 0));
	if (test)
		test_outcome(&x, test);
	ir_end_expansion(&x);
	return true;
}

/* The helper would only pass its arguments on to the map's own function. */
void ir_call_map_directly(struct ir_function *f, struct ir_node *call)
{
	struct ir_node *args[] = { ir_call_argument(f, call, 0), ir_call_argument(f, call, 1) };
	const struct rejit_map *map = ir_map_of(f, args[0]);
	struct rejit_helper *direct;

	if (!map || !map->lookup || call->helper->native)
		return;
	direct = rejit_new(f->c, NODES, struct rejit_helper, 1);
	if (!direct)
		return;
	*direct = *call->helper;
	direct->name = "map_lookup_elem";
	direct->address = map->lookup;
	direct->native = true;
	ir_replace(call, ir_convert(f, call->type, ir_call(f, direct, args)));
}
