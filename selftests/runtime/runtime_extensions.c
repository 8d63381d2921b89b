// SPDX-License-Identifier: GPL-2.0
/* Extensions run translated, by themselves or as members of the program that they extend. */
#include "lib/harness.h"
#include "extension.h"

#define ATTACH(it, program, function, answer) \
	ASSERT_EQ(0, extension_attach(it, "extended", program, self->dispatcher, function, answer))

FIXTURE(extensions) {
	int dispatcher;
	struct extension first, second;
};

FIXTURE_SETUP(extensions)
{
	int err;

	NEED(idle_module_missing() ?: engine_missing(true));
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		SKIP(return, "this kernel has no BTF");
	self->dispatcher = dispatcher_load("extended");
	ASSERT_EQ(DISPATCHED(IDLE, IDLE), verdict_of(self->dispatcher));
	err = extension_attach(&self->first, "extended", "member", self->dispatcher, "first", 10);
	if (err == -ENOTSUPP)
		SKIP(return, "this kernel's JIT has no trampolines");
	ASSERT_EQ(0, err);
#ifndef __aarch64__
	ASSERT_REFUSED(self->first.prog, 0, EOPNOTSUPP, "only from arm64");
	SKIP(return, "extensions are translated only on arm64");
#endif
}

FIXTURE_TEARDOWN(extensions)
{
}

static int extension_map(const struct extension *it, const char *name)
{
	return bpf_object__find_map_fd_by_name(it->object, name);
}

static int accelerate_all(const FIXTURE_DATA(extensions) *self)
{
	const struct extension *members[] = { &self->first, &self->second };
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(members) && !err; i++)
		if (members[i]->link && !prog_is_translated(members[i]->prog))
			err = prog_accelerate(members[i]->prog, 0);
	return err ?: prog_accelerate(self->dispatcher, 0);
}

/* Runs of the dispatcher stay in its translation, and never get to the member's own. */
#define EXPECT_JOINED(member) do {						\
	EXPECT_EQ(REJIT_STATE_ACCELERATED, prog_info(self->dispatcher).state);	\
	EXPECT_LT(0, samples_in(self->dispatcher, self->dispatcher));		\
	EXPECT_EQ(0, samples_in(self->dispatcher, (member).prog));		\
} while (0)

TEST_F_TIMEOUT(extensions, run_alone_and_then_joined, 120)
{
	const long long verdict = DISPATCHED(10, 20) | 3 << 16;

	ATTACH(&self->second, "member", "second", 3LL << 32 | 20);
	ASSERT_EQ(verdict, verdict_of(self->dispatcher));
	ASSERT_OK(prog_accelerate(self->second.prog, 0));
	ASSERT_REFUSED(self->dispatcher, 0, EBUSY, "unaccelerated freplace");
	EXPECT_EQ(verdict, verdict_of(self->dispatcher));
	EXPECT_LT(0, samples_in(self->dispatcher, self->second.prog));

	ASSERT_OK(accelerate_all(self));
	EXPECT_EQ(verdict, verdict_of(self->dispatcher));
	EXPECT_JOINED(self->second);
	EXPECT_LT(0, prog_dump(self->dispatcher, 0, REJIT_DUMP_TEXT, NULL));
	EXPECT_EQ(-EALREADY, prog_accelerate(self->dispatcher, 0));
}

TEST_F_TIMEOUT(extensions, come_and_go_at_once, 120)
{
	ASSERT_OK(accelerate_all(self));
	ATTACH(&self->second, "member", "second", 20);
	EXPECT_EQ(DISPATCHED(10, 20), verdict_of(self->dispatcher));
	EXPECT_EQ(REJIT_STATE_HOOKED, prog_info(self->dispatcher).state);
	ASSERT_OK(accelerate_all(self));
	EXPECT_JOINED(self->second);

	bpf_link__destroy(self->first.link);
	self->first.link = NULL;
	EXPECT_EQ(DISPATCHED(IDLE, 20), verdict_of(self->dispatcher));
	ASSERT_OK(accelerate_all(self));
	EXPECT_EQ(DISPATCHED(IDLE, 20), verdict_of(self->dispatcher));
	EXPECT_JOINED(self->second);
}

/* Each word that an entry check compares whole leads to an extension. The rest show one bit. */
TEST_F_TIMEOUT(extensions, are_not_located_by_a_report, 120)
{
	unsigned int nr_words = 0, word;

	ASSERT_OK(accelerate_all(self));
	for (const char *at = report_of(self->dispatcher, ""); (at = strstr(at, "guards["));) {
		if (sscanf(at++, "guards[%*u].value\":%u", &word) != 1)
			continue;
		EXPECT_TRUE(word == 0x5eed1e55 || !(word & (word - 1))) TH_LOG("%#x", word);
		nr_words += word == 0x5eed1e55;
	}
	EXPECT_LT(0, nr_words);
}

TEST_F_TIMEOUT(extensions, are_not_held, 120)
{
	__u32 id = prog_info(self->first.prog).id;

	ASSERT_OK(accelerate_all(self));
	extension_remove(&self->first);
	EXPECT_FALSE(prog_id_exists(id));
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
	EXPECT_EQ(DISPATCHED(IDLE, IDLE), verdict_of(self->dispatcher));
}

