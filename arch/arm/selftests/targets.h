/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of &struct test_target. */
#include "arch/arm/arm.h"

#define ARMV7		(REJIT_ARM_V7 | REJIT_ARM_PERCPU)
#define ARM_FLAGS	"(^|; )(cm[np]|tst|teq|blx? |"						\
			"(mov|mvn|and|bic|or[nr]|eor|ad[cd]|sub|sbc|rs[bc]|neg|mul|ls[lr]|asr)s)"
#define ARM_LEVELS(base)									\
	LEVELS({ REJIT_ARM_DIV, ".arch armv7ve" }, { REJIT_ARM_V7, ".arch armv7-a" },		\
	       { 0, ".arch " base })

#define TESTED_arm										\
	{ &rejit_thumb2, ARM_FLAGS, ARM_LEVELS("armv7-a"),					\
	  SETS(REJIT_ARM_V7, ARMV7 | REJIT_ARM_DIV) },						\
	{ &rejit_a32, ARM_FLAGS, ARM_LEVELS("armv6k"),						\
	  SETS(0, ARMV7, ARMV7 | REJIT_ARM_DIV | REJIT_ARM_FP) },
