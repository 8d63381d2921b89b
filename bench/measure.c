// SPDX-License-Identifier: GPL-2.0
/* Run a workload on each engine, compare the outputs and take the figures. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

/* Set the result, and return. */
#define EMPTY_INSNS	2

/* What the first engine that ran left behind. */
struct reference {
	bool exists;
	struct outcome outcome;
	struct snapshot *maps;
	__u32 nr_maps;
};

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
	instance_close(&empty.instance);
	return count - EMPTY_INSNS;
}

static bool same_packet(const struct packet *a, const struct packet *b)
{
	return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

/* No workload writes to a trie, which is slow to read. */
static void read_map(struct snapshot *snapshot, const struct private_map *map)
{
	bool is_trie = map->info.type == BPF_MAP_TYPE_LPM_TRIE;
	int error = snapshot_take(snapshot, map, is_trie ? 0 : MAX_ENTRIES);

	if (error)
		errx(1, "reading map %s: %s", map->name, strerror(-error));
}

static void take_reference(struct reference *reference, const struct instance *instance,
			   const struct outcome *outcome)
{
	*reference = (struct reference){ true, *outcome, .nr_maps = instance->nr_maps };
	reference->maps = calloc(instance->nr_maps, sizeof(*reference->maps));
	if (!reference->maps)
		err(1, "calloc");
	for (__u32 i = 0; i < instance->nr_maps; i++)
		read_map(&reference->maps[i], &instance->maps[i]);
}

static bool same_maps(const struct instance *instance, const struct reference *reference)
{
	bool same = instance->nr_maps == reference->nr_maps;
	struct entry_difference difference;
	struct snapshot snapshot;

	for (__u32 i = 0; i < instance->nr_maps && same; i++) {
		read_map(&snapshot, &instance->maps[i]);
		same = !snapshots_differ(&snapshot, &reference->maps[i], &difference);
		snapshot_free(&snapshot);
	}
	return same;
}

/* NULL if all is well. */
static const char *find_fault(const struct runner *runner, const struct outcome *outcome,
			      const struct reference *reference)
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
	if (!same_packet(&outcome->packet, &reference->outcome.packet))
		return "the packet differs";
	if (!same_maps(&runner->instance, reference))
		return "the maps differ";
	return NULL;
}

static void check(const struct runner *runner, struct reference *reference, struct result *result)
{
	struct outcome outcome;
	const char *fault;

	runner_run(runner, 1, &outcome);
	if (!reference->exists)
		take_reference(reference, &runner->instance, &outcome);
	fault = find_fault(runner, &outcome, reference);
	if (fault && !*result->failure)
		snprintf(result->failure, sizeof(result->failure), "%s: %s",
			 engine_names[runner->engine], fault);
}

/* In a chain of tail calls, these are the figures of the first program. */
static void describe_translation(const struct runner *runner, struct result *result)
{
	const struct rejit_info *info = &runner->info;
	struct translation translation = { info->size, info->translate_ns, info->peak_memory };

	if (runner->engine == ENGINE_CALLS) {
		result->calls = translation;
		return;
	}
	result->translation = translation;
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
	instance_close(&empty.instance);
	result->cost[runner->engine] = timing.cost;
	result->spread[runner->engine] = timing.spread;
}

void measure(const struct workload *workload, enum method method, bool quick,
	     struct result *result)
{
	static const enum engine order[] = {
		ENGINE_JIT, ENGINE_INTERPRETER, ENGINE_CALLS, ENGINE_REJIT, ENGINE_NATIVE
	};
	struct reference reference = { };
	struct runner runner;
	double loop = NAN;

	*result = (struct result){ .workload = workload };
	for (const enum engine *engine = order; engine < order + NR_ENGINES; engine++) {
		if (*engine == ENGINE_INTERPRETER && quick && reference.exists)
			continue;
		if (!runner_load(&runner, workload, *engine)) {
			if (*engine == ENGINE_REJIT && kernel_jit_set(false))
				result->declined = true;
			else if (*engine == ENGINE_REJIT)
				strcpy(result->failure, "the kernel refuses to load it");
			continue;
		}
		if (is_rejit(*engine) && !reference.exists)
			strcpy(result->failure, "no other engine to compare with");
		check(&runner, &reference, result);
		if (method != METHOD_CHECK && is_rejit(*engine))
			describe_translation(&runner, result);
		if (method == METHOD_COUNT)
			take_count(&runner, &loop, result);
		if (method == METHOD_TIME)
			take_time(&runner, result);
		instance_close(&runner.instance);
	}
	while (reference.nr_maps--)
		snapshot_free(&reference.maps[reference.nr_maps]);
	free(reference.maps);
}
