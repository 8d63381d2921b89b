// SPDX-License-Identifier: GPL-2.0
/* Load a workload for one engine, and run it. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <sys/socket.h>
#include <linux/filter.h>

#include "bench.h"

#define NSEC_PER_SEC	1000000000ULL
/* What newer kernels allow a socket. Older ones allow too little for a long list. */
#define FILTER_MEMORY	(128 << 10)
#define OPTION_MEMORY	"/proc/sys/net/core/optmem_max"

const char *const engine_names[NR_ENGINES] = {
	[ENGINE_INTERPRETER]	= "interpreter",
	[ENGINE_JIT]		= "jit",
	[ENGINE_REJIT]		= "rejit",
	[ENGINE_INLINE]		= "rejit_inline",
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

/* The descriptor is -1 if the kernel insists on a JIT that cannot compile the filter. */
static struct rejit_subject attach_classic(struct sock_filter *insns, unsigned short nr_insns)
{
	struct sock_fprog filter = { nr_insns, insns };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), usual, error;

	if (fd < 0)
		err(1, "socket");
	usual = swap_setting(OPTION_MEMORY, FILTER_MEMORY);
	error = setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) ? errno : 0;
	swap_setting(OPTION_MEMORY, usual);
	if (error && error != ENOTSUPP)
		errx(1, "attaching a classic filter: %s", strerror(error));
	if (error)
		close(fd);
	return (struct rejit_subject){ REJIT_KIND_SOCKET, error ? -1 : fd };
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
	runner->subject = attach_classic(insns, count);
	return runner->subject.fd >= 0;
}

/* Nothing is pinned, and hash maps fill the same buckets every time. */
static void make_maps_private(struct bpf_object *object)
{
	struct bpf_map *map;

	bpf_object__for_each_map(map, object) {
		enum bpf_map_type type = bpf_map__type(map);

		bpf_map__set_pin_path(map, NULL);
		if (type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_PERCPU_HASH ||
		    type == BPF_MAP_TYPE_LRU_HASH)
			bpf_map__set_map_flags(map, bpf_map__map_flags(map) | BPF_F_ZERO_SEED);
	}
}

/* Returns false if the kernel insists on a JIT that cannot compile the object. */
static bool load_object(struct runner *runner)
{
	const struct workload *workload = runner->workload;
	struct bpf_object *object = bpf_object__open(workload->file);
	int error;

	if (!object)
		err(1, "%s", workload->file);
	make_maps_private(object);
	if (workload->configure)
		workload->configure(object);
	error = bpf_object__load(object);
	if (error && error != -ENOTSUPP)
		errx(1, "the kernel refuses to load %s: %s", workload->name, strerror(-error));
	if (error) {
		bpf_object__close(object);
		return false;
	}
	if (workload->fill)
		workload->fill(object);

	runner->object = object;
	runner->program = workload->program ?
		bpf_object__find_program_by_name(object, workload->program) :
		bpf_object__next_program(object, NULL);
	if (!runner->program)
		errx(1, "%s lacks the program to run", workload->file);
	runner->subject = subject_of(runner->program);
	return true;
}

static bool load_stock(struct runner *runner, bool jit)
{
	if (kernel_jit_set(jit))
		return false;
	if (!(strstr(runner->workload->file, ".cbpf") ? load_classic : load_object)(runner))
		return false;
	runner->info = rejit_query(runner->subject);
	return true;
}

/* Returns the reason for a refusal, or an error with no code. */
static struct rejit_error accelerate(struct rejit_subject subject, enum engine engine)
{
	struct rejit_accelerate request = {
		.subject = subject,
		.tuning.flags = engine == ENGINE_INLINE ? 0 : REJIT_F_NO_INLINE_HASH,
	};

	if (rejit_ioctl(REJIT_IOC_ACCELERATE, &request) && !request.error.code)
		err(1, "accelerating");
	return request.error;
}

/* The other programs of an object are the ones that its tail calls reach. */
static void accelerate_runner(struct runner *runner)
{
	struct rejit_error error = accelerate(runner->subject, runner->engine);
	struct bpf_program *target;

	if (runner->object) {
		bpf_object__for_each_program(target, runner->object) {
			if (target != runner->program && !error.code)
				error = accelerate(subject_of(target), runner->engine);
		}
	}
	runner->info = rejit_query(runner->subject);
	runner->info.refusal = error;
}

/*
 * rejit starts from what the kernel's JIT was given, if there is one: that
 * leaves it more to do, as it must keep the JIT's entry points.
 */
static bool load_accelerated(struct runner *runner)
{
	if (!load_stock(runner, true) && !load_stock(runner, false))
		return false;
	accelerate_runner(runner);
	return true;
}

