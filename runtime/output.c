// SPDX-License-Identifier: GPL-2.0
/* Writing a dump to its caller's buffer. */

#include <linux/uaccess.h>

#include "runtime/output.h"

void rejit_put(struct rejit_output *out, const void *bytes, u32 count)
{
	u8 __user *buffer = u64_to_user_ptr(out->request->buffer);
	u32 capacity = out->request->size;

	if (out->length < capacity &&
	    copy_to_user(buffer + out->length, bytes, min(count, capacity - out->length)))
		out->faulted = true;
	/* Frozen maps can be of any size, and the count must not wrap. */
	out->length += min(count, U32_MAX - out->length);
	cond_resched();
}

void rejit_put_text(struct rejit_output *out, const char *fmt, ...)
{
	char text[REJIT_PIECE_SIZE + 1];
	va_list args;

	va_start(args, fmt);
	rejit_put(out, text, vscnprintf(text, sizeof(text), fmt, args));
	va_end(args);
}
