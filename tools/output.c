// SPDX-License-Identifier: GPL-2.0
/*
 * Names, source lines and file names are other people's text. They reach a
 * terminal without control characters, and JSON as valid UTF-8.
 */
#include <wchar.h>
#include <wctype.h>

#include "tools/output.h"

bool json_output;

static void *allocated(void *memory)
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

		if (length > left || (for_terminal && wide != L'\t' && !iswprint(wide))) {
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

/* Takes over @text. */
static void write_line(FILE *stream, const char *prefix, char *text)
{
	char *escaped = escape(text, true);

	fprintf(stream, "%s%s\n", prefix, escaped);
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

	fflush(stdout);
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

void put_number(json_object *parent, const char *key, u64 number)
{
	put(parent, key, json_object_new_uint64(number));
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
	if (json_output)
		puts(json_object_to_json_string_ext(document, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(document);
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		die(EXIT_FAILED, "cannot write %s: %m", path);
}
