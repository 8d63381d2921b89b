// SPDX-License-Identifier: GPL-2.0
/* Who holds a program and its code, and for how long, also when memory runs out. */
#include <stdio.h>

#include "lib/harness.h"
#include "support.h"

#define ANSWER	42

FIXTURE(lifetime) { int prog, map; };
ON_BOTH_ENGINES(lifetime);

/* It has a subprogram, a helper and a map, so that the module has each to allocate for. */
static int load_lookup(int map)
{
	const struct bpf_insn insns[] = {
		BPF_CALL_REL(1),
		BPF_EXIT_INSN(),
		BPF_ST_MEM(BPF_W, BPF_REG_10, -4, 0),
		BPF_LD_MAP_FD(BPF_REG_1, map),
		BPF_MOV64_REG(BPF_REG_2, BPF_REG_10),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -4),
		CALL(map_lookup_elem),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 2),
		RETURN(0),
		BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_0, 0),
		BPF_EXIT_INSN(),
	};
	int prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, ARRAY_SIZE(insns));

	/* 32-bit ARM's JIT has no subprograms, and there may be no interpreter. */
	if (prog == -ENOTSUPP)
		prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns + 2, ARRAY_SIZE(insns) - 2);
	return prog;
}

FIXTURE_SETUP(lifetime)
{
	__u32 key = 0, value = ANSWER;

	NEED(idle_module_missing() ?: engine_missing(variant->jit));
	self->map = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, sizeof(key), sizeof(value), 4, NULL);
	ASSERT_EQ(0, bpf_map_update_elem(self->map, &key, &value, BPF_ANY));
	self->prog = load_lookup(self->map);
	ASSERT_OK(self->prog);
}

FIXTURE_TEARDOWN(lifetime)
{
	settings_restore();
	prog_revert(self->prog);
}

/* The ID goes with the last reference, and the maps follow as they do without us. */
TEST_F(lifetime, closed_program_disappears_at_once)
{
	__u32 id = prog_info(self->prog).id;

	ASSERT_OK(prog_accelerate(self->prog, 0));
	close(self->prog);
	EXPECT_FALSE(prog_id_exists(id));
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

/* The kernel gives the places of programs that have gone to new ones, before we have noticed. */
TEST_F_TIMEOUT(lifetime, successors_are_left_alone, 120)
{
	struct rejit_revert all = { .subject.kind = REJIT_KIND_ALL };
	int progs[16];

	for (int round = 0; round < 6; round++) {
		for (int i = 0; i < ARRAY_SIZE(progs); i++) {
			progs[i] = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(100 * round + i));
			ASSERT_FALSE(prog_is_translated(progs[i]));
			if (i % 2)
				ASSERT_OK(prog_accelerate(progs[i], 0));
		}
		if (round % 2)
			ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_REVERT, &all));
		for (int i = 0; i < ARRAY_SIZE(progs); i++) {
			EXPECT_EQ(100 * round + i, verdict_of(progs[i]));
			close(progs[i]);
		}
		usleep(30000 * round);
	}
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F(lifetime, program_that_only_an_array_holds_stays)
{
	int array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, 1, NULL), slot = 0, other;

	ASSERT_EQ(0, bpf_map_update_elem(array, &slot, &self->prog, BPF_ANY));
	ASSERT_OK(prog_accelerate(self->prog, 0));
	close(self->prog);
	/* Once this other one has gone, the module has looked at both. */
	other = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(0));
	ASSERT_OK(prog_accelerate(other, 0));
	close(other);
	ASSERT_TRUE(EVENTUALLY(module_status().nr_accelerated < 2));
	EXPECT_EQ(1, module_status().nr_accelerated);
	close(array);
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F_TIMEOUT(lifetime, each_allocation_may_fail, 120)
{
	unsigned int nth = 0;
	int err;

	ASSERT_EQ(0, setting_change(PARAMETER("inline_hash"), "on"));
	for (;;) {
		ASSERT_EQ(0, fail_allocation(++nth));
		err = prog_accelerate(self->prog, 0);
		ASSERT_EQ(ANSWER, verdict_of(self->prog));
		if (!err)
			break;
		ASSERT_EQ(-ENOMEM, err) TH_LOG("allocation %u: %s", nth, prog_error());
		ASSERT_NE(NULL, strstr(prog_error(), "memory")) TH_LOG("%s", prog_error());
		ASSERT_FALSE(prog_is_translated(self->prog));
		ASSERT_TRUE(module_becomes_idle(0)) TH_LOG("allocation %u leaks", nth);
	}
	TH_LOG("%u allocations", nth - 1);
	EXPECT_LT(10, nth);
}

