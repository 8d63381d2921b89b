/* SPDX-License-Identifier: GPL-2.0 */
/* The checkers. They run on every translation, and use nothing of the allocator's. */
#ifndef REJIT_CHECK_H
#define REJIT_CHECK_H

#include "translate/machine/machine.h"

void rejit_pass_check(struct ir_function *f);
bool rejit_memory_orders(const struct rejit_insn *a, const struct rejit_insn *b);
void rejit_check_order(struct rejit_compiler *c, const struct rejit_insn *last);
void rejit_check_image(struct rejit_compiler *c);

#endif /* REJIT_CHECK_H */
