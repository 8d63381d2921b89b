/* SPDX-License-Identifier: GPL-2.0 */
/* What each file of runtime/arch/ provides: the CPU, its caches and the stock JIT's habits. */
#ifndef REJIT_ARCH_H
#define REJIT_ARCH_H

#include "runtime/runtime.h"

struct rejit_isa_desc {
	enum rejit_isa isa;
	const char *name;
	const struct rejit_target *target;
	u32 needs;			/* features that it cannot do without */
};

struct rejit_feature_desc {
	const char *name;
	u32 bit;
	bool optional;			/* code without it is still right, and as safe */
};

/**
 * struct rejit_arch - the fixed facts of an architecture
 * @isas: its instruction sets, best first, ended by one without a name
 * @features: its feature bits, ended likewise
 * @trap: a word that faults wherever, and in whatever mode, it is entered
 * @patchable: the stock JIT leaves a site for fentry and freplace in each function
 */
struct rejit_arch {
	const struct rejit_isa_desc *isas;
	const struct rejit_feature_desc *features;
	u32 trap;
	bool patchable;
};

extern const struct rejit_arch rejit_arch;

/* Why this machine cannot be served, or NULL. */
const char *rejit_arch_obstacle(void);

/* The features that code in @isa can use here, without those in @mask. */
u32 rejit_arch_features(enum rejit_isa isa, u32 mask);

/* See &rejit_layout.percpu_offset_at. */
unsigned long rejit_arch_percpu_offset_at(void);

/* Makes every CPU see the instructions just written to this executable range. */
void rejit_arch_publish(unsigned long start, unsigned long end);

/* Where stock tail calls enter the JITed @image; 0 if its prologue is not the known one. */
u32 rejit_arch_tail_entry(const void *image);

/* Describes the JITed function's patch site as it is when idle; false if it is not idle. */
bool rejit_arch_guard(const void *image, struct rejit_guard *guard);

/* Whether the stock JIT made this classic filter scrub the branch history. */
bool rejit_arch_scrubs_history(const void *image, u32 size);

#endif /* REJIT_ARCH_H */
