// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into the command, to show it what no guest has. The environment chooses:
 *
 *   INTERFACE_STEP=N  the module is of another release, and its interface N newer
 *   UNDESCRIBED=NAME  the kernel will not describe that program, as if its device had gone
 *   DENIED=ID         the kernel will not open that program, as under a security module
 *   SHOW_WAITS=1      print a line for each request that waits for a grace period
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/rejit.h>

static int fail_with(int err)
{
	errno = err;
	return -1;
}

static long bpf_result(enum bpf_cmd command, const union bpf_attr *attr, long result)
{
	const struct bpf_prog_info *info = (void *)(unsigned long)attr->info.info;
	const char *name = getenv("UNDESCRIBED"), *id = getenv("DENIED");

	if (name && command == BPF_OBJ_GET_INFO_BY_FD && attr->info.info_len == sizeof(*info) &&
	    !strcmp(info->name, name))
		return fail_with(ENODEV);
	if (id && command == BPF_PROG_GET_FD_BY_ID && attr->prog_id == atoi(id)) {
		close(result);
		return fail_with(EACCES);
	}
	return result;
}

/* The command and libbpf pass at most three arguments. */
long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	long args[3], result;
	va_list ap;

	va_start(ap, number);
	for (int i = 0; i < 3; i++)
		args[i] = va_arg(ap, long);
	va_end(ap);
	result = real(number, args[0], args[1], args[2]);
	return number == SYS_bpf ? bpf_result(args[0], (void *)args[1], result) : result;
}

int ioctl(int fd, unsigned long request, ...)
{
	const char *step = getenv("INTERFACE_STEP");
	struct rejit_status *status;
	struct rejit_revert *revert;
	void *argument;
	va_list ap;
	int result;

	va_start(ap, request);
	argument = va_arg(ap, void *);
	va_end(ap);
	status = argument;
	revert = argument;

	result = syscall(SYS_ioctl, fd, request, argument);
	if (step && !result && request == REJIT_IOC_STATUS) {
		status->interface += atoi(step);
		snprintf(status->version, sizeof(status->version), "99.9");
	}
	if (getenv("SHOW_WAITS") && request == REJIT_IOC_REVERT && !revert->flags)
		fputs("waited for a grace period\n", stderr);
	return result;
}
