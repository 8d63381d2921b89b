// SPDX-License-Identifier: GPL-2.0
/*
 * Programs take turns in one place in the arena, while every other CPU runs whichever is
 * there. A CPU that still has the last one's instructions in its cache gives a wrong verdict,
 * or traps.
 *
 * Code starts at a random offset into a page, so each program is longer than that, to cover
 * the one before. Yet it is short enough to stay in a first-level cache.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "silicon.h"

#define NR_PROGRAMS	5
#define NR_STEPS	700
#define MAX_RUNNERS	15
#define RUNS_PER_TURN	8
#define MIN_TURNS	12

struct tenant {
	int prog;
	long long verdict;
};

/* Between turns, the runners are kept off the kernel's own code, which would evict the old. */
#define PARKED		(-1)
#define FINISHED	(-2)

static struct tenant tenants[NR_PROGRAMS];
static atomic_int resident = PARKED;
static atomic_uint nr_wrong;

static struct runner {
	pthread_t thread;
	atomic_uint runs;
} runners[MAX_RUNNERS];

/* Every instruction bears on the result, and no two programs have the same constants. */
static int load_chain(unsigned int seed)
{
	static struct bpf_insn insns[3 * NR_STEPS + 3];
	struct bpf_insn *next = insns;

	*next++ = BPF_LDX_MEM(BPF_W, BPF_REG_2, BPF_REG_1, offsetof(struct __sk_buff, len));
	*next++ = BPF_MOV32_REG(BPF_REG_0, BPF_REG_2);
	for (unsigned int step = 0; step < NR_STEPS; step++) {
		*next++ = BPF_ALU32_IMM(BPF_MUL, BPF_REG_0, rand_r(&seed) | 1);
		*next++ = BPF_ALU32_IMM(BPF_XOR, BPF_REG_0, rand_r(&seed));
		*next++ = BPF_ALU32_REG(BPF_ADD, BPF_REG_0, BPF_REG_2);
	}
	*next++ = BPF_EXIT_INSN();
	return prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, next - insns);
}

static void run(const struct tenant *tenant)
{
	if (verdict_of(tenant->prog) != tenant->verdict)
		nr_wrong++;
}

static void *keep_running(void *argument)
{
	struct runner *runner = argument;
	int which;

	if (move_to_cpu(1 + runner - runners))
		ksft_exit_fail_perror("sched_setaffinity");
	while ((which = resident) != FINISHED) {
		if (which == PARKED)
			continue;
		run(&tenants[which]);
		runner->runs++;
	}
	return NULL;
}

static void run_everywhere(int which, unsigned int nr_runners)
{
	resident = which;
	for (unsigned int i = 0; i < RUNS_PER_TURN; i++)
		run(&tenants[which]);
	for (struct runner *runner = runners; runner < runners + nr_runners; runner++) {
		for (unsigned int start = runner->runs; runner->runs - start < RUNS_PER_TURN;)
			usleep(100);
	}
}

static bool overlap(const struct rejit_info *a, const struct rejit_info *b)
{
	return a->address < b->address + b->size && b->address < a->address + a->size;
}

static unsigned int count_other_cpus(void)
{
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	return CPU_COUNT(&cpus) <= MAX_RUNNERS ? CPU_COUNT(&cpus) - 1 : MAX_RUNNERS;
}

FIXTURE(caches) { unsigned int nr_runners; };
ON_BOTH_ENGINES(caches);

FIXTURE_SETUP(caches)
{
	NEED(idle_module_missing() ?: engine_missing(variant->jit));
	for (int i = 0; i < NR_PROGRAMS; i++) {
		tenants[i].prog = load_chain(i);
		ASSERT_OK(tenants[i].prog);
		tenants[i].verdict = verdict_of(tenants[i].prog);
		ASSERT_LE(0, tenants[i].verdict);
	}
	self->nr_runners = count_other_cpus();
	ASSERT_EQ(0, move_to_cpu(0));
	for (struct runner *runner = runners; runner < runners + self->nr_runners; runner++)
		ASSERT_EQ(0, pthread_create(&runner->thread, NULL, keep_running, runner));
}

FIXTURE_TEARDOWN(caches)
{
	resident = FINISHED;
	for (unsigned int i = 0; i < self->nr_runners; i++)
		pthread_join(runners[i].thread, NULL);
}

TEST_F_TIMEOUT(caches, code_replaces_code, SILICON_TIMEOUT)
{
	unsigned long long deadline = end_of_share(2);
	unsigned int turn, nr_overlaps = 0;
	struct rejit_info last = { };

	for (turn = 0; turn < MIN_TURNS || now_ms() < deadline; turn++) {
		struct rejit_tuning tuning = nth_tuning(turn);
		int which = turn % NR_PROGRAMS, prog = tenants[which].prog;
		struct rejit_info info;

		/* In every other turn, they run it while it is switched. */
		if (turn % 2)
			resident = which;
		ASSERT_OK(prog_accelerate_with(prog, &tuning));
		run_everywhere(which, self->nr_runners);
		info = prog_info(prog);
		nr_overlaps += overlap(&info, &last);
		last = info;
		if (turn % 2)
			resident = PARKED;
		ASSERT_EQ(0, prog_revert(prog));
		ASSERT_EQ(0, nr_wrong) TH_LOG("in turn %u, at %#llx", turn, info.address);
		ASSERT_TRUE(module_becomes_idle(RELEASE_MS));
	}
	ksft_print_msg("observed: %u of %u programs lay over the one before, on %u CPUs\n",
		       nr_overlaps, turn, self->nr_runners + 1);
	EXPECT_LE(turn / 2, nr_overlaps);
}

TEST_HARNESS_MAIN
