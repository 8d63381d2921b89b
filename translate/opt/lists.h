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
 * @next: by rank, the one that its keys would have had without it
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
	u32 *next;
};

/* In place of the one rank that some set of keys has: the set is empty, or has several. */
#define IR_NO_RANK	U32_MAX
#define IR_MIXED_RANKS	(U32_MAX - 1)

static inline void ir_add_rank(u32 *common, u32 rank)
{
	*common = *common == IR_NO_RANK || *common == rank ? rank : IR_MIXED_RANKS;
}

/* list_ranks.c */
bool ir_plan_ranking(struct ir_function *f, struct ir_ranking *r, const struct ir_piece *pieces,
		     u32 count, u32 otherwise, u32 nr_ranks);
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

/* Argument @index of @user. */
struct ir_operand {
	struct ir_node *user;
	u32 index;
};

/**
 * struct ir_outcome - where a rank leads
 * @exit: the edge
 * @first_rule: the number of the first rule that has the rank
 * @last_rule: and of the last
 * @body: the blocks that only this rank reaches, the target of @exit first
 * @nr_blocks: of @body; 0 if there are none, too many, or if the old tests will stay
 * @shape: a description of @body and of its edges, less some constants
 * @shape_size: its length
 * @constants: where those constants are
 * @nr_constants: their number
 */
struct ir_outcome {
	struct ir_exit exit;
	u32 first_rule;
	u32 last_rule;
	struct ir_block **body;
	u32 nr_blocks;
	u64 *shape;
	u32 shape_size;
	struct ir_operand *constants;
	u32 nr_constants;
};

/* Where @b is in the body. If it is not there, the body's length. */
static inline u32 ir_position_in(const struct ir_outcome *outcome, const struct ir_block *b)
{
	u32 i = 0;

	while (i < outcome->nr_blocks && outcome->body[i] != b)
		i++;
	return i;
}

static inline bool ir_is_in_body(const struct ir_outcome *outcome, const struct ir_block *b)
{
	return ir_position_in(outcome, b) < outcome->nr_blocks;
}

/**
 * struct ir_dispatch - how a rank leads to its outcome
 * @outcomes: by rank
 * @nr_ranks: their number
 * @missed: the rank of a key that no rule matches
 * @group_of: by rank. The outcomes of a group have one shape.
 * @leaders: by group, its first rank
 * @nr_groups: their number
 */
struct ir_dispatch {
	struct ir_outcome *outcomes;
	u32 nr_ranks;
	u32 missed;
	u32 *group_of;
	u32 *leaders;
	u32 nr_groups;
};

/* The index of a table by rank is masked, so its length is a power of two. */
static inline u32 ir_table_length(const struct ir_dispatch *d)
{
	return BIT(fls64(d->nr_ranks - 1));
}

/* list_shapes.c */
bool ir_group_outcomes(struct ir_function *f, struct ir_dispatch *d);

/* list_exits.c */
bool ir_same_exit(struct ir_exit a, struct ir_exit b);
struct ir_node *ir_load_by_rank(struct ir_function *f, const struct ir_dispatch *d, u32 *words,
				u32 secret, struct ir_node *rank);
void ir_take_exit(struct ir_function *f, struct ir_exit edge);
void ir_exit_if(struct ir_function *f, struct ir_node *rank, const struct ir_dispatch *d,
		u32 wanted);
void ir_dispatch(struct ir_function *f, const struct ir_dispatch *d, struct ir_node *rank);

#define IR_MAX_KEYS	4

/* A key has two forms, with its bytes swapped and not. Those that some test lacks have no root. */
struct key {
	struct ir_list_key forms[2];
	struct ir_ranking ranking;
};

/**
 * struct rule - a tree of tests
 * @start: where its blocks are in the list's, the top one first
 * @count: their number
 * @depth: the most tests on any way through it
 * @key: which of the list's it tests
 * @rank: of all its exits but @otherwise; or %IR_NO_RANK, or %IR_MIXED_RANKS
 * @otherwise: the exit to the next rule or, from the last, the one that most keys take
 */
struct rule {
	u32 start;
	u32 count;
	u8 depth;
	u8 key;
	u32 rank;
	struct ir_exit otherwise;
};

/**
 * struct list - the list at hand
 * @f: the function. A block that some rule has taken has that rule's own mark.
 * @blocks: of the rules
 * @tests: by block index, what has been read of each branch
 * @rules: in order
 * @nr_rules: their number
 * @first_mark: that of the first rule; the others' follow
 * @keys: what they test
 * @nr_keys: their number
 * @dispatch: where they lead
 * @resumes: some bodies go on with the search
 */
struct list {
	struct ir_function *f;
	struct ir_block **blocks;
	struct ir_list_test *tests;
	struct rule *rules;
	u32 nr_rules;
	u32 first_mark;
	struct key keys[IR_MAX_KEYS];
	u32 nr_keys;
	struct ir_dispatch dispatch;
	bool resumes;
};

/* The number of the rule that has @b, if that is less than @l->nr_rules. */
static inline u32 ir_rule_of(const struct list *l, const struct ir_block *b)
{
	return b->mark - l->first_mark;
}

/* The lesser of two ranks, of which @least may be NULL. */
static inline struct ir_node *ir_least(struct ir_function *f, struct ir_node *least,
				       struct ir_node *rank)
{
	return least ? ir_select(f, REJIT_LTU, rank, least, rank, least) : rank;
}

/* list_bodies.c */
void ir_find_bodies(struct list *l);
void ir_search_until_match(struct list *l, struct ir_node **ranks);

#endif /* REJIT_LISTS_H */
