/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each directory here provides: cpu.c knows the CPU and its caches, jit.c the stock
 * JIT's images, and frame.S that JIT's stack frame.
 */
#ifndef REJIT_ARCH_H
#define REJIT_ARCH_H

#include "runtime/kernel/kernel.h"
#include "translate/target/target.h"

#define REJIT_PATCH_WORDS	5
#define REJIT_EXTENSION_CHECKS	5

/**
 * struct rejit_patch - some words of a JITed image, or one pointer
 * @is_text: the words are aligned u32s of code; otherwise there is one unsigned long
 * @nr_words: their number
 * @nr_lasting: so many of the first are never taken back. They fill spare space, and
 *	a preempted task may be about to use them.
 * @words: where they are and what to write. rejit_patch_apply() adds the rest.
 */
struct rejit_patch {
	bool is_text;
	unsigned int nr_words;
	unsigned int nr_lasting;
	struct rejit_word {
		const void *address;
		unsigned long value;
		unsigned long before;
		struct page *page;
	} words[REJIT_PATCH_WORDS];
};

static inline void rejit_patch_add(struct rejit_patch *patch, const void *address,
				   unsigned long value)
{
	patch->words[patch->nr_words++] = (struct rejit_word) { address, value };
}

struct rejit_isa_desc {
	enum rejit_isa isa;
	const struct rejit_target *target;
	u32 needs;			/* features that it cannot do without */
	bool (*avoid)(void);		/* optional: not the default on this CPU */
};

/**
 * struct rejit_arch - the fixed facts of an architecture
 * @isas: its instruction sets, best first, ended by one without a target
 * @optional: the features without which code is still right, and as safe
 * @refusal: optional. Why this machine cannot be served, or NULL.
 * @percpu_offset_at: optional; see &struct rejit_layout
 * @current_task_at: likewise
 * @trap: a word that faults wherever, and in whatever mode, it is entered
 * @scrubs: whether the stock JIT made this classic filter scrub the branch history;
 *	NULL if it never does
 * @replacement: the image that freplace has put in the place of the function at @image, or
 *	NULL. Adds at most %REJIT_EXTENSION_CHECKS checks, which show in turn that it is still
 *	there, still has its detour, and has no trampoline. Needs the RCU lock. NULL where
 *	extensions are refused.
 * @find_kfunc: fills in the address and the arguments of the kfunc that is called @at, or
 *	returns a negative errno. NULL where the call holds an offset, as for a helper.
 * @text: the protection of code, where vmap() can give it
 */
struct rejit_arch {
	const struct rejit_isa_desc *isas;
	u32 optional;
	const char *(*refusal)(void);
	unsigned long (*percpu_offset_at)(void);
	unsigned long (*current_task_at)(void);
	u32 trap;
	bool (*scrubs)(const void *image, u32 size);
	const void *(*replacement)(const void *image, struct rejit_entry_check *checks, u32 *count);
	int (*find_kfunc)(const struct bpf_prog *prog, u32 at, struct rejit_helper *helper);
	pgprot_t (*text)(void);
};

extern const struct rejit_arch rejit_arch;

/* The features that code in @isa can use here, without those in @mask. */
u32 rejit_arch_features(enum rejit_isa isa, u32 mask);

/* Makes every CPU see the instructions just written to this executable range. */
void rejit_arch_publish(unsigned long start, unsigned long end);

/*
 * Makes this CPU fetch anew a word of text that was written through @alias. Interrupts
 * are off, and @address may no longer be mapped.
 */
void rejit_arch_sync_word(const void *address, void *alias);

/* Learns the shape of the stock JIT's images from @probe's. Returns what is wrong, or NULL. */
const char *rejit_arch_study(const struct bpf_prog *probe);

/* Whether that JIT leaves a site for fentry and freplace in each function. */
bool rejit_arch_has_patch_sites(void);

/* Adds to @patch the words that lead the JITed @prog to @target, or says why it cannot. */
const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch);

/* Points @hops at the way from an image to the target of its detour, and returns their number. */
u32 rejit_arch_hops(const struct rejit_hop **hops);

/* Runs @image as the stock JIT's *@count-th tail call would, and counts on if that JIT does. */
u64 rejit_arch_resume(const void *ctx, unsigned long *count, const void *image);

/* Whether in the JITed @prog, a subprogram's tail calls still count once it has returned. */
bool rejit_arch_count_returns(const struct bpf_prog *prog);

/* Describes the JITed function's patch site as it is when idle; false if it is not idle. */
bool rejit_arch_check_site(const void *image, struct rejit_entry_check *check);

/* The stock JIT is known to use no expolines: they can be switched off at boot. */
extern bool rejit_s390_branches_bare;

/* For &struct rejit_arch. */
bool rejit_arm64_scrubs(const void *image, u32 size);
const void *rejit_arm64_replacement(const void *image, struct rejit_entry_check *checks,
				    u32 *count);
int rejit_s390_find_kfunc(const struct bpf_prog *prog, u32 at, struct rejit_helper *helper);

#endif /* REJIT_ARCH_H */
