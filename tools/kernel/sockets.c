// SPDX-License-Identifier: GPL-2.0
/*
 * Sockets are found through /proc, and opened there with O_PATH. Such a descriptor only
 * names a socket to the module: nothing can be sent through it, getting it changes
 * nothing, and it does not keep the socket open. Owners may close a socket or exit at
 * any step, which is no error.
 */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/kernel/kernel.h"

struct search {
	/* Either every socket of a process, or the inodes yet to be found in any. */
	bool every;
	u32 *inodes;
	u32 nr_inodes;
	void (*found)(const struct socket_place *place, void *data);
	void *data;
};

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

/* The inode of the socket that the link @name in @dir leads to, or 0. */
static u32 socket_inode(int dir, const char *name)
{
	char target[32] = "";
	u32 inode;

	return readlinkat(dir, name, target, sizeof(target) - 1) > 0 &&
	       sscanf(target, "socket:[%u]", &inode) == 1 ? inode : 0;
}

int socket_open(struct loaded *loaded, const struct socket_place *place, struct rejit_info *info)
{
	struct stat status;
	char path[48];
	int fd, err;

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", place->pid, place->fd);
	fd = open(path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return -ESTALE;
	if (fstat(fd, &status) || !S_ISSOCK(status.st_mode) || status.st_ino != place->inode)
		err = -ESTALE;
	else
		err = device_query(socket_subject(fd), info);
	if (err) {
		close(fd);
		return err;
	}
	*loaded = (struct loaded){
		.subject = socket_subject(fd),
		.pid = place->pid,
		.pid_fd = place->fd,
		.inode = place->inode,
		.name = process_name(place->pid),
	};
	loaded->label = xasprintf("socket %d:%d (%s)", place->pid, place->fd, loaded->name);
	return 0;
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
	return search->every;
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
		struct socket_place place = {
			socket_inode(dirfd(dir), entry->d_name), pid, atoi(entry->d_name)
		};

		if (place.inode && is_wanted(search, place.inode))
			search->found(&place, search->data);
	}
	closedir(dir);
	return true;
}

struct visitor {
	bool named;
	int number;
	visit_fn *visit;
	void *data;
	unsigned int nr_sockets;
	unsigned int nr_visited;
};

static void visit_filter(const struct socket_place *place, void *data)
{
	struct visitor *visitor = data;
	struct rejit_info info;
	struct loaded loaded;

	if (visitor->number != EVERY_FD && visitor->number != place->fd)
		return;
	visitor->nr_sockets++;
	if (socket_open(&loaded, place, &info))
		return;
	/* Unless it is named, an eBPF filter is met under its ID. */
	if (visitor->named || info.flags & REJIT_INFO_CLASSIC) {
		visitor->visit(&loaded, visitor->data);
		visitor->nr_visited++;
	}
	loaded_close(&loaded);
}

static char *out_of_reach(pid_t pid)
{
	if (errno == EACCES)
		die(EXIT_NO_MODULE, "no permission to reach into process %d: %s", pid,
		    "run as root, with CAP_SYS_PTRACE");
	return xasprintf("cannot reach into process %d: %s", pid,
			 strerror(errno == ENOENT ? ESRCH : errno));
}

char *visit_process_sockets(pid_t pid, int number, visit_fn *visit, void *data)
{
	struct visitor visitor = { true, number, visit, data };
	struct search search = { .every = true, .found = visit_filter, .data = &visitor };
	char path[32], byte;

	/* Root may list the descriptors of a process whose links it may not read. */
	snprintf(path, sizeof(path), "/proc/%d/cwd", pid);
	if ((readlink(path, &byte, 1) < 0 && errno == EACCES) || !search_process(&search, pid))
		return out_of_reach(pid);

	if (visitor.nr_visited)
		return NULL;
	if (visitor.nr_sockets)
		return xasprintf("found nothing to take in process %d: %s, %s", pid,
				 "rejit reaches what SO_ATTACH_FILTER and SO_ATTACH_BPF attach",
				 "but the classic filter of a reuseport or fanout group is out of reach");
	if (number != EVERY_FD)
		return xasprintf("descriptor %d of process %d is not a socket with a filter",
				 number, pid);
	return xasprintf("process %d has no socket with a filter", pid);
}

/* The file comes with the af_packet module. */
static FILE *open_packet_table(void)
{
	return fopen("/proc/net/packet", "re");
}

/* Closes @table at its end. */
static bool next_packet_socket(FILE *table, int *ifindex, u32 *inode)
{
	char row[128];

	while (fgets(row, sizeof(row), table)) {
		if (sscanf(row, "%*s %*s %*s %*s %d %*s %*s %*s %u", ifindex, inode) == 2)
			return true;
	}
	fclose(table);
	return false;
}

u32 *packet_socket_inodes(u32 *count)
{
	FILE *table = open_packet_table();
	u32 *inodes = NULL, inode;
	int ifindex;

	*count = 0;
	while (table && next_packet_socket(table, &ifindex, &inode))
		append(inodes, *count) = inode;
	return inodes;
}

int packet_socket_ifindex(u32 wanted)
{
	FILE *table = open_packet_table();
	int ifindex, found = -1;
	u32 inode;

	while (table && next_packet_socket(table, &ifindex, &inode)) {
		if (inode == wanted)
			found = ifindex;
	}
	return found;
}

void find_sockets(u32 *inodes, u32 count,
		  void (*found)(const struct socket_place *place, void *data), void *data)
{
	struct search search = { false, inodes, count, found, data };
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

void visit_packet_filters(visit_fn *visit, void *data)
{
	struct visitor visitor = { false, EVERY_FD, visit, data };
	u32 count, *inodes = packet_socket_inodes(&count);

	find_sockets(inodes, count, visit_filter, &visitor);
	free(inodes);
}
