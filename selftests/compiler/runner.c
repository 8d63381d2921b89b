// SPDX-License-Identifier: GPL-2.0
/*
 * Translate the model's cases in user space, and put the code where it can run.
 * Built for the target's architecture, to run under qemu-user.
 */
#include <err.h>
#include <sys/mman.h>

#include "compiler/native.h"
#include "compiler/runner.h"

#define ARENA_SIZE	(8 << 20)
/* Addresses with their top bit set, or on both sides of a multiple of 4 GiB. */
#define WORLD_ADDRESS	(sizeof(long) == 4 ? 0xb0000000 : 0x7ffffff000)

struct translation {
	const struct rejit_source *source;
	struct rejit_options options;
	struct rejit_image image;
	struct rejit_refusal refusal;
	u64 random;
	int error;
};

/* One arena is beside the helpers, and the other beside the data, too far for a call. */
static u8 near_arena[ARENA_SIZE] __attribute__((aligned(65536)));
static u8 *far_arena;
static struct test_target target;

/* A sweep meets every set of features. The seed picks one set for other cases. */
u32 host_variants(const struct test_case *c)
{
	u64 random = c->seed;
	u32 set = min(random_below(&random, target.nr_sets + 1), target.nr_sets - 1);
	bool both_levels = choices.variants != ALL_VARIANTS || !random_below(&random, 4);

	if (c->sweep)
		return (BIT(2 * target.nr_sets) - 1) & choices.variants;
	return (both_levels ? 3 : 2) << 2 * set & choices.variants;
}

/* Anywhere, because pages matter to addresses and to errata. */
static int place(void *data, u32 size, u32 align, u64 *address)
{
	struct translation *t = data;
	u32 offset = round_up(random_below(&t->random, 1 << 20), align) + t->options.skew;

	*address = t->options.arena_start + offset;
	return offset + size > ARENA_SIZE ? -ENOSPC : 0;
}

static void print_line(void *data, u32 insn, const char *line)
{
	if (insn == REJIT_NO_INSN)
		test_log("       %s", line);
	else
		test_log("%5u: %s", insn, line);
}

static void translate(void *data)
{
	struct translation *t = data;

	t->error = rejit_translate(t->source, &t->options, &t->image, &t->refusal);
}

static bool is_chosen(u32 pass)
{
	if (!choices.dump_pass)
		return !rejit_pass_name(pass + 1);
	return !strcmp(choices.dump_pass, "all") ||
	       !strcmp(choices.dump_pass, rejit_pass_name(pass));
}

static void print_passes(const struct translation *plain)
{
	u32 pass;

	for (pass = 0; rejit_pass_name(pass); pass++) {
		struct translation t = *plain;

		if (!is_chosen(pass))
			continue;
		test_log("after %s:", rejit_pass_name(pass));
		t.options.dump = rejit_pass_name(pass);
		t.options.print = print_line;
		t.options.data = &t;
		if (!native_protect(translate, &t) && !t.error)
			rejit_free(t.image.code);
	}
}

static void check_pass_name(void)
{
	bool known = false;
	u32 pass;

	for (pass = 0; rejit_pass_name(pass); pass++)
		known |= is_chosen(pass);
	if (known)
		return;
	fputs("the passes are: all", stderr);
	for (pass = 0; rejit_pass_name(pass); pass++)
		fprintf(stderr, " %s", rejit_pass_name(pass));
	fputc('\n', stderr);
	exit(2);
}

static void announce(const struct translation *t)
{
	const struct rejit_source *source = t->source;

	test_log("%s, features %#x, opt=%d, %s result, %u entry checks, %s, %s helpers:",
		 target.target->name, t->options.features, t->options.optimise,
		 source->wide_result ? "wide" : "narrow", source->nr_checks,
		 source->detoured ? "detoured" : "called",
		 t->options.arena_start == address_of(near_arena) ? "near" : "far");
}

enum outcome host_translate(const struct linked *linked, const struct test_case *c, u32 variant,
			    struct trial *trial, unsigned long *entry)
{
	struct translation t = { &linked->source, test_options(&target, variant) };
	const char *crash;
	char *code;

	snprintf(trial->how, sizeof(trial->how), "-O%d -f%#x", t.options.optimise,
		 t.options.features);
	t.random = c->seed;
	t.options.unbounded = !c->strains;
	t.options.arena_start = address_of(c->seed & 1 ? near_arena : far_arena);
	t.options.arena_size = ARENA_SIZE;
	t.options.skew = 4 * random_below(&t.random, 1024);
	t.options.place = place;
	t.options.data = &t;
	if (trial->verbose)
		announce(&t);
	if (trial->verbose && (choices.dump_pass || c->nr_insns <= CASE_MAX_PRINTED))
		print_passes(&t);

	crash = native_protect(translate, &t);
	if (crash)
		return conclude(trial, CRASHED, "the compiler crashed: %s", crash);
	if (t.error)
		return conclude(trial, t.error == -EFAULT ? CRASHED : REFUSED,
				"%s, at instruction %d: %s", strerror(-t.error), t.refusal.insn,
				t.refusal.reason);
	code = memcpy(pointer_to(t.image.address), t.image.code, t.image.size);
	__builtin___clear_cache(code, code + t.image.size);
	rejit_free(t.image.code);
	native_expect(t.source, &t.options, &t.image);
	*entry = t.image.entry;
	world->chain_offset = t.image.chain_offset;
	return PASSED;
}

static void *map(void *where, size_t size, int flags)
{
	where = mmap(where, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
	if (where == MAP_FAILED)
		err(1, "mmap");
	return where;
}

const struct rejit_target *runner_init(const char *name)
{
	target = *test_target_named(name);
	if (choices.has_features)
		target = (struct test_target){
			.target = target.target, .nr_sets = 1, .sets = { choices.features },
		};
	check_pass_name();
	map(near_arena, ARENA_SIZE, MAP_FIXED);
	far_arena = map(pointer_to(WORLD_ADDRESS - 2 * ARENA_SIZE), ARENA_SIZE, 0);
	world = map(pointer_to(WORLD_ADDRESS), sizeof(*world), 0);
	native_init();
	return target.target;
}
