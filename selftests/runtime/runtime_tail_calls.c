// SPDX-License-Identifier: GPL-2.0
/* Chains of tail calls, with any of their members translated. */
#include "lib/harness.h"
#include "support.h"

#define NR_LINKS	4
#define EMPTY		NR_LINKS
#define OUT_OF_RANGE	0x80000001

/* Tail calls in a row that the kernel's own engines allow. */
#define STOCK_LIMIT	33

struct trail {
	__u64 digits;	/* the number of each program that ran, in base 16 */
	__u64 runs;
};

FIXTURE(chain) {
	int array, map, links[NR_LINKS];
	struct trail *trail;
};

ON_BOTH_ENGINES(chain);

/* Notes that it ran and goes on to slot @next. It returns @digit if that fails. */
static int load_link(const FIXTURE_DATA(chain) *self, int digit, __u32 next)
{
	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    WHOLE_FRAME,
		    BPF_LD_MAP_VALUE(BPF_REG_6, self->map, 0),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_7, BPF_REG_6, offsetof(struct trail, digits)),
		    BPF_ALU64_IMM(BPF_LSH, BPF_REG_7, 4),
		    BPF_ALU64_IMM(BPF_OR, BPF_REG_7, digit),
		    BPF_STX_MEM(BPF_DW, BPF_REG_6, BPF_REG_7, offsetof(struct trail, digits)),
		    /* The context has to come through too: a packet has 64 bytes. */
		    BPF_LDX_MEM(BPF_W, BPF_REG_8, BPF_REG_1, offsetof(struct __sk_buff, len)),
		    BPF_ALU64_IMM(BPF_RSH, BPF_REG_8, 6),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_7, BPF_REG_6, offsetof(struct trail, runs)),
		    BPF_ALU64_REG(BPF_ADD, BPF_REG_7, BPF_REG_8),
		    BPF_STX_MEM(BPF_DW, BPF_REG_6, BPF_REG_7, offsetof(struct trail, runs)),
		    BPF_LD_MAP_FD(BPF_REG_2, self->array),
		    BPF_MOV32_IMM(BPF_REG_3, next),
		    CALL(tail_call),
		    RETURN(digit));
}

static int put(const FIXTURE_DATA(chain) *self, int slot, int prog)
{
	return bpf_map_update_elem(self->array, &slot, &prog, BPF_ANY);
}

static long long follow(const FIXTURE_DATA(chain) *self, int root)
{
	*self->trail = (struct trail){ };
	return verdict_of(root);
}

/* Translates exactly those of @progs whose bit is set in @wanted. */
static int translate_only(const int *progs, unsigned int count, unsigned int wanted)
{
	int err = 0;

	for (unsigned int i = 0; i < count && !err; i++)
		if (prog_is_translated(progs[i]) != (wanted >> i & 1))
			err = wanted >> i & 1 ? prog_accelerate(progs[i], 0) :
						prog_revert(progs[i]);
	return err;
}

FIXTURE_SETUP(chain)
{
	NEED(engine_missing(variant->jit));
	self->array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, NR_LINKS + 1, NULL);
	self->map = shared_value(sizeof(*self->trail), &self->trail);
	ASSERT_LE(0, self->map);
	for (int i = 0; i < NR_LINKS; i++) {
		self->links[i] = load_link(self, i + 1, i + 1);
		ASSERT_OK(self->links[i]);
		ASSERT_EQ(0, put(self, i, self->links[i]));
	}
}

FIXTURE_TEARDOWN(chain)
{
}

TEST_F_TIMEOUT(chain, every_mix_of_engines, 120)
{
	for (unsigned int step = 0; step < 1 << NR_LINKS; step++) {
		unsigned int mix = step ^ step >> 1;

		ASSERT_OK(translate_only(self->links, NR_LINKS, mix));
		EXPECT_EQ(NR_LINKS, follow(self, self->links[0]));
		EXPECT_EQ(0x1234, self->trail->digits) TH_LOG("mix %#x", mix);
		EXPECT_EQ(NR_LINKS, self->trail->runs);
	}
}

TEST_F(chain, stays_in_translated_code)
{
	ASSERT_OK(translate_only(self->links, NR_LINKS, ~0U));
	/* The last link then runs some thirty times a packet, which a profile cannot miss. */
	ASSERT_EQ(0, put(self, EMPTY, self->links[NR_LINKS - 1]));
	EXPECT_LT(0, samples_in(self->links[0], self->links[NR_LINKS - 1]));
}

TEST_F(chain, follows_updates_of_the_array)
{
	int other = load_link(self, 9, OUT_OF_RANGE), slot = 2;

	ASSERT_OK(translate_only(self->links, NR_LINKS, ~0U));
	ASSERT_EQ(0, put(self, slot, other));
	EXPECT_EQ(9, follow(self, self->links[0]));
	EXPECT_EQ(0x129, self->trail->digits);

	ASSERT_OK(prog_accelerate(other, 0));
	EXPECT_EQ(9, follow(self, self->links[0]));
	EXPECT_EQ(0x129, self->trail->digits);

	ASSERT_EQ(0, bpf_map_delete_elem(self->array, &slot));
	EXPECT_EQ(2, follow(self, self->links[0]));
	EXPECT_EQ(0x12, self->trail->digits);
}

