// SPDX-License-Identifier: GPL-2.0
/*
 * Streams that can be read ahead, even from a pipe. ungetc() promises one byte, and musl
 * gives eight. So each stream remembers its latest bytes, and can seek back over them.
 */
#include "tools/base/base.h"

#define STDIO_BUFFER	256
#define HISTORY		(STDIO_BUFFER + MAX_PEEK)
#define CHUNK		8192

struct reader {
	cookie_read_function_t *read;
	void *cookie;
	bool ended;
	off_t start;		/* of @window in the stream */
	size_t next, filled;	/* in @window */
	char window[HISTORY + CHUNK];
	char stdio_buffer[STDIO_BUFFER];
};

static ssize_t refill(struct reader *reader)
{
	size_t kept = min_t(size_t, reader->filled, HISTORY);
	ssize_t count;

	memmove(reader->window, reader->window + reader->filled - kept, kept);
	reader->start += reader->filled - kept;
	count = reader->read(reader->cookie, reader->window + kept, CHUNK);
	reader->ended = !count;
	reader->next = kept;
	reader->filled = kept + max_t(ssize_t, count, 0);
	return count;
}

static ssize_t reader_read(void *cookie, char *buffer, size_t size)
{
	struct reader *reader = cookie;

	if (reader->next == reader->filled && !reader->ended && refill(reader) < 0)
		return -1;
	size = min(size, reader->filled - reader->next);
	memcpy(buffer, reader->window + reader->next, size);
	reader->next += size;
	return size;
}

static int reader_seek(void *cookie, off_t *offset, int whence)
{
	struct reader *reader = cookie;
	off_t next = *offset + (off_t)reader->next;

	if (whence != SEEK_CUR || next < 0 || next > reader->filled) {
		errno = ESPIPE;
		return -1;
	}
	reader->next = next;
	*offset = reader->start + next;
	return 0;
}

static int reader_close(void *reader)
{
	free(reader);
	return 0;
}

FILE *open_reader(cookie_read_function_t *read, void *cookie)
{
	const cookie_io_functions_t functions = { reader_read, NULL, reader_seek, reader_close };
	struct reader *reader = xcalloc(1, sizeof(*reader));
	FILE *stream = allocated(fopencookie(reader, "r", functions));

	reader->read = read;
	reader->cookie = cookie;
	setvbuf(stream, reader->stdio_buffer, _IOFBF, STDIO_BUFFER);
	return stream;
}

bool peek(FILE *stream, void *bytes, size_t size)
{
	size_t count = fread(bytes, 1, size, stream);

	if (fseeko(stream, -(off_t)count, SEEK_CUR))
		die(EXIT_FAILED, "cannot read ahead: %m");
	return count == size;
}
