// SPDX-License-Identifier: GPL-2.0
/*
 * The live maps of some programs, or in a directory of pins. They are known by their IDs, and
 * each is open only while it is read, and only for reading. The module reads the program arrays,
 * for the reason that tail_calls.c gives.
 */
#include <dirent.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <linux/magic.h>

#include "tools/compare/plan.h"

struct search {
	struct owner *owners;
	u32 nr_owners;
	u32 *programs;
	u32 nr_programs;
};

int open_live_map(u32 id, struct bpf_map_info *info)
{
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.map_id = id;
	attr.open_flags = BPF_F_RDONLY;
	fd = syscall(SYS_bpf, BPF_MAP_GET_FD_BY_ID, &attr, sizeof(attr));
	if (fd < 0)
		return -errno;
	*info = (struct bpf_map_info){};
	read_bpf_info(fd, info, sizeof(*info));
	return fd;
}

bool is_frozen(int fd)
{
	char *path = xasprintf("/proc/self/fdinfo/%d", fd), line[64];
	FILE *file = fopen(path, "re");
	bool frozen = false;

	while (file && fgets(line, sizeof(line), file))
		frozen |= !strcmp(line, "frozen:\t1\n");
	if (file)
		fclose(file);
	free(path);
	return frozen;
}

/* The module needs a program that has the array. */
struct rejit_object *live_targets(u32 id, u32 *count)
{
	struct rejit_object *targets = NULL;

	*count = 0;
	for (u32 program = 0; !*count && next_prog_id(&program);) {
		int fd = bpf_prog_get_fd_by_id(program);

		if (fd < 0)
			continue;
		free(targets);
		targets = device_maps(prog_subject(fd), id, count);
		close(fd);
	}
	return targets;
}

static void add_used_map(struct owner *owner, const struct rejit_object *used)
{
	struct live_map map = { { .type = used->type, .id = used->id } };

	memcpy(map.info.name, used->name, sizeof(used->name));
	if (used->type != BPF_MAP_TYPE_PROG_ARRAY) {
		int fd = open_live_map(used->id, &map.info);

		if (fd < 0) {
			complain("warning: cannot open map %u (%s): %s", used->id, used->name,
				 strerror(-fd));
			return;
		}
		close(fd);
	}
	append(owner->maps, owner->nr_maps) = map;
}

static void add_program(struct search *search, u32 id, bool is_named)
{
	struct owner owner = { .id = id, .is_named = is_named };
	struct rejit_object *maps;
	struct loaded loaded;
	u32 count;

	if (!loaded_open(&loaded, id))
		return;
	owner.program = xasprintf("%s", loaded.name);
	maps = device_maps(loaded.subject, 0, &count);
	for (u32 i = 0; i < count; i++)
		add_used_map(&owner, &maps[i]);
	loaded_close(&loaded);
	free(maps);
	append(search->owners, search->nr_owners) = owner;
}

/*
 * Only opening a pin tells what it is. That does nothing to a program array, which the pin
 * keeps in use. A link stands for its program.
 */
static void add_pin(struct search *search, struct owner *directory, const char *path)
{
	int fd = bpf_obj_get(path);
	struct bpf_prog_info program = {};
	struct bpf_link_info link = {};
	struct live_map map = {};

	if (fd < 0) {
		complain("warning: cannot open %s: %m", path);
		return;
	}
	if (is_bpf_object(fd, "map")) {
		read_bpf_info(fd, &map.info, sizeof(map.info));
		map.pin = xasprintf("%s", basename(path));
		append(directory->maps, directory->nr_maps) = map;
	} else if (is_bpf_object(fd, "prog")) {
		read_bpf_info(fd, &program, sizeof(program));
		add_id(&search->programs, &search->nr_programs, program.id);
	} else {
		read_bpf_info(fd, &link, sizeof(link));
		if (link.prog_id)
			add_id(&search->programs, &search->nr_programs, link.prog_id);
	}
	close(fd);
}

