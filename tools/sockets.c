// SPDX-License-Identifier: GPL-2.0
/*
 * Sockets are found through /proc and borrowed with pidfd_getfd(). Their owners
 * may close them or exit at any step, which is no error.
 */
#include <dirent.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tools/sockets.h"

enum filter_kind { NO_FILTER, CLASSIC_FILTER, EBPF_FILTER };

struct search {
	/* Either a process that the user has named, or the inodes yet to be found in any. */
	bool named;
	u32 *inodes;
	u32 nr_inodes;
	visit_fn *visit;
	void *data;
	unsigned int nr_visited;
};

static enum filter_kind filter_kind(int fd)
{
	socklen_t length = 0;

	/* An eBPF filter has no classic form to hand out, and says so with EACCES. */
	if (getsockopt(fd, SOL_SOCKET, SO_GET_FILTER, NULL, &length))
		return errno == EACCES ? EBPF_FILTER : NO_FILTER;
	return length ? CLASSIC_FILTER : NO_FILTER;
}

static char *process_name(pid_t pid)
{
	char path[32], name[32] = "?";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	file = fopen(path, "re");
	if (file) {
		if (fgets(name, sizeof(name), file))
			name[strcspn(name, "\n")] = '\0';
		fclose(file);
	}
	return xasprintf("%s", name);
}

/* Return a descriptor of our own, or -1. */
static int borrow(const struct search *search, pid_t pid, int number)
{
	int pidfd = pidfd_open(pid, 0);
	int fd = pidfd < 0 ? -1 : pidfd_getfd(pidfd, number, 0);

	if (fd < 0 && search->named && errno == EPERM)
		die(EXIT_NO_MODULE, "no permission to reach into process %d: %s", pid,
		    "run as root, with CAP_SYS_PTRACE");
	if (fd < 0 && search->named && errno != EBADF)
		die(EXIT_BAD_INPUT, "cannot reach into process %d: %m", pid);
	if (pidfd >= 0)
		close(pidfd);
	return fd;
}

static void try_descriptor(struct search *search, pid_t pid, int number)
{
	struct loaded loaded = { .pid = pid, .pid_fd = number };
	int fd = borrow(search, pid, number);
	enum filter_kind kind;

	if (fd < 0)
		return;
	kind = filter_kind(fd);
	/* Unless it is named, an eBPF filter is met under its ID. */
	if (kind == NO_FILTER || (kind == EBPF_FILTER && !search->named)) {
		close(fd);
		return;
	}
	loaded.subject = socket_subject(fd);
	loaded.name = process_name(pid);
	loaded.label = xasprintf("socket %d:%d (%s)", pid, number, loaded.name);
	search->visit(&loaded, search->data);
	search->nr_visited++;
	loaded_close(&loaded);
}

/* Processes share sockets, so each inode is struck off when it is first met. */
static bool is_wanted(struct search *search, u32 inode)
{
	for (u32 i = 0; i < search->nr_inodes; i++) {
		if (search->inodes[i] == inode) {
			search->inodes[i] = search->inodes[--search->nr_inodes];
			return true;
		}
	}
	return search->named;
}

/* Return false, with errno set, if its descriptors cannot be listed. */
static bool search_process(struct search *search, pid_t pid)
{
	struct dirent *entry;
	char path[32];
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	dir = opendir(path);
	if (!dir)
		return false;
	while ((entry = readdir(dir))) {
		char target[32] = "";
		u32 inode;

		if (readlinkat(dirfd(dir), entry->d_name, target, sizeof(target) - 1) > 0 &&
		    sscanf(target, "socket:[%u]", &inode) == 1 && is_wanted(search, inode))
			try_descriptor(search, pid, atoi(entry->d_name));
	}
	closedir(dir);
	return true;
}

void visit_process_sockets(pid_t pid, int number, visit_fn *visit, void *data)
{
	struct search search = { .named = true, .visit = visit, .data = data };

	if (number != EVERY_FD)
		try_descriptor(&search, pid, number);
	else if (!search_process(&search, pid))
		die(EXIT_BAD_INPUT, "cannot reach into process %d: %s", pid,
		    strerror(errno == ENOENT ? ESRCH : errno));

	if (!search.nr_visited && number != EVERY_FD)
		die(EXIT_BAD_INPUT, "descriptor %d of process %d is not a socket with a filter",
		    number, pid);
	if (!search.nr_visited)
		die(EXIT_BAD_INPUT, "process %d has no socket with a filter", pid);
}

u32 *packet_socket_inodes(u32 *count)
{
	FILE *table = fopen("/proc/net/packet", "re");
	u32 *inodes = NULL, inode;
	char row[128];

	*count = 0;
	/* The file comes with the af_packet module. */
	if (!table)
		return NULL;
	while (fgets(row, sizeof(row), table)) {
		if (sscanf(row, "%*s %*s %*s %*s %*s %*s %*s %*s %u", &inode) == 1)
			append(inodes, *count) = inode;
	}
	fclose(table);
	return inodes;
}

void visit_classic_sockets(u32 *inodes, u32 count, visit_fn *visit, void *data)
{
	struct search search = { .inodes = inodes, .nr_inodes = count, .visit = visit,
				 .data = data };
	DIR *processes = count ? opendir("/proc") : NULL;
	struct dirent *entry;

	if (!processes)
		return;
	while (search.nr_inodes && (entry = readdir(processes))) {
		pid_t pid = atoi(entry->d_name);

		if (pid)
			search_process(&search, pid);
	}
	closedir(processes);
}
