/* SPDX-License-Identifier: GPL-2.0 */
/* For both tables: a compromise between Cortex-A7, A9 and A53. */
#ifndef REJIT_ARM_TIMINGS_H
#define REJIT_ARM_TIMINGS_H

#include "arch/table.h"

TIMING(alu,	 2, .forwards = true, .slack = 1);
TIMING(shifted,	 2, .forwards = true, .slack = 1, .shifts = true);
TIMING(multiply, 4, .unit = REJIT_MULTIPLIER);
TIMING(memory,	 3, .unit = REJIT_MEMORY_UNIT);

#endif /* REJIT_ARM_TIMINGS_H */
