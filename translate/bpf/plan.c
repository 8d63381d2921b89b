// SPDX-License-Identifier: GPL-2.0
/* Decide which subprograms become functions, and in which order they are compiled. */
#include "translate/bpf/bpf.h"

/* Inline whatever is hardly larger than a call and a frame, or adds little in all. */
#define SMALL_SIZE	40
#define SMALL_GROWTH	160
/* Copies add at most half the program's size, or this much if that is more. */
#define LEAST_BUDGET	1024

/* One routine on the search's path. */
struct visit {
	struct rejit_routine *routine;
	u32 at;
};

/* The next local call in @routine from *@at on, or NULL. Leaves *@at after it. */
static struct rejit_routine *next_callee(struct rejit_compiler *c,
					 const struct rejit_routine *routine, u32 *at)
{
	while (*at < routine->end)
		if (rejit_is_local_call(&c->source->insns[(*at)++]))
			return rejit_callee(c, *at - 1);
	return NULL;
}

/* List the routines that can be called, callees first. One is finished once it has a size. */
static u32 sort_routines(struct rejit_compiler *c, struct visit *path, struct rejit_routine **order)
{
	struct visit *top = path;
	u32 count = 0;

	*top = (struct visit){ c->routines, 0 };
	c->routines->nr_calls = 1;
	while (rejit_work(c, 1)) {
		struct rejit_routine *callee = next_callee(c, top->routine, &top->at);

		if (!callee) {
			top->routine->size = top->routine->end - top->routine->start;
			order[count++] = top->routine;
			if (top == path)
				break;
			top--;
		} else if (!callee->nr_calls++) {
			*++top = (struct visit){ callee, callee->start };
		} else if (!callee->size) {
			rejit_refuse(c, -EINVAL, top->at - 1, "a subprogram calls itself");
		}
	}
	return count;
}

static void add_callees(struct rejit_compiler *c, struct rejit_routine *routine)
{
	struct rejit_routine *callee;
	u32 at = routine->start;

	routine->nr_areas = 1;
	while ((callee = next_callee(c, routine, &at))) {
		routine->tail_calls |= callee->tail_calls;
		routine->throws |= callee->throws;
		if (callee->inlined) {
			routine->size += callee->size;
			routine->nr_areas += callee->nr_areas;
		}
	}
	routine->returns |= routine->is_extension && routine->throws;
}

/* What leaves the whole program must be a part of the function that was entered. */
static bool choose_inlining(struct rejit_compiler *c, const struct rejit_routine *routine,
			    u32 *budget)
{
	u64 growth = (u64)(routine->nr_calls - 1) * routine->size;
	bool pays = c->options->optimise && (routine->size <= SMALL_SIZE || growth <= SMALL_GROWTH);
	bool needed = routine->tail_calls || routine->throws || !routine->returns;

	if (needed && growth > *budget)
		rejit_refuse(c, -E2BIG, routine->start,
			     "too many calls to a subprogram that throws or tail-calls");
	if (growth > *budget || !(pays || needed))
		return false;
	*budget -= growth;
	return true;
}

/* A classic filter can be started again at any point, so it gets a second, hopeful copy. */
static void schedule_first_attempt(struct rejit_compiler *c)
{
	struct rejit_routine *attempt = rejit_new(c, PROGRAM, struct rejit_routine, 1);

	if (!attempt)
		return;
	*attempt = c->routines[0];
	attempt->fallback = &c->routines[0];
	c->schedule[c->nr_scheduled++] = attempt;
}

void rejit_plan(struct rejit_compiler *c)
{
	const struct rejit_source *source = c->source;
	struct visit *path = rejit_new(c, PASS, struct visit, source->nr_subprogs);
	u32 budget = max_t(u32, source->nr_insns / 2, LEAST_BUDGET), count, i;

	c->schedule = rejit_new(c, PROGRAM, struct rejit_routine *, source->nr_subprogs + 1);
	if (c->error)
		return;
	count = sort_routines(c, path, c->schedule);
	c->routines->is_entry = true;
	for (i = 0; i < count; i++) {
		struct rejit_routine *routine = c->schedule[i];

		add_callees(c, routine);
		routine->inlined = !routine->is_entry && choose_inlining(c, routine, &budget);
		if (!routine->inlined)
			c->schedule[c->nr_scheduled++] = routine;
	}
	if (c->options->optimise && source->classic && c->has_packet_loads)
		schedule_first_attempt(c);
}
