// SPDX-License-Identifier: GPL-2.0
/*
 * The script "passes" links this into the command. Each program that the command translates
 * is then also compiled without each of the passes that PASSES names, and for each, a line on
 * standard error gives the code's size, estimated cost and cycles, with that pass and without.
 */
#include <err.h>

#include "translate/emit/emit.h"

/* In instructions, roughly. The usual call is a lookup in a hash map. */
#define CALL_COST	100
#define BRANCH_COST	2

typeof(rejit_translate) __real_rejit_translate, __wrap_rejit_translate;
typeof(rejit_pass_place) __real_rejit_pass_place, __wrap_rejit_pass_place;
typeof(rejit_pass_shorten) __real_rejit_pass_shorten, __wrap_rejit_pass_shorten;

static double cost;
static u32 cycles;

static u32 cost_of(const struct rejit_insn *insn)
{
	if (!(insn->form->traits & REJIT_JUMPS))
		return 1;
	return insn->form->clobbers ? CALL_COST : BRANCH_COST;
}

/* Each block counts by how often the compiler expects it to run. */
void __wrap_rejit_pass_place(struct ir_function *f)
{
	const struct rejit_insn *insn;
	struct ir_block *b;

	ir_for_each_block(b, f) {
		rejit_for_each_insn(insn, b->label)
			cost += cost_of(insn) * (double)b->frequency / IR_ENTRY_FREQUENCY;
	}
	__real_rejit_pass_place(f);
}

/* Each instruction counts once, on a core that issues one in a cycle and waits for its inputs. */
void __wrap_rejit_pass_shorten(struct ir_function *f)
{
	u32 ready[REJIT_NO_REG + 1] = {};
	const struct rejit_insn *insn;

	rejit_for_each_insn(insn, f->subprog->label) {
		const struct rejit_timing *timing = insn->form->timing;

		cycles += !rejit_is_label(insn);
		for (u64 set = rejit_registers(insn, false) & ~REJIT_FLAGS; set; set &= set - 1)
			cycles = max(cycles, ready[__ffs64(set)]);
		for (u64 set = timing ? rejit_registers(insn, true) : 0; set; set &= set - 1)
			ready[__ffs64(set)] = cycles + timing->latency - timing->slack;
	}
	__real_rejit_pass_shorten(f);
}

/* Sets the cost and the cycles, and returns the size, or 0 if the program is refused. */
static u32 compile_without(const char *pass, const struct rejit_source *source,
			   struct rejit_options options)
{
	struct rejit_refusal refusal;
	struct rejit_image image;
	int error;

	options.skip = pass;
	options.unbounded = true;
	options.dump = NULL;
	options.max_stack = U32_MAX;
	cost = 0;
	cycles = 0;
	error = __real_rejit_translate(source, &options, &image, &refusal);
	if (error == -EFAULT)
		errx(1, "without %s: %s", pass ?: "none", refusal.reason);
	free(image.code);
	return error ? 0 : image.size;
}

int __wrap_rejit_translate(const struct rejit_source *source, const struct rejit_options *options,
			   struct rejit_image *image, struct rejit_refusal *refusal)
{
	char *names = strdup(getenv("PASSES"));
	u32 size_with = compile_without(NULL, source, *options);
	double cost_with = cost;
	u32 cycles_with = cycles;

	for (char *pass = strtok(names, " "); pass; pass = strtok(NULL, " ")) {
		u32 size = compile_without(pass, source, *options);

		if (size && size_with)
			fprintf(stderr, "pass %s %u %u %f %f %u %u\n", pass, size_with, size,
				cost_with, cost, cycles_with, cycles);
	}
	free(names);
	return __real_rejit_translate(source, options, image, refusal);
}
