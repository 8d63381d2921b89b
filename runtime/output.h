/* SPDX-License-Identifier: GPL-2.0 */
/* The output of a dump. */
#ifndef REJIT_OUTPUT_H
#define REJIT_OUTPUT_H

#include "runtime/runtime.h"

struct rejit_output {
	struct rejit_dump *request;
	const struct bpf_prog *prog;
	unsigned long address;		/* of the code */
	u32 length;
	bool faulted;
};

/* output.c: what does not fit the request's buffer is only counted. */
void rejit_put(struct rejit_output *out, const void *bytes, u32 count);
/* For up to REJIT_PIECE_SIZE characters. */
#define REJIT_PIECE_SIZE	127
__printf(2, 3) void rejit_put_text(struct rejit_output *out, const char *fmt, ...);

/* inputs.c */
void rejit_put_inputs(struct rejit_output *out, const struct rejit_source *source,
		      const struct rejit_options *options, const u8 *code, u32 size);

#endif /* REJIT_OUTPUT_H */
