/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Nested calls whose kinds are chosen by constants, which the verifier folds: each choice is
 * another program. This is compiled both for BPF and, as the oracle, into the test.
 * The includer defines "kinds", "total", "elements" and the helpers that are used here.
 */
#ifndef SELFTESTS_CALL_SHAPES_H
#define SELFTESTS_CALL_SHAPES_H

/* Callbacks get this through their context, which is on their caller's stack. */
struct walk {
	__u64 value;
	__u32 step;
};

static __always_inline __u64 mix(__u64 value, __u64 with)
{
	value = (value ^ with) * 0x9e3779b97f4a7c15ULL;
	return value ^ value >> 29;
}

/* Each divisor is 0 now and then. */
static __always_inline __u64 divide(__u64 value)
{
	__u64 wide = value & 3ULL << 33;
	__u32 narrow = value >> 7 & 3;

	return mix(wide ? value / wide : 0, narrow ? (__u32)value / narrow : 0);
}

static __always_inline __u64 update_total(__u64 value)
{
	__u64 before = __sync_fetch_and_add(&total, value);

	__sync_val_compare_and_swap(&total, value & 1 ? before + value : 0, before ^ value);
	return before;
}

/* A level makes two calls of the @next, each of the kind that its constant says. */
#define DEFINE_LEVEL(name, index, next)							\
static __noinline __u64 name##_static(__u64 a, __u32 b, __u64 c, __u32 d, __u64 e)	\
{											\
	return next(mix(mix(a, b), mix(c, d)) + e);					\
}											\
											\
__noinline int name##_global(__u64 value)						\
{											\
	return next(value);								\
}											\
											\
static long name##_iteration(__u32 i, struct walk *walk)				\
{											\
	walk->value = next(mix(walk->value, i + walk->step));				\
	return walk->value % 8 ? 0 : 1;							\
}											\
											\
static long name##_element(void *map, __u32 *key, __u64 *element, struct walk *walk)	\
{											\
	*element += walk->step;								\
	walk->value = next(mix(walk->value, *key) + *element);				\
	return walk->value % 8 ? 0 : 1;							\
}											\
											\
static __always_inline __u64 name##_call(enum call_kind kind, __u64 value)		\
{											\
	struct walk walk = { value, value >> 40 };					\
											\
	switch (kind) {									\
	case CALL_STATIC:								\
		return name##_static(value, value >> 3, ~value, value >> 32, value * 3); \
	case CALL_GLOBAL:								\
		return value ^ (__u32)name##_global(value);				\
	case CALL_INLINED_LOOP:								\
		value += bpf_loop(value % 4, name##_iteration, &walk, 0);		\
		return value ^ walk.value;						\
	case CALL_HELPER_LOOP:								\
		value += bpf_loop(value % 4, name##_iteration, &walk, loop_flags);	\
		return value ^ walk.value;						\
	case CALL_EACH_ELEMENT:								\
		value += bpf_for_each_map_elem(&elements, name##_element, &walk, 0);	\
		return value ^ walk.value;						\
	case CALL_ATOMICS:								\
		return mix(value, update_total(value));					\
	default:									\
		return divide(value);							\
	}										\
}											\
											\
static __always_inline __u64 name(__u64 value)						\
{											\
	return name##_call(kinds[2 * (index) + 1], name##_call(kinds[2 * (index)], value)); \
}

DEFINE_LEVEL(inner, 2, divide)
DEFINE_LEVEL(middle, 1, inner)
DEFINE_LEVEL(outer, 0, middle)

/* Rewrites the frame's addresses, by the IPv4 header's and the ports. */
static __always_inline int handle_frame(__u8 *frame)
{
	__u64 addresses, value;
	__u32 ports;

	__builtin_memcpy(&addresses, frame + 26, sizeof(addresses));
	__builtin_memcpy(&ports, frame + 34, sizeof(ports));
	value = update_total(outer(mix(addresses, ports)));
	__builtin_memcpy(frame, &value, sizeof(value));
	return value % 2 ? XDP_PASS : XDP_DROP;
}

#endif /* SELFTESTS_CALL_SHAPES_H */
