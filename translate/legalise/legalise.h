/* SPDX-License-Identifier: GPL-2.0 */
/* The passes that are never skipped: from any IR to what a back end can select. */
#ifndef REJIT_LEGALISE_H
#define REJIT_LEGALISE_H

#include "translate/ir/ir.h"

void rejit_pass_packets(struct ir_function *f);
void rejit_pass_divisions(struct ir_function *f);
void rejit_pass_split(struct ir_function *f);
void rejit_pass_signature(struct ir_function *f);

struct ir_node *ir_divide_by_constant(struct ir_function *f, struct ir_node *a, u64 d);

#endif /* REJIT_LEGALISE_H */
