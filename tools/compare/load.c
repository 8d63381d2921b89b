// SPDX-License-Identifier: GPL-2.0
/* Loading one copy of an object, with maps that it shares with nobody. */
#include <sys/syscall.h>
#include <bpf/libbpf.h>
#include <linux/capability.h>

#include "tools/compare/copies.h"

#define COMMON_TYPES	"xdp, tc or socket"
#define LOG_SIZE	((16 << 20) - 1)

/* The kernel runs these on a frame that the caller gives. */
static bool takes_frames(enum bpf_prog_type type)
{
	switch (type) {
	case BPF_PROG_TYPE_XDP:
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_SOCKET_FILTER:
	case BPF_PROG_TYPE_CGROUP_SKB:
	case BPF_PROG_TYPE_FLOW_DISSECTOR:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_OUT:
	case BPF_PROG_TYPE_LWT_XMIT:
		return true;
	default:
		return false;
	}
}

/* libbpf's warnings carry the verifier's log, which is what the user needs. */
static __printf(2, 0) int print_warning(enum libbpf_print_level level, const char *fmt, va_list ap)
{
	char *text, *rest, *line;

	if (level != LIBBPF_WARN || vasprintf(&text, fmt, ap) < 0)
		return 0;
	for (rest = text; (line = strsep(&rest, "\n"));) {
		if (*line)
			complain("%s", line);
	}
	free(text);
	return 0;
}

/* Older loaders went by the start of a section's name, as in "xdp_drop" and "socket1". */
static const char *older_type(const char *section)
{
	static const char *const types[] = {
		"xdp", "tc", "classifier", "action", "socket", "lwt_in", "lwt_out", "lwt_xmit",
		"cgroup/skb", "flow_dissector",
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (starts_with(section, types[i]))
			return types[i];
	}
	return NULL;
}

/* Or they took any name at all, and the type from their command line. */
static void give_type(struct bpf_program *program, const char *given)
{
	const char *name = given ?: older_type(bpf_program__section_name(program));
	enum bpf_attach_type attach_type;
	enum bpf_prog_type type;

	if (!name)
		return;
	if (libbpf_prog_type_by_name(name, &type, &attach_type))
		die(EXIT_USAGE, "\"%s\" is not a type: give a section's name, such as %s", name,
		    COMMON_TYPES);
	if (bpf_program__type(program) != BPF_PROG_TYPE_UNSPEC)
		return;
	bpf_program__set_type(program, type);
	bpf_program__set_expected_attach_type(program, attach_type);
}

/* A map's seed shows in the order of a walk, and in a Bloom filter's false positives. */
static void fix_seed(struct bpf_map *map, bool walked)
{
	switch (bpf_map__type(map)) {
	case BPF_MAP_TYPE_HASH:
	case BPF_MAP_TYPE_PERCPU_HASH:
	case BPF_MAP_TYPE_LRU_HASH:
	case BPF_MAP_TYPE_LRU_PERCPU_HASH:
		if (!walked)
			return;
		fallthrough;
	case BPF_MAP_TYPE_BLOOM_FILTER:
		bpf_map__set_map_flags(map, bpf_map__map_flags(map) | BPF_F_ZERO_SEED);
		return;
	default:
		return;
	}
}

/* Return whether the object may make tail calls. */
static bool prepare_maps(const struct copy *copy)
{
	bool has_programs = false;
	struct bpf_map *map;

	bpf_object__for_each_map(map, copy->object) {
		bpf_map__set_pin_path(map, NULL);
		fix_seed(map, copy->walks_maps);
		if (bpf_map__inner_map(map))
			fix_seed(bpf_map__inner_map(map), copy->walks_maps);
		has_programs |= bpf_map__type(map) == BPF_MAP_TYPE_PROG_ARRAY;
	}
	return has_programs;
}

