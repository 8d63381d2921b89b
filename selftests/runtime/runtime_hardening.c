// SPDX-License-Identifier: GPL-2.0
/* What the kernel does against attacks on JITed code, whether or not its JIT is on. */
#include <sys/socket.h>

#include "lib/harness.h"
#include "support.h"

#define HARDEN		"/proc/sys/net/core/bpf_jit_harden"
#define ANSWER		42
#define NR_PLACEMENTS	16

FIXTURE(hardening) { };
ON_BOTH_ENGINES(hardening);

FIXTURE_SETUP(hardening)
{
	NEED(engine_missing(variant->jit));
}

FIXTURE_TEARDOWN(hardening)
{
	settings_restore();
}

static const char *harden(const char *level)
{
	return setting_change(HARDEN, level) == -ENOENT ? "this kernel has no JIT" : NULL;
}

static int new_filter(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	return attach_classic(fd, 'a') ?: fd;
}

TEST_F(hardening, blinding_for_all)
{
	int prog;

	NEED(harden("2"));
	prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER));
	ASSERT_REFUSED(prog, 0, EOPNOTSUPP, "blinding");
	ASSERT_REFUSED(new_filter(), 0, EOPNOTSUPP, "blinding");
	EXPECT_EQ(ANSWER, verdict_of(prog));

	/* A JITed program stays blinded. */
	settings_restore();
	EXPECT_EQ(variant->jit ? -EOPNOTSUPP : 0, prog_accelerate(prog, 0));
}

static long accelerate_in_a_container(void *prog, int which)
{
	return which ? private_network() ?: prog_accelerate(*(int *)prog, 0) : 0;
}

/* Other network namespaces do not have the file. */
TEST_F(hardening, blinding_in_another_namespace)
{
	int prog;

	NEED(second_cpu_missing() ?: harden("2"));
	prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER));
	EXPECT_EQ(-EOPNOTSUPP, on_two_cpus(accelerate_in_a_container, &prog));
}

TEST_F(hardening, blinding_for_the_unprivileged)
{
	int theirs;

	NEED(harden("1"));
	ASSERT_EQ(0, set_capabilities(0));
	theirs = new_filter();
	ASSERT_EQ(0, set_capabilities(~0ULL));
	ASSERT_REFUSED(theirs, 0, EOPNOTSUPP, "blinding");
	ASSERT_OK(prog_accelerate(LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER)), 0));
}

TEST_F_TIMEOUT(hardening, code_starts_at_random, 120)
{
	int prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER));
	__u64 seen[NR_PLACEMENTS], all_bits = 0;
	unsigned int nr_distinct = 0;

	for (unsigned int i = 0; i < NR_PLACEMENTS; i++) {
		bool is_new = true;

		ASSERT_OK(prog_accelerate(prog, 0));
		seen[i] = prog_info(prog).address;
		ASSERT_EQ(0, prog_revert(prog));
		for (unsigned int j = 0; j < i; j++)
			is_new &= seen[j] != seen[i];
		nr_distinct += is_new;
		all_bits |= seen[i] ^ seen[0];
	}
	EXPECT_LE(NR_PLACEMENTS / 2, nr_distinct);
	EXPECT_LE(8, __builtin_popcountll(all_bits));
}

TEST_F(hardening, no_writable_alias_stays)
{
	NEED(idle_module_missing());
	ASSERT_OK(prog_accelerate(LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER)), 0));
	ASSERT_OK(prog_accelerate(new_filter(), 0));
	EXPECT_EQ(0, count_lines("/proc/vmallocinfo", "[rejit] vmap"));
}

TEST_HARNESS_MAIN
