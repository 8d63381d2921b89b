// SPDX-License-Identifier: GPL-2.0
/* Load a workload for one engine, and run it. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#define NSEC_PER_SEC	1000000000ULL
/* What newer kernels allow a socket. Older ones allow too little for a long list. */
#define FILTER_MEMORY	(128 << 10)
#define OPTION_MEMORY	"/proc/sys/net/core/optmem_max"

const char *const engine_names[NR_ENGINES] = {
	[ENGINE_INTERPRETER]	= "interpreter",
	[ENGINE_JIT]		= "jit",
	[ENGINE_REJIT]		= "rejit",
	[ENGINE_CALLS]		= "rejit_calls",
	[ENGINE_NATIVE]		= "clang",
};

__u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

void rejit_request(unsigned long request, void *argument)
{
	int error = rejit_ioctl(request, argument);

	if (error == -ENXIO)
		err(1, "load rejit.ko and run as root: " REJIT_DEVICE);
	if (error)
		errx(1, "request %lu to " REJIT_DEVICE ": %s", _IOC_NR(request), strerror(-error));
}

struct rejit_info rejit_query(struct rejit_subject subject)
{
	struct rejit_query query = { .subject = subject };

	rejit_request(REJIT_IOC_QUERY, &query);
	return query.info;
}

/* Returns the number that was in that file of /proc or /sys. */
int swap_setting(const char *path, int value)
{
	FILE *file = fopen(path, "r+");
	int old;

	if (!file || fscanf(file, "%d", &old) != 1 || fseek(file, 0, SEEK_SET) ||
	    fprintf(file, "%d\n", value) < 0 || fclose(file))
		err(1, "%s", path);
	return old;
}

/* Returns false if the kernel insists on a JIT that cannot compile the program. */
static bool has_loaded(struct runner *runner, int error)
{
	/* Some kernels will not interpret a call of a helper that their JIT inlines. */
	if (error && error != -ENOTSUPP &&
	    (error != -EINVAL || runner->engine != ENGINE_INTERPRETER))
		errx(1, "the kernel refuses to load %s: %s", runner->workload->name,
		     strerror(-error));
	if (error)
		instance_close(&runner->instance);
	return !error;
}

static int load_filter(struct runner *runner, struct sock_filter *insns, unsigned short nr_insns)
{
	struct sock_fprog filter = { nr_insns, insns };
	int usual = swap_setting(OPTION_MEMORY, FILTER_MEMORY);
	int error = instance_load_filter(&runner->instance, &filter);

	swap_setting(OPTION_MEMORY, usual);
	return error;
}

static bool load_classic(struct runner *runner)
{
	const char *path = runner->workload->file;
	static struct sock_filter insns[BPF_MAXINSNS];
	FILE *file = fopen(path, "r");
	unsigned short count;

	if (!file)
		err(1, "%s", path);
	if (fscanf(file, "%hu", &count) != 1 || count > BPF_MAXINSNS)
		errx(1, "%s: no count of instructions", path);
	for (struct sock_filter *insn = insns; insn < insns + count; insn++) {
		if (fscanf(file, "%hu %hhu %hhu %u", &insn->code, &insn->jt, &insn->jf,
			   &insn->k) != 4)
			errx(1, "%s: too few instructions", path);
	}
	fclose(file);
	return has_loaded(runner, load_filter(runner, insns, count));
}

static bool load_object(struct runner *runner)
{
	const struct workload *workload = runner->workload;
	struct bpf_object *object = bpf_object__open(workload->file);

	if (!object)
		err(1, "%s", workload->file);
	runner->instance = (struct instance){ object, .fixed_seeds = true };
	runner->program = workload->program ?
		bpf_object__find_program_by_name(object, workload->program) :
		bpf_object__next_program(object, NULL);
	if (!runner->program)
		errx(1, "%s lacks the program to run", workload->file);
	bpf_program__set_autoload(runner->program, true);
	if (workload->configure)
		workload->configure(object);
	if (!has_loaded(runner, instance_load_object(&runner->instance, runner->program)))
		return false;
	if (workload->fill)
		workload->fill(&runner->instance);
	return true;
}

static bool load_stock(struct runner *runner, bool jit)
{
	if (kernel_jit_set(jit))
		return false;
	if (!(strstr(runner->workload->file, ".cbpf") ? load_classic : load_object)(runner))
		return false;
	runner->info = rejit_query(instance_subject(&runner->instance));
	return true;
}

static void accelerate_runner(struct runner *runner)
{
	struct rejit_tuning tuning = {
		.flags = runner->engine == ENGINE_CALLS ? REJIT_F_NO_INLINE_HASH : 0,
	};
	const struct private_program *refused = instance_accelerate(&runner->instance, &tuning);

	runner->info = rejit_query(instance_subject(&runner->instance));
	runner->info.refusal = refused ? refused->refusal : (struct rejit_error){};
}

