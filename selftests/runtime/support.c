// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <mntent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/perf_event.h>

#include "support.h"

#define SAMPLE_PERIOD_NS	1000000
#define SAMPLE_PAGES		16
#define NR_SAMPLES		500
#define PATIENCE_MS		20000
#define MAX_SETTINGS		8

static struct {
	const char *path;
	char value[32];
} changed[MAX_SETTINGS];
static unsigned int nr_changed;
static cpu_set_t first_cpus;

unsigned long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

const char *engine_missing(bool jit)
{
	const char *missing = rejit_missing();

	if (!missing && kernel_jit_set(jit))
		return jit ? "this kernel has no JIT" : "this kernel has no interpreter";
	return missing;
}

const char *percpu_offset_missing(void)
{
#ifdef __arm__
	struct utsname system;

	uname(&system);
	if (!strstr(system.version, "SMP") || !strncmp(system.machine, "armv6", 5))
		return "this kernel keeps no per-CPU offset in a register";
#endif
	return NULL;
}

const char *second_cpu_missing(void)
{
	return CPU_COUNT(&first_cpus) < 2 ? "there is only one CPU" : NULL;
}

int module_allocations(void)
{
	FILE *file = fopen(PARAMETER("nr_allocations"), "re");
	int count;

	if (!file || fscanf(file, "%d", &count) != 1)
		count = -1;
	if (file)
		fclose(file);
	return count;
}

const char *idle_module_missing(void)
{
	const char *missing = rejit_missing();

	if (!missing && module_allocations() < 0)
		missing = "the module is built without CONFIG_REJIT_TEST_HOOKS";
	if (missing || module_becomes_idle(RELEASE_MS / 2))
		return missing;
	if (!module_status().nr_accelerated)
		errx(1, "the module has leaked memory or code");
	return "other programs are accelerated";
}

struct rejit_status module_status(void)
{
	struct rejit_status status = { };

	rejit_ioctl(REJIT_IOC_STATUS, &status);
	return status;
}

struct rejit_info prog_info(int fd)
{
	struct rejit_query query = { .subject = prog_subject(fd) };

	rejit_ioctl(REJIT_IOC_QUERY, &query);
	return query.info;
}

/* Taking a descriptor would keep the program alive. */
bool prog_id_exists(__u32 id)
{
	__u32 next;

	return !bpf_prog_get_next_id(id - 1, &next) && next == id;
}

__u64 stock_address(int prog)
{
	__u64 address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (unsigned long)&address };
	__u32 size = sizeof(info);

	bpf_obj_get_info_by_fd(prog, &info, &size);
	return address;
}

static bool is_idle(struct rejit_status status)
{
	return status.interface && !status.nr_accelerated && !status.arena_used &&
	       !module_allocations();
}

bool module_becomes_idle(unsigned int timeout_ms)
{
	return WITHIN(timeout_ms, is_idle(module_status()));
}

int prog_dump(int fd, __u32 flags, enum rejit_dump_format format, char **output)
{
	struct rejit_dump dump = {
		.subject = prog_subject(fd), .tuning.flags = flags, .format = format,
	};
	int err = rejit_ioctl(REJIT_IOC_DUMP, &dump);

	if (!err && output) {
		*output = calloc(1, dump.size + 1);
		dump.buffer = (unsigned long)*output;
		err = rejit_ioctl(REJIT_IOC_DUMP, &dump);
	}
	return err ?: dump.size;
}

const char *report_of(int prog, const char *options)
{
	static char *text;
	static size_t size;
	char command[64];
	FILE *pipe;

	snprintf(command, sizeof(command), "rejit report id %u --output - %s", prog_info(prog).id,
		 options);
	pipe = popen(command, "r");
	if (!pipe || getdelim(&text, &size, '\0', pipe) < 0 || pclose(pipe))
		errx(1, "%s failed", command);
	return text;
}

long long verdict_of(int fd)
{
	__u32 verdict;

	return prog_run(fd, NULL, &verdict) ? -1 : (long long)verdict;
}

