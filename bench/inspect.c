// SPDX-License-Identifier: GPL-2.0
/*
 * Show the code instead of measuring it. This is also the guest's side of
 * bench/profile, which picks the executed path out of QEMU's trace by address.
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"

#define MAX_FUNCTIONS	256

typedef void visit_fn(const struct runner *runner, struct rejit_subject subject,
		      const char *command);

static void visit_programs(const struct runner *runner, visit_fn *visit, const char *command)
{
	for (__u32 i = 0; i < runner->instance.nr_programs; i++)
		visit(runner, runner->instance.programs[i].subject, command);
}

static void run_command(const struct runner *runner, struct rejit_subject subject,
			const char *command)
{
	char name[64];

	if (subject.kind == REJIT_KIND_SOCKET)
		snprintf(name, sizeof(name), "socket %d:%d", getpid(), subject.fd);
	else
		snprintf(name, sizeof(name), "id %u", rejit_query(subject).id);
	setenv("PROG", name, 1);
	fflush(stdout);
	if (system(command))
		errx(1, "%s: the command failed", runner->workload->name);
}

void inspect(const struct workload *workload, const char *command)
{
	struct runner runner;

	if (!runner_load(&runner, workload, ENGINE_REJIT))
		errx(1, "the kernel refuses to load %s", workload->name);
	visit_programs(&runner, run_command, command);
	instance_close(&runner.instance);
}

static void print_range(const struct runner *runner, __u64 start, __u32 size)
{
	printf("range %s %s %016llx %016llx\n", runner->workload->name,
	       engine_names[runner->engine], start, start + size);
}

static void print_jit_ranges(const struct runner *runner, int fd)
{
	__u64 starts[MAX_FUNCTIONS];
	__u32 sizes[MAX_FUNCTIONS];
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
	};
	__u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(fd, &info, &size) || !info.jited_ksyms)
		errx(1, "the kernel does not tell where its code is");
	for (__u32 i = 0; i < info.nr_jited_ksyms; i++)
		print_range(runner, starts[i], sizes[i]);
}

static void print_ranges(const struct runner *runner, struct rejit_subject subject,
			 const char *command)
{
	struct rejit_info info = rejit_query(subject);

	if (is_rejit(runner->engine)) {
		print_range(runner, info.address, info.size);
		if (command)
			run_command(runner, subject, command);
	} else if (subject.kind == REJIT_KIND_SOCKET) {
		print_range(runner, info.bpf_func, info.stock_size);
	} else {
		print_jit_ranges(runner, subject.fd);
	}
}

/* Neighbouring workloads share a native filter, which must be traced only once. */
static void trace_native(const struct runner *runner)
{
	const struct native_filter *native = &runner->workload->native;
	static const char *last;
	struct outcome outcome;

	if (native->start != last)
		runner_run(runner, 1, &outcome);
	last = native->start;
	print_range(runner, (uintptr_t)native->start, native->end - native->start);
}

/* Nothing is unloaded, so no address is used twice. */
void run_for_trace(const struct workload *workload, const char *command)
{
	struct runner runner;
	struct outcome outcome;

	for (enum engine engine = ENGINE_JIT; engine < ENGINE_NATIVE; engine++) {
		if (!runner_load(&runner, workload, engine))
			continue;
		if (runner.info.refusal.code)
			errx(1, "%s: %s", workload->name, runner.info.refusal.reason);
		runner_run(&runner, 1, &outcome);
		visit_programs(&runner, print_ranges, command);
	}
	if (runner_load(&runner, workload, ENGINE_NATIVE))
		trace_native(&runner);
}
