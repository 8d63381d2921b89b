/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For test modules, which run code that the verifier would never let through.
 * The caller vouches for the program. It needs REJIT_IMPORT_NS(), and every
 * function here may sleep.
 */
#ifndef REJIT_EXPORT_H
#define REJIT_EXPORT_H

#include <linux/version.h>

#include "runtime/base/base.h"

/* Both spellings compile everywhere, and other modules have no probes, so this asks the version. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define EXPORT_SYMBOL_REJIT(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, "REJIT")
#define REJIT_IMPORT_NS()		MODULE_IMPORT_NS("REJIT")
#else
#define EXPORT_SYMBOL_REJIT(symbol)	EXPORT_SYMBOL_NS_GPL(symbol, REJIT)
#define REJIT_IMPORT_NS()		MODULE_IMPORT_NS(REJIT)
#endif

struct rejit_code;

/* The caller keeps @prog alive until it has reverted it. */
int rejit_prog_accelerate(struct bpf_prog *prog, const struct rejit_tuning *tuning,
			  struct rejit_error *error);
bool rejit_prog_is_accelerated(const struct bpf_prog *prog);
/* Does nothing if @prog is not accelerated. */
void rejit_prog_revert(struct bpf_prog *prog);

/* Translates @source into the arena, or returns an ERR_PTR(). */
struct rejit_code *rejit_code_create(const struct rejit_source *source,
				     const struct rejit_tuning *tuning, struct rejit_error *error);
void *rejit_code_entry(const struct rejit_code *code);
/* No CPU may be running @code. */
void rejit_code_destroy(struct rejit_code *code);

void rejit_describe_kernel(struct rejit_layout *layout);

#endif /* REJIT_EXPORT_H */
