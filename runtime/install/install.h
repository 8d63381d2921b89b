/* SPDX-License-Identifier: GPL-2.0 */
/* Putting translated code into memory and into the place of a program, and taking it out. */
#ifndef REJIT_INSTALL_H
#define REJIT_INSTALL_H

#include "runtime/arch/arch.h"

#define REJIT_OWN_TEXT_SIZE	(REJIT_ARENA_KB * 1024)
#define REJIT_SHARED_SIZE	256
/* Code starts at a random offset into a span of this size. */
#define REJIT_SKEW_SPAN		SZ_4K
/* A quarter of the usual kernel stack; the verifier's own limit is 512. */
#define REJIT_MAX_STACK		(512 * sizeof(long))

/* text.c: memory that is executable, and never writable at that address. */
struct rejit_text {
	unsigned long start;
	u32 size;
	struct bpf_prog *placeholder;	/* whose image it is, if any */
	struct page **pages;		/* if they are ours */
};

/* The part of the module's own text that is kept for code. */
extern const u8 rejit_arena[];
/* A little more of it, for the one function that all translations may share. */
extern const u8 rejit_shared_text[REJIT_SHARED_SIZE];

size_t rejit_text_limit(const char **cause);
int rejit_text_get(struct rejit_text *text, u32 size);
void rejit_text_put(const struct rejit_text *text);
int rejit_text_write(unsigned long address, const u8 *code, u32 size);

/* arena.c */
int rejit_arena_init(void);
void rejit_arena_exit(void);
int rejit_arena_alloc(unsigned long *address, u32 size, u32 skew, bool near_shared);
void rejit_arena_trim(unsigned long address, u32 size, u32 new_size);
void rejit_arena_free(unsigned long address, u32 size);
bool rejit_arena_has(unsigned long address);
void rejit_describe_arena(struct rejit_status *status);

/* target.c: a tuning, resolved against the CPU and the module's parameters. */
struct rejit_choice {
	const struct rejit_target *target;
	enum rejit_isa isa;
	u32 features;
	u32 flags;
};

int rejit_choose_target(const struct rejit_tuning *tuning, struct rejit_choice *choice,
			struct rejit_error *error);
void rejit_describe_target(struct rejit_status *status);

/* code.c */
struct rejit_code {
	struct rejit_choice choice;
	unsigned long address;
	u32 size;
	u32 capacity;		/* that it was compiled for; it keeps only @size */
	u32 stack;
	void *entry;
	size_t peak_memory;
	u64 translate_ns;
};

void rejit_set_place(struct rejit_options *options, unsigned long address, u32 capacity);
int rejit_compile(const struct rejit_source *source, const struct rejit_choice *choice,
		  struct rejit_options *options, struct rejit_image *image,
		  struct rejit_error *error);
struct rejit_code *rejit_code_build(const struct rejit_source *source,
				    const struct rejit_choice *choice, struct rejit_error *error);
void rejit_code_free(struct rejit_code *code);

/* patch.c: a change to the kernel's read-only memory, which can be taken back. */
int rejit_patch_apply(struct rejit_patch *patch);
void rejit_patch_undo(const struct rejit_patch *patch);
void rejit_patch_release(const struct rejit_patch *patch);

/* entry.c */
static inline bool rejit_is_detoured(const struct bpf_prog *prog)
{
	return prog->jited && !bpf_prog_was_classic(prog);
}

unsigned long rejit_follow_detour(const void *image);
int rejit_plan_entry(const struct bpf_prog *prog, const void *entry, struct rejit_patch *patch,
		     struct rejit_error *error);
const void *rejit_destination(const struct bpf_prog *prog);

/* describe.c */
void rejit_describe(const struct rejit_ref *ref, const struct rejit_code *code,
		    struct rejit_info *info);
void rejit_describe_extensions(const struct bpf_prog *prog, struct rejit_info *info);

/* installed.c */
/**
 * struct rejit_deps - what a translation depends on, besides its program
 * @sites: the words that trampolines change. The code checks all but the first, which is
 *	the main function's.
 * @nr_sites: their number
 * @extensions: the accelerated extensions that have replaced its functions
 * @nr_extensions: their number
 */
struct rejit_deps {
	const struct rejit_entry_check *sites;
	u32 nr_sites;
	struct bpf_prog *extensions[REJIT_MAX_MEMBERS];
	u32 nr_extensions;
};

void rejit_install_exit(void);
void rejit_wait_for_runners(void);
int rejit_install(const struct rejit_ref *ref, const struct rejit_deps *deps,
		  struct rejit_code *code, bool temporary, struct rejit_error *error);
int rejit_suspend(const struct bpf_prog *prog);
int rejit_resume(const struct bpf_prog *prog, bool make_permanent, struct rejit_error *error);
unsigned int rejit_retire(enum rejit_kind kind, const struct bpf_prog *prog);
void rejit_free_retired(void);
void rejit_revert(const struct bpf_prog *prog);
void rejit_release_orphans(void);

/* query.c */
struct rejit_snapshot {
	struct rejit_choice choice;
	const void *original;
	u64 dividers[2];	/* if they are not the module's */
	unsigned long address;
	u32 size;
	u32 capacity;
	u8 *code;		/* to be given to rejit_free() */
};

bool rejit_is_permanent(const struct bpf_prog *prog);
unsigned int rejit_nr_accelerated(void);
struct bpf_prog *rejit_get_replacement(const void *image, struct rejit_entry_check *checks,
				       u32 *count);
void rejit_query(const struct rejit_ref *ref, struct rejit_info *info);
struct rejit_info *rejit_query_all(u32 *count);
int rejit_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot);

/* oops.c */
extern struct notifier_block rejit_oops_notifier;
void rejit_log_event(unsigned long address, const char *what);

#endif /* REJIT_INSTALL_H */
