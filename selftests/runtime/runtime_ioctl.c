// SPDX-License-Identifier: GPL-2.0
/* The ioctls: what they refuse, and that a refusal changes nothing. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <linux/capability.h>

#include "lib/harness.h"
#include "support.h"

#define ANSWER	42

/* The same request, from a program that was built with a structure of another size. */
#define WITH_SIZE(number, size)	_IOC(_IOC_DIR(number), REJIT_IOC_MAGIC, _IOC_NR(number), size)

FIXTURE(ioctl) { int prog; };

FIXTURE_SETUP(ioctl)
{
	NEED(idle_module_missing());
	self->prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, RETURN(ANSWER));
	ASSERT_OK(self->prog);
}

FIXTURE_TEARDOWN(ioctl)
{
	set_capabilities(~0ULL);
	settings_restore();
	EXPECT_EQ(ANSWER, verdict_of(self->prog));
	rejit_ioctl(REJIT_IOC_REVERT, &(struct rejit_revert){ .subject.kind = REJIT_KIND_ALL });
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F(ioctl, accelerate_and_revert_once_each)
{
	EXPECT_EQ(-ENOENT, prog_revert(self->prog));
	ASSERT_OK(prog_accelerate(self->prog, 0));
	EXPECT_EQ(ANSWER, verdict_of(self->prog));
	EXPECT_EQ(-EALREADY, prog_accelerate(self->prog, 0));
	EXPECT_TRUE(prog_is_translated(self->prog));
	EXPECT_EQ(0, prog_revert(self->prog));
	EXPECT_FALSE(prog_is_translated(self->prog));
	EXPECT_EQ(-ENOENT, prog_revert(self->prog));
}

static int suspend(int prog, __u32 suspended)
{
	return rejit_ioctl(REJIT_IOC_SUSPEND,
			   &(struct rejit_suspend){ prog_subject(prog), suspended });
}

TEST_F(ioctl, a_suspended_translation_is_kept_until_it_is_reverted)
{
	__u64 address;

	EXPECT_EQ(-ENOENT, suspend(self->prog, true));
	ASSERT_OK(prog_accelerate(self->prog, 0));
	address = prog_info(self->prog).address;
	EXPECT_EQ(-EINVAL, suspend(self->prog, 2));
	ASSERT_EQ(0, suspend(self->prog, true));
	EXPECT_FALSE(prog_is_translated(self->prog));
	EXPECT_EQ(0, module_status().nr_accelerated);
	EXPECT_EQ(ANSWER, verdict_of(self->prog));

	ASSERT_EQ(0, suspend(self->prog, false));
	EXPECT_TRUE(prog_is_translated(self->prog));
	EXPECT_EQ(address, prog_info(self->prog).address);
	EXPECT_EQ(ANSWER, verdict_of(self->prog));

	ASSERT_EQ(0, suspend(self->prog, true));
	EXPECT_EQ(0, prog_revert(self->prog));
	EXPECT_EQ(-ENOENT, suspend(self->prog, false));
}

TEST_F(ioctl, code_is_freed_though_nobody_waits)
{
	struct rejit_revert revert = { prog_subject(self->prog), REJIT_REVERT_NO_WAIT };
	int closed = LOAD(BPF_PROG_TYPE_XDP, RETURN(XDP_PASS));

	ASSERT_OK(prog_accelerate(closed, 0));
	ASSERT_EQ(0, suspend(closed, true));
	close(closed);
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_REVERT, &revert));
	EXPECT_FALSE(prog_is_translated(self->prog));
	EXPECT_TRUE(module_becomes_idle(RELEASE_MS));
}

TEST_F(ioctl, every_slot_of_a_program_array_is_listed)
{
	int array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "targets", 4, 4, 5, NULL);
	int root = LOAD(BPF_PROG_TYPE_SCHED_CLS, TAIL_CALL(array, 0), RETURN(0));
	struct rejit_object objects[3] = { };
	struct rejit_maps maps = { prog_subject(root), (unsigned long)objects, 3 };
	const __u32 slots[] = { 1, 2, 3, 4 };

	for (unsigned int i = 0; i < ARRAY_SIZE(slots); i++)
		ASSERT_EQ(0, bpf_map_update_elem(array, &slots[i], &self->prog, BPF_ANY));
	ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_MAPS, &maps));
	EXPECT_EQ(1, maps.count);
	EXPECT_EQ(BPF_MAP_TYPE_PROG_ARRAY, objects[0].type);
	EXPECT_STREQ("targets", objects[0].name);

	maps.prog_array = objects[0].id;
	maps.count = 2;
	ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_MAPS, &maps));
	EXPECT_EQ(ARRAY_SIZE(slots), maps.count);
	EXPECT_EQ(prog_info(self->prog).id, objects[1].id);
	EXPECT_EQ(slots[1], objects[1].slot);
	EXPECT_EQ(0, objects[2].id);
	maps.subject = prog_subject(self->prog);
	EXPECT_EQ(-ENOENT, rejit_ioctl(REJIT_IOC_MAPS, &maps));
}

