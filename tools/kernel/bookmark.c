// SPDX-License-Identifier: GPL-2.0
/* Finding a program or a classic filter again. */
#include "tools/kernel/kernel.h"

struct bookmark bookmark_of(const struct loaded *loaded, const struct rejit_info *info)
{
	return (struct bookmark){ info->id, { loaded->inode, loaded->pid, loaded->pid_fd },
				  info->cookie };
}

static void note_place(const struct socket_place *place, void *bookmark)
{
	((struct bookmark *)bookmark)->place = *place;
}

/* A socket may outlive the process that it was found in, as when that becomes a daemon. */
static bool open_filter(struct bookmark *bookmark, struct loaded *loaded, struct rejit_info *info)
{
	u32 inode = bookmark->place.inode;
	int err = socket_open(loaded, &bookmark->place, info);

	if (err != -ESTALE)
		return !err;
	find_sockets(&inode, 1, note_place, bookmark);
	return !socket_open(loaded, &bookmark->place, info);
}

bool bookmark_open(struct bookmark *bookmark, struct loaded *loaded, struct rejit_info *info)
{
	if (bookmark->id ? !loaded_open(loaded, bookmark->id) :
			   !open_filter(bookmark, loaded, info))
		return false;
	if (bookmark->id ? !device_query(loaded->subject, info) : info->cookie == bookmark->cookie)
		return true;
	loaded_close(loaded);
	return false;
}