int read_stock_code(int prog, void *code, __u32 room)
{
	struct bpf_prog_info info = {
		.jited_prog_insns = (unsigned long)code, .jited_prog_len = room,
	};
	__u32 size = sizeof(info);

	return bpf_obj_get_info_by_fd(prog, &info, &size) ?: info.jited_prog_len;
}

int prog_repeat(int fd, unsigned int count)
{
	char zeros[64] = { };
	struct test_run run = { .frame = zeros, .size = sizeof(zeros), .repeat = count };

	return test_run(prog_subject(fd), &run);
}

/* The ring is never read from, so it does not wrap. */
static int count_samples(const struct perf_event_mmap_page *ring, __u64 start, __u64 size)
{
	const char *next = (const char *)ring + ring->data_offset, *end = next + ring->data_head;
	int count = 0;

	while (next < end) {
		const struct {
			struct perf_event_header header;
			__u64 ip;
		} *record = (const void *)next;

		count += record->header.type == PERF_RECORD_SAMPLE && record->ip - start < size;
		next += record->header.size;
	}
	return count;
}

int samples_in(int fd, int observed)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = SAMPLE_PERIOD_NS, .sample_type = PERF_SAMPLE_IP,
	};
	size_t size = (SAMPLE_PAGES + 1) * getpagesize();
	struct rejit_info code = prog_info(observed);
	unsigned long long deadline = now_ms() + PATIENCE_MS;
	int event, result = 0;
	void *ring;

	event = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (event < 0)
		return -errno;
	ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
	if (ring == MAP_FAILED)
		result = -errno;
	/* An emulator that is short of time takes far fewer samples than one in each period. */
	while (!result && count_samples(ring, 0, ~0ULL) < NR_SAMPLES)
		result = now_ms() < deadline ? prog_repeat(fd, 1000) : -ETIME;
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	result = result ?: count_samples(ring, code.address, code.size);
	munmap(ring, size);
	close(event);
	return result;
}

int shared_value(size_t size, void *value)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_MMAPABLE);
	int map = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(__u32), size, 1, &opts);
	void *mapping;

	if (map < 0)
		return map;
	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, map, 0);
	memcpy(value, &mapping, sizeof(mapping));
	return mapping == MAP_FAILED ? -errno : map;
}

struct bpf_object *object_open(const char *name, const char *program)
{
	char self[PATH_MAX] = "", path[PATH_MAX];
	struct bpf_object *object;
	struct bpf_program *prog;

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		return NULL;
	snprintf(path, sizeof(path), "%s/runtime_%s.o", dirname(self), name);
	object = bpf_object__open(path);
	if (object && program)
		bpf_object__for_each_program(prog, object)
			bpf_program__set_autoload(prog, !strcmp(bpf_program__name(prog), program));
	return object;
}

int object_load(struct bpf_object *object)
{
	if (!getenv("VERBOSE"))
		libbpf_set_print(NULL);
	return bpf_object__load(object);
}

int object_prog(struct bpf_object *object, const char *name)
{
	return bpf_program__fd(bpf_object__find_program_by_name(object, name));
}

int write_file(int folder, const char *path, const char *value)
{
	int fd = openat(folder, path, O_WRONLY), err;

	if (fd < 0)
		return -errno;
	err = write(fd, value, strlen(value)) < 0 ? -errno : 0;
	close(fd);
	return err;
}

int private_cgroup(char path[PATH_MAX])
{
	FILE *mounts = setmntent("/proc/mounts", "r");
	struct mntent *mount;

	do {
		mount = getmntent(mounts);
	} while (mount && strcmp(mount->mnt_type, "cgroup2"));
	if (!mount)
		return -ENOENT;
	snprintf(path, PATH_MAX, "%s/rejit-%d", mount->mnt_dir, getpid());
	endmntent(mounts);
	return mkdir(path, 0700) ? -errno : open(path, O_RDONLY);
}

