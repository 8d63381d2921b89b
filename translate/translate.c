// SPDX-License-Identifier: GPL-2.0
/* The list of passes, and the driver that runs it on each function. */
#include "translate/bpf/bpf.h"
#include "translate/check/check.h"
#include "translate/emit/emit.h"
#include "translate/legalise/legalise.h"
#include "translate/opt/intrinsics/intrinsics.h"
#include "translate/opt/memory/memory.h"
#include "translate/opt/opt.h"
#include "translate/regalloc/regalloc.h"

struct pass {
	const char *name;
	void (*run)(struct ir_function *f);
	bool optional;
	bool greedy;
	bool on_machine;
};

/* The pass NAME is the function rejit_pass_NAME(), in the file NAME.c. */
#define IR(name)	{ #name, rejit_pass_##name }
#define OPTIMISE(name)	{ #name, rejit_pass_##name, .optional = true }
/* These may make code longer, or keep more values live. */
#define VENTURE(name)	{ #name, rejit_pass_##name, .optional = true, .greedy = true }
#define MACHINE(name)	{ #name, rejit_pass_##name, .on_machine = true }
#define IMPROVE(name)	{ #name, rejit_pass_##name, .on_machine = true, .optional = true }
/* The simplifier runs five times, and each run needs a name by which to ask for it. */
#define SIMPLIFY(run)	{ #run, rejit_pass_simplify, .optional = true }

static const struct pass passes[] = {
	IR(build),
	IR(ssa),

	SIMPLIFY(fold),
	VENTURE(reuse),
	IR(packets),
	VENTURE(intrinsics),
	SIMPLIFY(refold),
	VENTURE(promote),
	VENTURE(thread),
	OPTIMISE(straighten),
	VENTURE(forward),
	OPTIMISE(infer),
	SIMPLIFY(simplify),
	OPTIMISE(merge_loads),
	OPTIMISE(merge_stores),
	OPTIMISE(ranges),
	OPTIMISE(narrow),
	SIMPLIFY(resimplify),
	OPTIMISE(if_convert),
	VENTURE(lists),

	IR(divisions),
	IR(split),
	SIMPLIFY(polish),
	OPTIMISE(stores),
	IR(signature),
	IR(sweep),
	VENTURE(hoist),
	OPTIMISE(sink),

	MACHINE(select),
	MACHINE(prune),
	IMPROVE(constants),
	MACHINE(allocate),
	MACHINE(check),
	IMPROVE(tails),
	MACHINE(lower),
	MACHINE(place),
	MACHINE(shorten),
};

const char *rejit_pass_name(unsigned int index)
{
	if (index < ARRAY_SIZE(passes))
		return passes[index].name;
	return index == ARRAY_SIZE(passes) ? REJIT_LAST_PASS : NULL;
}

bool rejit_is_pass(const char *name)
{
	unsigned int i = 0;

	while (rejit_pass_name(i) && strcmp(rejit_pass_name(i), name))
		i++;
	return rejit_pass_name(i);
}

static bool dumps(const struct rejit_compiler *c, const char *pass)
{
	return !c->error && c->options->dump && !strcmp(c->options->dump, pass);
}

static bool is_wanted(const struct rejit_compiler *c, const struct pass *pass)
{
	const struct rejit_options *options = c->options;

	return !pass->optional ||
	       (options->optimise && !(pass->greedy && c->frugal) &&
		!(options->skip && !strcmp(options->skip, pass->name)));
}

static void compile(struct rejit_compiler *c, struct rejit_routine *routine)
{
	struct ir_function *f = rejit_new(c, FUNCTION, struct ir_function, 1);
	const struct pass *pass;

	if (!f)
		return;
	f->c = c;
	f->routine = routine;
	for (pass = passes; pass < passes + ARRAY_SIZE(passes) && !c->error; pass++) {
		if (is_wanted(c, pass))
			pass->run(f);
		if (dumps(c, pass->name))
			(pass->on_machine ? rejit_print_function : ir_print)(f);
		if (!pass->on_machine)
			ir_verify(f, pass->name);
		rejit_release(c, REJIT_POOL_PASS);
	}
	/* Callers go before callees, which leaves the program's entry first. */
	if (!c->error)
		rejit_splice(c->code->next, routine->label);
	rejit_release(c, REJIT_POOL_NODES);
	rejit_release(c, REJIT_POOL_FUNCTION);
}

