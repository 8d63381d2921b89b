// SPDX-License-Identifier: GPL-2.0
/* The list of passes, and the driver that runs it on each function. */
#include "translate/passes.h"

#define LAST_PASS	"encode"

/* @print is NULL where there is nothing new to see. Names are unique. */
struct pass {
	const char *name;
	void (*run)(struct ir_function *f);
	void (*print)(struct ir_function *f);
	bool optional;
};

#define IR(name, run)		{ name, run, ir_print, false }
#define OPTIMISE(name, run)	{ name, run, ir_print, true }
#define MACHINE(name, run)	{ name, run, rejit_print_function, false }
#define IMPROVE(name, run)	{ name, run, rejit_print_function, true }

static const struct pass passes[] = {
	IR("build",		ir_build),
	IR("ssa",		ir_build_ssa),

	OPTIMISE("fold",	ir_simplify),
	IR("packets",		ir_lower_packet_loads),
	OPTIMISE("intrinsics",	ir_expand_intrinsics),
	OPTIMISE("refold",	ir_simplify),
	OPTIMISE("promote",	ir_promote),
	OPTIMISE("thread",	ir_thread),
	OPTIMISE("straighten",	ir_straighten),
	OPTIMISE("forward",	ir_forward),
	OPTIMISE("infer",	ir_infer),
	OPTIMISE("simplify",	ir_simplify),
	OPTIMISE("gather",	ir_gather),
	OPTIMISE("scatter",	ir_scatter),
	OPTIMISE("ranges",	ir_narrow_branches),
	OPTIMISE("narrow",	ir_narrow),
	OPTIMISE("resimplify",	ir_simplify),
	OPTIMISE("choose",	ir_convert_branches),

	IR("divisions",		ir_lower_divisions),
	IR("split",		ir_split_wide),
	OPTIMISE("polish",	ir_simplify_legal),
	OPTIMISE("stores",	ir_drop_dead_stores),
	IR("signature",		ir_fit_signature),
	IR("sweep",		ir_sweep),
	OPTIMISE("hoist",	ir_hoist),
	OPTIMISE("sink",	ir_sink),

	MACHINE("select",	rejit_select),
	MACHINE("prune",	rejit_prune),
	IMPROVE("constants",	rejit_hoist_constants),
	MACHINE("allocate",	rejit_allocate),
	MACHINE("check",	rejit_check),
	IMPROVE("tails",	rejit_merge_tails),
	MACHINE("lower",	rejit_lower),
	MACHINE("place",	rejit_place_blocks),
	MACHINE("shorten",	rejit_shorten),
};

const char *rejit_pass_name(unsigned int index)
{
	if (index < ARRAY_SIZE(passes))
		return passes[index].name;
	return index == ARRAY_SIZE(passes) ? LAST_PASS : NULL;
}

static bool dumps(const struct rejit_compiler *c, const char *pass)
{
	return !c->error && c->options->dump && !strcmp(c->options->dump, pass);
}

static bool is_wanted(const struct rejit_options *options, const struct pass *pass)
{
	return !pass->optional ||
	       (options->optimise && !(options->skip && !strcmp(options->skip, pass->name)));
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
		if (is_wanted(c->options, pass))
			pass->run(f);
		if (dumps(c, pass->name))
			pass->print(f);
		rejit_release(c, REJIT_POOL_PASS);
	}
	/* Callers go before callees, which leaves the program's entry first. */
	if (!c->error)
		rejit_splice(c->code->next, routine->label);
	rejit_release(c, REJIT_POOL_NODES);
	rejit_release(c, REJIT_POOL_FUNCTION);
}

static void compile_program(struct rejit_compiler *c)
{
	static void (*const finishing[])(struct rejit_compiler *c) = {
		rejit_lay_out, rejit_check_image, rejit_encode,
	};
	u32 i;

	rejit_decode(c);
	if (!c->error && rejit_machine_init(c))
		rejit_plan(c);
	rejit_release(c, REJIT_POOL_PASS);
	for (i = 0; i < c->nr_scheduled && !c->error; i++)
		compile(c, c->schedule[i]);
	for (i = 0; i < ARRAY_SIZE(finishing) && !c->error; i++)
		finishing[i](c);
	if (dumps(c, LAST_PASS))
		rejit_print_image(c);
}

int rejit_translate(const struct rejit_source *source, const struct rejit_options *options,
		    struct rejit_image *image, struct rejit_refusal *refusal)
{
	struct rejit_compiler c = {
		.source = source,
		.options = options,
		.target = options->target,
		.image = image,
		.refusal = refusal,
	};
	enum rejit_pool pool;

	memset(image, 0, sizeof(*image));
	compile_program(&c);
	for (pool = 0; pool < REJIT_NR_POOLS; pool++)
		rejit_release(&c, pool);
	if (c.error) {
		rejit_free(image->code);
		image->code = NULL;
	}
	image->peak_memory = c.peak_memory;
	return c.error;
}
