// SPDX-License-Identifier: GPL-2.0
/* The hints are those of the compiler's listing, each line of which starts with its offset. */
#include "tools/prove/prove.h"
#include "tools/prove/symex/symex.h"

/* Two codes are in step again where so many rows agree, after at most so many that do not. */
#define NR_AGREEING	4
#define MAX_SKIPPED	24

/* A listing's callback has the options' data, which belongs to the caller. */
static struct {
	struct hint {
		u32 offset;
		u32 origin;
	} *all;
	u32 count;
	u32 capacity;
} hints;

/* Hints that there is no memory for are done without. */
static void take_line(void *data, u32 origin, const char *line)
{
	struct hint *more;

	if (hints.count == hints.capacity) {
		more = reallocarray(hints.all, 2 * hints.capacity + 1, sizeof(*more));
		if (!more)
			return;
		hints.all = more;
		hints.capacity = 2 * hints.capacity + 1;
	}
	hints.all[hints.count++] = (struct hint){ strtoul(line, NULL, 16), origin };
}

static u32 *no_hints(const struct rejit_image *image)
{
	u32 *origins = calloc(image->size + 1, sizeof(*origins));

	for (u32 at = 0; origins && at <= image->size; at++)
		origins[at] = REJIT_NO_INSN;
	return origins;
}

int translate_with_hints(const struct rejit_source *source, const struct rejit_options *options,
			 struct rejit_image *image, struct rejit_refusal *refusal, u32 **origins)
{
	struct rejit_options listing = *options;
	int error;

	listing.dump = REJIT_LAST_PASS;
	listing.print = take_line;
	hints.count = 0;
	error = rejit_translate(source, &listing, image, refusal);
	/* A classic filter's code may start again from the top, which lockstep cannot follow. */
	*origins = error || source->classic ? NULL : no_hints(image);
	if (!*origins)
		return error;
	for (const struct hint *hint = hints.all; hint < hints.all + hints.count; hint++)
		(*origins)[min(hint->offset, image->size)] = hint->origin;
	return 0;
}

/* Where the instruction is that comes @count after the one at @at. */
static u32 skip(const struct claim *claim, u32 at, u32 count)
{
	for (; count && at < claim->image->size; count--) {
		const struct rejit_form *form = decode(claim, at).form;

		at += form ? form->format->size : claim->options->target->code_unit;
	}
	return at;
}

static bool agree(const struct claim *a, u32 a_at, const struct claim *b, u32 b_at, u32 count)
{
	for (; count; count--, a_at = skip(a, a_at, 1), b_at = skip(b, b_at, 1))
		if (decode(a, a_at).form != decode(b, b_at).form)
			return false;
	return true;
}

static bool find_step(const struct claim *a, u32 *a_at, const struct claim *b, u32 *b_at)
{
	for (u32 total = 0; total <= MAX_SKIPPED; total++) {
		for (u32 i = 0; i <= total; i++) {
			u32 x = skip(a, *a_at, i), y = skip(b, *b_at, total - i);

			if (!agree(a, x, b, y, total ? NR_AGREEING : 1))
				continue;
			*a_at = x;
			*b_at = y;
			return x < a->image->size && y < b->image->size;
		}
	}
	return false;
}

u32 *carry_hints(const struct claim *ours, const struct rejit_image *image)
{
	const struct claim theirs = { ours->source, ours->options, image };
	u32 *origins = ours->origins ? no_hints(image) : NULL, from = 0, to = 0;

	for (; origins && find_step(ours, &from, &theirs, &to); to = skip(&theirs, to, 1)) {
		origins[to] = ours->origins[from];
		from = skip(ours, from, 1);
	}
	if (from >= ours->image->text_size || from >= ours->image->size / 8 * 7)
		return origins;
	free(origins);
	return NULL;
}
