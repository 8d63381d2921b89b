/* SPDX-License-Identifier: GPL-2.0 */
/* Where the running kernel's BTF says that the members of its structures are. */
#ifndef REJIT_S390_BTF_H
#define REJIT_S390_BTF_H

#include "runtime/arch/arch.h"

struct rejit_btf;

/* Returns an ERR_PTR() of -ENOENT if the kernel has no BTF, or of -EPROTO if it is malformed. */
struct rejit_btf *rejit_btf_open(void);
void rejit_btf_close(struct rejit_btf *btf);

/* These return NULL, or U32_MAX, for what is not there. @type may be NULL. */
const struct btf_type *rejit_btf_struct(const struct rejit_btf *btf, const char *name);
u32 rejit_btf_offset(const struct rejit_btf *btf, const struct btf_type *type, const char *member);

#endif /* REJIT_S390_BTF_H */
