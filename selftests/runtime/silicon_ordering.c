// SPDX-License-Identifier: GPL-2.0
/*
 * Litmus tests. An atomic that returns a value is a full barrier, even on a word that no other
 * CPU touches, and even if the value is not used. Two CPUs each count from 1 to NR_RUNS, and
 * log what they see. As counts only rise, the two need not keep step for the logs to tell.
 *
 *	store buffering				message passing
 *	x = i		y = j			x = i		a = y
 *	barrier		barrier			barrier		barrier
 *	a = y		a = x			y = i		b = x
 *	Not both: a < j, and a < i		Not: b < a
 */
#include "silicon.h"

#define NR_RUNS		16384
#define PATIENCE_MS	60000
#define LOAD_ACQUIRE	0x100
#define STORE_RELEASE	0x110

/* On a cache line of its own. */
struct word {
	__u32 value;
} __attribute__((aligned(256)));

struct memory {
	struct word shared[2];		/* x and y */
	struct word count[2];
	struct word own[2];
	struct sighting {
		__u32 a, b;
	} logs[2][NR_RUNS];
};

enum pattern { STORE_BUFFERING, MESSAGE_PASSING, RELEASE_ACQUIRE };

struct litmus {
	enum pattern pattern;
	int progs[2];
	struct memory *memory;
	unsigned long long nr_races;	/* sightings that differ from the one before */
	unsigned long long nr_forbidden;
};

#define MEMORY		BPF_REG_6
#define COUNT		BPF_REG_7
#define SEEN_A		BPF_REG_8
#define SEEN_B		BPF_REG_9
#define AT(member, i)	(offsetof(struct memory, member) + (i) * sizeof(struct word))
#define READ(reg, i)	BPF_LDX_MEM(BPF_W, reg, MEMORY, AT(shared, i))
#define WRITE(i)	BPF_STX_MEM(BPF_W, MEMORY, COUNT, AT(shared, i))
#define NOTHING		BPF_MOV64_IMM(BPF_REG_1, 0)

/* Each side is three instructions. The operands of @barrier are 0, so an exchange succeeds. */
static void write_body(struct bpf_insn *body, enum pattern pattern, int side,
		       struct bpf_insn barrier)
{
	const struct bpf_insn bodies[][2][3] = {
		[STORE_BUFFERING] = {
			{ WRITE(0), barrier, READ(SEEN_A, 1) },
			{ WRITE(1), barrier, READ(SEEN_A, 0) },
		},
		[MESSAGE_PASSING] = {
			{ WRITE(0), barrier, WRITE(1) },
			{ READ(SEEN_A, 1), barrier, READ(SEEN_B, 0) },
		},
		[RELEASE_ACQUIRE] = {
			{ WRITE(0), NOTHING,
			  BPF_ATOMIC_OP(BPF_W, STORE_RELEASE, MEMORY, COUNT, AT(shared, 1)) },
			{ BPF_ATOMIC_OP(BPF_W, LOAD_ACQUIRE, SEEN_A, MEMORY, AT(shared, 1)),
			  NOTHING, READ(SEEN_B, 0) },
		},
	};

	memcpy(body, bodies[pattern][side], sizeof(bodies[pattern][side]));
}

/* With an @operation of 0 there is no barrier. */
static int load_side(int map, enum pattern pattern, int side, __u8 size, __s32 operation)
{
	struct bpf_insn barrier = BPF_ATOMIC_OP(size, operation, MEMORY, BPF_REG_1, AT(own, side));
	int log = offsetof(struct memory, logs) + side * sizeof(struct sighting[NR_RUNS]);
	struct bpf_insn body[3];

	write_body(body, pattern, side, operation ? barrier : NOTHING);
	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    BPF_LD_IMM64_RAW(MEMORY, BPF_PSEUDO_MAP_VALUE, map),
		    BPF_LDX_MEM(BPF_W, COUNT, MEMORY, AT(count, side)),
		    BPF_ALU32_IMM(BPF_ADD, COUNT, 1),
		    BPF_STX_MEM(BPF_W, MEMORY, COUNT, AT(count, side)),
		    BPF_MOV64_IMM(BPF_REG_0, 0),
		    BPF_MOV64_IMM(BPF_REG_1, 0),
		    BPF_MOV64_IMM(SEEN_A, 0),
		    BPF_MOV64_IMM(SEEN_B, 0),
		    body[0], body[1], body[2],
		    BPF_ALU64_IMM(BPF_SUB, COUNT, 1),
		    BPF_ALU64_IMM(BPF_AND, COUNT, NR_RUNS - 1),
		    BPF_ALU64_IMM(BPF_MUL, COUNT, sizeof(struct sighting)),
		    BPF_ALU64_REG(BPF_ADD, MEMORY, COUNT),
		    BPF_ALU64_IMM(BPF_ADD, MEMORY, log),
		    BPF_STX_MEM(BPF_W, MEMORY, SEEN_A, offsetof(struct sighting, a)),
		    BPF_STX_MEM(BPF_W, MEMORY, SEEN_B, offsetof(struct sighting, b)),
		    RETURN(0));
}

static int load_litmus(struct litmus *litmus, enum pattern pattern, __u8 size, __s32 operation)
{
	int map = shared_value(sizeof(*litmus->memory), &litmus->memory);

	if (map < 0)
		return map;
	litmus->pattern = pattern;
	for (int side = 0; side < 2; side++) {
		litmus->progs[side] = load_side(map, pattern, side, size, operation);
		if (litmus->progs[side] < 0)
			return litmus->progs[side];
	}
	return 0;
}

