// SPDX-License-Identifier: GPL-2.0
/* Lookups that translated code does by itself, against what the kernel has in the map. */
#include <sched.h>

#include "lib/harness.h"
#include "support.h"

#define MAX_KEY		64
#define MAX_CPUS	512
#define ENTRIES		64
#define LONG_CHAIN	12

/* The facts of a layout, as skew_hash_layout numbers them. The first four are in the table. */
#define NR_HASH_FACTS	8
#define NR_TABLE_FACTS	4
#define FACT_REF	8
/* Those of tries follow. */
#define NR_TRIE_FACTS	5
/* More than the size of a table, and of a bucket or an element's header. */
#define TABLE_REACH	2048
#define ELEMENT_REACH	256

/* Odd, so that a key in the packet is not aligned. */
#define KEY_AT		15

enum key_place { IN_PACKET, ON_STACK };

struct table {
	int map, prog;
	unsigned int key_size;
	bool percpu;
};

struct key {
	__u8 bytes[MAX_KEY];
};

/* Keys below 256 differ in their first byte. */
static struct key make_key(unsigned int number)
{
	__u32 state = number * 2654435761U;
	struct key key = { { number, number >> 8 } };

	for (unsigned int i = 2; i < MAX_KEY; i++)
		key.bytes[i] = (state = state * 1664525 + 1013904223) >> 24;
	return key;
}

/* Returns the low half of the value whose key is in the packet, or 0. */
static int load_lookup(const struct table *table, enum key_place place)
{
	struct bpf_insn insns[2 * MAX_KEY + 32] = {
		BPF_LDX_MEM(BPF_W, BPF_REG_2, BPF_REG_1, offsetof(struct __sk_buff, data)),
		BPF_LDX_MEM(BPF_W, BPF_REG_3, BPF_REG_1, offsetof(struct __sk_buff, data_end)),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, KEY_AT),
		BPF_MOV64_REG(BPF_REG_4, BPF_REG_2),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_4, MAX_KEY),
		BPF_JMP_REG(BPF_JLE, BPF_REG_4, BPF_REG_3, 2),
		RETURN(-1),
	}, *next = insns + 8;
	const struct bpf_insn end[] = {
		BPF_LD_MAP_FD(BPF_REG_1, table->map),
		CALL(map_lookup_elem),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 2),
		RETURN(0),
		BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};

	for (int at = 0, left; place == ON_STACK && (left = table->key_size - at);) {
		int size = left >= 4 ? BPF_W : left >= 2 ? BPF_H : BPF_B;

		*next++ = BPF_LDX_MEM(size, BPF_REG_3, BPF_REG_2, at);
		*next++ = BPF_STX_MEM(size, BPF_REG_10, BPF_REG_3, at - MAX_KEY);
		at += left >= 4 ? 4 : left >= 2 ? 2 : 1;
	}
	if (place == ON_STACK) {
		*next++ = BPF_MOV64_REG(BPF_REG_2, BPF_REG_10);
		*next++ = BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -MAX_KEY);
	}
	memcpy(next, end, sizeof(end));
	return prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, next - insns + ARRAY_SIZE(end));
}

static int open_table(struct table *table, enum bpf_map_type type, __u32 flags,
		      unsigned int key_size, unsigned int entries, enum key_place place)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = flags);

	table->key_size = key_size;
	table->percpu = type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
	table->map = bpf_map_create(type, NULL, key_size, sizeof(__u64), entries, &opts);
	table->prog = load_lookup(table, place);
	return table->prog < 0 ? table->prog : prog_accelerate(table->prog, 0);
}

static void close_table(const struct table *table)
{
	close(table->prog);
	close(table->map);
}

/* The code that runs has a loop where it had a call. Also reverts the program. */
static bool is_expanded(int prog)
{
	static char listing[1 << 17];
	struct rejit_dump dump = {
		.subject = prog_subject(prog), .pass = "sink",
		.buffer = (unsigned long)listing, .size = sizeof(listing) - 1,
	};

	memset(listing, 0, sizeof(listing));
	if (rejit_ioctl(REJIT_IOC_DUMP, &dump) || dump.size >= sizeof(listing) || prog_revert(prog))
		abort();
	return !strstr(listing, "lookup") && strstr(listing, "in loop");
}

