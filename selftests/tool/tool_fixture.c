// SPDX-License-Identifier: GPL-2.0
/* Stands in for a user's loaders and traffic in the tests of the rejit command. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <bpf/libbpf.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/seccomp.h>

#include "lib/prog.h"

#define FILTER_FD	9
#define NOBODY		65534
#define LOOPBACK	1
#define LOW_WORD	(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0)

static int pin(char **argv)
{
	struct bpf_object *object = bpf_object__open(argv[0]);
	struct bpf_map *map;

	if (!object || bpf_object__load(object) || bpf_object__pin_programs(object, argv[1]))
		err(1, "%s", argv[0]);
	/* A program array is emptied once nobody in user space holds it. */
	bpf_object__for_each_map(map, object) {
		char path[256];

		snprintf(path, sizeof(path), "%s/%s", argv[1], bpf_map__name(map));
		if (!bpf_map__is_internal(map) && bpf_map__pin(map, path))
			err(1, "%s", path);
	}
	return 0;
}

/* Print a pinned program's verdict and whose code gave it, asking no question of the command. */
static int run(char **argv)
{
	int fd = bpf_obj_get(argv[0]);
	__u32 verdict;

	if (fd < 0 || prog_run(fd, NULL, &verdict))
		err(1, "%s", argv[0]);
	printf("%u %s\n", verdict, prog_is_translated(fd) ? "translated" : "stock");
	return 0;
}

static struct private_map open_map(const char *path)
{
	struct private_map map = { path, bpf_obj_get(path) };

	if (bpf_obj_get_info_by_fd(map.fd, &map.info, &(__u32){ sizeof(map.info) }))
		err(1, "%s", path);
	return map;
}

/* KEY is one or two words, with a comma. VALUE is a word, or the path of a pin. */
static int set(char **argv)
{
	struct private_map map = open_map(argv[0]);
	__u32 value = *argv[2] == '/' ? bpf_obj_get(argv[2]) : atoi(argv[2]), key[2] = {};

	if (sscanf(argv[1], "%u,%u", &key[0], &key[1]) < 1 ||
	    map_set(&map, key, &value, sizeof(value)))
		err(1, "%s", argv[0]);
	return 0;
}

/* Give each key below COUNT a value that is greater by one. */
static int fill(char **argv)
{
	struct private_map map = open_map(argv[0]);

	for (__u32 key = 0; key < atoi(argv[1]); key++) {
		if (map_set(&map, &key, &(__u32){ key + 1 }, sizeof(key)))
			err(1, "%s", argv[0]);
	}
	return 0;
}

static int get(char **argv)
{
	__u32 key = atoi(argv[1]), value;

	if (bpf_map_lookup_elem(open_map(argv[0]).fd, &key, &value))
		err(1, "%s", argv[0]);
	return printf("%u\n", value) < 0;
}

static int freeze(char **argv)
{
	if (bpf_map_freeze(open_map(argv[0]).fd))
		err(1, "%s", argv[0]);
	return 0;
}

static int tag(char **argv)
{
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);

	if (bpf_obj_get_info_by_fd(bpf_obj_get(argv[0]), &info, &size))
		err(1, "%s", argv[0]);
	for (int i = 0; i < BPF_TAG_SIZE; i++)
		printf("%02x", info.tag[i]);
	return 0;
}

static int filter_option = SO_ATTACH_FILTER;

/* Each call attaches another filter. None passes IPv4. */
static void attach_filter(int signal)
{
	static __u32 ethertype = 0x0900;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 12),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ethertype++, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0xffff),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	if (setsockopt(FILTER_FD, SOL_SOCKET, filter_option, &filter, sizeof(filter)))
		_exit(1);
}

