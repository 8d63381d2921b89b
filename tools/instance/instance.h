/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An instance is a private copy of a program or a classic filter: it is attached to nothing
 * that carries traffic, and its maps are its own. The command, the benchmark and the tests all
 * load, accelerate, run and compare programs through this. Errors are negative errnos.
 */
#ifndef TOOLS_INSTANCE_H
#define TOOLS_INSTANCE_H

#include <stdbool.h>
#include <stdint.h>
#include <bpf/bpf.h>
#include <linux/filter.h>

#include "tools/ioctl/ioctl.h"

struct bpf_object;
struct bpf_program;

/**
 * struct test_run - runs of a program, or of a socket's classic filter, on one frame
 * @frame: begins with an Ethernet header
 * @size: of @frame
 * @paged: for a classic filter, how many of the last bytes lie outside the skb's linear area
 * @flags: for a program, BPF_F_TEST_*
 * @repeat: 0 means once
 * @out: receives the frame as it is afterwards; may be NULL, or @frame
 * @out_size: the bytes that fit in @out; set to the size of that frame
 * @verdict: set to the result of the last run
 * @ns: set to the time of all the runs. For a program it is a multiple of @repeat.
 */
struct test_run {
	const void *frame;
	__u32 size;
	__u32 paged;
	__u32 flags;
	__u32 repeat;
	void *out;
	__u32 out_size;
	__u32 verdict;
	__u64 ns;
};

/* test_run.c */

int test_run(struct rejit_subject subject, struct test_run *run);
/* The per-CPU values of two instances agree only if all their runs are on one CPU. */
int stay_on_this_cpu(void);

/* instance.c */

struct private_program {
	const char *name;
	struct rejit_subject subject;
	struct rejit_error refusal;
};

struct private_map {
	const char *name;
	int fd;
	bool is_libbpfs;	/* so the object closes it */
	struct bpf_map_info info;
	int user;		/* the descriptor of a program that may have it, or 0 */
};

/* It starts as all zeros. Whatever fails, instance_close() releases what it has by then. */
struct instance {
	struct bpf_object *object;		/* or NULL */
	struct private_program *programs;	/* the one to run, and then its tail-call targets */
	struct private_map *maps;
	__u32 nr_programs;
	__u32 nr_maps;
	/* Hash maps fill the same buckets in each instance. Set it before any map is made. */
	bool fixed_seeds;
};

static inline struct rejit_subject instance_subject(const struct instance *instance)
{
	return instance->programs[0].subject;
}

/* Load @instance->object, which the caller has opened, so as to run @root. */
int instance_load_object(struct instance *instance, const struct bpf_program *root);
int instance_load_filter(struct instance *instance, const struct sock_fprog *filter);
/* Take over a program that the caller has loaded. If @fd is an error, return it. */
int instance_adopt(struct instance *instance, int fd);
/* Make a map that libbpf knows nothing of, and return its descriptor. @name must last. */
int instance_create_map(struct instance *instance, const char *name,
			const struct bpf_map_info *shape);
/* Its two steps. @inner is the descriptor of an inner map, or 0. An error in @fd is returned. */
int instance_new_map(const struct instance *instance, const struct bpf_map_info *shape, int inner);
int instance_adopt_map(struct instance *instance, const char *name, int fd);
/* NULL if there is none. */
const struct private_map *instance_map(const struct instance *instance, const char *name);

/* Try every program. Return the first that was refused, or NULL. */
const struct private_program *instance_accelerate(struct instance *instance,
						  const struct rejit_tuning *tuning);
/* Without this, the module lets go of the programs within seconds of their closing. */
void instance_revert(const struct instance *instance);
void instance_close(struct instance *instance);

/* snapshot.c */

/*
 * The entries of a map at one moment, each a key and then the values of all CPUs, sorted by key.
 * An array's entries of zeros are left out, so that the size follows what has been written.
 */
struct snapshot {
	size_t key_size;
	size_t value_size;
	size_t count;
	__u32 nr_read;		/* also the entries of zeros that had to be read */
	__u8 *entries;
	__u8 *absent;		/* what a key that is left out has: zeros, or NULL */
};

/* A value is NULL where the key is missing. Otherwise they first differ in byte @at. */
struct entry_difference {
	const __u8 *key;
	const __u8 *values[2];
	size_t at;
	size_t next[2];		/* the entries at which to go on */
};

static inline bool is_data_array(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY;
}

/* From one CPU's value to the next one's. */
static inline size_t percpu_stride(const struct bpf_map_info *shape)
{
	return ((size_t)shape->value_size + 7) & ~7;
}

static inline __u8 *snapshot_key(const struct snapshot *snapshot, size_t index)
{
	return snapshot->entries + index * (snapshot->key_size + snapshot->value_size);
}

static inline __u8 *snapshot_value(const struct snapshot *snapshot, size_t index)
{
	return snapshot_key(snapshot, index) + snapshot->key_size;
}

/* As the system call has it, for all CPUs. It is 0 for a map that holds no plain data. */
size_t map_value_size(const struct private_map *map);

/* That of a new map. Free @snapshot even if this fails. */
int snapshot_init(struct snapshot *snapshot, const struct bpf_map_info *shape);
/* Append an entry, unless its absence says the same. */
int snapshot_add(struct snapshot *snapshot, const void *key, const void *value);
/* Of entries with one key, only one is kept. */
void snapshot_sort(struct snapshot *snapshot);
/* Both are of maps with one definition. @difference points into them. */
bool snapshots_differ(const struct snapshot *a, const struct snapshot *b,
		      struct entry_difference *difference);
/* Find the next after @difference or, if that is all zeros, the first. */
bool snapshots_differ_again(const struct snapshot *a, const struct snapshot *b,
			    struct entry_difference *difference);
void snapshot_free(struct snapshot *snapshot);

/* transfer.c: between maps and snapshots. Free a snapshot even if it could not be taken. */

/* @value is padded with zeros, and given to every CPU if the map is per CPU. */
int map_set(const struct private_map *map, const void *key, const void *value, size_t size);
/* Read at most @limit entries, and none of a map that holds no plain data. */
int snapshot_take(struct snapshot *snapshot, const struct private_map *map, __u32 limit);
/* Read a map whose values name kernel objects, such as maps or interfaces. */
int snapshot_take_references(struct snapshot *snapshot, const struct private_map *map);
/*
 * Make a map that holds @from hold @to. Unless it is an array, no key is deleted. This goes on
 * past an entry that the kernel refuses, and returns the number of those, with the cause in errno.
 */
long snapshot_write(int fd, const struct snapshot *from, const struct snapshot *to);

#endif /* TOOLS_INSTANCE_H */
