// SPDX-License-Identifier: GPL-2.0
/* "rejit report": one file with all that the compiler knows of a program. */
#include <sys/stat.h>

#include "tools/commands/commands.h"

struct job {
	const struct args *args;
	struct rejit_tuning tuning;
	json_object *programs;		/* in the file */
	json_object *summaries;		/* for --json */
	char *left_out;
};

static void note_left_out(struct job *job, json_object *program, json_object *summary)
{
	json_object *list = json_object_object_get(program, "left_out");
	json_object *copy = put_array(summary, "left_out");

	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		const char *what = json_object_get_string(json_object_array_get_idx(list, i));

		put_text(copy, NULL, what);
		if (!job->left_out || !strstr(job->left_out, what))
			join(&job->left_out, what);
	}
}

static bool may_name_symbols(const struct loaded *loaded)
{
	u32 id = loaded->info.btf_id;
	struct btf *btf = id ? btf__load_from_kernel_by_id(id) : NULL;
	bool may = !btf || btf__find_by_name_kind(btf, ".ksyms", BTF_KIND_DATASEC) > 0;

	btf__free(btf);
	return may;
}

static void report_one(const struct loaded *loaded, void *data)
{
	struct job *job = data;
	struct rejit_dump request = { .subject = loaded->subject, .tuning = job->tuning };
	json_object *program = put_object(job->programs, NULL);
	json_object *summary = put_object(job->summaries, NULL);
	char *lines = device_dump(&request, REJIT_DUMP_INPUTS);
	struct rejit_info info;

	if (request.error.code == EPERM || (!lines && request.error.code == ENOMEM))
		die(request.error.code == EPERM ? EXIT_NO_MODULE : EXIT_FAILED,
		    "cannot report on %s: %s", loaded->label, request.error.reason);
	device_query(loaded->subject, &info);
	if (is_translated(&info))
		warn_of_idle_options(job->args, loaded);
	put_identity(summary, loaded);
	put_identity(program, loaded);
	put_description(program, loaded, &info);
	if (request.error.code) {
		put_refusal(program, &request.error);
		put_refusal(summary, &request.error);
		print_line("%s: %s: %s", loaded->label,
			   request.error.code == ESTALE ? "its code will differ" : "refused",
			   request.error.reason);
	}
	if (lines)
		put_inputs(program, lines, job->args->exact, may_name_symbols(loaded));
	note_left_out(job, program, summary);
	free(lines);
}

/* An earlier report may be of a fault that has gone, so none is replaced unless it is named. */
static FILE *create(const struct args *args, char **path)
{
	struct stat status;
	FILE *file;

	*path = xasprintf("%s", args->output ?: "rejit-report.json");
	if (args->exact) {
		umask(0077);
		if (args->output && !stat(*path, &status) && S_ISREG(status.st_mode))
			chmod(*path, status.st_mode & 0700);
	}
	for (unsigned int number = 2;; number++) {
		file = fopen(*path, args->output ? "we" : "wxe");
		if (file || errno != EEXIST)
			return file;
		free(*path);
		*path = xasprintf("rejit-report-%u.json", number);
	}
}

static bool write_report(FILE *file, json_object *report)
{
	const int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_NOSLASHESCAPE;

	return file && fprintf(file, "%s\n", json_object_to_json_string_ext(report, style)) > 0;
}

static void save(const struct job *job, json_object *report)
{
	size_t count = json_object_array_length(job->programs);
	json_object *document = json_object_new_object();
	char *path;
	FILE *file = create(job->args, &path);

	if (!write_report(file, report) || fclose(file))
		die(EXIT_FAILED, "cannot write %s: %m", path);
	put_text(document, "file", path);
	put_bool(document, "exact", job->args->exact);
	json_object_object_add(document, "programs", json_object_get(job->summaries));
	finish_json(document);

	print_line("wrote %s, on %zu program%s", path, count, count == 1 ? "" : "s");
	if (job->args->exact)
		print_line("it holds kernel addresses, and any hash seeds and frozen data: %s",
			   "do not publish it");
	print_line("left out: %s%sthe contents of %smaps", job->left_out ?: "",
		   job->left_out ? ", and " : "", job->args->exact ? "other " : "");
	if (job->left_out)
		print_line("so the code that it gives has other constants%s; %s",
			   strstr(job->left_out, "frozen") ? ", and folds in no frozen data" : "",
			   "--exact gives the very bytes");
	free(path);
}

enum exit_status cmd_report(const struct args *args)
{
	bool to_stdout = args->output && !strcmp(args->output, "-");
	struct job job = { .args = args };
	json_object *report;

	check_selection(args);
	job.tuning = module_tuning(args);
	job.summaries = json_object_new_array();
	report = json_object_new_object();
	put_text(report, "format", REPORT_FORMAT);
	put_number(report, "version", REPORT_VERSION);
	put_bool(report, "exact", args->exact);
	put_status(put_object(report, "status"));
	job.programs = put_array(report, "programs");

	/* That leaves standard output to the report. */
	json_output |= to_stdout;
	visit_selected(args, NO_RELATIVES, report_one, &job);
	if (!json_object_array_length(job.programs))
		die(EXIT_BAD_INPUT, "%s", NOTHING_LOADED);
	if (to_stdout)
		write_report(stdout, report);
	else
		save(&job, report);
	json_object_put(job.summaries);
	json_object_put(report);
	free(job.left_out);
	return EXIT_DONE;
}
