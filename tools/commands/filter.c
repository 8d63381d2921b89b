// SPDX-License-Identifier: GPL-2.0
/* The FILTER operand: a file of any of four kinds, or the text of two of them. */
#include <ar.h>
#include <ctype.h>
#include <sys/stat.h>

#include "tools/commands/commands.h"

#define SPACES		" \t\r\n"
#define UTF8_MARK	"\xef\xbb\xbf"
#define RETYPE		"retype any pasted quotes, dashes and spaces"
#define MAX_TITLE_LINES	10
#define MAKE_OBJECT	"; if it is BPF C, compile it with \"clang -O2 -g --target=bpf -c\""

static bool names_file(const char *word)
{
	struct stat file;

	if (!strcmp(word, "-") || (!stat(word, &file) && !S_ISDIR(file.st_mode)))
		return true;
	/* An expression of one word has no dot, and a slash only beside a relation. */
	return strpbrk(word, "./") && !strpbrk(word, SPACES "=<>");
}

static char *join_words(const struct args *args)
{
	char *text = xasprintf("%s", args->words[0]);

	for (int i = 1; i < args->nr_words; i++) {
		char *head = text;

		text = xasprintf("%s %s", head, args->words[i]);
		free(head);
	}
	return text;
}

/*
 * Blank the comments of tcpdump and of C, but not within a rule's quotes. The listing of
 * "tcpdump -d" has a # before each constant, so there only the start of a line counts.
 */
static void blank_comments(char *text)
{
	bool is_listing = strstr(text, "(000)"), in_line = false, quoted = false, closed = true;

	for (char *end; *text; text++) {
		bool slash = *text == '/' && !quoted, hash = *text == '#' && !quoted;

		if (slash && text[1] == '*' && closed) {
			end = strstr(text + 2, "*/");
			closed = end;
			memset(text, ' ', end ? end + 2 - text : 0);
		}
		if ((slash && text[1] == '/') || (hash && !(is_listing && in_line)))
			memset(text, ' ', strcspn(text, "\r\n"));
		if (*text == '\r')
			*text = '\n';
		in_line = *text != '\n' && (in_line || !isspace((u8)*text));
		quoted = in_line && quoted != (*text == '"');
	}
}

/* Whether capitals are all that is wrong with @text. */
static bool parses_in_lower_case(const char *text)
{
	char *lower = xasprintf("%s", text), *reason = NULL;
	struct sock_fprog filter = {};
	bool parses;

	for (char *at = lower; *at; at++)
		*at = tolower(*at);
	if (strcmp(lower, text))
		reason = compile_expression(lower, ETHERNET, &filter);
	parses = filter.len;
	free(filter.filter);
	free(reason);
	free(lower);
	return parses;
}

static bool looks_like_c(const char *text)
{
	return strchr(text, '{') && strchr(text, ';') && strstr(text, "return");
}

static const char *find_non_ascii(const char *text)
{
	while (*text && isascii(*text))
		text++;
	return *text ? text : NULL;
}

/* Return why it is no expression, for Ethernet or for any link that a capture may have. */
static char *expression_fault(struct filter *filter, bool any_link)
{
	const char *at = find_non_ascii(filter->text);
	char *reason;

	if (at)
		return xasprintf("it is not ASCII from \"%.*s\" on: " RETYPE,
				 min_t(int, strcspn(at, "\n"), 20), at);
	reason = compile_expression(filter->text, ETHERNET, &filter->classic);
	if (!reason || (any_link && !strstr(reason, "syntax error"))) {
		free(reason);
		return NULL;
	}
	at = strchr(filter->text, '\n');
	for (u32 line = 2; at && line <= MAX_TITLE_LINES; line++, at = strchr(at + 1, '\n')) {
		if (at[1] != '\n' && is_bytecode(at) && !looks_like_c(filter->text))
			return xasprintf("line %u starts as bytecode: remove what precedes", line);
	}
	return xasprintf("%s%s", reason,
			 parses_in_lower_case(filter->text) ? "; write it in lower case" : "");
}

