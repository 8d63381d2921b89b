/* SPDX-License-Identifier: GPL-2.0 */
/* The back end for little-endian arm64. ARMv8.0 is the baseline. */
#ifndef REJIT_ARM64_H
#define REJIT_ARM64_H

#include "translate/translate.h"

enum rejit_arm64_feature {
	REJIT_ARM64_LSE		= BIT(0),	/* the atomics of ARMv8.1 */
	REJIT_ARM64_PAC		= BIT(1),	/* sign saved return addresses */
	REJIT_ARM64_BTI		= BIT(2),	/* mark the targets of indirect branches */
	REJIT_ARM64_VHE		= BIT(3),	/* the per-CPU offset is in TPIDR_EL2, not EL1 */
	REJIT_ARM64_NOSPEC	= BIT(4),	/* NOSPEC is a real barrier in this kernel */
	REJIT_ARM64_SB		= BIT(5),	/* and the CPU has SB for it */
};

extern const struct rejit_target rejit_arm64;

/* For "rejit translate": a typical CPU, and where a typical kernel has its text and its data. */
#define OFFLINE_arm64 \
	{ &rejit_arm64, REJIT_ISA_ARM64, REJIT_ARM64_LSE, \
	  { 0xffff800080212340, 0xffff000004a43000 } },

#endif /* REJIT_ARM64_H */
