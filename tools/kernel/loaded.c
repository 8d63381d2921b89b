// SPDX-License-Identifier: GPL-2.0
/* Opening a loaded program, and what BPF tells of it. */
#include <unistd.h>

#include "tools/kernel/kernel.h"

noreturn void die_bpf(const char *action)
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

bool is_bpf_object(int fd, const char *kind)
{
	char path[32], target[32] = "";

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		die(EXIT_FAILED, "cannot read %s: %m", path);
	return starts_with(target, "anon_inode:bpf-") &&
	       !strcmp(target + strlen("anon_inode:bpf-"), kind);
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
	if (btf && !bpf_obj_get_info_by_fd(fd, &info, &(u32){ sizeof(info) })) {
		name = btf__name_by_offset(btf, btf__type_by_id(btf, func.type_id)->name_off);
		if (strncmp(name, known->name, BPF_OBJ_NAME_LEN - 1))
			name = known->name;
	}
	copy = xasprintf("%s", name);
	btf__free(btf);
	return copy;
}

/* The kernel will not describe an offloaded program whose device has gone, but the module does. */
static void describe_by_module(struct loaded *loaded)
{
	struct rejit_info info;

	device_query(loaded->subject, &info);
	loaded->info = (struct bpf_prog_info){ .type = info.type, .id = info.id };
	memcpy(loaded->info.name, info.name, sizeof(info.name));
}

void loaded_init(struct loaded *loaded, int fd)
{
	*loaded = (struct loaded){ .subject = prog_subject(fd) };
	output_pause();
	if (bpf_obj_get_info_by_fd(fd, &loaded->info, &(u32){ sizeof(loaded->info) })) {
		describe_by_module(loaded);
	} else {
		for (int i = 0; i < BPF_TAG_SIZE; i++)
			sprintf(loaded->tag + 2 * i, "%02x", loaded->info.tag[i]);
	}
	loaded->name = full_name(fd, &loaded->info);
	loaded->label = *loaded->name ? xasprintf("program %u (%s)", loaded->info.id, loaded->name)
				      : xasprintf("program %u", loaded->info.id);
}

/* A security module may deny one program, which must not keep the command from the others. */
bool loaded_open(struct loaded *loaded, u32 id)
{
	static u32 *denied, nr_denied;
	int fd = bpf_prog_get_fd_by_id(id);

	if (fd >= 0)
		loaded_init(loaded, fd);
	else if (fd != -ENOENT && add_id(&denied, &nr_denied, id))
		complain("warning: cannot open program %u: %s", id, strerror(-fd));
	return fd >= 0;
}

bool query_id(u32 id, struct rejit_info *info)
{
	int fd = bpf_prog_get_fd_by_id(id), err;

	if (fd < 0)
		return false;
	err = device_query(prog_subject(fd), info);
	close(fd);
	return !err;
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