TEST_F(ioctl, a_scan_finds_each_entry_that_is_in_use)
{
	const enum bpf_map_type types[] = { BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PERCPU_ARRAY };
	const __u32 used[] = { 0, 4096, 4097, 9998 }, size = 10000;
	struct rejit_scan scan = { prog_subject(self->prog) };

	for (unsigned int i = 0; i < ARRAY_SIZE(types); i++) {
		struct instance holder = { };
		int fd = instance_create_map(&holder, "array", &(struct bpf_map_info){
			.type = types[i], .key_size = 4, .value_size = 12, .max_entries = size,
		});

		ASSERT_LE(0, fd);
		scan.array = holder.maps->info.id;
		scan.index = 0;
		EXPECT_EQ(-ENOENT, rejit_ioctl(REJIT_IOC_SCAN, &scan));
		ASSERT_EQ(0, bpf_prog_bind_map(self->prog, fd, NULL));
		for (unsigned int j = 0; j < ARRAY_SIZE(used); j++)
			ASSERT_EQ(0, map_set(holder.maps, &used[j], (__u8[12]){ [11] = 1 }, 12));
		for (unsigned int j = 0; j <= ARRAY_SIZE(used); j++, scan.index++) {
			ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_SCAN, &scan));
			EXPECT_EQ(j < ARRAY_SIZE(used) ? used[j] : size, scan.index);
		}
		instance_close(&holder);
	}
}

TEST_F(ioctl, bad_subjects)
{
	const int file = open("/dev/null", O_RDONLY), bare = socket(AF_UNIX, SOCK_DGRAM, 0);
	const int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 4, 1, NULL);
	const struct {
		struct rejit_subject subject;
		int err;
		const char *words;
	} cases[] = {
		{ { REJIT_KIND_PROG, -1 },		EBADF,		"not open" },
		{ { REJIT_KIND_PROG, 999 },		EBADF,		"not open" },
		{ { REJIT_KIND_PROG, file },		EINVAL,		"not a BPF program" },
		{ { REJIT_KIND_PROG, map },		EINVAL,		"not a BPF program" },
		{ { REJIT_KIND_PROG, bare },		EINVAL,		"not a BPF program" },
		{ { REJIT_KIND_SOCKET, 999 },		EBADF,		"not open" },
		{ { REJIT_KIND_SOCKET, self->prog },	ENOTSOCK,	"not a socket" },
		{ { REJIT_KIND_SOCKET, bare },		ENODATA,	"no filter" },
		{ { 77, self->prog },			EINVAL,		"neither" },
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rejit_accelerate accelerate = { .subject = cases[i].subject };
		struct rejit_revert revert = { .subject = cases[i].subject };
		struct rejit_query query = { .subject = cases[i].subject };
		struct rejit_dump dump = { .subject = cases[i].subject };

		EXPECT_EQ(-cases[i].err, rejit_ioctl(REJIT_IOC_ACCELERATE, &accelerate));
		EXPECT_EQ(cases[i].err, accelerate.error.code);
		EXPECT_NE(NULL, strstr(accelerate.error.reason, cases[i].words));
		EXPECT_EQ(-cases[i].err, rejit_ioctl(REJIT_IOC_REVERT, &revert));
		EXPECT_EQ(-cases[i].err, rejit_ioctl(REJIT_IOC_QUERY, &query));
		EXPECT_EQ(-cases[i].err, rejit_ioctl(REJIT_IOC_DUMP, &dump));
	}
}

TEST_F(ioctl, unknown_flags_and_requests)
{
	struct rejit_revert revert = { .subject = prog_subject(self->prog), .flags = 2 };

	ASSERT_REFUSED(self->prog, 1U << 31, EINVAL, "flags");
	EXPECT_EQ(-EINVAL,
		  prog_accelerate_with(self->prog, &(struct rejit_tuning){ .reserved = 1 }));
	EXPECT_EQ(-ENODEV, prog_accelerate_with(self->prog, &(struct rejit_tuning){ .isa = 99 }));
	EXPECT_EQ(-EINVAL, rejit_ioctl(REJIT_IOC_REVERT, &revert));
	EXPECT_EQ(-EINVAL, prog_dump(self->prog, 0, 99, NULL));
	EXPECT_EQ(-ENOTTY, rejit_ioctl(_IO(REJIT_IOC_MAGIC, 200), NULL));
	EXPECT_EQ(-EFAULT, rejit_ioctl(REJIT_IOC_STATUS, NULL));
	EXPECT_EQ(-EFAULT, rejit_ioctl(REJIT_IOC_ACCELERATE, NULL));
}

