// SPDX-License-Identifier: GPL-2.0
/*
 * Global value numbering, without regard to dominance. Each effect and each loop header
 * starts a new epoch of memory, as does a block whose predecessors end in different ones.
 *
 * Another CPU may write between two loads of one epoch. So they are congruent only if they
 * read a field, which is what many rules load and test. The caller must then make sure that
 * the later load takes the value of the earlier.
 */
#include "translate/opt/versions/congruence.h"

/**
 * struct numbering - the state of one walk
 * @f: the function
 * @classes: the result
 * @candidates: the classes of a first walk, which took any load for a field; or NULL in that
 * @buckets: the classes by hash
 * @hash_bits: the logarithm of the number of @buckets
 * @epoch: at the node at hand. A block's mark is the epoch at its end.
 * @nr_epochs: so far
 * @next_field: the bit for the next field, or 0 if there are too many
 */
struct numbering {
	struct ir_function *f;
	struct ir_classes *classes;
	const struct ir_classes *candidates;
	struct ir_class **buckets;
	unsigned int hash_bits;
	u32 epoch;
	u32 nr_epochs;
	u64 next_field;
};

static const struct ir_node *leader_of(const struct numbering *s, const struct ir_node *n)
{
	return n->block ? ir_class_of(s->classes, n)->leader : n;
}

static enum rejit_cond condition_of(const struct ir_node *n)
{
	return n->op == IR_BRANCH && ir_is_inverse(n) ? rejit_invert(n->cond) : n->cond;
}

static bool belongs(const struct numbering *s, const struct ir_node *n,
		    const struct ir_class *class)
{
	const struct ir_node *other = class->leader;
	u32 i;

	if (n->op != other->op || n->type != other->type || condition_of(n) != condition_of(other))
		return false;
	if (n->op == IR_LOAD && (class->epoch != s->epoch || n->imm != other->imm ||
				 n->size != other->size || n->sign != other->sign))
		return false;
	for (i = 0; i < n->nr_args; i++)
		if (leader_of(s, n->arg[i]) != leader_of(s, other->arg[i]))
			return false;
	return true;
}

static bool is_field(const struct ir_class *class)
{
	return class->size >= IR_MIN_REPEATS && class->is_tested && !class->is_reread;
}

static bool has_operands(const struct ir_node *n)
{
	return ir_has(n, IR_PURE) || n->op == IR_BRANCH || n->op == IR_LOAD;
}

/* The end of the chain that holds @n's class, or the link to that class. */
static struct ir_class **look_up(struct numbering *s, const struct ir_node *n)
{
	u32 hash = n->op == IR_LOAD ? s->epoch << 16 ^ n->imm : n->op, i;
	struct ir_class **link;

	for (i = 0; i < n->nr_args; i++)
		hash = 31 * hash + 257 * leader_of(s, n->arg[i])->id;
	link = &s->buckets[hash_32(hash, s->hash_bits)];
	for (; *link && !belongs(s, n, *link); link = &(*link)->next)
		s->f->c->work++;
	return link;
}

/* The halves of wide tests, which are new since the first walk, are shared as fields are. */
static bool needs_bit(const struct numbering *s, const struct ir_node *n)
{
	const struct ir_class *candidate = s->candidates ? ir_class_of(s->candidates, n) : NULL;

	return candidate && (n->op == IR_LOAD ? is_field(candidate) :
						n->op == IR_TRUNC && !candidate->leader);
}

static void classify(struct numbering *s, struct ir_node *n)
{
	bool is_plain = has_operands(n) && (n->op != IR_LOAD || !s->candidates);
	struct ir_class **link = is_plain || needs_bit(s, n) ? look_up(s, n) : NULL;
	struct ir_class *class = link ? *link : NULL;

	if (!class) {
		class = &s->classes->all[s->classes->count++];
		*class = (struct ir_class){ .leader = n, .epoch = s->epoch };
		if (needs_bit(s, n)) {
			class->field = s->next_field;
			s->next_field <<= 1;
		}
		if (is_plain || class->field)
			*link = class;
	}
	class->size++;
	n->mark = class - s->classes->all;
}

static u32 epoch_before(struct numbering *s, const struct ir_block *b)
{
	u32 i = 0;

	while (!b->is_header && i < b->nr_preds && b->preds[i]->mark == b->preds[0]->mark)
		i++;
	return i && i == b->nr_preds ? b->preds[0]->mark : ++s->nr_epochs;
}

static void number(struct ir_function *f, struct ir_classes *classes,
		   const struct ir_classes *candidates)
{
	struct numbering s = { f, classes, candidates, .next_field = 1 };
	struct ir_block *b;
	struct ir_node *n;

	s.hash_bits = fls64(f->nr_nodes);
	s.buckets = rejit_new(f->c, PASS, struct ir_class *, BIT(s.hash_bits));
	classes->all = rejit_new(f->c, PASS, struct ir_class, f->nr_nodes + 1);
	classes->count = 1;
	for (b = f->entry; b && !f->c->error; b = b->next) {
		s.epoch = epoch_before(&s, b);
		for (n = b->first; n && rejit_work(f->c, 1); n = n->next) {
			classify(&s, n);
			if (ir_has(n, IR_EFFECT) && !ir_has(n, IR_ENDS))
				s.epoch = ++s.nr_epochs;
		}
		b->mark = s.epoch;
	}
}

/* Find candidates for the classes. Returns whether some field or test recurs. */
bool ir_find_repeats(struct ir_function *f, struct ir_classes *classes)
{
	bool found = false;
	u32 index, i;

	number(f, classes, NULL);
	/* Each class comes after those of its operands. */
	for (index = classes->count; !f->c->error && --index;) {
		struct ir_class *class = &classes->all[index];
		const struct ir_node *n = class->leader;

		if (n->op == IR_BRANCH) {
			class->is_tested = true;
			class->is_reread = ir_class_of(classes, n->arg[0]) ==
					   ir_class_of(classes, n->arg[1]);
		}
		for (i = 0; has_operands(n) && i < n->nr_args; i++) {
			ir_class_of(classes, n->arg[i])->is_tested |= class->is_tested;
			ir_class_of(classes, n->arg[i])->is_reread |= class->is_reread;
		}
		found |= !ir_has(n, IR_PURE) && is_field(class);
	}
	return found;
}

/* Replace the candidates by the true classes, in which no other loads are congruent. */
void ir_find_classes(struct ir_function *f, struct ir_classes *classes)
{
	struct ir_classes candidates = *classes;

	number(f, classes, &candidates);
}
