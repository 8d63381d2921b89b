// SPDX-License-Identifier: GPL-2.0
/*
 * usage: translation [OPTION...] [CASES...]
 *
 * Compare accelerated programs with the kernel's interpreter, on verdict, packet
 * and maps. The stock JITs would not do as the oracle: some do not mask shifts.
 */
#include <sched.h>
#include <unistd.h>
#include <bpf/libbpf.h>

#include "translation/loaded.h"

#undef __printf	/* kselftest.h has its own. */
#include "kselftest.h"

/* The bits of a variant's number. */
enum {
	OPTIMISED	= BIT(0),
	MASKED		= BIT(1),	/* without the CPU's optional features */
	OTHER_ISA	= BIT(2),	/* A32, on a CPU that has Thumb-2 */
	JITED		= BIT(3),	/* loaded with the kernel's JIT on */
	NR_VARIANTS	= BIT(4),
};

/* The JIT of 32-bit ARM leaves any program with an atomic or a subprogram. */
#define JITED_PERCENT	(sizeof(long) == 4 ? 15 : 90)

static u32 possible = OPTIMISED;
static u32 nr_jit_loads, nr_jited;
static struct state got, expected;

struct subject {
	const struct test_case *c;
	struct trial *trial;
	struct maps maps;
	int oracle;
	int fds[2];	/* loaded without and with the JIT */
};

/* The verifier's log ends with its reason and then a line of figures. */
static enum outcome rejected(struct trial *trial, int err)
{
	const char *log = prog_error(), *end = strstr(log, "\nprocessed ") ?: log, *start = end;

	while (start > log && start[-1] != '\n')
		start--;
	return conclude(trial, UNFIT, "not loaded: %s: %.*s", strerror(-err), (int)(end - start),
			start);
}

