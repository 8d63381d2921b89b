// SPDX-License-Identifier: GPL-2.0
/*
 * "rejit watch". The kernel hands out program IDs in rising order, so one system
 * call tells whether anything is new. Each program and packet socket is tried
 * once: a refusal is logged once, and what somebody reverts stays reverted.
 */
#include <signal.h>
#include <unistd.h>

#include "tools/accelerate.h"
#include "tools/sockets.h"
#include "tools/targets.h"

/*
 * A program is taken one period after it is first seen. By then the probes that
 * loaders make have gone, and a real program's maps are filled and frozen.
 */
static const struct timespec period = { .tv_nsec = 250 * 1000 * 1000 };

/* Sockets go by longer rounds: libpcap sets a stopgap filter before the real one. */
#define PERIODS_PER_ROUND	8

struct inodes {
	u32 *list;
	u32 count;
};

struct watcher {
	struct rejit_tuning tuning;
	u32 taken_id;
	u32 seen_id;
	struct inodes taken;		/* the packet sockets of the round before last */
	struct inodes seen;		/* and of the last */
};

static bool is_private_copy(const struct loaded *loaded)
{
	u32 count, *ids = loaded_map_ids(loaded, &count);
	bool marked = false;

	for (u32 i = 0; i < count && !marked; i++) {
		struct bpf_map_info map;
		int fd = open_map(ids[i], &map);

		if (fd < 0)
			continue;
		marked = !strcmp(map.name, PRIVATE_COPY_MARK);
		close(fd);
	}
	free(ids);
	return marked;
}

static void take(const struct loaded *loaded, void *tuning)
{
	json_object *report = json_object_new_object();

	accelerate_and_report(loaded, tuning, report);
	finish_json(report);
	fflush(stdout);
}

static u32 newest_id(u32 id)
{
	while (next_prog_id(&id))
		;
	return id;
}

static void take_programs(struct watcher *watcher)
{
	struct loaded loaded;

	for (u32 id = watcher->taken_id; next_prog_id(&id) && id <= watcher->seen_id;) {
		if (!loaded_open(&loaded, id))
			continue;
		if (!is_private_copy(&loaded))
			take(&loaded, &watcher->tuning);
		loaded_close(&loaded);
	}
	watcher->taken_id = watcher->seen_id;
	watcher->seen_id = newest_id(watcher->seen_id);
}

static void take_sockets(struct watcher *watcher)
{
	struct inodes due = {};

	for (u32 i = 0; i < watcher->seen.count; i++) {
		if (!has_id(watcher->taken.list, watcher->taken.count, watcher->seen.list[i]))
			append(due.list, due.count) = watcher->seen.list[i];
	}
	visit_classic_sockets(due.list, due.count, take, &watcher->tuning);
	free(due.list);

	free(watcher->taken.list);
	watcher->taken = watcher->seen;
	watcher->seen.list = packet_socket_inodes(&watcher->seen.count);
}

enum exit_status cmd_watch(const struct args *args)
{
	struct watcher watcher = { .tuning = module_tuning(args) };
	unsigned int periods = 0;
	sigset_t stop;

	watcher.tuning.flags |= REJIT_F_AUTOMATIC;
	watcher.seen_id = newest_id(0);
	watcher.seen.list = packet_socket_inodes(&watcher.seen.count);

	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	do {
		take_programs(&watcher);
		if (!(periods++ % PERIODS_PER_ROUND))
			take_sockets(&watcher);
	} while (sigtimedwait(&stop, NULL, &period) < 0);

	free(watcher.taken.list);
	free(watcher.seen.list);
	return EXIT_DONE;
}