/* Each CPU's value is another. */
static int insert(const struct table *table, unsigned int number)
{
	struct key key = make_key(number);
	__u64 values[MAX_CPUS];

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		values[cpu] = (number + 1) * MAX_CPUS + cpu;
	return bpf_map_update_elem(table->map, &key, values, BPF_ANY);
}

static long long look_up(const struct table *table, struct key key)
{
	struct packet packet = { .size = KEY_AT + MAX_KEY };
	__u32 verdict;

	memcpy(packet.data + KEY_AT, &key, sizeof(key));
	return prog_run(table->prog, &packet, &verdict) ?: (long long)verdict;
}

static long long kernels_answer(const struct table *table, struct key key)
{
	__u64 values[MAX_CPUS];

	if (bpf_map_lookup_elem(table->map, &key, values))
		return 0;
	return values[table->percpu ? sched_getcpu() : 0];
}

/* Returns the number of hits among the first @count keys, or -1 if any answer is wrong. */
static int compare_keys(const struct table *table, unsigned int count)
{
	int hits = 0;

	for (unsigned int number = 0; number < count; number++) {
		struct key key = make_key(number);
		long long expected = kernels_answer(table, key);

		if (look_up(table, key) != expected)
			return -1;
		hits += !!expected;
	}
	return hits;
}

FIXTURE(kind) { };

FIXTURE_VARIANT(kind) {
	enum bpf_map_type type;
	__u32 flags;
};

FIXTURE_VARIANT_ADD(kind, plain) { BPF_MAP_TYPE_HASH };
FIXTURE_VARIANT_ADD(kind, plain_on_demand) { BPF_MAP_TYPE_HASH, BPF_F_NO_PREALLOC };
FIXTURE_VARIANT_ADD(kind, percpu) { BPF_MAP_TYPE_PERCPU_HASH };
FIXTURE_VARIANT_ADD(kind, percpu_on_demand) { BPF_MAP_TYPE_PERCPU_HASH, BPF_F_NO_PREALLOC };
FIXTURE_VARIANT_ADD(kind, lru) { BPF_MAP_TYPE_LRU_HASH };
FIXTURE_VARIANT_ADD(kind, lru_percpu) { BPF_MAP_TYPE_LRU_PERCPU_HASH };

static const char *use_default(void)
{
	const char *missing = rejit_missing();

	if (!missing && libbpf_num_possible_cpus() > MAX_CPUS)
		return "there are too many CPUs";
	if (!missing && setting_change(PARAMETER("inline_hash"), "auto"))
		return "inline_hash cannot be set";
	/* The second CPU's per-CPU values are the harder to get right. */
	move_to_cpu(second_cpu_missing() ? 0 : 1);
	return missing;
}

FIXTURE_SETUP(kind)
{
	if (variant->type == BPF_MAP_TYPE_PERCPU_HASH ||
	    variant->type == BPF_MAP_TYPE_LRU_PERCPU_HASH)
		NEED(percpu_offset_missing());
	NEED(use_default());
}

FIXTURE_TEARDOWN(kind)
{
	struct rejit_status status = module_status();

	settings_restore();
	EXPECT_EQ(REJIT_INLINE_HASH_ON, status.inline_hash) TH_LOG("%s", status.inline_hash_note);
}

/*
 * A 64-bit kernel rewrites lookups for its JIT. STEP=n takes one in n of the sizes
 * above 16, and gives each size only one of the four pairs of engine and place.
 */
TEST_F_TIMEOUT(kind, each_key_size, 3000)
{
	const unsigned int step = atoi(getenv("STEP") ?: "0");

	for (unsigned int i = 0; i < 4 * MAX_KEY; i++) {
		unsigned int size = i / 4 + 1, way = i % 4;
		struct table table;

		if (step && (way != (size + size / 4 + variant->type) % 4 ||
			     (size > 16 && (MAX_KEY - size) % step)))
			continue;
		if (kernel_jit_set(way & 1) && !step)
			continue;
		ASSERT_OK(open_table(&table, variant->type, variant->flags, size, ENTRIES,
				     way / 2));
		for (unsigned int number = 0; number < 12; number++)
			insert(&table, 2 * number);
		ASSERT_LT(0, compare_keys(&table, 24)) TH_LOG("%u bytes, way %u", size, way);
		ASSERT_TRUE(is_expanded(table.prog)) TH_LOG("%u bytes, way %u", size, way);
		close_table(&table);
	}
}

