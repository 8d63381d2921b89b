// SPDX-License-Identifier: GPL-2.0
/* Which engine each program is on during a slice of time. */
#include "tools/measure/measure.h"

/* An extension's runs count as those of its target. */
static const struct trial *counted_in(const struct trial *trial, const struct trial *end)
{
	while (trial->is_extension && trial + 1 < end)
		trial++;
	return trial;
}

static bool has_run(const struct trial *trial)
{
	return trial->totals[REJIT].packets;
}

/* A root's time includes its members', so they are accelerated whenever it is. */
static void need_chain(struct trial *root, struct trial *trials, u32 count)
{
	if (root->is_needed)
		return;
	root->is_needed = true;
	for (u32 i = 0; i < count; i++) {
		if (has_id(root->members, root->nr_members, trials[i].program.id))
			need_chain(&trials[i], trials, count);
	}
}

/* A program that has not run yet stays accelerated, which spares the machine a switch. */
static void take_turns(struct trial *trials, u32 count)
{
	struct trial *trial, *end = trials + count;

	for (trial = trials; trial < end; trial++)
		trial->is_needed = false;
	for (trial = trials; trial < end; trial++) {
		const struct trial *timed = counted_in(trial, end);

		if (has_run(timed) && timed->turn == REJIT)
			need_chain(trial, trials, count);
	}
	for (trial = trials; trial < end; trial++) {
		bool idle = !has_run(counted_in(trial, end));

		trial_switch(trial, trial->is_needed || idle ? REJIT : STOCK);
	}
}

/*
 * A program that gains changes the caches and the pace of the traffic for the others. In step
 * with it, they would take that for their own result.
 */
void draw_turns(struct trial *trials, u32 count)
{
	for (u32 i = 0; i < count; i++)
		trials[i].turn = has_run(&trials[i]) && random() % 2 ? STOCK : REJIT;
	take_turns(trials, count);
}

void swap_turns(struct trial *trials, u32 count)
{
	for (u32 i = 0; i < count; i++)
		trials[i].turn = trials[i].turn == STOCK ? REJIT : STOCK;
	take_turns(trials, count);
}
