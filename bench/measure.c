// SPDX-License-Identifier: GPL-2.0
/* Run a workload on each engine, compare the outputs and take the figures. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Interrupts only ever add time, so the least of a few samples has none. */
#define NR_SAMPLES	15
/* Set the result, and return. */
#define EMPTY_INSNS	2

static double count_per_run(const struct runner *runner)
{
	double least = INFINITY;
	struct outcome outcome;

	for (int sample = 0; sample < NR_SAMPLES; sample++)
		least = fmin(least, runner_run(runner, 1, &outcome));
	return least;
}

/* What the loop round a program adds to each run. */
static double overhead(const struct runner *like)
{
	struct runner empty;
	double count;

	runner_load_empty(&empty, like);
	count = count_per_run(&empty);
	runner_unload(&empty);
	return count - EMPTY_INSNS;
}

static bool same_packet(const struct packet *a, const struct packet *b)
{
	return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

/* NULL if all is well. @reference is the outcome on the first engine that ran. */
static const char *find_fault(const struct runner *runner, const struct outcome *outcome,
			      const struct outcome *reference)
{
	const struct workload *workload = runner->workload;
	struct packet input = { };

	workload->build(&input);
	if (runner->info.refusal.code)
		return runner->info.refusal.reason;
	if (is_rejit(runner->engine) && runner->info.state != REJIT_STATE_ACCELERATED)
		return "not accelerated";
	if (outcome->verdict != workload->verdict)
		return "wrong verdict";
	if (same_packet(&outcome->packet, &input) == workload->rewrites)
		return "the packet did not take the long path";
	if (!same_packet(&outcome->packet, &reference->packet))
		return "the packet differs";
	if (outcome->maps_size != reference->maps_size ||
	    memcmp(outcome->maps, reference->maps, outcome->maps_size))
		return "the maps differ";
	return NULL;
}

static void check(const struct runner *runner, struct outcome *reference,
		  struct result *result)
{
	struct outcome outcome;
	const char *fault;

	runner_run(runner, 1, &outcome);
	runner_read_maps(runner, &outcome);
	if (!reference->maps)
		*reference = outcome;
	fault = find_fault(runner, &outcome, reference);
	if (fault && !*result->failure)
		snprintf(result->failure, sizeof(result->failure), "%s: %s",
			 engine_names[runner->engine], fault);
	if (outcome.maps != reference->maps)
		free(outcome.maps);
}

/* In a chain of tail calls, these are the figures of the first program. */
static void describe_translation(const struct runner *runner, struct result *result)
{
	const struct rejit_info *info = &runner->info;
	struct translation translation = { info->size, info->translate_ns, info->peak_memory };

	if (runner->engine == ENGINE_INLINE) {
		result->inlined = translation;
		return;
	}
	result->plain = translation;
	result->nr_insns = info->nr_insns;
	result->jit_bytes = info->stock_size;
	result->load = runner_load_time(runner);
}

/* @loop is the overhead of the kernel's loop, or NaN until that is known. */
static void take_count(const struct runner *runner, double *loop, struct result *result)
{
	double count;

	if (isnan(*loop) || runner->engine == ENGINE_NATIVE)
		*loop = overhead(runner);
	count = count_per_run(runner) - *loop;
	result->cost[runner->engine] = count > 0 ? count : NAN;
}

static void take_time(const struct runner *runner, struct result *result)
{
	struct runner empty;
	struct timing timing;

	runner_load_empty(&empty, runner);
	timing = time_against(runner, &empty);
	runner_unload(&empty);
	result->cost[runner->engine] = timing.cost;
	result->spread[runner->engine] = timing.spread;
}

void measure(const struct workload *workload, enum method method, bool quick,
	     struct result *result)
{
	static const enum engine order[] = {
		ENGINE_JIT, ENGINE_INTERPRETER, ENGINE_REJIT, ENGINE_INLINE, ENGINE_NATIVE
	};
	struct outcome reference = { };
	struct runner runner;
	double loop = NAN;

	*result = (struct result){ .workload = workload };
	for (const enum engine *engine = order; engine < order + NR_ENGINES; engine++) {
		if (*engine == ENGINE_INTERPRETER && quick && reference.maps)
			continue;
		if (!runner_load(&runner, workload, *engine)) {
			if (*engine == ENGINE_REJIT)
				strcpy(result->failure, "the kernel refuses to load it");
			continue;
		}
		if (*engine == ENGINE_REJIT && !reference.maps)
			strcpy(result->failure, "no other engine to compare with");
		check(&runner, &reference, result);
		if (method != METHOD_CHECK && is_rejit(*engine))
			describe_translation(&runner, result);
		if (method == METHOD_COUNT)
			take_count(&runner, &loop, result);
		if (method == METHOD_TIME)
			take_time(&runner, result);
		runner_unload(&runner);
	}
	free(reference.maps);
}
