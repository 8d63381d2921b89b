// SPDX-License-Identifier: GPL-2.0
/* The arena follows its use. PROGRAMS is how many are accelerated at once. */
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "lib/harness.h"
#include "long_programs.h"

#define LENGTH		2000
#define WHOLE_NODE	2000
#define NODE_CODE	(32 << 20)
#define JIT_LIMIT	"/proc/sys/net/core/bpf_jit_limit"
#define MAX_FILTERS	900

/*
 * An arena that borrows takes up to a quarter of the limit. ARM's does not, and there few filters
 * must do: freeing each flushes much of the TLB page by page, which holds up the tests that follow.
 */
#ifdef __arm__
#define BORROWS_IMAGES	false
#define USERS_ROOM	(256 << 10)
#else
#define BORROWS_IMAGES	true
#define USERS_ROOM	(4 << 20)
#endif

struct tenant {
	int prog;
	long long verdict;
};

FIXTURE(arena) {
	int map;
	__u32 idle_size;
};

ON_BOTH_ENGINES(arena);

/* ARMv6's JIT keeps constants after the code, where a load reaches only 4 KiB. */
static const char *long_programs_missing(int map)
{
	int prog = load_long(map, LENGTH, mixing_insn);

	close(prog);
	return prog == -ENOTSUPP ? "this kernel's JIT fails on long programs" : NULL;
}

FIXTURE_SETUP(arena)
{
	NEED(idle_module_missing() ?: engine_missing(variant->jit));
	self->map = long_programs_map();
	self->idle_size = module_status().arena_size;
	NEED(long_programs_missing(self->map));
}

FIXTURE_TEARDOWN(arena)
{
	settings_restore();
	rejit_ioctl(REJIT_IOC_REVERT, &(struct rejit_revert){ .subject.kind = REJIT_KIND_ALL });
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
	EXPECT_EQ(self->idle_size, module_status().arena_size);
}

static int move_in(struct tenant *tenant, int prog, __u32 flags)
{
	*tenant = (struct tenant){ prog, verdict_of(prog) };
	return tenant->verdict < 0 ? -EINVAL : prog_accelerate(prog, flags);
}

static unsigned int count_wrong(const struct tenant *tenants, unsigned int count)
{
	unsigned int wrong = 0;

	for (; count--; tenants++)
		wrong += !prog_is_translated(tenants->prog) ||
			 verdict_of(tenants->prog) != tenants->verdict;
	return wrong;
}

/* A program that is wordy fills the module's own text by itself. */
static int fill_own_text(const FIXTURE_DATA(arena) *self, struct tenant *tenant)
{
	int prog = load_long(self->map, self->idle_size / 8, wordy_insn);

	return move_in(tenant, prog, REJIT_F_NO_OPT);
}

TEST_F_TIMEOUT(arena, holds_many_and_their_successors, 3600)
{
	unsigned int count = atoi(getenv("PROGRAMS") ?: "8"), i;
	struct tenant *tenants = calloc(count, sizeof(*tenants)), large;
	struct rlimit files = { count + 1024, count + 1024 };

	setrlimit(RLIMIT_NOFILE, &files);
	for (i = 0; i < count; i++)
		ASSERT_OK(move_in(&tenants[i], load_long(self->map, LENGTH, mixing_insn), 0));
	EXPECT_EQ(0, count_wrong(tenants, count));

	for (i = 0; i < count; i += 2) {
		unsigned int length = 96 + i * 701 % (2 * LENGTH) / 8 * 8;

		close(tenants[i].prog);
		ASSERT_OK(move_in(&tenants[i], load_long(self->map, length, mixing_insn), 0));
	}
	do {
		ASSERT_OK(fill_own_text(self, &large));
		EXPECT_EQ(0, count_wrong(&large, 1));
	} while (count >= WHOLE_NODE && module_status().arena_used < NODE_CODE);
	EXPECT_EQ(0, count_wrong(tenants, count));
	EXPECT_LT(self->idle_size, module_status().arena_size);
	TH_LOG("%u of %u bytes in use", module_status().arena_used, module_status().arena_size);
}

/* Such code may be too far from the kernel for direct calls. */
static struct bpf_insn calling_insn(unsigned int i)
{
	const struct bpf_insn call[] = {
		BPF_MOV64_REG(BPF_REG_7, BPF_REG_0), CALL(get_numa_node_id),
		BPF_ALU64_REG(BPF_ADD, BPF_REG_0, BPF_REG_7),
	};

	return i < ARRAY_SIZE(call) ? call[i] : BPF_MOV64_REG(BPF_REG_0, BPF_REG_0);
}

