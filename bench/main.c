// SPDX-License-Identifier: GPL-2.0
/* rejit-bench: what a packet costs on each engine. */
#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "kselftest.h"

static const char usage[] =
	"usage: rejit-bench [OPTION...] [WORKLOAD...]\n"
	"\n"
	"Run each workload on the interpreter, the kernel's JIT and rejit, compare the\n"
	"outputs, and print nanoseconds per packet. A WORKLOAD is a name or a pattern.\n"
	"Each time has its spread, and one that noise drowns is shown as '?'.\n"
	"It needs root and rejit.ko, and changes net.core.bpf_jit_enable,\n"
	"net.core.optmem_max and /sys/kernel/rcu_expedited while it runs.\n"
	"\n"
	"  --icount         the clock counts instructions (QEMU's -icount shift=0)\n"
	"  --json FILE      also write the results as JSON\n"
	"  --quick          leave out the interpreter where there is a JIT\n"
	"  --check          only compare the outputs, and print TAP\n"
	"  --exec COMMAND   instead, accelerate each and run a shell command with $PROG\n"
	"                   set; for example 'rejit dump $PROG'\n"
	"  --trace          instead, print where each compiler's code is, and run it once;\n"
	"                   before and after the runs, wait for a line of input\n"
	"  --path           instead, count a packet's whole path through the kernel; for path.sh\n"
	"  --list           print the names of the workloads\n";

static const struct option options[] = {
	{ "icount",	no_argument,		NULL, 'i' },
	{ "json",	required_argument,	NULL, 'j' },
	{ "quick",	no_argument,		NULL, 'q' },
	{ "check",	no_argument,		NULL, 'c' },
	{ "exec",	required_argument,	NULL, 'e' },
	{ "trace",	no_argument,		NULL, 't' },
	{ "path",	no_argument,		NULL, 'p' },
	{ "list",	no_argument,		NULL, 'l' },
	{ "help",	no_argument,		NULL, 'h' },
	{ }
};

static enum method method = METHOD_TIME;
static const char *command;
static bool quick, trace, path;
static FILE *json;

static void parse_options(int argc, char **argv)
{
	for (;;) {
		switch (getopt_long(argc, argv, "h", options, NULL)) {
		case -1:
			return;
		case 'i':
			method = METHOD_COUNT;
			break;
		case 'c':
			method = METHOD_CHECK;
			break;
		case 'e':
			command = optarg;
			break;
		case 'q':
			quick = true;
			break;
		case 't':
			trace = true;
			break;
		case 'p':
			method = METHOD_COUNT;
			path = true;
			break;
		case 'j':
			json = fopen(optarg, "we");
			if (!json)
				err(2, "%s", optarg);
			break;
		case 'l':
			for (const struct workload *each = workloads; each->name; each++)
				puts(each->name);
			exit(0);
		case 'h':
			fputs(usage, stdout);
			exit(0);
		default:
			fputs(usage, stderr);
			exit(2);
		}
	}
}

static bool matches(const struct workload *workload, const char *pattern)
{
	return !fnmatch(pattern, workload->name, FNM_CASEFOLD);
}

static bool is_chosen(const struct workload *workload, char **patterns)
{
	for (char **pattern = patterns; *pattern; pattern++) {
		if (matches(workload, *pattern))
			return true;
	}
	return !*patterns;
}

/* Gives @report an empty result for each workload that matches. */
static void choose_workloads(struct report *report, char **patterns)
{
	const struct workload *each;

	for (char **pattern = patterns; *pattern; pattern++) {
		for (each = workloads; !matches(each, *pattern); each++) {
			if (!each[1].name)
				errx(2, "no workload '%s'; see --list", *pattern);
		}
	}
	for (each = workloads; each->name; each++) {
		if (!is_chosen(each, patterns))
			continue;
		report->results = reallocarray(report->results, report->nr_results + 1,
					       sizeof(*report->results));
		if (!report->results)
			err(1, "reallocarray");
		report->results[report->nr_results++] = (struct result){ .workload = each };
	}
}

/* The objects lie beside this program, and per-CPU maps compare only on one CPU. */
static void settle(void)
{
	char *self = realpath("/proc/self/exe", NULL);

	if (!self || chdir(dirname(self)))
		err(1, "finding the workloads");
	free(self);
	if (stay_on_this_cpu())
		err(1, "sched_setaffinity");
}

static int print_warnings(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_WARN ? vfprintf(stderr, format, args) : 0;
}

/* On a terminal, each line replaces the last. */
static void show_progress(const struct report *report, unsigned int done)
{
	bool terminal = isatty(STDERR_FILENO);

	if (terminal)
		fputs("\r\033[K", stderr);
	if (done < report->nr_results)
		fprintf(stderr, "timing %u of %u: %s%s", done + 1, report->nr_results,
			report->results[done].workload->name, terminal ? "" : "\n");
}

int main(int argc, char **argv)
{
	struct report report = { };
	bool good = true, any_ran = false, timed;

	parse_options(argc, argv);
	choose_workloads(&report, argv + optind);
	rejit_request(REJIT_IOC_STATUS, &report.status);
	timed = method == METHOD_TIME && !command;
	settle();
	libbpf_set_print(print_warnings);
	if (trace) {
		run_for_trace(&report, command);
		return 0;
	}

	for (unsigned int i = 0; i < report.nr_results; i++) {
		struct result *result = &report.results[i];

		if (timed)
			show_progress(&report, i);
		if (command)
			inspect(result->workload, command);
		else if (path)
			measure_path(result->workload, result);
		else
			measure(result->workload, method, quick, result);
		good &= !*result->failure;
		any_ran |= !result->declined;
	}
	if (command)
		return 0;
	if (timed)
		show_progress(&report, report.nr_results);

	report.counted = method == METHOD_COUNT;
	if (method == METHOD_CHECK)
		report_tap(&report);
	else if (path)
		report_path(&report);
	else
		report_table(&report);
	if (json) {
		report_json(&report, json);
		if (fclose(json))
			err(1, "writing the JSON");
	}
	return any_ran ? !good : KSFT_SKIP;
}
