// SPDX-License-Identifier: GPL-2.0
/*
 * "rejit watch". The kernel hands out program IDs in rising order, so one system call
 * tells whether anything is new. Nothing announces a socket's filter, so each packet
 * socket is looked at once a round.
 *
 * Nor does anything announce that an extension has been attached. Once there are any,
 * they are looked for, less often while nothing changes, and a target is taken anew
 * whenever its extensions are not the same.
 *
 * A program or a filter is taken once: what somebody reverts stays reverted. Only a
 * refusal whose reason may pass is tried again. A new module starts everything afresh.
 */
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/commands/commands.h"

/*
 * A program is taken one period after it is first seen. By then the probes that
 * loaders make have gone, and a real program's maps are filled and frozen.
 */
static const struct timespec period = { .tv_nsec = 250 * 1000 * 1000 };

/* Filters go likewise by rounds: libpcap sets a stopgap before the real one. */
#define PERIODS_PER_ROUND	8
/* What is costly to try waits twice as many rounds after each failure, up to this many. */
#define LONGEST_WAIT		16

struct backoff {
	u32 wait;
	u32 due;		/* a round */
};

/* How the last try at a program or a filter ended. */
struct attempt {
	int error;		/* a positive errno, if the reason may pass; otherwise 0 */
	struct backoff backoff;
};

struct pending_program {
	u32 id;
	struct attempt attempt;
};

struct watched_socket {
	struct socket_place place;	/* with no PID while no holder is known */
	struct backoff search;
	u64 seen;			/* the cookies of its filter in the last round, */
	u64 taken;			/* and of the last that was tried */
	struct attempt attempt;
};

struct watcher {
	const struct args *args;
	struct rejit_tuning tuning;
	ino_t module;
	u32 periods;
	u64 arena_free;		/* bytes that the arena has free or may still grow by */
	bool more_space;		/* than in the round before */
	u32 taken_id;
	u32 seen_id;
	struct pending_program *pending;
	u32 nr_pending;
	struct watched_socket *sockets;
	u32 nr_sockets;
	struct backoff extension_search;	/* with no wait until an extension has been seen */
	struct extension *extensions;		/* as last found */
	u32 nr_extensions;
};

static u32 this_round(const struct watcher *watcher)
{
	return watcher->periods / PERIODS_PER_ROUND;
}

static void back_off(const struct watcher *watcher, struct backoff *backoff)
{
	backoff->wait = min_t(u32, 2 * backoff->wait ?: 1, LONGEST_WAIT);
	backoff->due = this_round(watcher) + backoff->wait;
}

static bool is_due(const struct watcher *watcher, const struct attempt *attempt)
{
	switch (attempt->error) {
	case 0:
		return false;
	case ENOSPC:
		return watcher->more_space;
	case ENOMEM:
		return this_round(watcher) >= attempt->backoff.due;
	default:
		return true;
	}
}

static bool is_private_copy(const struct loaded *loaded)
{
	u32 count;
	struct rejit_object *maps = device_maps(loaded->subject, 0, &count);
	bool marked = !strcmp(loaded->name, PRIVATE_COPY_MARK);

	for (u32 i = 0; i < count; i++)
		marked |= !strcmp(maps[i].name, PRIVATE_COPY_MARK);
	free(maps);
	return marked;
}

static void leave_excluded(const struct loaded *loaded, struct attempt *attempt)
{
	json_object *report = json_object_new_object();

	keep_stock(loaded, report);
	finish_json(report);
	attempt->error = 0;
}

/* ENXIO means that the module is coming or going, which is not worth a line. */
static void accelerate(struct watcher *watcher, const struct loaded *loaded,
		       struct attempt *attempt)
{
	struct rejit_error error;
	int err = -device_accelerate(loaded->subject, &watcher->tuning, &error);
	bool may_pass = err == EBUSY || err == ENOMEM || err == ENOSPC || err == ENXIO;

	if (err != ENXIO && (!may_pass || err != attempt->error)) {
		json_object *report = json_object_new_object();

		report_acceleration(loaded, &error, report);
		finish_json(report);
	}
	attempt->error = may_pass ? err : 0;
	back_off(watcher, &attempt->backoff);
}

