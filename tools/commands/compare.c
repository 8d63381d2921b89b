// SPDX-License-Identifier: GPL-2.0
/* "rejit compare": replay a capture through the stock engine and through rejit. */
#include <sched.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/commands/commands.h"

/* Maps with no more entries than this, all told, are read after every packet. */
#define SMALL_MAPS	64

/* One pass over the capture, or its beginning, with fresh copies. */
struct replay {
	struct copies *copies;
	const struct rejit_tuning *tuning;
	const char *path;
	u64 limit;		/* if not 0, stop after this packet and read the maps only then */
	u64 packets;
	u64 skipped;
	u64 cut;
	u64 maps_same_at;	/* the last packet after which the maps were seen to agree */
	u64 maps_due_at;
	u64 ns[NR_SIDES];
	time_t progress_at;
	struct difference difference;
};

static void compare_outcomes(const struct outcome *outcomes, struct difference *difference)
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
	if (at == outcomes[STOCK].size && at == outcomes[REJIT].size)
		return;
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

static void run_frame(struct replay *replay, const struct frame *frame)
{
	static struct outcome outcomes[NR_SIDES];
	/* Take turns to go first, since the second finds the caches warm. */
	enum side first = replay->packets % NR_SIDES;

	if (!copies_run(replay->copies, first, frame, &outcomes[first]) ||
	    !copies_run(replay->copies, !first, frame, &outcomes[!first])) {
		replay->skipped++;
		return;
	}
	replay->cut += frame->cut;
	for (enum side side = STOCK; side < NR_SIDES; side++)
		replay->ns[side] += outcomes[side].ns;
	compare_outcomes(outcomes, &replay->difference);
}

/* Larger maps are read less often, so that they cost about as much as the packets do. */
static void check_maps(struct replay *replay)
{
	u64 entries = compare_maps(replay->copies, &replay->difference);

	if (!replay->difference.kind)
		replay->maps_same_at = replay->packets;
	replay->maps_due_at = replay->packets + (entries > SMALL_MAPS ? entries : 1);
}

/* Once a second on a terminal, and every five in a log. */
static void show_progress(struct replay *replay, const struct capture *capture)
{
	struct timespec now;
	bool terminal;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec < replay->progress_at)
		return;
	terminal = isatty(STDERR_FILENO);
	if (replay->progress_at) {
		int percent = capture_percent(capture);

		fprintf(stderr, "rejit: %llu packets so far", replay->packets);
		if (percent >= 0)
			fprintf(stderr, ", %d%% of the capture", percent);
		fputc(terminal ? '\r' : '\n', stderr);
	}
	replay->progress_at = now.tv_sec + (terminal ? 1 : 5);
}

static void erase_progress(void)
{
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}

static void open_capture(struct capture *capture, const char *path)
{
	if (!capture_open(capture, path))
		die(EXIT_BAD_INPUT, "cannot use %s as a pcap or pcapng capture: %s", path,
		    capture->error);
}

static void replay_capture(struct replay *replay, struct capture *capture)
{
	struct frame frame;
	int more = 0;

	while (!replay->difference.kind && (!replay->limit || replay->packets < replay->limit) &&
	       (more = capture_next(capture, &frame)) > 0) {
		replay->packets++;
		run_frame(replay, &frame);
		if (!replay->difference.kind && !replay->limit &&
		    replay->packets >= replay->maps_due_at)
			check_maps(replay);
		show_progress(replay, capture);
	}
	erase_progress();
	if (more < 0)
		die(EXIT_BAD_INPUT, "cannot read packet %llu of %s: %s", replay->packets + 1,
		    replay->path, capture->error);
	if (!replay->difference.kind && replay->maps_same_at != replay->packets)
		check_maps(replay);
	replay->difference.packet = replay->packets;
	capture_close(capture);
}

/* Large maps may have parted some packets before the difference showed. Find out when. */
static void bisect_maps(struct replay *whole)
{
	u64 same = whole->maps_same_at;
	struct stat file;

	/* A pipe cannot be read again. */
	if (stat(whole->path, &file) || !S_ISREG(file.st_mode))
		return;

	while (same + 1 < whole->difference.packet) {
		struct replay part = {
			.copies = whole->copies,
			.path = whole->path,
			.limit = same + (whole->difference.packet - same) / 2,
		};
		struct capture capture;

		copies_unload(whole->copies);
		copies_load(whole->copies, whole->tuning);
		open_capture(&capture, part.path);
		replay_capture(&part, &capture);
		if (part.difference.kind)
			whole->difference = part.difference;
		else
			same = part.limit;
	}
}

/* Return the stock engine's state, having made sure that each copy ran what it should. */
static enum rejit_state check_engines(const struct copies *copies)
{
	struct rejit_info infos[NR_SIDES];

	if (device_query(copies->subjects[STOCK], &infos[STOCK]) || is_accelerated(&infos[STOCK]) ||
	    device_query(copies->subjects[REJIT], &infos[REJIT]) || !is_accelerated(&infos[REJIT]))
		die(EXIT_FAILED, "another command switched a copy meanwhile: try again");
	return infos[STOCK].state;
}

