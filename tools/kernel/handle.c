// SPDX-License-Identifier: GPL-2.0
/* Finding a program or a classic filter again. */
#include "tools/kernel/kernel.h"

struct handle handle_of(const struct loaded *loaded, const struct rejit_info *info)
{
	return (struct handle){ info->id, { loaded->inode, loaded->pid, loaded->pid_fd },
				  info->cookie };
}

static void note_place(const struct socket_place *place, void *handle)
{
	((struct handle *)handle)->place = *place;
}

/* A socket may outlive the process that it was found in, as when that becomes a daemon. */
static bool open_filter(struct handle *handle, struct loaded *loaded, struct rejit_info *info)
{
	u32 inode = handle->place.inode;
	int err = socket_open(loaded, &handle->place, info);

	if (err != -ESTALE)
		return !err;
	find_sockets(&inode, 1, note_place, handle);
	return !socket_open(loaded, &handle->place, info);
}

bool handle_open(struct handle *handle, struct loaded *loaded, struct rejit_info *info)
{
	if (handle->id ? !loaded_open(loaded, handle->id) :
			   !open_filter(handle, loaded, info))
		return false;
	if (handle->id ? !device_query(loaded->subject, info) : info->cookie == handle->cookie)
		return true;
	loaded_close(loaded);
	return false;
}
