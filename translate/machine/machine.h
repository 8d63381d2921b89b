/* SPDX-License-Identifier: GPL-2.0 */
/* Machine instructions (insn.h), and their selection (select.h). */
#ifndef REJIT_MACHINE_H
#define REJIT_MACHINE_H

#include "translate/machine/select.h"

void rejit_pass_select(struct ir_function *f);
void rejit_pass_prune(struct ir_function *f);
void rejit_pass_constants(struct ir_function *f);

/* frame.c */
void rejit_lay_out_frame(struct ir_function *f);
bool rejit_limit_frame(struct ir_function *f, u32 bytes);

#endif /* REJIT_MACHINE_H */
