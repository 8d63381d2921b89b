// SPDX-License-Identifier: GPL-2.0
/*
 * The graph of tail calls. Its edges lead from each program to its program arrays, and from
 * each array to the programs in it, so an array that many programs share is read only once.
 * The module reads the arrays, because to open one can make the kernel leak it.
 */
#include "tools/kernel/kernel.h"

struct node {
	u32 id;
	bool runs_stock;	/* false for an array */
	bool is_accelerated;	/* so not by the fallback JIT, whose code stock code enters too */
	bool is_target;
	bool marked;
};

enum direction { TO_CALLERS, TO_TARGETS };

struct edge {
	u32 from;
	u32 to;
};

/* The programs come first, in the order of their IDs, and then the arrays. */
static struct node *nodes;
static u32 nr_nodes, nr_programs;
static struct edge *edges;
static u32 nr_edges;

static int by_id(const void *id, const void *node)
{
	u32 first = *(const u32 *)id, second = ((const struct node *)node)->id;

	return (first > second) - (first < second);
}

static struct node *find_program(u32 id)
{
	return bsearch(&id, nodes, nr_programs, sizeof(*nodes), by_id);
}

/* Return the index of the array @id, which the program @user has among its maps. */
static u32 add_array(struct rejit_subject user, u32 id)
{
	struct rejit_object *targets;
	u32 array, count;

	for (array = nr_programs; array < nr_nodes; array++) {
		if (nodes[array].id == id)
			return array;
	}
	append(nodes, nr_nodes) = (struct node){ id };
	targets = device_maps(user, id, &count);
	for (u32 i = 0; i < count; i++) {
		struct node *target = find_program(targets[i].id);

		if (!target)
			continue;
		target->is_target = true;
		append(edges, nr_edges) = (struct edge){ array, target - nodes };
	}
	free(targets);
	return array;
}

static void read_program(u32 program)
{
	struct rejit_subject subject = prog_subject(bpf_prog_get_fd_by_id(nodes[program].id));
	struct rejit_object *maps;
	struct rejit_info info;
	u32 count;

	if (subject.fd < 0)
		return;
	nodes[program].runs_stock = device_query(subject, &info) || !is_translated(&info);
	nodes[program].is_accelerated = is_accelerated(&info);
	maps = device_maps(subject, 0, &count);
	for (u32 i = 0; i < count; i++) {
		if (maps[i].type == BPF_MAP_TYPE_PROG_ARRAY) {
			u32 array = add_array(subject, maps[i].id);

			append(edges, nr_edges) = (struct edge){ program, array };
		}
	}
	free(maps);
	close(subject.fd);
}

void read_tail_calls(void)
{
	nr_nodes = 0;
	nr_edges = 0;
	for (u32 id = 0; next_prog_id(&id);)
		append(nodes, nr_nodes) = (struct node){ id };
	nr_programs = nr_nodes;
	for (u32 program = 0; program < nr_programs; program++)
		read_program(program);
}

static void mark_only(const u32 *ids, u32 count)
{
	for (u32 i = 0; i < nr_nodes; i++)
		nodes[i].marked = false;
	for (u32 i = 0; i < count; i++) {
		struct node *program = find_program(ids[i]);

		if (program)
			program->marked = true;
	}
}

/* Mark all that the marked nodes lead to. A path ends at a stock program unless @through_stock. */
static void propagate(enum direction direction, bool through_stock)
{
	bool changed;

	do {
		changed = false;
		for (const struct edge *edge = edges; edge < edges + nr_edges; edge++) {
			struct node *from = &nodes[direction == TO_TARGETS ? edge->from : edge->to];
			struct node *to = &nodes[direction == TO_TARGETS ? edge->to : edge->from];

			if (from->marked && !to->marked && (through_stock || !from->runs_stock)) {
				to->marked = true;
				changed = true;
			}
		}
	} while (changed);
}

static u32 *marked_programs(u32 *count)
{
	u32 *ids = NULL;

	*count = 0;
	for (u32 i = 0; i < nr_programs; i++) {
		if (nodes[i].marked)
			append(ids, *count) = nodes[i].id;
	}
	return ids;
}

u32 *targets_of(const u32 *from, u32 nr_from, u32 *count)
{
	mark_only(from, nr_from);
	propagate(TO_TARGETS, true);
	return marked_programs(count);
}

u32 *chains_of(const u32 *from, u32 nr_from, u32 *count)
{
	mark_only(from, nr_from);
	propagate(TO_CALLERS, true);
	propagate(TO_TARGETS, true);
	return marked_programs(count);
}

u32 *arrays_holding(u32 id, u32 *count)
{
	u32 *ids = NULL;

	*count = 0;
	for (const struct edge *edge = edges; edge < edges + nr_edges; edge++) {
		if (edge->to < nr_programs && nodes[edge->to].id == id)
			add_id(&ids, count, nodes[edge->from].id);
	}
	return ids;
}

/* A program that is in no array may be attached where the command cannot see. */
u32 *behind_stock_code(const u32 *attached, u32 nr_attached, u32 *count)
{
	u32 nr_suspects, *suspects;

	mark_only(NULL, 0);
	for (u32 i = 0; i < nr_programs; i++)
		nodes[i].marked = nodes[i].runs_stock;
	propagate(TO_TARGETS, true);
	suspects = marked_programs(&nr_suspects);

	mark_only(attached, nr_attached);
	for (u32 i = 0; i < nr_programs; i++)
		nodes[i].marked |= !nodes[i].is_target ||
				   (!nodes[i].runs_stock && !nodes[i].is_accelerated);
	propagate(TO_TARGETS, false);

	*count = 0;
	for (u32 i = 0; i < nr_suspects; i++) {
		const struct node *suspect = find_program(suspects[i]);

		if (suspect->is_accelerated && !suspect->marked)
			suspects[(*count)++] = suspect->id;
	}
	return suspects;
}
