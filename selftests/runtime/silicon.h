/* SPDX-License-Identifier: GPL-2.0 */
/* Tests that only real CPUs can fail. Each program races for DURATION seconds in all. */
#ifndef SELFTESTS_SILICON_H
#define SELFTESTS_SILICON_H

#include "lib/harness.h"
#include "support.h"

#define DEFAULT_SECONDS	30
#define MAX_SECONDS	3600
#define SILICON_TIMEOUT	(MAX_SECONDS + 300)

/* When one of @parts equal shares of the time is over, if it starts now. */
static inline unsigned long long end_of_share(unsigned int parts)
{
	const char *text = getenv("DURATION");
	char *end = "";
	double seconds = text ? strtod(text, &end) : DEFAULT_SECONDS;

	if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
		ksft_exit_fail_msg("DURATION takes seconds, above 0 and up to %u\n", MAX_SECONDS);
	return now_ms() + 1000 * seconds / parts;
}

/* The @nth way to translate, of a cycle through the instruction sets, with and without options. */
static inline struct rejit_tuning nth_tuning(unsigned int nth)
{
	struct rejit_status status = module_status();

	if (nth % 3 == 1)
		return (struct rejit_tuning){ .mask_features = status.optional_features };
	if (nth % 3 == 2 && status.isas & (1 << REJIT_ISA_A32))
		return (struct rejit_tuning){ .isa = REJIT_ISA_A32 };
	return (struct rejit_tuning){ };
}

#endif /* SELFTESTS_SILICON_H */
