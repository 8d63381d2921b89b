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

static FILE *warning_stream;

static __printf(2, 0) int keep_warning(enum libbpf_print_level level, const char *fmt, va_list ap)
{
	return level == LIBBPF_WARN ? vfprintf(warning_stream, fmt, ap) : 0;
}

/* libbpf's warnings carry the verifier's log, which the user needs, but only after a failure. */
struct warnings {
	libbpf_print_fn_t printer;
	char *text;
	size_t size;
};

static void collect_warnings(struct warnings *kept)
{
	warning_stream = allocated(open_memstream(&kept->text, &kept->size));
	kept->printer = libbpf_set_print(keep_warning);
}

static void release_warnings(struct warnings *kept, bool failed)
{
	char *rest, *line;

	libbpf_set_print(kept->printer);
	fclose(warning_stream);
	for (rest = kept->text; failed && (line = strsep(&rest, "\n"));) {
		if (*line)
			complain("%s", line);
	}
	free(kept->text);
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
	return starts_with(section, "netkit/") ? "tc" : NULL;
}

/* An older libbpf does not know all of these sections, whose programs get no frames. */
static bool names_other_type(const char *section)
{
	static const char *const prefixes[] = {
		"netfilter", "kprobe", "kretprobe", "uprobe", "uretprobe", "usdt", "ksyscall",
		"kretsyscall", "tracepoint", "raw_tp", "fentry", "fexit", "fsession", "lsm", "iter",
		"struct_ops", "cgroup/", "sk_", "sockops", "perf_event",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (starts_with(section, prefixes[i]))
			return true;
	}
	return false;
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

/* Ends the command unless the kernel can run it on a capture. */
static struct bpf_program *find_root(const struct compare_spec *spec,
				     const struct bpf_object *object)
{
	const char *name = object_only_program(spec->object)->name;
	struct bpf_program *chosen = bpf_object__find_program_by_name(object, name), *program;
	enum bpf_prog_type type;

	if (!chosen)
		die(EXIT_BAD_INPUT, "libbpf does not take %s for a program", name);
	bpf_object__for_each_program(program, object)
		give_type(program, spec->type);
	type = bpf_program__type(chosen);
	if (!type && names_other_type(bpf_program__section_name(chosen)))
		die(EXIT_BAD_INPUT, "%s is a %s program, which the kernel cannot run on a capture",
		    name, bpf_program__section_name(chosen));
	if (!type)
		die(EXIT_BAD_INPUT, "the section of %s names no program type: add --type %s", name,
		    COMMON_TYPES);
	if (!takes_frames(type))
		die(EXIT_BAD_INPUT, "%s is a %s program, which the kernel cannot run on a capture",
		    name, libbpf_bpf_prog_type_str(type));
	return chosen;
}

/* A target whose section gives no type, as with iproute2's "ID/SLOT", has that of @root. */
static void choose_programs(const struct plan *plan, const struct bpf_object *object,
			    const struct bpf_program *root)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object) {
		const struct symbol *symbol = match_program(plan, bpf_program__name(program));

		bpf_program__set_autoload(program, symbol &&
					  has_id(plan->loaded.indices, plan->loaded.count,
						 symbol - plan->object->symbols));
		if (bpf_program__type(program) != BPF_PROG_TYPE_UNSPEC)
			continue;
		bpf_program__set_type(program, bpf_program__type(root));
		bpf_program__set_expected_attach_type(program,
						      bpf_program__expected_attach_type(root));
	}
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

/* The verifier writes to @log, unless that is NULL. Without a @plan, it is not for loading. */
static struct bpf_program *open_object(const struct compare_spec *spec, const struct plan *plan,
				       struct instance *copy, json_object *replaced, char *log)
{
	struct bpf_object_open_opts options = {
		.sz = sizeof(options),
		.object_name = basename(spec->name),
		.relaxed_maps = true,
		.kernel_log_buf = log,
		.kernel_log_size = log ? LOG_SIZE : 0,
	};
	struct contents image = make_image(spec->object, plan, copy, replaced);
	struct bpf_program *root;
	struct warnings warnings;