/* A batch cannot split a bucket, so it fails if the first one is longer than the batch. */
static bool first_chain_is_long(const struct table *table)
{
	static __u64 values[LONG_CHAIN][MAX_CPUS];
	struct key keys[LONG_CHAIN];
	__u32 count = LONG_CHAIN - 1, next;

	return bpf_map_lookup_batch(table->map, NULL, &next, keys, values, &count, NULL) == -ENOSPC;
}

/* Keys are listed by bucket. Keeping the first few of ever more keys crowds them into one. */
static unsigned int grow_chain(const struct table *table)
{
	unsigned int number;

	for (number = 0; number < 100 * ENTRIES && !first_chain_is_long(table); number++) {
		struct key key;
		int err = insert(table, number) ?: bpf_map_get_next_key(table->map, NULL, &key);

		for (unsigned int kept = 0; kept < LONG_CHAIN && !err; kept++)
			err = bpf_map_get_next_key(table->map, &key, &key);
		if (!err)
			bpf_map_delete_elem(table->map, &key);
	}
	return number;
}

TEST_F_TIMEOUT(kind, long_chain, 600)
{
	struct table table;
	unsigned int tried;

	/* An LRU map lends each CPU a share of its elements. */
	ASSERT_OK(open_table(&table, variant->type, variant->flags, 13, ENTRIES / 2, ON_STACK));
	tried = grow_chain(&table);
	ASSERT_TRUE(first_chain_is_long(&table));
	/* The later keys include some that miss at the end of that chain. */
	EXPECT_EQ(LONG_CHAIN, compare_keys(&table, tried + 2 * ENTRIES));
	EXPECT_TRUE(is_expanded(table.prog));
}

struct churn {
	int reader, writer;
};

static long read_or_write(void *data, int which)
{
	struct churn *churn = data;
	unsigned long long deadline = now_ms() + 1000 * atoi(getenv("SECONDS_OF_CHURN") ?: "1");
	int err;

	do {
		err = prog_repeat(which ? churn->reader : churn->writer, 1000);
	} while (!err && now_ms() < deadline);
	return err;
}

TEST_F_TIMEOUT(kind, while_another_cpu_writes, 600)
{
	struct bpf_object *object = object_open("churn", NULL);
	struct bpf_map *map = bpf_object__find_map_by_name(object, "table");
	struct churn churn;

	NEED(second_cpu_missing());
	bpf_map__set_type(map, variant->type);
	bpf_map__set_map_flags(map, variant->flags);
	/* An LRU map that is nearly full would evict the keys that must stay. */
	if (variant->type == BPF_MAP_TYPE_LRU_HASH || variant->type == BPF_MAP_TYPE_LRU_PERCPU_HASH)
		bpf_map__set_max_entries(map, 256 * libbpf_num_possible_cpus());
	ASSERT_EQ(0, object_load(object));
	churn = (struct churn){ object_prog(object, "reader"), object_prog(object, "writer") };
	/* A new map has only a few spare elements until its allocator has been refilled. */
	for (int tries = 0; tries < 10; tries++)
		verdict_of(object_prog(object, "fill"));

	ASSERT_OK(prog_accelerate(churn.reader, 0));
	ASSERT_EQ(0, on_two_cpus(read_or_write, &churn));
	EXPECT_EQ(0, verdict_of(churn.reader));
	EXPECT_LT(100, verdict_of(churn.writer));
	EXPECT_TRUE(is_expanded(churn.reader));
}

FIXTURE(hash) { };

FIXTURE_SETUP(hash)
{
	NEED(use_default());
}

FIXTURE_TEARDOWN(hash)
{
	settings_restore();
}

