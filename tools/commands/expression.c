// SPDX-License-Identifier: GPL-2.0
/* Telling a file's name from a tcpdump expression, and compiling the latter. */
#include <ctype.h>
#include <sys/stat.h>

#include "tools/commands/commands.h"

#define CAPITALS	"ABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool operand_is_file(const struct args *args)
{
	const char *word = args->words[0];
	struct stat file;

	if (!args->nr_words)
		die(EXIT_USAGE, "give a BPF object file or a tcpdump expression");
	if (args->nr_words > 1)
		return false;
	if (!stat(word, &file) && !S_ISDIR(file.st_mode))
		return true;
	/* An expression of one word has no dot, and a slash only beside a relation. */
	return strpbrk(word, "./") && !strpbrk(word, " \t\n=<>");
}

/* libpcap would take a blank for "everything", and call the rest a syntax error. */
static void check_spelling(const char *expression)
{
	if (!expression[strspn(expression, " \t\r\n")])
		die(EXIT_BAD_INPUT, "the expression is empty");
	for (const char *at = expression; *at; at++) {
		if (!isascii(*at))
			die(EXIT_BAD_INPUT, "the expression is not ASCII from \"%.20s\" on: %s", at,
			    "retype any pasted quotes, dashes and spaces");
	}
}

char *compile_operand(const struct args *args, struct sock_fprog *filter)
{
	char *expression = xasprintf("%s", args->words[0]);
	char error[CAPTURE_ERROR_SIZE];

	if (args->program || args->type)
		die(EXIT_USAGE, "--%s is for an object file, not an expression",
		    args->program ? "program" : "type");
	for (int i = 1; i < args->nr_words; i++) {
		char *head = expression;

		expression = xasprintf("%s %s", head, args->words[i]);
		free(head);
	}
	check_spelling(expression);
	if (!compile_expression(expression, filter, error))
		die(EXIT_BAD_INPUT, "\"%.200s\" is neither a file nor a usable expression: %s%s",
		    expression, error,
		    strpbrk(expression, CAPITALS) ? "; keywords are in lower case" : "");
	return expression;
}
