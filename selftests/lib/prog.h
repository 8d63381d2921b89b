/* SPDX-License-Identifier: GPL-2.0 */
/* Load a program, hand it to rejit and run it. Errors are negative errnos. */
#ifndef SELFTESTS_PROG_H
#define SELFTESTS_PROG_H

#include "tools/instance/instance.h"

/* The kernel's instruction macros: BPF_MOV64_IMM() and the rest. */
#include "linux/filter.h"

#define PACKET_MAX	2048

/* The kernel's answer where its JIT, or the lack of one, cannot do what is asked. */
#define ENOTSUPP	524

struct packet {
	__u32 size;
	__u8 data[PACKET_MAX];
};

/* The verifier's log or rejit's reason, after a call below has failed. */
const char *prog_error(void);

/* NULL, or why no test of rejit can run here: the text for a SKIP. */
const char *rejit_missing(void);

/*
 * Choose the kernel's engine for the programs loaded from now on. Returns
 * -EOPNOTSUPP if this kernel lacks it. The setting is put back at exit.
 */
int kernel_jit_set(bool on);

/* Return a file descriptor. */
int prog_load(enum bpf_prog_type type, const struct bpf_insn *insns, size_t nr_insns);
int prog_load_with(enum bpf_prog_type type, const struct bpf_insn *insns, size_t nr_insns,
		   struct bpf_prog_load_opts *opts);

/*
 * In these four, @fd is a program or a socket with a filter. Accelerating succeeds
 * only if a run of the program then leads to translated code of the kind that was asked for.
 */
int prog_accelerate(int fd, __u32 flags);
int prog_accelerate_with(int fd, const struct rejit_tuning *tuning);
int prog_revert(int fd);
bool prog_is_translated(int fd);

struct rejit_subject prog_subject(int fd);

/* Run once on @packet, and update it. NULL stands for 64 zero bytes. */
int prog_run(int fd, struct packet *packet, __u32 *verdict);

#endif /* SELFTESTS_PROG_H */
