// SPDX-License-Identifier: GPL-2.0
/* Files as people have them: compressed or not, on disk or in a pipe. */
#include <archive.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/base/base.h"

#define MAX_WHOLE_MIB	256
#define BLOCK_SIZE	(64 << 10)

struct decoder {
	struct archive *archive;
	int fd;
	u64 size;		/* 0 of a pipe */
	u64 position;
	bool at_end;		/* of the file, and so an error means that it is cut short */
	bool is_gzip;
	z_stream gzip;
	u8 block[BLOCK_SIZE];
	u8 inflated[BLOCK_SIZE];
};

static size_t read_block(struct input *input)
{
	struct decoder *decoder = input->decoder;
	ssize_t count = read(decoder->fd, decoder->block, BLOCK_SIZE);

	if (count < 0)
		die(EXIT_BAD_INPUT, "cannot read %s: %m", input->path);
	if (!decoder->position)
		decoder->is_gzip = starts_with((char *)decoder->block, "\x1f\x8b");
	decoder->position += count;
	decoder->at_end = !count;
	decoder->gzip.next_in = decoder->block;
	decoder->gzip.avail_in = count;
	return count;
}

static noreturn void die_undecodable(const struct input *input, const char *why)
{
	die(EXIT_BAD_INPUT, "%s cannot be decompressed: %s", input->path, why ?: "it is damaged");
}

#define TRAILING_DATA	"other data follows the compressed data; give each part as a file of its own"

/* libarchive's own reader of gzip checks no CRC, and drops up to 64 KiB before a cut. */
static size_t inflate_block(struct input *input)
{
	z_stream *gzip = &input->decoder->gzip;

	gzip->next_out = input->decoder->inflated;
	gzip->avail_out = BLOCK_SIZE;
	do {
		int err = inflate(gzip, Z_NO_FLUSH);

		if (err == Z_STREAM_END)
			inflateReset(gzip);
		else if (err && err != Z_BUF_ERROR)
			die_undecodable(input, gzip->total_in > 2 ? NULL : TRAILING_DATA);
		if (gzip->avail_out < BLOCK_SIZE)
			return BLOCK_SIZE - gzip->avail_out;
	} while (gzip->avail_in || read_block(input));
	input->cut = gzip->total_in;
	return 0;
}

static la_ssize_t feed_archive(struct archive *archive, void *cookie, const void **data)
{
	struct input *input = cookie;
	struct decoder *decoder = input->decoder;
	size_t count = decoder->is_gzip ? 0 : read_block(input);

	*data = decoder->is_gzip ? decoder->inflated : decoder->block;
	return decoder->is_gzip ? inflate_block(input) : count;
}

/* Close the archive, which has no more to give. A negative @status is an error. */
static void end_archive(struct input *input, int status)
{
	struct decoder *decoder = input->decoder;

	if (status < 0 && !decoder->at_end)
		die_undecodable(input, archive_error_string(decoder->archive));
	if (status >= 0 && !decoder->is_gzip &&
	    archive_filter_bytes(decoder->archive, -1) != decoder->position)
		die_undecodable(input, TRAILING_DATA);
	input->cut |= status < 0;
	archive_read_free(decoder->archive);
	decoder->archive = NULL;
}

static ssize_t read_decoded(void *cookie, char *buffer, size_t size)
{
	struct input *input = cookie;
	struct archive *archive = input->decoder->archive;
	ssize_t count = archive ? archive_read_data(archive, buffer, size) : 0;

	if (archive && count <= 0)
		end_archive(input, count);
	return max_t(ssize_t, count, 0);
}

void input_open(struct input *input, const char *path)
{
	struct archive *archive = allocated(archive_read_new());
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));
	bool is_stdin = !strcmp(path, "-");
	struct archive_entry *entry;
	struct stat file;
	int status;

	*input = (struct input){ is_stdin ? "standard input" : path, .decoder = decoder };
	decoder->archive = archive;
	decoder->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (decoder->fd < 0 || fstat(decoder->fd, &file))
		die(EXIT_BAD_INPUT, "cannot open %s: %m", path);
	decoder->size = S_ISREG(file.st_mode) ? file.st_size : 0;
	if (inflateInit2(&decoder->gzip, 16 + MAX_WBITS))
		allocated(NULL);

	archive_read_support_filter_all(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	status = archive_read_open(archive, input, NULL, feed_archive, NULL) ?:
		 archive_read_next_header(archive, &entry);
	if (status)
		end_archive(input, status);
	input->stream = open_reader(read_decoded, input);
}

void input_close(struct input *input)
{
	fclose(input->stream);
	archive_read_free(input->decoder->archive);
	inflateEnd(&input->decoder->gzip);
	close(input->decoder->fd);
	free(input->decoder);
}

int input_percent(const struct input *input)
{
	return input->decoder->size ? 100 * input->decoder->position / input->decoder->size : -1;
}

struct contents read_whole(const char *path)
{
	struct contents file = {};
	struct input input;

	input_open(&input, path);
	file.path = input.path;
	for (size_t space = 1 << 16; !file.data || file.size > space / 2; space *= 2) {
		if (max_t(u64, space, input.decoder->size) > MAX_WHOLE_MIB << 20)
			die(EXIT_BAD_INPUT, "%s is too large for a filter: the limit is %u MiB",
			    file.path, MAX_WHOLE_MIB);
		file.data = xreallocarray(file.data, space + 1, 1);
		file.size += fread(file.data + file.size, 1, space + 1 - file.size, input.stream);
	}
	if (input.cut)
		die(EXIT_BAD_INPUT, "%s is truncated or damaged: it cannot be decompressed",
		    file.path);
	input_close(&input);
	file.data[file.size] = '\0';
	return file;
}
