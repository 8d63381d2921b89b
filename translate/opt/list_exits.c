// SPDX-License-Identifier: GPL-2.0
/*
 * From a rank to the exit that has it. There is no indirect branch: exits that only bring
 * different constants to one block take those from a table, and a tree of tests does the rest.
 */
#include "translate/opt/lists.h"

/* So few exits are told apart by branches alone. */
#define FEW_RANKS	4
/* How many of the latest groups an exit may join. */
#define GROUP_WINDOW	16

static struct ir_node *brought_by(struct ir_exit edge, const struct ir_node *phi)
{
	return ir_resolve(phi->arg[edge.from->slot[edge.which]]);
}

static bool fits_table(const struct ir_node *n)
{
	return ir_is_const(n) && ir_fits_u32(n);
}

static bool are_alike(struct ir_exit a, struct ir_exit b, bool but_for_constants)
{
	struct ir_node *phi;

	if (ir_exit_target(a) != ir_exit_target(b))
		return false;
	ir_for_each_phi(phi, ir_exit_target(a)) {
		const struct ir_node *x = brought_by(a, phi), *y = brought_by(b, phi);

		if (x != y && !(but_for_constants && fits_table(x) && fits_table(y)))
			return false;
	}
	return true;
}

bool ir_same_exit(struct ir_exit a, struct ir_exit b)
{
	return are_alike(a, b, false);
}

static u32 find_group(const struct ir_dispatch *d, struct ir_exit edge)
{
	u32 group = d->nr_groups - min_t(u32, d->nr_groups, GROUP_WINDOW);

	while (group < d->nr_groups &&
	       !are_alike(d->exits[d->leaders[group]], edge, d->nr_ranks > FEW_RANKS))
		group++;
	return group;
}

/* The caller has set the exits. */
bool ir_plan_dispatch(struct ir_function *f, struct ir_dispatch *d)
{
	u32 rank;

	d->group_of = rejit_new(f->c, PASS, u32, BIT(fls64(d->nr_ranks - 1)));
	d->leaders = rejit_new(f->c, PASS, u32, d->nr_ranks);
	for (rank = 0; rank < d->nr_ranks && rejit_work(f->c, GROUP_WINDOW); rank++) {
		d->group_of[rank] = find_group(d, d->exits[rank]);
		if (d->group_of[rank] == d->nr_groups)
			d->leaders[d->nr_groups++] = rank;
	}
	return !f->c->error;
}

/* @words has space for a power of two. */
static struct ir_node *load_by_rank(struct ir_function *f, const struct ir_dispatch *d,
				    const u32 *words, struct ir_node *rank)
{
	u32 count = BIT(fls64(d->nr_ranks - 1));
	struct ir_node *table = ir_table(f, words, count);

	return ir_load(f, ir_element(f, table, ir_binary_imm(f, IR_AND, rank, count - 1), 4), 0, 4);
}

/* What the exit of @rank, which is in @group, brings to @phi. */
static struct ir_node *value_for(struct ir_function *f, const struct ir_dispatch *d, u32 group,
				 const struct ir_node *phi, struct ir_node *rank)
{
	struct ir_node *common = brought_by(d->exits[d->leaders[group]], phi);
	u32 secret = ir_secret(f, 0), i = 0, *words;

	if (d->nr_groups == d->nr_ranks || !rejit_work(f->c, d->nr_ranks / 4))
		return common;
	while (i < d->nr_ranks &&
	       (d->group_of[i] != group || brought_by(d->exits[i], phi) == common))
		i++;
	words = i < d->nr_ranks ? rejit_new(f->c, PASS, u32, BIT(fls64(d->nr_ranks - 1))) : NULL;
	if (!words)
		return common;
	for (i = 0; i < d->nr_ranks; i++)
		if (d->group_of[i] == group)
			words[i] = brought_by(d->exits[i], phi)->imm ^ secret;
	return ir_convert(f, phi->type,
			  ir_binary_imm(f, IR_XOR, load_by_rank(f, d, words, rank), secret));
}

/* End the cursor's block by going where @edge does, with the same values. */
void ir_take_exit(struct ir_function *f, struct ir_exit edge)
{
	struct ir_node *phi;

	ir_jump(f, ir_exit_target(edge));
	if (f->c->error)
		return;
	ir_for_each_phi(phi, ir_exit_target(edge))
		ir_set_arg(phi, f->at->slot[0], brought_by(edge, phi));
}

static void leave_for_group(struct ir_function *f, const struct ir_dispatch *d, u32 group,
			    struct ir_node *rank)
{
	struct ir_exit edge = d->exits[d->leaders[group]];
	struct ir_node *phi;

	ir_take_exit(f, edge);
	ir_for_each_phi(phi, ir_exit_target(edge))
		if (!f->c->error)
			ir_set_arg(phi, f->at->slot[0], value_for(f, d, group, phi, rank));
}

/* End the cursor's block. Each block of the tree is for the groups from its own up to its mark. */
void ir_dispatch(struct ir_function *f, const struct ir_dispatch *d, struct ir_node *rank)
{
	struct ir_block **blocks = rejit_new(f->c, PASS, struct ir_block *, d->nr_groups);
	struct ir_node *number = rank;
	u32 group, end, middle;

	if (!blocks)
		return;
	if (d->nr_groups > 1 && d->nr_groups < d->nr_ranks)
		number = load_by_rank(f, d, d->group_of, rank);
	blocks[0] = f->at;
	f->at->mark = d->nr_groups;
	for (group = 0; group < d->nr_groups && rejit_work(f->c, 8); group++) {
		ir_seek_end(f, blocks[group]);
		for (end = f->at->mark; end > group + 1; end = middle) {
			middle = (group + end) / 2;
			blocks[middle] = ir_block(f);
			if (!ir_leave_if(f, REJIT_GEU, number, ir_const(f, IR_I32, middle),
					 blocks[middle]))
				return;
			blocks[middle]->mark = end;
		}
		leave_for_group(f, d, group, rank);
	}
}
