// SPDX-License-Identifier: GPL-2.0
/*
 * usage: growth [STEPS]
 *
 * The optimiser never makes much worse code than none would, and its work grows in
 * proportion to the program. Each shape is tried with that many steps, and a tenth of them.
 * The code of a list of rules hardly grows at all, and its tables show none of its constants.
 */
#include "compiler/compile_only.h"
#include "translate/emit/emit.h"

/* The module's limit on 32-bit ARM. */
#define MAX_STACK	2048

typeof(rejit_end_slice) __real_rejit_end_slice, __wrap_rejit_end_slice;
typeof(rejit_encode) __real_rejit_encode, __wrap_rejit_encode;

static struct test_case the_case;
static u32 nr_exposed;
static u64 work;

/*
 * Count the words in tables that are constants of the program, in either byte order.
 * One with a half of zeros tells nothing.
 */
void __wrap_rejit_encode(struct rejit_compiler *c)
{
	const struct bpf_insn *insns = c->source->insns;

	for (const struct rejit_table *table = c->tables; table; table = table->next)
		for (const u32 *word = table->words; word < table->words + table->count; word++)
			for (u32 i = 0; *word >> 16 && (u16)*word && i < c->source->nr_insns; i++)
				nr_exposed += *word == insns[i].imm ||
					      swab32(*word) == insns[i].imm;
	__real_rejit_encode(c);
}

void __wrap_rejit_end_slice(struct rejit_compiler *c)
{
	work += c->work - c->work % REJIT_WORK_SLICE;
	__real_rejit_end_slice(c);
}

static int translate(struct compilation *run, const struct test_target *target, bool optimise)
{
	prepare_compilation(run, target, 2 * (target->nr_sets - 1) + optimise);
	run->pooled = true;
	run->options.unbounded = false;
	run->options.max_stack = MAX_STACK;
	/* Each draft leaves up to a slice uncounted. */
	work = REJIT_WORK_SLICE;
	return compile_case(run);
}

static bool is_within_bounds(const struct rejit_image *best, const struct rejit_image *plain)
{
	return 4 * best->size <= 5 * plain->size && best->stack <= plain->stack + 256;
}

static bool is_no_worse(const struct test_target *target, enum shape shape, u32 slots, u32 steps)
{
	struct compilation plain, best;

	case_init(&the_case, 0, ISA_V4 | MODEL);
	the_case.exact = true;
	build_shape(&the_case, shape, slots, steps);
	link_case(&the_case);
	if (translate(&plain, target, false) || translate(&best, target, true)) {
		test_log("%s: %s", the_case.name, *plain.refusal.reason ? plain.refusal.reason :
									  best.refusal.reason);
		return false;
	}
	test_log("%s: %u bytes for %u, a frame of %u for %u, work %llu", the_case.name,
		 best.image.size, plain.image.size, best.image.stack, plain.image.stack, work);
	return is_within_bounds(&best.image, &plain.image);
}

/* The bounds hold when memory is scarce too. The case must still be linked. */
static bool needs_no_more(const struct test_target *target)
{
	struct compilation plain, best;

	if (translate(&plain, target, false))
		return false;
	for (u32 quarters = 4; quarters <= 8; quarters++) {
		best = (struct compilation){ plain.options, .pooled = true };
		best.options.optimise = true;
		best.options.max_memory = plain.image.peak_memory * quarters / 4;
		best.options.max_stack = plain.image.stack;
		if (compile_case(&best) || !is_within_bounds(&best.image, &plain.image)) {
			test_log("%s: %u bytes within %zu of memory. %s", the_case.name,
				 best.image.size, best.options.max_memory, best.refusal.reason);
			return false;
		}
	}
	return true;
}

static bool grows_in_proportion(const struct test_target *target, enum shape shape, u32 slots,
				u32 steps)
{
	bool right = is_no_worse(target, shape, slots, steps / 10);
	u64 tenth = work;

	right &= needs_no_more(target);
	return is_no_worse(target, shape, slots, steps) && right && work <= 12 * tenth;
}

enum list { HOSTS, NETWORKS, FLOWS, FLOWS_BOTH_WAYS, NR_LISTS };

/* A packet runs none of this code twice, unless it matches only a part of some rule. */
static u32 size_of_list(const struct test_target *target, u32 nr_rules, enum list list)
{
	struct compilation run;

	case_init(&the_case, 0x123456789, ISA_V4 | MODEL);
	the_case.exact = true;
	if (list == HOSTS || list == NETWORKS)
		build_plain_list(&the_case, nr_rules, list == NETWORKS);
	else
		build_plain_policy(&the_case, nr_rules, list == FLOWS ? 1 : 2);
	link_case(&the_case);
	if (translate(&run, target, true) || run.image.text_size == run.image.size)
		return 0;
	test_log("%s: %u bytes of code and %u of tables, work %llu", the_case.name,
		 run.image.text_size, run.image.size - run.image.text_size, work);
	return run.image.text_size;
}

static bool list_hardly_grows(const struct test_target *target, enum list list)
{
	u32 small = size_of_list(target, 100, list);
	u32 large = size_of_list(target, 1000, list);

	return large && 2 * large <= 3 * small && !nr_exposed;
}

int main(int argc, char **argv)
{
	const u32 steps = argc > 1 ? atoi(argv[1]) : 1000;
	const struct test_target *target;
	enum shape shape;

	plan(nr_test_targets * (NR_SHAPES + NR_LISTS));
	for (target = test_targets; target->target; target++) {
		for (shape = 0; shape < NR_SHAPES; shape++) {
			bool right = grows_in_proportion(target, shape, 12, steps);

			right &= grows_in_proportion(target, shape, 60, steps);
			report(right, target->target->name, the_case.name);
		}
		for (enum list list = 0; list < NR_LISTS; list++)
			report(list_hardly_grows(target, list), target->target->name,
			       the_case.name);
	}
	finish_tests();
}
