/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of &struct test_target. */
#include "arch/s390/s390.h"

#define Z13		(REJIT_S390_Z196 | REJIT_S390_MISC1 | REJIT_S390_Z13)
#define S390_FLAGS	"^([anox]|c[^j ]* |tm|lcgr|s(r|gr?|y|lgfr?)k? |sra|msg?rkc|r[iox]sbgz? |" \
			"la[anox]|basr|brasl)"

#define TESTED_s390										\
	{ &rejit_s390, S390_FLAGS,								\
	  LEVELS({ REJIT_S390_MISC3, ".machine z15" }, { REJIT_S390_MISC2, ".machine z14" },	\
		 { REJIT_S390_Z13, ".machine z13" }, { REJIT_S390_MISC1, ".machine zEC12" },	\
		 { REJIT_S390_Z196, ".machine z196" }, { 0, ".machine z10" }),			\
	  SETS(0, REJIT_S390_EXPOLINE, REJIT_S390_Z196, Z13 | REJIT_S390_EXPOLINE, REJIT_Z15) },
