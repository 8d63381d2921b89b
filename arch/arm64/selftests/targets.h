/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of &struct test_target. */
#include "arch/arm64/arm64.h"

#define ARMV8_5	(REJIT_ARM64_LSE | REJIT_ARM64_PAC | REJIT_ARM64_BTI | REJIT_ARM64_NOSPEC)

#define TESTED_arm64										\
	{ &rejit_arm64, "^(c?cm[np]|tst|blr?|(add|sub|and|bic)s) ",				\
	  LEVELS({ REJIT_ARM64_LSE, ".arch armv8-a+lse" },					\
		 { REJIT_ARM64_SB, ".arch armv8-a+sb" }, { 0, ".arch armv8-a" }),		\
	  SETS(0, REJIT_ARM64_PAC | REJIT_ARM64_NOSPEC,						\
	       ARMV8_5 | REJIT_ARM64_VHE | REJIT_ARM64_SB) },
