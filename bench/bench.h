/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <stdio.h>
#include <bpf/libbpf.h>

#include "filters/native.h"
#include "lib/prog.h"

/* No workload writes further into a map than this. */
#define MAX_ENTRIES	1024
/* Interrupts only ever add to a count, so the least of a few samples has none. */
#define NR_SAMPLES	15

/* Means are taken within a group. */
enum group {
	GROUP_NONE,
	GROUP_HELPER_FREE,
	GROUP_REAL,
	GROUP_CLASSIC,
	GROUP_LISTS,
	GROUP_HELPERS,
	GROUP_DEPLOYED,
	GROUP_GENERATED,
	NR_GROUPS,
};

enum engine {
	ENGINE_INTERPRETER,
	ENGINE_JIT,
	ENGINE_REJIT,		/* with the default settings */
	ENGINE_CALLS,		/* rejit with lookups left as calls; only for programs with maps */
	ENGINE_NATIVE,
	NR_ENGINES,
};

/**
 * struct workload - a filter, and a packet that takes its long path
 * @name: for the command line and the report
 * @group: see &enum group
 * @file: a BPF object, or NAME.cbpf: a classic filter as "tcpdump -ddd" prints it
 * @program: the one to run; NULL for the object's first
 * @native: the same source compiled for this machine, or all NULL
 * @configure: sets the object's constants before it is loaded; may be NULL
 * @fill: fills its maps afterwards; may be NULL
 * @build: makes the packet
 * @verdict: what the long path returns
 * @rewrites: the long path changes the packet, so it can run only once on a copy
 */
struct workload {
	const char *name;
	enum group group;
	const char *file;
	const char *program;
	struct native_filter native;
	void (*configure)(struct bpf_object *object);
	void (*fill)(struct instance *instance);
	void (*build)(struct packet *packet);
	__u32 verdict;
	bool rewrites;
};

/* Ends with an entry that has no name. */
extern const struct workload workloads[];

/* A workload, loaded for one engine. @program is NULL unless it is eBPF. */
struct runner {
	const struct workload *workload;
	enum engine engine;
	struct instance instance;
	struct bpf_program *program;
	struct rejit_info info;
};

/* What one run leaves behind, but for the maps. */
struct outcome {
	__u32 verdict;
	struct packet packet;
};

/**
 * struct translation - what rejit made of a program, and what that took
 * @bytes: of the code
 * @time: in nanoseconds
 * @peak_memory: in bytes
 */
struct translation {
	__u32 bytes;
	__u64 time;
	__u64 peak_memory;
};

/**
 * struct result - the figures of a workload; times are in nanoseconds
 * @workload: which one
 * @failure: why the figures are not to be trusted; empty if they are
 * @declined: the kernel has no interpreter, and its JIT cannot compile the workload
 * @cost: of a packet, from entry to return; 0 where there is no such engine, and NaN where
 *	  the clock could not tell it from noise
 * @spread: on a real clock, how far the true cost may lie to either side of @cost
 * @jit_bytes: size of the kernel's code, or 0
 * @nr_insns: BPF instructions after verification
 * @load: time to load and verify an eBPF program, or 0
 * @translation: for %ENGINE_REJIT
 * @calls: for %ENGINE_CALLS, or all 0
 */
struct result {
	const struct workload *workload;
	char failure[192];
	bool declined;
	double cost[NR_ENGINES];
	double spread[NR_ENGINES];
	__u32 jit_bytes;
	__u32 nr_insns;
	__u64 load;
	struct translation translation;
	struct translation calls;
};

struct report {
	struct rejit_status status;
	bool counted;		/* a nanosecond is an instruction */
	struct result *results;
	unsigned int nr_results;
};

extern const char *const engine_names[NR_ENGINES];

static inline bool is_rejit(enum engine engine)
{
	return engine == ENGINE_REJIT || engine == ENGINE_CALLS;
}

/* workloads.c; these write to the map @name, or exit. */
void set_entry(const struct instance *instance, const char *name, const void *key,
	       const void *value, size_t size);
void set_word(const struct instance *instance, const char *name, __u32 index, __u32 value);
void set_tail_calls(const struct instance *instance, const char *name, const char *format);

/* deployed.c */
void fill_pipeline(struct instance *instance);
void fill_balancer(struct instance *instance);
void fill_firewall(struct instance *instance);

/* runner.c; these exit on errors that are no fault of rejit's. */
__u64 now(void);
int swap_setting(const char *path, int value);
void rejit_request(unsigned long request, void *argument);
struct rejit_info rejit_query(struct rejit_subject subject);
bool runner_load(struct runner *runner, const struct workload *workload, enum engine engine);
void runner_load_empty(struct runner *empty, const struct runner *like);
__u64 runner_run(const struct runner *runner, __u32 repeat, struct outcome *outcome);
__u64 runner_load_time(const struct runner *runner);

/* timing.c */
struct timing {
	double cost;
	double spread;
};

/* What a run of @runner takes on a real clock, beyond one of @empty. See &struct result. */
struct timing time_against(const struct runner *runner, const struct runner *empty);

/* measure.c */
enum method {
	METHOD_CHECK,		/* compare the outputs, and measure nothing */
	METHOD_COUNT,		/* the clock counts instructions */
	METHOD_TIME,
};

/* @quick runs the interpreter only where there is no JIT to compare with. */
void measure(const struct workload *workload, enum method method, bool quick,
	     struct result *result);

/* path.c; this sets only the costs, which are those of the whole path. */
void measure_path(const struct workload *workload, struct result *result);

/* inspect.c; these run the shell command @command, unless NULL, for each of rejit's programs. */
void inspect(const struct workload *workload, const char *command);
void run_for_trace(const struct report *report, const char *command);

/* report.c */
void report_table(const struct report *report);
void report_path(const struct report *report);
void report_tap(const struct report *report);
void report_json(const struct report *report, FILE *file);

#endif /* BENCH_H */