TEST_F_TIMEOUT(lifetime, each_allocation_of_a_dump_may_fail, 120)
{
	unsigned int nth = 0, held;
	int size;

	ASSERT_OK(prog_accelerate(self->prog, 0));
	held = module_allocations();
	do {
		ASSERT_EQ(0, fail_allocation(++nth));
		size = prog_dump(self->prog, 0, REJIT_DUMP_TEXT, NULL);
		ASSERT_EQ(held, module_allocations());
	} while (size == -ENOMEM);
	EXPECT_LT(0, size);
	EXPECT_LT(5, nth);
}

TEST_F(lifetime, revert_outlasts_a_lack_of_memory)
{
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, fail_allocation(1));
	EXPECT_EQ(0, prog_revert(self->prog));
	EXPECT_FALSE(prog_is_translated(self->prog));
	EXPECT_EQ(ANSWER, verdict_of(self->prog));
	EXPECT_TRUE(module_becomes_idle(0));
}

/* What the kernel tells profilers stays true: its own image, with one instruction changed. */
TEST_F(lifetime, kernel_still_describes_its_own_code)
{
	static char before[1 << 17], during[1 << 17], after[1 << 17];
	static struct bpf_insn insns[2000];
	int prog, size, nr_changed = 0;
	__u64 address;

	for (unsigned int i = 0; i < ARRAY_SIZE(insns); i++)
		insns[i] = BPF_MOV64_IMM(BPF_REG_0, ANSWER);
	insns[ARRAY_SIZE(insns) - 1] = BPF_EXIT_INSN();
	prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, ARRAY_SIZE(insns));
	size = read_stock_code(prog, before, sizeof(before));
	address = stock_address(prog);
	ASSERT_EQ(variant->jit, size > 0);

	ASSERT_OK(prog_accelerate(prog, 0));
	EXPECT_EQ(size, read_stock_code(prog, during, sizeof(during)));
	for (int i = 0; i < size; i++)
		nr_changed += before[i] != during[i];
	EXPECT_GE(6, nr_changed);
	if (variant->jit)
		EXPECT_EQ(address, stock_address(prog));
	ASSERT_EQ(0, prog_revert(prog));
	EXPECT_EQ(size, read_stock_code(prog, after, sizeof(after)));
	EXPECT_EQ(0, memcmp(before, after, sizeof(before)));
}

static unsigned long long arena_symbol(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	unsigned long long address = 0;
	char line[256];

	while (symbols && !address && fgets(line, sizeof(line), symbols))
		if (strstr(line, " rejit_arena\t"))
			address = strtoull(line, NULL, 16);
	return address;
}

TEST_F_TIMEOUT(lifetime, profile_leads_to_the_program, 120)
{
	/* It spins, to be seen even where the kernel's own part of a run is slow. */
	struct bpf_insn insns[] = {
		BPF_MOV64_IMM(BPF_REG_0, 0),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_0, 1),
		BPF_JMP_IMM(BPF_JLT, BPF_REG_0, 1000, -2),
		BPF_EXIT_INSN(),
	};
	int prog = prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, ARRAY_SIZE(insns));

	ASSERT_OK(prog_accelerate(prog, 0));
	EXPECT_LT(0, samples_in(prog, prog));
	/* The symbol table is long, and the same for both engines. */
	if (!variant->jit)
		EXPECT_GT(module_status().arena_size, prog_info(prog).address - arena_symbol());
	EXPECT_EQ(0, prog_revert(prog));
}

TEST_HARNESS_MAIN
