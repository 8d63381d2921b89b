/* SPDX-License-Identifier: GPL-2.0 */
/* From a struct bpf_prog to a struct rejit_source. */
#ifndef REJIT_IMPORT_H
#define REJIT_IMPORT_H

#include "runtime/install/install.h"
#include "runtime/maps/maps.h"

/* policy.c */
int rejit_check_program(const struct bpf_prog *prog, bool privileged, struct rejit_error *error);
int rejit_check_policy(const struct rejit_ref *ref, u32 flags, struct rejit_error *error);
bool rejit_may_see_addresses(void);

/* import.c */
struct rejit_source *rejit_import(const struct bpf_prog *prog, const void *original, u32 flags,
				  struct rejit_error *error);
struct rejit_source *rejit_import_standalone(const struct bpf_prog *prog, void *memory, u32 flags,
					     struct rejit_error *error);
void rejit_import_free(struct rejit_source *source);
void rejit_import_layout(struct rejit_layout *layout);

/* chain.c: puts other functions in place of the module's. */
void rejit_import_link(struct rejit_source *source, u64 find_entry, u64 call_program);

/* calls.c: the verifier may then pass pointers of its own, such as a type's description. */
bool rejit_calls_kfuncs(const struct rejit_source *source);

/* join.c: instruction @at of an imported @source, as the kernel has it. */
const struct bpf_insn *rejit_kernel_insn(const struct rejit_source *source, u32 at);

/* trampolines.c */
const struct rejit_deps *rejit_deps_of(const struct rejit_source *source);

#endif /* REJIT_IMPORT_H */
