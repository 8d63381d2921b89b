/* SPDX-License-Identifier: GPL-2.0 */
/* The back ends for little-endian 32-bit ARM. ARMv6K is the baseline. */
#ifndef REJIT_ARM_H
#define REJIT_ARM_H

#include "translate/translate.h"

enum rejit_arm_feature {
	REJIT_ARM_V7		= BIT(0),	/* MOVW, bit fields, DMB; Thumb-2 needs it */
	REJIT_ARM_DIV		= BIT(1),	/* SDIV and UDIV in the chosen instruction set */
	REJIT_ARM_PERCPU	= BIT(2),	/* registers hold the per-CPU offset and the task */
	REJIT_ARM_FP		= BIT(3),	/* r11 is the frame pointer, for backtraces */
};

extern const struct rejit_target rejit_thumb2;
extern const struct rejit_target rejit_a32;

/* For "rejit translate": a typical CPU, and where a typical kernel has its text and its data. */
#define REJIT_CORTEX_A15	(REJIT_ARM_V7 | REJIT_ARM_DIV | REJIT_ARM_PERCPU)
#define OFFLINE_arm									\
	{ &rejit_thumb2, REJIT_ISA_THUMB2, REJIT_CORTEX_A15, { 0xc0512340, 0xc2a43000 } },	\
	{ &rejit_a32, REJIT_ISA_A32, REJIT_CORTEX_A15, { 0xc0512340, 0xc2a43000 } },

#endif /* REJIT_ARM_H */
