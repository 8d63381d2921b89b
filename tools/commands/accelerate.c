// SPDX-License-Identifier: GPL-2.0
/*
 * "rejit accelerate" and "rejit revert". Both ask for a state, so a program that
 * is in it already counts as done.
 */
#include "tools/commands/commands.h"

/* One command's progress through the programs that it takes. */
struct job {
	const struct args *args;
	bool (*act)(struct job *job, const struct loaded *loaded, json_object *report);
	struct rejit_tuning tuning;
	json_object *reports;
	bool failed;
};

bool report_acceleration(const struct loaded *loaded, const struct rejit_error *error,
			 json_object *report)
{
	bool already = error->code == EALREADY;
	struct rejit_info info;

	put_identity(report, loaded);
	if (error->code && !already) {
		put_text(report, "result", "refused");
		report_refusal(report, loaded->label, error);
		return false;
	}

	device_query(loaded->subject, &info);
	put_text(report, "result", already ? "unchanged" : "accelerated");
	put_number(report, "native_bytes", info.size);
	print_line("%s: %s%s, %u instructions in %u bytes", loaded->label,
		   already ? "already " : "",
		   info.state == REJIT_STATE_FALLBACK ? "compiled at load time" : "accelerated",
		   info.nr_insns, info.size);
	return true;
}

void mention_stock_chain(u32 id, json_object *report)
{
	u32 count = count_rest_of_chain(id, false, report, "stock_members");

	if (count)
		print_line("  its chain of tail calls has %u more on the stock engine: %s", count,
			   "a mixed chain can be slower, so try without --no-members");
}

static bool takes_part_of_chain(const struct job *job)
{
	return !job->args->whole_chains && !selects_all(job->args);
}

static bool accelerate_one(struct job *job, const struct loaded *loaded, json_object *report)
{
	struct rejit_error error;

	device_accelerate(loaded->subject, &job->tuning, &error);
	if (!report_acceleration(loaded, &error, report))
		return false;
	if (takes_part_of_chain(job))
		mention_stock_chain(loaded->info.id, report);
	return true;
}

static bool revert_one(struct job *job, const struct loaded *loaded, json_object *report)
{
	u32 count, nr_left = 0;
	int err = device_start_revert(loaded->subject, &count);

	if (err && err != -EOPNOTSUPP)
		die(EXIT_FAILED, "cannot revert %s: %s", loaded->label, strerror(-err));
	put_identity(report, loaded);
	if (err) {
		put_text(report, "result", "refused");
		report_refusal(report, loaded->label, &no_other_engine);
		return false;
	}
	put_text(report, "result", count ? "reverted" : "unchanged");
	print_line("%s: %s", loaded->label, count ? "reverted" : "was not accelerated");
	if (takes_part_of_chain(job))
		nr_left = count_rest_of_chain(loaded->info.id, true, report, "accelerated_members");
	if (nr_left)
		print_line("  its chain of tail calls has %u more accelerated: %s", nr_left,
			   "--members reverts those too");
	return true;
}

static void visit(const struct loaded *loaded, void *data)
{
	struct job *job = data;
	json_object *report = put_object(job->reports, NULL);

	if (is_excluded(job->args, loaded))
		keep_stock(loaded, report);
	else if (!job->act(job, loaded, report))
		job->failed = true;
}

static enum exit_status run_job(struct job *job)
{
	job->reports = json_object_new_array();
	visit_selected(job->args, job->act == revert_one ? TARGETS_FIRST : EXTENSIONS_FIRST, visit,
		       job);
	device_await_reverts();
	warn_of_idle_exclusions(job->args);
	if (!json_object_array_length(job->reports))
		print_line("%s", NOTHING_LOADED);
	finish_json(job->reports);
	return job->failed && !selects_all(job->args) ? EXIT_FAILED : EXIT_DONE;
}

enum exit_status cmd_accelerate(const struct args *args)
{
	struct job job = { .args = args, .act = accelerate_one };

	check_selection(args);
	job.tuning = module_tuning(args);
	if (selects_all(args))
		job.tuning.flags |= REJIT_F_AUTOMATIC;
	return run_job(&job);
}

/* One request: it reaches socket filters too, and waits for all the CPUs just once. */
static enum exit_status revert_all(void)
{
	struct rejit_subject all = { .kind = REJIT_KIND_ALL };
	json_object *document;
	u32 count;
	int err = device_revert(all, &count);

	if (err)
		die(EXIT_FAILED, "cannot revert: %s", strerror(-err));
	print_line("reverted %u program%s", count, count == 1 ? "" : "s");
	document = json_object_new_object();
	put_number(document, "reverted", count);
	finish_json(document);
	return EXIT_DONE;
}

enum exit_status cmd_revert(const struct args *args)
{
	struct job job = { .args = args, .act = revert_one };

	check_selection(args);
	device_status();
	return selects_all(args) ? revert_all() : run_job(&job);
}