/* One translation of the program, as far as its size. */
struct draft {
	struct rejit_compiler c;
	struct rejit_options options;
	struct rejit_image image;
	struct rejit_refusal refusal;
};

/* What is tried, in this order, until the code is not much worse than the last would give. */
enum effort { EFFORT_FULL, EFFORT_FRUGAL, EFFORT_NONE };

/* What the optimiser may add to the stack, and the size below which code is not compared. */
#define STACK_MARGIN	256
#define SMALL_CODE	1024

/* The caller has set the draft's options. */
static void make_draft(struct draft *d, const struct rejit_source *source, enum effort effort)
{
	struct rejit_compiler *c = &d->c;
	u32 i;

	d->options.optimise = effort != EFFORT_NONE;
	d->image = (struct rejit_image){};
	d->refusal = (struct rejit_refusal){ .insn = REJIT_NO_INSN };
	*c = (struct rejit_compiler){
		.source = source,
		.options = &d->options,
		.target = d->options.target,
		.image = &d->image,
		.refusal = &d->refusal,
		.frugal = effort == EFFORT_FRUGAL,
		.peak_memory = c->peak_memory,
	};
	rejit_decode(c);
	if (!c->error && rejit_machine_init(c))
		rejit_plan(c);
	rejit_release(c, REJIT_POOL_PASS);
	for (i = 0; i < c->nr_scheduled && !c->error; i++)
		compile(c, c->schedule[i]);
	if (!c->error)
		rejit_lay_out(c);
}

static void discard(struct rejit_compiler *c)
{
	enum rejit_pool pool;

	for (pool = 0; pool < REJIT_NR_POOLS; pool++)
		rejit_release(c, pool);
}

/* Whether less effort is called for. @plain has no size if it was refused. */
static bool falls_short(const struct rejit_compiler *c, const struct rejit_image *plain)
{
	u32 size = c->image->size - min(c->image->size, c->expansions), stack = c->image->stack;

	if (c->error)
		return c->error == -E2BIG;
	if (size <= SMALL_CODE && stack <= STACK_MARGIN + c->source->subprogs->stack_depth)
		return false;
	/* A classic filter has two copies. */
	size /= c->source->classic ? 2 : 1;
	return plain->size &&
	       (size > plain->size + plain->size / 4 || stack > plain->stack + STACK_MARGIN);
}

static void choose_draft(struct draft *d, const struct rejit_source *source,
			 const struct rejit_options *options)
{
	enum effort effort = options->optimise ? EFFORT_FULL : EFFORT_NONE;
	struct rejit_image plain = {};

	d->options = *options;
	d->options.dump = NULL;
	/* The yardstick comes first, since there may be no memory for two drafts at once. */
	if (effort != EFFORT_NONE && !options->insist) {
		make_draft(d, source, EFFORT_NONE);
		if (d->c.error == -ENOMEM || d->c.error == -EINTR)
			return;
		if (!d->c.error)
			plain = d->image;
		discard(&d->c);
	}
	make_draft(d, source, effort);
	while (effort != EFFORT_NONE && !options->insist && falls_short(&d->c, &plain)) {
		discard(&d->c);
		make_draft(d, source, ++effort);
	}
	/* Only now is it known whose passes are to be shown. */
	d->options.dump = options->dump;
	if (options->dump && strcmp(options->dump, REJIT_LAST_PASS)) {
		discard(&d->c);
		make_draft(d, source, effort);
	}
}

int rejit_translate(const struct rejit_source *source, const struct rejit_options *options,
		    struct rejit_image *image, struct rejit_refusal *refusal)
{
	static void (*const finishing[])(struct rejit_compiler *c) = {
		rejit_locate, rejit_check_image, rejit_encode,
	};
	struct draft d = {};
	struct rejit_compiler *c = &d.c;
	unsigned int i;

	choose_draft(&d, source, options);
	for (i = 0; i < ARRAY_SIZE(finishing) && !c->error; i++)
		finishing[i](c);
	if (dumps(c, REJIT_LAST_PASS))
		rejit_print_image(c);
	discard(c);
	*image = d.image;
	image->peak_memory = c->peak_memory;
	if (c->error) {
		*refusal = d.refusal;
		rejit_free(image->code);
		image->code = NULL;
	}
	return c->error;
}
