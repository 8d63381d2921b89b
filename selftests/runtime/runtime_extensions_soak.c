// SPDX-License-Identifier: GPL-2.0
/*
 * usage: rejit watch & runtime_extensions_soak LOADS
 *
 * One CPU runs a dispatcher without a pause. The other loads and unloads a member of it,
 * sometimes at once and sometimes after watch has joined the two.
 */
#include <stdatomic.h>
#include <stdlib.h>

#include "kselftest.h"
#include "extension.h"

#define OBJECT		"plain_slots"
#define STEADY		20
#define PATIENCE_MS	60000

static unsigned int nr_loads, nr_failed, nr_joined, nr_runs, nr_wrong;
static int dispatcher;
/* It counts up, and is even while it is settled whether a member is there. */
static atomic_uint phase;
static atomic_bool finished;

static int answer_of(unsigned int load)
{
	return IDLE + 1 + load % 200;
}

/* Each load has four phases: none, attaching, attached, detaching. */
static bool is_possible(unsigned int during, long long verdict)
{
	return (during % 4 != 0 && verdict == DISPATCHED(answer_of(during / 4), STEADY)) ||
	       (during % 4 != 2 && verdict == DISPATCHED(IDLE, STEADY));
}

static void run_once(void)
{
	unsigned int during = phase;
	long long verdict = verdict_of(dispatcher);

	while (during < phase && !is_possible(during, verdict))
		during++;
	nr_wrong += !is_possible(during, verdict);
	nr_runs++;
}

static bool becomes_joined(int member)
{
	unsigned long long deadline = now_ms() + PATIENCE_MS;

	while (!prog_is_translated(member) || !prog_is_translated(dispatcher)) {
		if (now_ms() > deadline)
			return false;
		usleep(10000);
	}
	return true;
}

static void load_once(unsigned int load)
{
	struct extension member = { };

	phase++;
	nr_failed += !!extension_attach(&member, OBJECT, "member", dispatcher, "first",
					answer_of(load));
	phase++;
	if (load % 4 == 0)
		nr_joined += becomes_joined(member.prog);
	usleep(load % 8 * 4000);
	phase++;
	extension_remove(&member);
	phase++;
}

static long run_or_load(void *unused, int which)
{
	while (which && !finished)
		run_once();
	for (unsigned int load = 0; !which && load < nr_loads; load++)
		load_once(load);
	finished = true;
	return 0;
}

int main(int argc, char **argv)
{
	const char *missing = engine_missing(true) ?: second_cpu_missing();
	struct extension steady;

	ksft_print_header();
	if (missing)
		ksft_exit_skip("%s\n", missing);
	nr_loads = argc == 2 ? atoi(argv[1]) : 0;
	dispatcher = dispatcher_load(OBJECT);
	if (!nr_loads ||
	    extension_attach(&steady, OBJECT, "member", dispatcher, "second", STEADY))
		ksft_exit_fail_msg("it needs a number of loads, and freplace\n");

	ksft_set_plan(3);
	on_two_cpus(run_or_load, NULL);
	ksft_test_result(!nr_failed, "%u of %u loads failed\n", nr_failed, nr_loads);
	ksft_test_result(!nr_wrong && nr_runs > nr_loads, "%u of %u verdicts were wrong\n",
			 nr_wrong, nr_runs);
	ksft_test_result(nr_joined == (nr_loads + 3) / 4, "watch joined all %u that waited\n",
			 (nr_loads + 3) / 4);
	ksft_finished();
}
