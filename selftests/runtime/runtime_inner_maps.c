// SPDX-License-Identifier: GPL-2.0
/* Inlined lookups in the maps inside a map of maps, which differ in size and seed. */
#include <sched.h>

#include "lib/harness.h"
#include "support.h"

#define MAX_CPUS	512
#define NR_SLOTS	3
#define EMPTY_SLOT	(NR_SLOTS - 1)
#define SPILL		-24

/* The program reads this, and counts its misses. A trie's key starts at @length. */
static struct shared {
	__u32 slot, length, number, misses;
} *shared;

FIXTURE(inner) {
	int shared;
};

FIXTURE_VARIANT(inner) {
	enum bpf_map_type type;
	__u32 flags;
};

FIXTURE_VARIANT_ADD(inner, hash) { BPF_MAP_TYPE_HASH };
FIXTURE_VARIANT_ADD(inner, lru) { BPF_MAP_TYPE_LRU_HASH };
FIXTURE_VARIANT_ADD(inner, percpu_hash) { BPF_MAP_TYPE_PERCPU_HASH, BPF_F_NO_PREALLOC };
FIXTURE_VARIANT_ADD(inner, array) { BPF_MAP_TYPE_ARRAY, BPF_F_INNER_MAP };
FIXTURE_VARIANT_ADD(inner, trie) { BPF_MAP_TYPE_LPM_TRIE, BPF_F_NO_PREALLOC };

typedef FIXTURE_VARIANT(inner) inner_kind;

FIXTURE_SETUP(inner)
{
	NEED(rejit_missing());
	ASSERT_EQ(0, setting_change(PARAMETER("inline_hash"), "auto"));
	ASSERT_GE(MAX_CPUS, libbpf_num_possible_cpus());
	self->shared = shared_value(sizeof(*shared), &shared);
	ASSERT_LE(0, self->shared);
	shared->length = 32;
}

FIXTURE_TEARDOWN(inner)
{
	settings_restore();
}

static __u32 key_size(const inner_kind *kind)
{
	return kind->type == BPF_MAP_TYPE_LPM_TRIE ? 8 : 4;
}

/* It has each number below @count, with @base added to that for its value. */
static int create_inner(const inner_kind *kind, __u32 count, __u32 base)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = kind->flags);
	/* An LRU map lends each CPU a share of its elements. */
	__u32 spare = kind->type == BPF_MAP_TYPE_LRU_HASH ? 32 * libbpf_num_possible_cpus() : 1;
	int map = bpf_map_create(kind->type, NULL, key_size(kind), 8, count * spare, &opts);
	static __u64 values[MAX_CPUS];

	for (__u32 key[2] = { 32, 0 }; key[1] < count && map >= 0; key[1]++) {
		for (int cpu = 0; cpu < MAX_CPUS; cpu++)
			values[cpu] = base + key[1];
		if (bpf_map_update_elem(map, key + 2 - key_size(kind) / 4, values, BPF_ANY))
			return -errno;
	}
	return map;
}

static int put_inner(int outer, __u32 slot, int inner)
{
	int err = inner < 0 ? inner : bpf_map_update_elem(outer, &slot, &inner, BPF_ANY);

	close(inner);
	return err;
}

static int create_outer(enum bpf_map_type type, int template)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .inner_map_fd = template);

	return bpf_map_create(type, NULL, sizeof(__u32), sizeof(__u32), NR_SLOTS, &opts);
}

/* With a @fallback, the verifier cannot tell which map the second lookup is in. */
static int load_lookup(const inner_kind *kind, int shared_map, int outer, int fallback)
{
	const int key_end = offsetof(struct shared, number) + sizeof(__u32);

	return LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_MAP_VALUE(BPF_REG_6, shared_map, 0),
		    BPF_LD_MAP_FD(BPF_REG_1, outer), BPF_MOV64_REG(BPF_REG_2, BPF_REG_6),
		    CALL(map_lookup_elem),
		    BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 3),
		    BPF_LD_MAP_FD(BPF_REG_0, fallback < 0 ? outer : fallback),
		    BPF_JMP_A(fallback < 0 ? 9 : 0),
		    BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, SPILL),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, SPILL),
		    BPF_MOV64_REG(BPF_REG_2, BPF_REG_6),
		    BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, key_end - key_size(kind)),
		    CALL(map_lookup_elem),
		    BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 0, 3),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_0, 0),
		    BPF_MOV32_REG(BPF_REG_0, BPF_REG_0), BPF_EXIT_INSN(),
		    BPF_ST_MEM(BPF_W, BPF_REG_6, offsetof(struct shared, misses), 1), RETURN(0));
}

