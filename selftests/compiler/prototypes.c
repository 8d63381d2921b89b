// SPDX-License-Identifier: GPL-2.0
/*
 * usage: prototypes KERNEL_SOURCE
 *
 * Compare each row of the helper table with the kernel's source: with the C types of its
 * BPF_CALL_n(), and with what its struct bpf_func_proto lets the verifier pass and expect.
 * A row may claim less than the kernel guarantees, but never more.
 */
#include <err.h>
#include <glob.h>
#include <limits.h>
#include <regex.h>

#include "cases/suite.h"
#include "translate/helpers/helpers.h"

#define SOURCES	"{net/core/{filter,bpf_sk_storage,sock_map}.c," \
		"kernel/bpf/{helpers,core,ringbuf,cgroup,hashtab}.c,kernel/trace/bpf_trace.c}"
#define SPACE	"[[:space:]]*"

static char *source;
static const char *symbol;
/* Arguments that a row has for the sake of another series. */
static u32 nr_surplus;

static void read_sources(const char *tree)
{
	size_t size;
	FILE *all = open_memstream(&source, &size);
	glob_t files;
	char *pattern;

	if (asprintf(&pattern, "%s/" SOURCES, tree) < 0 || glob(pattern, GLOB_BRACE, NULL, &files))
		errx(1, "no sources in %s", tree);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		FILE *file = fopen(files.gl_pathv[i], "r");

		for (int c; file && (c = getc(file)) != EOF;)
			putc(c, all);
		if (!file || fclose(file))
			err(1, "%s", files.gl_pathv[i]);
	}
	fclose(all);
	globfree(&files);
	free(pattern);
}

/* Whether @text matches. If @group is not NULL, it gets a copy of the first group. */
static __printf(3, 4) const char *match(const char *text, char *group, const char *format, ...)
{
	regmatch_t found[2];
	char pattern[256];
	regex_t regex;
	va_list args;
	bool matched;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);
	if (regcomp(&regex, pattern, REG_EXTENDED))
		errx(1, "not a regular expression: %s", pattern);
	matched = !regexec(&regex, text, 2, found, 0);
	regfree(&regex);
	if (matched && group)
		sprintf(group, "%.*s", min(found[1].rm_eo - found[1].rm_so, 1023),
			text + found[1].rm_so);
	return matched ? text + found[0].rm_eo : NULL;
}

static bool is(const char *text, const char *pattern)
{
	return match(text, NULL, "%s", pattern);
}

static bool wrong(unsigned int arg, const char *what, const char *kernels)
{
	test_log("%s, argument %u: %s, but the kernel has %s", symbol, arg + 1, what, kernels);
	return false;
}

static bool width_suffices(enum rejit_width width, const char *type)
{
	if (strchr(type, '*') || is(type, "long|size_t"))
		return width == REJIT_POINTER || width == REJIT_U64;
	if (is(type, "^ *(const )?(_*[us](8|16|32)|__[bl]e(16|32)|__wsum|int|gfp_t) *$"))
		return true;
	return width == REJIT_U64;
}

/* @list is ", TYPE, NAME" for each argument. */
static bool types_agree(const struct rejit_helper *helper, const char *list)
{
	unsigned int count;
	char type[1024];

	for (count = 0; (list = match(list, type, "^," SPACE "([^,]*),[^,]*")); count++) {
		if (count >= helper->nr_args)
			return wrong(count, "the row has none", type);
		if (!width_suffices(helper->args[count].width, type))
			return wrong(count, "the row's is too narrow", type);
	}
	nr_surplus += helper->nr_args - count;
	return true;
}

static bool access_suffices(const struct rejit_arg *arg, const char *type, const char *next)
{
	bool is_memory = is(type, "ARG_PTR_TO_(UNINIT_|FIXED_SIZE_)?MEM|_INT|_LONG|_STACK");
	bool is_key = strstr(type, "MAP_KEY"), is_value = strstr(type, "MAP_VALUE");

	if (arg->access == REJIT_ACCESS_ANY)
		return true;
	if (!is_memory && !is_key && !is_value)
		return arg->access == REJIT_ACCESS_NONE;
	if (arg->access == REJIT_ACCESS_NONE ||
	    (arg->access == REJIT_ACCESS_READ && is(type, "UNINIT|MEM_WRITE")))
		return false;
	if (arg->extent == REJIT_EXTENT_NEXT_ARG)
		return is_memory && is(next, "ARG_(CONST|MEM)_SIZE");
	if (arg->extent == REJIT_EXTENT_U32)
		return is(type, "ARG_PTR_TO_(FIXED_SIZE_MEM|INT)");
	return arg->extent == REJIT_EXTENT_KEY ? is_key : is_value;
}