/* Returns how many links run in the cycle, or -1 unless every mix of engines agrees on that. */
static long long runs_in_every_mix(const FIXTURE_DATA(chain) *self)
{
	__u64 stock = 0;

	for (unsigned int step = 0; step < 1 << NR_LINKS; step++) {
		unsigned int mix = step ^ step >> 1;

		if (translate_only(self->links, NR_LINKS, mix) || follow(self, self->links[0]) <= 0)
			return -1;
		stock = mix ? stock : self->trail->runs;
		if (self->trail->runs != stock) {
			ksft_print_msg("mix %#x: %llu runs, not %llu\n", mix, self->trail->runs,
				       stock);
			return -1;
		}
	}
	return stock;
}

TEST_F_TIMEOUT(chain, cycle_ends_at_the_kernels_count, 120)
{
	ASSERT_EQ(0, put(self, EMPTY, self->links[0]));
	EXPECT_EQ(1 + STOCK_LIMIT, runs_in_every_mix(self));
	EXPECT_EQ(STOCK_LIMIT, module_status().max_tail_calls);
}

/* Some engines count such a call, and some do not. */
TEST_F_TIMEOUT(chain, empty_slots_count_as_the_kernel_counts_them, 120)
{
	const int last = NR_LINKS - 1;

	self->links[last] = LOAD(BPF_PROG_TYPE_SCHED_CLS,
				 WHOLE_FRAME,
				 BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
				 TAIL_CALL(self->array, EMPTY),
				 BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
				 TAIL_CALL(self->array, 0),
				 RETURN(1));
	ASSERT_EQ(0, put(self, last, self->links[last]));
	EXPECT_LT(STOCK_LIMIT / 2, runs_in_every_mix(self));
}

#define LOAD_NESTED_OR_SKIP(object) do {					\
	if (object_load(object) == -EINVAL)					\
		SKIP(return, "this engine has no tail calls in subprograms");	\
} while (0)

static int put_jump(struct bpf_object *object, int prog)
{
	int slot = 0;

	return bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "jumps"), &slot, &prog,
				   BPF_ANY);
}

TEST_F(chain, from_a_subprogram)
{
	struct bpf_object *object = object_open("nested", NULL);
	int root, other;

	LOAD_NESTED_OR_SKIP(object);
	root = object_prog(object, "returns_after");
	other = object_prog(object, "goes_on_after");
	ASSERT_OK(prog_accelerate(root, 0));
	ASSERT_OK(prog_accelerate(other, 0));
	EXPECT_EQ(64, verdict_of(root));
	EXPECT_EQ(64 + 100, verdict_of(other));

	ASSERT_EQ(0, put_jump(object, self->links[0]));
	for (unsigned int mix = 0; mix < 4; mix++) {
		ASSERT_OK(translate_only(self->links, NR_LINKS, mix));
		EXPECT_EQ(NR_LINKS, follow(self, root));
		EXPECT_EQ(0x1234, self->trail->digits);
		EXPECT_EQ(NR_LINKS + 100, follow(self, other));
		EXPECT_EQ(0x1234, self->trail->digits);
	}
}

/* The result, and in the upper half the number of runs that it took. */
static __u64 outcome_of(struct bpf_object *object, int prog)
{
	int map = bpf_object__find_map_fd_by_name(object, ".bss"), key = 0;
	__u64 runs = 0, verdict;

	bpf_map_update_elem(map, &key, &runs, BPF_ANY);
	verdict = verdict_of(prog);
	bpf_map_lookup_elem(map, &key, &runs);
	return runs << 32 | verdict;
}

/* Kernels differ in whether the count comes back from a subprogram. Each level keeps a frame. */
TEST_F(chain, from_a_subprogram_for_ever)
{
	struct bpf_object *object = object_open("nested", NULL);
	__u64 stock;
	int prog;

	LOAD_NESTED_OR_SKIP(object);
	prog = object_prog(object, "branches");
	ASSERT_EQ(0, put_jump(object, prog));
	stock = outcome_of(object, prog);
	TH_LOG("%llu runs", stock >> 32);
	ASSERT_LT(STOCK_LIMIT, stock >> 32);
	for (__u32 flags = 0; flags <= REJIT_F_NO_OPT; flags++) {
		ASSERT_OK(prog_accelerate(prog, flags));
		EXPECT_EQ(stock, outcome_of(object, prog));
		EXPECT_GE(module_status().max_stack / 3, prog_info(prog).stack);
		ASSERT_EQ(0, prog_revert(prog));
	}
}

TEST_F(chain, callee_gets_its_whole_frame)
{
	int root = LOAD(BPF_PROG_TYPE_SCHED_CLS,
			TAIL_CALL(self->array, EMPTY),
			RETURN(0));
	int callee = LOAD(BPF_PROG_TYPE_SCHED_CLS,
			  BPF_ST_MEM(BPF_DW, BPF_REG_10, -8, 7),
			  BPF_MOV64_IMM(BPF_REG_2, 0),
			  BPF_MOV64_REG(BPF_REG_3, BPF_REG_10),
			  BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, -512),
			  BPF_MOV64_IMM(BPF_REG_4, 504),
			  /* The packet is shorter, so this fills the buffer with zeros. */
			  CALL(skb_load_bytes),
			  BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_10, -8),
			  BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, -512),
			  BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_1),
			  BPF_EXIT_INSN());

	ASSERT_EQ(0, put(self, EMPTY, callee));
	ASSERT_OK(prog_accelerate(root, 0));
	EXPECT_EQ(7, verdict_of(root));
	ASSERT_OK(prog_accelerate(callee, 0));
	EXPECT_EQ(7, verdict_of(root));
}

TEST_HARNESS_MAIN
