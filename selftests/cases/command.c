// SPDX-License-Identifier: GPL-2.0
/* The command line that all programs which run suites share. Output is KTAP. */
#include <getopt.h>

#include "cases/suite.h"

#define DEFAULT_SEEDS	200
/* As kselftest has it. */
#define EXIT_SKIPPED	4

struct choices choices = { .variants = ALL_VARIANTS };
static u32 nr_results, nr_failed, nr_skipped;

void test_log(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("# ", stdout);
	vprintf(format, args);
	putchar('\n');
	va_end(args);
}

__attribute__((__noreturn__)) static void explain(const char *program)
{
	const struct suite * const *suite;

	fprintf(stderr, "usage: %s [OPTION...] [CASES...]\n"
		"  SUITE              all its cases, or the first %d seeds\n"
		"  SUITE/STEP         one case in STEP\n"
		"  SUITE:FIRST+COUNT  a range of cases or seeds\n"
		"  SUITE:NUMBER       one case, with its listing\n"
		"  -d PASS            list the program after PASS instead\n"
		"  -O 0|1             only without, or only with, the optimiser\n"
		"  -f MASK            only with these features of the CPU\n"
		"  -k                 name every case that fails, and shrink none\n"
		"  -n                 stop at the first that fails, and do not shrink it\n"
		"  -w FILE            save the code that runs; not in a kernel\n"
		"suites: conformance", program, DEFAULT_SEEDS);
	for (suite = builtin_suites; *suite; suite++)
		fprintf(stderr, " %s", (*suite)->name);
	fputc('\n', stderr);
	exit(2);
}

static const struct suite *find_suite(const char *name, size_t length)
{
	const struct suite * const *next = builtin_suites;
	const struct suite *suite = &conformance_suite;

	while (suite && (strncmp(suite->name, name, length) || suite->name[length]))
		suite = *next++;
	return suite;
}

static const struct suite *parse_cases(const char *text, struct selection *selection)
{
	size_t length = strcspn(text, ":/");
	const struct suite *suite = find_suite(text, length);
	char *rest = (char *)text + length;

	if (!suite)
		return NULL;
	*selection = (struct selection){ 0, 1, suite->count ? U32_MAX : DEFAULT_SEEDS };
	selection->keep_going = choices.keep_going;
	selection->keep_whole = choices.keep_whole;
	if (*rest == '/') {
		selection->step = strtoul(rest + 1, &rest, 10);
	} else if (*rest == ':') {
		selection->first = strtoul(rest + 1, &rest, 10);
		selection->verbose = *rest != '+';
		selection->count = selection->verbose ? 1 : strtoul(rest + 1, &rest, 10);
	}
	return *rest || !selection->step ? NULL : suite;
}

static void run_cases(const char *text, const struct engine *engine, const char *label)
{
	struct selection selection;
	const struct suite *suite = parse_cases(text, &selection);
	const char *missing = suite == &conformance_suite ? conformance_load() : NULL;

	if (missing)
		skip(label, text, missing);
	else
		report(suite_run(suite, engine, &selection), label, text);
}

static bool parse_option(int option, const char *value)
{
	char *rest;

	switch (option) {
	case 'd':
		choices.dump_pass = value;
		return true;
	case 'O':
		choices.variants = strcmp(value, "0") ? OPTIMISED_VARIANTS : ~OPTIMISED_VARIANTS;
		return !strcmp(value, "0") || !strcmp(value, "1");
	case 'f':
		choices.has_features = true;
		choices.features = strtoul(value, &rest, 0);
		return *value && !*rest;
	case 'k':
		choices.keep_going = true;
		choices.keep_whole = true;
		return true;
	case 'n':
		choices.keep_whole = true;
		return true;
	case 'w':
		choices.code_file = value;
		return true;
	default:
		return false;
	}
}

const char * const *parse_command(int argc, char **argv, const char * const *defaults)
{
	struct selection selection;
	int option, i;

	while ((option = getopt(argc, argv, "d:O:f:knw:")) != -1)
		if (!parse_option(option, optarg))
			explain(argv[0]);
	for (i = optind; i < argc; i++)
		if (!parse_cases(argv[i], &selection))
			explain(argv[0]);
	return optind < argc ? (const char * const *)&argv[optind] : defaults;
}

void run_suites(const char * const *names, const struct engine *engine, const char *label,
		u32 nr_more)
{
	u32 count = 0;

	while (names[count])
		count++;
	plan(count + nr_more);
	for (; *names; names++)
		run_cases(*names, engine, label);
}

void plan(u32 count)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("TAP version 13\n1..%u\n", count);
}

void report(bool passed, const char *label, const char *name)
{
	nr_failed += !passed;
	printf("%s %u %s %s\n", passed ? "ok" : "not ok", ++nr_results, label, name);
}

void skip(const char *label, const char *name, const char *reason)
{
	nr_skipped++;
	printf("ok %u # SKIP %s %s: %s\n", ++nr_results, label, name, reason);
}

void finish_tests(void)
{
	if (nr_failed)
		exit(EXIT_FAILURE);
	exit(nr_skipped == nr_results ? EXIT_SKIPPED : EXIT_SUCCESS);
}
