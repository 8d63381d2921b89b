// SPDX-License-Identifier: GPL-2.0
/*
 * Time on a real clock. A program and an empty one are run by turns, so that whatever else
 * slows the machine slows both. The cost is the median of their differences. Its spread comes
 * from their order alone, and so assumes nothing of how the noise is distributed.
 */
#include <math.h>
#include <stdlib.h>

#include "bench.h"
#include "tools/measure/median.h"

/* Repeated runs of an XDP program end with a grace period, which outlasts any sample. */
#define EXPEDITED	"/sys/kernel/rcu_expedited"

#define NR_PAIRS	31
/* A figure with a wider spread, as a part of itself, is noise. */
#define WIDEST_SPREAD	0.25

/* Most samples this short meet no interrupt. A coarse clock needs longer ones. */
#define SHORTEST_SAMPLE	500000
#define TICKS_IN_SAMPLE	20
#define MOST_RUNS	(1 << 24)
/* Noise is met with samples that are this much longer, once. */
#define SECOND_TRY	8

/* The least step that the clock is seen to take. */
static __u64 clock_tick(void)
{
	__u64 least = ~0ULL;

	for (int i = 0; i < 8; i++) {
		__u64 start = now(), step;

		do
			step = now() - start;
		while (!step);
		least = step < least ? step : least;
	}
	return least;
}

/* The nanoseconds of @count runs. A run that rewrites the packet needs a new copy of it. */
static double sample(const struct runner *runner, __u32 count)
{
	struct outcome outcome;
	__u64 total = 0;

	if (!runner->workload->rewrites)
		return runner_run(runner, count, &outcome);
	while (count--)
		total += runner_run(runner, 1, &outcome);
	return total;
}

/* Copies take longer to make than to run, and it is all that time which an interrupt can meet. */
static __u64 length_of(const struct runner *runner, __u32 count)
{
	__u64 start = now(), time = sample(runner, count);

	return runner->workload->rewrites ? now() - start : time;
}

/* How many runs take @length. It must be so twice, since one stall would fake it. */
static __u32 calibrate(const struct runner *runner, __u64 length)
{
	__u32 count = 16;

	while (count < MOST_RUNS && (length_of(runner, count) < length ||
				     length_of(runner, count) < length))
		count *= 2;
	return count;
}

/* Samples that agree to the tick say nothing of what is finer. */
static double resolution(const struct runner *runner, __u32 count, __u64 tick)
{
	/* The kernel gives the mean of an eBPF program's repeated runs in whole nanoseconds. */
	bool rounded = runner->program && !runner->workload->rewrites;

	return fmax((double)tick / count, rounded ? 1 : 0);
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static struct timing estimate(const struct runner *runner, const struct runner *empty,
			      __u32 count, __u64 tick)
{
	double differences[NR_PAIRS], median, spread;
	unsigned int trimmed = median_nr_to_trim(NR_PAIRS);

	/* Neither always comes first. */
	for (int i = 0; i < NR_PAIRS; i++) {
		double first = sample(i % 2 ? empty : runner, count);
		double second = sample(i % 2 ? runner : empty, count);

		differences[i] = (i % 2 ? second - first : first - second) / count;
	}
	qsort(differences, NR_PAIRS, sizeof(*differences), compare);
	median = differences[NR_PAIRS / 2];
	spread = fmax(median - differences[trimmed], differences[NR_PAIRS - 1 - trimmed] - median);
	return (struct timing){ median, fmax(spread, resolution(runner, count, tick)) };
}

static bool is_clear(struct timing timing)
{
	return timing.spread <= WIDEST_SPREAD * timing.cost;
}

struct timing time_against(const struct runner *runner, const struct runner *empty)
{
	int usual = access(EXPEDITED, F_OK) ? -1 : swap_setting(EXPEDITED, 1);
	__u64 tick = clock_tick();
	__u32 count = calibrate(runner, fmax(SHORTEST_SAMPLE, TICKS_IN_SAMPLE * tick));
	struct timing timing = estimate(runner, empty, count, tick);

	if (!is_clear(timing))
		timing = estimate(runner, empty, SECOND_TRY * count, tick);
	if (!is_clear(timing))
		timing.cost = NAN;
	if (usual >= 0)
		swap_setting(EXPEDITED, usual);
	return timing;
}
