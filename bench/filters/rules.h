/* SPDX-License-Identifier: GPL-2.0 */
/* Long lists of rules, as a generator of firewalls would write them out. */
#ifndef BENCH_RULES_H
#define BENCH_RULES_H

#include "filter.h"

#define SCATTER(n)		(((n) + 1U) * 0x9e3779b1U)
#define NOISE(n)		((SCATTER(n) ^ SCATTER(n) >> 15) * 0x85ebca6bU)

#define FIVE(rule, n)		rule(n) rule((n) + 1) rule((n) + 2) rule((n) + 3) rule((n) + 4)
#define TWENTY(rule, n)		FIVE(rule, n) FIVE(rule, (n) + 5) FIVE(rule, (n) + 10)	\
				FIVE(rule, (n) + 15)
#define SIXTY(rule, n)		TWENTY(rule, n) TWENTY(rule, (n) + 20) TWENTY(rule, (n) + 40)

#endif /* BENCH_RULES_H */
