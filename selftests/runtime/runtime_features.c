// SPDX-License-Identifier: GPL-2.0
/*
 * What the verifier rewrites, or leaves to the JIT: global data, callbacks, timers,
 * locks, kfuncs and may_goto. And atomics, from two CPUs at once.
 */
#include <fcntl.h>

#include "lib/harness.h"
#include "support.h"

#define RUNS		100000
#define MAY_GOTO(offset)	BPF_RAW_INSN(BPF_JMP | 0xe0, 0, 0, offset, 0)

FIXTURE(feature) { int prog; };
ON_BOTH_ENGINES(feature);

FIXTURE_SETUP(feature)
{
	NEED(engine_missing(variant->jit));
}

FIXTURE_TEARDOWN(feature)
{
	prog_revert(self->prog);
}

/* A program that calls a kfunc has a file to itself. */
static int load_feature(const char *name)
{
	bool apart = !strcmp(name, "kfuncs") || !strcmp(name, "throw") || !strcmp(name, "faulting");
	struct bpf_object *object = object_open(apart ? name : "features", name);

	return object_load(object) ?: object_prog(object, name);
}

/*
 * Without a JIT that has them, the kernel itself refuses callbacks, kfuncs and more. Its
 * errors do not tell that from a broken test, so the guests' list of skips does.
 */
#define LOAD_OR_SKIP(name) do {							\
	self->prog = load_feature(name);					\
	if (self->prog < 0)							\
		SKIP(return, "the kernel refuses it on this engine: %s",	\
		     strerror(-self->prog));					\
} while (0)

#define EXPECT_BOTH_GIVE(verdict) do {						\
	ASSERT_EQ(verdict, verdict_of(self->prog));				\
	ASSERT_OK(prog_accelerate(self->prog, REJIT_F_NO_OPT));			\
	EXPECT_EQ(verdict, verdict_of(self->prog));				\
	ASSERT_EQ(0, prog_revert(self->prog));					\
	ASSERT_OK(prog_accelerate(self->prog, 0));				\
	EXPECT_EQ(verdict, verdict_of(self->prog));				\
} while (0)

TEST_F(feature, global_data)
{
	self->prog = load_feature("global_data");
	ASSERT_EQ(100 + 49, verdict_of(self->prog));
	ASSERT_OK(prog_accelerate(self->prog, 0));
	EXPECT_EQ(101 + 2 * 49, verdict_of(self->prog));
	ASSERT_EQ(0, prog_revert(self->prog));
	EXPECT_EQ(102 + 3 * 49, verdict_of(self->prog));
}

/* Where a map's operations return an int, a JITed program gets no sign in the upper half. */
TEST_F(feature, upper_half_of_an_error)
{
	int map = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, sizeof(__u32), sizeof(__u32), 1, NULL);
	long long upper;

	self->prog = LOAD(BPF_PROG_TYPE_SCHED_CLS,
			  BPF_ST_MEM(BPF_W, BPF_REG_10, -4, 0), BPF_LD_MAP_FD(BPF_REG_1, map),
			  BPF_MOV64_REG(BPF_REG_2, BPF_REG_10),
			  BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -4), CALL(map_delete_elem),
			  BPF_ALU64_IMM(BPF_RSH, BPF_REG_0, 40), BPF_EXIT_INSN());
	ASSERT_OK(self->prog);
	upper = verdict_of(self->prog);
	ASSERT_LE(0, upper);
	EXPECT_BOTH_GIVE(upper);
}

TEST_F(feature, own_cpu)
{
	LOAD_OR_SKIP("own_cpu");
	/* Some verifiers leave the call for a JIT to expand, even if none will. */
	if (!variant->jit && prog_accelerate(self->prog, 0) == -EPROTO)
		SKIP(return, "this kernel's interpreter gets it wrong: %s", prog_error());
	prog_revert(self->prog);
	EXPECT_BOTH_GIVE(true);
	for (int cpu = 0; cpu < 2 && !move_to_cpu(cpu); cpu++)
		EXPECT_EQ(true, verdict_of(self->prog));
}

