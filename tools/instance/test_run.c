// SPDX-License-Identifier: GPL-2.0
/* Running a program or a classic filter on a frame of the caller's. */
#include <sched.h>
#include <string.h>

#include "tools/instance/instance.h"

static int run_program(int fd, struct test_run *run)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = run->frame, .data_size_in = run->size,
		    .data_out = run->out, .data_size_out = run->out_size, .repeat = run->repeat,
		    .flags = run->flags);
	int err = bpf_prog_test_run_opts(fd, &opts);

	run->out_size = opts.data_size_out;
	run->verdict = opts.retval;
	run->ns = (__u64)opts.duration * (run->repeat ?: 1);
	return err;
}

/* BPF_PROG_TEST_RUN takes no classic filter, so the module runs it. It cannot change the frame. */
static int run_filter(struct rejit_subject subject, struct test_run *run)
{
	struct rejit_run request = {
		.subject = subject,
		.data = (uintptr_t)run->frame,
		.size = run->size,
		.paged = run->paged,
		.repeat = run->repeat,
	};
	int err;

	if (run->out && run->out_size < run->size)
		return -ENOSPC;
	err = rejit_ioctl(REJIT_IOC_RUN, &request);
	if (run->out)
		memmove(run->out, run->frame, run->size);
	run->out_size = run->size;
	run->verdict = request.verdict;
	run->ns = request.duration_ns;
	return err;
}

int test_run(struct rejit_subject subject, struct test_run *run)
{
	return subject.kind == REJIT_KIND_SOCKET ? run_filter(subject, run) :
						   run_program(subject.fd, run);
}

int stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	return sched_setaffinity(0, sizeof(cpus), &cpus) ? -errno : 0;
}
