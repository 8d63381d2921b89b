// SPDX-License-Identifier: GPL-2.0
/*
 * The PROG operand. Programs come and go while they are walked, so one that
 * vanishes is skipped, and only one is held open at a time.
 */
#include <limits.h>
#include <unistd.h>

#include "tools/kernel/sockets.h"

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

static void loaded_init(struct loaded *loaded, int fd)
{
	*loaded = (struct loaded){ .subject = prog_subject(fd) };
	output_pause();
	read_bpf_info(fd, &loaded->info, sizeof(loaded->info));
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

u32 *loaded_members(const struct loaded *loaded, u32 *count)
{
	u32 nr_maps, *map_ids = loaded_map_ids(loaded, &nr_maps);
	u32 *members = NULL;

	*count = 0;
	for (u32 i = 0; i < nr_maps; i++) {
		struct bpf_map_info map;
		int fd = open_map(map_ids[i], &map);
		u32 id;

		if (fd < 0)
			continue;
		for (u32 slot = 0; map.type == BPF_MAP_TYPE_PROG_ARRAY && slot < map.max_entries;
		     slot++) {
			if (!bpf_map_lookup_elem(fd, &slot, &id))
				add_id(&members, count, id);
		}
		close(fd);
	}
	free(map_ids);
	return members;
}

/* A walk over the programs that PROG names. */
struct walk {
	const char *value;
	visit_fn *visit;
	void *data;
	unsigned int nr_visited;
};

static void visit_and_close(struct walk *walk, struct loaded *loaded)
{
	walk->visit(loaded, walk->data);
	walk->nr_visited++;
	loaded_close(loaded);
}

static void walk_matching(struct walk *walk, bool (*matches)(const struct loaded *, const char *))
{
	struct loaded loaded;

	for (u32 id = 0; next_prog_id(&id);) {
		if (!loaded_open(&loaded, id))
			continue;
		if (!matches || matches(&loaded, walk->value))
			visit_and_close(walk, &loaded);
		else
			loaded_close(&loaded);
	}
}

static void walk_all(struct walk *walk)
{
	walk_matching(walk, NULL);
	visit_packet_filters(walk->visit, walk->data);
}

static bool has_name(const struct loaded *loaded, const char *name)
{
	return !strcmp(name, loaded->name);
}

static void walk_name(struct walk *walk)
{
	walk_matching(walk, has_name);
}

static bool has_tag(const struct loaded *loaded, const char *tag)
{
	u64 wanted = htobe64(strtoull(tag, NULL, 16));

	return !memcmp(&wanted, loaded->info.tag, BPF_TAG_SIZE);
}

static void walk_tag(struct walk *walk)
{
	walk_matching(walk, has_tag);
}

static void walk_id(struct walk *walk)
{
	struct loaded loaded;

	if (loaded_open(&loaded, atoi(walk->value)))
		visit_and_close(walk, &loaded);
}

static void walk_pinned(struct walk *walk)
{
	int fd = bpf_obj_get(walk->value);
	char path[32], kind[32] = "";
	struct loaded loaded;

	/* That is how the kernel answers for a file outside bpffs. */
	if (fd == -EACCES)
		die(EXIT_BAD_INPUT, "%s is not a pinned BPF object", walk->value);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "cannot open %s: %m", walk->value);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (readlink(path, kind, sizeof(kind) - 1) < 0)
		die(EXIT_FAILED, "cannot read %s: %m", path);
	if (strcmp(kind, "anon_inode:bpf-prog"))
		die(EXIT_BAD_INPUT, "%s is a pinned map or link, not a program", walk->value);
	loaded_init(&loaded, fd);
	visit_and_close(walk, &loaded);
}

static void walk_socket(struct walk *walk)
{
	const char *colon = strchr(walk->value, ':');

	visit_process_sockets(atoi(walk->value), colon ? atoi(colon + 1) : EVERY_FD, walk->visit,
			      walk->data);
	walk->nr_visited++;
}

/* Return what follows a decimal number that fits an int, or NULL. */
static const char *skip_number(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && strtoull(text, NULL, 10) <= INT_MAX ? text + digits : NULL;
}

static bool is_id(const char *text)
{
	text = skip_number(text);
	return text && !*text;
}

static bool is_socket(const char *text)
{
	text = skip_number(text);
	return text && (!*text || (*text == ':' && is_id(text + 1)));
}

static bool is_tag(const char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	return digits == 2 * BPF_TAG_SIZE && !text[digits];
}

static bool is_word(const char *text)
{
	return *text;
}

static const struct selector {
	const char *keyword;
	const char *expects;
	bool (*is_valid)(const char *value);
	void (*walk)(struct walk *walk);
} selectors[] = {
	{ "all",	"no value",			NULL,		walk_all },
	{ "id",		"one program ID",		is_id,		walk_id },
	{ "name",	"one program name",		is_word,	walk_name },
	{ "tag",	"16 hexadecimal digits",	is_tag,		walk_tag },
	{ "pinned",	"one path",			is_word,	walk_pinned },
	{ "socket",	"one PID or PID:FD",		is_socket,	walk_socket },
};

static const struct selector *find_selector(const struct args *args)
{
	for (size_t i = 0; args->nr_words && i < ARRAY_SIZE(selectors); i++) {
		const struct selector *selector = &selectors[i];

		if (strcmp(selector->keyword, args->words[0]))
			continue;
		if (args->nr_words != (selector->is_valid ? 2 : 1) ||
		    (selector->is_valid && !selector->is_valid(args->words[1])))
			die(EXIT_USAGE, "\"%s\" takes %s", selector->keyword, selector->expects);
		return selector;
	}
	die(EXIT_USAGE, "say which program: %s",
	    "id N, name NAME, tag TAG, pinned PATH, socket PID[:FD] or all");
}

void check_selection(const struct args *args)
{
	find_selector(args);
}

bool selects_all(const struct args *args)
{
	return find_selector(args)->walk == walk_all;
}

void visit_selected(const struct args *args, visit_fn *visit, void *data)
{
	struct walk state = { .value = args->words[1], .visit = visit, .data = data };

	find_selector(args)->walk(&state);
	if (!state.nr_visited && !selects_all(args))
		die(EXIT_BAD_INPUT, "no loaded program has the %s %s; see \"rejit list\"",
		    args->words[0], args->words[1]);
}
