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

typedef void visit_fn(const struct instance *instance, struct rejit_subject subject,
		      const char *command);

static void visit_programs(const struct instance *instance, visit_fn *visit, const char *command)
{
	struct bpf_program *member;

	if (!instance->object) {
		visit(instance, instance->subject, command);
		return;
	}
	bpf_object__for_each_program(member, instance->object)
		visit(instance, subject_of(member), command);
}

static void run_command(const struct instance *instance, struct rejit_subject subject,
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
		errx(1, "%s: the command failed", instance->workload->name);
}

void inspect(const struct workload *workload, const char *command)
{
	struct instance instance;

	if (!instance_load(&instance, workload, ENGINE_INLINE) &&
	    !instance_load(&instance, workload, ENGINE_REJIT))
		errx(1, "the kernel refuses to load %s", workload->name);
	visit_programs(&instance, run_command, command);
	instance_unload(&instance);
}

static void print_range(const struct instance *instance, __u64 start, __u32 size)
{
	printf("range %s %s %016llx %016llx\n", instance->workload->name,
	       engine_names[instance->engine], start, start + size);
}

static void print_jit_ranges(const struct instance *instance, int fd)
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
		print_range(instance, starts[i], sizes[i]);
}

static void print_ranges(const struct instance *instance, struct rejit_subject subject,
			 const char *command)
{
	struct rejit_info info = rejit_query(subject);

	if (is_rejit(instance->engine)) {
		print_range(instance, info.address, info.size);
		if (command)
			run_command(instance, subject, command);
	} else if (subject.kind == REJIT_KIND_SOCKET) {
		print_range(instance, info.bpf_func, info.stock_size);
	} else {
		print_jit_ranges(instance, subject.fd);
	}
}

/* Neighbouring workloads share a native filter, which must be traced only once. */
static void trace_native(const struct instance *instance)
{
	const struct native_filter *native = &instance->workload->native;
	static const char *last;
	struct outcome outcome;

	if (native->start != last)
		instance_run(instance, 1, &outcome);
	last = native->start;
	print_range(instance, (uintptr_t)native->start, native->end - native->start);
}

/* Nothing is unloaded, so no address is used twice. */
void run_for_trace(const struct workload *workload, const char *command)
{
	struct instance instance;
	struct outcome outcome;

	for (enum engine engine = ENGINE_JIT; engine < ENGINE_NATIVE; engine++) {
		if (!instance_load(&instance, workload, engine))
			continue;
		if (instance.info.refusal.code)
			errx(1, "%s: %s", workload->name, instance.info.refusal.reason);
		instance_run(&instance, 1, &outcome);
		visit_programs(&instance, print_ranges, command);
	}
	if (instance_load(&instance, workload, ENGINE_NATIVE))
		trace_native(&instance);
}
