/* SPDX-License-Identifier: GPL-2.0 */
/* From a struct bpf_prog to a struct rejit_source. */
#ifndef REJIT_IMPORT_H
#define REJIT_IMPORT_H

#include "runtime/install/install.h"
#include "runtime/maps/maps.h"

/* import.c */
struct rejit_source *rejit_import(const struct bpf_prog *prog, const void *original, u32 flags,
				  struct rejit_error *error);
void rejit_import_free(struct rejit_source *source);
void rejit_import_layout(struct rejit_layout *layout);

/* calls.c: the verifier may then pass pointers of its own, such as a type's description. */
bool rejit_calls_kfuncs(const struct rejit_source *source);

/* join.c: instruction @at of an imported @source, as the kernel has it. */
const struct bpf_insn *rejit_kernel_insn(const struct rejit_source *source, u32 at);

/* trampolines.c */
const struct rejit_deps *rejit_deps_of(const struct rejit_source *source);

#endif /* REJIT_IMPORT_H */