static void take(struct watcher *watcher, const struct loaded *loaded, struct attempt *attempt)
{
	if (is_excluded(watcher->args, loaded))
		leave_excluded(loaded, attempt);
	else
		accelerate(watcher, loaded, attempt);
}

static void take_program(struct watcher *watcher, struct pending_program *program)
{
	struct loaded loaded;

	if (!loaded_open(&loaded, program->id)) {
		program->attempt.error = 0;
		return;
	}
	if (loaded.info.type == BPF_PROG_TYPE_EXT)
		watcher->extension_search = (struct backoff){ .wait = 1 };
	if (!is_private_copy(&loaded))
		take(watcher, &loaded, &program->attempt);
	loaded_close(&loaded);
}

static u32 newest_id(u32 id)
{
	while (next_prog_id(&id))
		;
	return id;
}

static void take_id(struct watcher *watcher, u32 id)
{
	struct pending_program program = { id };

	for (u32 i = 0; i < watcher->nr_pending; i++) {
		if (watcher->pending[i].id == id) {
			take_program(watcher, &watcher->pending[i]);
			return;
		}
	}
	take_program(watcher, &program);
	if (program.attempt.error)
		append(watcher->pending, watcher->nr_pending) = program;
}

static void take_new_programs(struct watcher *watcher)
{
	for (u32 id = watcher->taken_id; next_prog_id(&id) && id <= watcher->seen_id;)
		take_id(watcher, id);
	watcher->taken_id = watcher->seen_id;
	watcher->seen_id = newest_id(watcher->seen_id);
}

/* Add the targets of those of @these that are not among @those. */
static void add_changed(const struct extension *these, u32 nr_these, const struct extension *those,
			u32 nr_those, u32 **targets, u32 *count)
{
	for (const struct extension *it = these; it < these + nr_these; it++) {
		u32 i = 0;

		while (i < nr_those && memcmp(it, &those[i], sizeof(*it)))
			i++;
		if (i == nr_those)
			add_id(targets, count, it->target);
	}
}

/* One that has not been taken yet counts as not there, so that it is a change when it has. */
static void follow_extensions(struct watcher *watcher)
{
	u32 nr_known = watcher->nr_extensions, nr_found, count = 0, nr_targets = 0, *targets = NULL;
	struct extension *found = all_extensions(&nr_found), *known = watcher->extensions;

	for (u32 i = 0; i < nr_found; i++) {
		if (found[i].id <= watcher->taken_id && found[i].target <= watcher->taken_id)
			found[count++] = found[i];
	}
	add_changed(found, count, known, nr_known, &targets, &nr_targets);
	add_changed(known, nr_known, found, count, &targets, &nr_targets);
	for (u32 i = 0; i < nr_targets; i++)
		take_id(watcher, targets[i]);
	if (nr_targets)
		watcher->extension_search.wait = 0;
	back_off(watcher, &watcher->extension_search);
	free(known);
	free(targets);
	watcher->extensions = found;
	watcher->nr_extensions = count;
}

static void retry_programs(struct watcher *watcher)
{
	u32 kept = 0;

	for (u32 i = 0; i < watcher->nr_pending; i++) {
		struct pending_program *program = &watcher->pending[i];

		if (is_due(watcher, &program->attempt))
			take_program(watcher, program);
		if (program->attempt.error)
			watcher->pending[kept++] = *program;
	}
	watcher->nr_pending = kept;
}

static struct watched_socket *find_socket(const struct watcher *watcher, u32 inode)
{
	for (u32 i = 0; i < watcher->nr_sockets; i++) {
		if (watcher->sockets[i].place.inode == inode)
			return &watcher->sockets[i];
	}
	return NULL;
}

static void note_place(const struct socket_place *place, void *watcher)
{
	struct watched_socket *socket = find_socket(watcher, place->inode);

	socket->place = *place;
	socket->search = (struct backoff){};
}

