// SPDX-License-Identifier: GPL-2.0
/* The system calls. Each returns a negative errno, and sets errno. */
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <bpf/bpf.h>

/* The kernel wants zeros in all that a command does not use, which no initialiser ensures. */
static union bpf_attr *clear(union bpf_attr *attr)
{
	return memset(attr, 0, sizeof(*attr));
}

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	return result < 0 ? -errno : result;
}

/* The commands that take an ID have it in the same place. */
static int by_id(enum bpf_cmd command, __u32 id, __u32 *next)
{
	union bpf_attr attr;
	int result;

	clear(&attr)->start_id = id;
	result = bpf(command, &attr);
	if (next && !result)
		*next = attr.next_id;
	return result;
}

int small_prog_get_next_id(__u32 id, __u32 *next)
{
	return by_id(BPF_PROG_GET_NEXT_ID, id, next);
}

int small_prog_get_fd_by_id(__u32 id)
{
	return by_id(BPF_PROG_GET_FD_BY_ID, id, NULL);
}

int small_btf_get_fd_by_id(__u32 id)
{
	return by_id(BPF_BTF_GET_FD_BY_ID, id, NULL);
}

int small_obj_get(const char *path)
{
	union bpf_attr attr;

	clear(&attr)->pathname = (uintptr_t)path;
	return bpf(BPF_OBJ_GET, &attr);
}

int small_obj_get_info_by_fd(int fd, void *info, __u32 *size)
{
	union bpf_attr attr;
	int err;

	clear(&attr)->info.bpf_fd = fd;
	attr.info.info = (uintptr_t)info;
	attr.info.info_len = *size;
	err = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	*size = attr.info.info_len;
	return err;
}

int small_prog_query(int target, enum bpf_attach_type type, __u32 query_flags, __u32 *attach_flags,
		     __u32 *ids, __u32 *count)
{
	union bpf_attr attr;
	int err;

	clear(&attr)->query.target_fd = target;
	attr.query.attach_type = type;
	attr.query.query_flags = query_flags;
	attr.query.prog_ids = (uintptr_t)ids;
	attr.query.prog_cnt = *count;
	err = bpf(BPF_PROG_QUERY, &attr);
	*attach_flags = attr.query.attach_flags;
	*count = attr.query.prog_cnt;
	return err;
}

int small_enable_stats(enum bpf_stats_type type)
{
	union bpf_attr attr;

	clear(&attr)->enable_stats.type = type;
	return bpf(BPF_ENABLE_STATS, &attr);
}