	collect_warnings(&warnings);
	copy->object = bpf_object__open_mem(image.data, image.size, &options);
	release_warnings(&warnings, !copy->object);
	if (!copy->object)
		die(EXIT_BAD_INPUT, "libbpf cannot read %s", spec->name);
	free(image.data);
	root = find_root(spec, copy->object);
	if (plan) {
		choose_programs(plan, copy->object, root);
		prepare_maps(plan, copy);
	}
	return root;
}

void plan_object(const struct compare_spec *spec, struct plan *plan)
{
	struct instance opened = {};

	open_object(spec, NULL, &opened, NULL, NULL);
	make_plan(plan, spec, opened.object);
	instance_close(&opened);
	check_memory(plan, NR_COPIES);
}

void load_object(const struct compare_spec *spec, const struct plan *plan, struct instance *copy,
		 json_object *replaced)
{
	struct bpf_program *program = open_object(spec, plan, copy, replaced, NULL);
	bool of_map = make_plain_xdp(program);
	struct warnings warnings;
	int err;

	collect_warnings(&warnings);
	err = instance_load_object(copy, program);
	release_warnings(&warnings, err);
	if (err == -ENOMEM)
		die_of_memory(plan, NR_COPIES);
	if (err)
		die(EXIT_BAD_INPUT, "the kernel will not load %s%s", spec->name, !of_map ? "" :
		    " as plain XDP, and cannot run a devmap's or a cpumap's program on a capture");
}

/* Without these two capabilities the verifier is strict about stack and pointers. */
static int load_strictly(struct instance *copy, const struct bpf_program *program)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct own[_LINUX_CAPABILITY_U32S_3], fewer[ARRAY_SIZE(own)];
	int err;

	if (syscall(SYS_capget, &header, own))
		return -errno;
	memcpy(fewer, own, sizeof(fewer));
	fewer[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	fewer[CAP_TO_INDEX(CAP_PERFMON)].effective &= ~CAP_TO_MASK(CAP_PERFMON);
	/* A fixed seed would need one of them. */
	copy->fixed_seeds = false;
	err = syscall(SYS_capset, &header, fewer) ? -errno : instance_load_object(copy, program);
	syscall(SYS_capset, &header, own);
	return err;
}

typedef int load_fn(struct instance *copy, const struct bpf_program *program);

/* Have @load try a copy that is never run. It prints nothing. */
static int try_load(const struct compare_spec *spec, const struct plan *plan, load_fn *load,
		    char *log)
{
	libbpf_print_fn_t printer = libbpf_set_print(NULL);
	json_object *replaced = json_object_new_array();
	struct instance copy = {};
	struct bpf_program *program = open_object(spec, plan, &copy, replaced, log);
	int err;

	make_plain_xdp(program);
	err = load(&copy, program);
	instance_close(&copy);
	json_object_put(replaced);
	libbpf_set_print(printer);
	return err;
}

enum strict_verdict verify_strictly(const struct compare_spec *spec, const struct plan *plan)
{
	char *log = xcalloc(LOG_SIZE, 1);
	int err = try_load(spec, plan, load_strictly, log);
	/* It also calls the reading of a spilled pointer's bytes invalid. */
	bool leaks = strstr(log, " read from stack") || strstr(log, " leaks addr ");

	free(log);
	if (!err)
		return STRICT_ACCEPTS;
	return leaks ? STRICT_FINDS_LEAK : STRICT_STOPS_EARLY;
}

/* libbpf calls back only for sections that have a handler, and keeps those for the process. */
static int add_zeroing_handlers(struct instance *copy, const struct bpf_program *root)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, options, .prog_prepare_load_fn = zero_frames);
	struct bpf_program *program;

	bpf_object__for_each_program(program, copy->object) {
		if (libbpf_register_prog_handler(bpf_program__section_name(program),
						 bpf_program__type(program),
						 bpf_program__expected_attach_type(program),
						 &options) < 0)
			return -errno;
	}
	return 0;
}

bool zero_stacks_from_now_on(const struct compare_spec *spec, const struct plan *plan)
{
	return !try_load(spec, plan, add_zeroing_handlers, NULL) &&
	       !try_load(spec, plan, instance_load_object, NULL);
}
