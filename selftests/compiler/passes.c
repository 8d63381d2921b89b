// SPDX-License-Identifier: GPL-2.0
/*
 * Each pass of the optimiser must be worth its place. The differential tests cannot see
 * one that does nothing, so this translates the same programs with and without each,
 * and wants the code to be cheaper with it, over all the programs together.
 */
#include <err.h>

#include "compiler/compile_only.h"
#include "translate/emit/emit.h"

/* Named here, so that one which drops out of the compiler's list is missed. */
static const char * const passes[] = {
	"fold", "intrinsics", "refold", "promote", "thread", "forward",
	"simplify", "merge_loads", "merge_stores", "ranges", "narrow", "resimplify", "if_convert",
	"polish", "sink", "constants", "tails", "reuse", "lists",
};

static const struct {
	const struct suite *suite;
	u32 count;
} corpus[] = {
	{ &random_suite, 60 }, { &classic_suite, 10 }, { &hashes_suite, 4 }, { &lists_suite, 8 },
};

/* In instructions, roughly. */
#define CALL_COST	30
#define BRANCH_COST	2

void __real_rejit_pass_place(struct ir_function *f);
void __wrap_rejit_pass_place(struct ir_function *f);

static double cost;

static u32 cost_of(const struct rejit_insn *insn)
{
	if (!(insn->form->traits & REJIT_JUMPS))
		return 1;
	return insn->form->clobbers ? CALL_COST : BRANCH_COST;
}

/* Each block counts by how often the compiler expects it to run, and once for its size. */
void __wrap_rejit_pass_place(struct ir_function *f)
{
	const struct rejit_insn *insn;
	struct ir_block *b;

	ir_for_each_block(b, f) {
		rejit_for_each_insn(insn, b->label)
			cost += 1 + cost_of(insn) * (double)b->frequency / IR_ENTRY_FREQUENCY;
	}
	__real_rejit_pass_place(f);
}

static double cost_without(const char *pass, const struct test_target *target)
{
	struct compilation run;

	prepare_compilation(&run, target, 2 * target->nr_sets - 1);
	run.options.skip = pass;
	run.pooled = true;
	cost = 0;
	if (compile_case(&run))
		errx(1, "without %s: %s", pass ?: "none", run.refusal.reason);
	return cost;
}

int main(void)
{
	double gains[ARRAY_SIZE(passes)] = {};
	static struct test_case c;
	u32 nr_programs = 0;

	for (u32 i = 0; i < ARRAY_SIZE(corpus); i++) {
		for (u32 number = 0; number < corpus[i].count; number++) {
			const struct test_target *target = &test_targets[number % nr_test_targets];
			double whole;

			if (!suite_build(corpus[i].suite, number, ISA_V4 | MODEL, &c))
				continue;
			c.exact = true;
			link_case(&c);
			whole = cost_without(NULL, target);
			for (u32 pass = 0; pass < ARRAY_SIZE(passes); pass++)
				gains[pass] += cost_without(passes[pass], target) / whole - 1;
			nr_programs++;
		}
	}

	plan(ARRAY_SIZE(passes));
	for (u32 pass = 0; pass < ARRAY_SIZE(passes); pass++) {
		test_log("without it, %.3f%% dearer", 100 * gains[pass] / nr_programs);
		report(gains[pass] > 0, passes[pass], "makes code cheaper");
	}
	finish_tests();
}
