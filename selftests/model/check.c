// SPDX-License-Identifier: GPL-2.0
/* The engine that compares translated code with the model's interpreter. */
#include "model/model.h"

static struct linked linked;
static struct state input, scratch;
/* What the interpreter made of each input, one state_size() after another. */
static u8 *answers;

static struct state *answer(const struct test_case *c, u32 run)
{
	return (struct state *)(answers + run * state_size(c));
}

static void settle(const struct test_case *c, u64 result)
{
	world_leave(c);
	world->state.result = linked.source.wide_result ? result : (u32)result;
}

static bool run_interpreter(const struct test_case *c, u8 garbage)
{
	bool defined = true;
	u64 result = 0;
	u32 i;

	world_enter(c, &input);
	for (i = 0; i < c->nr_calls && defined; i++) {
		defined = interpret(&linked.source, garbage, &result);
		if (linked.source.scrub)
			result = mock_scrub(result);
	}
	settle(c, result);
	return defined;
}

static enum outcome run_code(const struct test_case *c, unsigned long entry,
			     const unsigned long *args, u32 nr_calls, struct trial *trial)
{
	enum outcome outcome = PASSED;
	u64 result = 0;

	world_enter(c, &input);
	while (nr_calls-- && outcome == PASSED)
		outcome = host_call(entry, args, &result, trial);
	settle(c, result);
	return outcome;
}

static enum outcome compare(const struct test_case *c, const struct state *expected,
			    struct trial *trial)
{
	return state_differs(&world->state, expected, c, trial->why, sizeof(trial->why)) ?
	       WRONG : PASSED;
}

static enum outcome find_answers(const struct test_case *c, struct trial *trial)
{
	u32 run;

	for (run = 0; run < c->nr_runs; run++) {
		state_init(&input, c, run);
		if (!run_interpreter(c, 0x00))
			return conclude(trial, UNFIT,
					"it reads an unwritten register, or calls an unknown helper");
		if (c->has_answer && world->state.memory[0] != c->answer)
			return conclude(trial, WRONG, "the interpreter gives %#llx, not %#llx",
					world->state.memory[0], c->answer);
		state_copy(answer(c, run), &world->state, c);
	}
	return PASSED;
}

static enum outcome check_run(const struct test_case *c, u32 run, unsigned long entry,
			      struct trial *trial)
{
	/* Unless the code is detoured to, the second argument is a real pointer or NULL. */
	const unsigned long nothing = linked.source.detoured ? REJIT_MAX_TAIL_CALLS : 0;
	const unsigned long args[4] = {
		address_of(&world->context), run & 1 ? nothing : address_of(linked.insns), ~run,
		run,
	};
	enum outcome outcome;

	state_init(&input, c, run);
	outcome = run_code(c, entry, args, c->nr_calls, trial) ?: compare(c, answer(c, run), trial);
	/* What was on the stack can explain another result, but never a crash. */
	if (outcome != WRONG)
		return outcome;
	run_interpreter(c, 0xc7);
	if (state_differs(&world->state, answer(c, run), c, NULL, 0))
		return conclude(trial, UNFIT, "it reads unwritten stack");
	return outcome;
}

/* A tail call must do nothing but hand the original its context and the count. */
static enum outcome check_yields(const struct test_case *c, unsigned long entry,
				 struct trial *trial)
{
	const unsigned long count = c->seed & 1 ? REJIT_MAX_TAIL_CALLS : 1;
	const unsigned long args[4] = { address_of(&world->context), count };
	enum outcome outcome;

	world_enter(c, &input);
	settle(c, mock_original(args[0], linked.source.original_insns + count));
	state_copy(&scratch, &world->state, c);
	outcome = run_code(c, entry + world->chain_offset, args, 1, trial) ?:
		  compare(c, &scratch, trial);
	if (outcome != PASSED && trial->verbose)
		test_log("it should yield to the original when an entry check fails");
	return outcome;
}

static enum outcome check_code(const struct test_case *c, unsigned long entry, struct trial *trial)
{
	const struct rejit_source *source = &linked.source;
	enum outcome outcome = PASSED;
	u32 i;

	world->programs[TAIL_SELF].func = entry;
	for (i = 0; i < c->nr_runs && outcome == PASSED; i++)
		outcome = check_run(c, i, entry, trial);
	for (i = 0; i < source->nr_checks && outcome == PASSED; i++) {
		u32 change = BIT(c->seed >> 8 * i & 31) | source->checks[i].marker;

		world->checks[i] ^= change;
		outcome = check_yields(c, entry, trial);
		world->checks[i] ^= change;
	}
	return outcome;
}

static enum outcome check(const struct test_case *c, struct trial *trial)
{
	u32 variants = trial->variants & host_variants(c);
	enum outcome outcome;
	unsigned long entry;

	answers = rejit_zalloc(c->nr_runs * state_size(c));
	if (!answers)
		return conclude(trial, CRASHED, "the test is out of memory");
	/* The compiler reads frozen data. */
	state_init(&world->state, c, 0);
	case_link(&linked, c);
	outcome = find_answers(c, trial);
	for (; variants && outcome == PASSED; variants &= variants - 1) {
		u32 variant = __ffs64(variants);

		outcome = host_translate(&linked, c, variant, trial, &entry);
		if (outcome == PASSED) {
			outcome = check_code(c, entry, trial);
			host_release();
		}
		if (outcome > UNFIT)
			trial->variants = BIT(variant);
	}
	rejit_free(answers);
	return outcome;
}

const struct engine model_engine = { ISA_V4 | MODEL | (sizeof(long) == 8 ? WIDE : 0), check };