TEST_F_TIMEOUT(hash, lookup_keeps_an_lru_element_alive, 300)
{
	const unsigned int entries = 256 * libbpf_num_possible_cpus(), used = 0, unused = 1;
	struct table table;

	for (int jit = 0; jit < 2; jit++) {
		kernel_jit_set(jit);
		ASSERT_OK(open_table(&table, BPF_MAP_TYPE_LRU_HASH, 0, 4, entries, ON_STACK));
		for (unsigned int number = 0; number < 3 * entries; number++) {
			ASSERT_EQ(0, insert(&table, number));
			ASSERT_TRUE(number % 16 || look_up(&table, make_key(used)) > 0);
		}
		EXPECT_EQ(0, look_up(&table, make_key(unused)));
		EXPECT_TRUE(is_expanded(table.prog));
	}
}

/* Returns whether lookups were expanded, or -1 if they were wrong. */
static int try_small_table(void)
{
	struct table table;

	if (open_table(&table, BPF_MAP_TYPE_LRU_HASH, 0, 12, ENTRIES, ON_STACK) ||
	    insert(&table, 1) || compare_keys(&table, 4) != 1)
		return -1;
	return is_expanded(table.prog);
}

TEST_F(hash, parameter_decides)
{
	ASSERT_EQ(0, setting_change(PARAMETER("inline_hash"), "off"));
	EXPECT_EQ(false, try_small_table());
	EXPECT_EQ(REJIT_INLINE_HASH_OFF, module_status().inline_hash);

	ASSERT_EQ(0, setting_change(PARAMETER("inline_hash"), "auto"));
	EXPECT_EQ(true, try_small_table());
	EXPECT_EQ(REJIT_INLINE_HASH_ON, module_status().inline_hash);

	EXPECT_EQ(-EINVAL, setting_change(PARAMETER("inline_hash"), "maybe"));
}

/* Whether it is a probe, and no later check, that objects to @fact being off by @bytes. */
static bool probe_rejects(int prog, int fact, int bytes)
{
	struct rejit_dump dump = { .subject = prog_subject(prog), .format = REJIT_DUMP_INSNS };
	struct rejit_status status;
	char skew[16];

	snprintf(skew, sizeof(skew), "%d", fact + 256 * bytes);
	if (setting_change(PARAMETER("skew_hash_layout"), skew) ||
	    rejit_ioctl(REJIT_IOC_DUMP, &dump))
		return false;
	status = module_status();
	return status.inline_hash == REJIT_INLINE_HASH_DOUBTED &&
	       strstr(status.inline_hash_note, "a test map");
}

/* STEP=n takes the nearest few words, and one in n * n of the rest. */
static bool is_sampled(int bytes)
{
	const int step = atoi(getenv("STEP") ?: "1");

	return bytes && ((abs(bytes) <= 8 && bytes % 4 == 0) || (bytes + 1) % (step * step) == 0);
}

/* Keys of 32 bytes are as many as a test map's buckets. */
TEST_F_TIMEOUT(kind, every_wrong_offset_is_rejected, 3000)
{
	const bool lru = variant->type == BPF_MAP_TYPE_LRU_HASH ||
			 variant->type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
	struct table table;

	ASSERT_OK(open_table(&table, variant->type, variant->flags, 32, ENTRIES, ON_STACK));
	ASSERT_TRUE(is_expanded(table.prog));
	for (int fact = 1; fact <= NR_HASH_FACTS && (lru || fact != FACT_REF); fact++) {
		int reach = fact <= NR_TABLE_FACTS ? TABLE_REACH : ELEMENT_REACH;

		/* The table is the same for every kind. */
		if (getenv("STEP") && variant->type != BPF_MAP_TYPE_LRU_HASH)
			reach = 4;
		for (int bytes = -reach; bytes <= reach; bytes++) {
			EXPECT_TRUE(!is_sampled(bytes) || probe_rejects(table.prog, fact, bytes))
				TH_LOG("fact %d, off by %d", fact, bytes);
		}
	}
	/* Somewhere here the reference byte's offset becomes 0, which elsewhere means none. */
	for (int bytes = -40; lru && bytes < 0; bytes++) {
		EXPECT_TRUE(probe_rejects(table.prog, FACT_REF, bytes))
			TH_LOG("the reference byte, off by %d", bytes);
	}
	ASSERT_EQ(0, setting_change(PARAMETER("skew_hash_layout"), "0"));
}

