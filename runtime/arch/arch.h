/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What runtime/arch/ provides: NAME.c knows the CPU and its caches, NAME_jit.c the
 * stock JIT's images, and NAME_frame.S that JIT's stack frame.
 */
#ifndef REJIT_ARCH_H
#define REJIT_ARCH_H

#include "runtime/runtime.h"

struct rejit_isa_desc {
	enum rejit_isa isa;
	const char *name;
	const struct rejit_target *target;
	u32 needs;			/* features that it cannot do without */
	bool (*shunned)(void);		/* optional: not the default on this CPU */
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
 * @scrubs: whether the stock JIT made this classic filter scrub the branch history;
 *	NULL if it never does
 */
struct rejit_arch {
	const struct rejit_isa_desc *isas;
	const struct rejit_feature_desc *features;
	u32 trap;
	bool patchable;
	bool (*scrubs)(const void *image, u32 size);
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

/*
 * Makes this CPU fetch anew a word of text that was written through @alias. Interrupts
 * are off, and @address may no longer be mapped.
 */
void rejit_arch_sync_word(const void *address, void *alias);

/* Adds to @patch the words that lead the JITed @prog to @target, or says why it cannot. */
const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch);

/* The target of @image's detour, or 0 if it has none. */
unsigned long rejit_arch_follow_detour(const void *image);

/* Runs @image as the stock JIT's @count-th tail call would. */
u32 rejit_arch_resume(const void *ctx, u32 count, const void *image);

/* Describes the JITed function's patch site as it is when idle; false if it is not idle. */
bool rejit_arch_guard(const void *image, struct rejit_guard *guard);

/* For &rejit_arch.scrubs. */
bool rejit_arm64_scrubs(const void *image, u32 size);

#endif /* REJIT_ARCH_H */
