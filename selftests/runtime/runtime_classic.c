// SPDX-License-Identifier: GPL-2.0
/* Classic filters on live sockets: their loads, and their lifetime. */
#include <sys/socket.h>
#include <linux/capability.h>
#include <linux/filter.h>

#include "lib/harness.h"
#include "support.h"

#define FRAME_SIZE	72

FIXTURE(classic) { int sender, receiver; };
ON_BOTH_ENGINES(classic);

FIXTURE_SETUP(classic)
{
	NEED(idle_module_missing() ?: engine_missing(variant->jit));
	ASSERT_EQ(0, private_network());
	self->sender = bound_socket(SOCK_DGRAM, false);
	self->receiver = bound_socket(SOCK_DGRAM, false);
	ASSERT_EQ(0, connect_to(self->sender, self->receiver));
	ASSERT_EQ(0, attach_classic(self->receiver, 'a'));
}

FIXTURE_TEARDOWN(classic)
{
	set_capabilities(~0ULL);
	prog_revert(self->receiver);
}

/* Sends 'a' and 'b', of which a filter drops one, and returns the other. */
static char survivor(const FIXTURE_DATA(classic) *self)
{
	char first = 0, second = 0;

	send(self->sender, "a", 1, 0);
	send(self->sender, "b", 1, 0);
	send(self->sender, ".", 1, 0);
	recv(self->receiver, &first, 1, 0);
	recv(self->receiver, &second, 1, 0);
	return second == '.' ? first : 0;
}

TEST_F(classic, replaced_while_accelerated)
{
	ASSERT_OK(prog_accelerate(self->receiver, 0));
	EXPECT_NE(0, prog_info(self->receiver).flags & REJIT_INFO_CLASSIC);
	EXPECT_EQ('b', survivor(self));
	ASSERT_EQ(0, attach_classic(self->receiver, 'b'));
	EXPECT_FALSE(prog_is_translated(self->receiver));
	EXPECT_EQ('a', survivor(self));
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F(classic, closed_while_accelerated)
{
	ASSERT_OK(prog_accelerate(self->receiver, 0));
	close(self->receiver);
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F(classic, ebpf_filter_is_found_through_its_socket)
{
	int prog = LOAD(BPF_PROG_TYPE_SOCKET_FILTER,
			BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
			BPF_LD_ABS(BPF_B, 8),
			BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, 'b', 2),
			RETURN(-1),
			RETURN(0));

	ASSERT_EQ(0, setsockopt(self->receiver, SOL_SOCKET, SO_ATTACH_BPF, &prog, sizeof(prog)));
	ASSERT_OK(prog_accelerate(self->receiver, 0));
	EXPECT_TRUE(prog_is_translated(prog));
	EXPECT_EQ('a', survivor(self));
}

TEST_F(classic, unprivileged_filter_is_not_taken_automatically)
{
	int theirs;

	ASSERT_EQ(0, set_capabilities(0));
	theirs = bound_socket(SOCK_DGRAM, false);
	ASSERT_EQ(0, attach_classic(theirs, 'a'));
	ASSERT_EQ(0, set_capabilities(~0ULL));
	ASSERT_REFUSED(theirs, REJIT_F_AUTOMATIC, EPERM, "unprivileged");
	ASSERT_OK(prog_accelerate(self->receiver, REJIT_F_AUTOMATIC));
}

#define ADD_TO_SUM						\
	BPF_STMT(BPF_LDX | BPF_MEM, 0),				\
	BPF_STMT(BPF_ALU | BPF_ADD | BPF_X, 0),			\
	BPF_STMT(BPF_ALU | BPF_MUL | BPF_K, 33),		\
	BPF_STMT(BPF_ST, 0)

/* Hashes a byte, what lies at @offset, and what lies @index past the IP header's length. */
static int attach_loads(int fd, __u16 size, __u32 offset, __u32 index)
{
	struct sock_filter insns[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 1),
		BPF_STMT(BPF_ST, 0),
		BPF_STMT(BPF_LD | size | BPF_ABS, offset),
		ADD_TO_SUM,
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 14),
		BPF_STMT(BPF_LD | size | BPF_IND, index),
		ADD_TO_SUM,
		BPF_STMT(BPF_ALU | BPF_OR | BPF_K, 1),
		BPF_STMT(BPF_RET | BPF_A, 0),
	};
	struct sock_fprog filter = { ARRAY_SIZE(insns), insns };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter));
}

static long long run_frame(int fd, __u32 size, __u32 paged)
{
	__u8 frame[FRAME_SIZE];
	struct test_run run = { .frame = frame, .size = size, .paged = paged };

	for (unsigned int i = 0; i < sizeof(frame); i++)
		frame[i] = 0x93 + i * 7;
	return test_run(prog_subject(fd), &run) ?: (long long)run.verdict;
}

TEST_F_TIMEOUT(classic, short_paged_and_negative_loads, 300)
{
	static const struct {
		__u16 size;
		__u32 offset, index;
	} loads[] = {
		{ BPF_B, 23, 14 }, { BPF_H, 12, 16 }, { BPF_W, 61, 15 },
		{ BPF_H, SKF_NET_OFF + 2, -10 }, { BPF_W, SKF_LL_OFF + 6, SKF_NET_OFF },
		{ BPF_W, SKF_AD_OFF + SKF_AD_PROTOCOL, 0 },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(loads); i++) {
		ASSERT_EQ(0, attach_loads(self->sender, loads[i].size, loads[i].offset,
					  loads[i].index));
		ASSERT_EQ(0, attach_loads(self->receiver, loads[i].size, loads[i].offset,
					  loads[i].index));
		ASSERT_OK(prog_accelerate(self->receiver, 0));
		ASSERT_LT(0, run_frame(self->sender, FRAME_SIZE, 0));

		for (__u32 size = 1; size <= FRAME_SIZE; size++) {
			for (__u32 paged = 0; paged <= size; paged += size < FRAME_SIZE ? 29 : 1) {
				ASSERT_EQ(run_frame(self->sender, size, paged),
					  run_frame(self->receiver, size, paged))
					TH_LOG("load %u, %u bytes, %u paged", i, size, paged);
			}
		}
	}
}

/* Or else the compiler would see the kernel's expansion, and could share no bounds check. */
TEST_F(classic, loads_reach_the_compiler_whole)
{
	unsigned int nr_loads = 0;
	struct bpf_insn *insns;
	int size;

	ASSERT_EQ(0, attach_loads(self->receiver, BPF_H, 40000, 2));
	size = prog_dump(self->receiver, 0, REJIT_DUMP_INSNS, (char **)&insns);
	ASSERT_LT(0, size);
	for (unsigned int i = 0; i < size / sizeof(*insns); i++)
		nr_loads += BPF_CLASS(insns[i].code) == BPF_LD &&
			    BPF_MODE(insns[i].code) != BPF_IMM;
	EXPECT_EQ(4, nr_loads);
}

TEST_HARNESS_MAIN
