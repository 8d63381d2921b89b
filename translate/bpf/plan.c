// SPDX-License-Identifier: GPL-2.0
/* Decide which subprograms become functions, and in which order they are compiled. */
#include "translate/bpf/bpf.h"

/* Inline whatever is hardly larger than a call and a frame, or adds little in all. */
#define SMALL_SIZE	40
#define SMALL_GROWTH	160
/* Copies add at most half the program's size, or this much if that is more. */
#define LEAST_BUDGET	1024

/* One subprogram on the search's path. */
struct visit {
	struct rejit_subprog_info *subprog;
	u32 at;
};

/* The next local call in @subprog from *@at on, or NULL. Leaves *@at after it. */
static struct rejit_subprog_info *next_callee(struct rejit_compiler *c,
					      const struct rejit_subprog_info *subprog, u32 *at)
{
	while (*at < subprog->end)
		if (rejit_is_local_call(&c->source->insns[(*at)++]))
			return rejit_callee(c, *at - 1);
	return NULL;
}

/*
 * Add to the @count that are scheduled the @entry and what it can call, callees first. Returns
 * the new count. A subprogram is finished once it has a size.
 */
static u32 sort_subprogs(struct rejit_compiler *c, struct visit *path,
			 struct rejit_subprog_info *entry, u32 count)
{
	struct visit *top = path;

	*top = (struct visit){ entry, entry->start };
	entry->nr_calls = 1;
	entry->is_entry = true;
	while (rejit_work(c, 1)) {
		struct rejit_subprog_info *callee = next_callee(c, top->subprog, &top->at);

		if (!callee) {
			top->subprog->size = top->subprog->end - top->subprog->start;
			c->schedule[count++] = top->subprog;
			if (top == path)
				break;
			top--;
		} else if (callee != c->subprogs && !callee->nr_calls++) {
			*++top = (struct visit){ callee, callee->start };
		} else if (!callee->size) {
			rejit_refuse(c, -EINVAL, top->at - 1, "a subprogram calls itself");
		}
	}
	return count;
}

static void add_callees(struct rejit_compiler *c, struct rejit_subprog_info *subprog)
{
	struct rejit_subprog_info *callee;
	u32 at = subprog->start;

	subprog->nr_areas = 1;
	while ((callee = next_callee(c, subprog, &at))) {
		subprog->tail_calls |= callee->tail_calls;
		subprog->throws |= callee->throws;
		if (callee->inlined) {
			subprog->size += callee->size;
			subprog->nr_areas += callee->nr_areas;
		}
	}
	subprog->returns |= subprog->is_extension && subprog->throws;
}

/* What leaves the whole program must be a part of the function that was entered. */
static bool choose_inlining(struct rejit_compiler *c, const struct rejit_subprog_info *subprog,
			    u32 *budget)
{
	u64 growth = (u64)(subprog->nr_calls - 1) * subprog->size;
	bool pays = c->options->optimise && (subprog->size <= SMALL_SIZE || growth <= SMALL_GROWTH);
	bool needed = subprog->tail_calls || subprog->throws || !subprog->returns;

	if (needed && growth > *budget)
		rejit_refuse(c, -E2BIG, subprog->start,
			     "too many calls to a subprogram that throws or tail-calls");
	if (growth > *budget || !(pays || needed))
		return false;
	*budget -= growth;
	return true;
}

/* A classic filter can be started again at any point, so it gets a fast path, a second copy. */
static void schedule_fast_path(struct rejit_compiler *c)
{
	struct rejit_subprog_info *fast = rejit_new(c, PROGRAM, struct rejit_subprog_info, 1);

	if (!fast)
		return;
	*fast = c->subprogs[0];
	fast->slow_path = &c->subprogs[0];
	c->schedule[c->nr_scheduled++] = fast;
}

/* A callback may also be called directly, so its entry is a copy. */
static u32 sort_callbacks(struct rejit_compiler *c, struct visit *path)
{
	u32 count = 0, i;

	for (i = 1; i < c->source->nr_subprogs; i++) {
		struct rejit_subprog_info *entry;

		if (!c->source->subprogs[i].is_callback)
			continue;
		entry = rejit_new(c, PROGRAM, struct rejit_subprog_info, 1);
		if (!entry)
			break;
		*entry = c->subprogs[i];
		entry->size = 0;
		entry->callback = i;
		count = sort_subprogs(c, path, entry, count);
	}
	return count;
}

void rejit_plan(struct rejit_compiler *c)
{
	const struct rejit_source *source = c->source;
	struct visit *path = rejit_new(c, PASS, struct visit, source->nr_subprogs + 1);
	u32 budget = max_t(u32, source->nr_insns / 2, LEAST_BUDGET), count, i;

	c->schedule = rejit_new(c, PROGRAM, struct rejit_subprog_info *, 2 * source->nr_subprogs);
	if (c->error)
		return;
	count = sort_subprogs(c, path, c->subprogs, sort_callbacks(c, path));
	for (i = 0; i < count; i++) {
		struct rejit_subprog_info *subprog = c->schedule[i];

		add_callees(c, subprog);
		if (subprog->callback && (subprog->tail_calls || subprog->throws))
			rejit_refuse(c, -EOPNOTSUPP, subprog->start,
				     "a callback throws or tail-calls");
		subprog->inlined = !subprog->is_entry && choose_inlining(c, subprog, &budget);
		if (!subprog->inlined)
			c->schedule[c->nr_scheduled++] = subprog;
	}
	if (c->options->optimise && source->classic && c->has_packet_loads)
		schedule_fast_path(c);
}