/*
 * The kernel gives a new extension the place of one that has gone, before we have noticed.
 * Code starts at a random offset, and another guard may tell the two apart first, so
 * this goes on until it has happened several times.
 */
TEST_F_TIMEOUT(extensions, are_told_from_their_successors, 300)
{
	int nr_alike = 0;

	for (int answer = 11; answer < 161 && nr_alike < 8; answer++) {
		/* If the next answer got the place of this one too, old code would find it. */
		int data = dup(extension_map(&self->first, ".bss"));
		__u64 place = stock_address(self->first.prog);

		ASSERT_OK(accelerate_all(self));
		extension_remove(&self->first);
		usleep(40000 * (answer % 4));
		ATTACH(&self->first, "member", "first", answer);
		ASSERT_EQ(DISPATCHED(answer, IDLE), verdict_of(self->dispatcher));
		close(data);
		nr_alike += place && place == stock_address(self->first.prog) &&
			    prog_info(self->dispatcher).state == REJIT_STATE_HOOKED;
		ASSERT_OK(prog_accelerate(self->first.prog, 0));
		ASSERT_EQ(DISPATCHED(answer, IDLE), verdict_of(self->dispatcher));
	}
	if (!nr_alike)
		SKIP(return, "the kernel gave no successor the same place");
}

TEST_F_TIMEOUT(extensions, take_the_dispatcher_along_when_reverted, 120)
{
	ASSERT_OK(accelerate_all(self));
	ASSERT_EQ(0, prog_revert(self->first.prog));
	EXPECT_TRUE(module_becomes_idle(0));
	EXPECT_EQ(DISPATCHED(10, IDLE), verdict_of(self->dispatcher));
}

TEST_F_TIMEOUT(extensions, replace_the_main_function, 120)
{
	extension_remove(&self->first);
	ATTACH(&self->first, "whole", "dispatcher", 30);
	ASSERT_OK(accelerate_all(self));
	EXPECT_EQ(30, verdict_of(self->dispatcher));
	EXPECT_LT(0, samples_in(self->dispatcher, self->first.prog));
	bpf_link__destroy(self->first.link);
	EXPECT_EQ(DISPATCHED(IDLE, IDLE), verdict_of(self->dispatcher));
}

TEST_F_TIMEOUT(extensions, can_be_traced, 120)
{
	static const char *const functions[] = { "member", "look_up" };

	ASSERT_OK(accelerate_all(self));
	for (int i = 0; i < ARRAY_SIZE(functions); i++) {
		struct { __s64 answer; __u32 hook_runs; } data;
		struct extension hook;
		int key = 0;

		ASSERT_EQ(0, extension_attach(&hook, "extended", "on_entry", self->first.prog,
					      functions[i], 0));
		EXPECT_EQ(DISPATCHED(10, IDLE), verdict_of(self->dispatcher));
		ASSERT_EQ(0, bpf_map_lookup_elem(extension_map(&hook, ".bss"), &key, &data));
		EXPECT_EQ(1, data.hook_runs);
		EXPECT_EQ(-EALREADY, prog_accelerate(self->dispatcher, 0));
		extension_remove(&hook);
		EXPECT_JOINED(self->first);
	}
}

TEST_F_TIMEOUT(extensions, come_back_from_a_tail_call, 120)
{
	int callee = LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_IMM64(BPF_REG_0, 5LL << 32 | 40),
			  BPF_EXIT_INSN());
	const long long verdict = DISPATCHED(10, 40) | 5 << 16;
	int slot = 0;

	ATTACH(&self->second, "jumper", "second", 20);
	ASSERT_EQ(0, bpf_map_update_elem(extension_map(&self->second, "jumps"), &slot, &callee, 0));
	ASSERT_EQ(verdict, verdict_of(self->dispatcher));
	ASSERT_OK(prog_accelerate(callee, 0));
	ASSERT_OK(prog_accelerate(self->second.prog, 0));
	EXPECT_EQ(verdict, verdict_of(self->dispatcher));
	ASSERT_OK(accelerate_all(self));
	EXPECT_EQ(verdict, verdict_of(self->dispatcher));
	EXPECT_JOINED(self->second);
}

TEST_F_TIMEOUT(extensions, come_back_from_a_throw, 120)
{
	if (extension_attach(&self->second, "throw", "thrower", self->dispatcher, "second", 0))
		SKIP(return, "this kernel has no exceptions");
	ASSERT_EQ(DISPATCHED(10, 65), verdict_of(self->dispatcher));
	ASSERT_OK(accelerate_all(self));
	EXPECT_EQ(DISPATCHED(10, 65), verdict_of(self->dispatcher));
	EXPECT_JOINED(self->second);
}

TEST_F_TIMEOUT(extensions, take_one_argument, 120)
{
	ATTACH(&self->second, "of_two", "pair", 0);
	ASSERT_REFUSED(self->second.prog, 0, EOPNOTSUPP, "more than one argument");
}

TEST_HARNESS_MAIN
