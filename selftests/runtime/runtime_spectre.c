// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel hardens the programs and maps of a loader without CAP_PERFMON. That
 * changes no result, so these tests read the code: the same program, loaded with
 * and without the capability, must differ by the mask or the barrier.
 */
#include <regex.h>
#include <sys/socket.h>
#include <linux/capability.h>

#include "lib/harness.h"
#include "support.h"

#define ENTRIES		1000
#define INDEX_MASK	"(1023|0x3ff)"

/* The mnemonics that can clear bits of a register, and those that stop speculation. */
#define MASKS		"and|ands|bic|bics|bfc|ubfx|ubfiz|ng?rk?|ncg?rk|nil[fhl]|risbgn?z?|rnsbg"
#define BARRIERS	"sb|dsb"

FIXTURE(spectre) { };
ON_BOTH_ENGINES(spectre);

FIXTURE_SETUP(spectre)
{
	NEED(engine_missing(variant->jit));
}

FIXTURE_TEARDOWN(spectre)
{
}

#define READ_LENGTH(reg)	BPF_LDX_MEM(BPF_W, reg, BPF_REG_1, offsetof(struct __sk_buff, len))

/* With a power of two for the stride, one instruction might both shift and mask. */
static int load_array_lookup(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 56, ENTRIES, NULL);

	return LOAD(BPF_PROG_TYPE_SOCKET_FILTER,
		    READ_LENGTH(BPF_REG_2),
		    BPF_STX_MEM(BPF_W, BPF_REG_10, BPF_REG_2, -4),
		    BPF_LD_MAP_FD(BPF_REG_1, map),
		    BPF_MOV64_REG(BPF_REG_2, BPF_REG_10),
		    BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, -4),
		    CALL(map_lookup_elem),
		    BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 2),
		    RETURN(1),
		    BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_0, 0),
		    BPF_EXIT_INSN());
}

/* On the path that is really taken, the test before it makes the mask do nothing. */
static int load_variable_offset(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, ENTRIES, 1, NULL);

	return LOAD(BPF_PROG_TYPE_SOCKET_FILTER,
		    READ_LENGTH(BPF_REG_2),
		    BPF_JMP_IMM(BPF_JLT, BPF_REG_2, ENTRIES - 1, 2),
		    RETURN(1),
		    BPF_LD_MAP_VALUE(BPF_REG_1, map, 0),
		    BPF_ALU64_REG(BPF_ADD, BPF_REG_1, BPF_REG_2),
		    BPF_LDX_MEM(BPF_B, BPF_REG_0, BPF_REG_1, 0),
		    BPF_EXIT_INSN());
}

static int load_tail_call(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, ENTRIES, NULL);

	return LOAD(BPF_PROG_TYPE_SOCKET_FILTER,
		    READ_LENGTH(BPF_REG_3),
		    BPF_LD_MAP_FD(BPF_REG_2, map),
		    CALL(tail_call),
		    RETURN(0));
}

/* Only a CPU that guesses the second branch wrongly would use the number as a pointer. */
static int load_confusion(void)
{
	return LOAD(BPF_PROG_TYPE_SOCKET_FILTER,
		    READ_LENGTH(BPF_REG_2),
		    BPF_MOV64_IMM(BPF_REG_0, 0),
		    BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, -8),
		    BPF_MOV64_REG(BPF_REG_3, BPF_REG_10),
		    BPF_JMP_IMM(BPF_JGT, BPF_REG_2, 7, 1),
		    BPF_MOV64_IMM(BPF_REG_3, 4096),
		    BPF_JMP_IMM(BPF_JLE, BPF_REG_2, 7, 1),
		    BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_3, -8),
		    BPF_EXIT_INSN());
}

static int matches(const char *listing, const char *pattern)
{
	regmatch_t match;
	regex_t regex;
	int count = 0;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE))
		abort();
	for (; !regexec(&regex, listing, 1, &match, 0); listing += match.rm_eo)
		count++;
	regfree(&regex);
	return count;
}

static int count_mnemonics(const char *listing, const char *mnemonics)
{
	char pattern[160];

	snprintf(pattern, sizeof(pattern), "[ \t](%s)(\\.[nw])?([ \t]|$)", mnemonics);
	return matches(listing, pattern);
}

static int load_as(int (*load)(void), bool trusted)
{
	int prog;

	set_capabilities(trusted ? ~0ULL : 1ULL << CAP_BPF);
	prog = load();
	set_capabilities(~0ULL);
	return prog;
}

