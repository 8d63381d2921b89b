// SPDX-License-Identifier: GPL-2.0
/* A translation's first error, and its budget of work. */
#include "translate/base/base.h"

/* Real programs take a tenth of this. */
#define WORK_PER_INSN	1024
#define FREE_SLICES	64

void rejit_refuse(struct rejit_compiler *c, int error, u32 insn, const char *format, ...)
{
	va_list args;

	if (c->error)
		return;
	c->error = error;
	c->refusal->insn = insn;
	va_start(args, format);
	vsnprintf(c->refusal->reason, sizeof(c->refusal->reason), format, args);
	va_end(args);
}

void rejit_end_slice(struct rejit_compiler *c)
{
	c->work_slices += c->work / REJIT_WORK_SLICE;
	c->work %= REJIT_WORK_SLICE;
	if (c->work_slices > FREE_SLICES + c->source->nr_insns / (REJIT_WORK_SLICE / WORK_PER_INSN))
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN, "too intricate to translate in time");
	if (!rejit_yield())
		rejit_refuse(c, -EINTR, REJIT_NO_INSN, "interrupted");
}