/* Programs of the chosen one's type come too if it may tail-call them. */
static struct bpf_program *choose_programs(const struct compare_spec *spec,
					   const struct copy *copy)
{
	const char *name = object_only_program(spec->object)->name;
	struct bpf_program *chosen = bpf_object__find_program_by_name(copy->object, name), *program;
	bool with_targets = prepare_maps(copy);
	enum bpf_prog_type type;

	if (!chosen)
		die(EXIT_BAD_INPUT, "libbpf does not take %s for a program", name);
	bpf_object__for_each_program(program, copy->object)
		give_type(program, spec->type);
	type = bpf_program__type(chosen);
	if (!type)
		die(EXIT_BAD_INPUT, "the section of %s names no program type: add --type %s", name,
		    COMMON_TYPES);
	if (!takes_frames(type))
		die(EXIT_BAD_INPUT, "%s is a %s program, which the kernel cannot run on a capture",
		    name, libbpf_bpf_prog_type_str(type));
	bpf_object__for_each_program(program, copy->object)
		bpf_program__set_autoload(program, program == chosen ||
					  (with_targets && bpf_program__type(program) == type));
	return chosen;
}

/* The kernel has no test run for the programs of a devmap or a cpumap. Return if it was one. */
static bool make_plain_xdp(struct bpf_program *program)
{
	enum bpf_attach_type type = bpf_program__expected_attach_type(program);

	if (type != BPF_XDP_DEVMAP && type != BPF_XDP_CPUMAP)
		return false;
	bpf_program__set_expected_attach_type(program, BPF_XDP);
	return true;
}

static struct bpf_program *open_object(const struct compare_spec *spec, struct copy *copy,
				       json_object *replaced)
{
	struct bpf_object_open_opts options = {
		.sz = sizeof(options),
		.object_name = basename(spec->name),
	};
	struct contents image = make_image(spec->object, copy, replaced);

	copy->object = bpf_object__open_mem(image.data, image.size, &options);
	if (!copy->object)
		die(EXIT_BAD_INPUT, "libbpf cannot read %s", spec->name);
	free(image.data);
	return choose_programs(spec, copy);
}

void load_object(const struct compare_spec *spec, struct copy *copy, json_object *replaced)
{
	libbpf_print_fn_t quiet = libbpf_set_print(print_warning);
	struct bpf_program *program = open_object(spec, copy, replaced);
	bool of_map = make_plain_xdp(program);
	struct bpf_map *map;

	if (bpf_object__load(copy->object))
		die(EXIT_BAD_INPUT, "the kernel will not load %s%s", spec->name, !of_map ? "" :
		    " as plain XDP, and cannot run a devmap's or a cpumap's program on a capture");
	libbpf_set_print(quiet);
	copy->subject = prog_subject(bpf_program__fd(program));
	bpf_object__for_each_map(map, copy->object) {
		if (bpf_map__fd(map) >= 0)
			append(copy->maps, copy->nr_maps) =
				(struct private_map){ bpf_map__name(map), bpf_map__fd(map) };
	}
	for (u32 i = 0; i < copy->nr_maps; i++)
		read_bpf_info(copy->maps[i].fd, &copy->maps[i].info, sizeof(copy->maps[i].info));
}

void unload_object(struct copy *copy)
{
	bpf_object__close(copy->object);
	for (u32 i = 0; i < copy->nr_legacy_maps; i++)
		close(copy->maps[i].fd);
	free(copy->maps);
}

/* Without these two capabilities the verifier is strict about stack and pointers. */
static void load_strictly(struct bpf_object *object)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct own[_LINUX_CAPABILITY_U32S_3], fewer[ARRAY_SIZE(own)];

	if (syscall(SYS_capget, &header, own))
		return;
	memcpy(fewer, own, sizeof(fewer));
	fewer[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	fewer[CAP_TO_INDEX(CAP_PERFMON)].effective &= ~CAP_TO_MASK(CAP_PERFMON);
	syscall(SYS_capset, &header, fewer);
	bpf_object__load(object);
	syscall(SYS_capset, &header, own);
}

const char *find_cause(const struct compare_spec *spec)
{
	libbpf_print_fn_t printer = libbpf_set_print(NULL);
	json_object *replaced = json_object_new_array();
	char *log = xcalloc(LOG_SIZE, 1);
	const char *cause = NULL;
	struct copy copy = {};

	bpf_program__set_log_buf(open_object(spec, &copy, replaced), log, LOG_SIZE);
	load_strictly(copy.object);
	/* It also calls the reading of a spilled pointer's bytes invalid. */
	if (strstr(log, " read from stack") || strstr(log, " leaks addr "))
		cause = "it gives out an address, or reads stack that it has not written";
	unload_object(&copy);
	libbpf_set_print(printer);
	json_object_put(replaced);
	free(log);
	return cause;
}
