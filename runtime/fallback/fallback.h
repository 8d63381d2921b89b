/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fallback JIT: on 32-bit ARM, it compiles at load time what the kernel's JIT declines.
 * See Documentation/fallback.rst. The rest of the module needs only what is here.
 */
#ifndef REJIT_FALLBACK_H
#define REJIT_FALLBACK_H

#include "runtime/import/import.h"

#ifdef CONFIG_REJIT_FALLBACK_JIT

/* mode.c */
void rejit_fallback_init(void);
void rejit_fallback_exit(void);
void rejit_describe_fallback(struct rejit_status *status);

/* image.c. These also know a program that an earlier instance of the module compiled. */
bool rejit_is_fallback(const struct bpf_prog *prog);
/* The other two take only such a program. */
void rejit_fallback_query(const struct bpf_prog *prog, struct rejit_info *info);
int rejit_fallback_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot);

/* source.c: what the compiler was given for such a program. */
struct rejit_source *rejit_fallback_source(const struct bpf_prog *prog, struct rejit_error *error);

#else

static inline void rejit_fallback_init(void) { }
static inline void rejit_fallback_exit(void) { }
static inline void rejit_describe_fallback(struct rejit_status *status) { }
static inline bool rejit_is_fallback(const struct bpf_prog *prog) { return false; }

/* The compiler drops each call of these. */
void rejit_fallback_query(const struct bpf_prog *prog, struct rejit_info *info);
int rejit_fallback_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot);
struct rejit_source *rejit_fallback_source(const struct bpf_prog *prog, struct rejit_error *error);

#endif /* CONFIG_REJIT_FALLBACK_JIT */
#endif /* REJIT_FALLBACK_H */
