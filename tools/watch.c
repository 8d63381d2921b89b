// SPDX-License-Identifier: GPL-2.0
/*
 * "rejit watch". The kernel hands out program IDs in rising order, so one system
 * call tells whether anything is new. Each ID is tried once: a refusal is logged
 * once, and a program that somebody reverts stays reverted.
 */
#include <signal.h>
#include <unistd.h>

#include "tools/accelerate.h"
#include "tools/targets.h"

/*
 * A program is taken one period after it is first seen. By then the probes that
 * loaders make have gone, and a real program's maps are filled and frozen.
 */
static const struct timespec period = { .tv_nsec = 250 * 1000 * 1000 };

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

static void take(u32 id, const struct rejit_tuning *tuning)
{
	struct loaded loaded;

	if (!loaded_open(&loaded, id))
		return;
	if (!is_private_copy(&loaded)) {
		json_object *report = json_object_new_object();

		accelerate_and_report(&loaded, tuning, report);
		finish_json(report);
		fflush(stdout);
	}
	loaded_close(&loaded);
}

static u32 newest_id(u32 id)
{
	while (next_prog_id(&id))
		;
	return id;
}

enum exit_status cmd_watch(const struct args *args)
{
	struct rejit_tuning tuning = module_tuning(args);
	u32 taken = 0, seen = newest_id(0);
	sigset_t stop;

	tuning.flags |= REJIT_F_AUTOMATIC;
	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	do {
		for (u32 id = taken; next_prog_id(&id) && id <= seen;)
			take(id, &tuning);
		taken = seen;
		seen = newest_id(seen);
	} while (sigtimedwait(&stop, NULL, &period) < 0);
	return EXIT_DONE;
}