/* A hash of maps is always searched by a call, and a trie has one for a short key. */
static bool is_expanded(int prog, const inner_kind *kind, enum bpf_map_type outer)
{
	static char listing[1 << 16];
	struct rejit_dump dump = {
		.subject = prog_subject(prog), .pass = "sink",
		.buffer = (unsigned long)listing, .size = sizeof(listing) - 1,
	};
	int calls = (outer == BPF_MAP_TYPE_HASH_OF_MAPS) + (kind->type == BPF_MAP_TYPE_LPM_TRIE);

	memset(listing, 0, sizeof(listing));
	if (rejit_ioctl(REJIT_IOC_DUMP, &dump))
		return false;
	for (const char *at = listing; (at = strstr(at, "lookup_elem")); at++)
		calls--;
	return !calls && (kind->type == BPF_MAP_TYPE_ARRAY || strstr(listing, "in loop"));
}

static long long look_up(int prog, __u32 slot, __u32 number)
{
	shared->slot = slot;
	shared->number = number;
	return verdict_of(prog);
}

/* The bits of a way to look up. */
enum { WITH_JIT = 1, IN_HASH = 2, WITH_FALLBACK = 4, NR_WAYS = 8 };

TEST_F_TIMEOUT(inner, each_has_its_own_size_and_seed, 600)
{
	static const __u32 counts[] = { 1, 9, 3, 3 };

	if (variant->type == BPF_MAP_TYPE_PERCPU_HASH)
		NEED(percpu_offset_missing());
	for (int way = 0; way < NR_WAYS; way++) {
		enum bpf_map_type type = way & IN_HASH ? BPF_MAP_TYPE_HASH_OF_MAPS :
							 BPF_MAP_TYPE_ARRAY_OF_MAPS;
		int fallback = create_inner(variant, counts[EMPTY_SLOT], 300);
		int outer = create_outer(type, fallback), prog;
		/* A 32-bit kernel fills an array of maps in words, but reads it in 8 bytes. */
		__u32 second = way & IN_HASH ? 1 : 8 / sizeof(long);
		bool falls_back = way & WITH_FALLBACK;

		if (kernel_jit_set(way & WITH_JIT))
			continue;
		ASSERT_EQ(0, put_inner(outer, 0, create_inner(variant, counts[0], 100)));
		prog = load_lookup(variant, self->shared, outer, falls_back ? fallback : -1);
		ASSERT_OK(prog);
		ASSERT_EQ(0, put_inner(outer, second, create_inner(variant, counts[1], 200)));
		ASSERT_EQ(201, look_up(prog, 1, 1));
		ASSERT_OK(prog_accelerate(prog, 0));
		EXPECT_TRUE(is_expanded(prog, variant, type)) TH_LOG("way %d", way);
		for (__u32 i = 0; i < 12 * ARRAY_SIZE(counts); i++) {
			__u32 slot = i / 12, number = i % 12;
			__u32 base = 100 * (1 + (slot < EMPTY_SLOT ? slot : EMPTY_SLOT));
			bool has = number < counts[slot] && (slot < EMPTY_SLOT || falls_back);

			EXPECT_EQ(has ? base + number : 0, look_up(prog, slot, number))
				TH_LOG("way %d, slot %u", way, slot);
		}
	}
}

struct traffic {
	const inner_kind *kind;
	int outer, prog;
	bool done;
};

static long run_or_replace(void *data, int which)
{
	struct traffic *traffic = data;
	int err = 0;

	while (which && !err && !__atomic_load_n(&traffic->done, __ATOMIC_RELAXED))
		err = prog_repeat(traffic->prog, 1000);
	for (__u32 round = 0; !which && !err && round < 8; round++)
		err = put_inner(traffic->outer, 0,
				create_inner(traffic->kind, 2 + round * 13 % 31, 100 * round));
	__atomic_store_n(&traffic->done, true, __ATOMIC_RELAXED);
	return err;
}

TEST_F_TIMEOUT(inner, is_replaced_under_traffic, 600)
{
	int first = create_inner(variant, 2, 5000);
	struct traffic traffic = { variant, create_outer(BPF_MAP_TYPE_ARRAY_OF_MAPS, first) };

	NEED(second_cpu_missing());
	ASSERT_EQ(0, put_inner(traffic.outer, 0, first));
	traffic.prog = load_lookup(variant, self->shared, traffic.outer, -1);
	ASSERT_OK(traffic.prog);
	ASSERT_OK(prog_accelerate(traffic.prog, 0));
	ASSERT_EQ(5001, look_up(traffic.prog, 0, 1));
	ASSERT_EQ(0, on_two_cpus(run_or_replace, &traffic));
	EXPECT_EQ(0, shared->misses);
	EXPECT_EQ(701, look_up(traffic.prog, 0, 1));
	EXPECT_TRUE(prog_is_translated(traffic.prog));
}

TEST_HARNESS_MAIN
