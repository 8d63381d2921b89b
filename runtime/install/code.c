// SPDX-License-Identifier: GPL-2.0
/* Runs the compiler within the module's limits, and puts its output into the arena. */

#include <linux/ktime.h>
#include <linux/random.h>

#include "runtime/install/install.h"

static_assert(REJIT_NO_INSN == REJIT_INSN_NONE);

/* The caller has set those @options that say what to do with the output. */
int rejit_compile(const struct rejit_source *source, const struct rejit_choice *choice,
		  struct rejit_options *options, struct rejit_image *image,
		  struct rejit_error *error)
{
	struct rejit_refusal refusal = { .insn = REJIT_NO_INSN };
	size_t limit = rejit_memory_limit(), imported = source->nr_insns * sizeof(*source->insns);
	int err;

	options->target = choice->target;
	options->features = choice->features;
	options->optimise = !(choice->flags & REJIT_F_NO_OPT);
	options->max_memory = limit - min(imported, limit);
	options->max_stack = REJIT_MAX_STACK;
	options->arena_start = (unsigned long)rejit_arena;
	options->arena_size = REJIT_ARENA_SIZE;

	err = rejit_translate(source, options, image, &refusal);
	if (refusal.past_max_memory && limit < REJIT_MAX_MEMORY)
		return rejit_scarce_memory(error, limit);
	return err ? rejit_reject(error, err, refusal.insn, "%s", refusal.reason) : 0;
}

struct placement {
	struct rejit_code *code;
	u32 skew;
};

static int place_in_arena(void *data, u32 size, u32 align, u64 *address)
{
	struct placement *placement = data;
	struct rejit_code *code = placement->code;

	if (align > REJIT_SKEW_SPAN)
		return -EFAULT;
	code->size = size;
	code->address = rejit_arena_alloc(size, placement->skew);
	*address = code->address;
	return code->address ? 0 : -ENOSPC;
}

static int write_image(const struct rejit_image *image)
{
	const u32 *hash = &rejit_kernel.cfi_hash;

	if (REJIT_CFI_OFFSET &&
	    rejit_arena_write(image->address - REJIT_CFI_OFFSET, (const u8 *)hash, sizeof(*hash)))
		return -ENOMEM;
	return rejit_arena_write(image->address, image->code, image->size);
}

/* Like the kernel's JITs, this leaves an attacker to guess where in a page the code starts. */
static int fill(struct rejit_code *code, const struct rejit_source *source, bool wide_result,
		struct rejit_error *error)
{
	struct placement placement = { code, get_random_u32() & (REJIT_SKEW_SPAN - sizeof(u32)) };
	struct rejit_options options = {
		.wide_result = wide_result,
		.skew = placement.skew,
		.place = place_in_arena,
		.data = &placement,
	};
	u64 start = ktime_get_ns();
	struct rejit_image image;
	int err;

	err = rejit_compile(source, &code->choice, &options, &image, error);
	if (err == -ENOSPC)
		return rejit_fail(error, err,
				  "the code arena has no room for %u bytes (%u of %u in use)",
				  code->size, rejit_arena_used(), REJIT_ARENA_SIZE);
	if (err)
		return err;

	code->translate_ns = ktime_get_ns() - start;
	code->entry = (void *)(unsigned long)image.entry;
	code->stack = image.stack;
	code->peak_memory = image.peak_memory;
	if (image.address != code->address || image.size != code->size ||
	    image.chain_offset != (source->detoured ? REJIT_CHAIN_OFFSET : 0))
		err = rejit_fail(error, -EFAULT, "internal error: the code does not fit its place");
	else if (write_image(&image))
		err = rejit_no_memory(error);
	rejit_free(image.code);
	return err;
}

struct rejit_code *rejit_code_build(const struct rejit_source *source,
				    const struct rejit_choice *choice, bool wide_result,
				    struct rejit_error *error)
{
	struct rejit_code *code = rejit_zalloc(sizeof(*code));
	int err;

	if (!code)
		return ERR_PTR(rejit_no_memory(error));
	code->choice = *choice;
	err = fill(code, source, wide_result, error);
	if (err) {
		rejit_code_free(code);
		return ERR_PTR(err);
	}
	return code;
}

void rejit_code_free(struct rejit_code *code)
{
	if (code->address)
		rejit_arena_free(code->address, code->size);
	rejit_free(code);
}
