/* SPDX-License-Identifier: GPL-2.0 */
/* What the command reads and prints, and how it ends. All outside text passes through here. */
#ifndef TOOLS_BASE_H
#define TOOLS_BASE_H

#include <stdnoreturn.h>
#include <sys/types.h>
#include <json-c/json.h>

#include "translate/shim.h"

/* These numbers are in the manual page, and scripts depend on them. */
enum exit_status {
	EXIT_DONE	= 0,
	EXIT_FAILED	= 1,	/* above all, a refusal */
	EXIT_USAGE	= 2,
	EXIT_NO_MODULE	= 3,	/* not loaded, no permission or another version */
	EXIT_BAD_INPUT	= 4,	/* no such program, or an unusable file or expression */
	EXIT_DIFFERENT	= 5,
	EXIT_BOUNDED	= 6,	/* proved only up to some iterations */
	EXIT_INCONCLUSIVE = 7,	/* compare could not tell */
};

/* Set by --json. A command then prints one document and no other line on stdout. */
extern bool json_output;

/* Each prints one line, with anything that a terminal would act on escaped. */
__printf(1, 2) void print_line(const char *fmt, ...);
__printf(1, 2) void complain(const char *fmt, ...);
noreturn __printf(2, 3) void die(enum exit_status status, const char *fmt, ...);

/* On a terminal, the next line of any kind replaces this one. Only for the command's own text. */
__printf(1, 2) void show_progress(const char *fmt, ...);

/*
 * Between these two, which nest, lines are kept back. A write can block for ever, and
 * must not do so while the command keeps somebody's program, and its maps, alive.
 */
void output_pause(void);
void output_resume(void);

/* Allocations that end the command if they fail. */
void *allocated(void *memory);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *array, size_t count, size_t size);
__printf(1, 2) char *xasprintf(const char *fmt, ...);

/* Grow @array by one element, and yield that element. */
#define append(array, count) \
	(*({ (array) = xreallocarray(array, (count) + 1, sizeof(*(array))); &(array)[(count)++]; }))

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Add @word to a list for a message, unless that is far too long. *@list starts as NULL. */
void join(char **list, const char *word);

/* A NULL @key appends to an array. A NULL @text becomes null. */
void put_text(json_object *parent, const char *key, const char *text);
void put_text_once(json_object *array, const char *text);
void put_number(json_object *parent, const char *key, u64 number);
void put_decimal(json_object *parent, const char *key, double number, int places);
void put_bool(json_object *parent, const char *key, bool value);
json_object *put_object(json_object *parent, const char *key);
json_object *put_array(json_object *parent, const char *key);

/* Print @document on one line if --json was given, and free it. */
void finish_json(json_object *document);

void write_file(const char *path, const void *data, size_t size);

/* reader.c */

#define MAX_PEEK	32

FILE *open_reader(cookie_read_function_t *read, void *cookie);
/* Read ahead in such a @stream, as far as it goes. Return whether it had @size bytes. */
bool peek(FILE *stream, void *bytes, size_t size);

/* input.c: a file or, for "-", standard input; decompressed. Each ends the command on failure. */

struct input {
	const char *path;	/* for messages */
	FILE *stream;
	bool cut;		/* at the end of @stream: the compressed data ended early */
	struct decoder *decoder;
};

/* @input must not move while it is open. */
void input_open(struct input *input, const char *path);
void input_close(struct input *input);
/* How much has been read, or -1 of a pipe. */
int input_percent(const struct input *input);

/* A NUL follows @data, which the caller frees. */
struct contents {
	const char *path;
	char *data;
	size_t size;
};

struct contents read_whole(const char *path);

#endif /* TOOLS_BASE_H */
