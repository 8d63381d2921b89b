// SPDX-License-Identifier: GPL-2.0
/* "rejit translate": the module's own compiler, run here on a filter or a report. */
#include "tools/commands/commands.h"

#define MAX_MEMORY	(256 << 20)
#define MAX_STACK	4096
#define ARENA_SIZE	(4 << 20)

static const char caveat[] =
	"the kernel's rewrites (context fields, guards, masks) are absent; addresses are made up";

struct job {
	const struct args *args;
	const struct target *target;
	json_object *document;
	json_object *programs;
	bool refused;
	/* Of the program in hand. */
	struct rejit_options options;
	u64 address;
	struct listing listing;
	json_object *report;
};

static int place(void *data, u32 size, u32 align, u64 *address)
{
	const struct job *job = data;

	*address = job->address;
	return size > job->options.arena_size ? -ENOSPC : 0;
}

static void print(void *data, u32 insn, const char *line)
{
	listing_add(&((struct job *)data)->listing, insn, line);
}

static void begin(struct job *job, const char *note)
{
	const struct rejit_target *backend = job->target->backend;
	char *features;

	put_text(job->document, "target", backend->name);
	features = name_features(backend, job->options.features,
				 put_array(job->document, "features"));
	put_text(job->document, "note", note);

	print_line("; target %s, features: %s", backend->name, features);
	print_line("; %s", note);
	free(features);
}

static void begin_program(struct job *job, const char *name)
{
	job->report = put_object(job->programs, NULL);
	print_line("%s", "");
	print_line("%s:", name);
	put_text(job->report, "name", name);
}

static void refuse(struct job *job, const char *name, int code, u32 insn, const char *reason)
{
	struct rejit_error error = { .code = code, .insn = insn };

	snprintf(error.reason, sizeof(error.reason), "%s", reason);
	report_refusal(job->report, name, &error);
	job->refused = true;
}

/* The caller frees the code, which is NULL after a refusal. */
static struct rejit_image compile(struct job *job, const char *name,
				  const struct rejit_source *source, const struct origin *origins)
{
	struct rejit_options *options = &job->options;
	struct rejit_refusal refusal = {};
	struct rejit_image image;
	int err;

	options->target = job->target->backend;
	options->max_memory = MAX_MEMORY;
	options->place = place;
	options->dump = job->args->pass ?: REJIT_LAST_PASS;
	options->print = print;
	options->data = job;

	begin_program(job, name);
	put_number(job->report, "insns", source->nr_insns);
	job->listing = (struct listing){ source->insns, origins, source->nr_insns,
					 put_array(job->report, "lines") };
	err = rejit_translate(source, options, &image, &refusal);
	if (err) {
		refuse(job, name, -err, refusal.insn, refusal.reason);
		return (struct rejit_image){};
	}
	print_line("; %u BPF instructions in %u bytes, with %u bytes of stack", source->nr_insns,
		   image.size, image.stack);
	put_number(job->report, "native_bytes", image.size);
	put_number(job->report, "stack_bytes", image.stack);
	put_number(job->report, "translate_bytes", image.peak_memory);
	if (job->args->output)
		write_file(job->args->output, image.code, image.size);
	return image;
}

/* With no report to go by, the machine is a typical one. */
static void imagine_machine(struct job *job)
{
	const struct target *target = choose_target(job->args);

	job->target = target;
	job->address = round_up(target->addresses.text - 3 * ARENA_SIZE, 4096);
	job->options = (struct rejit_options){
		.features	= choose_features(job->args, target->backend, target->features),
		.optimise	= !job->args->no_opt,
		.max_stack	= MAX_STACK,
		.arena_start	= job->address,
		.arena_size	= ARENA_SIZE,
		.dividers	= { job->address - 0x400, job->address - 0x200 },
	};
}

static struct offline new_program(const struct job *job, const char *name)
{
	return (struct offline){
		.name = name,
		.free = job->target->addresses,
		.word_size = job->target->backend->word_size,
	};
}

/* Takes over @program. */
static void compile_offline(struct job *job, struct offline *program)
{
	struct rejit_source source = offline_finish(program);

	free(compile(job, program->name, &source, program->origins).code);
	offline_free(program);
}

static void translate_object(struct job *job, const struct contents *file)
{
	const struct rejit_target *backend = job->target->backend;
	struct object object;

	object_open(&object, file, job->args->program);
	if (job->args->output)
		object_only_program(&object);
	begin(job, caveat);
	if (object.big_endian != backend->big_endian)
		complain("warning: a kernel on %s would need %s compiled with \"--target=%s\"",
			 backend->name, object.path, backend->big_endian ? "bpfeb" : "bpfel");

	for (size_t i = 0; i < object.nr_symbols; i++) {
		struct offline program = new_program(job, object.symbols[i].name);

		if (!object.symbols[i].is_chosen)
			continue;
		import_object(&program, &object, &object.symbols[i]);
		compile_offline(job, &program);
	}
	object_close(&object);
}

