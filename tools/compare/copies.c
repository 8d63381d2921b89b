// SPDX-License-Identifier: GPL-2.0
/*
 * Loading and running the copies. They are attached to nothing that carries
 * traffic, and share no map with each other or with anybody else.
 */
#include <sys/socket.h>
#include <unistd.h>
#include <bpf/libbpf.h>

#include "tools/compare/compare.h"

#define COMMON_TYPES	"xdp, tc or socket"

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

static bool reads_clock(const struct bpf_program *program)
{
	const struct bpf_insn *insn = bpf_program__insns(program);

	for (size_t i = bpf_program__insn_cnt(program); i; i--, insn++) {
		if (insn->code != (BPF_JMP | BPF_CALL) || insn->src_reg)
			continue;
		switch (insn->imm) {
		case BPF_FUNC_ktime_get_ns:
		case BPF_FUNC_ktime_get_boot_ns:
		case BPF_FUNC_ktime_get_coarse_ns:
		case BPF_FUNC_ktime_get_tai_ns:
		case BPF_FUNC_jiffies64:
		case BPF_FUNC_get_prandom_u32:
			return true;
		}
	}
	return false;
}

static void accelerate_copy(struct rejit_subject subject, const char *name,
			    const struct rejit_tuning *tuning)
{
	struct rejit_error error;

	if (device_accelerate(subject, tuning, &error))
		die(EXIT_FAILED, "%s: refused: %s", name, refusal_text(&error));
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

/* Older loaders took any name for a section, and the type from their command line. */
static void impose_type(struct bpf_object *object, const char *name)
{
	enum bpf_attach_type attach_type;
	struct bpf_program *program;
	enum bpf_prog_type type;

	if (libbpf_prog_type_by_name(name, &type, &attach_type))
		die(EXIT_USAGE, "\"%s\" is not a type: give a section's name, such as %s", name,
		    COMMON_TYPES);
	bpf_object__for_each_program(program, object) {
		if (bpf_program__type(program) != BPF_PROG_TYPE_UNSPEC)
			continue;
		bpf_program__set_type(program, type);
		bpf_program__set_expected_attach_type(program, attach_type);
	}
}

/* Programs of the chosen one's type come too, since it may tail-call them. */
static struct bpf_object *load_object(const struct copies *copies)
{
	libbpf_print_fn_t quiet = libbpf_set_print(print_warning);
	struct bpf_object *object = bpf_object__open_file(copies->path, NULL);
	struct bpf_program *program;
	enum bpf_prog_type type;
	struct bpf_map *map;

	if (!object)
		die(EXIT_BAD_INPUT, "libbpf cannot read %s", copies->path);
	if (copies->type)
		impose_type(object, copies->type);
	program = bpf_object__find_program_by_name(object, copies->program);
	type = program ? bpf_program__type(program) : BPF_PROG_TYPE_UNSPEC;
	if (!type)
		die(EXIT_BAD_INPUT, "the section of %s names no program type: add --type %s",
		    copies->program, COMMON_TYPES);
	if (!takes_frames(type))
		die(EXIT_BAD_INPUT, "%s is a %s program, which the kernel cannot run on a capture",
		    copies->program, libbpf_bpf_prog_type_str(type));

	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, bpf_program__type(program) == type);
	bpf_object__for_each_map(map, object)
		bpf_map__set_pin_path(map, NULL);
	if (bpf_object__load(object))
		die(EXIT_BAD_INPUT, "the kernel will not load %s", copies->path);
	libbpf_set_print(quiet);
	return object;
}

static void load_object_copy(struct copies *copies, enum side side,
			     const struct rejit_tuning *tuning)
{
	struct bpf_object *object = load_object(copies);
	int mark = bpf_map_create(BPF_MAP_TYPE_ARRAY, PRIVATE_COPY_MARK, sizeof(u32), 1, 1, NULL);
	struct bpf_program *program;

	copies->objects[side] = object;
	bpf_object__for_each_program(program, object) {
		struct rejit_subject subject = prog_subject(bpf_program__fd(program));
		u32 count;

		if (!bpf_program__autoload(program))
			continue;
		if (bpf_prog_bind_map(subject.fd, mark, NULL))
			die(EXIT_FAILED, "cannot mark a copy as private: %m");
		/* A watcher may have taken it while the others were being verified. */
		device_revert(subject, &count);
		if (side == REJIT)
			accelerate_copy(subject, bpf_program__name(program), tuning);
		if (!strcmp(bpf_program__name(program), copies->program))
			copies->subjects[side] = subject;
		copies->reads_clock |= reads_clock(program);
	}
	close(mark);
}

static void load_filter_copy(struct copies *copies, enum side side,
			     const struct rejit_tuning *tuning)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		die(EXIT_FAILED, "cannot make a socket to hold the filter: %m");
	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &copies->filter, sizeof(copies->filter)))
		die(EXIT_BAD_INPUT, "the kernel will not load the filter: %s",
		    errno == ENOMEM ? "it is larger than net.core.optmem_max" : strerror(errno));
	copies->subjects[side] = socket_subject(fd);
	if (side == REJIT)
		accelerate_copy(copies->subjects[side], "the filter", tuning);
}

void copies_load(struct copies *copies, const struct rejit_tuning *tuning)
{
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		if (copies->path)
			load_object_copy(copies, side, tuning);
		else
			load_filter_copy(copies, side, tuning);
	}
}

/* The module would let go within seconds anyway. This leaves nothing behind at all. */
void copies_unload(struct copies *copies)
{
	struct bpf_program *program;
	u32 count;

	for (enum side side = STOCK; side < NR_SIDES; side++) {
		if (!copies->path) {
			device_revert(copies->subjects[side], &count);
			close(copies->subjects[side].fd);
			continue;
		}
		bpf_object__for_each_program(program, copies->objects[side]) {
			if (bpf_program__autoload(program))
				device_revert(prog_subject(bpf_program__fd(program)), &count);
		}
		bpf_object__close(copies->objects[side]);
	}
}

static int run_program(struct rejit_subject subject, const struct frame *frame,
		       struct outcome *outcome)
{
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.data_in = frame->data,
		.data_size_in = frame->size,
		.data_out = outcome->data,
		.data_size_out = sizeof(outcome->data),
		.repeat = 1,
	};
	int err = bpf_prog_test_run_opts(subject.fd, &run);

	outcome->verdict = run.retval;
	outcome->ns = run.duration;
	outcome->size = run.data_size_out;
	return err;
}

static int run_filter(struct rejit_subject subject, const struct frame *frame,
		      struct outcome *outcome)
{
	struct rejit_run run = {
		.subject = subject,
		.data = (uintptr_t)frame->data,
		.size = frame->size,
	};
	int err = device_request(REJIT_IOC_RUN, &run);

	outcome->verdict = run.verdict;
	outcome->ns = run.duration_ns;
	outcome->size = 0;
	return err;
}

bool copies_run(const struct copies *copies, enum side side, const struct frame *frame,
		struct outcome *outcome)
{
	int err;

	if (frame->size > FRAME_MAX)
		return false;
	err = (copies->path ? run_program : run_filter)(copies->subjects[side], frame, outcome);
	if (err && err != -EINVAL)
		die(EXIT_FAILED, "the kernel cannot run a copy: %s", strerror(-err));
	return !err;
}
