// SPDX-License-Identifier: GPL-2.0
/* A default report hides each constant that could be a kernel address, and keeps the others. */
#include "lib/harness.h"
#include "support.h"

FIXTURE(report) { };

FIXTURE_SETUP(report)
{
	NEED(rejit_missing());
}

FIXTURE_TEARDOWN(report)
{
}

/* In the instructions or beside them, either way the low half is there in hexadecimal. */
static bool shows_constant(__u64 value, const char *options)
{
	int prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_IMM64(BPF_REG_0, value), BPF_EXIT_INSN());
	char digits[9];

	snprintf(digits, sizeof(digits), "%x", (__u32)value);
	return strstr(report_of(prog, options), digits);
}

TEST_F_TIMEOUT(report, hides_what_may_be_an_address, 120)
{
	const __u64 pointers[] = {
#if defined(__arm__)
		0xc1234568, 0xfffffffff1234568,
#else
		0x00007dfe91234568, 0xffff7dfe91234568,		/* per-CPU */
#endif
#if defined(__s390x__)
		0x21234568,
#endif
	};

	for (int i = 0; i < ARRAY_SIZE(pointers); i++) {
		EXPECT_TRUE(shows_constant(pointers[i], "--exact"));
		EXPECT_FALSE(shows_constant(pointers[i], "")) TH_LOG("%#llx", pointers[i]);
	}
	EXPECT_TRUE(shows_constant(0x9e3779b97f4a7c15, ""));
	EXPECT_TRUE(shows_constant(0xfffffff0, ""));
}

/* Two copies of a program differ in their pointers, and so must not in their instructions. */
TEST_F_TIMEOUT(report, hides_per_cpu_data, 120)
{
	char insns[2][256];

	kernel_jit_set(true);
	for (int i = 0; i < 2; i++) {
		int map = bpf_map_create(BPF_MAP_TYPE_PERCPU_ARRAY, NULL, 4, 8, 1, NULL);
		int prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_MAP_VALUE(BPF_REG_1, map, 0),
				BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_1, 0), BPF_EXIT_INSN());

		if (prog < 0 && strstr(prog_error(), "no direct value access"))
			SKIP(return, "this kernel has no per-CPU global data");
		ASSERT_OK(prog);
		sscanf(strstr(report_of(prog, ""), "\"insns\":\""), "%255s", insns[i]);
	}
	EXPECT_STREQ(insns[0], insns[1]);
}

TEST_HARNESS_MAIN
