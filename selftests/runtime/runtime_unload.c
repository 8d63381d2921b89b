// SPDX-License-Identifier: GPL-2.0
/*
 * usage: runtime_unload MODULE.ko UNLOADS
 *
 * Remove the module while another process reads an accelerated program's JITed code, as
 * bpftool and perf do. The reader is starved of CPU, so that it is mostly asleep in the
 * midst of a copy. This must have the module to itself.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "kselftest.h"
#include "support.h"

#define NR_INSNS	40000
#define ANSWER		42
#define CODE_SIZE	(NR_INSNS * 16)

/* Every page of the buffer faults in anew, which gives the copy many places to sleep. */
static void read_for_ever(int prog, unsigned int *nr_reads)
{
	if (nice(19) < 0)
		exit(1);
	for (;; ++*nr_reads) {
		void *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (read_stock_code(prog, code, CODE_SIZE) < NR_INSNS)
			exit(1);
		munmap(code, CODE_SIZE);
	}
}

static int load_long(void)
{
	static struct bpf_insn insns[NR_INSNS];

	for (unsigned int i = 0; i < NR_INSNS - 1; i++)
		insns[i] = BPF_MOV64_IMM(BPF_REG_0, ANSWER);
	insns[NR_INSNS - 1] = BPF_EXIT_INSN();
	return prog_load(BPF_PROG_TYPE_SCHED_CLS, insns, NR_INSNS);
}

int main(int argc, char **argv)
{
	const char *missing = idle_module_missing() ?: engine_missing(true);
	unsigned int *nr_reads, goal, done;
	pid_t reader, hog;
	int prog;

	ksft_print_header();
	if (argc != 3)
		ksft_exit_fail_msg("usage: %s MODULE.ko UNLOADS\n", argv[0]);
	if (missing)
		ksft_exit_skip("%s\n", missing);
	ksft_set_plan(2);
	fflush(stdout);
	goal = atoi(argv[2]);
	prog = load_long();
	nr_reads = mmap(NULL, sizeof(*nr_reads), PROT_READ | PROT_WRITE,
			MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	move_to_cpu(second_cpu_missing() ? 0 : 1);
	reader = fork();
	if (!reader)
		read_for_ever(prog, nr_reads);
	hog = fork();
	while (!hog)
		;
	move_to_cpu(0);

	for (done = 0; done < goal; done++) {
		if (prog_accelerate(prog, 0) || verdict_of(prog) != ANSWER || usleep(100000) ||
		    module_unload() || verdict_of(prog) != ANSWER || module_load(argv[1], ""))
			break;
	}
	ksft_test_result(done && done == goal, "%u unloads\n", goal);
	ksft_test_result(*nr_reads && !waitpid(reader, NULL, WNOHANG), "the reader read on\n");
	kill(reader, SIGKILL);
	kill(hog, SIGKILL);
	ksft_finished();
}
