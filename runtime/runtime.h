/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the runtime offer each other, from the bottom up. */
#ifndef REJIT_RUNTIME_H
#define REJIT_RUNTIME_H

#include "runtime/export.h"
#include "translate/translate.h"

#define REJIT_ARENA_SIZE	(REJIT_ARENA_KB * 1024)
#define REJIT_ANNEX_SIZE	256
/* Code starts at a random offset into a span of this size. */
#define REJIT_SKEW_SPAN		SZ_4K
#define REJIT_MAX_MEMORY	SZ_64M
/* A quarter of the usual kernel stack; the verifier's own limit is 512. */
#define REJIT_MAX_STACK		(512 * sizeof(long))

extern const char rejit_version[];

/* memory.c, besides rejit_zalloc() and rejit_free() */
void *rejit_map_writable(struct page **pages, unsigned int nr_pages);
void rejit_unmap_writable(void *alias);
struct page *rejit_hold_page(const void *address);
void rejit_release_page(struct page *page);
unsigned int rejit_nr_allocations(void);
size_t rejit_memory_limit(void);

/* refusal.c */
__printf(4, 5) int rejit_reject(struct rejit_error *error, int err, u32 insn, const char *fmt, ...);
int rejit_no_memory(struct rejit_error *error);
int rejit_scarce_memory(struct rejit_error *error, size_t limit);

/* arena.c */
extern const u8 rejit_arena[];
/* A little text outside the pool, for the one function that all translations may share. */
extern const u8 rejit_annex[REJIT_ANNEX_SIZE];

int rejit_arena_init(void);
void rejit_arena_exit(void);
unsigned long rejit_arena_alloc(u32 size, u32 skew);
int rejit_arena_write(unsigned long address, const u8 *code, u32 size);
void rejit_arena_free(unsigned long address, u32 size);
u32 rejit_arena_used(void);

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
	u32 stack;
	void *entry;
	size_t peak_memory;
	u64 translate_ns;
};

int rejit_compile(const struct rejit_source *source, const struct rejit_choice *choice,
		  struct rejit_options *options, struct rejit_image *image,
		  struct rejit_error *error);
struct rejit_code *rejit_code_build(const struct rejit_source *source,
				    const struct rejit_choice *choice, bool wide_result,
				    struct rejit_error *error);

/* patch.c: a change to the kernel's read-only memory, which can be taken back. */
#define REJIT_PATCH_WORDS	5

/**
 * struct rejit_patch - some words of a JITed image, or one pointer
 * @is_text: the words are aligned u32s of code; otherwise there is one unsigned long
 * @nr_words: their number
 * @nr_lasting: so many of the first are never taken back. They fill spare room, and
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

int rejit_patch_apply(struct rejit_patch *patch);
void rejit_patch_undo(const struct rejit_patch *patch);
void rejit_patch_release(const struct rejit_patch *patch);

/* probe.c */
struct bpf_prog *rejit_probe_identity(bool jit);

/* entry.c */
bool rejit_is_detoured(const struct bpf_prog *prog);
int rejit_plan_entry(const struct bpf_prog *prog, const void *entry, struct rejit_patch *patch,
		     struct rejit_error *error);
const void *rejit_destination(const struct bpf_prog *prog);

/* harden.c */
int rejit_jit_harden(void);
void rejit_harden_exit(void);

/* hold.c: a program that cannot be freed under us. */
enum rejit_hold_kind {
	REJIT_HOLD_PROG,	/* by a reference to it */
	REJIT_HOLD_FILTER,	/* classic, so by a reference to its sk_filter */
	REJIT_HOLD_CALLER,	/* by the promise of another module */
};

struct rejit_hold {
	enum rejit_hold_kind kind;
	struct bpf_prog *prog;
	struct sk_filter *filter;
	u64 socket_inode;
	u64 cookie;		/* see &rejit_info.cookie */
	bool unprivileged;	/* whoever opened the socket lacked CAP_SYS_ADMIN */
};

int rejit_hold_get(struct rejit_hold *hold, const struct rejit_subject *subject,
		   struct rejit_error *error);
void rejit_hold_put(struct rejit_hold *hold);
void rejit_filter_put(struct sk_filter *filter);

/* refusal.c, again */
void rejit_remember(const struct rejit_hold *hold, const struct rejit_error *error);
void rejit_recall(const struct rejit_hold *hold, struct rejit_error *error);

/* describe.c */
void rejit_describe(const struct rejit_hold *hold, const struct rejit_code *code,
		    struct rejit_info *info);

/* policy.c */
int rejit_check_policy(const struct rejit_hold *hold, u32 flags, struct rejit_error *error);

/* hash.c */
int rejit_describe_hash(const struct bpf_map *map, struct rejit_map *shape);
void rejit_describe_inline_hash(struct rejit_status *status);

/* import.c */
struct rejit_source *rejit_import(const struct bpf_prog *prog, const void *original, u32 flags,
				  struct rejit_error *error);
void rejit_import_free(struct rejit_source *source);

/* hooks.c */
const struct rejit_guard *rejit_hook_sites(const struct rejit_source *source, u32 *count);
bool rejit_guards_hold(const struct rejit_guard *guards, u32 nr_guards);

/* swap.c */
struct rejit_snapshot {
	struct rejit_choice choice;
	const void *original;
	unsigned long address;
	u32 size;
	u8 *code;		/* to be given to rejit_free() */
};

void rejit_swap_init(void);
void rejit_swap_exit(void);
int rejit_swap(const struct rejit_hold *hold, const struct rejit_source *source,
	       struct rejit_code *code, struct rejit_error *error);
unsigned int rejit_revert(const struct bpf_prog *prog);
unsigned int rejit_revert_all(void);
void rejit_release_orphans(void);
void rejit_query(const struct rejit_hold *hold, struct rejit_info *info);
struct rejit_info *rejit_query_all(u32 *count);
unsigned int rejit_nr_swapped(void);
int rejit_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot);

/* accelerate.c */
extern struct mutex rejit_translate_lock;

int rejit_accelerate(const struct rejit_hold *hold, const struct rejit_tuning *tuning,
		     struct rejit_error *error);

/* dump.c */
int rejit_dump(const struct rejit_hold *hold, struct rejit_dump *request);

/* run.c */
int rejit_run(const struct rejit_hold *hold, struct rejit_run *request);

/* device.c */
int rejit_device_init(void);
void rejit_device_exit(void);
bool rejit_may_see_addresses(void);

#endif /* REJIT_RUNTIME_H */
