/* SPDX-License-Identifier: GPL-2.0 */
/* Translate cases for any target, under the sanitizers, and never run the code. */
#ifndef SELFTESTS_DRY_H
#define SELFTESTS_DRY_H

#include "compiler/targets.h"
#include "model/model.h"

/* Allocations are counted from 1. Number @fail_at fails, and with @stays_out all later ones. */
struct allocations {
	u32 count;
	u32 fail_at;
	bool stays_out;
};

/**
 * struct dry_run - one translation
 * @options: the caller may change them between dry_prepare() and dry_translate()
 * @pooled: let the compiler use its pools. Otherwise each object is a block of its
 *	own, which the sanitizer guards and which can fail by itself.
 * @allocations: of objects, or of the pools' chunks
 * @place_error: what choosing an address returns
 * @image: the result, whose code is replaced by @checksum
 * @checksum: of the code
 * @refusal: or why there is none
 */
struct dry_run {
	struct rejit_options options;
	bool pooled;
	struct allocations allocations;
	int place_error;
	struct rejit_image image;
	u64 checksum;
	struct rejit_refusal refusal;
};

/* The case that the calls below work on. */
void dry_link(const struct test_case *c);
void dry_prepare(struct dry_run *run, const struct test_target *target, u32 variant);
int dry_translate(struct dry_run *run);

#endif /* SELFTESTS_DRY_H */
