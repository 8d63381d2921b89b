// SPDX-License-Identifier: GPL-2.0
/*
 * "rejit measure". A round is a slice of time, a switch of engine, and another slice.
 * Lots are drawn for each round, so neither engine always comes first.
 */
#include <signal.h>
#include <sys/file.h>
#include <time.h>

#include "tools/commands/commands.h"
#include "tools/measure/measure.h"

#define NS_PER_MS	1000000ULL

#define DEFAULT_SECONDS	10
#define MAX_SECONDS	86400
#define SLICES		100
#define SHORTEST_SLICE	(10 * NS_PER_MS)
#define LONGEST_SLICE	(250 * NS_PER_MS)

/* What traffic costs the machine. */
struct load {
	double packets_a_second;
	double cpu_percent[NR_SIDES];	/* of one CPU */
};

/* Static, so that programs are put back however the command ends. */
static struct job {
	const struct args *args;
	struct rejit_tuning tuning;
	json_object *reports;
	struct trial *trials;
	u32 nr_trials;
	sigset_t signals;
	bool interrupted;
	bool restored;
	u32 nr_rounds;
	struct load total;
} job;

#define for_each_trial(trial) \
	for (struct trial *trial = job.trials; trial < job.trials + job.nr_trials; trial++)

static u64 parse_duration(const char *text)
{
	char *end = NULL;
	double seconds = text ? strtod(text, &end) : DEFAULT_SECONDS;

	if ((end && *end && strcmp(end, "s")) || !(seconds > 0 && seconds <= MAX_SECONDS))
		die(EXIT_USAGE, "--seconds takes a number above 0 and up to %u, not \"%s\"",
		    MAX_SECONDS, text);
	return seconds * NS_PER_S;
}

/*
 * Two at once would switch the same programs, and end each other's trials. The lock is on a
 * file that only root can open and that, unlike the device, does not stand in rmmod's way.
 */
static void take_lock(void)
{
	int fd = open("/sys/module/rejit/uevent", O_WRONLY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB))
		die(EXIT_FAILED, "another \"rejit measure\" is running");
}

/* These are taken only while the command sleeps, so that no switch is cut short. */
static void hold_signals(void)
{
	struct sigaction hangup;

	sigemptyset(&job.signals);
	sigaddset(&job.signals, SIGINT);
	sigaddset(&job.signals, SIGTERM);
	sigaddset(&job.signals, SIGQUIT);
	sigaddset(&job.signals, SIGPIPE);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&job.signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &job.signals, NULL);
}

static void rest(u64 ns)
{
	struct timespec time = { ns / NS_PER_S, ns % NS_PER_S };

	job.interrupted = job.interrupted || sigtimedwait(&job.signals, NULL, &time) > 0;
}

static bool restore(void)
{
	if (job.restored)
		return true;
	job.restored = true;
	device_may_vanish = true;
	return trials_end(job.trials, job.nr_trials);
}

static void restore_at_exit(void)
{
	restore();
}

static void enrol(const struct loaded *loaded, void *data)
{
	struct rejit_info info;
	struct trial trial;

	rest(0);
	if (job.interrupted || is_excluded(job.args, loaded))
		return;
	if (!device_query(loaded->subject, &info) && is_accelerated(&info))
		warn_of_idle_options(job.args, loaded);
	trial_begin(&trial, loaded, &job.tuning);
	trial.report = put_object(job.reports, NULL);
	put_identity(trial.report, loaded);
	append(job.trials, job.nr_trials) = trial;
}

/* Caches get time to warm first. The length varies, so as not to keep step with the traffic. */
static void run_slice(u64 length)
{
	rest(length / 8);
	for_each_trial(trial)
		trial_start_slice(trial);
	rest(length * (768 + random() % 512) / 1024);
	for_each_trial(trial)
		trial_end_slice(trial);
}

/* Return whether any program is left to measure. */
static bool run_round(u64 slice)
{
	bool any = false;

	draw_turns(job.trials, job.nr_trials);
	run_slice(slice);
	if (job.interrupted)
		return false;
	swap_turns(job.trials, job.nr_trials);
	run_slice(slice);
	for_each_trial(trial) {
		trial_end_round(trial);
		any |= !trial->error.code;
	}
	job.nr_rounds++;
	return any && !job.interrupted;
}