static long run_side(void *litmus, int side)
{
	return prog_repeat(((struct litmus *)litmus)->progs[side], NR_RUNS);
}

/* Of run @j on the second CPU. The first run that it has missed is the likeliest to miss it. */
static bool is_forbidden(const struct litmus *litmus, __u32 j)
{
	const struct sighting *seen = &litmus->memory->logs[1][j - 1];

	if (litmus->pattern != STORE_BUFFERING)
		return seen->b < seen->a;
	return seen->a < NR_RUNS && litmus->memory->logs[0][seen->a].a < j;
}

static int race_once(struct litmus *litmus)
{
	const struct sighting *log = litmus->memory->logs[1];
	int err;

	memset(litmus->memory, 0, sizeof(*litmus->memory));
	err = on_two_cpus(run_side, litmus);
	if (err)
		return err;
	if (litmus->memory->count[0].value != NR_RUNS || litmus->memory->count[1].value != NR_RUNS)
		return -EPROTO;
	for (__u32 j = 1; j <= NR_RUNS; j++) {
		litmus->nr_forbidden += is_forbidden(litmus, j);
		litmus->nr_races += j > 1 && log[j - 1].a != log[j - 2].a;
	}
	return 0;
}

/* Goes on past the @deadline until the two have met: otherwise nothing has been tested. */
static int race(struct litmus *litmus, unsigned int nth, unsigned long long deadline)
{
	struct rejit_tuning tuning = nth_tuning(nth);
	unsigned long long before = litmus->nr_races;
	int err = prog_accelerate_with(litmus->progs[0], &tuning) ?:
		  prog_accelerate_with(litmus->progs[1], &tuning);

	while (!err && (now_ms() < deadline || litmus->nr_races == before))
		err = now_ms() < deadline + PATIENCE_MS ? race_once(litmus) : -ETIME;
	return err ?: prog_revert(litmus->progs[0]) ?: prog_revert(litmus->progs[1]);
}

FIXTURE(ordering) { };
FIXTURE_VARIANT(ordering) {
	enum pattern pattern;
	__u8 size;
	__s32 operation;
};

#define BARRIER(name, size, operation)							\
	FIXTURE_VARIANT_ADD(ordering, sb_##name) { STORE_BUFFERING, size, operation };	\
	FIXTURE_VARIANT_ADD(ordering, mp_##name) { MESSAGE_PASSING, size, operation }

BARRIER(fetch_add32, BPF_W, BPF_ADD | BPF_FETCH);
BARRIER(fetch_or64, BPF_DW, BPF_OR | BPF_FETCH);
BARRIER(xchg32, BPF_W, BPF_XCHG);
BARRIER(xchg64, BPF_DW, BPF_XCHG);
BARRIER(cmpxchg32, BPF_W, BPF_CMPXCHG);
BARRIER(cmpxchg64, BPF_DW, BPF_CMPXCHG);
FIXTURE_VARIANT_ADD(ordering, mp_release_acquire) { RELEASE_ACQUIRE };

/* Each variant has three tunings, and each of the two controls one. */
#define NR_SHARES	(13 * 3 + 2)

FIXTURE_SETUP(ordering)
{
	NEED(rejit_missing() ?: second_cpu_missing());
	/* Where there is a choice: not every JIT has these instructions. */
	kernel_jit_set(false);
}

FIXTURE_TEARDOWN(ordering)
{
}

TEST_F_TIMEOUT(ordering, is_kept, SILICON_TIMEOUT)
{
	struct litmus litmus = { };
	int err = load_litmus(&litmus, variant->pattern, variant->size, variant->operation);

	if (err == -EINVAL && strstr(prog_error(), "BPF_STX uses reserved"))
		SKIP(return, "this kernel has no atomic but addition");
	if (err == -EINVAL && variant->pattern == RELEASE_ACQUIRE &&
	    strstr(prog_error(), "invalid atomic opcode"))
		SKIP(return, "this kernel has no load-acquire");
	if (err == -ENOTSUPP)
		SKIP(return, "this kernel wants its JIT for the program, and that has no atomics");
	ASSERT_OK(err);
	for (unsigned int nth = 0; nth < 3; nth++) {
		ASSERT_OK(race(&litmus, nth, end_of_share(NR_SHARES)));
		EXPECT_EQ(0, litmus.nr_forbidden) TH_LOG("in %llu races", litmus.nr_races);
	}
}

FIXTURE(control) { };

FIXTURE_SETUP(control)
{
	NEED(rejit_missing() ?: second_cpu_missing());
}

FIXTURE_TEARDOWN(control)
{
}

/* How often this machine reorders when it may. That says what the tests above are worth on it. */
TEST_F_TIMEOUT(control, races_without_a_barrier, SILICON_TIMEOUT)
{
	for (enum pattern pattern = STORE_BUFFERING; pattern <= MESSAGE_PASSING; pattern++) {
		struct litmus litmus = { };

		ASSERT_OK(load_litmus(&litmus, pattern, BPF_W, 0));
		ASSERT_OK(race(&litmus, 0, end_of_share(NR_SHARES)));
		ksft_print_msg("observed: with no barrier, %s: %llu reorderings in %llu races\n",
			       pattern == STORE_BUFFERING ? "store buffering" : "message passing",
			       litmus.nr_forbidden, litmus.nr_races);
	}
}

TEST_HARNESS_MAIN
