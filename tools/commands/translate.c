// SPDX-License-Identifier: GPL-2.0
/* "rejit translate": the module's own compiler, run here on a filter or a report. */
#include "tools/commands/commands.h"

struct job {
	struct compilation compilation;
	json_object *document;
	json_object *programs;
	bool refused;
	/* Of the program in hand. */
	struct listing listing;
	json_object *report;
};

static void print(void *data, u32 insn, const char *line)
{
	listing_add(&((struct job *)data)->listing, insn, line);
}

static void refuse(struct job *job, int code, u32 insn, const char *reason)
{
	struct rejit_error error = { .code = code, .insn = insn };

	snprintf(error.reason, sizeof(error.reason), "%s", reason);
	report_refusal(job->report, job->compilation.name, &error);
	job->refused = true;
}

/* The caller frees the code, which is NULL after a refusal. */
static struct rejit_image list_code(struct job *job)
{
	struct compilation *c = &job->compilation;
	const struct rejit_source *source = c->source;
	struct rejit_refusal refusal = {};
	struct rejit_image image;
	int err;

	c->options.dump = c->args->pass ?: REJIT_LAST_PASS;
	c->options.print = print;
	put_number(job->report, "insns", source->nr_insns);
	job->listing = (struct listing){ source->insns, c->origins, source->nr_insns,
					 put_array(job->report, "lines") };
	err = compile(c, &image, &refusal);
	if (err) {
		refuse(job, -err, refusal.insn, refusal.reason);
		return (struct rejit_image){};
	}
	print_line("; %u BPF instructions in %u bytes, with %u bytes of stack", source->nr_insns,
		   image.size, image.stack);
	put_number(job->report, "native_bytes", image.size);
	put_number(job->report, "stack_bytes", image.stack);
	put_number(job->report, "translate_bytes", image.peak_memory);
	if (c->args->output)
		write_file(c->args->output, image.code, image.size);
	return image;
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
		if (!same && reported->version && strcmp(reported->version, REJIT_VERSION)) {
			put_text(job->report, "module_version", reported->version);
			print_line("; it need not be: that came from rejit %s, and this is %s",
				   reported->version, REJIT_VERSION);
		}
	} else if (reported->code_size) {
		print_line("; the module's code has %u bytes", reported->code_size);
	}
	if (reported->left_out)
		print_line("; the report leaves out: %s", reported->left_out);
}

static void translate_one(struct compilation *c)
{
	struct job *job = (struct job *)c;
	struct rejit_image image;

	if (c->note)
		describe_machine(c, job->document, "; ");
	job->report = put_object(job->programs, NULL);
	print_line("%s", "");
	print_line("%s:", c->name);
	put_text(job->report, "name", c->name);
	if (!c->source) {
		refuse(job, EOPNOTSUPP, REJIT_NO_INSN, c->reported->refusal);
		return;
	}
	image = list_code(job);
	if (c->reported)
		compare_with_module(job, c->reported, &image);
	free(image.code);
}

enum exit_status cmd_translate(const struct args *args)
{
	struct job job = { { args, translate_one } };

	check_filter(args);
	check_pass(args);
	job.document = json_object_new_object();
	job.programs = json_object_new_array();
	visit_filter(&job.compilation);
	json_object_object_add(job.document, "programs", job.programs);
	finish_json(job.document);
	return job.refused ? EXIT_FAILED : EXIT_DONE;
}
