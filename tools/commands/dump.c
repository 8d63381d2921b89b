// SPDX-License-Identifier: GPL-2.0
/* "rejit dump": the module's listing of a loaded program, with its BPF and source lines. */
#include "tools/commands/commands.h"

struct job {
	const struct args *args;
	struct rejit_tuning tuning;
	json_object *reports;
	bool refused;
};

/* As "bpftool prog dump xlated" shows them, with maps by ID; or NULL if they are hidden. */
static struct bpf_insn *verified_insns(const struct loaded *loaded, u32 *count)
{
	u32 size = loaded->info.xlated_prog_len;
	struct bpf_insn *insns = xcalloc(size, 1);
	struct bpf_prog_info info = {
		.xlated_prog_len = size,
		.xlated_prog_insns = (uintptr_t)insns,
	};

	*count = size / sizeof(*insns);
	if (size)
		read_bpf_info(loaded->subject.fd, &info, sizeof(info));
	if (size && info.xlated_prog_insns)
		return insns;
	free(insns);
	return NULL;
}

/* Return the BTF that @origins then point into, or NULL. */
static struct btf *read_source_lines(const struct loaded *loaded, struct origin *origins, u32 count)
{
	u32 nr_lines = loaded->info.nr_line_info;
	struct btf *btf = nr_lines ? btf__load_from_kernel_by_id(loaded->info.btf_id) : NULL;
	struct bpf_line_info *lines = xcalloc(nr_lines, sizeof(*lines));
	struct bpf_prog_info info = {
		.nr_line_info = nr_lines,
		.line_info_rec_size = sizeof(*lines),
		.line_info = (uintptr_t)lines,
	};

	if (btf) {
		read_bpf_info(loaded->subject.fd, &info, sizeof(info));
		for (u32 i = 0; i < nr_lines; i++) {
			if (lines[i].insn_off < count)
				origin_set_line(&origins[lines[i].insn_off], btf, &lines[i]);
		}
		origins_spread(origins, count);
	}
	free(lines);
	return btf;
}

/* The instructions of a program's extensions follow its own, and only the module has those. */
static void print_listing(const struct loaded *loaded, const struct rejit_info *info,
			  struct rejit_dump *request, char *text, json_object *lines)
{
	struct listing listing = { .lines = lines };
	struct bpf_insn *insns = NULL;
	struct origin *origins;
	struct btf *btf;
	char *line;

	if (!info->extensions[0])
		insns = verified_insns(loaded, &listing.nr_insns);
	if (!insns) {
		insns = device_dump(request, REJIT_DUMP_INSNS);
		listing.nr_insns = insns ? request->size / sizeof(*insns) : 0;
	}
	origins = xcalloc(listing.nr_insns, sizeof(*origins));
	btf = read_source_lines(loaded, origins, min(listing.nr_insns, info->nr_insns));
	listing.insns = insns;
	listing.origins = origins;

	while ((line = strsep(&text, "\n"))) {
		char *index = strsep(&line, "\t");

		if (line)
			listing_add(&listing, *index == '-' ? REJIT_NO_INSN : atoi(index), line);
	}
	btf__free(btf);
	free(origins);
	free(insns);
}

static void save_code(const struct job *job, struct rejit_dump *request)
{
	void *code = device_dump(request, REJIT_DUMP_CODE);

	if (!code)
		die(EXIT_FAILED, "cannot read the code: %s", request->error.reason);
	write_file(job->args->output, code, request->size);
	free(code);
}

static void dump_one(const struct loaded *loaded, void *data)
{
	struct job *job = data;
	struct rejit_dump request = { .subject = loaded->subject, .tuning = job->tuning };
	const struct args *args = job->args;
	json_object *report = put_object(job->reports, NULL);
	struct rejit_info info;
	char *text;

	if (args->output && json_object_array_length(job->reports) > 1)
		die(EXIT_USAGE, "--output takes one program, and more than one matches");
	device_query(loaded->subject, &info);
	if (is_translated(&info))
		warn_of_idle_options(args, loaded);
	put_identity(report, loaded);
	put_bool(report, "running", is_translated(&info));

	snprintf(request.pass, sizeof(request.pass), "%s", args->pass ?: "");
	text = device_dump(&request, REJIT_DUMP_TEXT);
	if (!text) {
		report_refusal(report, loaded->label, &request.error);
		job->refused = true;
		return;
	}
	print_line("%s, as it %s:", loaded->label,
		   is_translated(&info) ? "runs" : "would run if accelerated");
	memset(request.pass, 0, sizeof(request.pass));
	print_listing(loaded, &info, &request, text, put_array(report, "lines"));
	free(text);
	if (args->output)
		save_code(job, &request);
}

enum exit_status cmd_dump(const struct args *args)
{
	struct job job = { .args = args };

	check_selection(args);
	check_pass(args);
	job.tuning = module_tuning(args);
	job.reports = json_object_new_array();
	visit_selected(args, NO_RELATIVES, dump_one, &job);
	finish_json(job.reports);
	return job.refused && !selects_all(args) ? EXIT_FAILED : EXIT_DONE;
}
