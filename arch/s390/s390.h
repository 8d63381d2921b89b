/* SPDX-License-Identifier: GPL-2.0 */
/* The back end for z/Architecture. The z10 is the baseline. */
#ifndef REJIT_S390_H
#define REJIT_S390_H

#include "translate/translate.h"

enum rejit_s390_feature {
	REJIT_S390_Z196		= BIT(0),	/* facility 45: distinct operands and more */
	REJIT_S390_MISC1	= BIT(1),	/* facility 49: RISBGN */
	REJIT_S390_Z13		= BIT(2),	/* facility 53: LOCHI, load and zero */
	REJIT_S390_MISC2	= BIT(3),	/* facility 58: three-operand multiply */
	REJIT_S390_MISC3	= BIT(4),	/* facility 61: SELECT, AND with complement */
	REJIT_S390_EXPOLINE	= BIT(5),	/* no bare indirect branch */
};

extern const struct rejit_target rejit_s390;

/* For "rejit translate": a typical CPU, and where a typical kernel has its text and its data. */
#define REJIT_Z15	(REJIT_S390_Z196 | REJIT_S390_MISC1 | REJIT_S390_Z13 | REJIT_S390_MISC2 | \
			 REJIT_S390_MISC3)
#define OFFLINE_s390	{ &rejit_s390, REJIT_ISA_S390X, REJIT_Z15, { 0x3ffe0212340, 0x82a43000 } },

#endif /* REJIT_S390_H */
