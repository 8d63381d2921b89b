/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the fallback JIT share. */
#ifndef REJIT_FALLBACK_INTERNAL_H
#define REJIT_FALLBACK_INTERNAL_H

#include <linux/kprobes.h>

#include "runtime/fallback/fallback.h"

/**
 * struct rejit_diversion - calls of a kernel function that go to one of the module instead
 * @kprobe: on the kernel's function
 * @original: that function, as a pointer to call. The module's own calls are not diverted.
 * @nr_callers: the tasks that were diverted, and have not yet left the module's function
 * @never_runs: the probe's handler never lets the kernel's function run
 */
struct rejit_diversion {
	struct kprobe kprobe;
	void *original;
	atomic_t nr_callers;
	bool never_runs;
};

/* divert.c */
int rejit_diversion_start(struct rejit_diversion *diversion, const char *function,
			  kprobe_pre_handler_t handler);
void rejit_diversion_stop(struct rejit_diversion *diversion);
int rejit_let_run(const struct kprobe *kprobe, struct pt_regs *regs);
int rejit_divert(struct rejit_diversion *diversion, struct pt_regs *regs, void *to);
int rejit_return_at_once(struct pt_regs *regs, unsigned long result);
void rejit_diversion_leave(struct rejit_diversion *diversion);

/* load.c */
int rejit_intercept_loads(const char **function);
void rejit_release_loads(void);

/* image.c */
extern struct rejit_diversion rejit_jit_diversion;

struct bpf_prog *rejit_stock_jit(void *env, struct bpf_prog *prog);
struct bpf_prog *rejit_placeholder_create(u32 size);
void rejit_take_image(struct bpf_prog *prog, struct bpf_prog *placeholder);
void rejit_link_to_image(struct rejit_source *source, const void *image, u32 secret);
u32 rejit_image_secret(const void *image);
struct bpf_prog *rejit_image_build(struct rejit_source *source, struct bpf_prog **functions,
				   const struct rejit_choice *choice, struct rejit_error *error);

/* source.c */
struct rejit_source *rejit_import_loading(const struct bpf_prog *prog,
					  const struct bpf_prog_aux *functions, u32 flags,
					  struct rejit_error *error);

#endif /* REJIT_FALLBACK_INTERNAL_H */
