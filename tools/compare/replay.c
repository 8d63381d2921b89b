// SPDX-License-Identifier: GPL-2.0
/* Running the copies on each packet, until they first differ. */
#include <sched.h>
#include <sys/stat.h>
#include <time.h>

#include "tools/compare/copies.h"

/* Maps with no more entries than this, all told, are read after every packet. */
#define SMALL_MAPS	64
/* Every kernel's test run takes this much. Segmentation offload makes far longer frames. */
#define SURE_TO_FIT	3072
#define FRAME_MAX	65535

/* What one copy made of one frame. */
struct outcome {
	bool ran;
	struct test_run run;
	u8 data[2 * FRAME_MAX];
};

/* One pass over the captures, or their beginning, with fresh copies. */
struct replay {
	const struct compare_spec *spec;
	const char *const *paths;
	u32 nr_paths;
	struct comparison *result;
	u64 limit;		/* if not 0, stop after this packet and read the maps only then */
	struct copies *links;	/* one for each link type, or one for all */
	u32 nr_links;
	u64 packets;		/* read so far */
	u64 maps_same_at;	/* the last packet after which the maps were seen to agree */
	u64 maps_due_at;
	struct link last_link;
	time_t progress_at;
};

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

static struct outcome outcomes[NR_COPIES];

/*
 * Return false if the kernel will run this frame on none of them. The engines take turns to go
 * first, since the second finds the caches warm.
 */
static bool run_all(const struct copies *copies, const struct frame *frame, enum side first)
{
	const int order[NR_COPIES] = { first, !first, CONTROL };
	bool any_ran = false;

	for (int i = 0; i < NR_COPIES && frame->size <= FRAME_MAX; i++) {
		struct outcome *outcome = &outcomes[order[i]];
		int err;

		outcome->run = (struct test_run){ frame->data, frame->size, .out = outcome->data,
						  .out_size = sizeof(outcome->data) };
		err = test_run(instance_subject(&copies->each[order[i]]), &outcome->run);
		if (err && err != -EINVAL)
			die(EXIT_FAILED, "the kernel cannot run a copy: %s", strerror(-err));
		outcome->ran = !err;
		any_ran |= !err;
	}
	return any_ran;
}

/* They are loaded when they are first needed. */
static const struct copies *copies_for_link(struct replay *replay, struct link link)
{
	struct copies *copies;

	for (copies = replay->links; copies < replay->links + replay->nr_links; copies++) {
		if (!replay->spec->expression || same_link(copies->link, link))
			return copies;
	}
	copies = &append(replay->links, replay->nr_links);
	copies_load(copies, replay->spec, link, replay->result);
	return copies;
}

static void run_frame(struct replay *replay, struct frame *frame)
{
	const struct copies *copies = copies_for_link(replay, frame->link);
	struct comparison *result = replay->result;
	enum side first = replay->packets % NR_SIDES;

	replay->last_link = frame->link;
	if (copies->as_ethernet && !make_ethernet(frame)) {
		result->foreign++;
		return;
	}
	if (!run_all(copies, frame, first)) {
		bool too_long = frame->size > SURE_TO_FIT;

		frame->size = SURE_TO_FIT;
		if (!too_long || !run_all(copies, frame, first)) {
			result->skipped++;
			return;
		}
		result->shortened++;
	}
	result->packets++;
	result->cut += frame->cut;
	for (enum side side = STOCK; side < NR_SIDES; side++)
		result->ns[side] += outcomes[side].run.ns;
	count_verdict(result, outcomes[STOCK].run.verdict);

	/* Once it has differed from itself, two copies may agree by mere chance. */
	if (differ(&outcomes[STOCK], &outcomes[CONTROL]) ||
	    (result->varying && differ(&outcomes[STOCK], &outcomes[REJIT])))
		result->varying++;
	else if (differ(&outcomes[STOCK], &outcomes[REJIT]))
		describe(outcomes, &result->difference);
}

/* Large maps are read less often, so that they cost about as much as the packets do. */
static void check_maps(struct replay *replay, bool large_too)
{
	struct difference *difference = &replay->result->difference;
	u64 entries;

	if (difference->kind || !replay->spec->object || replay->maps_same_at == replay->packets)
		return;
	entries = compare_maps(replay->links, large_too, difference);
	if (!large_too || difference->kind)
		return;
	replay->maps_same_at = replay->packets;
	replay->maps_due_at = replay->packets + (entries > SMALL_MAPS ? entries : 1);
}

/* Once a second on a terminal, and every five in a log. */
static void report_progress(struct replay *replay, const struct capture *capture)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec < replay->progress_at)
		return;
	if (replay->progress_at && input_percent(&capture->input) < 0)
		show_progress("%llu packets so far", replay->packets);
	else if (replay->progress_at)
		show_progress("%llu packets so far, %d%% of the capture", replay->packets,
			      input_percent(&capture->input));
	replay->progress_at = now.tv_sec + (isatty(STDERR_FILENO) ? 1 : 5);
}

static bool goes_on(const struct replay *replay)
{
	return !replay->result->difference.kind &&
	       (!replay->limit || replay->packets < replay->limit);
}

static void replay_file(struct replay *replay, const char *path)
{
	struct difference *difference = &replay->result->difference;
	struct capture capture;
	struct frame frame;

	capture_open(&capture, path);
	while (goes_on(replay) && capture_next(&capture, &frame)) {
		difference->packet = ++replay->packets;
		difference->path = path;
		difference->packet_in_file = capture.packets;
		run_frame(replay, &frame);
		if (!replay->limit)
			check_maps(replay, replay->packets >= replay->maps_due_at);
		report_progress(replay, &capture);
	}
	if (capture.cut && !replay->limit) {
		complain("warning: %s is truncated after %llu whole packet%s", capture.input.path,
			 capture.packets, capture.packets == 1 ? "" : "s");
		replay->result->truncated = true;
	}
	capture_close(&capture);
}