/* Counts @mnemonics in the code that runs for the program that @load makes. */
static int count_in_code(int (*load)(void), bool trusted, const char *mnemonics)
{
	int prog = load_as(load, trusted), err;
	char *listing;

	err = prog < 0 ? prog : prog_accelerate(prog, 0);
	if (!err && verdict_of(prog))
		err = -EDOM;
	if (!err)
		err = prog_dump(prog, 0, REJIT_DUMP_TEXT, &listing);
	if (err >= 0 && getenv("VERBOSE"))
		puts(listing);
	return err < 0 ? err : count_mnemonics(listing, mnemonics);
}

#define EXPECT_HARDENED(load, mnemonics) do {				\
	int plain = count_in_code(load, true, mnemonics);		\
									\
	ASSERT_OK(plain);						\
	EXPECT_LT(plain, count_in_code(load, false, mnemonics))		\
		TH_LOG("%s", prog_error());				\
} while (0)

/* The last listing before selection, which still has masks as numbers and calls by name. */
static const char *ir_of(int fd)
{
	static char listing[1 << 14];
	struct rejit_dump dump = {
		.subject = prog_subject(fd), .pass = "sink",
		.buffer = (unsigned long)listing, .size = sizeof(listing) - 1,
	};

	memset(listing, 0, sizeof(listing));
	rejit_ioctl(REJIT_IOC_DUMP, &dump);
	return listing;
}

static int index_masks(int (*load)(void))
{
	return matches(ir_of(load_as(load, false)), " and v[0-9]+, " INDEX_MASK "$");
}

TEST_F(spectre, array_index_is_masked)
{
	EXPECT_HARDENED(load_array_lookup, MASKS);
	EXPECT_EQ(1, index_masks(load_array_lookup));
}

TEST_F(spectre, pointer_offset_is_masked)
{
	EXPECT_HARDENED(load_variable_offset, MASKS);
}

TEST_F(spectre, tail_call_index_is_masked)
{
	EXPECT_HARDENED(load_tail_call, MASKS);
	EXPECT_EQ(1, index_masks(load_tail_call));
}

/* Only arm64's JIT ever emits one: SB, or DSB NSH. */
static bool stock_jit_has_barrier(void)
{
	static __u32 code[256];
	int size;

	if (kernel_jit_set(true))
		return false;
	/* The kernel shows code only through a descriptor that was opened with privileges. */
	size = read_stock_code(bpf_prog_get_fd_by_id(prog_info(load_as(load_confusion, false)).id),
			       code, sizeof(code));
	for (int i = 0; i < size / 4; i++)
		if (code[i] == 0xd50330ff || code[i] == 0xd503379f)
			return true;
	return false;
}

TEST_F(spectre, barrier_is_kept)
{
	if (!stock_jit_has_barrier())
		SKIP(return, "this kernel's JIT emits no barrier");
	kernel_jit_set(variant->jit);
	EXPECT_HARDENED(load_confusion, BARRIERS);
}

/* Root opens the socket and drops its privileges before it attaches the filter, as tcpdump does. */
static int attach_as(bool trusted)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	set_capabilities(trusted ? ~0ULL : 0);
	attach_classic(fd, 'a');
	set_capabilities(~0ULL);
	return fd;
}

/* Whether each way out of the accelerated filter scrubs the branch history, or -1 for neither. */
static int scrubs(int fd)
{
	__u8 frame[16] = { };
	struct test_run run = { .frame = frame, .size = sizeof(frame) };
	int nr_scrubs;

	if (prog_accelerate(fd, REJIT_F_AUTOMATIC) || test_run(prog_subject(fd), &run) ||
	    run.verdict != ~0U)
		return -1;
	nr_scrubs = matches(ir_of(fd), "scrub_branch_history");
	return !nr_scrubs ? 0 : nr_scrubs == matches(ir_of(fd), "return") ? 1 : -1;
}

TEST_F(spectre, branch_history_is_scrubbed)
{
	if (kernel_jit_set(true) ||
	    prog_info(attach_as(false)).stock_size == prog_info(attach_as(true)).stock_size)
		SKIP(return, "this kernel's JIT scrubs no history on this CPU");
	kernel_jit_set(variant->jit);
	EXPECT_EQ(true, scrubs(attach_as(false)));
	/* Nothing shows who has attached an interpreted filter. */
	EXPECT_EQ(!variant->jit, scrubs(attach_as(true)));
}

TEST_HARNESS_MAIN
