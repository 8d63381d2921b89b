// SPDX-License-Identifier: GPL-2.0
/*
 * usage: growth [STEPS]
 *
 * The optimiser never makes much worse code than none would, and its work grows in
 * proportion to the program. Each shape is tried with that many steps, and a tenth of them.
 */
#include "compiler/dry.h"
#include "translate/base/base.h"

/* The module's limits on 32-bit ARM. */
#define MAX_MEMORY	(64 << 20)
#define MAX_STACK	2048

typeof(rejit_end_slice) __real_rejit_end_slice, __wrap_rejit_end_slice;

static struct test_case the_case;
static u64 work;

void __wrap_rejit_end_slice(struct rejit_compiler *c)
{
	work += c->work - c->work % REJIT_WORK_SLICE;
	__real_rejit_end_slice(c);
}

static int translate(struct dry_run *run, const struct test_target *target, bool optimise)
{
	dry_prepare(run, target, 2 * (target->nr_sets - 1) + optimise);
	run->pooled = true;
	run->options.insist = false;
	run->options.max_memory = MAX_MEMORY;
	run->options.max_stack = MAX_STACK;
	/* Each draft leaves up to a slice uncounted. */
	work = REJIT_WORK_SLICE;
	return dry_translate(run);
}

static bool is_no_worse(const struct test_target *target, enum shape shape, u32 slots, u32 steps)
{
	struct dry_run plain, best;

	case_init(&the_case, 0, ISA_V4 | MODEL);
	the_case.exact = true;
	build_shape(&the_case, shape, slots, steps);
	dry_link(&the_case);
	if (translate(&plain, target, false) || translate(&best, target, true)) {
		test_log("%s: %s", the_case.name, *plain.refusal.reason ? plain.refusal.reason :
									  best.refusal.reason);
		return false;
	}
	test_log("%s: %u bytes for %u, a frame of %u for %u, work %llu", the_case.name,
		 best.image.size, plain.image.size, best.image.stack, plain.image.stack, work);
	return 4 * best.image.size <= 5 * plain.image.size &&
	       best.image.stack <= plain.image.stack + 256;
}

static bool grows_in_proportion(const struct test_target *target, enum shape shape, u32 slots,
				u32 steps)
{
	bool right = is_no_worse(target, shape, slots, steps / 10);
	u64 tenth = work;

	return is_no_worse(target, shape, slots, steps) && right && work <= 12 * tenth;
}

int main(int argc, char **argv)
{
	const u32 steps = argc > 1 ? atoi(argv[1]) : 1500;
	const struct test_target *target;
	enum shape shape;

	plan(nr_test_targets * NR_SHAPES);
	for (target = test_targets; target->target; target++) {
		for (shape = 0; shape < NR_SHAPES; shape++) {
			bool right = grows_in_proportion(target, shape, 12, steps);

			right &= grows_in_proportion(target, shape, 60, steps);
			report(right, target->target->name, the_case.name);
		}
	}
	finish_tests();
}