static u64 packets_of(const struct trial *trial)
{
	return trial->totals[STOCK].packets + trial->totals[REJIT].packets;
}

static void run_rounds(u64 duration)
{
	u64 slice = min(max(duration / SLICES, SHORTEST_SLICE), LONGEST_SLICE);
	u64 start = monotonic_ns();

	do {
		u64 packets = 0;

		for_each_trial(trial)
			packets += packets_of(trial);
		if (isatty(STDERR_FILENO))
			show_progress("measuring: %llu of %llu s, %llu packets; Ctrl-C ends it",
				      (monotonic_ns() - start) / NS_PER_S,
				      DIV_ROUND_UP(duration, NS_PER_S), packets);
	} while (run_round(slice) && monotonic_ns() - start < duration);
}

/* @load has no share for an engine without @is_known. */
static void put_load(json_object *object, const struct load *load, const bool *is_known)
{
	put_decimal(object, "packets_per_second", load->packets_a_second, 1);
	if (is_known[STOCK])
		put_decimal(object, "stock_cpu_percent", load->cpu_percent[STOCK], 6);
	if (is_known[REJIT])
		put_decimal(object, "rejit_cpu_percent", load->cpu_percent[REJIT], 6);
}

/*
 * Both shares are for the traffic of the whole measurement, so that a burst in one engine's turn
 * does not count against it. An engine that saw no packet is taken to cost what the other does.
 */
static struct load load_of(const struct trial *trial, const double *ns)
{
	struct load load = { (double)packets_of(trial) * NS_PER_S / (trial->counted_ns ?: 1) };

	for (enum side side = STOCK; side < NR_SIDES; side++)
		load.cpu_percent[side] = load.packets_a_second * (ns[side] ?: ns[!side]) *
					 100 / NS_PER_S;
	return load;
}

/* Enough to show two digits of a small share. */
static int places_for(double percent)
{
	int places = 1;

	for (; percent && percent < 1 && places < 6; percent *= 10)
		places++;
	return places;
}

static void report_engines(const struct trial *trial, const struct estimate *estimate)
{
	static const char *const keys[NR_SIDES][2] = {
		[STOCK] = { "stock_packets", "stock_ns" },
		[REJIT] = { "rejit_packets", "rejit_ns" },
	};
	const struct tally *totals = trial->totals;
	bool has_run[NR_SIDES];
	double ns[NR_SIDES];
	struct load load;

	for (enum side side = STOCK; side < NR_SIDES; side++) {
		has_run[side] = totals[side].packets;
		ns[side] = estimate->ns[side] ?:
			   (double)totals[side].ns / (totals[side].packets ?: 1);
	}
	load = load_of(trial, ns);
	job.total.packets_a_second += load.packets_a_second;
	put_load(trial->report, &load, has_run);
	if (packets_of(trial))
		print_line("  %-12s %10.1f packets a second", "traffic", load.packets_a_second);

	put_text(trial->report, "stock_engine", trial->jited ? "stock_jit" : "interpreted");
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		double percent = load.cpu_percent[side];

		job.total.cpu_percent[side] += percent;
		put_number(trial->report, keys[side][0], totals[side].packets);
		if (!has_run[side])
			continue;
		put_decimal(trial->report, keys[side][1], ns[side], 1);
		print_line("  %-12s %10.1f ns a packet, over %llu; %.*f%% of one CPU",
			   side == REJIT ? "rejit" : trial->jited ? "stock JIT" : "interpreter",
			   ns[side], totals[side].packets, places_for(percent), percent);
	}
}