/* A directory comes before those in it. */
static void add_directory(struct search *search, const char *path)
{
	u32 index = search->nr_owners;
	struct dirent **entries;
	int count = scandir(path, &entries, NULL, alphasort);

	if (count < 0)
		die(EXIT_BAD_INPUT, "cannot read %s: %m", path);
	append(search->owners, search->nr_owners) = (struct owner){ .is_named = true };
	for (int i = 0; i < count; i++) {
		char *child = xasprintf("%s/%s", path, entries[i]->d_name);

		if (entries[i]->d_type == DT_DIR && *entries[i]->d_name != '.')
			add_directory(search, child);
		else if (entries[i]->d_type == DT_REG || entries[i]->d_type == DT_LNK)
			add_pin(search, &search->owners[index], child);
		free(child);
		free(entries[i]);
	}
	free(entries);
}

static void add_pins(struct search *search, const char *path)
{
	struct owner single = { .is_named = true };
	struct statfs filesystem;
	bool any = false;
	DIR *directory;

	if (statfs(path, &filesystem))
		die(EXIT_BAD_INPUT, "cannot open %s: %m; --maps-from takes %s", path,
		    "a directory of pins, or a program such as \"name NAME\" or \"id N\"");
	if ((u32)filesystem.f_type != BPF_FS_MAGIC)
		die(EXIT_BAD_INPUT, "%s is not in a BPF file system, so it has no pins", path);
	directory = opendir(path);
	if (directory) {
		closedir(directory);
		add_directory(search, path);
	} else {
		add_pin(search, &single, path);
		append(search->owners, search->nr_owners) = single;
	}
	for (u32 i = 0; i < search->nr_owners; i++)
		any |= search->owners[i].nr_maps;
	if (!any && !search->nr_programs)
		die(EXIT_BAD_INPUT, "no map or program is pinned at %s", path);
}

/* Move the programs that have the name @root to the front, and return how many there are. */
static u32 prefer(struct owner *owners, u32 count, const char *root)
{
	u32 nr_moved = 0;

	for (u32 i = 0; i < count; i++) {
		struct owner owner = owners[i];

		if (strcmp(owner.program, root))
			continue;
		memmove(&owners[nr_moved + 1], &owners[nr_moved], (i - nr_moved) * sizeof(owner));
		owners[nr_moved++] = owner;
	}
	return nr_moved;
}

static void add_chains(struct search *search)
{
	u32 count, *chains;

	read_tail_calls();
	chains = chains_of(search->programs, search->nr_programs, &count);
	for (u32 i = 0; i < count; i++) {
		if (!has_id(search->programs, search->nr_programs, chains[i]))
			add_program(search, chains[i], false);
	}
	free(chains);
}

struct owner *find_owners(const struct map_source *source, const char *root, u32 *count)
{
	struct search search = {};
	u32 first;

	if (source->pins)
		add_pins(&search, source->pins);
	for (u32 i = 0; i < source->nr_programs; i++)
		add_id(&search.programs, &search.nr_programs, source->programs[i]);
	first = search.nr_owners;
	for (u32 i = 0; i < search.nr_programs; i++)
		add_program(&search, search.programs[i], true);
	if (prefer(search.owners + first, search.nr_owners - first, root) > 1)
		complain("warning: several programs have the name %s; program %u is asked first",
			 root, search.owners[first].id);
	first = search.nr_owners;
	add_chains(&search);
	prefer(search.owners + first, search.nr_owners - first, root);
	free(search.programs);
	*count = search.nr_owners;
	return search.owners;
}

void owners_free(struct owner *owners, u32 count)
{
	for (struct owner *owner = owners; owner < owners + count; owner++) {
		for (u32 i = 0; i < owner->nr_maps; i++)
			free(owner->maps[i].pin);
		free(owner->maps);
		free(owner->program);
	}
	free(owners);
}
