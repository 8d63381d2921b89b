// SPDX-License-Identifier: GPL-2.0
/* Runs the compiler within the module's limits, and puts its output into the arena. */

#include <linux/ktime.h>
#include <linux/random.h>

#include "runtime/install/install.h"

/* Enough for nearly every program. */
#define LEAST_SPACE	1024
#define SPACE_PER_INSN	8

static_assert(REJIT_NO_INSN == REJIT_INSN_NONE);

/* Which calls can be direct depends on where the code goes, so that is settled first. */
void rejit_set_place(struct rejit_options *options, unsigned long address, u32 capacity)
{
	options->skew = address % REJIT_SKEW_SPAN;
	options->arena_start = address - options->skew;
	options->arena_size = options->skew + capacity;
}

/* The caller has set those @options that say where the output goes. */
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

	err = rejit_translate(source, options, image, &refusal);
	if (refusal.past_max_memory && limit < REJIT_MAX_MEMORY)
		return rejit_scarce_memory(error, limit);
	return err ? rejit_fail_at(error, err, refusal.insn, "%s", refusal.reason) : 0;
}

/* Notes the size, also if it is too large, so that the next attempt can ask for that. */
static int place_in_space(void *data, u32 size, u32 align, u64 *address)
{
	struct rejit_code *code = data;

	if (align > REJIT_SKEW_SPAN)
		return -EFAULT;
	code->size = size;
	*address = code->address;
	return size <= code->capacity ? 0 : -EOVERFLOW;
}

static int write_image(const struct rejit_image *image)
{
	const u32 *hash = &rejit_kernel.cfi_hash;

	if (REJIT_CFI_OFFSET &&
	    rejit_text_write(image->address - REJIT_CFI_OFFSET, (const u8 *)hash, sizeof(*hash)))
		return -ENOMEM;
	return rejit_text_write(image->address, image->code, image->size);
}

static int fill(struct rejit_code *code, const struct rejit_source *source,
		struct rejit_error *error)
{
	struct rejit_options options = { .place = place_in_space, .data = code };
	u64 start = ktime_get_ns();
	struct rejit_image image;
	int err;

	rejit_set_place(&options, code->address, code->capacity);
	err = rejit_compile(source, &code->choice, &options, &image, error);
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

/* Like the kernel's JITs, this leaves an attacker to guess where in a page the code starts. */
static int take_space(struct rejit_code *code, const struct rejit_source *source,
		     struct rejit_error *error)
{
	u32 skew = get_random_u32() & (REJIT_SKEW_SPAN - sizeof(u32));
	struct rejit_status arena;
	int err;

	err = rejit_arena_alloc(&code->address, code->capacity, skew, source->scrub);
	if (err != -ENOSPC)
		return err ? rejit_no_memory(error) : 0;
	rejit_describe_arena(&arena);
	return rejit_fail(error, err,
			  "the code arena has no space for %u bytes (%u of %u in use): %s",
			  code->capacity, arena.arena_used, arena.arena_size,
			  source->scrub ? "limited by CONFIG_REJIT_ARENA_KB" : arena.arena_note);
}

/* The first attempt guesses at the size, and any other asks for what the last one needed. */
static int build(struct rejit_code *code, const struct rejit_source *source,
		 struct rejit_error *error)
{
	int err;

	code->size = LEAST_SPACE + min_t(u32, source->nr_insns, REJIT_MAX_INSNS) * SPACE_PER_INSN;
	do {
		code->capacity = code->size;
		err = take_space(code, source, error);
		if (err)
			return err;
		err = fill(code, source, error);
		if (err)
			rejit_arena_free(code->address, code->capacity);
	} while (err == -EOVERFLOW);
	if (!err)
		rejit_arena_trim(code->address, code->capacity, code->size);
	return err;
}

struct rejit_code *rejit_code_build(const struct rejit_source *source,
				    const struct rejit_choice *choice, struct rejit_error *error)
{
	struct rejit_code *code = rejit_zalloc(sizeof(*code));
	int err;

	if (!code)
		return ERR_PTR(rejit_no_memory(error));
	code->choice = *choice;
	err = build(code, source, error);
	if (err)
		rejit_free(code);
	return err ? ERR_PTR(err) : code;
}

void rejit_code_free(struct rejit_code *code)
{
	rejit_arena_free(code->address, code->size);
	rejit_free(code);
}
