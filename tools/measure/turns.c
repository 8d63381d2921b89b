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

static bool is_timed_on_rejit(const struct trial *trial, const struct trial *end)
{
	const struct trial *timed = counted_in(trial, end);

	return has_run(timed) && timed->turn == REJIT;
}

/*
 * A root's time includes its targets', so they are accelerated whenever it is. A program
 * that has not run yet stays accelerated, which spares the machine a switch.
 */
static void take_turns(struct trial *trials, u32 count)
{
	u32 nr_roots = 0, nr_needed, *roots = NULL, *needed;
	struct trial *trial, *end = trials + count;

	for (trial = trials; trial < end; trial++) {
		if (is_timed_on_rejit(trial, end))
			append(roots, nr_roots) = trial->program.id;
	}
	needed = targets_of(roots, nr_roots, &nr_needed);
	for (trial = trials; trial < end; trial++) {
		bool is_needed = is_timed_on_rejit(trial, end) ||
				 has_id(needed, nr_needed, trial->program.id);

		trial_switch(trial, is_needed || !has_run(counted_in(trial, end)) ? REJIT : STOCK);
	}
	free(needed);
	free(roots);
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
