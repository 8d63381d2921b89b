// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/prog.h"

#define JIT_ENABLE	"/proc/sys/net/core/bpf_jit_enable"

static char error_text[1 << 16];
static char jit_at_start;
static pid_t first_process;

const char *prog_error(void)
{
	return error_text;
}

const char *rejit_missing(void)
{
	if (geteuid())
		return "the tests need root";
	if (access("/sys/module/rejit", F_OK))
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
	struct bpf_prog_load_opts logged = *opts;
	int fd = bpf_prog_load(type, "selftest", "GPL", insns, nr_insns, opts);

	/* A log that overflows would turn any error into ENOSPC, so it gets a load of its own. */
	error_text[0] = '\0';
	logged.log_level = 1;
	logged.log_buf = error_text;
	logged.log_size = sizeof(error_text);
	if (fd < 0)
		close(bpf_prog_load(type, "selftest", "GPL", insns, nr_insns, &logged));
	return fd;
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

static bool leads_to_translation(const struct rejit_info *info)
{
	return info->address && info->bpf_func - info->address < info->size;
}

bool prog_is_translated(int fd)
{
	struct rejit_query query = { .subject = prog_subject(fd) };

	return !rejit_ioctl(REJIT_IOC_QUERY, &query) &&
	       (query.info.state == REJIT_STATE_FALLBACK ||
		(query.info.state == REJIT_STATE_ACCELERATED && leads_to_translation(&query.info)));
}

/* What the module has just done must be what @tuning asked for. */
static const char *find_disobedience(int fd, const struct rejit_tuning *tuning)
{
	struct rejit_query query = { .subject = prog_subject(fd) };
	const struct rejit_info *info = &query.info;
	struct rejit_status status;

	if (rejit_ioctl(REJIT_IOC_QUERY, &query) || rejit_ioctl(REJIT_IOC_STATUS, &status) ||
	    !leads_to_translation(info))
		return "a run does not lead to translated code";
	if (tuning->isa ? info->isa != tuning->isa :
			  !tuning->mask_features && info->isa != status.isa)
		return "the code is for another instruction set";
	if (info->bpf_func % 2 != (info->isa == REJIT_ISA_THUMB2 ? 1 : 0))
		return "the code is not entered in its own instruction set";
	if (info->features & status.optional_features & tuning->mask_features)
		return "the code has features that were masked";
	if (tuning->flags & ~info->tuning_flags)
		return "a flag was lost";
	return NULL;
}

int prog_accelerate_with(int fd, const struct rejit_tuning *tuning)
{
	struct rejit_accelerate request = { .subject = prog_subject(fd), .tuning = *tuning };
	int err = rejit_ioctl(REJIT_IOC_ACCELERATE, &request);
	const char *fault = err ? NULL : find_disobedience(fd, tuning);

	strcpy(error_text, fault ?: request.error.reason);
	return fault ? -EPROTO : err;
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
	struct test_run run = { used->data, used->size, .out = used->data, .out_size = PACKET_MAX };
	int err = test_run(prog_subject(fd), &run);

	if (err)
		return err;
	used->size = run.out_size;
	*verdict = run.verdict;
	return 0;
}
