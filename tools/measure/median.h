/* SPDX-License-Identifier: GPL-2.0 */
/* The sign test's confidence interval for a median, for the command and the benchmark. */
#ifndef TOOLS_MEDIAN_H
#define TOOLS_MEDIAN_H

#define CONFIDENCE	0.99

/* How many of @count sorted samples can go at each end, with the median still among the rest. */
unsigned int median_nr_to_trim(unsigned int count);

#endif /* TOOLS_MEDIAN_H */
