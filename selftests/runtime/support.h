/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the runtime share. Errors are negative errnos. */
#ifndef SELFTESTS_SUPPORT_H
#define SELFTESTS_SUPPORT_H

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <bpf/libbpf.h>

#include "lib/prog.h"
#include "tools/instance/instance.h"

#define PARAMETER(name)	"/sys/module/rejit/parameters/" name

/* How long to wait for an event that must come, such as the release of a closed program. */
#define RELEASE_MS	20000

#define WITHIN(timeout_ms, condition) ({				\
	unsigned long long deadline_ = now_ms() + (timeout_ms);		\
	bool holds_;							\
									\
	while (!(holds_ = (condition)) && now_ms() < deadline_)		\
		usleep(10000);						\
	holds_;								\
})
#define EVENTUALLY(condition)	WITHIN(RELEASE_MS, condition)

#define NEED(missing) do {					\
	const char *why = missing;				\
								\
	if (why)						\
		SKIP(return, "%s", why);			\
} while (0)

/* Runs a fixture's tests on programs loaded for each of the kernel's engines. */
#define ON_BOTH_ENGINES(fixture)						\
	FIXTURE_VARIANT(fixture) { bool jit; };					\
	FIXTURE_VARIANT_ADD(fixture, interpreter) { false };			\
	FIXTURE_VARIANT_ADD(fixture, jit) { true }

#define ASSERT_OK(result)	ASSERT_LE(0, result) TH_LOG("%s", prog_error())
#define ASSERT_REFUSED(fd, flags, err, words) do {				\
	ASSERT_EQ(-(err), prog_accelerate(fd, flags)) TH_LOG("%s", prog_error());	\
	ASSERT_NE(NULL, strstr(prog_error(), words)) TH_LOG("%s", prog_error());	\
	ASSERT_FALSE(prog_is_translated(fd));					\
} while (0)

#define LOAD(type, ...) ({							\
	const struct bpf_insn insns_[] = { __VA_ARGS__ };			\
	prog_load(type, insns_, sizeof(insns_) / sizeof(*insns_));		\
})

#define CALL(helper)	BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define TAIL_CALL(array, slot)	\
	BPF_LD_MAP_FD(BPF_REG_2, array), BPF_MOV64_IMM(BPF_REG_3, slot), CALL(tail_call)
#define RETURN(value)	BPF_MOV64_IMM(BPF_REG_0, value), BPF_EXIT_INSN()

/* Stock engines share one frame along a chain of tail calls, so its root asks for all of it. */
#define WHOLE_FRAME	BPF_ST_MEM(BPF_DW, BPF_REG_10, -512, 0)

/* Each returns NULL, or the reason for a SKIP. The first also chooses the engine. */
const char *engine_missing(bool jit);
const char *second_cpu_missing(void);
const char *idle_module_missing(void);
const char *percpu_offset_missing(void);

struct rejit_status module_status(void);
/* The pieces of memory that the module holds, or -1 if it has no test hooks. */
int module_allocations(void);
struct rejit_info prog_info(int fd);
bool prog_id_exists(__u32 id);
/* Of the code that the kernel's JIT made, or 0. */
__u64 stock_address(int prog);
/* Waits for the module to hold no program, code or memory. */
bool module_becomes_idle(unsigned int timeout_ms);

/* Returns the size, and in @output, unless that is NULL, a NUL-terminated copy to free(). */
int prog_dump(int fd, __u32 flags, enum rejit_dump_format format, char **output);
/* The text of "rejit report" with @options, until the next call. Ends the test on failure. */
const char *report_of(int prog, const char *options);

/* The result of one run on zeros, or -1. */
long long verdict_of(int fd);
/* Copies the kernel's own code for a program, and returns its whole size. */
int read_stock_code(int prog, void *code, __u32 room);
int prog_repeat(int fd, unsigned int count);

/* Profiles runs of @fd, and returns how many samples hit the translation of @observed. */
int samples_in(int fd, int observed);

/* An array with one value of @size bytes, which is mapped at @value. */
int shared_value(size_t size, void *value);

/* Opens runtime_NAME.o, with @program alone, unless that is NULL, set to be loaded. */
struct bpf_object *object_open(const char *name, const char *program);
/* Keeps the verifier quiet: a kernel may well lack a feature. */
int object_load(struct bpf_object *object);
int object_prog(struct bpf_object *object, const char *name);

/* A relative @path starts at the descriptor @folder. */
int write_file(int folder, const char *path, const char *value);
/* Makes a cgroup, for the caller to remove from @path, and returns a descriptor of it. */
int private_cgroup(char path[PATH_MAX]);

/* Writes a file of /proc or /sys. All that were changed are put back by the second. */
int setting_change(const char *path, const char *value);
void settings_restore(void);
/* Such a setting: the module's @nth allocation from now on fails. */
int fail_allocation(unsigned int nth);

/* Moves the calling thread to the first (0) or second (1) of the CPUs that it began with. */
int move_to_cpu(int which);
/* Runs @job on two CPUs at once, with 0 and 1, and returns the sum of the results. */
long on_two_cpus(long (*job)(void *data, int which), void *data);

/* Makes @mask the effective capabilities; ~0 is all that are permitted. */
int set_capabilities(__u64 mask);

/* Enters a new network namespace, whose only device is a working loopback. */
int private_network(void);
/*
 * A socket bound to a free port of the loopback address, whose reads give up after a while.
 * Two with @reuseport may be given the same port, and then take each other's packets.
 */
int bound_socket(int type, bool reuseport);
int connect_to(int fd, int server);
/* A classic filter that drops a UDP datagram whose first byte is @byte. */
int attach_classic(int fd, __u8 byte);

/* Counts the lines of a file that hold @words. */
unsigned int count_lines(const char *path, const char *words);

/* Loads the module from @path, and waits for its device. */
int module_load(const char *path, const char *parameters);
int module_unload(void);

unsigned long long now_ms(void);

#endif /* SELFTESTS_SUPPORT_H */
