// SPDX-License-Identifier: GPL-2.0
/*
 * usage: survey OBJECT...
 *
 * Load the networking programs of BPF objects, hand each to rejit, and list those
 * that it refuses. Programs that this kernel does not load are only counted.
 * If LIST is set, only load them, and print each one's name, a tab, and "loads" or why it does not.
 * If THEN is set, the programs stay loaded, and that shell command runs at the end.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <bpf/libbpf.h>

#include "lib/prog.h"
#include "kselftest.h"

/* Each stock kernel loads more than this. */
#define LEAST_TRANSLATED	250
/* Newer than the libbpf of Debian 12. */
#define PROG_TYPE_NETFILTER	32
#define ATTACH_NETFILTER	45

static unsigned int nr_unloadable, nr_translated, nr_refused;
static const char *command;
static bool lists;
static char cause[200];

/* Keeps the verifier's reason, which is the line before its figures, or else the first warning. */
static int note_cause(enum libbpf_print_level level, const char *format, va_list args)
{
	char *text, *end, *line;

	if (level != LIBBPF_WARN || vasprintf(&text, format, args) < 0)
		return 0;
	end = strstr(text, "\nprocessed ");
	if (end)
		*end = '\0';
	line = end ? (strrchr(text, '\n') ?: text) + 1 : text;
	if (end || !*cause)
		snprintf(cause, sizeof(cause), "%.*s", (int)strcspn(line, "\n"), line);
	free(text);
	return 0;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* The module is asked, by way of a program of the same type that only returns. */
static bool has_networking_type(const struct bpf_program *prog)
{
	const struct bpf_insn insns[] = { BPF_MOV64_IMM(BPF_REG_0, 1), BPF_EXIT_INSN() };

	LIBBPF_OPTS(bpf_prog_load_opts, opts,
		    .expected_attach_type = bpf_program__expected_attach_type(prog));
	int fd = prog_load_with(bpf_program__type(prog), insns, 2, &opts);
	bool foreign = fd < 0 ||
		       (prog_accelerate(fd, 0) && strstr(prog_error(), "not a networking type"));

	close(fd);
	return !foreign;
}

static bool is_networking(struct bpf_program *prog)
{
	const char *section = bpf_program__section_name(prog);

	if (starts_with(section, "tc") || starts_with(section, "netkit"))
		bpf_program__set_type(prog, BPF_PROG_TYPE_SCHED_CLS);
	if (starts_with(section, "netfilter")) {
		bpf_program__set_type(prog, PROG_TYPE_NETFILTER);
		bpf_program__set_expected_attach_type(prog, ATTACH_NETFILTER);
	}
	return has_networking_type(prog);
}

static void translate(const char *path, struct bpf_program *prog)
{
	int fd = bpf_program__fd(prog), err = prog_is_translated(fd) ? 0 : prog_accelerate(fd, 0);

	/* This keeps the program loaded for the command. */
	if (command && dup(fd) < 0)
		ksft_exit_fail_perror("dup");
	if (!err) {
		nr_translated++;
		return;
	}
	nr_refused++;
	ksft_print_msg("refused %s %s: %s: %s\n", path, bpf_program__name(prog), strerror(-err),
		       prog_error());
}

/*
 * Try the networking program with that index, or all of them if @only is negative. If they do
 * not load together, try each alone, unless the object needs BTF that the kernel lacks.
 */
static void try_object(const char *path, int only)
{
	struct bpf_object *object = bpf_object__open(path);
	struct bpf_program *prog;
	struct bpf_map *map;
	int count = 0, err;
	bool singly;

	if (!object) {
		ksft_print_msg("libbpf cannot read %s\n", path);
		return;
	}
	bpf_object__for_each_program(prog, object) {
		bool networking = is_networking(prog);

		bpf_program__set_autoload(prog, networking && (only < 0 || only == count));
		count += networking;
	}
	bpf_object__for_each_map(map, object)
		bpf_map__set_pin_path(map, NULL);
	*cause = '\0';
	err = count ? bpf_object__load(object) : 0;
	singly = err && err != -ESRCH && only < 0 && count > 1;
	bpf_object__for_each_program(prog, object) {
		if (!bpf_program__autoload(prog) || singly)
			continue;
		nr_unloadable += !!err;
		if (lists)
			printf("%s %s\t%s\n", path, bpf_program__name(prog), err ? cause : "loads");
		else if (!err)
			translate(path, prog);
	}
	bpf_object__close(object);
	while (singly && count--)
		try_object(path, count);
}

int main(int argc, char **argv)
{
	const char *missing = rejit_missing();

	ksft_print_header();
	if (missing)
		ksft_exit_skip("%s\n", missing);
	ksft_set_plan(2);
	libbpf_set_print(note_cause);
	kernel_jit_set(true);
	command = getenv("THEN");
	lists = getenv("LIST");

	while (*++argv)
		try_object(*argv, -1);
	if (lists)
		return 0;
	if (command && system(command))
		ksft_exit_fail_msg("%s failed\n", command);
	ksft_print_msg("%u translated, %u refused, %u not loaded by this kernel\n", nr_translated,
		       nr_refused, nr_unloadable);
	ksft_test_result(nr_translated >= LEAST_TRANSLATED, "enough programs load\n");
	ksft_test_result(!nr_refused, "all of them translate\n");
	ksft_finished();
}