/* The module tests the kernel's hash tables when it first meets one, so ask afterwards. */
static bool load_inlined(struct runner *runner)
{
	struct rejit_status status;

	if (!load_accelerated(runner))
		return false;
	rejit_request(REJIT_IOC_STATUS, &status);
	if (status.inline_hash == REJIT_INLINE_HASH_ON)
		return true;
	if (status.inline_hash == REJIT_INLINE_HASH_DOUBTED)
		errx(1, "hash lookups are not inlined: %s", status.inline_hash_note);
	runner_unload(runner);
	return false;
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
		runner_unload(runner);
		return false;
	case ENGINE_REJIT:
		return load_accelerated(runner);
	case ENGINE_INLINE:
		return (workload->group == GROUP_REAL || workload->group == GROUP_HELPERS) &&
		       load_inlined(runner);
	default:
		return workload->native.run;
	}
}

/* The module lets go of a program soon after its owner does. */
void runner_unload(struct runner *runner)
{
	if (runner->object)
		bpf_object__close(runner->object);
	else if (runner->engine != ENGINE_NATIVE)
		close(runner->subject.fd);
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

static __u64 run_classic(struct rejit_subject subject, const struct packet *in, __u32 repeat,
			 struct outcome *out)
{
	struct rejit_run run = {
		.subject = subject,
		.data = (uintptr_t)in->data,
		.size = in->size,
		.repeat = repeat,
	};

	rejit_request(REJIT_IOC_RUN, &run);
	out->verdict = run.verdict;
	out->packet = *in;
	return run.duration_ns;
}

static __u64 run_ebpf(int fd, const struct packet *in, __u32 repeat, struct outcome *out)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = in->data, .data_size_in = in->size,
		    .data_out = out->packet.data, .data_size_out = PACKET_MAX, .repeat = repeat);

	if (bpf_prog_test_run_opts(fd, &run))
		err(1, "BPF_PROG_TEST_RUN");
	out->verdict = run.retval;
	out->packet.size = run.data_size_out;
	return (__u64)run.duration * repeat;
}

/* Returns the nanoseconds of all the runs, with those of the loop round them. */
__u64 runner_run(const struct runner *runner, __u32 repeat, struct outcome *outcome)
{
	struct packet packet = { };

	runner->workload->build(&packet);
	if (runner->engine == ENGINE_NATIVE)
		return run_native(runner->workload->native.run, &packet, repeat, outcome);
	if (runner->subject.kind == REJIT_KIND_SOCKET)
		return run_classic(runner->subject, &packet, repeat, outcome);
	return run_ebpf(runner->subject.fd, &packet, repeat, outcome);
}

/* Load a program that only returns, and that is run by the same loop as @like. */
void runner_load_empty(struct runner *empty, const struct runner *like)
{
	struct bpf_insn ebpf[] = { BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN() };
	struct sock_filter classic[] = { BPF_STMT(BPF_RET | BPF_K, 0) };
	static struct workload workload;

	workload = *like->workload;
	workload.native.run = native_constant;
	*empty = (struct runner){ .workload = &workload, .engine = like->engine };
	if (like->engine == ENGINE_NATIVE)
		return;

	/* Without the kernel's JIT, if that is possible, it has no trampolines to check for. */
	kernel_jit_set(false);
	if (like->object) {
		empty->subject.fd = bpf_prog_load(bpf_program__type(like->program), NULL, "GPL",
						  ebpf, 2, NULL);
		if (empty->subject.fd < 0)
			err(1, "loading an empty program");
	} else {
		empty->subject = attach_classic(classic, 1);
	}
	accelerate_runner(empty);
	if (empty->info.refusal.code)
		errx(1, "an empty program was refused: %s", empty->info.refusal.reason);
}

static void read_map(const struct bpf_map *map, FILE *stream)
{
	enum bpf_map_type type = bpf_map__type(map);
	size_t value_size = bpf_map__value_size(map);
	__u32 count = MAX_ENTRIES;
	void *keys, *values;
	__u64 next;

	if (type == BPF_MAP_TYPE_PERCPU_ARRAY || type == BPF_MAP_TYPE_PERCPU_HASH)
		value_size = ((value_size + 7) & ~7) * libbpf_num_possible_cpus();
	keys = calloc(count, bpf_map__key_size(map));
	values = calloc(count, value_size);
	if (!keys || !values)
		err(1, "calloc");
	if (bpf_map_lookup_batch(bpf_map__fd(map), NULL, &next, keys, values, &count, NULL) &&
	    errno != ENOENT)
		err(1, "reading map %s", bpf_map__name(map));
	fwrite(keys, bpf_map__key_size(map), count, stream);
	fwrite(values, value_size, count, stream);
	free(keys);
	free(values);
}

/* The caller frees outcome->maps. */
void runner_read_maps(const struct runner *runner, struct outcome *outcome)
{
	FILE *stream = open_memstream(&outcome->maps, &outcome->maps_size);
	struct bpf_map *map;

	if (!stream)
		err(1, "open_memstream");
	if (runner->object) {
		bpf_object__for_each_map(map, runner->object) {
			if (bpf_map__type(map) != BPF_MAP_TYPE_PROG_ARRAY &&
			    bpf_map__type(map) != BPF_MAP_TYPE_LPM_TRIE)
				read_map(map, stream);
		}
	}
	fclose(stream);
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
