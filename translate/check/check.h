/* SPDX-License-Identifier: GPL-2.0 */
/* The checkers. They run on every translation, and use nothing of the allocator's. */
#ifndef REJIT_CHECK_H
#define REJIT_CHECK_H

#include "translate/machine/machine.h"

/* The most instructions that are scheduled together. */
#define REJIT_MAX_REGION	64

/* A region's instructions, and for each, the names of its inputs and of its base register. */
struct rejit_order_check {
	struct rejit_insn *insns[REJIT_MAX_REGION];
	u64 inputs[REJIT_MAX_REGION];
	u8 bases[REJIT_MAX_REGION];
};

void rejit_pass_check(struct ir_function *f);
void rejit_check_order(struct rejit_compiler *c, struct rejit_order_check *k, unsigned int count,
		       const struct rejit_insn *end);
void rejit_check_image(struct rejit_compiler *c);

#endif /* REJIT_CHECK_H */
