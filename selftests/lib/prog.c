// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/prog.h"

#define JIT_ENABLE	"/proc/sys/net/core/bpf_jit_enable"

static char error_text[1 << 16];
static char jit_at_start;
static pid_t first_process;

const char *prog_error(void)
{
	return error_text;
}

int rejit_ioctl(unsigned long request, void *argument)
{
	int device = open(REJIT_DEVICE, O_RDWR | O_CLOEXEC), result;

	if (device < 0)
		return -errno;
	result = ioctl(device, request, argument);
	if (result < 0)
		result = -errno;
	close(device);
	return result;
}

const char *rejit_missing(void)
{
	struct rejit_status status;

	if (geteuid())
		return "the tests need root";
	if (rejit_ioctl(REJIT_IOC_STATUS, &status))
		return "rejit.ko is not loaded";
	return NULL;
}

/* A digit, or 0 in a kernel without a JIT. */
static char jit_read(void)
{
	int fd = open(JIT_ENABLE, O_RDONLY);
	char value = 0;

	if (fd < 0)
		return 0;
	if (read(fd, &value, 1) != 1)
		value = 0;
	close(fd);
	return value;
}

static void jit_write(char value)
{
	FILE *file = fopen(JIT_ENABLE, "w");

	if (!file)
		return;
	fputc(value, file);
	fclose(file);
}

int kernel_jit_set(bool on)
{
	jit_write('0' + on);
	return (jit_read() > '0') == on ? 0 : -EOPNOTSUPP;
}

static void __attribute__((constructor)) jit_save(void)
{
	first_process = getpid();
	jit_at_start = jit_read();
}

/* The harness runs each test in a child, and it is the parent that outlives them all. */
static void __attribute__((destructor)) jit_restore(void)
{
	if (getpid() == first_process && jit_read() != jit_at_start)
		jit_write(jit_at_start);
}

int prog_load_with(enum bpf_prog_type type, const struct bpf_insn *insns, size_t nr_insns,
		   struct bpf_prog_load_opts *opts)
{
	/* libbpf fills the log only if the load fails. */
	error_text[0] = '\0';
	opts->log_buf = error_text;
	opts->log_size = sizeof(error_text);
	return bpf_prog_load(type, "selftest", "GPL", insns, nr_insns, opts);
}

int prog_load(enum bpf_prog_type type, const struct bpf_insn *insns, size_t nr_insns)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts);

	return prog_load_with(type, insns, nr_insns, &opts);
}

struct rejit_subject prog_subject(int fd)
{
	struct stat file;
	bool is_socket = !fstat(fd, &file) && S_ISSOCK(file.st_mode);

	return (struct rejit_subject){ is_socket ? REJIT_KIND_SOCKET : REJIT_KIND_PROG, fd };
}

bool prog_is_translated(int fd)
{
	struct rejit_query query = { .subject = prog_subject(fd) };

	return !rejit_ioctl(REJIT_IOC_QUERY, &query) &&
	       query.info.state == REJIT_STATE_ACCELERATED &&
	       query.info.bpf_func - query.info.address < query.info.size && query.info.address;
}

int prog_accelerate_with(int fd, const struct rejit_tuning *tuning)
{
	struct rejit_accelerate request = { .subject = prog_subject(fd), .tuning = *tuning };
	int err = rejit_ioctl(REJIT_IOC_ACCELERATE, &request);

	if (!err && !prog_is_translated(fd)) {
		strcpy(request.error.reason, "the function pointer is not seen in translated code");
		err = -EPROTO;
	}
	strcpy(error_text, request.error.reason);
	return err;
}

int prog_accelerate(int fd, __u32 flags)
{
	return prog_accelerate_with(fd, &(struct rejit_tuning){ .flags = flags });
}

int prog_revert(int fd)
{
	struct rejit_revert request = { .subject = prog_subject(fd) };

	return rejit_ioctl(REJIT_IOC_REVERT, &request);
}

int prog_run(int fd, struct packet *packet, __u32 *verdict)
{
	struct packet zeros = { .size = 64 }, *used = packet ?: &zeros;

	LIBBPF_OPTS(bpf_test_run_opts, opts,
		    .data_in = used->data, .data_size_in = used->size,
		    .data_out = used->data, .data_size_out = sizeof(used->data));
	int err = bpf_prog_test_run_opts(fd, &opts);

	if (err)
		return err;
	used->size = opts.data_size_out;
	*verdict = opts.retval;
	return 0;
}
