// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's side of bench/cycles, which picks the executed path out of QEMU's
 * trace by address. Nothing is unloaded, so no address is used twice.
 */
#include <err.h>

#include "bench.h"

#define MAX_FUNCTIONS	256

static void print_range(const struct instance *instance, __u64 start, __u32 size)
{
	printf("%s %s %016llx %016llx\n", instance->workload->name,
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

static void print_ranges(const struct instance *instance, struct rejit_subject subject)
{
	struct rejit_info info = rejit_query(subject);

	if (instance->engine == ENGINE_REJIT)
		print_range(instance, info.address, info.size);
	else if (subject.kind == REJIT_KIND_SOCKET)
		print_range(instance, info.bpf_func, info.stock_size);
	else
		print_jit_ranges(instance, subject.fd);
}

void run_for_trace(const struct workload *workload)
{
	struct bpf_program *member;
	struct instance instance;
	struct outcome outcome;

	for (enum engine engine = ENGINE_JIT; engine <= ENGINE_REJIT; engine++) {
		if (!instance_load(&instance, workload, engine))
			continue;
		if (instance.info.refusal.code)
			errx(1, "%s: %s", workload->name, instance.info.refusal.reason);
		instance_run(&instance, 1, &outcome);
		if (!instance.object) {
			print_ranges(&instance, instance.subject);
			continue;
		}
		bpf_object__for_each_program(member, instance.object)
			print_ranges(&instance, subject_of(member));
	}
}
