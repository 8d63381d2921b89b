// SPDX-License-Identifier: GPL-2.0
/* Telling a file's name from a tcpdump expression, and compiling the latter. */
#include <sys/stat.h>

#include "tools/expression.h"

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
	if (!compile_expression(expression, filter, error))
		die(EXIT_BAD_INPUT, "\"%.200s\" is neither a file nor a usable expression: %s",
		    expression, error);
	return expression;
}