TEST_F(feature, inlined_loop)
{
	LOAD_OR_SKIP("inlined_loop");
	EXPECT_BOTH_GIVE(63 * 64 / 2);
}

TEST_F(feature, helper_loop)
{
	LOAD_OR_SKIP("helper_loop");
	EXPECT_BOTH_GIVE(63 * 64 / 2);
}

TEST_F(feature, each_element)
{
	LOAD_OR_SKIP("each_element");
	EXPECT_BOTH_GIVE(64 + 10);
}

TEST_F(feature, kfuncs)
{
	LOAD_OR_SKIP("kfuncs");
	EXPECT_BOTH_GIVE(63 * 64 / 2 - 6);
}

TEST_F(feature, faulting)
{
	LOAD_OR_SKIP("faulting");
	EXPECT_BOTH_GIVE(7);
}

TEST_F(feature, throw)
{
	LOAD_OR_SKIP("throw");
	EXPECT_BOTH_GIVE(64 - 50);
}

TEST_F(feature, timer_outlives_the_translation)
{
	LOAD_OR_SKIP("timer");
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, verdict_of(self->prog));
	ASSERT_EQ(0, prog_revert(self->prog));
	EXPECT_TRUE(EVENTUALLY(verdict_of(self->prog) == 1));
}

/* Counts up to the number in @map, and returns how far it got. */
static int load_may_goto(int map)
{
	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    BPF_LD_MAP_VALUE(BPF_REG_1, map, 0),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_2, BPF_REG_1, 0),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_1, 8),
		    MAY_GOTO(2),
		    BPF_ALU64_IMM(BPF_ADD, BPF_REG_0, 1),
		    BPF_JMP_REG(BPF_JNE, BPF_REG_0, BPF_REG_2, -3),
		    BPF_EXIT_INSN());
}

/* A timed may_goto first looks at the clock after 65535 rounds, and again after as many. */
TEST_F(feature, may_goto)
{
	char line[1024], *inputs;
	bool logged = false;
	__u64 *bounds;
	int log;

	self->prog = load_may_goto(shared_value(2 * sizeof(*bounds), &bounds));
	if (self->prog == -EINVAL && strstr(prog_error(), "opcode e"))
		SKIP(return, "this kernel has no may_goto");
	ASSERT_OK(self->prog);
	/* Some kernels' interpreters never come back from that look. */
	bounds[0] = variant->jit ? 70000 : 1000;
	EXPECT_BOTH_GIVE(bounds[0]);
	bounds[0] = 70000;
	EXPECT_EQ(70000, verdict_of(self->prog));
	/* Only the budget ends this one. */
	bounds[0] = ~0ULL;
	log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK);
	lseek(log, 0, SEEK_END);
	EXPECT_LT(70000, verdict_of(self->prog));
	while (!logged && read(log, memset(line, 0, sizeof(line)), sizeof(line) - 1) > 0)
		logged = strstr(line, "may_goto loop has timed out");
	ASSERT_LT(0, prog_dump(self->prog, 0, REJIT_DUMP_INPUTS, &inputs));
	EXPECT_EQ(!!strstr(inputs, "timed_may_goto"), logged);
}

static long run_often(void *prog, int which)
{
	return prog_repeat(*(int *)prog, RUNS);
}

TEST_F_TIMEOUT(feature, spin_lock_on_two_cpus, 300)
{
	NEED(second_cpu_missing());
	self->prog = load_feature("spin_lock");
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, on_two_cpus(run_often, &self->prog));
	EXPECT_EQ(2 * RUNS, verdict_of(self->prog));
}

struct counters {
	__u64 added, tickets, ticket_sum, swapped, swaps, exchanged, taken, toggled;
	__u32 added32, swapped32, swaps32, toggled32;
};

#define AT(member)			offsetof(struct counters, member)
#define ATOMIC(size, op, reg, member)	BPF_ATOMIC_OP(size, op, BPF_REG_6, reg, AT(member))

