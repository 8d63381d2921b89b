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

/* One pass over the captures, or their beginning, with fresh copies. */
struct replay {
	const struct compare_spec *spec;
	const char *const *paths;
	u32 nr_paths;
	struct comparison *result;
	u64 limit;		/* if not 0, stop after this packet and read the maps only then */
	struct links links;
	u64 packets;		/* read so far */
	u64 maps_same_at;	/* the last packet after which the maps were seen to agree */
	u64 maps_due_at;
	struct link last_link;
	time_t progress_at;
};

static bool differ(const struct outcome *a, const struct outcome *b)
{
	return a->verdict != b->verdict || a->size != b->size || memcmp(a->data, b->data, a->size);
}

static void describe(const struct outcome *outcomes, struct difference *difference)
{
	u32 common = min(outcomes[STOCK].size, outcomes[REJIT].size), at = 0;

	if (outcomes[STOCK].verdict != outcomes[REJIT].verdict) {
		difference->kind = DIFFERENT_VERDICT;
		sprintf(difference->where, "the verdict");
		for (enum side side = STOCK; side < NR_SIDES; side++)
			sprintf(difference->values[side], "%d", outcomes[side].verdict);
		return;
	}

	while (at < common && outcomes[STOCK].data[at] == outcomes[REJIT].data[at])
		at++;
	difference->kind = DIFFERENT_PACKET;
	sprintf(difference->where, "the packet, from byte %u", at);
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		if (at == outcomes[side].size)
			sprintf(difference->values[side], "it ends there");
		else
			format_bytes(difference->values[side], sizeof(difference->values[side]),
				     outcomes[side].data + at, outcomes[side].size - at);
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

/* They take turns to go first, since the second finds the caches warm. */
static bool run_all(const struct copy *copies, const struct frame *frame, enum side first)
{
	return copy_run(&copies[first], frame, &outcomes[first]) &&
	       copy_run(&copies[!first], frame, &outcomes[!first]) &&
	       copy_run(&copies[CONTROL], frame, &outcomes[CONTROL]);
}

static void run_frame(struct replay *replay, struct frame *frame)
{
	struct comparison *result = replay->result;
	const struct link_copies *group = copies_for_link(&replay->links, replay->spec, frame->link, result);
	enum side first = replay->packets % NR_SIDES;

	replay->last_link = frame->link;
	if (group->as_ethernet && !make_ethernet(frame)) {
		result->foreign++;
		return;
	}
	if (!run_all(group->copies, frame, first)) {
		bool too_long = frame->size > SURE_TO_FIT;

		frame->size = SURE_TO_FIT;
		if (!too_long || !run_all(group->copies, frame, first)) {
			result->skipped++;
			return;
		}
		result->shortened++;
	}
	result->packets++;
	result->cut += frame->cut;
	for (enum side side = STOCK; side < NR_SIDES; side++)
		result->ns[side] += outcomes[side].ns;
	count_verdict(result, outcomes[STOCK].verdict);

	/* Once it has differed from itself, two copies may agree by mere chance. */
	if (differ(&outcomes[STOCK], &outcomes[CONTROL]) ||
	    (result->varying && differ(&outcomes[STOCK], &outcomes[REJIT])))
		result->varying++;
	else if (differ(&outcomes[STOCK], &outcomes[REJIT]))
		describe(outcomes, &result->difference);
}

/* Larger maps are read less often, so that they cost about as much as the packets do. */
static void check_maps(struct replay *replay)
{
	u64 entries;

	if (replay->result->difference.kind || !replay->spec->object ||
	    replay->maps_same_at == replay->packets)
		return;
	entries = compare_maps(replay->links.all->copies, &replay->result->difference);
	if (!replay->result->difference.kind)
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
		if (!replay->limit && replay->packets >= replay->maps_due_at)
			check_maps(replay);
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
	if (!run_all(replay->links.all->copies, &(struct frame){ zeros, sizeof(zeros) }, STOCK))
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
		copies_for_link(&replay->links, replay->spec, ETHERNET, result);
	for (u32 i = 0; i < replay->nr_paths && goes_on(replay); i++)
		replay_file(replay, replay->paths[i]);
	if (!result->packets && !replay->limit)
		die_of_no_runs(replay);
	check_maps(replay);
	for (u32 i = 0; i < replay->links.count; i++) {
		put_maps_not_compared(replay->links.all[i].copies, result);
		result->jited = copies_unload(replay->links.all[i].copies);
	}
	free(replay->links.all);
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

/* Large maps may have parted some packets before the difference showed. Find out when. */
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
	cpu_set_t cpus;

	if (spec->object && unshare(CLONE_NEWNET))
		die(EXIT_FAILED, "cannot enter an empty network namespace: %m");
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		die(EXIT_FAILED, "cannot stay on one CPU: %m");
}

void compare_captures(const struct compare_spec *spec, const char *const *paths, u32 nr_paths,
		      struct comparison *result)
{
	struct replay replay = { spec, paths, nr_paths, result };

	isolate(spec);
	run(&replay);
	if (!result->difference.kind || !spec->object)
		return;
	if (can_replay(&replay))
		bisect_maps(&replay);
	result->cause = find_cause(spec);
}

void comparison_free(struct comparison *result)
{
	json_object_put(result->replaced);
	json_object_put(result->unread_maps);
	json_object_put(result->varying_maps);
}
