/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_MAPS_H
#define BENCH_MAPS_H

#include "../filters/filter.h"

#include <bpf/bpf_helpers.h>

#include "deployed.h"

#define MAP_SHAPE(kind, key_type, value_type, entries, flags)	\
	__uint(type, BPF_MAP_TYPE_##kind);			\
	__uint(map_flags, flags);				\
	__uint(max_entries, entries);				\
	__uint(key_size, sizeof(key_type));			\
	__uint(value_size, sizeof(value_type))

#define MAP(name, ...)	struct { MAP_SHAPE(__VA_ARGS__); } name SEC(".maps")

static __always_inline void *element(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

#endif /* BENCH_MAPS_H */
