// SPDX-License-Identifier: GPL-2.0
/* "rejit translate": the module's own compiler, run here on a file or an expression. */
#include "tools/commands/commands.h"

#define MAX_MEMORY	(256 << 20)
#define MAX_STACK	4096
#define ARENA_SIZE	(4 << 20)

static const char caveat[] =
	"the kernel's rewrites (context fields, guards, masks) are absent; addresses are made up";

struct job {
	const struct args *args;
	const struct target *target;
	u32 features;
	json_object *document;
	json_object *programs;
	struct listing listing;
	bool refused;
};

static u64 arena_start(const struct job *job)
{
	return round_up(job->target->addresses.text - 3 * ARENA_SIZE, 4096);
}

static int place(void *data, u32 size, u32 align, u64 *address)
{
	*address = arena_start(data);
	return size > ARENA_SIZE ? -ENOSPC : 0;
}

static void print(void *data, u32 insn, const char *line)
{
	listing_add(&((struct job *)data)->listing, insn, line);
}

static void report_image(const struct job *job, json_object *report,
			 const struct rejit_image *image)
{
	print_line("; %u BPF instructions in %u bytes, with %u bytes of stack",
		   job->listing.nr_insns, image->size, image->stack);
	put_number(report, "native_bytes", image->size);
	put_number(report, "stack_bytes", image->stack);
	put_number(report, "translate_bytes", image->peak_memory);
	if (job->args->output)
		write_file(job->args->output, image->code, image->size);
}

/* Takes over @program. */
static void compile(struct job *job, struct offline *program)
{
	json_object *report = put_object(job->programs, NULL);
	struct rejit_source source = offline_finish(program);
	struct rejit_options options = {
		.target		= job->target->backend,
		.features	= job->features,
		.optimise	= !job->args->no_opt,
		.max_memory	= MAX_MEMORY,
		.max_stack	= MAX_STACK,
		.arena_start	= arena_start(job),
		.arena_size	= ARENA_SIZE,
		.place		= place,
		.dump		= job->args->pass ?: REJIT_LAST_PASS,
		.print		= print,
		.data		= job,
	};
	struct rejit_refusal refusal = {};
	struct rejit_image image;
	int err;

	print_line("%s", "");
	print_line("%s:", program->name);
	put_text(report, "name", program->name);
	put_number(report, "insns", program->nr_insns);
	job->listing = (struct listing){ program->insns, program->origins, program->nr_insns,
					 put_array(report, "lines") };

	err = rejit_translate(&source, &options, &image, &refusal);
	if (err) {
		struct rejit_error error = { .code = -err, .insn = refusal.insn };

		snprintf(error.reason, sizeof(error.reason), "%s", refusal.reason);
		report_refusal(report, program->name, &error);
		job->refused = true;
	} else {
		report_image(job, report, &image);
		rejit_free(image.code);
	}
	offline_free(program);
}

static struct offline new_program(const struct job *job, const char *name)
{
	return (struct offline){
		.name = name,
		.free = job->target->addresses,
		.word_size = job->target->backend->word_size,
	};
}

static void begin(struct job *job)
{
	const struct rejit_target *backend = job->target->backend;
	char *features;

	put_text(job->document, "target", backend->name);
	features = name_features(backend, job->features, put_array(job->document, "features"));
	put_text(job->document, "note", caveat);
	job->programs = put_array(job->document, "programs");

	print_line("; target %s, features: %s", backend->name, features);
	print_line("; %s", caveat);
	free(features);
}

static void translate_object(struct job *job)
{
	const struct rejit_target *backend = job->target->backend;
	struct object object;

	object_open(&object, job->args->words[0], job->args->program);
	if (job->args->output)
		object_only_program(&object);
	begin(job);
	if (object.big_endian != backend->big_endian)
		complain("warning: a kernel on %s would need %s compiled with \"--target=%s\"",
			 backend->name, object.path, backend->big_endian ? "bpfeb" : "bpfel");

	for (size_t i = 0; i < object.nr_symbols; i++) {
		struct offline program = new_program(job, object.symbols[i].name);

		if (!object.symbols[i].is_program)
			continue;
		import_object(&program, &object, &object.symbols[i]);
		compile(job, &program);
	}
	object_close(&object);
}

static void translate_expression(struct job *job)
{
	struct sock_fprog filter;
	char *expression = compile_operand(job->args, &filter);
	struct offline program = new_program(job, expression);

	begin(job);
	import_classic(&program, &filter);
	compile(job, &program);
	free(filter.filter);
	free(expression);
}

enum exit_status cmd_translate(const struct args *args)
{
	bool is_file = operand_is_file(args);
	struct job job = { .args = args, .target = choose_target(args) };

	check_pass(args);
	job.features = choose_features(args, job.target->backend, job.target->features);
	job.document = json_object_new_object();
	if (is_file)
		translate_object(&job);
	else
		translate_expression(&job);
	finish_json(job.document);
	return job.refused ? EXIT_FAILED : EXIT_DONE;
}
