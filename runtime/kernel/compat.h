/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between kernels, as far as their headers show it. Stable and vendor trees
 * take backports, so no version number is asked: probed.h comes from probes.in.
 */
#ifndef REJIT_COMPAT_H
#define REJIT_COMPAT_H

#include <linux/sched/user.h>

#include <probed.h>

#define REJIT_HAS(name)		IS_BUILTIN(REJIT_HAVE_##name)

/* Why this series is refused, or NULL. */
#ifndef REJIT_UNREVIEWED
#define REJIT_UNREVIEWED	((const char *)NULL)
#endif

/* Numbers of the user-space ABI that older headers lack. */
#define REJIT_PROG_TYPE_SYSCALL		31
#define REJIT_PROG_TYPE_NETFILTER	32
#define REJIT_PSEUDO_KFUNC_CALL		2
#define REJIT_PSEUDO_FUNC		4
#define REJIT_FUNC_GET_CURRENT_TASK_BTF	158

/* A subprogram call has its distance in imm and its detail in off, not the reverse. */
#ifdef __bpf_call_base_args
#define REJIT_KERNEL_CALLS_BY_IMM	false
#else
#define REJIT_KERNEL_CALLS_BY_IMM	true
#endif

/* A map's operations return an int, which a direct call from BPF does not extend. */
#define REJIT_MAP_OPS_RETURN_INT \
	(sizeof(((struct bpf_map_ops *)NULL)->map_delete_elem(NULL, NULL)) < sizeof(long))

/* A call through bpf_func may check a hash of its type, this far in front of the code. */
#if REJIT_HAS(CFI_HASH) && !defined(CONFIG_ARM)
#include <linux/cfi.h>
#define REJIT_CFI_OFFSET	cfi_get_offset()
#else
#define REJIT_CFI_OFFSET	0
#define cfi_get_func_hash(function)	((void)(function), 0)
#endif

/* A 32-bit ARM kernel that has neither member keeps no pointer to the task in a register. */
#if REJIT_HAS(THREAD_INFO_CPU)
#define REJIT_TASK_CPU		offsetof(struct task_struct, thread_info.cpu)
#elif REJIT_HAS(TASK_CPU)
#define REJIT_TASK_CPU		offsetof(struct task_struct, cpu)
#else
#define REJIT_TASK_CPU		0
#endif

#if REJIT_HAS(IMAGE_PAGES)
#define rejit_image_size(header)	((header)->pages * PAGE_SIZE)
#else
#define rejit_image_size(header)	((header)->size)
#endif

#if REJIT_HAS(PROG_STATS)
#define rejit_stats_of(prog)		((prog)->stats)
#else
#define rejit_stats_of(prog)		((prog)->aux->stats)
#endif

/* Older names. */
#if !REJIT_HAS(PROG_RUN)
#define bpf_prog_run			BPF_PROG_RUN
#endif
#if !REJIT_HAS(OPEN_IN_MOUNT)
#define file_open_root_mnt(mount, ...)	file_open_root((mount)->mnt_root, mount, __VA_ARGS__)
#endif
#if !REJIT_HAS(LOCKDOWN_READ_KERNEL)
#define LOCKDOWN_BPF_READ_KERNEL	LOCKDOWN_BPF_READ
#endif
#if !REJIT_HAS(CACHES_TO_POU)
#define caches_clean_inval_pou		__flush_icache_range
#define icache_inval_all_pou		__flush_icache_all
#endif
#if !REJIT_HAS(GET_LOWCORE)
#define get_lowcore()			(&S390_lowcore)
#endif

/* The JITed subprograms, with any that the verifier has added. */
static inline u32 rejit_nr_functions(const struct bpf_prog_aux *aux)
{
#if REJIT_HAS(EXCEPTIONS)
	return aux->real_func_cnt;
#else
	return aux->func_cnt;
#endif
}

/* Whether bpf_jit_harden applied to the loader, as far as the kernel keeps a record of that. */
static inline bool rejit_wants_blinding(const struct bpf_prog *prog)
{
#if REJIT_HAS(BLINDING_REQUESTED)
	return prog->blinding_requested || prog->blinded;
#else
	return prog->aux->func_cnt ? prog->aux->func[0]->blinded : prog->blinded;
#endif
}

/* Whether user space may have the map's memory mapped for writing. */
static inline bool rejit_map_has_writers(const struct bpf_map *map)
{
#if REJIT_HAS(MAP_WRITERS)
	return atomic64_read(&map->writecnt);
#else
	return true;
#endif
}

/* Whether it is a program array, and the first program that used it was interpreted. */
static inline bool rejit_holds_interpreted(const struct bpf_map *map)
{
	if (map->map_type != BPF_MAP_TYPE_PROG_ARRAY)
		return false;
#if REJIT_HAS(MAP_OWNER_POINTER)
	return READ_ONCE(map->owner) && !map->owner->jited;
#elif REJIT_HAS(MAP_OWNER)
	return map->owner.type && !map->owner.jited;
#elif REJIT_HAS(ARRAY_OWNER)
	return container_of(map, struct bpf_array, map)->aux->owner.type &&
	       !container_of(map, struct bpf_array, map)->aux->owner.jited;
#else
	return false;
#endif
}

/* What the bpf() system call does for a new map whose values have no special field. */
static inline void rejit_finish_map(struct bpf_map *map, const struct bpf_map_ops *ops)
{
	map->ops = ops;
#if REJIT_HAS(MAP_LOCK_OFFSET)
	map->spin_lock_off = -EINVAL;
#endif
#if REJIT_HAS(MAP_TIMER_OFFSET)
	map->timer_off = -EINVAL;
#endif
}

/* And what it does to free one that this task has made. */
static inline void rejit_free_map(struct bpf_map *map)
{
#if REJIT_HAS(MAP_MEMLOCK)
	atomic_long_sub(map->memory.pages, &map->memory.user->locked_vm);
	/* The task holds another reference. */
	refcount_dec(&map->memory.user->__count);
#endif
	/* Freeing sleeps, and before it had a count of its own, migrate_disable() forbade that. */
	if (REJIT_HAS(MIGRATE_DISABLE))
		migrate_disable();
	map->ops->map_free(map);
	if (REJIT_HAS(MIGRATE_DISABLE))
		migrate_enable();
}

/* What the program relies on that its instructions do not show, or NULL. */
static inline const char *rejit_hidden_dependency(const struct bpf_prog *prog)
{
#if REJIT_HAS(PRIVATE_STACK)
	if (prog->aux->jits_use_priv_stack)
		return "a private stack";
#endif
#if REJIT_HAS(ARENA)
	if (prog->aux->arena)
		return "a BPF arena";
#endif
#if REJIT_HAS(EXCEPTIONS)
	/* The verifier adds a subprogram that returns the cookie, unless it is given one. */
	if (prog->aux->exception_boundary && prog->aux->real_func_cnt != prog->aux->func_cnt + 1)
		return "an exception callback of its own";
	if (prog->aux->exception_boundary && !IS_ENABLED(CONFIG_KALLSYMS))
		return "bpf_throw(), which only CONFIG_KALLSYMS can identify";
#endif
#if REJIT_HAS(PROG_SLEEPABLE)
	return prog->sleepable ? "sleeping" : NULL;
#else
	return prog->aux->sleepable ? "sleeping" : NULL;
#endif
}

#endif /* REJIT_COMPAT_H */
