// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, running and stopping the copies. They are attached to nothing that carries
 * traffic, and share no map with each other or with anybody else.
 */
#include <sys/socket.h>
#include <bpf/libbpf.h>

#include "tools/compare/copies.h"

static void accelerate_copy(struct rejit_subject subject, const char *name, bool is_target,
			    const struct rejit_tuning *tuning)
{
	struct rejit_error error;
	char *reason;

	if (!device_accelerate(subject, tuning, &error))
		return;
	reason = refusal_text(&error);
	if (!is_target)
		die(EXIT_FAILED, "%s: refused: %s", name, reason);
	complain("warning: %s stays on the stock engine: %s", name, reason);
	free(reason);
}

static void start_object(const struct copy *copy, const struct rejit_tuning *tuning)
{
	int mark = bpf_map_create(BPF_MAP_TYPE_ARRAY, PRIVATE_COPY_MARK, sizeof(u32), 1, 1, NULL);
	struct bpf_program *program;

	bpf_object__for_each_program(program, copy->object) {
		struct rejit_subject subject = prog_subject(bpf_program__fd(program));
		u32 count;

		if (!bpf_program__autoload(program))
			continue;
		if (bpf_prog_bind_map(subject.fd, mark, NULL))
			die(EXIT_FAILED, "cannot mark a copy as private: %m");
		/* A watcher may have taken it while the others were being verified. */
		device_revert(subject, &count);
		if (tuning)
			accelerate_copy(subject, bpf_program__name(program),
					subject.fd != copy->subject.fd, tuning);
	}
	close(mark);
}

static void start_filter(struct copy *copy, const struct sock_fprog *filter,
			 const struct rejit_tuning *tuning)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		die(EXIT_FAILED, "cannot make a socket to hold the filter: %m");
	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, filter, sizeof(*filter)))
		die(EXIT_BAD_INPUT, "the kernel will not load the filter: %s",
		    errno == ENOMEM ? "it is larger than net.core.optmem_max" : strerror(errno));
	copy->subject = socket_subject(fd);
	if (tuning)
		accelerate_copy(copy->subject, "the filter", false, tuning);
}

void copies_load(struct copy *copies, const struct compare_spec *spec,
		 const struct sock_fprog *classic, json_object *replaced)
{
	for (int i = 0; i < NR_COPIES; i++) {
		const struct rejit_tuning *tuning = i == REJIT ? &spec->tuning : NULL;

		copies[i] = (struct copy){};
		if (classic) {
			start_filter(&copies[i], classic, tuning);
		} else {
			load_object(spec, &copies[i], replaced);
			start_object(&copies[i], tuning);
		}
	}
}

/* The module would let go within seconds anyway. This leaves nothing behind at all. */
static void stop(struct copy *copy)
{
	struct bpf_program *program;
	u32 count;

	if (!copy->object) {
		device_revert(copy->subject, &count);
		close(copy->subject.fd);
		return;
	}
	bpf_object__for_each_program(program, copy->object) {
		if (bpf_program__autoload(program))
			device_revert(prog_subject(bpf_program__fd(program)), &count);
	}
	unload_object(copy);
}

bool copies_unload(struct copy *copies)
{
	struct rejit_info info;

	for (int i = 0; i < NR_COPIES; i++) {
		bool wanted = i == REJIT;

		if (device_query(copies[i].subject, &info) || is_accelerated(&info) != wanted)
			die(EXIT_FAILED, "another command switched a copy meanwhile: try again");
		stop(&copies[i]);
	}
	return info.flags & REJIT_INFO_JITED;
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

bool copy_run(const struct copy *copy, const struct frame *frame, struct outcome *outcome)
{
	int err;

	if (frame->size > FRAME_MAX)
		return false;
	err = (copy->object ? run_program : run_filter)(copy->subject, frame, outcome);
	if (err && err != -EINVAL)
		die(EXIT_FAILED, "the kernel cannot run a copy: %s", strerror(-err));
	return !err;
}