/* Return the result's name in JSON. */
static const char *report_ratio(const struct trial *trial, const struct estimate *estimate)
{
	double ratio = estimate->ns[STOCK] / estimate->ns[REJIT];

	if (!estimate->is_clear) {
		print_line("  no ratio: any difference is within the noise");
		return "within_noise";
	}
	put_decimal(trial->report, "ratio", ratio, 3);
	/* The bounds are rounded outwards. */
	put_decimal(trial->report, "ratio_low", estimate->low - 0.0005, 3);
	put_decimal(trial->report, "ratio_high", estimate->high + 0.0005, 3);
	put_decimal(trial->report, "confidence", CONFIDENCE, 2);
	print_line("  rejit is %s: ratio %.2f (%.2f to %.2f, with %.0f%% confidence)",
		   ratio > 1 ? "faster" : "slower", ratio, estimate->low - 0.005,
		   estimate->high + 0.005, 100 * CONFIDENCE);
	return ratio > 1 ? "faster" : "slower";
}

static const char *report_lack(const struct trial *trial)
{
	if (trial->error.code == ESRCH)
		return "gone";
	if (job.nr_rounds < MIN_SAMPLES && packets_of(trial) >= 2 * MIN_PACKETS * job.nr_rounds &&
	    packets_of(trial)) {
		print_line("  no ratio: too little time; give it more --seconds");
		return "too_little_time";
	}
	print_line("  no ratio: too little traffic; %s",
		   packets_of(trial) ? "send more, or give it more --seconds" :
		   "it is idle, or runs only as part of another program");
	return "too_little_traffic";
}

/* Return false for a refusal. */
static bool report_trial(struct trial *trial)
{
	bool enough = trial->nr_samples >= MIN_SAMPLES;
	struct estimate estimate = {};

	if (trial->error.code && trial->error.code != ESRCH) {
		put_text(trial->report, "result", "refused");
		report_refusal(trial->report, trial->label, &trial->error);
		return false;
	}
	if (enough)
		estimate = estimate_ratio(trial->samples, trial->nr_samples);
	print_line("%s: %llu packets%s%s", trial->label, packets_of(trial),
		   trial->error.code ? ", until " : "",
		   trial->error.code ? trial->error.reason : "");
	put_number(trial->report, "packets", packets_of(trial));
	report_engines(trial, &estimate);
	put_text(trial->report, "result",
		 enough ? report_ratio(trial, &estimate) : report_lack(trial));
	if (!job.args->whole_chains && !selects_all(job.args))
		mention_stock_chain(trial->program.id, trial->report);
	return true;
}

/* The document is an array of programs, so each of them has the total. */
static void report_total(void)
{
	const double *percent = job.total.cpu_percent;

	print_line("total: %.1f runs a second; %.*f%% of one CPU %s, %.*f%% on rejit",
		   job.total.packets_a_second, places_for(percent[STOCK]), percent[STOCK],
		   "on the stock engines", places_for(percent[REJIT]), percent[REJIT]);
	for_each_trial(trial)
		put_load(put_object(trial->report, "total"), &job.total, (bool[]){ true, true });
}

enum exit_status cmd_measure(const struct args *args)
{
	u64 duration = parse_duration(args->seconds);
	bool restored, refused = false;
	int statistics;

	check_selection(args);
	job = (struct job){ args, module_tuning(args), json_object_new_array() };
	if (selects_all(args))
		job.tuning.flags |= REJIT_F_AUTOMATIC;
	take_lock();
	/* They are kept for as long as this is open, so no setting needs putting back. */
	statistics = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (statistics < 0)
		die(EXIT_FAILED, "cannot switch on the kernel's run-time statistics: %m");

	hold_signals();
	atexit(restore_at_exit);
	visit_selected(args, EXTENSIONS_FIRST, enrol, NULL);
	warn_of_idle_exclusions(args);
	if (job.nr_trials)
		run_rounds(duration);
	else
		print_line("there is nothing to measure");
	close(statistics);
	restored = restore();

	/* All is as it was, so from here on a signal may end the command. */
	while (sigtimedwait(&job.signals, NULL, &(struct timespec){}) > 0)
		;
	sigprocmask(SIG_UNBLOCK, &job.signals, NULL);
	for_each_trial(trial) {
		refused |= !report_trial(trial);
		free(trial->samples);
		free(trial->label);
	}
	if (job.nr_trials > 1 || (job.nr_trials && selects_all(args)))
		report_total();
	finish_json(job.reports);
	return !restored || (refused && !selects_all(args)) ? EXIT_FAILED : EXIT_DONE;
}
