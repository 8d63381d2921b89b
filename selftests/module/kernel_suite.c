// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's own lib/test_bpf.c, unchanged, with each program handed to rejit
 * between its creation and its first run. That file counts the cases that pass;
 * this one counts those that were translated.
 */
#include <linux/filter.h>
#include <linux/module.h>

#include "tuning.h"

static unsigned int nr_programs, nr_translated;

module_param_named(programs, nr_programs, uint, 0444);
module_param_named(translated, nr_translated, uint, 0444);

static void accelerate(struct bpf_prog *prog)
{
	struct rejit_error error;

	nr_programs++;
	if (rejit_prog_accelerate(prog, &tuning, &error))
		pr_cont("refused at %d: %s; ", error.insn, error.reason);
	else
		nr_translated += rejit_prog_is_accelerated(prog);
}

static int create_and_accelerate(struct bpf_prog **prog, struct sock_fprog_kern *filter)
{
	int err = bpf_prog_create(prog, filter);

	if (!err)
		accelerate(*prog);
	return err;
}

static struct bpf_prog *select_and_accelerate(struct bpf_prog *prog, int *err)
{
	prog = bpf_prog_select_runtime(prog, err);
	if (!*err)
		accelerate(prog);
	return prog;
}

static struct bpf_prog *reverted(struct bpf_prog *prog)
{
	rejit_prog_revert(prog);
	return prog;
}

#define bpf_prog_create		create_and_accelerate
#define bpf_prog_select_runtime	select_and_accelerate
#define bpf_prog_destroy(prog)	bpf_prog_destroy(reverted(prog))
#define bpf_prog_free(prog)	bpf_prog_free(reverted(prog))

#undef pr_fmt
#include TEST_BPF
