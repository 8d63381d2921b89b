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
	bool on_machine;
};

/* The pass NAME is the function rejit_pass_NAME(), in the file NAME.c. */
#define IR(name)	{ #name, rejit_pass_##name }
#define OPTIMISE(name)	{ #name, rejit_pass_##name, .optional = true }
#define MACHINE(name)	{ #name, rejit_pass_##name, .on_machine = true }
#define IMPROVE(name)	{ #name, rejit_pass_##name, .on_machine = true, .optional = true }
/* The simplifier runs five times, and each run needs a name by which to ask for it. */
#define SIMPLIFY(run)	{ #run, rejit_pass_simplify, .optional = true }

static const struct pass passes[] = {
	IR(build),
	IR(ssa),

	SIMPLIFY(fold),
	IR(packets),
	OPTIMISE(intrinsics),
	SIMPLIFY(refold),
	OPTIMISE(promote),
	OPTIMISE(thread),
	OPTIMISE(straighten),
	OPTIMISE(forward),
	OPTIMISE(infer),
	SIMPLIFY(simplify),
	OPTIMISE(merge_loads),
	OPTIMISE(merge_stores),
	OPTIMISE(ranges),
	OPTIMISE(narrow),
	SIMPLIFY(resimplify),
	OPTIMISE(if_convert),

	IR(divisions),
	IR(split),
	SIMPLIFY(polish),
	OPTIMISE(stores),
	IR(signature),
	IR(sweep),
	OPTIMISE(hoist),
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
	if (dumps(c, REJIT_LAST_PASS))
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
