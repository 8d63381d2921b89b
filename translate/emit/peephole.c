// SPDX-License-Identifier: GPL-2.0
/* Let the back end combine neighbouring instructions, before the scheduler parts them. */
#include "translate/emit/emit.h"

void rejit_pass_peephole(struct ir_function *f)
{
	struct rejit_emitter e = { .c = f->c, .f = f };

	if (f->c->target->ops->peephole)
		f->c->target->ops->peephole(&e, f->subprog->label);
}