/* Return why @filter->text is no expression, if it is not bytecode either. */
static char *read_classic(struct filter *filter, const struct args *args)
{
	char *reason;

	filter->kind = is_bytecode(filter->text) ? FILTER_BYTECODE : FILTER_EXPRESSION;
	if (filter->kind == FILTER_EXPRESSION) {
		reason = expression_fault(filter, args->nr_captures);
		if (reason || !filter->classic.len)
			return reason;
	} else {
		reason = read_bytecode(filter->text, &filter->classic);
		if (reason)
			die(EXIT_BAD_INPUT, "cannot read %.200s as classic bytecode: %s%s",
			    filter->file.path ?: "that", reason,
			    find_non_ascii(reason) ? ", nor ASCII: " RETYPE : "");
	}
	reason = check_classic(&filter->classic);
	if (reason)
		die(EXIT_BAD_INPUT, "%.200s: %s", filter->name, reason);
	if (classic_extent(&filter->classic) < filter->classic.len)
		complain("warning: %.200s: nothing from instruction %u on can run; %s",
			 filter->name, classic_extent(&filter->classic), "is it a second filter?");
	return NULL;
}

static bool is_blank(const char *text)
{
	return !text[strspn(text, SPACES)];
}

static void read_words(struct filter *filter, const struct args *args)
{
	char *reason;

	filter->text = join_words(args);
	filter->name = is_bytecode(filter->text) ? "bytecode" : filter->text;
	/* libpcap would take it for "everything". */
	if (is_blank(filter->text))
		die(EXIT_BAD_INPUT, "the expression is empty");
	reason = read_classic(filter, args);
	if (reason)
		die(EXIT_BAD_INPUT, "\"%.200s\" is neither a file nor a usable expression: %s",
		    filter->text, reason);
}

static const char *binary_kind(const struct contents *file)
{
	if (is_capture(file->data, file->size))
		return "a capture, which \"rejit compare\" takes with --pcap";
	if (starts_with(file->data, "BC\xc0\xde"))
		return "LLVM bitcode: compile it with \"llc -march=bpf -filetype=obj\"";
	if (starts_with(file->data, ARMAG))
		return "an archive: take the object out of it";
	return NULL;
}

static void read_file(struct filter *filter, const struct args *args, const char *path)
{
	const struct contents *file = &filter->file;
	char *reason;

	filter->file = read_whole(path);
	filter->name = file->path;
	filter->kind = FILTER_OBJECT;
	if (starts_with(file->data, ELFMAG))
		return;
	if (binary_kind(file))
		die(EXIT_BAD_INPUT, "%s is not a BPF object: it is %s", file->path,
		    binary_kind(file));
	if (strlen(file->data) != file->size)
		die(EXIT_BAD_INPUT, "%s is not a BPF object, nor text in UTF-8", file->path);
	filter->text = file->data + (starts_with(file->data, UTF8_MARK) ? strlen(UTF8_MARK) : 0);
	filter->kind = FILTER_REPORT;
	if (is_report(filter->text))
		return;

	blank_comments(filter->text);
	/* With -F it stands for every packet, as in tcpdump. */
	if (is_blank(filter->text) && !args->file)
		die(EXIT_BAD_INPUT, "%s is not a BPF object, nor a filter: it is empty",
		    file->path);
	reason = read_classic(filter, args);
	if (reason && args->file)
		die(EXIT_BAD_INPUT, "%s holds no usable expression: %s", file->path, reason);
	if (reason)
		die(EXIT_BAD_INPUT, "%s is not a BPF object, nor a usable expression (%s)%s",
		    file->path, reason, looks_like_c(filter->text) ? MAKE_OBJECT : "");
}

void check_filter(const struct args *args)
{
	if (!args->nr_words && !args->file)
		die(EXIT_USAGE, "give a BPF object file or a tcpdump expression");
}

void filter_read(struct filter *filter, const struct args *args)
{
	*filter = (struct filter){};
	if (args->file && args->nr_words)
		complain("warning: as in tcpdump, -F takes the place of \"%s\"", args->words[0]);
	if (args->file || (args->nr_words == 1 && names_file(args->words[0])))
		read_file(filter, args, args->file ?: args->words[0]);
	else
		read_words(filter, args);
	if (filter->kind >= FILTER_EXPRESSION && (args->program || args->type))
		die(EXIT_USAGE, "--%s is for an object file, not a classic filter",
		    args->program ? "program" : "type");
}

void filter_free(struct filter *filter)
{
	/* The text of a file lies in its data. */
	free(filter->file.data ?: filter->text);
	free(filter->classic.filter);
}
