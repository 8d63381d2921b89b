/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the pass "lists" share. */
#ifndef REJIT_LISTS_H
#define REJIT_LISTS_H

#include "translate/opt/opt.h"

#define IR_NR_KEYS	BIT_ULL(32)

/* The i32 that a list's tests look at: @root, with its bytes reversed or not, shifted up. */
struct ir_list_key {
	struct ir_node *root;
	bool swapped;
	u8 shift;
};

/* A branch that is taken for @count keys from @first on. They may wrap round to 0. */
struct ir_list_test {
	struct ir_list_key key;
	u32 first;
	u64 count;
};

/* list_tests.c */
bool ir_read_test(const struct ir_node *branch, bool swapped, struct ir_list_test *test);
struct ir_node *ir_compute_key(struct ir_function *f, const struct ir_list_key *key);

/* The keys from @first to before @end have this rank. */
struct ir_piece {
	u64 end;
	u32 first;
	u32 rank;
};

/**
 * struct ir_ranking - a function from keys to ranks, and the table that computes it
 * @steps: pieces that cover all keys, in order
 * @nr_steps: their number
 * @usual: the rank of the widest
 * @unusual: if all the others have one rank, that; otherwise @usual
 * @shift: each step starts at a multiple of 1 << @shift
 * @slot_bits: the logarithm of the size of the hash table, or 0 to search the steps
 * @multiplier: of the hash function
 * @words: the hash table
 */
struct ir_ranking {
	struct ir_piece *steps;
	u32 nr_steps;
	u32 usual;
	u32 unusual;
	u32 shift;
	u32 slot_bits;
	u32 multiplier;
	u32 *words;
};

/* list_ranks.c */
bool ir_plan_ranking(struct ir_function *f, struct ir_ranking *r, const struct ir_piece *pieces,
		     u32 count, u32 otherwise);
u32 ir_ranking_cost(const struct ir_ranking *r);
struct ir_node *ir_find_rank(struct ir_function *f, const struct ir_ranking *r,
			     struct ir_node *key);

/* list_hash.c */
void ir_plan_hash(struct ir_function *f, struct ir_ranking *r);
struct ir_node *ir_find_in_hash(struct ir_function *f, const struct ir_ranking *r,
				struct ir_node *key);

/* An edge by which control leaves a list. */
struct ir_exit {
	struct ir_block *from;
	unsigned int which;
};

static inline struct ir_block *ir_exit_target(struct ir_exit edge)
{
	return edge.from->succ[edge.which];
}

/**
 * struct ir_dispatch - how a rank leads to its exit
 * @exits: by rank
 * @nr_ranks: their number
 * @group_of: by rank. The exits of a group lead to one block, and differ only in constants.
 * @leaders: by group, its first rank
 * @nr_groups: their number
 */
struct ir_dispatch {
	struct ir_exit *exits;
	u32 nr_ranks;
	u32 *group_of;
	u32 *leaders;
	u32 nr_groups;
};

/* list_exits.c */
bool ir_same_exit(struct ir_exit a, struct ir_exit b);
bool ir_plan_dispatch(struct ir_function *f, struct ir_dispatch *d);
void ir_take_exit(struct ir_function *f, struct ir_exit edge);
void ir_dispatch(struct ir_function *f, const struct ir_dispatch *d, struct ir_node *rank);

#endif /* REJIT_LISTS_H */