static void translate_classic(struct job *job, const struct filter *filter)
{
	struct offline program = new_program(job, filter->name);

	begin(job, caveat);
	import_classic(&program, &filter->classic);
	compile_offline(job, &program);
}

static void take_reported_machine(struct job *job, const struct reported *reported)
{
	const struct args *args = job->args;

	job->target = find_target(reported->target);
	if (!job->target)
		die(EXIT_BAD_INPUT, "the report is for %s, which this command does not know",
		    reported->target);
	if (args->target && choose_target(args) != job->target)
		die(EXIT_USAGE, "the report is for %s: leave out --target", reported->target);
	job->address = reported->address;
	job->options = reported->options;
	job->options.features = choose_features(args, job->target->backend, job->options.features);
	if (args->level)
		job->options.optimise = !args->no_opt;
}

static void compare_with_module(struct job *job, const struct reported *reported,
				const struct rejit_image *image)
{
	if (reported->refusal) {
		put_text(job->report, "module_said", reported->refusal);
		print_line("; the module said: %s", reported->refusal);
	}
	if (reported->code_size)
		put_number(job->report, "module_bytes", reported->code_size);
	if (reported->code) {
		bool same = image->size == reported->code_size &&
			    !memcmp(image->code, reported->code, image->size);

		put_bool(job->report, "same_as_module", same);
		print_line("; this is %sthe module's code, byte for byte", same ? "" : "NOT ");
	} else if (reported->code_size) {
		print_line("; the module's code has %u bytes", reported->code_size);
	}
	if (reported->left_out)
		print_line("; the report leaves out: %s", reported->left_out);
}

static void translate_reported(struct job *job, const struct reported *reported, const char *note)
{
	const struct rejit_source *source = &reported->source;
	struct rejit_image image;
	struct origin *origins;

	if (!reported->target) {
		begin_program(job, reported->name);
		refuse(job, reported->name, EOPNOTSUPP, REJIT_NO_INSN, reported->refusal);
		return;
	}
	take_reported_machine(job, reported);
	begin(job, note);
	origins = xcalloc(source->nr_insns, sizeof(*origins));
	for (u32 i = 0; i < source->nr_insns; i++) {
		const struct bpf_insn *insn = &source->insns[i];

		if (insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg &&
		    (u32)insn->imm < source->nr_helpers)
			origins[i].symbol = source->helpers[insn->imm].name;
	}
	image = compile(job, reported->name, source, origins);
	compare_with_module(job, reported, &image);
	free(image.code);
	free(origins);
}

static const char *text_at(json_object *report, const char *pointer)
{
	json_object *value = NULL;

	json_pointer_get(report, pointer, &value);
	return json_object_get_string(value) ?: "?";
}

/* Names need not differ in a kernel, so an ID will do too. */
static bool is_wanted(const struct args *args, json_object *program)
{
	return !args->program || !strcmp(args->program, text_at(program, "/name")) ||
	       !strcmp(args->program, text_at(program, "/id"));
}

static void translate_report(struct job *job, const struct filter *filter)
{
	json_object *programs, *report = report_parse(filter->name, filter->text, &programs);
	char *names = NULL, *note = xasprintf("reported by rejit %s on Linux %s",
					      text_at(report, "/status/version"),
					      text_at(report, "/status/kernel/release"));
	size_t count = json_object_array_length(programs), nr_wanted = 0;

	for (size_t i = 0; i < count; i++) {
		join(&names, text_at(json_object_array_get_idx(programs, i), "/name"));
		nr_wanted += is_wanted(job->args, json_object_array_get_idx(programs, i));
	}
	if (!nr_wanted)
		die(EXIT_BAD_INPUT, "%s has no such program; it has %s", filter->name,
		    names ?: "none");
	if (nr_wanted > 1 && job->args->output)
		die(EXIT_USAGE, "%s has several programs: choose a --program from %s", filter->name,
		    names);
	for (size_t i = 0; i < count; i++) {
		struct reported reported;

		if (!is_wanted(job->args, json_object_array_get_idx(programs, i)))
			continue;
		reported_read(&reported, filter->name, json_object_array_get_idx(programs, i));
		translate_reported(job, &reported, note);
		reported_free(&reported);
	}
	json_object_put(report);
	free(names);
	free(note);
}

enum exit_status cmd_translate(const struct args *args)
{
	struct job job = { .args = args };
	struct filter filter;

	check_filter(args);
	check_pass(args);
	filter_read(&filter, args);
	job.document = json_object_new_object();
	job.programs = json_object_new_array();
	if (filter.kind != FILTER_REPORT)
		imagine_machine(&job);

	if (filter.kind == FILTER_REPORT)
		translate_report(&job, &filter);
	else if (filter.kind == FILTER_OBJECT)
		translate_object(&job, &filter.file);
	else
		translate_classic(&job, &filter);
	json_object_object_add(job.document, "programs", job.programs);
	finish_json(job.document);
	filter_free(&filter);
	return job.refused ? EXIT_FAILED : EXIT_DONE;
}
