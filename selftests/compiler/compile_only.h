/* SPDX-License-Identifier: GPL-2.0 */
/* Translate cases for any target, under the sanitizers, and never run the code. */
#ifndef SELFTESTS_COMPILE_ONLY_H
#define SELFTESTS_COMPILE_ONLY_H

#include "compiler/targets.h"
#include "model/model.h"

#define ARENA_START	0x02000000

/* Allocations are counted from 1. Number @fail_at fails, and with @stays_out all later ones. */
struct allocations {
	u32 count;
	u32 fail_at;
	bool stays_out;
};

/**
 * struct compilation - one translation
 * @options: the caller may change them between prepare_compilation() and compile_case()
 * @pooled: let the compiler use its pools. Otherwise each object is a block of its
 *	own, which the sanitizer guards and which can fail by itself.
 * @allocations: of objects, or of the pools' chunks
 * @place_error: what choosing an address returns
 * @image: the result, whose code is replaced by @checksum
 * @checksum: of the code
 * @refusal: or why there is none
 */
struct compilation {
	struct rejit_options options;
	bool pooled;
	struct allocations allocations;
	int place_error;
	struct rejit_image image;
	u64 checksum;
	struct rejit_refusal refusal;
};

/* The case that the calls below work on. */
void link_case(const struct test_case *c);
void prepare_compilation(struct compilation *run, const struct test_target *target, u32 variant);
int compile_case(struct compilation *run);

#endif /* SELFTESTS_COMPILE_ONLY_H */
