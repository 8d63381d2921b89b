/* SPDX-License-Identifier: GPL-2.0 */
/* The one way to /dev/rejit, for the command, the tests and the benchmark. */
#ifndef TOOLS_IOCTL_H
#define TOOLS_IOCTL_H

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/rejit.h>

/* "rejit watch" keeps off a program that has this name, or a map of this name. */
#define PRIVATE_COPY_MARK	"rejit_compare"

/*
 * Returns 0 or a negative errno; -ENXIO if the device cannot be opened, and then errno
 * says why. It is open only meanwhile, so that no caller stands in the way of rmmod.
 */
static inline int rejit_ioctl(unsigned long request, void *argument)
{
	int device = open(REJIT_DEVICE, O_RDWR | O_CLOEXEC), err;

	if (device < 0)
		return -ENXIO;
	err = ioctl(device, request, argument) ? -errno : 0;
	close(device);
	return err;
}

#endif /* TOOLS_IOCTL_H */