TEST_F(ioctl, structures_can_grow)
{
	struct {
		struct rejit_accelerate known;
		__u64 later;
	} request = { .known.subject = prog_subject(self->prog), .later = 1 };
	struct {
		struct rejit_status known;
		__u64 later;
	} status = { .later = 1 };

	EXPECT_EQ(-EINVAL, rejit_ioctl(WITH_SIZE(REJIT_IOC_ACCELERATE, 8), &request));
	EXPECT_EQ(-E2BIG, rejit_ioctl(WITH_SIZE(REJIT_IOC_ACCELERATE, sizeof(request)), &request));
	request.later = 0;
	EXPECT_EQ(0, rejit_ioctl(WITH_SIZE(REJIT_IOC_ACCELERATE, sizeof(request)), &request));
	EXPECT_EQ(0, rejit_ioctl(WITH_SIZE(REJIT_IOC_STATUS, sizeof(status)), &status));
	EXPECT_EQ(1, status.known.nr_accelerated);
	EXPECT_EQ(0, status.later);
}

TEST_F(ioctl, list_is_oldest_first_and_counts_what_does_not_fit)
{
	int second = LOAD(BPF_PROG_TYPE_XDP, RETURN(XDP_PASS));
	struct rejit_info infos[2] = { };
	struct rejit_list list = { (unsigned long)infos, sizeof(*infos), 1 };

	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_OK(prog_accelerate(second, REJIT_F_NO_OPT));
	ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_LIST, &list));
	EXPECT_EQ(2, list.count);
	EXPECT_EQ(prog_info(self->prog).id, infos[0].id);
	EXPECT_EQ(0, infos[1].id);
	ASSERT_EQ(0, rejit_ioctl(REJIT_IOC_LIST, &list));
	EXPECT_EQ(BPF_PROG_TYPE_XDP, infos[1].type);
	EXPECT_EQ(REJIT_F_NO_OPT, infos[1].tuning_flags);
}

TEST_F(ioctl, parameter_skips_the_optimiser)
{
	ASSERT_EQ(0, setting_change(PARAMETER("opt"), "0"));
	EXPECT_EQ(0, prog_accelerate(self->prog, 0));
	settings_restore();
	EXPECT_EQ(REJIT_F_NO_OPT, prog_info(self->prog).tuning_flags);
	EXPECT_EQ(ANSWER, verdict_of(self->prog));
}

TEST_F(ioctl, every_probe_has_an_answer)
{
	struct rejit_status status = module_status();

	EXPECT_STREQ("", status.kernel_note);
}

TEST_F(ioctl, expolines_are_as_the_kernel_chose)
{
	const char *defence = "/sys/devices/system/cpu/vulnerabilities/spectre_v2";
	struct rejit_status status = module_status();

	/* A kernel for CPUs that do not speculate has no such file. */
	EXPECT_EQ(access(defence, F_OK) ? 0 : count_lines(defence, "execute trampolines"),
		  !!strstr(status.feature_names, "expoline"));
}

TEST_F(ioctl, needs_sys_admin_even_with_a_descriptor)
{
	int device = open(REJIT_DEVICE, O_RDWR);
	struct rejit_status status;

	ASSERT_EQ(0, set_capabilities(~(1ULL << CAP_SYS_ADMIN)));
	EXPECT_EQ(-ENXIO, rejit_ioctl(REJIT_IOC_STATUS, &status));
	EXPECT_EQ(EPERM, errno);
	EXPECT_EQ(-1, ioctl(device, REJIT_IOC_STATUS, &status));
	EXPECT_EQ(EPERM, errno);
	close(device);
}

TEST_F(ioctl, addresses_need_syslog)
{
	ASSERT_OK(prog_accelerate(self->prog, 0));
	ASSERT_EQ(0, set_capabilities(~(1ULL << CAP_SYSLOG)));
	EXPECT_EQ(REJIT_STATE_ACCELERATED, prog_info(self->prog).state);
	EXPECT_EQ(0, prog_info(self->prog).address);
	EXPECT_EQ(0, prog_info(self->prog).bpf_func);
	EXPECT_EQ(-EPERM, prog_dump(self->prog, 0, REJIT_DUMP_CODE, NULL));
}