static void report_difference(const struct replay *replay, json_object *document)
{
	static const char *const kinds[] = {
		[DIFFERENT_VERDICT]	= "verdict",
		[DIFFERENT_PACKET]	= "packet",
		[DIFFERENT_MAP]		= "map",
	};
	const struct difference *difference = &replay->difference;
	json_object *object = put_object(document, "difference");

	put_text(object, "kind", kinds[difference->kind]);
	put_number(object, "packet", difference->packet);
	put_text(object, "where", difference->where);
	put_text(object, "stock", difference->values[STOCK]);
	put_text(object, "rejit", difference->values[REJIT]);
	put_bool(object, "reads_clock_or_random", replay->copies->reads_clock);

	print_line("first difference at packet %llu, in %s", difference->packet, difference->where);
	print_line("  stock: %s", difference->values[STOCK]);
	print_line("  rejit: %s", difference->values[REJIT]);
	if (replay->copies->reads_clock)
		print_line("it reads the clock or random numbers, so any two runs may differ");
}

static void report_cost(const struct replay *replay, enum rejit_state stock, json_object *document)
{
	bool jited = stock == REJIT_STATE_STOCK_JIT;
	u64 runs = replay->packets - replay->skipped;

	put_text(document, "stock_engine", jited ? "stock_jit" : "interpreted");
	put_number(document, "stock_ns", replay->ns[STOCK] / runs);
	put_number(document, "rejit_ns", replay->ns[REJIT] / runs);

	print_line("ns per packet, the kernel's test loop included:");
	print_line("  %-12s %8llu", jited ? "stock JIT" : "interpreter", replay->ns[STOCK] / runs);
	print_line("  %-12s %8llu", "rejit", replay->ns[REJIT] / runs);
}

static void report(const struct replay *replay, enum rejit_state stock)
{
	json_object *document = json_object_new_object(), *unread;
	u64 runs = replay->packets - replay->skipped;

	put_number(document, "packets", runs);
	put_number(document, "skipped", replay->skipped);
	put_number(document, "cut_short", replay->cut);
	put_bool(document, "same", !replay->difference.kind);
	if (replay->difference.kind)
		report_difference(replay, document);
	else
		print_line("no difference in %llu packet%s", runs, runs == 1 ? "" : "s");
	if (replay->skipped)
		print_line("%llu skipped: too short or too long for the kernel's test run",
			   replay->skipped);
	if (replay->cut)
		print_line("%llu ran without the bytes past the capture's snapshot length",
			   replay->cut);

	unread = put_array(document, "maps_not_compared");
	put_unreadable_maps(replay->copies, unread);
	for (size_t i = 0; i < json_object_array_length(unread); i++)
		print_line("map %s is of a kind that cannot be compared",
			   json_object_get_string(json_object_array_get_idx(unread, i)));
	report_cost(replay, stock, document);
	finish_json(document);
}

/* The name of the one program to run, which the caller frees. */
static char *choose_program(const struct args *args)
{
	struct object object;
	char *name;

	object_open(&object, args->words[0], args->program);
	if (BYTE_ORDER != (object.big_endian ? BIG_ENDIAN : LITTLE_ENDIAN))
		die(EXIT_BAD_INPUT, "%s has the other byte order: compile with \"--target=%s\"",
		    object.path, object.big_endian ? "bpfel" : "bpfeb");
	name = xasprintf("%s", object_only_program(&object));
	object_close(&object);
	return name;
}

/*
 * A test run can really transmit, through bpf_clone_redirect(), so move to where
 * there is no interface. Stay on one CPU, so that per-CPU values agree.
 */
static void isolate(void)
{
	cpu_set_t cpus;

	if (unshare(CLONE_NEWNET))
		die(EXIT_FAILED, "cannot enter an empty network namespace: %m");
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		die(EXIT_FAILED, "cannot stay on one CPU: %m");
}

enum exit_status cmd_compare(const struct args *args)
{
	struct rejit_tuning tuning;
	struct copies copies = {};
	struct replay replay = { .copies = &copies, .tuning = &tuning, .path = args->pcap };
	bool is_file = operand_is_file(args);
	struct capture capture;
	enum rejit_state stock;

	if (!args->pcap)
		die(EXIT_USAGE, "give the packets with --pcap CAPTURE");
	if (is_file) {
		copies.path = args->words[0];
		copies.type = args->type;
		copies.program = choose_program(args);
	} else {
		free(compile_operand(args, &copies.filter));
	}
	open_capture(&capture, args->pcap);

	tuning = module_tuning(args);
	if (is_file)
		isolate();
	copies_load(&copies, &tuning);
	replay_capture(&replay, &capture);
	if (replay.packets == replay.skipped)
		die(EXIT_BAD_INPUT, "%s holds no packet%s", args->pcap,
		    replay.skipped ? " of a size that the kernel will run" : "s");
	stock = check_engines(&copies);
	if (replay.difference.kind)
		bisect_maps(&replay);
	report(&replay, stock);

	copies_unload(&copies);
	free(copies.filter.filter);
	free(copies.program);
	return replay.difference.kind ? EXIT_DIFFERENT : EXIT_DONE;
}
