// SPDX-License-Identifier: GPL-2.0
/* Large programs, deep ones, and too many of them. Time is judged only if ICOUNT is set. */
#include <pthread.h>
#include <time.h>
#include <sys/resource.h>

#include "lib/harness.h"
#include "long_programs.h"

#define MAX_PROGS	1024
#define SCARCE		(30 << 20)
#define MOST_BALLAST	(400 << 20)
#define BALLAST_MAP	(30 << 10)
#define SERVICE_LIMIT	"20M"
#define SERVICE_MAP	(12 << 20)
#define NR_STARTS	10
#define PERIOD_NS	100000

FIXTURE(limits) { int map; };

FIXTURE_SETUP(limits)
{
	NEED(idle_module_missing());
	/* A stock JIT would only slow the loading down. */
	kernel_jit_set(false);
	self->map = long_programs_map();
	ASSERT_LE(0, self->map);
}

FIXTURE_TEARDOWN(limits)
{
	settings_restore();
	rejit_ioctl(REJIT_IOC_REVERT, &(struct rejit_revert){ .subject.kind = REJIT_KIND_ALL });
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F_TIMEOUT(limits, tenfold_program_costs_about_tenfold, 600)
{
	struct rejit_info infos[2];

	for (unsigned int i = 0; i < 2; i++) {
		int prog = load_long(self->map, i ? 100000 : 10000, mixing_insn);
		long long expected = verdict_of(prog);

		ASSERT_OK(prog);
		ASSERT_LE(0, expected);
		ASSERT_OK(prog_accelerate(prog, 0));
		EXPECT_EQ(expected, verdict_of(prog));
		infos[i] = prog_info(prog);
		TH_LOG("%u instructions: %llu ns, %llu bytes of memory, %u of code",
		       infos[i].nr_insns, infos[i].translate_ns, infos[i].peak_memory,
		       infos[i].size);
	}
	EXPECT_GE(module_status().max_memory, infos[1].peak_memory);
	EXPECT_GE(12 * infos[0].peak_memory, infos[1].peak_memory);
	if (getenv("ICOUNT"))
		EXPECT_GE(12 * infos[0].translate_ns, infos[1].translate_ns);
}

TEST_F_TIMEOUT(limits, too_long_is_refused_at_once, 600)
{
	int prog = load_long(self->map, module_status().max_insns + 1, wordy_insn);
	long long expected = verdict_of(prog);
	unsigned long long start = now_ms();

	ASSERT_OK(prog);
	ASSERT_LE(0, expected);
	ASSERT_REFUSED(prog, 0, E2BIG, "the limit is");
	if (getenv("ICOUNT"))
		EXPECT_GT(1000, now_ms() - start);
	EXPECT_EQ(expected, verdict_of(prog));
}

/* What the kernel can have for itself. */
static long long available_memory(void)
{
	FILE *file = fopen("/proc/meminfo", "r");
	long long total = 0, kib;
	char name[32];

	while (fscanf(file, "%31s %lld%*[ kB]", name, &kib) == 2)
		if (!strcmp(name, "MemAvailable:"))
			total += kib;
		else if (!strcmp(name, "CmaFree:") || !strcmp(name, "HighFree:"))
			total -= kib;
	fclose(file);
	return total << 10;
}

/* Maps take the kernel's own memory, and so leave CMA and highmem free. */
TEST_F_TIMEOUT(limits, scarce_memory_is_left_to_others, 600)
{
	struct rlimit files = { 2 * MOST_BALLAST / BALLAST_MAP, 2 * MOST_BALLAST / BALLAST_MAP };
	int prog = load_long(self->map, 100000, mixing_insn), last = prog;
	long long expected = verdict_of(prog);

	if (available_memory() - SCARCE > MOST_BALLAST)
		SKIP(return, "this machine has too much memory to fill");
	ASSERT_LE(0, expected);
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &files));
	while (last % 16 || available_memory() > SCARCE) {
		last = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, BALLAST_MAP, 1, NULL);
		ASSERT_LE(0, last);
	}
	EXPECT_GE(SCARCE * 11 / 10 / 3, module_status().max_memory);
	ASSERT_REFUSED(prog, 0, ENOMEM, "a third of the memory");
	EXPECT_EQ(expected, verdict_of(prog));

	while (last > prog + 1)
		close(last--);
	ASSERT_TRUE(EVENTUALLY(!prog_accelerate(prog, 0)));
	EXPECT_EQ(expected, verdict_of(prog));
}

/* A process of @cgroup that loads a program with a large map, runs it, and ends. */
static bool service_runs(int cgroup, unsigned int nr_maps, bool accelerated)
{
	int status, map = -1, prog;

	if (fork())
		return wait(&status) > 0 && !status;
	if (write_file(cgroup, "cgroup.procs", "0"))
		_exit(1);
	while (nr_maps--)
		map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 8, SERVICE_MAP / 8, NULL);
	prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_MAP_FD(BPF_REG_1, map), RETURN(1));
	_exit((accelerated && prog_accelerate(prog, 0)) || verdict_of(prog) != 1);
}

