// SPDX-License-Identifier: GPL-2.0
/* The results as a table, as TAP and as JSON. */
#include <math.h>
#include <sys/utsname.h>

#include "bench.h"
#include "kselftest.h"

#define JSON_FORMAT	2

/* What a group's geometric means are taken of. */
enum ratio {
	INTERPRETER_OVER_REJIT,
	JIT_OVER_REJIT,
	JIT_OVER_CALLS,
	JIT_OVER_CLANG,
	REJIT_BYTES_OVER_JIT,
	NR_RATIOS,
};

static const char *const ratio_names[NR_RATIOS] = {
	[INTERPRETER_OVER_REJIT]	= "interpreter_over_rejit",
	[JIT_OVER_REJIT]		= "jit_over_rejit",
	[JIT_OVER_CALLS]		= "jit_over_rejit_calls",
	[JIT_OVER_CLANG]		= "jit_over_clang",
	[REJIT_BYTES_OVER_JIT]		= "rejit_bytes_over_jit",
};

static const char *const group_names[NR_GROUPS] = {
	[GROUP_NONE]		= "none",
	[GROUP_HELPER_FREE]	= "helper-free",
	[GROUP_REAL]		= "real",
	[GROUP_CLASSIC]		= "classic",
	[GROUP_LISTS]		= "lists",
	[GROUP_HELPERS]		= "helpers",
	[GROUP_DEPLOYED]	= "deployed",
	[GROUP_GENERATED]	= "generated",
};

/* Throughout, 0 is a figure that does not exist. NaN is noise, and so is all that it enters. */
static double divide(double a, double b)
{
	return a && b ? a / b : 0;
}

static double ratio(const struct result *result, enum ratio which)
{
	const double *cost = result->cost;

	if (*result->failure)
		return 0;
	switch (which) {
	case INTERPRETER_OVER_REJIT:
		return divide(cost[ENGINE_INTERPRETER], cost[ENGINE_REJIT]);
	case JIT_OVER_REJIT:
		return divide(cost[ENGINE_JIT], cost[ENGINE_REJIT]);
	case JIT_OVER_CALLS:
		return divide(cost[ENGINE_JIT], cost[ENGINE_CALLS]);
	case JIT_OVER_CLANG:
		return divide(cost[ENGINE_JIT], cost[ENGINE_NATIVE]);
	default:
		return divide(result->translation.bytes, result->jit_bytes);
	}
}

static double mean(const struct report *report, enum group group, enum ratio which)
{
	unsigned int count = 0;
	double sum = 0;

	for (unsigned int i = 0; i < report->nr_results; i++) {
		const struct result *result = &report->results[i];

		if (result->workload->group == group && ratio(result, which)) {
			sum += log(ratio(result, which));
			count++;
		}
	}
	return count ? exp(sum / count) : 0;
}

static void cell(int width, int precision, double value)
{
	if (value && !isnan(value))
		printf(" %*.*f", width, precision, value);
	else
		printf(" %*s", width, value ? "?" : "-");
}

/* A translation is timed only once, so that has no spread, and no column. */
static void print_times(const struct result *result)
{
	for (enum engine engine = 0; engine < NR_ENGINES; engine++) {
		double cost = result->cost[engine];

		cell(7, cost < 100, cost);
		if (cost > 0)
			printf(" %2.0f%%", ceil(100 * result->spread[engine] / cost));
		else
			printf("%4s", "");
	}
	cell(6, 2, ratio(result, JIT_OVER_REJIT));
	cell(6, 2, ratio(result, JIT_OVER_CALLS));
	cell(6, 0, result->jit_bytes);
	cell(6, 0, result->translation.bytes);
}

static void print_counts(const struct result *result)
{
	for (enum engine engine = 0; engine < NR_ENGINES; engine++)
		cell(6, 0, result->cost[engine]);
	cell(7, 2, ratio(result, JIT_OVER_REJIT));
	cell(6, 2, ratio(result, JIT_OVER_CALLS));
	cell(7, 0, result->jit_bytes);
	cell(6, 0, result->translation.bytes);
	cell(6, 0, result->nr_insns);
	cell(6, 0, divide(result->translation.time, result->nr_insns));
	cell(5, 2, divide(result->translation.time, result->load));
	cell(6, 0, divide(result->translation.peak_memory, result->nr_insns));
}

static void print_row(const struct report *report, const struct result *result)
{
	printf("%-12s", result->workload->name);
	if (*result->failure)
		printf(" FAILED: %s", result->failure);
	else if (report->counted)
		print_counts(result);
	else
		print_times(result);
	putchar('\n');
}

static void print_means(const struct report *report)
{
	puts("\ngeometric mean  interp/rejit  JIT/rejit  JIT/calls  JIT/clang  bytes, rejit/JIT");
	for (enum group group = GROUP_NONE + 1; group < NR_GROUPS; group++) {
		printf("%-14s", group_names[group]);
		cell(13, 2, mean(report, group, INTERPRETER_OVER_REJIT));
		cell(10, 2, mean(report, group, JIT_OVER_REJIT));
		cell(10, 2, mean(report, group, JIT_OVER_CALLS));
		cell(10, 2, mean(report, group, JIT_OVER_CLANG));
		cell(17, 2, mean(report, group, REJIT_BYTES_OVER_JIT));
		putchar('\n');
	}
}

static const char *unit(const struct report *report)
{
	return report->counted ? "instructions" : "nanoseconds";
}

