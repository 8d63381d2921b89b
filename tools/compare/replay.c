// SPDX-License-Identifier: GPL-2.0
/* Running the copies on each packet, until they first differ. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "tools/compare/copies.h"

/* One pass over the captures, or their beginning, with fresh copies. */
struct replay {
	const struct compare_spec *spec;
	const struct plan *plan;
	const char *const *paths;
	u32 nr_paths;
	struct comparison *result;
	u64 limit;		/* if not 0, stop after this packet and read the maps only then */
	struct copies *links;	/* one for each link type, or one for all */
	u32 nr_links;
	struct position last;	/* that was read */
	u64 maps_same_at;	/* the last packet after which the maps were seen to agree */
	u64 maps_due_at;
	struct link last_link;
	time_t progress_at;
};

/* They are loaded when they are first needed. */
static struct copies *copies_for_link(struct replay *replay, struct link link)
{
	struct copies *copies;

	for (copies = replay->links; copies < replay->links + replay->nr_links; copies++) {
		if (!replay->spec->expression || same_link(copies->link, link))
			return copies;
	}
	copies = &append(replay->links, replay->nr_links);
	copies_load(copies, replay->spec, replay->plan, link, replay->result);
	return copies;
}

/* Large maps are read less often, so that they cost about as much as the packets do. */
static void check_maps(struct replay *replay, bool large_too)
{
	struct difference *difference = &replay->result->difference;
	u64 work, packet = replay->last.packet;

	if (difference->kind || !replay->spec->object || replay->maps_same_at == packet)
		return;
	work = compare_maps(replay->links, large_too, difference);
	difference->position = replay->last;
	if (!large_too || difference->kind)
		return;
	replay->maps_same_at = packet;
	replay->maps_due_at = packet + 1 + work / ENTRIES_A_PACKET;
}

static void take_frame(struct replay *replay, struct frame *frame)
{
	struct copies *copies = copies_for_link(replay, frame->link);

	replay->last_link = frame->link;
	if (copies->as_ethernet && !make_ethernet(frame)) {
		replay->result->foreign++;
	} else if (batch_add(copies, frame, &replay->last)) {
		batch_run(copies, replay->result);
		if (!replay->limit)
			check_maps(replay, replay->last.packet >= replay->maps_due_at);
	}
}

/* Once a second on a terminal, and every five in a log. */
static void report_progress(struct replay *replay, const struct capture *capture)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec < replay->progress_at)
		return;
	if (replay->progress_at && input_percent(&capture->input) < 0)
		show_progress("%llu packets so far", replay->last.packet);
	else if (replay->progress_at)
		show_progress("%llu packets so far, %d%% of the capture", replay->last.packet,
			      input_percent(&capture->input));
	replay->progress_at = now.tv_sec + (isatty(STDERR_FILENO) ? 1 : 5);
}

static bool goes_on(const struct replay *replay)
{
	return !replay->result->difference.kind &&
	       (!replay->limit || replay->last.packet < replay->limit);
}

static void replay_file(struct replay *replay, const char *path)
{
	struct capture capture;
	struct frame frame;

	capture_open(&capture, path);
	while (goes_on(replay) && capture_next(&capture, &frame)) {
		replay->last = (struct position){ replay->last.packet + 1, path, capture.packets };
		take_frame(replay, &frame);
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

	if (!replay->last.packet)
		die(EXIT_BAD_INPUT, "%s holds no packets", path);
	if (!can_run(replay->links))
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
	for (u32 i = 0; i < replay->nr_links; i++)
		batch_run(&replay->links[i], result);
	if (!result->packets && !replay->limit)
		die_of_no_runs(replay);
	check_maps(replay, true);
	for (u32 i = 0; i < replay->nr_links; i++)
		copies_unload(&replay->links[i], result);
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

/*
 * Large maps may have diverged some packets before the difference showed. Find out when. A wrong
 * verdict or packet mostly comes from the same run, so try that first.
 */
static void bisect_maps(const struct replay *whole)
{
	struct difference *difference = &whole->result->difference;
	const u64 *first = &difference->position.packet;

	for (u64 same = whole->maps_same_at; same + 1 < *first;) {
		struct comparison result;
		struct replay part = {
			whole->spec, whole->plan, whole->paths, whole->nr_paths, &result,
			.limit = difference->kind == DIFFERENT_MAP ? same + (*first - same) / 2 :
								     *first - 1,
		};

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
	struct replay again = { first->spec, first->plan, first->paths, first->nr_paths, &zeroed };
	enum strict_verdict verdict = verify_strictly(first->spec, first->plan);
	bool can_zero;

	if (verdict == STRICT_ACCEPTS)
		return;
	can_zero = can_replay(first) && zero_stacks_from_now_on(first->spec, first->plan);
	if (can_zero)
		verdict = verify_strictly(first->spec, first->plan);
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
		result->same_when_zeroed = comparison_conclusion(&zeroed) == ENGINES_AGREE;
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

/* Each copy has a descriptor of each inner map. */
static void allow_many_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		return;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
}

void compare_captures(const struct compare_spec *spec, const char *const *paths, u32 nr_paths,
		      struct comparison *result)
{
	struct plan plan = {};
	struct replay replay = { spec, &plan, paths, nr_paths, result };

	allow_many_files();
	if (spec->object)
		plan_object(spec, &plan);
	isolate(spec);
	run_and_bisect(&replay);
	if (spec->object && comparison_conclusion(result) != ENGINES_AGREE)
		find_cause(&replay);
	finish_plan(&plan, result);
}

void comparison_free(struct comparison *result)
{
	for (u32 i = 0; i < result->nr_maps; i++)
		map_summary_free(&result->maps[i]);
	free(result->maps);
	json_object_put(result->replaced);
	json_object_put(result->unread_maps);
	json_object_put(result->varying_maps);
}