/* Tries once to add 1 by compare and exchange, and counts the successes. */
#define TRY_INCREMENT(size, member, successes)				\
	BPF_LDX_MEM(size, BPF_REG_0, BPF_REG_6, AT(member)),		\
	BPF_MOV64_REG(BPF_REG_2, BPF_REG_0),				\
	BPF_MOV64_REG(BPF_REG_3, BPF_REG_0),				\
	BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, 1),				\
	ATOMIC(size, BPF_CMPXCHG, BPF_REG_3, member),			\
	BPF_JMP_REG(BPF_JNE, BPF_REG_0, BPF_REG_2, 1),			\
	ATOMIC(size, BPF_ADD, BPF_REG_7, successes)

#define LOOK_UP_COUNTERS(map)						\
	BPF_ST_MEM(BPF_W, BPF_REG_10, -4, 0),				\
	BPF_LD_MAP_FD(BPF_REG_1, map),					\
	BPF_MOV64_REG(BPF_REG_2, BPF_REG_10),				\
	BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -4),				\
	CALL(map_lookup_elem),						\
	BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 1),				\
	BPF_EXIT_INSN(),						\
	BPF_MOV64_REG(BPF_REG_6, BPF_REG_0)

static int load_atomics(int map)
{
	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    LOOK_UP_COUNTERS(map),
		    BPF_MOV64_IMM(BPF_REG_7, 1),
		    ATOMIC(BPF_DW, BPF_ADD, BPF_REG_7, added),
		    ATOMIC(BPF_W, BPF_ADD, BPF_REG_7, added32),
		    BPF_MOV64_IMM(BPF_REG_1, 1),
		    ATOMIC(BPF_DW, BPF_ADD | BPF_FETCH, BPF_REG_1, tickets),
		    ATOMIC(BPF_DW, BPF_ADD, BPF_REG_1, ticket_sum),
		    /* Each ticket is given once, so all of them together cancel out. */
		    ATOMIC(BPF_DW, BPF_XOR, BPF_REG_1, toggled),
		    ATOMIC(BPF_W, BPF_XOR, BPF_REG_1, toggled32),
		    ATOMIC(BPF_DW, BPF_XCHG, BPF_REG_1, exchanged),
		    ATOMIC(BPF_DW, BPF_ADD, BPF_REG_1, taken),
		    TRY_INCREMENT(BPF_DW, swapped, swaps),
		    TRY_INCREMENT(BPF_W, swapped32, swaps32),
		    RETURN(0));
}

TEST_F_TIMEOUT(feature, atomics_on_two_cpus, 300)
{
	/* The low half overflows on the way. */
	const __u64 start = (1ULL << 32) - RUNS, total = 2 * RUNS;
	struct counters *counters;

	NEED(second_cpu_missing());
	self->prog = load_atomics(shared_value(sizeof(*counters), &counters));
	if (self->prog == -EINVAL && strstr(prog_error(), "BPF_STX uses reserved"))
		SKIP(return, "this kernel has no atomic but addition");
	if (variant->jit && self->prog == -ENOTSUPP)
		SKIP(return, "this kernel wants its JIT for the program, and that has no atomics");
	ASSERT_OK(self->prog);
	counters->added = start;
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, on_two_cpus(run_often, &self->prog));

	EXPECT_EQ(start + total, counters->added);
	EXPECT_EQ(total, counters->added32);
	EXPECT_EQ(total, counters->tickets);
	EXPECT_EQ(total * (total - 1) / 2, counters->ticket_sum);
	EXPECT_EQ(counters->ticket_sum, counters->taken + counters->exchanged);
	EXPECT_EQ(0, counters->toggled | counters->toggled32);
	EXPECT_EQ(counters->swaps, counters->swapped);
	EXPECT_EQ(counters->swaps32, counters->swapped32);
	EXPECT_LE(RUNS, counters->swaps);
}

TEST_HARNESS_MAIN