static void print_listing(int fd)
{
	static char text[1 << 18];
	struct rejit_dump dump = {
		.subject = prog_subject(fd),
		.size = sizeof(text) - 1,
		.buffer = (unsigned long)text,
	};
	char *line;

	snprintf(dump.pass, sizeof(dump.pass), "%s", choices.dump_pass ?: "");
	if (rejit_ioctl(REJIT_IOC_DUMP, &dump) || dump.size >= sizeof(text))
		return;
	text[dump.size] = '\0';
	for (line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		test_log("%s", line);
}

static enum outcome compare_runs(const struct subject *s, int fd)
{
	const struct test_case *c = s->c;
	struct trial *trial = s->trial;
	u32 run;
	int err;

	for (run = 0; run < c->nr_runs; run++) {
		state_init(&expected, c, run);
		state_copy(&got, &expected, c);
		err = case_run(c, s->oracle, &s->maps, &expected) ?:
		      case_run(c, fd, &s->maps, &got);
		if (err)
			return conclude(trial, CRASHED, "it does not run: %s", strerror(-err));
		if (state_differs(&got, &expected, c, trial->why, sizeof(trial->why)))
			return WRONG;
		if (c->has_answer && got.memory[0] != c->answer)
			return conclude(trial, WRONG, "both engines give %#llx, not %#llx",
					got.memory[0], c->answer);
	}
	return PASSED;
}

/* What the JIT cannot compile, some kernels interpret and some refuse. Both are counted. */
static int load_for(const struct subject *s, bool jit)
{
	struct rejit_query query = { };
	int fd;

	kernel_jit_set(jit);
	fd = case_load(s->c, &s->maps);
	if (jit && fd == -ENOTSUPP) {
		kernel_jit_set(false);
		fd = case_load(s->c, &s->maps);
	}
	query.subject = prog_subject(fd);
	rejit_ioctl(REJIT_IOC_QUERY, &query);
	nr_jit_loads += jit;
	nr_jited += jit && query.info.flags & REJIT_INFO_JITED;
	return fd;
}

static enum outcome check_variant(struct subject *s, u32 variant)
{
	const struct rejit_tuning tuning = {
		.flags = variant & OPTIMISED ? 0 : REJIT_F_NO_OPT,
		.isa = variant & OTHER_ISA ? REJIT_ISA_A32 : REJIT_ISA_DEFAULT,
		.mask_features = variant & MASKED ? ~choices.features : 0,
	};
	int *fd = &s->fds[!!(variant & JITED)], err;
	enum outcome outcome;

	snprintf(s->trial->how, sizeof(s->trial->how), "-O%u%s%s%s", variant & OPTIMISED,
		 variant & MASKED ? ", features masked" : "", variant & OTHER_ISA ? ", A32" : "",
		 variant & JITED ? ", JIT on" : "");
	if (*fd < 0)
		*fd = load_for(s, variant & JITED);
	if (*fd < 0)
		return conclude(s->trial, CRASHED, "its second copy does not load: %s",
				strerror(-*fd));
	err = prog_accelerate_with(*fd, &tuning);
	if (err)
		return conclude(s->trial, err == -EFAULT ? CRASHED : REFUSED, "%s: %s",
				strerror(-err), prog_error());
	if (s->trial->verbose)
		print_listing(*fd);
	outcome = compare_runs(s, *fd);
	if (prog_revert(*fd))
		return conclude(s->trial, CRASHED, "it did not stay accelerated");
	return outcome;
}

/*
 * Both levels of optimisation with each instruction set. A sweep does that with
 * and without optional features; all else is left to the seed.
 */
static bool worth_trying(const struct test_case *c, u32 variant)
{
	u32 by_seed = c->sweep ? JITED : JITED | MASKED;
	u64 random = c->seed + (variant & ~by_seed);

	if (!(choices.variants & BIT(variant)))
		return false;
	if (choices.has_features) {
		by_seed &= ~MASKED;
		if (possible & ~variant & MASKED)
			return false;
	}
	return !(variant & ~possible) && !((variant ^ random_next(&random)) & by_seed & possible);
}

static enum outcome check(const struct test_case *c, struct trial *trial)
{
	struct subject s = { c, trial, .fds = { -1, -1 } };
	enum outcome outcome = PASSED;
	u32 variant;

	state_init(&got, c, 0);
	kernel_jit_set(false);
	s.oracle = maps_create(&s.maps, c, &got) ?: case_load(c, &s.maps);
	if (s.oracle < 0)
		outcome = rejected(trial, s.oracle);
	for (variant = 0; variant < NR_VARIANTS && outcome == PASSED; variant++) {
		if (!(trial->variants & BIT(variant)) || !worth_trying(c, variant))
			continue;
		outcome = check_variant(&s, variant);
		if (outcome > UNFIT)
			trial->variants = BIT(variant);
	}
	close(s.fds[0]);
	close(s.fds[1]);
	close(s.oracle);
	maps_close(&s.maps);
	return outcome;
}

static bool kernel_has(struct bpf_insn insn)
{
	const struct bpf_insn insns[] = {
		BPF_MOV64_IMM(BPF_REG_0, 0), BPF_STX_MEM(BPF_DW, BPF_REG_10, BPF_REG_0, -8), insn,
		BPF_EXIT_INSN(),
	};
	int fd = prog_load(BPF_PROG_TYPE_XDP, insns, ARRAY_SIZE(insns));

	close(fd);
	return fd >= 0;
}

static u32 kernel_abilities(void)
{
	bool v4 = kernel_has(BPF_MOVSX64_REG(BPF_REG_0, BPF_REG_0, 8));
	bool xchg = kernel_has(BPF_ATOMIC_OP(BPF_DW, BPF_XCHG, BPF_REG_10, BPF_REG_0, -8));
	bool bytes = libbpf_probe_bpf_helper(BPF_PROG_TYPE_XDP, BPF_FUNC_xdp_load_bytes, NULL) > 0;

	return (v4 ? ISA_V4 : 0) | (xchg ? 0 : ONLY_XADD) | (bytes ? 0 : NO_XDP_BYTES);
}

/* Programs read per-CPU maps. */
static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		ksft_exit_fail_perror("sched_setaffinity");
}

int main(int argc, char **argv)
{
	static const char * const defaults[] = {
		"faults", "conformance", "operands", "immediates", "constants", "registers",
		"bounds", "loaded", "offsets", "classic", "random", "reach/11", "large",
		"lists:0+100", NULL
	};
	const char * const *names = parse_command(argc, argv, defaults);
	struct engine engine = { .check = check };
	struct rejit_status status;
	const char *missing = rejit_missing();

	if (!missing && kernel_jit_set(false))
		missing = "this kernel has no interpreter to compare with";
	if (missing)
		ksft_exit_skip("%s\n", missing);
	stay_on_this_cpu();
	rejit_ioctl(REJIT_IOC_STATUS, &status);
	if (status.optional_features)
		possible |= MASKED;
	if (status.isas & ~BIT(status.isa) & BIT(REJIT_ISA_A32))
		possible |= OTHER_ISA;
	engine.abilities = kernel_abilities();
	if (!kernel_jit_set(true))
		possible |= JITED;
	run_suites(names, &engine, status.target, !!(possible & JITED));

	if (possible & JITED) {
		test_log("%u of %u programs that were loaded with the JIT on were JITed", nr_jited,
			 nr_jit_loads);
		report(100 * nr_jited >= JITED_PERCENT * nr_jit_loads, status.target,
		       "the JIT takes its share");
	}
	finish_tests();
}