static bool proto_agrees(const struct rejit_helper *helper, const char *proto)
{
	char types[REJIT_MAX_ARGS + 1][1024] = {};
	bool gives_pointer = is(proto, "RET_PTR_TO");

	for (unsigned int i = 0; i < REJIT_MAX_ARGS; i++)
		match(proto, types[i], "arg%u_type" SPACE "=" SPACE "([^,]*)", i + 1);
	for (unsigned int i = 0; i < helper->nr_args; i++) {
		if (!access_suffices(&helper->args[i], types[i], types[i + 1]))
			return wrong(i, "the row has another use of memory", types[i]);
	}
	if (helper->result == REJIT_U64 ||
	    (gives_pointer ? helper->result == REJIT_POINTER : helper->result != REJIT_POINTER))
		return true;
	test_log("%s: the row has another kind of result", symbol);
	return false;
}

/* The verifier's description has only "an integer", but the documented prototype has a width. */
static bool result_agrees(const struct rejit_known_helper *known, const char *header)
{
	enum rejit_width result = known->helper.result;
	char type[1024];

	if (result == REJIT_U64 ||
	    !match(header, type, "\n \\* ([a-z0-9_ ]+) %s\\(", known->helper.name) ||
	    is(type, result == REJIT_S32 ? "long|int" : "u32|__wsum"))
		return true;
	test_log("%s: the row's result is no %s", symbol, type);
	return false;
}

/* Returns 1 if the row agrees with the kernel, 0 if not, and -1 if the kernel lacks it. */
static int check_row(const struct rejit_known_helper *known, const char *header)
{
	const struct rejit_helper *helper = &known->helper;
	char text[1024], name[128];
	const char *at;

	symbol = helper->name;
	snprintf(name, sizeof(name), "(%s", symbol);
	for (at = source; (at = strstr(at + 1, name));) {
		if (!strncmp(at - 10, "BPF_CALL_", 9) && strchr(",)", at[strlen(name)]))
			break;
	}
	if (!at)
		return -1;
	at += strlen(name);
	snprintf(text, sizeof(text), "%.*s", (int)strcspn(at, ")"), at);
	if (!types_agree(helper, text))
		return 0;

	snprintf(name, sizeof(name), "= %s,", symbol);
	for (at = source; (at = strstr(at + 1, name));) {
		snprintf(text, sizeof(text), "%.*s", (int)strcspn(at, "}"), at);
		if (strstr(text, "ret_type") && !proto_agrees(helper, text))
			return 0;
	}
	return result_agrees(known, header);
}

int main(int argc, char **argv)
{
	int nr_rows = 0, nr_wrong = 0, nr_absent = 0;
	const struct rejit_known_helper *known;
	char path[PATH_MAX], *header = NULL;
	FILE *file;

	if (argc != 3)
		errx(2, "usage: prototypes KERNEL_SOURCE MOST_ABSENT");
	read_sources(argv[1]);
	snprintf(path, sizeof(path), "%s/include/uapi/linux/bpf.h", argv[1]);
	file = fopen(path, "r");
	if (!file || getdelim(&header, &(size_t){ 0 }, '\0', file) < 0)
		err(1, "%s", path);

	plan(2);
	for (; (known = rejit_helper_at(nr_rows)); nr_rows++) {
		int result = known->helper.native ? 1 : check_row(known, header);

		if (result < 0)
			test_log("this kernel has no BPF_CALL of %s", symbol);
		nr_wrong += !result;
		nr_absent += result < 0;
	}
	report(!nr_wrong && nr_surplus <= 1, "helpers", "agree with the kernel's prototypes");
	report(nr_rows > 100 && nr_absent <= atoi(argv[2]), "helpers", "are found in its source");
	free(header);
	finish_tests();
}
