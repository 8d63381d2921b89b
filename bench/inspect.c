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

static void announce(const struct runner *runner, const char *command)
{
	const struct native_filter *native = &runner->workload->native;

	if (runner->info.refusal.code)
		errx(1, "%s: %s", runner->workload->name, runner->info.refusal.reason);
	if (runner->engine == ENGINE_NATIVE)
		print_range(runner, (uintptr_t)native->start, native->end - native->start);
	else
		visit_programs(runner, print_ranges, command);
}

/* Say how far the trace has come, and wait for a line in answer. */
static void wait_at(const char *step)
{
	int c;

	printf("trace: %s\n", step);
	fflush(stdout);
	do
		c = getchar();
	while (c != '\n' && c != EOF);
}

/* All are loaded before any runs, so the log is short and no address is used twice. */
void run_for_trace(const struct report *report, const char *command)
{
	struct runner *runners = calloc(report->nr_results * NR_ENGINES, sizeof(*runners));
	struct runner *end = runners;
	const char *last_native = NULL;
	struct outcome outcome;

	if (!runners)
		err(1, "calloc");
	for (unsigned int i = 0; i < report->nr_results; i++) {
		for (enum engine engine = ENGINE_JIT; engine < NR_ENGINES; engine++) {
			if (runner_load(end, report->results[i].workload, engine))
				announce(end++, command);
		}
	}
	wait_at("loaded");
	for (const struct runner *runner = runners; runner < end; runner++) {
		/* Neighbouring workloads share a native filter, which must run only once. */
		if (runner->engine == ENGINE_NATIVE) {
			if (runner->workload->native.start == last_native)
				continue;
			last_native = runner->workload->native.start;
		}
		runner_run(runner, 1, &outcome);
	}
	wait_at("ran");
	free(runners);
}
