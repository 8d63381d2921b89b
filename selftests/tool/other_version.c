// SPDX-License-Identifier: GPL-2.0
/* Preloaded into the command, this makes the module seem of another release. */
#include <stdarg.h>
#include <stdlib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/rejit.h>

int ioctl(int fd, unsigned long request, ...)
{
	struct rejit_status *status;
	va_list ap;
	int ret;

	va_start(ap, request);
	status = va_arg(ap, void *);
	va_end(ap);

	ret = syscall(SYS_ioctl, fd, request, status);
	if (!ret && request == REJIT_IOC_STATUS) {
		status->interface += atoi(getenv("INTERFACE_STEP"));
		snprintf(status->version, sizeof(status->version), "99.9");
	}
	return ret;
}