static int remember_setting(const char *path)
{
	int fd, length;

	for (unsigned int i = 0; i < nr_changed; i++)
		if (!strcmp(changed[i].path, path))
			return 0;
	if (nr_changed == MAX_SETTINGS)
		return -ENOSPC;
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return -errno;
	length = read(fd, changed[nr_changed].value, sizeof(changed->value) - 1);
	close(fd);
	if (length < 0)
		return -EIO;
	changed[nr_changed].value[length] = '\0';
	changed[nr_changed++].path = path;
	return 0;
}

int setting_change(const char *path, const char *value)
{
	return remember_setting(path) ?: write_file(AT_FDCWD, path, value);
}

int fail_allocation(unsigned int nth)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", nth);
	return setting_change(PARAMETER("fail_nth"), text);
}

void settings_restore(void)
{
	for (; nr_changed; nr_changed--)
		write_file(AT_FDCWD, changed[nr_changed - 1].path, changed[nr_changed - 1].value);
}

static void __attribute__((constructor)) note_cpus(void)
{
	sched_getaffinity(0, sizeof(first_cpus), &first_cpus);
}

int move_to_cpu(int which)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &first_cpus) && !which--)
			CPU_SET(cpu, &one);
	return sched_setaffinity(0, sizeof(one), &one) ? -errno : 0;
}

struct half {
	long (*job)(void *data, int which);
	void *data;
	int which;
	pthread_barrier_t *start;
};

static void *run_half(void *argument)
{
	const struct half *half = argument;
	long err = move_to_cpu(half->which);

	pthread_barrier_wait(half->start);
	return (void *)(err ?: half->job(half->data, half->which));
}

long on_two_cpus(long (*job)(void *data, int which), void *data)
{
	pthread_barrier_t start;
	struct half halves[] = { { job, data, 0, &start }, { job, data, 1, &start } };
	void *first, *second;
	pthread_t thread;
	int err;

	pthread_barrier_init(&start, NULL, 2);
	err = pthread_create(&thread, NULL, run_half, &halves[1]);
	if (err)
		return -err;
	first = run_half(&halves[0]);
	pthread_join(thread, &second);
	return (long)first + (long)second;
}

int set_capabilities(__u64 mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	if (syscall(SYS_capget, &header, sets))
		return -errno;
	sets[0].effective = sets[0].permitted & mask;
	sets[1].effective = sets[1].permitted & (mask >> 32);
	return syscall(SYS_capset, &header, sets) ? -errno : 0;
}

int private_network(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd, err;

	if (unshare(CLONE_NEWNET))
		return -errno;
	fd = socket(AF_INET, SOCK_DGRAM, 0);
	err = ioctl(fd, SIOCSIFFLAGS, &request) ? -errno : 0;
	close(fd);
	return err;
}

int bound_socket(int type, bool reuseport)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	struct timeval patience = { .tv_sec = 20 };
	int fd = socket(AF_INET, type, 0), on = reuseport;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return -errno;
	return fd;
}

int connect_to(int fd, int server)
{
	struct sockaddr_in address;
	socklen_t size = sizeof(address);

	if (getsockname(server, (struct sockaddr *)&address, &size) ||
	    connect(fd, (struct sockaddr *)&address, size))
		return -errno;
	return 0;
}

int attach_classic(int fd, __u8 byte)
{
	struct sock_filter insns[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 8),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, byte, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, ~0U),
	};
	struct sock_fprog filter = { sizeof(insns) / sizeof(*insns), insns };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) ? -errno : 0;
}

unsigned int count_lines(const char *path, const char *words)
{
	FILE *file = fopen(path, "r");
	unsigned int count = 0;
	char line[256];

	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file))
		count += !!strstr(line, words);
	fclose(file);
	return count;
}

int module_load(const char *path, const char *parameters)
{
	int file = open(path, O_RDONLY);
	int err = file < 0 || syscall(SYS_finit_module, file, parameters, 0) ? -errno : 0;

	close(file);
	/* Something else may have to make the device's node. */
	return err ?: EVENTUALLY(!access(REJIT_DEVICE, F_OK)) ? 0 : -ENODEV;
}

int module_unload(void)
{
	return syscall(SYS_delete_module, "rejit", O_NONBLOCK) ? -errno : 0;
}