TEST_F(ioctl, other_types_are_refused_by_name)
{
	static const struct {
		enum bpf_prog_type type;
		__u32 flags;
		const char *name;
	} types[] = {
		{ BPF_PROG_TYPE_SYSCALL, BPF_F_SLEEPABLE, "syscall" },
		{ BPF_PROG_TYPE_CGROUP_DEVICE, 0, "cgroup_device" },
		{ BPF_PROG_TYPE_KPROBE, 0, "kprobe" },
		{ BPF_PROG_TYPE_PERF_EVENT, 0, "perf_event" },
		{ BPF_PROG_TYPE_RAW_TRACEPOINT, 0, "raw_tracepoint" },
		{ BPF_PROG_TYPE_TRACEPOINT, 0, "tracepoint" },
	};
	const struct bpf_insn insns[] = { RETURN(0) };
	unsigned int nr_loaded = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(types); i++) {
		LIBBPF_OPTS(bpf_prog_load_opts, opts, .prog_flags = types[i].flags);
		int prog = prog_load_with(types[i].type, insns, ARRAY_SIZE(insns), &opts);

		if (prog < 0)
			continue;
		nr_loaded++;
		ASSERT_REFUSED(prog, 0, EOPNOTSUPP, types[i].name);
		EXPECT_STREQ(prog_error(), prog_info(prog).refusal.reason);
	}
	EXPECT_LT(0, nr_loaded);
}

TEST_F(ioctl, arena_is_refused)
{
	const enum bpf_map_type arena_type = 33;

	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE,
		    .map_extra = 1ULL << 32);
	int arena = bpf_map_create(arena_type, NULL, 0, 0, 1, &opts), prog;

	NEED(engine_missing(true));
	if (arena == -EINVAL || arena == -EOPNOTSUPP)
		SKIP(return, "this kernel has no BPF arenas");
	prog = LOAD(BPF_PROG_TYPE_SCHED_CLS, BPF_LD_MAP_FD(BPF_REG_1, arena), RETURN(ANSWER));
	ASSERT_OK(prog);
	ASSERT_REFUSED(prog, 0, EOPNOTSUPP, "a BPF arena");
}

/* Uses what each architecture has an optional instruction for. ARM's JIT has no atomics. */
static int load_demanding(void)
{
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 8, 1, NULL);

	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    BPF_LD_MAP_VALUE(BPF_REG_2, map, 0),
		    BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_1, offsetof(struct __sk_buff, len)),
		    BPF_LDX_MEM(BPF_W, BPF_REG_3, BPF_REG_2, 4),
		    sizeof(long) == 4 ? BPF_STX_MEM(BPF_W, BPF_REG_2, BPF_REG_0, 0) :
		    BPF_ATOMIC_OP(BPF_W, BPF_ADD | BPF_FETCH, BPF_REG_2, BPF_REG_0, 0),
		    BPF_ALU32_REG(BPF_DIV, BPF_REG_0, BPF_REG_3),
		    BPF_EXIT_INSN());
}

#if defined(__aarch64__)
#define OPTIONAL_INSN	"ldaddal "
#define CPU_HAS_IT	count_lines("/proc/cpuinfo", " atomics")
#elif defined(__s390x__)
#define OPTIONAL_INSN	"laa "
#define CPU_HAS_IT	count_lines("/proc/cpuinfo", " 45 ")
#else
#define OPTIONAL_INSN	"udiv "
#define CPU_HAS_IT	count_lines("/proc/cpuinfo", " idiva")
#endif

/* The listing is that of the code that runs, whatever the module says of it. */
static int uses_optional_insn(int prog, __u32 mask)
{
	char *listing;
	int err = prog_accelerate_with(prog, &(struct rejit_tuning){ .mask_features = mask });

	err = err ?: prog_dump(prog, 0, REJIT_DUMP_TEXT, &listing);
	prog_revert(prog);
	return err < 0 ? err : !!strstr(listing, OPTIONAL_INSN);
}

TEST_F(ioctl, masked_features_are_not_used)
{
	int prog;

	if (!CPU_HAS_IT)
		SKIP(return, "this CPU has only the baseline");
	kernel_jit_set(false);
	prog = load_demanding();
	EXPECT_EQ(true, uses_optional_insn(prog, 0));
	EXPECT_EQ(false, uses_optional_insn(prog, ~0U));
	ASSERT_EQ(0, setting_change(PARAMETER("mask_features"), "4294967295"));
	EXPECT_EQ(false, uses_optional_insn(prog, 0));
}

#ifdef __arm__
TEST_F(ioctl, parameter_chooses_the_instruction_set)
{
	ASSERT_EQ(0, setting_change(PARAMETER("isa"), "a32"));
	ASSERT_OK(prog_accelerate(self->prog, 0));
	EXPECT_EQ(REJIT_ISA_A32, prog_info(self->prog).isa);
}
#endif

TEST_HARNESS_MAIN
