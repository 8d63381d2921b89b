// SPDX-License-Identifier: GPL-2.0
/* Stands in for a user's loaders and captures in the tests of the rejit command. */
#include <byteswap.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <bpf/libbpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "lib/prog.h"

#define FILTER_FD	9
#define NOBODY		65534

#define LINK_ETHERNET	1
#define LINK_COOKED	113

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

/* Each call attaches another filter. */
static void attach_filter(int signal)
{
	static __u32 ethertype = 0x0800;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 12),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ethertype++, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0xffff),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	if (setsockopt(FILTER_FD, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)))
		_exit(1);
}

/*
 * Print the PID of a process that holds one socket with a filter, FILTER_FD, and one
 * without. KIND is "unix" or "packet", or "bare" for a packet socket that has no filter
 * yet. None ever receives anything. SIGUSR1 gives FILTER_FD a new filter.
 */
static int hold(char **argv)
{
	int family = strcmp(argv[0], "unix") ? AF_PACKET : AF_UNIX;
	int fd = socket(family, SOCK_DGRAM, 0);
	pid_t pid;

	if (fd < 0 || dup2(fd, FILTER_FD) < 0 || socket(family, SOCK_DGRAM, 0) < 0)
		err(1, "socket");
	close(fd);
	if (strcmp(argv[0], "bare"))
		attach_filter(0);
	signal(SIGUSR1, attach_filter);
	pid = fork();
	if (pid)
		return pid < 0 || printf("%d\n", pid) < 0;
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	for (unsigned int left = 600; left;)
		left = sleep(left);
	return 0;
}

/* Run a command that is killed if it takes a descriptor from another process, or tries to. */
static int no_borrowing(char **argv)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_getfd, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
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

static int as_nobody(char **argv)
{
	if (setgid(NOBODY) || setuid(NOBODY))
		err(1, "setuid");
	execvp(argv[0], argv);
	err(1, "%s", argv[0]);
}

static bool swapped;

static void put_word(__u32 word)
{
	word = swapped ? bswap_32(word) : word;
	fwrite(&word, sizeof(word), 1, stdout);
}

static void put_halves(__u16 first, __u16 second)
{
	__u16 halves[] = { swapped ? bswap_16(first) : first, swapped ? bswap_16(second) : second };

	fwrite(halves, sizeof(halves), 1, stdout);
}

#define put_words(...) do {								\
	const __u32 words[] = { __VA_ARGS__ };						\
											\
	for (size_t w = 0; w < sizeof(words) / sizeof(*words); w++)			\
		put_word(words[w]);							\
} while (0)

static void put_file_header(bool pcapng, __u16 link_type)
{
	if (pcapng) {
		put_words(0x0a0d0d0a, 28, 0x1a2b3c4d);
		put_halves(1, 0);
		put_words(~0U, ~0U, 28);
		put_words(1, 20);
		put_halves(link_type, 0);
		put_words(0xffff, 20);
	} else {
		put_word(0xa1b2c3d4);
		put_halves(2, 4);
		put_words(0, 0, 0xffff, link_type);
	}
}

/* TCP over IPv4 from one of four hosts, to port 22, 23 or 24, with its @number as its ID. */
static void put_packet(bool pcapng, unsigned int number, __u32 size, __u32 wire_size)
{
	__u8 frame[64] = { [12] = 0x08, [14] = 0x45, [17] = 50, [22] = 64, [23] = 6, [46] = 0x50 };

	frame[18] = number >> 8;
	frame[19] = number;
	frame[29] = number % 4;
	frame[37] = 22 + number % 3;

	if (pcapng)
		put_words(6, 32 + size, 0);
	put_words(0, number, size, wire_size);
	fwrite(frame, size, 1, stdout);
	if (pcapng)
		put_word(32 + size);
}

/* STYLE has any of the words pcapng, swapped, cooked, snapped and runts (one in ten is). */
static int capture(char **argv)
{
	bool pcapng = strstr(argv[0], "pcapng"), runts = strstr(argv[0], "runts");
	__u32 missing = strstr(argv[0], "snapped") ? 1000 : 0;
	unsigned int count = atoi(argv[1]);

	swapped = strstr(argv[0], "swapped");
	put_file_header(pcapng, strstr(argv[0], "cooked") ? LINK_COOKED : LINK_ETHERNET);
	for (unsigned int number = 1; number <= count; number++) {
		__u32 size = runts && number % 10 == 0 ? 8 : 64;

		put_packet(pcapng, number, size, size + missing);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "pin"))
		return pin(argv + 2);
	if (argc == 3 && !strcmp(argv[1], "run"))
		return run(argv + 2);
	if (argc == 3 && !strcmp(argv[1], "tag"))
		return tag(argv + 2);
	if (argc == 3 && !strcmp(argv[1], "hold"))
		return hold(argv + 2);
	if (argc >= 3 && !strcmp(argv[1], "as-nobody"))
		return as_nobody(argv + 2);
	if (argc >= 3 && !strcmp(argv[1], "no-borrowing"))
		return no_borrowing(argv + 2);
	if (argc >= 3 && !strcmp(argv[1], "blocked"))
		return blocked(argv + 2);
	if (argc == 4 && !strcmp(argv[1], "capture"))
		return capture(argv + 2);
	errx(2, "pin OBJECT DIR, run PIN, tag PIN, hold KIND, capture STYLE N, or %s",
	     "as-nobody, no-borrowing or blocked COMMAND");
}