TEST_F_TIMEOUT(arena, added_text_makes_and_takes_calls, 300)
{
	int array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, 1, NULL), slot = 0;
	int root = LOAD(BPF_PROG_TYPE_SCHED_CLS, TAIL_CALL(array, slot), RETURN(0));
	struct tenant callee;

	/* Room is found before translating, by the program's length. */
	ASSERT_OK(move_in(&callee, load_long(self->map, self->idle_size / 8, calling_insn), 0));
	ASSERT_LT(self->idle_size, module_status().arena_size);
	EXPECT_EQ(0, count_wrong(&callee, 1));
	EXPECT_LT(0, prog_dump(callee.prog, 0, REJIT_DUMP_TEXT, NULL));
	ASSERT_EQ(0, bpf_map_update_elem(array, &slot, &callee.prog, BPF_ANY));
	ASSERT_OK(prog_accelerate(root, 0));
	EXPECT_EQ(callee.verdict, verdict_of(root));
}

TEST_F_TIMEOUT(arena, growing_may_fail, 300)
{
	int prog = load_long(self->map, self->idle_size / 8, calling_insn);

	for (unsigned int nth = 1; nth <= 16; nth++) {
		ASSERT_EQ(0, fail_allocation(nth));
		ASSERT_REFUSED(prog, 0, ENOMEM, "memory");
		ASSERT_TRUE(module_becomes_idle(0)) TH_LOG("allocation %u leaks", nth);
		ASSERT_EQ(self->idle_size, module_status().arena_size);
	}
}

TEST_F_TIMEOUT(arena, names_the_limit_that_binds, 300)
{
	int prog = load_long(self->map, self->idle_size / 8, calling_insn);

	ASSERT_EQ(0, setting_change(PARAMETER("max_arena_kb"), "1"));
	ASSERT_REFUSED(prog, 0, ENOSPC, "limited by max_arena_kb");
	EXPECT_EQ(self->idle_size, module_status().max_arena_size);
	ASSERT_EQ(0, setting_change(PARAMETER("max_arena_kb"), "1048576"));
	if (BORROWS_IMAGES && !setting_change(JIT_LIMIT, "65536")) {
		ASSERT_REFUSED(prog, 0, ENOSPC, "limited by net.core.bpf_jit_limit");
		EXPECT_STREQ("limited by net.core.bpf_jit_limit", module_status().arena_note);
		EXPECT_EQ(self->idle_size + 65536 / 4, module_status().max_arena_size);
	}
	settings_restore();
	ASSERT_OK(prog_accelerate(prog, 0));
}

/* Returns a socket to which an unprivileged user has attached a long, JITed filter; or -1. */
static int unprivileged_filter(void)
{
	static struct sock_filter insns[128];
	struct sock_fprog filter = { ARRAY_SIZE(insns), insns };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	for (int i = 0; i < ARRAY_SIZE(insns); i++)
		insns[i] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
	insns[ARRAY_SIZE(insns) - 1] = (struct sock_filter)BPF_STMT(BPF_RET, 0);
	set_capabilities(0);
	setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter));
	set_capabilities(~0ULL);
	if (prog_info(fd).flags & REJIT_INFO_JITED)
		return fd;
	close(fd);
	return -1;
}

static bool seccomp_loads(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
	struct sock_fprog filter = { 1, &allow };
	int status;

	if (!fork())
		_exit(set_capabilities(0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
		      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
	return wait(&status) > 0 && !status;
}

/* Users take all that the limit allows, and give back one filter. That space must stay theirs. */
TEST_F_TIMEOUT(arena, leaves_other_users_their_filters, 600)
{
	int prog = load_long(self->map, self->idle_size / 8, calling_insn), last = -1, next;
	char limit[16];

	NEED(engine_missing(true) ?: long_programs_missing(self->map));
	snprintf(limit, sizeof(limit), "%d", read_stock_code(prog, NULL, 0) + USERS_ROOM);
	ASSERT_EQ(0, setting_change(JIT_LIMIT, limit));
	EVENTUALLY((next = unprivileged_filter()) >= 0);
	if (next < 0)
		SKIP(return, "other programs use up a low JIT limit");
	for (; next >= 0; next = unprivileged_filter())
		ASSERT_GT(MAX_FILTERS, last = next);
	close(last);

	ASSERT_OK(prog_accelerate(prog, 0));
	ASSERT_LT(self->idle_size, module_status().arena_size);
	/* The kernel frees that filter some time later. */
	EXPECT_TRUE(EVENTUALLY(seccomp_loads()));
	EXPECT_TRUE(EVENTUALLY(unprivileged_filter() >= 0));
	ASSERT_EQ(0, prog_revert(prog));
	EXPECT_TRUE(EVENTUALLY(count_lines(JIT_LIMIT, limit)));
}

TEST_HARNESS_MAIN
