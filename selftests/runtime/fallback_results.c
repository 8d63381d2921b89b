// SPDX-License-Identifier: GPL-2.0
/*
 * Generated programs with callbacks, subprograms, atomics and chains of tail calls give the
 * results of a model in C. On arm64 this runs the stock JIT, and so checks the model.
 * SEEDS is how many programs, and how many chains, are generated.
 */
#include <stdlib.h>
#include <linux/if_ether.h>

#include "fallback_support.h"
#include "lib/harness.h"

#undef __always_inline
#define __always_inline	inline
#define __noinline
#include "fallback.h"

#define NR_FRAMES	24
#define MAX_TAIL_CALLS	33
#define EMPTY		(-1)

/* The model's copies of the program's data, and of its helpers. */
static __u8 kinds[NR_CALLS];
static __u64 total, elements[NR_ELEMENTS];
static const __u32 loop_flags;

#define bpf_loop(count, callback, walk, flags) ({				\
	__u32 limit_ = (count), i_ = (flags);					\
										\
	while (i_ < limit_ && !callback(i_++, walk))				\
		;								\
	i_;									\
})

#define bpf_for_each_map_elem(map, callback, walk, flags) ({			\
	__u32 i_ = (flags), key_;						\
										\
	do {									\
		key_ = i_++;							\
	} while (!callback(map, &key_, &elements[key_], walk) && i_ < NR_ELEMENTS); \
	i_;									\
})

#include "call_shapes.h"

static unsigned int nr_seeds(void)
{
	return atoi(getenv("SEEDS") ?: "14");
}

FIXTURE(results) { };

FIXTURE_SETUP(results)
{
	NEED(fallback_missing());
}

FIXTURE_TEARDOWN(results)
{
	settings_restore();
}

/* A UDP datagram over IPv4, with random addresses and ports. */
static struct packet random_packet(void)
{
	struct packet packet = {
		64, { [12] = 0x08, [14] = 0x45, [17] = 50, [22] = 64, [23] = 17 }
	};

	for (unsigned int i = 26; i < 38; i++)
		packet.data[i] = random();
	return packet;
}

/* The first seeds put each kind at the top, and the rest is random. */
static struct bpf_object *open_shape(unsigned int seed)
{
	struct bpf_object *object = object_open("call_shapes", NULL);

	srandom(seed);
	for (unsigned int i = 0; i < NR_CALLS; i++)
		kinds[i] = (i ? random() : seed) % NR_CALL_KINDS;
	total = 0;
	memset(elements, 0, sizeof(elements));
	bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), kinds,
				   sizeof(kinds));
	return object;
}

TEST_F_TIMEOUT(results, calls_of_each_kind_nest, 3600)
{
	for (unsigned int seed = 0; seed < nr_seeds(); seed++) {
		struct bpf_object *object = open_shape(seed);
		int prog, map;
		__u32 verdict;
		__u64 value;

		ASSERT_EQ(0, object_load(object)) TH_LOG("seed %u", seed);
		prog = object_prog(object, "shaped");
		ASSERT_TRUE(is_compiled(prog));
		for (unsigned int i = 0; i < NR_FRAMES; i++) {
			struct packet packet = random_packet(), wanted = packet;

			ASSERT_EQ(0, prog_run(prog, &packet, &verdict));
			ASSERT_EQ(handle_frame(wanted.data), verdict) TH_LOG("seed %u", seed);
			ASSERT_EQ(0, memcmp(&wanted, &packet, sizeof(packet)))
				TH_LOG("seed %u", seed);
		}
		ASSERT_EQ(0, access_globals(object, &value, sizeof(value), false));
		ASSERT_EQ(total, value);
		map = bpf_object__find_map_fd_by_name(object, "elements");
		for (__u32 key = 0; key < NR_ELEMENTS; key++) {
			ASSERT_EQ(0, bpf_map_lookup_elem(map, &key, &value));
			ASSERT_EQ(elements[key], value);
		}
		bpf_object__close(object);
	}
}

TEST_F(results, a_timer_expires_again_and_again)
{
	struct bpf_object *object = object_open("timers", NULL);
	int prog;

	ASSERT_EQ(0, object_load(object));
	prog = object_prog(object, "start_timer");
	ASSERT_TRUE(is_compiled(prog));
	NEED(timers_missing(prog));
	ASSERT_EQ(XDP_PASS, verdict_of(prog));
	EXPECT_TRUE(EVENTUALLY(expiries_of(object) >= 3));
	bpf_object__close(object);
}

/**
 * struct chain - the model of one run
 * @slots: an &enum link in each, or %EMPTY
 * @trace: as the programs keep it
 * @count: of the tail calls that were tried
 * @unseen: how many of the last of those the stock JIT has made. On 32-bit ARM it keeps its
 *	count in its frame, where a caller that it returns to cannot read it.
 */
struct chain {
	int slots[2 * NR_LINKS];
	struct trace trace;
	__u32 count;
	__u32 unseen;
};

static __u32 run_link(struct chain *chain, enum link link);

static __u32 tail_call(struct chain *chain, enum link from, __u32 slot)
{
	if (chain->count == MAX_TAIL_CALLS)
		return 100 + slot;
	chain->count++;
	chain->unseen += from < LINK_ATOMIC;
	return chain->slots[slot] == EMPTY ? 100 + slot : run_link(chain, chain->slots[slot]);
}