/* Whether the kernel will run the program tells who is to blame. */
static noreturn void die_of_no_runs(const struct replay *replay)
{
	const char *path = replay->nr_paths > 1 ? "the list of captures" : replay->paths[0];
	static const u8 zeros[128];

	if (!replay->packets)
		die(EXIT_BAD_INPUT, "%s holds no packets", path);
	if (!run_all(replay->links, &(struct frame){ zeros, sizeof(zeros) }, STOCK))
		die(EXIT_BAD_INPUT, "this kernel's test run does not take the program of %s",
		    replay->spec->name);
	if (replay->result->skipped)
		die(EXIT_BAD_INPUT, "%s holds no packet with whole headers: %s", path,
		    "the kernel's test run needs those of Ethernet and IP");
	die(EXIT_BAD_INPUT, "%s holds no packet that can be made an Ethernet frame, %s %s", path,
	    "which eBPF needs: its link type is", link_name(replay->last_link));
}

static void run(struct replay *replay)
{
	struct comparison *result = replay->result;

	*result = (struct comparison){
		.replaced = json_object_new_array(),
		.unread_maps = json_object_new_array(),
		.varying_maps = json_object_new_array(),
	};
	/* A fault of the program is told even if the captures are empty. */
	if (!replay->spec->expression)
		copies_for_link(replay, ETHERNET);
	for (u32 i = 0; i < replay->nr_paths && goes_on(replay); i++)
		replay_file(replay, replay->paths[i]);
	if (!result->packets && !replay->limit)
		die_of_no_runs(replay);
	check_maps(replay, true);
	for (u32 i = 0; i < replay->nr_links; i++) {
		put_maps_not_compared(&replay->links[i], result);
		result->jited = copies_unload(&replay->links[i]);
	}
	free(replay->links);
}

static bool can_replay(const struct replay *replay)
{
	struct stat file;

	for (u32 i = 0; i < replay->nr_paths; i++) {
		if (!strcmp(replay->paths[i], "-") || stat(replay->paths[i], &file) ||
		    !S_ISREG(file.st_mode))
			return false;
	}
	return true;
}

/* Large maps may have diverged some packets before the difference showed. Find out when. */
static void bisect_maps(const struct replay *whole)
{
	struct difference *difference = &whole->result->difference;

	for (u64 same = whole->maps_same_at; same + 1 < difference->packet;) {
		struct comparison result;
		struct replay part = { whole->spec, whole->paths, whole->nr_paths, &result,
				       .limit = same + (difference->packet - same) / 2 };

		run(&part);
		if (result.difference.kind)
			*difference = result.difference;
		else
			same = part.limit;
		comparison_free(&result);
	}
}

/*
 * A test run can really transmit, through bpf_clone_redirect(), so move to where
 * there is no interface. Stay on one CPU, so that per-CPU values agree.
 */
static void isolate(const struct compare_spec *spec)
{
	if (spec->object && unshare(CLONE_NEWNET))
		die(EXIT_FAILED, "cannot enter an empty network namespace: %m");
	if (stay_on_this_cpu())
		die(EXIT_FAILED, "cannot stay on one CPU: %m");
}

static void run_and_bisect(struct replay *replay)
{
	run(replay);
	if (replay->result->difference.kind && replay->spec->object && can_replay(replay))
		bisect_maps(replay);
}

/*
 * No two engines need agree on an address, or on stack that the program has not written. The
 * second is ruled out by comparing again with the stack zeroed, which also gets past harmless
 * differences to any real one. Nothing rules out the first.
 */
static void find_cause(const struct replay *first)
{
	struct comparison *result = first->result, zeroed;
	struct replay again = { first->spec, first->paths, first->nr_paths, &zeroed };
	enum strict_verdict verdict = verify_strictly(first->spec);
	bool can_zero;

	if (verdict == STRICT_ACCEPTS)
		return;
	can_zero = can_replay(first) && zero_stacks_from_now_on(first->spec);
	if (can_zero)
		verdict = verify_strictly(first->spec);
	if (verdict == STRICT_FINDS_LEAK)
		result->cause = "it gives out an address, or reads stack that it has not written";
	if (result->cause || !can_zero)
		return;

	run_and_bisect(&again);
	if (zeroed.difference.kind) {
		swap(*result, zeroed);
		result->stack_zeroed = true;
	} else {
		result->cause = "it may read unwritten stack, since zeroing that hides this";
	}
	comparison_free(&zeroed);
}

enum conclusion comparison_conclusion(const struct comparison *result)
{
	if (result->difference.kind)
		return result->cause ? INCONCLUSIVE : ENGINES_DIFFER;
	if (result->varying || json_object_array_length(result->varying_maps))
		return INCONCLUSIVE;
	return ENGINES_AGREE;
}

void compare_captures(const struct compare_spec *spec, const char *const *paths, u32 nr_paths,
		      struct comparison *result)
{
	struct replay replay = { spec, paths, nr_paths, result };

	isolate(spec);
	run_and_bisect(&replay);
	if (spec->object && comparison_conclusion(result) != ENGINES_AGREE)
		find_cause(&replay);
}

void comparison_free(struct comparison *result)
{
	json_object_put(result->replaced);
	json_object_put(result->unread_maps);
	json_object_put(result->varying_maps);
}