/* Print the PID of a child that carries on, and end. */
static void detach(void)
{
	pid_t pid = fork();

	if (pid)
		exit(pid < 0 || printf("%d\n", pid) < 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(3600);
}

/*
 * Print the PID of a process that holds one socket with a filter, FILTER_FD, and one
 * without. KIND is "unix", "reuseport" or "packet", or "bare" for a packet socket that has
 * no filter yet. Only "live", a packet socket on lo, ever has anything to filter.
 * SIGUSR1 gives FILTER_FD a new filter.
 */
static int hold(char **argv)
{
	struct sockaddr_ll lo = { AF_PACKET, htons(ETH_P_IP), LOOPBACK };
	bool live = !strcmp(argv[0], "live"), reuseport = !strcmp(argv[0], "reuseport");
	int family = reuseport ? AF_INET : strcmp(argv[0], "unix") ? AF_PACKET : AF_UNIX;
	int fd = socket(family, live ? SOCK_RAW : SOCK_DGRAM, 0), on = 1;

	if (fd < 0 || dup2(fd, FILTER_FD) < 0 || socket(family, SOCK_DGRAM, 0) < 0 ||
	    (live && bind(fd, (struct sockaddr *)&lo, sizeof(lo))) ||
	    (reuseport && setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof(on))))
		err(1, "socket");
	close(fd);
	if (reuseport)
		filter_option = SO_ATTACH_REUSEPORT_CBPF;
	if (strcmp(argv[0], "bare"))
		attach_filter(0);
	signal(SIGUSR1, attach_filter);
	detach();
	for (;;)
		pause();
}

/*
 * Print the PID of a process that keeps a program, named on_HOOK, on that hook: "tcx",
 * "sk_lookup" or "socket". The first is newer than the headers.
 */
static int hook(char **argv)
{
	const struct bpf_insn insns[] = { BPF_MOV64_IMM(BPF_REG_0, 1), BPF_EXIT_INSN() };
	struct bpf_prog_load_opts options = { .sz = sizeof(options) };
	enum bpf_prog_type type = BPF_PROG_TYPE_SOCKET_FILTER;
	struct {
		__u32 program, target, attach_type, flags;
	} link = {};
	char name[BPF_OBJ_NAME_LEN];

	if (!strcmp(argv[0], "tcx")) {
		type = BPF_PROG_TYPE_SCHED_CLS;
		link = (typeof(link)){ .target = LOOPBACK, .attach_type = 47 };
	} else if (!strcmp(argv[0], "sk_lookup")) {
		type = BPF_PROG_TYPE_SK_LOOKUP;
		link.target = open("/proc/self/ns/net", O_RDONLY);
		link.attach_type = BPF_SK_LOOKUP;
	}
	snprintf(name, sizeof(name), "on_%s", argv[0]);
	options.expected_attach_type = link.attach_type;
	link.program = bpf_prog_load(type, name, "GPL", insns, 2, &options);
	if (link.attach_type ? syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link)) < 0 :
	    setsockopt(socket(AF_PACKET, SOCK_RAW, 0), SOL_SOCKET, SO_ATTACH_BPF, &link.program,
		       sizeof(link.program)))
		err(1, "%s", argv[0]);
	detach();
	return pause();
}

/* Print the PID of a process that sends itself COUNT datagrams every few milliseconds. */
static int traffic(char **argv)
{
	struct sockaddr_in self = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(self);

	if (bind(fd, (struct sockaddr *)&self, size) ||
	    getsockname(fd, (struct sockaddr *)&self, &size) ||
	    connect(fd, (struct sockaddr *)&self, size))
		err(1, "socket");
	detach();
	for (;; usleep(2000)) {
		for (int left = atoi(argv[0]); left; left--)
			send(fd, &self, size, 0);
	}
}

/* Print the nanoseconds of one test run of a pinned program, which takes no statistics. */
static int cost(char **argv)
{
	static const __u8 frame[64];
	struct test_run run = { frame, sizeof(frame), .repeat = 10000 };

	if (test_run(prog_subject(bpf_obj_get(argv[0])), &run))
		err(1, "%s", argv[0]);
	return printf("%llu\n", run.ns / run.repeat) < 0;
}