/* Keys are few and alike, so that prefixes nest and lookups pass many nodes. */
static struct key make_prefix(const struct table *table, unsigned int number, bool whole)
{
	__u32 bits = 8 * table->key_size - 32, length = whole ? bits : number * 7 % (bits + 1);
	struct key key = make_key(number % 3);
	__u32 changed = number * 11 % bits;

	memcpy(key.bytes, &length, sizeof(length));
	key.bytes[sizeof(length) + changed / 8] ^= 0x80 >> changed % 8;
	return key;
}

/* Returns the number of hits, or -1 if any answer is wrong. Some keys are short or too long. */
static int compare_prefixes(const struct table *table)
{
	int hits = 0;

	for (unsigned int number = 0; number < 3 * ENTRIES; number++) {
		struct key key = make_prefix(table, number, number % 8);
		long long expected;

		key.bytes[1] ^= number == 1;
		expected = kernels_answer(table, key);
		if (look_up(table, key) != expected)
			return -1;
		hits += !!expected;
	}
	return hits;
}

static bool walks_trie(int prog)
{
	static char listing[1 << 16];
	struct rejit_dump dump = {
		.subject = prog_subject(prog), .pass = "sink",
		.buffer = (unsigned long)listing, .size = sizeof(listing) - 1,
	};

	memset(listing, 0, sizeof(listing));
	return !rejit_ioctl(REJIT_IOC_DUMP, &dump) && strstr(listing, "in loop");
}

TEST_F_TIMEOUT(hash, longest_prefix_is_found, 600)
{
	static const unsigned int sizes[] = { 8, 20, 12, 28, 8, 20, 20, 8 };

	for (unsigned int i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct table table;

		kernel_jit_set(i & 1);
		ASSERT_OK(open_table(&table, BPF_MAP_TYPE_LPM_TRIE, BPF_F_NO_PREALLOC, sizes[i],
				     ENTRIES, i / 4));
		EXPECT_TRUE(walks_trie(table.prog));
		EXPECT_EQ(0, compare_prefixes(&table));
		for (__u64 number = ENTRIES; number; number--) {
			struct key key = make_prefix(&table, number, number % 5 == 0);

			bpf_map_update_elem(table.map, &key, &number, BPF_ANY);
		}
		EXPECT_LT(ENTRIES / 2, compare_prefixes(&table)) TH_LOG("%u bytes", sizes[i]);
		/* A node that is deleted may stay, without its value. */
		for (unsigned int number = 1; number <= ENTRIES; number += 2) {
			struct key key = make_prefix(&table, number, number % 5 == 0);

			bpf_map_delete_elem(table.map, &key);
		}
		EXPECT_LT(0, compare_prefixes(&table)) TH_LOG("%u bytes", sizes[i]);
		close_table(&table);
	}
}

TEST_F_TIMEOUT(hash, every_wrong_offset_in_a_trie_is_rejected, 3000)
{
	struct table table;

	ASSERT_OK(open_table(&table, BPF_MAP_TYPE_LPM_TRIE, BPF_F_NO_PREALLOC, 8, ENTRIES,
			     ON_STACK));
	ASSERT_TRUE(walks_trie(table.prog));
	ASSERT_EQ(0, prog_revert(table.prog));
	for (int fact = NR_HASH_FACTS + 1; fact <= NR_HASH_FACTS + NR_TRIE_FACTS; fact++) {
		for (int bytes = -ELEMENT_REACH; bytes <= ELEMENT_REACH; bytes++) {
			EXPECT_TRUE(!is_sampled(bytes) || probe_rejects(table.prog, fact, bytes))
				TH_LOG("fact %d, off by %d", fact, bytes);
		}
	}
	EXPECT_FALSE(walks_trie(table.prog));
}

TEST_F_TIMEOUT(hash, wrong_layout_leaves_the_call, 120)
{
	ASSERT_EQ(0, setting_change(PARAMETER("skew_hash_layout"), "1"));
	EXPECT_EQ(false, try_small_table());
	EXPECT_EQ(REJIT_INLINE_HASH_DOUBTED, module_status().inline_hash);
	ASSERT_EQ(0, setting_change(PARAMETER("skew_hash_layout"), "0"));
	EXPECT_EQ(true, try_small_table());
}

TEST_HARNESS_MAIN