/*
 * rejit starts from what the kernel's JIT was given, if there is one: that
 * leaves it more to do, as it must keep the JIT's entry points.
 */
static bool load_accelerated(struct runner *runner)
{
	struct rejit_status status;

	if (!load_stock(runner, true) && !load_stock(runner, false))
		return false;
	accelerate_runner(runner);
	/* The module tests the kernel's hash tables when it first meets one, so ask afterwards. */
	rejit_request(REJIT_IOC_STATUS, &status);
	if (status.inline_hash == REJIT_INLINE_HASH_DOUBTED)
		errx(1, "hash lookups are not inlined: %s", status.inline_hash_note);
	return true;
}

/* Returns false if that engine cannot run the workload. A refusal is left in info.refusal. */
bool runner_load(struct runner *runner, const struct workload *workload, enum engine engine)
{
	*runner = (struct runner){ .workload = workload, .engine = engine };

	switch (engine) {
	case ENGINE_INTERPRETER:
		return load_stock(runner, false);
	case ENGINE_JIT:
		if (!load_stock(runner, true))
			return false;
		if (runner->info.state == REJIT_STATE_STOCK_JIT)
			return true;
		instance_close(&runner->instance);
		return false;
	case ENGINE_REJIT:
		return load_accelerated(runner);
	case ENGINE_CALLS:
		return (workload->group == GROUP_REAL || workload->group == GROUP_HELPERS ||
			workload->group == GROUP_DEPLOYED) && load_accelerated(runner);
	default:
		return workload->native.run;
	}
}

static __u64 run_native(int (*filter)(struct native_context *ctx), const struct packet *in,
			__u32 repeat, struct outcome *out)
{
	/* As in the kernel, the IP header is aligned. */
	static __u32 buffer[PACKET_MAX / 4 + 1];
	struct native_context ctx = { (char *)buffer + 2, (char *)buffer + 2 + in->size };
	__u64 time;

	memcpy(ctx.data, in->data, in->size);
	time = now();
	while (repeat--)
		out->verdict = filter(&ctx);
	time = now() - time;
	memcpy(out->packet.data, ctx.data, in->size);
	out->packet.size = in->size;
	return time;
}

/* Returns the nanoseconds of all the runs, with those of the loop round them. */
__u64 runner_run(const struct runner *runner, __u32 repeat, struct outcome *outcome)
{
	struct packet packet = { };
	struct test_run run = { packet.data, .repeat = repeat, .out = outcome->packet.data,
				.out_size = PACKET_MAX };
	int error;

	runner->workload->build(&packet);
	if (runner->engine == ENGINE_NATIVE)
		return run_native(runner->workload->native.run, &packet, repeat, outcome);
	run.size = packet.size;
	error = test_run(instance_subject(&runner->instance), &run);
	if (error)
		errx(1, "running %s: %s", runner->workload->name, strerror(-error));
	outcome->verdict = run.verdict;
	outcome->packet.size = run.out_size;
	return run.ns;
}

/* Load a program that only returns, and that is run by the same loop as @like. */
void runner_load_empty(struct runner *empty, const struct runner *like)
{
	struct bpf_insn ebpf[] = { BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN() };
	struct sock_filter classic[] = { BPF_STMT(BPF_RET | BPF_K, 0) };
	static struct workload workload;
	int error;

	workload = *like->workload;
	workload.native.run = native_constant;
	*empty = (struct runner){ .workload = &workload, .engine = like->engine };
	if (like->engine == ENGINE_NATIVE)
		return;

	/* Without the kernel's JIT, if that is possible, it has no trampolines to check for. */
	kernel_jit_set(false);
	if (like->program)
		error = instance_adopt(&empty->instance, prog_load(like->info.type, ebpf, 2));
	else
		error = load_filter(empty, classic, 1);
	if (error)
		errx(1, "loading an empty program: %s", strerror(-error));
	accelerate_runner(empty);
	if (empty->info.refusal.code)
		errx(1, "an empty program was refused: %s", empty->info.refusal.reason);
}

/* The time of BPF_PROG_LOAD alone, or 0. Leaving out BTF can only make it shorter. */
__u64 runner_load_time(const struct runner *runner)
{
	const struct bpf_program *program = runner->program;
	__u64 time = now();
	int fd;

	if (!program)
		return 0;
	fd = bpf_prog_load(bpf_program__type(program), NULL, "GPL", bpf_program__insns(program),
			   bpf_program__insn_cnt(program), NULL);
	time = now() - time;
	if (fd < 0)
		return 0;
	close(fd);
	return time;
}
