// SPDX-License-Identifier: GPL-2.0
/*
 * Running the copies on some packets, and comparing what comes out. Each copy has one turn, in
 * which it runs on them all. A batch is a single packet unless the copies share an array.
 */
#include "tools/compare/copies.h"

/* Every kernel's test run takes this much. Segmentation offload makes far longer frames. */
#define SURE_TO_FIT	3072
#define FRAME_MAX	65535
#define BATCH_BYTES	(4 << 20)

/* What one copy made of one frame. */
struct outcome {
	bool ran;
	bool shortened;
	struct test_run run;
	u8 *data;
};

struct step {
	struct position position;
	struct frame frame;
	struct outcome outcomes[NR_COPIES];
};

static void *duplicate(const void *data, size_t size)
{
	return memcpy(allocated(malloc(size ?: 1)), data, size);
}

static bool try_run(const struct instance *copy, const u8 *data, size_t size, struct test_run *run)
{
	static u8 out[2 * FRAME_MAX];
	int err;

	*run = (struct test_run){ data, size, .out = out, .out_size = sizeof(out) };
	err = size > FRAME_MAX ? -EINVAL : test_run(instance_subject(copy), run);
	if (err && err != -EINVAL)
		die(EXIT_FAILED, "the kernel cannot run a copy: %s", strerror(-err));
	if (err)
		*run = (struct test_run){ .out = out };
	return !err;
}

bool can_run(const struct copies *copies)
{
	static const u8 zeros[128];
	struct test_run run;

	return try_run(&copies->each[STOCK], zeros, sizeof(zeros), &run);
}

static void run_copy(const struct instance *copy, const struct frame *frame,
		     struct outcome *outcome)
{
	outcome->ran = try_run(copy, frame->data, frame->size, &outcome->run);
	outcome->shortened = !outcome->ran && frame->size > SURE_TO_FIT;
	if (outcome->shortened)
		outcome->ran = try_run(copy, frame->data, SURE_TO_FIT, &outcome->run);
	outcome->data = duplicate(outcome->run.out, outcome->run.out_size);
}

static bool same_verdict(const struct outcome *a, const struct outcome *b)
{
	return a->ran == b->ran && a->run.verdict == b->run.verdict;
}

static bool differ(const struct outcome *a, const struct outcome *b)
{
	return !same_verdict(a, b) || a->run.out_size != b->run.out_size ||
	       memcmp(a->data, b->data, a->run.out_size);
}

static void describe(const struct outcome *outcomes, struct difference *difference)
{
	u32 common = min(outcomes[STOCK].run.out_size, outcomes[REJIT].run.out_size), at = 0;

	if (!same_verdict(&outcomes[STOCK], &outcomes[REJIT])) {
		difference->kind = DIFFERENT_VERDICT;
		sprintf(difference->where, "the verdict");
		for (enum side side = STOCK; side < NR_SIDES; side++) {
			if (outcomes[side].ran)
				sprintf(difference->values[side], "%d", outcomes[side].run.verdict);
			else
				sprintf(difference->values[side], "its test run fails");
		}
		return;
	}

	while (at < common && outcomes[STOCK].data[at] == outcomes[REJIT].data[at])
		at++;
	difference->kind = DIFFERENT_PACKET;
	sprintf(difference->where, "the packet, from byte %u", at);
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		if (at == outcomes[side].run.out_size)
			sprintf(difference->values[side], "it ends there");
		else
			format_bytes(difference->values[side], sizeof(difference->values[side]),
				     outcomes[side].data + at, outcomes[side].run.out_size - at);
	}
}

static void count_verdict(struct comparison *result, u32 verdict)
{
	u32 i = 0;

	while (i < result->nr_verdicts && result->verdicts[i].value != verdict)
		i++;
	if (i == MAX_VERDICTS)
		return;
	result->nr_verdicts = max(result->nr_verdicts, i + 1);
	result->verdicts[i].value = verdict;
	result->verdicts[i].count++;
}

static void judge(const struct step *step, struct comparison *result)
{
	const struct outcome *outcomes = step->outcomes;

	if (!outcomes[STOCK].ran && !outcomes[REJIT].ran && !outcomes[CONTROL].ran) {
		result->skipped++;
		return;
	}
	result->packets++;
	result->cut += step->frame.cut;
	result->shortened += outcomes[STOCK].shortened;
	for (enum side side = STOCK; side < NR_SIDES; side++)
		result->ns[side] += outcomes[side].run.ns;
	count_verdict(result, outcomes[STOCK].run.verdict);

	/* Once it has differed from itself, two copies may agree by mere chance. */
	if (differ(&outcomes[STOCK], &outcomes[CONTROL]) ||
	    (result->varying && differ(&outcomes[STOCK], &outcomes[REJIT]))) {
		result->varying++;
	} else if (differ(&outcomes[STOCK], &outcomes[REJIT])) {
		describe(outcomes, &result->difference);
		result->difference.position = step->position;
	}
}

bool batch_add(struct copies *copies, const struct frame *frame, const struct position *position)
{
	struct step *step;

	if (!copies->steps)
		copies->steps = xcalloc(copies->batch_length, sizeof(*step));
	step = &copies->steps[copies->nr_steps++];
	*step = (struct step){ *position, *frame };
	step->frame.data = duplicate(frame->data, frame->size);
	copies->batch_bytes += frame->size;
	return copies->nr_steps == copies->batch_length || copies->batch_bytes >= BATCH_BYTES;
}

/* The engines go first by turns, since the second finds the caches warm. */
void batch_run(struct copies *copies, struct comparison *result)
{
	const int order[NR_COPIES] = { copies->first, !copies->first, CONTROL };
	struct step *step, *end = copies->steps + copies->nr_steps;

	for (int i = 0; i < NR_COPIES && copies->nr_steps; i++) {
		begin_turn(copies, order[i]);
		for (step = copies->steps; step < end; step++)
			run_copy(&copies->each[order[i]], &step->frame, &step->outcomes[order[i]]);
		end_turn(copies, order[i]);
	}
	for (step = copies->steps; step < end; step++) {
		if (!result->difference.kind)
			judge(step, result);
		for (int i = 0; i < NR_COPIES; i++)
			free(step->outcomes[i].data);
		free((void *)step->frame.data);
	}
	copies->first = !copies->first;
	copies->nr_steps = 0;
	copies->batch_bytes = 0;
}
