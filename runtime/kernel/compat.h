/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between the kernel series that the module knows. Stable trees
 * take backports, so a feature is tested for wherever a macro reveals it, and
 * the importer checks each of these facts against the program at hand.
 */
#ifndef REJIT_COMPAT_H
#define REJIT_COMPAT_H

#include <linux/version.h>

#define REJIT_SERIES(major, minor)	((major) * 100 + (minor))
#define REJIT_KERNEL	REJIT_SERIES(LINUX_VERSION_MAJOR, LINUX_VERSION_PATCHLEVEL)

#define REJIT_KNOWN_SERIES	"6.1, 6.12 and 7.3"
#define REJIT_KERNEL_IS_KNOWN	(REJIT_KERNEL == REJIT_SERIES(6, 1) ||	\
				 REJIT_KERNEL == REJIT_SERIES(6, 12) ||	\
				 REJIT_KERNEL == REJIT_SERIES(7, 3))

#define REJIT_SINCE_6_12	(REJIT_KERNEL >= REJIT_SERIES(6, 12))
#define REJIT_SINCE_7_3		(REJIT_KERNEL >= REJIT_SERIES(7, 3))

/* The verifier leaves the IDs of three helpers in place, for the JIT to expand. */
#define REJIT_KERNEL_KEEPS_HELPER_IDS					\
	((IS_ENABLED(CONFIG_ARM64) && REJIT_SINCE_6_12) ||		\
	 (IS_ENABLED(CONFIG_S390) && REJIT_SINCE_7_3))

/* A kfunc call holds the function's offset, not a key to the verifier's own table. */
#define REJIT_KERNEL_RESOLVES_KFUNCS	IS_ENABLED(CONFIG_ARM64)

/* The arm64 JIT counts tail calls through a pointer, and so has a shorter prologue. */
#define REJIT_KERNEL_COUNTS_BY_POINTER	REJIT_SINCE_6_12

/* It copies a register with ORR, not with ADD. */
#define REJIT_KERNEL_MOVES_BY_ORR	REJIT_SINCE_7_3

/* It packs many images into a page. */
#define REJIT_KERNEL_PACKS_IMAGES	REJIT_SINCE_6_12

/* A tail call that finds its slot empty counts towards the limit all the same. */
#define REJIT_INTERPRETER_COUNTS_EMPTY	(!REJIT_SINCE_7_3)
#define REJIT_JIT_COUNTS_EMPTY						\
	(IS_ENABLED(CONFIG_ARM) || !(IS_ENABLED(CONFIG_ARM64) ? REJIT_SINCE_6_12 : REJIT_SINCE_7_3))

/* The s390 JIT starts each function with a patch site. */
#define REJIT_KERNEL_PATCHES_S390	REJIT_SINCE_6_12

/* NOSPEC stands against Spectre v1, and the arm64 JIT emits a barrier for it. */
#define REJIT_KERNEL_NEEDS_NOSPEC	REJIT_SINCE_7_3

/* A hash map's key is hashed by words if it is made of them. See also hash_layout.c. */
#define REJIT_KERNEL_HASHES_WORDS	REJIT_SINCE_6_12

/* Calls through bpf_func are checked against a type hash in front of the code. */
#define REJIT_KERNEL_CHECKS_CFI		(IS_ENABLED(CONFIG_CFI) && !IS_ENABLED(CONFIG_ARM))

/* A subprogram call has its distance in imm and its detail in off, not the reverse. */
#ifdef __bpf_call_base_args
#define REJIT_KERNEL_CALLS_BY_IMM	false
#else
#define REJIT_KERNEL_CALLS_BY_IMM	true
#endif

#if REJIT_KERNEL >= REJIT_SERIES(6, 4)
#define REJIT_PROG_TYPE_NETFILTER	BPF_PROG_TYPE_NETFILTER
#else
#define REJIT_PROG_TYPE_NETFILTER	(BPF_PROG_TYPE_SYSCALL + 1)
#endif

#if REJIT_SINCE_6_12
#define rejit_lowcore()			get_lowcore()
#else
#define rejit_lowcore()			(&S390_lowcore)
#endif

#if REJIT_KERNEL >= REJIT_SERIES(6, 13)
#define EXPORT_SYMBOL_REJIT(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, "REJIT")
#define REJIT_IMPORT_NS()		MODULE_IMPORT_NS("REJIT")
#else
#define EXPORT_SYMBOL_REJIT(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, REJIT)
#define REJIT_IMPORT_NS()		MODULE_IMPORT_NS(REJIT)
#endif

/* The JITed subprograms, with any that the verifier has added. */
static inline u32 rejit_nr_functions(const struct bpf_prog_aux *aux)
{
#if REJIT_SINCE_6_12
	return aux->real_func_cnt;
#else
	return aux->func_cnt;
#endif
}

/* What the bpf() system call does for a new map whose values have no special field. */
static inline void rejit_finish_map(struct bpf_map *map, const struct bpf_map_ops *ops)
{
	map->ops = ops;
#if REJIT_KERNEL == REJIT_SERIES(6, 1)
	map->spin_lock_off = -EINVAL;
	map->timer_off = -EINVAL;
#endif
}

/* What the program relies on that its instructions do not show, or NULL. */
static inline const char *rejit_hidden_dependency(const struct bpf_prog *prog)
{
#if REJIT_SINCE_7_3
	if (prog->aux->jits_use_priv_stack)
		return "a private stack";
#endif
#if REJIT_SINCE_6_12
	if (prog->aux->arena)
		return "a BPF arena";
	/* The verifier adds a subprogram that returns the cookie, unless it is given one. */
	if (prog->aux->exception_boundary && prog->aux->real_func_cnt != prog->aux->func_cnt + 1)
		return "an exception callback of its own";
	if (prog->aux->exception_boundary && !IS_ENABLED(CONFIG_KALLSYMS))
		return "bpf_throw(), which only CONFIG_KALLSYMS can identify";
	if (prog->sleepable)
		return "sleeping";
#elif REJIT_KERNEL_IS_KNOWN
	if (prog->aux->sleepable)
		return "sleeping";
#endif
	return NULL;
}

#endif /* REJIT_COMPAT_H */