static void print_headings(const struct report *report)
{
	if (!report->counted) {
		printf("%72s %13s %13s\n", "nanoseconds per packet, and their spread", "JIT over",
		       "code bytes");
		printf("workload      interp         JIT       rejit       calls       clang");
		puts("      rejit  calls    JIT  rejit");
		return;
	}
	printf("%36s per packet %14s %14s %26s\n", unit(report), "JIT over", "code bytes",
	       "translation, per insn");
	printf("workload     interp    JIT  rejit  calls  clang   rejit  calls     JIT  rejit");
	puts("  insns   cost /load memory");
}

void report_table(const struct report *report)
{
	struct utsname kernel;

	uname(&kernel);
	printf("%s [%s] on Linux %s\n\n", report->status.target, report->status.feature_names,
	       kernel.release);
	print_headings(report);
	for (unsigned int i = 0; i < report->nr_results; i++)
		print_row(report, &report->results[i]);
	if (report->nr_results > 1)
		print_means(report);
	if (!report->counted)
		puts("\nTimes are beyond an empty program's. '?' is noise, and '-' cannot run.");
}

void report_path(const struct report *report)
{
	printf("%-13s %s\n", report->status.target, "whole path, instructions       % saved over");
	puts("workload        interp     JIT   rejit     interp     JIT");
	for (unsigned int i = 0; i < report->nr_results; i++) {
		const struct result *result = &report->results[i];

		printf("%-14s", result->workload->name);
		for (enum engine engine = ENGINE_INTERPRETER; engine <= ENGINE_REJIT; engine++)
			cell(7, 0, result->cost[engine]);
		printf("%3s", "");
		for (enum engine engine = ENGINE_INTERPRETER; engine < ENGINE_REJIT; engine++)
			cell(7, 1, 100 * divide(result->cost[engine] - result->cost[ENGINE_REJIT],
						result->cost[engine]));
		putchar('\n');
	}
}

void report_tap(const struct report *report)
{
	ksft_print_header();
	ksft_set_plan(report->nr_results);
	for (unsigned int i = 0; i < report->nr_results; i++) {
		const struct result *result = &report->results[i];

		if (*result->failure)
			ksft_print_msg("%s\n", result->failure);
		if (result->declined)
			ksft_test_result_skip("%s: %s\n", result->workload->name,
					      "the JIT declines it, and there is no interpreter");
		else
			ksft_test_result(!*result->failure, "%s\n", result->workload->name);
	}
}

static void json_string(FILE *file, const char *key, const char *text)
{
	fprintf(file, "\"%s\": \"", key);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
			fprintf(file, "\\u%04x", *c);
		else
			fputc(*c, file);
	}
	fputs("\", ", file);
}

static void json_number(FILE *file, const char *key, double value, const char *after)
{
	if (value && !isnan(value))
		fprintf(file, "\"%s\": %.12g%s", key, round(value * 1000) / 1000, after);
	else
		fprintf(file, "\"%s\": null%s", key, after);
}

static void json_engines(FILE *file, const double *values)
{
	for (enum engine engine = 0; engine < NR_ENGINES; engine++)
		json_number(file, engine_names[engine], values[engine],
			    engine + 1 < NR_ENGINES ? ", " : "");
}

static void json_result(FILE *file, const struct report *report, const struct result *result)
{
	json_string(file, "name", result->workload->name);
	json_string(file, "group", group_names[result->workload->group]);
	if (*result->failure)
		json_string(file, "failure", result->failure);
	json_engines(file, result->cost);
	if (!report->counted) {
		fputs(", \"spread\": {", file);
		json_engines(file, result->spread);
		fputc('}', file);
	}
	fputs(", ", file);
	json_number(file, "jit_bytes", result->jit_bytes, ", ");
	json_number(file, "rejit_bytes", result->translation.bytes, ", ");
	json_number(file, "bpf_insns", result->nr_insns, ", ");
	json_number(file, "load", result->load, ", ");
	json_number(file, "translation", result->translation.time, ", ");
	json_number(file, "peak_memory", result->translation.peak_memory, ", ");
	json_number(file, "calls_bytes", result->calls.bytes, ", ");
	json_number(file, "calls_translation", result->calls.time, ", ");
	json_number(file, "calls_peak_memory", result->calls.peak_memory, "");
}

void report_json(const struct report *report, FILE *file)
{
	struct utsname kernel;

	uname(&kernel);
	fprintf(file, "{\"format\": %d, ", JSON_FORMAT);
	json_string(file, "target", report->status.target);
	json_string(file, "features", report->status.feature_names);
	json_string(file, "kernel", kernel.release);
	json_string(file, "unit", unit(report));
	fputs("\n \"workloads\": [", file);
	for (unsigned int i = 0; i < report->nr_results; i++) {
		fputs(i ? "},\n  {" : "\n  {", file);
		json_result(file, report, &report->results[i]);
	}
	fputs("}],\n \"means\": {", file);
	for (enum group group = GROUP_NONE + 1; group < NR_GROUPS; group++) {
		fprintf(file, "\n  \"%s\": {", group_names[group]);
		for (enum ratio which = 0; which < NR_RATIOS; which++)
			json_number(file, ratio_names[which], mean(report, group, which),
				    which + 1 < NR_RATIOS ? ", " : "}");
		fputs(group + 1 < NR_GROUPS ? "," : "}}\n", file);
	}
}
