// SPDX-License-Identifier: GPL-2.0
/*
 * However samples are distributed, the number of them below the true median is binomial. The
 * weights of that distribution are taken relative to the middle one, to stay in range.
 */
#include "tools/measure/median.h"

/* The weight of the cases in which at most @most of @count samples are below the median. */
static double tail(unsigned int count, unsigned int most)
{
	double weight = 1, sum = 0;

	for (unsigned int below = count / 2; below; below--) {
		weight *= (double)below / (count - below + 1);
		if (below - 1 <= most)
			sum += weight;
	}
	return sum;
}

unsigned int median_nr_to_trim(unsigned int count)
{
	double half = tail(count, count) + (count % 2 ? 1 : 0.5);
	unsigned int trimmed = 0;

	while (trimmed + 1 < count / 2 && tail(count, trimmed + 1) <= half * (1 - CONFIDENCE))
		trimmed++;
	return trimmed;
}
