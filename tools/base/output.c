// SPDX-License-Identifier: GPL-2.0
/*
 * Names, source lines and file names are other people's text. They reach a
 * terminal without control characters, and JSON as valid UTF-8.
 */
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "tools/base/base.h"

#define LAST_CODE_POINT	0x10ffff
#define MAX_LIST	4096

bool json_output;

static struct line {
	FILE *stream;
	char *text;
} *waiting;
static size_t nr_waiting;
static unsigned int nr_pauses;
static bool progress_shown;

void *allocated(void *memory)
{
	if (!memory) {
		fputs("rejit: out of memory\n", stderr);
		exit(EXIT_FAILED);
	}
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return allocated(reallocarray(array, count ?: 1, size));
}

static __printf(1, 0) char *xvasprintf(const char *fmt, va_list ap)
{
	char *text;

	return allocated(vasprintf(&text, fmt, ap) < 0 ? NULL : text);
}

char *xasprintf(const char *fmt, ...)
{
	va_list ap;
	char *text;

	va_start(ap, fmt);
	text = xvasprintf(fmt, ap);
	va_end(ap);
	return text;
}

void join(char **list, const char *word)
{
	char *head = *list;

	if (head && strlen(head) >= MAX_LIST) {
		strcpy(head + MAX_LIST - strlen("..."), "...");
		return;
	}
	*list = xasprintf("%s%s%s", head ?: "", head ? ", " : "", word);
	free(head);
}

/* Spell as \xNN each byte that is not UTF-8 and, for a terminal, each control character. */
static char *escape(const char *text, bool for_terminal)
{
	size_t left = strlen(text);
	char *escaped = xcalloc(left + 1, strlen("\\xNN"));
	char *end = escaped;

	while (left) {
		mbstate_t state = {};
		wchar_t wide;
		size_t length = mbrtowc(&wide, text, left, &state);

		if (length > left || wide > LAST_CODE_POINT ||
		    (for_terminal && wide != L'\t' && !iswprint(wide))) {
			length = 1;
			end += sprintf(end, "\\x%02x", (u8)*text);
		} else {
			end = mempcpy(end, text, length);
		}
		text += length;
		left -= length;
	}
	return escaped;
}

void show_progress(const char *fmt, ...)
{
	va_list ap;

	progress_shown = isatty(STDERR_FILENO);
	fputs(progress_shown ? "\r\033[Krejit: " : "rejit: ", stderr);
	va_start(ap, fmt);
	vfprintf(stderr, fmt, ap);
	va_end(ap);
	if (!progress_shown)
		fputc('\n', stderr);
}

static void write_waiting(void)
{
	if (progress_shown && nr_waiting) {
		fputs("\r\033[K", stderr);
		progress_shown = false;
	}
	for (size_t i = 0; i < nr_waiting; i++) {
		if (waiting[i].stream == stderr)
			fflush(stdout);
		fprintf(waiting[i].stream, "%s\n", waiting[i].text);
		free(waiting[i].text);
	}
	nr_waiting = 0;
}

void output_pause(void)
{
	nr_pauses++;
}

void output_resume(void)
{
	if (!--nr_pauses)
		write_waiting();
}

/* This and the next take over @text. */
static void write_raw(FILE *stream, char *text)
{
	append(waiting, nr_waiting) = (struct line){ stream, text };
	if (!nr_pauses)
		write_waiting();
}

static void write_line(FILE *stream, const char *prefix, char *text)
{
	char *escaped = escape(text, true);

	write_raw(stream, xasprintf("%s%s", prefix, escaped));
	free(escaped);
	free(text);
}

void print_line(const char *fmt, ...)
{
	va_list ap;

	if (json_output)
		return;
	va_start(ap, fmt);
	write_line(stdout, "", xvasprintf(fmt, ap));
	va_end(ap);
}

void complain(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	write_line(stderr, "rejit: ", xvasprintf(fmt, ap));
	va_end(ap);
}

void die(enum exit_status status, const char *fmt, ...)
{
	json_object *document = json_object_new_object();
	char *message;
	va_list ap;

	va_start(ap, fmt);
	message = xvasprintf(fmt, ap);
	va_end(ap);

	put_text(document, "error", message);
	finish_json(document);
	complain("%s", message);
	write_waiting();
	free(message);
	exit(status);
}

static json_object *put(json_object *parent, const char *key, json_object *value)
{
	if (key)
		json_object_object_add(parent, key, value);
	else
		json_object_array_add(parent, value);
	return value;
}

void put_text(json_object *parent, const char *key, const char *text)
{
	char *escaped = text ? escape(text, false) : NULL;

	put(parent, key, escaped ? json_object_new_string(escaped) : NULL);
	free(escaped);
}

void put_text_once(json_object *array, const char *text)
{
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		if (!strcmp(json_object_get_string(json_object_array_get_idx(array, i)), text))
			return;
	}
	put_text(array, NULL, text);
}

void put_number(json_object *parent, const char *key, u64 number)
{
	put(parent, key, json_object_new_uint64(number));
}

void put_decimal(json_object *parent, const char *key, double number, int places)
{
	char *text = xasprintf("%.*f", places, number);

	put(parent, key, json_object_new_double_s(number, text));
	free(text);
}

void put_bool(json_object *parent, const char *key, bool value)
{
	put(parent, key, json_object_new_boolean(value));
}

json_object *put_object(json_object *parent, const char *key)
{
	return put(parent, key, json_object_new_object());
}

json_object *put_array(json_object *parent, const char *key)
{
	return put(parent, key, json_object_new_array());
}

void finish_json(json_object *document)
{
	const int style = JSON_C_TO_STRING_NOSLASHESCAPE;

	if (json_output)
		write_raw(stdout, xasprintf("%s", json_object_to_json_string_ext(document, style)));
	json_object_put(document);
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		die(EXIT_FAILED, "cannot write %s: %m", path);
}