/* Print the PID of a process that runs a pinned program all the time. */
static int spin(char **argv)
{
	static const __u8 frame[64];
	struct test_run run = { frame, sizeof(frame), .repeat = 1000 };
	int fd = bpf_obj_get(argv[0]);

	if (fd < 0)
		err(1, "%s", argv[0]);
	detach();
	while (!test_run(prog_subject(fd), &run))
		run.out_size = 0;
	return 1;
}

/* Pin a program whose code is too long for the arena's built-in part. */
static int pin_long(char **argv)
{
	static struct bpf_insn insns[26000];
	const size_t count = sizeof(insns) / sizeof(*insns);

	insns[0] = BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_1, offsetof(struct __sk_buff, len));
	for (size_t i = 1; i < count - 1; i++)
		insns[i] = BPF_ALU64_IMM(i % 2 ? BPF_MUL : BPF_XOR, BPF_REG_0, 0x92345671 + 2 * i);
	insns[count - 1] = BPF_EXIT_INSN();
	if (bpf_obj_pin(prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, count), argv[0]))
		err(1, "%s", argv[0]);
	return 0;
}

/* Run a command that is killed if it opens a map, or takes a descriptor from another process. */
static int no_borrowing(char **argv)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_getfd, 4, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_bpf, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + LOW_WORD),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, BPF_MAP_GET_FD_BY_ID, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(1, "seccomp");
	execvp(argv[0], argv);
	err(1, "%s", argv[0]);
}

/* Run a command whose output goes to a pipe that is full, and that nobody reads. */
static int blocked(char **argv)
{
	int ends[2];

	if (pipe(ends) || fcntl(ends[1], F_SETFL, O_NONBLOCK))
		err(1, "pipe");
	while (write(ends[1], ends, sizeof(ends)) > 0)
		;
	fcntl(ends[1], F_SETFL, 0);
	dup2(ends[1], STDOUT_FILENO);
	dup2(ends[1], STDERR_FILENO);
	execvp(argv[0], argv);
	return 1;
}

/* Run a command on a terminal, and print what it shows there. */
static int on_terminal(char **argv)
{
	int terminal, status;
	pid_t pid = forkpty(&terminal, NULL, NULL, NULL);
	char byte;

	if (pid < 0)
		err(1, "forkpty");
	if (!pid) {
		execvp(argv[0], argv);
		err(1, "%s", argv[0]);
	}
	while (read(terminal, &byte, 1) > 0)
		putchar(byte);
	return wait(&status) < 0 || status;
}

static int as_nobody(char **argv)
{
	if (setgid(NOBODY) || setuid(NOBODY))
		err(1, "setuid");
	execvp(argv[0], argv);
	err(1, "%s", argv[0]);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		const char *operands;
		int nr_operands;
		int (*run)(char **argv);
	} modes[] = {
		{ "pin",		"OBJECT DIR",	2, pin },
		{ "pin-long",		"PIN",		1, pin_long },
		{ "run",		"PIN",		1, run },
		{ "set",		"PIN KEY VALUE", 3, set },
		{ "fill",		"PIN COUNT",	2, fill },
		{ "get",		"PIN KEY",	2, get },
		{ "freeze",		"PIN",		1, freeze },
		{ "tag",		"PIN",		1, tag },
		{ "cost",		"PIN",		1, cost },
		{ "spin",		"PIN",		1, spin },
		{ "hold",		"KIND",		1, hold },
		{ "hook",		"HOOK",		1, hook },
		{ "traffic",		"COUNT",	1, traffic },
		{ "as-nobody",		"COMMAND...",	1, as_nobody },
		{ "no-borrowing",	"COMMAND...",	1, no_borrowing },
		{ "blocked",		"COMMAND...",	1, blocked },
		{ "on-terminal",	"COMMAND...",	1, on_terminal },
	}, *end = modes + sizeof(modes) / sizeof(*modes), *mode;

	for (mode = modes; mode < end; mode++) {
		if (argc >= 2 + mode->nr_operands && !strcmp(argv[1], mode->name))
			return mode->run(argv + 2);
	}
	for (mode = modes; mode < end; mode++)
		warnx("usage: %s %s", mode->name, mode->operands);
	return 2;
}