static __u32 nested_call(struct chain *chain, __u32 slot)
{
	__u32 result = tail_call(chain, LINK_CALLS_TWICE, slot);

	chain->count -= HAS_FALLBACK ? chain->unseen : 0;
	chain->unseen = 0;
	return result;
}

static __u32 run_link(struct chain *chain, enum link link)
{
	__u32 first;

	trace_run(&chain->trace, link);
	if (link >= LINK_ATOMIC)
		chain->unseen = 0;
	if (link == LINK_END)
		return 7;
	if (link != LINK_CALLS_TWICE)
		return tail_call(chain, link, 2 * link);
	first = nested_call(chain, 2 * link);
	return first * 3 + nested_call(chain, 2 * link + 1);
}

static struct bpf_object *load_links(int links[LINK_DEEP + 1])
{
	struct bpf_object *object = object_open("chains", NULL);
	char name[16];

	if (object_load(object))
		return NULL;
	for (enum link link = 0; link <= LINK_DEEP; link++) {
		snprintf(name, sizeof(name), "link_%u", link);
		links[link] = object_prog(object, name);
	}
	return object;
}

static int set_slot(struct bpf_object *object, __u32 slot, const int *prog)
{
	int map = bpf_object__find_map_fd_by_name(object, "slots");

	bpf_map_delete_elem(map, &slot);
	return prog ? bpf_map_update_elem(map, &slot, prog, BPF_ANY) : 0;
}

TEST_F_TIMEOUT(results, mixed_chains_end_at_the_limit, 3600)
{
	unsigned int nr_at_limit = 0;
	int links[LINK_DEEP + 1];
	struct bpf_object *object = load_links(links);

	ASSERT_NE(NULL, object);
	for (enum link link = LINK_ATOMIC; link < NR_LINKS; link++)
		ASSERT_TRUE(is_compiled(links[link]));
	ASSERT_EQ(REJIT_STATE_STOCK_JIT, prog_info(links[LINK_STOCK]).state);
	if (HAS_FALLBACK)
		ASSERT_OK(prog_accelerate(links[LINK_ACCELERATED], 0));

	for (unsigned int seed = 0; seed < 30 * nr_seeds(); seed++) {
		enum link root = seed % NR_LINKS;
		struct chain chain = { };
		struct trace trace = { };
		__u32 wanted;

		srandom(seed);
		for (__u32 slot = 0; slot < 2 * NR_LINKS; slot++) {
			/* Other JITs differ on whether an empty slot counts. */
			int link = random() % 16 || !HAS_FALLBACK ? random() % NR_LINKS : EMPTY;

			chain.slots[slot] = link;
			ASSERT_EQ(0, set_slot(object, slot, link == EMPTY ? NULL : &links[link]));
		}
		wanted = run_link(&chain, root);
		nr_at_limit += chain.trace.runs > MAX_TAIL_CALLS;
		ASSERT_EQ(0, access_globals(object, &trace, sizeof(trace), true));
		ASSERT_EQ(wanted, (__u32)verdict_of(links[root])) TH_LOG("seed %u", seed);
		ASSERT_EQ(0, access_globals(object, &trace, sizeof(trace), false));
		ASSERT_EQ(chain.trace.runs, trace.runs) TH_LOG("seed %u", seed);
		ASSERT_EQ(chain.trace.hash, trace.hash) TH_LOG("seed %u", seed);
	}
	EXPECT_LT(nr_seeds(), nr_at_limit);
	bpf_object__close(object);
}

#ifdef __arm__
TEST_F(results, an_accelerated_target_runs_its_translation)
{
	int links[LINK_DEEP + 1];
	struct bpf_object *object = load_links(links);

	ASSERT_NE(NULL, object);
	ASSERT_OK(prog_accelerate(links[LINK_ACCELERATED], 0));
	ASSERT_EQ(0, set_slot(object, 2 * LINK_ATOMIC, &links[LINK_ACCELERATED]));
	ASSERT_EQ(0, set_slot(object, 2 * LINK_ACCELERATED, &links[LINK_ATOMIC]));
	EXPECT_LT(0, samples_in(links[LINK_ATOMIC], links[LINK_ACCELERATED]));
	bpf_object__close(object);
}

/* 33 of these frames are more than the whole of a kernel stack. */
TEST_F(results, a_deep_chain_ends_before_the_stack_does)
{
	int links[LINK_DEEP + 1];
	struct bpf_object *object = load_links(links);
	struct trace trace;

	ASSERT_NE(NULL, object);
	ASSERT_TRUE(is_compiled(links[LINK_DEEP]));
	ASSERT_EQ(0, set_slot(object, 2 * LINK_DEEP, &links[LINK_DEEP]));
	ASSERT_LE(0, verdict_of(links[LINK_DEEP]));
	ASSERT_EQ(0, access_globals(object, &trace, sizeof(trace), false));
	EXPECT_LT(8, trace.runs);
	EXPECT_GT(1 + MAX_TAIL_CALLS, trace.runs);
	bpf_object__close(object);
}
#endif

TEST_HARNESS_MAIN