/* Reading every process's descriptors is costly, so that is done only for sockets that need it. */
static void list_sockets(struct watcher *watcher)
{
	u32 count, nr_lost = 0, *inodes = packet_socket_inodes(&count);
	struct watched_socket *sockets = xcalloc(count, sizeof(*sockets));

	for (u32 i = 0; i < count; i++) {
		const struct watched_socket *known = find_socket(watcher, inodes[i]);

		sockets[i] = known ? *known : (struct watched_socket){ .place.inode = inodes[i] };
		if (sockets[i].place.pid || this_round(watcher) < sockets[i].search.due)
			continue;
		back_off(watcher, &sockets[i].search);
		inodes[nr_lost++] = inodes[i];
	}
	free(watcher->sockets);
	watcher->sockets = sockets;
	watcher->nr_sockets = count;
	find_sockets(inodes, nr_lost, note_place, watcher);
	free(inodes);
}

static void take_filter(struct watcher *watcher, struct watched_socket *socket)
{
	struct rejit_info info;
	struct loaded loaded;
	int err = socket_open(&loaded, &socket->place, &info);
	bool settled;

	if (err == -ESTALE)
		socket->place.pid = 0;
	if (err)
		return;
	settled = info.cookie == socket->seen || !this_round(watcher);
	socket->seen = info.cookie;
	if (info.flags & REJIT_INFO_CLASSIC && settled) {
		if (info.cookie != socket->taken)
			socket->attempt = (struct attempt){};
		if (info.cookie != socket->taken || is_due(watcher, &socket->attempt))
			take(watcher, &loaded, &socket->attempt);
		socket->taken = info.cookie;
	}
	loaded_close(&loaded);
}

static bool waits_for_space(const struct watcher *watcher)
{
	bool waits = false;

	for (u32 i = 0; i < watcher->nr_pending; i++)
		waits |= watcher->pending[i].attempt.error == ENOSPC;
	for (u32 i = 0; i < watcher->nr_sockets; i++)
		waits |= watcher->sockets[i].attempt.error == ENOSPC;
	return waits;
}

/* Space may have come before the first look, so that one counts as finding more. */
static void look_for_space(struct watcher *watcher)
{
	struct rejit_status status = {};
	u64 arena_free;

	if (waits_for_space(watcher))
		device_request(REJIT_IOC_STATUS, &status);
	arena_free = status.max_arena_size - min_t(u64, status.arena_used, status.max_arena_size);
	watcher->more_space = arena_free > watcher->arena_free;
	watcher->arena_free = arena_free;
}

static void do_round(struct watcher *watcher)
{
	look_for_space(watcher);
	retry_programs(watcher);
	list_sockets(watcher);
	for (u32 i = 0; i < watcher->nr_sockets; i++) {
		if (watcher->sockets[i].place.pid)
			take_filter(watcher, &watcher->sockets[i]);
	}
}

/* Differs for each loading of the module. Unlike a request, it cannot get in rmmod's way. */
static ino_t module_instance(void)
{
	struct stat status;

	return stat("/sys/module/rejit", &status) ? 0 : status.st_ino;
}

static void start_afresh(struct watcher *watcher, ino_t module)
{
	free(watcher->pending);
	free(watcher->sockets);
	free(watcher->extensions);
	*watcher = (struct watcher){
		.args = watcher->args,
		.tuning = watcher->tuning,
		.module = module,
		.seen_id = newest_id(0),
	};
}

/* It may come while a write is blocked, and there is nothing to clean up. */
static void stop(int signal)
{
	_exit(EXIT_DONE);
}

enum exit_status cmd_watch(const struct args *args)
{
	struct watcher watcher = { .args = args, .tuning = module_tuning(args) };

	watcher.tuning.flags |= REJIT_F_AUTOMATIC;
	device_may_vanish = true;
	setlinebuf(stdout);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);

	start_afresh(&watcher, module_instance());
	for (;; watcher.periods++) {
		ino_t module = module_instance();

		if (module != watcher.module) {
			complain(module ? "the module has been loaded: starting afresh" :
					  "the module has been unloaded: waiting for it");
			start_afresh(&watcher, module);
		}
		take_new_programs(&watcher);
		if (watcher.extension_search.wait &&
		    this_round(&watcher) >= watcher.extension_search.due)
			follow_extensions(&watcher);
		if (!(watcher.periods % PERIODS_PER_ROUND))
			do_round(&watcher);
		if (!watcher.periods)
			warn_of_idle_exclusions(args);
		nanosleep(&period, NULL);
	}
}
