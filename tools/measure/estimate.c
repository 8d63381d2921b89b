// SPDX-License-Identifier: GPL-2.0
/*
 * From samples to a ratio. Traffic and clock speed drift, so each sample gives a ratio of
 * its own. An interrupt can make one packet cost as much as thousands, so nothing is assumed
 * of how those are distributed: the interval is the sign test's, for their median.
 */
#include "tools/measure/measure.h"

/* Where code happens to lie in the caches is worth this much, and no sampling averages it out. */
#define PLACEMENT	1.02

static double cost(const struct sample *sample, enum side side)
{
	return (double)sample->engines[side].ns / sample->engines[side].packets;
}

static double ratio(const struct sample *sample)
{
	return cost(sample, STOCK) / cost(sample, REJIT);
}

static int by_ratio(const void *first, const void *second)
{
	return (ratio(first) > ratio(second)) - (ratio(first) < ratio(second));
}

struct estimate estimate_ratio(struct sample *samples, u32 count)
{
	u32 trimmed = median_nr_to_trim(count), kept = count - 2 * trimmed;
	struct estimate estimate = {};

	qsort(samples, count, sizeof(*samples), by_ratio);
	samples += trimmed;
	estimate.low = ratio(&samples[0]);
	estimate.high = ratio(&samples[kept - 1]);
	estimate.is_clear = estimate.low > PLACEMENT || estimate.high < 1 / PLACEMENT;
	for (u32 i = 0; i < kept; i++) {
		for (enum side side = STOCK; side < NR_SIDES; side++)
			estimate.ns[side] += cost(&samples[i], side) / kept;
	}
	return estimate;
}
