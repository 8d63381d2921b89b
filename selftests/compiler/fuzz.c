// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's entry points. An input is a header and then any bytes as a program.
 * The compiler may refuse it, but must not crash, leak or find fault with itself.
 */
#include "compiler/compile_only.h"

#define MAX_INSNS	512

struct input {
	u8 target;
	u8 variant;
	u8 kind;
	u8 listed_pass;
	u8 key_size;
	u8 seed[3];
	struct bpf_insn insns[];
};

size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static struct test_case the_case;
static u32 nr_inputs, nr_translated;

/* Inputs that are all refused would try nothing but the decoder. */
static void __attribute__((destructor)) report_share(void)
{
	fprintf(stderr, "translated %u of %u\n", nr_translated, nr_inputs);
}

static bool unpack(struct test_case *c, const struct input *input, size_t size)
{
	if (size < sizeof(*input) || size > sizeof(*input) + MAX_INSNS * sizeof(*input->insns))
		return false;
	case_init(c, input->seed[0] | input->seed[1] << 8 | input->seed[2] << 16, ISA_V4 | MODEL);
	c->kind = input->kind % (CASE_CLASSIC + 1);
	c->key_size = input->key_size % (CASE_MAX_KEY + 1);
	append_insns(c, input->insns, (size - sizeof(*input)) / sizeof(*input->insns));
	c->insns[c->nr_insns] = (struct bpf_insn){};
	return true;
}

static void print_line(void *data, u32 insn, const char *line)
{
	if (data)
		test_log("%s", line);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct input *input = (const struct input *)data;
	const struct test_target *target;
	struct compilation run;
	int error;

	if (!unpack(&the_case, input, size))
		return -1;
	target = &test_targets[input->target % nr_test_targets];
	link_case(&the_case);
	prepare_compilation(&run, target, input->variant % (2 * target->nr_sets));
	run.options.dump = getenv("PASS") ?: rejit_pass_name(input->listed_pass);
	run.options.data = getenv("PASS");
	run.options.print = print_line;
	if (run.options.data)
		case_print(&the_case);
	error = compile_case(&run);
	nr_inputs++;
	nr_translated += !error;
	if (error != -EFAULT)
		return 0;
	fprintf(stderr, "%s -O%d -f%#x: at instruction %d: %s\n", target->target->name,
		run.options.optimise, run.options.features, run.refusal.insn, run.refusal.reason);
	abort();
}

/* Make space for @count instructions at @at, or remove -@count, and keep jumps aimed. */
static void resize(struct test_case *c, u32 at, s32 count)
{
	u32 from = at + max(-count, 0), i, target;

	for (i = 0; i < c->nr_insns; i++) {
		if (!insn_target(c->insns, i, &target))
			continue;
		target = target >= from ? target + count : min(target, at);
		aim(c, i, i >= from ? target - count : target);
	}
	memmove(&c->insns[from + count], &c->insns[from], (c->nr_insns - from) * sizeof(*c->insns));
	c->nr_insns += count;
}

/* Changes that often leave a program well formed, but seldom one that a verifier would take. */
static void mutate(struct test_case *c)
{
	u32 at = below(c, c->nr_insns), other = below(c, c->nr_insns), target;
	u32 count = 1 + below(c, min(c->nr_insns - max(at, other), one_in(c, 4) ? 64U : 4U));
	struct bpf_insn *insn = &c->insns[at], copy = c->insns[other];

	switch (below(c, 9)) {
	case 0 ... 1:
		resize(c, at, -count);
		break;
	case 2:
		resize(c, at, 1);
		*insn = copy;
		break;
	case 3:
		memmove(insn, &c->insns[other], count * sizeof(*insn));
		break;
	case 4:
		insn->dst_reg = below(c, REJIT_NR_BPF_REGS);
		break;
	case 5:
		insn->src_reg = below(c, REJIT_NR_BPF_REGS);
		break;
	case 6:
		insn->imm = random_operand(&c->random);
		break;
	case 7:
		resize(c, at, 1);
		*insn = BPF_JMP_REG(BPF_JGT, copy.dst_reg, copy.src_reg, 0);
		fallthrough;
	default:
		if (insn_target(c->insns, at, &target))
			aim(c, at, other);
		else
			insn->off = one_in(c, 2) ? copy.off : random_operand(&c->random);
	}
}

size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	static const struct suite * const sources[] = {
		&random_suite, &random_suite, &classic_suite, &hashes_suite,
	};
	struct input *input = (struct input *)data;
	struct test_case *c = &the_case;
	u64 random = seed;

	if (max_size < sizeof(*input) || !random_below(&random, 5))
		return LLVMFuzzerMutate(data, size, max_size);
	if (unpack(c, input, size) && c->nr_insns && random_below(&random, 16)) {
		c->random = random;
		mutate(c);
	} else {
		suite_build(sources[random_below(&random, ARRAY_SIZE(sources))], seed,
			    ISA_V4 | MODEL, c);
		*input = (struct input){ seed, seed >> 8 | !!(seed & 3 << 16), c->kind, seed >> 24,
					 c->key_size, { c->seed, c->seed >> 8, c->seed >> 16 } };
	}
	size = min(c->nr_insns * sizeof(*c->insns), max_size - sizeof(*input));
	memcpy(input->insns, c->insns, size);
	return sizeof(*input) + size;
}
