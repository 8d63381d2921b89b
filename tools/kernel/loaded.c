// SPDX-License-Identifier: GPL-2.0
/* Opening a loaded program, and what BPF tells of it. */
#include <unistd.h>

#include "tools/kernel/kernel.h"

static noreturn void die_bpf(const char *action)
{
	if (errno == EPERM || errno == EACCES)
		die(EXIT_NO_MODULE, "no permission to %s: run as root, with CAP_SYS_ADMIN", action);
	die(EXIT_FAILED, "cannot %s: %m", action);
}

void read_bpf_info(int fd, void *info, u32 size)
{
	if (bpf_obj_get_info_by_fd(fd, info, &size))
		die_bpf("read a BPF object's description");
}

/* The kernel keeps 15 characters of a name. BTF has the rest. */
static char *full_name(int fd, const struct bpf_prog_info *known)
{
	struct bpf_func_info func = {};
	struct bpf_prog_info info = {
		.nr_func_info = 1,
		.func_info_rec_size = sizeof(func),
		.func_info = (uintptr_t)&func,
	};
	const char *name = known->name;
	struct btf *btf = NULL;
	char *copy;

	if (strlen(name) == BPF_OBJ_NAME_LEN - 1 && known->nr_func_info)
		btf = btf__load_from_kernel_by_id(known->btf_id);
	if (btf) {
		read_bpf_info(fd, &info, sizeof(info));
		name = btf__name_by_offset(btf, btf__type_by_id(btf, func.type_id)->name_off);
		if (strncmp(name, known->name, BPF_OBJ_NAME_LEN - 1))
			name = known->name;
	}
	copy = xasprintf("%s", name);
	btf__free(btf);
	return copy;
}

void loaded_init(struct loaded *loaded, int fd)
{
	*loaded = (struct loaded){ .subject = prog_subject(fd) };
	output_pause();
	read_bpf_info(fd, &loaded->info, sizeof(loaded->info));
	for (int i = 0; i < BPF_TAG_SIZE; i++)
		sprintf(loaded->tag + 2 * i, "%02x", loaded->info.tag[i]);
	loaded->name = full_name(fd, &loaded->info);
	loaded->label = *loaded->name ? xasprintf("program %u (%s)", loaded->info.id, loaded->name)
				      : xasprintf("program %u", loaded->info.id);
}

bool loaded_open(struct loaded *loaded, u32 id)
{
	int fd = bpf_prog_get_fd_by_id(id);

	if (fd == -ENOENT)
		return false;
	if (fd < 0)
		die_bpf("open a BPF program");
	loaded_init(loaded, fd);
	return true;
}

void loaded_close(struct loaded *loaded)
{
	close(loaded->subject.fd);
	free(loaded->label);
	free(loaded->name);
	if (!loaded->pid)
		output_resume();
}

bool next_prog_id(u32 *id)
{
	int err = bpf_prog_get_next_id(*id, id);

	if (err && err != -ENOENT)
		die_bpf("list BPF programs");
	return !err;
}

void put_identity(json_object *object, const struct loaded *loaded)
{
	if (loaded->pid) {
		put_number(object, "pid", loaded->pid);
		put_number(object, "fd", loaded->pid_fd);
	} else {
		put_number(object, "id", loaded->info.id);
	}
	put_text(object, "name", loaded->name);
}

u32 *loaded_map_ids(const struct loaded *loaded, u32 *count)
{
	u32 *ids = xcalloc(loaded->info.nr_map_ids, sizeof(*ids));
	struct bpf_prog_info info = {
		.nr_map_ids = loaded->info.nr_map_ids,
		.map_ids = (uintptr_t)ids,
	};

	if (info.nr_map_ids)
		read_bpf_info(loaded->subject.fd, &info, sizeof(info));
	*count = min(info.nr_map_ids, loaded->info.nr_map_ids);
	return ids;
}

int open_map(u32 id, struct bpf_map_info *info)
{
	int fd = bpf_map_get_fd_by_id(id);

	if (fd < 0)
		return -1;
	memset(info, 0, sizeof(*info));
	read_bpf_info(fd, info, sizeof(*info));
	return fd;
}

bool has_id(const u32 *ids, u32 count, u32 id)
{
	for (u32 i = 0; i < count; i++) {
		if (ids[i] == id)
			return true;
	}
	return false;
}

bool add_id(u32 **ids, u32 *count, u32 id)
{
	if (has_id(*ids, *count, id))
		return false;
	append(*ids, *count) = id;
	return true;
}

void add_members(u32 map_id, u32 **members, u32 *count)
{
	struct bpf_map_info map;
	int fd = open_map(map_id, &map);
	u32 id;

	if (fd < 0)
		return;
	for (u32 slot = 0; map.type == BPF_MAP_TYPE_PROG_ARRAY && slot < map.max_entries; slot++) {
		if (!bpf_map_lookup_elem(fd, &slot, &id))
			add_id(members, count, id);
	}
	close(fd);
}

u32 *loaded_members(const struct loaded *loaded, u32 *count)
{
	u32 nr_maps, *map_ids = loaded_map_ids(loaded, &nr_maps);
	u32 *members = NULL;

	*count = 0;
	for (u32 i = 0; i < nr_maps; i++)
		add_members(map_ids[i], &members, count);
	free(map_ids);
	return members;
}
