// SPDX-License-Identifier: GPL-2.0
/*
 * usage: translation [OPTION...] [CASES...]
 *
 * Compare accelerated programs with an interpreter, on verdict, packet and maps. That is the
 * kernel's, or the model's if the kernel has none. The stock JITs would not do as the oracle:
 * some do not mask shifts.
 */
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
static bool has_interpreter;
static u32 nr_jit_loads, nr_jited, nr_fallback;
static struct state got, expected;

struct subject {
	const struct test_case *c;
	struct trial *trial;
	struct instance oracle;		/* empty without an interpreter */
	struct instance copies[2];	/* loaded without and with the JIT */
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

static void make_input(struct state *state, const struct test_case *c, u32 run)
{
	state_init(state, c, run);
	/* The kernel would not run tc on a frame that claims to be IP and is too short for it. */
	if (c->kind != CASE_CLASSIC)
		state->packet[state->skew + 12] |= 0x10;
	/* The model finds a negative offset in a fragment, which only some kernels do. */
	if (!has_interpreter)
		state->linear_size = state->packet_size;
}

static enum outcome compare_runs(const struct subject *s, const struct instance *copy)
{
	const struct test_case *c = s->c;
	struct trial *trial = s->trial;
	u32 run;
	int err;

	for (run = 0; run < c->nr_runs; run++) {
		make_input(&expected, c, run);
		state_copy(&got, &expected, c);
		if (has_interpreter)
			err = case_run(&s->oracle, c, &expected);
		else
			err = reference_run(c, &expected);
		err = err ?: case_run(copy, c, &got);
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
static int load_copy(struct instance *copy, const struct test_case *c, bool jit)
{
	struct rejit_query query = { };
	int err;

	kernel_jit_set(jit);
	err = case_load(copy, c);
	if (jit && err == -ENOTSUPP && !kernel_jit_set(false)) {
		instance_close(copy);
		err = case_load(copy, c);
	}
	if (!err) {
		query.subject = instance_subject(copy);
		rejit_ioctl(REJIT_IOC_QUERY, &query);
	}
	nr_jit_loads += jit && (!err || err == -ENOTSUPP);
	nr_fallback += query.info.state == REJIT_STATE_FALLBACK;
	nr_jited += jit && query.info.flags & REJIT_INFO_JITED;
	return err;
}

/* The first load shows whether the kernel takes the case at all. */
static enum outcome prepare(struct subject *s)
{
	int err;

	if (has_interpreter) {
		err = load_copy(&s->oracle, s->c, false);
	} else {
		err = load_copy(&s->copies[true], s->c, true);
		if (err == -ENOTSUPP)
			return conclude(s->trial, DECLINED, "the kernel's JIT declines it");
		reference_load(s->c);
	}
	return err ? rejected(s->trial, err) : PASSED;
}

static enum outcome check_variant(struct subject *s, u32 variant)
{
	const struct rejit_tuning tuning = {
		.flags = variant & OPTIMISED ? 0 : REJIT_F_NO_OPT,
		.isa = variant & OTHER_ISA ? REJIT_ISA_A32 : REJIT_ISA_DEFAULT,
		.mask_features = variant & MASKED ? ~choices.features : 0,
	};
	struct instance *copy = &s->copies[!!(variant & JITED)];
	enum outcome outcome;
	int fd, err;

	snprintf(s->trial->how, sizeof(s->trial->how), "-O%u%s%s%s", variant & OPTIMISED,
		 variant & MASKED ? ", features masked" : "", variant & OTHER_ISA ? ", A32" : "",
		 variant & JITED ? ", JIT on" : "");
	err = copy->nr_programs ? 0 : load_copy(copy, s->c, variant & JITED);
	if (err)
		return conclude(s->trial, CRASHED, "its second copy does not load: %s",
				strerror(-err));
	fd = instance_subject(copy).fd;
	/* The fallback JIT has compiled it, with the default settings. */
	if (prog_is_translated(fd))
		return compare_runs(s, copy);
	err = prog_accelerate_with(fd, &tuning);
	if (err)
		return conclude(s->trial, err == -EFAULT ? CRASHED : REFUSED, "%s: %s",
				strerror(-err), prog_error());
	if (s->trial->verbose)
		print_listing(fd);
	outcome = compare_runs(s, copy);
	if (prog_revert(fd))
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
	if (!has_interpreter) {
		by_seed &= ~JITED;
		if (!(variant & JITED))
			return false;
	}
	if (choices.has_features) {
		by_seed &= ~MASKED;
		if (possible & ~variant & MASKED)
			return false;
	}
	return !(variant & ~possible) && !((variant ^ random_next(&random)) & by_seed & possible);
}

static enum outcome check(const struct test_case *c, struct trial *trial)
{
	struct subject s = { c, trial };
	enum outcome outcome = prepare(&s);
	u32 variant;

	for (variant = 0; variant < NR_VARIANTS && outcome == PASSED; variant++) {
		if (!(trial->variants & BIT(variant)) || !worth_trying(c, variant))
			continue;
		outcome = check_variant(&s, variant);
		if (outcome > UNFIT)
			trial->variants = BIT(variant);
	}
	instance_close(&s.copies[false]);
	instance_close(&s.copies[true]);
	instance_close(&s.oracle);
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

int main(int argc, char **argv)
{
	static const char * const defaults[] = {
		"faults", "conformance", "operands", "immediates", "constants", "registers",
		"bounds", "loaded", "offsets", "classic", "random", "reach/11", "large",
		"lists:0+100", "policies:0+100", NULL
	};
	const char * const *names = parse_command(argc, argv, defaults);
	struct engine engine = { .check = check };
	struct rejit_status status;
	const char *missing = rejit_missing();

	if (missing)
		ksft_exit_skip("%s\n", missing);
	if (stay_on_this_cpu())
		ksft_exit_fail_perror("sched_setaffinity");
	has_interpreter = !kernel_jit_set(false);
	if (!kernel_jit_set(true))
		possible |= JITED;
	rejit_ioctl(REJIT_IOC_STATUS, &status);
	if (status.optional_features)
		possible |= MASKED;
	if (status.isas & ~BIT(status.isa) & BIT(REJIT_ISA_A32))
		possible |= OTHER_ISA;
	kernel_jit_set(false);
	engine.abilities = kernel_abilities();
	run_suites(names, &engine, status.target,
		   !!(possible & JITED) + (status.fallback_jit == REJIT_FALLBACK_ON));

	if (possible & JITED) {
		test_log("%u of %u programs that were loaded with the JIT on were JITed", nr_jited,
			 nr_jit_loads);
		report(100 * nr_jited >= JITED_PERCENT * nr_jit_loads, status.target,
		       "the JIT takes its share");
	}
	if (status.fallback_jit == REJIT_FALLBACK_ON) {
		test_log("the fallback JIT compiled %u of those", nr_fallback);
		report(nr_fallback && nr_jited == nr_jit_loads, status.target,
		       "the fallback JIT takes the rest");
	}
	finish_tests();
}