/* Only an emulator that counts instructions makes each pause worth the same. */
TEST_F_TIMEOUT(limits, service_restarts_within_its_memory, 600)
{
	unsigned int nr_started[2] = { };
	char path[PATH_MAX];
	int cgroup;

	if (!getenv("ICOUNT"))
		SKIP(return, "ICOUNT is not set");
	cgroup = private_cgroup(path);
	ASSERT_EQ(0, write_file(cgroup, "../cgroup.subtree_control", "+memory"));
	ASSERT_EQ(0, write_file(cgroup, "memory.max", SERVICE_LIMIT));
	ASSERT_FALSE(service_runs(cgroup, 2, false));
	for (unsigned int accelerated = 0; accelerated < 2; accelerated++) {
		sleep(2);
		for (unsigned int i = 0; i < NR_STARTS; i++) {
			nr_started[accelerated] += service_runs(cgroup, 1, accelerated);
			usleep(100000);
		}
	}
	rmdir(path);
	TH_LOG("%u starts without rejit, and %u with it", nr_started[false], nr_started[true]);
	EXPECT_LT(NR_STARTS / 2, nr_started[false]);
	EXPECT_LE(nr_started[false], nr_started[true]);
}

TEST_F_TIMEOUT(limits, full_arena, 1200)
{
	int first = -1, prog = -1, err = 0;
	long long expected = 0;

	ASSERT_EQ(0, setting_change(PARAMETER("max_arena_kb"), "4096"));
	for (unsigned int i = 0; i < MAX_PROGS && !err; i++) {
		prog = load_long(self->map, 20000, wordy_insn);
		ASSERT_OK(prog);
		if (!i)
			first = prog;
		expected = verdict_of(prog);
		ASSERT_LE(0, expected);
		err = prog_accelerate(prog, REJIT_F_NO_OPT);
		ASSERT_EQ(expected, verdict_of(prog));
	}
	ASSERT_REFUSED(prog, REJIT_F_NO_OPT, ENOSPC, "arena has no space");
	EXPECT_TRUE(prog_is_translated(first));
	EXPECT_GE(4 << 20, module_status().arena_size);

	/* The room of a program that has gone is free again, though not at every offset. */
	close(first);
	close(first + 1);
	ASSERT_TRUE(EVENTUALLY(!prog_accelerate(prog, REJIT_F_NO_OPT))) TH_LOG("%s", prog_error());
	EXPECT_EQ(expected, verdict_of(prog));
}

static bool stop_ticking;

/* A real-time loop. Returns the most that it was late by. */
static void *tick(void *unused)
{
	struct timespec period = { 0, PERIOD_NS }, before, after;
	long worst = 0, late;

	if (pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){ 90 }))
		return (void *)LONG_MAX;
	while (!__atomic_load_n(&stop_ticking, __ATOMIC_RELAXED)) {
		clock_gettime(CLOCK_MONOTONIC, &before);
		nanosleep(&period, NULL);
		clock_gettime(CLOCK_MONOTONIC, &after);
		late = (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec -
		       before.tv_nsec - PERIOD_NS;
		worst = late > worst ? late : worst;
	}
	return (void *)worst;
}

TEST_F_TIMEOUT(limits, arena_grows_and_shrinks_in_real_time, 600)
{
	__u32 idle_size = module_status().arena_size;
	pthread_t thread;
	int progs[64];
	void *worst;

	if (!getenv("ICOUNT") || !count_lines("/proc/version", "PREEMPT_RT"))
		SKIP(return, "it takes PREEMPT_RT and ICOUNT");
	for (int i = 0; i < ARRAY_SIZE(progs); i++)
		progs[i] = load_long(self->map, 2000, wordy_insn);
	ASSERT_EQ(0, pthread_create(&thread, NULL, tick, NULL));
	for (int i = 0; module_status().arena_size == idle_size; i++)
		ASSERT_OK(prog_accelerate(progs[i], REJIT_F_NO_OPT));
	rejit_ioctl(REJIT_IOC_REVERT, &(struct rejit_revert){ .subject.kind = REJIT_KIND_ALL });
	/* The kernel erases the image from a worker. Under ICOUNT this pause is exact. */
	usleep(200000);
	__atomic_store_n(&stop_ticking, true, __ATOMIC_RELAXED);
	pthread_join(thread, &worst);
	TH_LOG("late by %ld ns at most", (long)worst);
	EXPECT_GT(PERIOD_NS, (long)worst);
}

/* A frame whose address a helper sees, and a call to the next function. */
#define FRAME_THEN_CALL								\
	BPF_ST_MEM(BPF_DW, BPF_REG_10, -64, 1),					\
	BPF_MOV64_REG(BPF_REG_1, BPF_REG_10), BPF_ALU64_IMM(BPF_ADD, BPF_REG_1, -64),	\
	BPF_MOV64_IMM(BPF_REG_2, 8), BPF_MOV64_IMM(BPF_REG_3, 0),		\
	BPF_MOV64_IMM(BPF_REG_4, 0), BPF_MOV64_IMM(BPF_REG_5, 0), CALL(csum_diff),	\
	BPF_CALL_REL(3), BPF_LDX_MEM(BPF_DW, BPF_REG_1, BPF_REG_10, -64),	\
	BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_1), BPF_EXIT_INSN()

TEST_F(limits, stack_is_counted_over_the_whole_chain)
{
	int prog = LOAD(BPF_PROG_TYPE_SCHED_CLS,
			FRAME_THEN_CALL, FRAME_THEN_CALL, FRAME_THEN_CALL, FRAME_THEN_CALL,
			FRAME_THEN_CALL, FRAME_THEN_CALL, FRAME_THEN_CALL, RETURN(0));

	ASSERT_OK(prog);
	ASSERT_OK(prog_accelerate(prog, REJIT_F_NO_OPT));
	EXPECT_EQ(7, verdict_of(prog));
	EXPECT_LE(7 * 64, prog_info(prog).stack);
	EXPECT_GE(module_status().max_stack, prog_info(prog).stack);
}

TEST_HARNESS_MAIN
