// SPDX-License-Identifier: GPL-2.0
/*
 * Files as people have them: compressed or not, on disk or in a pipe. zlib reads gzip,
 * and passes anything else through. The other formats go to their own programs.
 */
#include <fcntl.h>
#include <iconv.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/base/base.h"

#define MAX_WHOLE_MIB	256
#define NOT_FOUND	127	/* the shell's status */

static const struct {
	const char *magic;
	const char *program;
} packers[] = {
	{ "\3757zXZ", "xz" },
	{ "BZh", "bzip2" },
	{ "\x28\xb5\x2f\xfd", "zstd" },
	{ "\x04\x22\x4d\x18", "lz4" },
	{ "\x02\x21\x4c\x18", "lz4" },
	{ "\x89LZO", "lzop" },
	{ "LZIP", "lzip" },
};

static ssize_t read_gzip(void *cookie, char *buffer, size_t size)
{
	struct input *input = cookie;
	int count = gzread(input->gzip, buffer, size), err;

	if (count > 0)
		return count;
	gzerror(input->gzip, &err);
	if (err == Z_ERRNO)
		die(EXIT_BAD_INPUT, "cannot read %s: %m", input->path);
	if (err && err != Z_BUF_ERROR)
		die(EXIT_BAD_INPUT, "%s is damaged: it cannot be decompressed", input->path);
	input->cut = err;
	return 0;
}

static ssize_t read_unpacked(void *cookie, char *buffer, size_t size)
{
	struct input *input = cookie;
	ssize_t count = read(input->pipe, buffer, size);
	int status;

	if (count || !input->child)
		return count;
	waitpid(input->child, &status, 0);
	input->child = 0;
	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
		die(EXIT_BAD_INPUT, "%s is compressed with %s, which is not installed", input->path,
		    input->unpacker);
	input->cut = status;
	return 0;
}

/* The start of a pipe has been read already, so the unpacker cannot be given the file itself. */
static noreturn void feed_unpacker(const struct input *input)
{
	FILE *unpacker = popen(xasprintf("%s -dc 2>/dev/null", input->unpacker), "w");
	char buffer[BUFSIZ];
	size_t count;
	int status;

	if (!unpacker)
		_exit(NOT_FOUND);
	signal(SIGPIPE, SIG_IGN);
	do
		count = fread(buffer, 1, sizeof(buffer), input->packed);
	while (count && fwrite(buffer, 1, count, unpacker) == count);
	status = pclose(unpacker);
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILED);
}

static void start_unpacker(struct input *input, const char *program)
{
	int ends[2];

	input->unpacker = program;
	input->packed = input->stream;
	fflush(stdout);
	input->child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	if (input->child < 0)
		die(EXIT_FAILED, "cannot start %s: %m", program);
	if (!input->child) {
		close(ends[0]);
		dup2(ends[1], STDOUT_FILENO);
		feed_unpacker(input);
	}
	close(ends[1]);
	input->pipe = ends[0];
	input->stream = open_reader(read_unpacked, input);
}

void input_open(struct input *input, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	char magic[8] = "";
	struct stat file;

	*input = (struct input){
		.path = is_stdin ? "standard input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	if (input->fd < 0 || fstat(input->fd, &file))
		die(EXIT_BAD_INPUT, "cannot open %s: %m", path);
	input->size = S_ISREG(file.st_mode) ? file.st_size : 0;
	input->gzip = allocated(gzdopen(input->fd, "r"));
	input->stream = open_reader(read_gzip, input);

	peek(input->stream, magic, sizeof(magic) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		if (starts_with(magic, packers[i].magic))
			start_unpacker(input, packers[i].program);
	}
}

void input_close(struct input *input)
{
	fclose(input->stream);
	if (input->packed) {
		fclose(input->packed);
		close(input->pipe);
	}
	if (input->child) {
		kill(input->child, SIGKILL);
		waitpid(input->child, NULL, 0);
	}
	gzclose(input->gzip);
}

int input_percent(const struct input *input)
{
	return input->size ? 100 * lseek(input->fd, 0, SEEK_CUR) / input->size : -1;
}

struct contents read_whole(const char *path)
{
	struct contents file = {};
	struct input input;

	input_open(&input, path);
	file.path = input.path;
	for (size_t room = 1 << 16; !file.data || file.size > room / 2; room *= 2) {
		if (room > MAX_WHOLE_MIB << 20 || input.size > MAX_WHOLE_MIB << 20)
			die(EXIT_BAD_INPUT, "%s is too large for a filter: the limit is %u MiB",
			    file.path, MAX_WHOLE_MIB);
		file.data = xreallocarray(file.data, room + 1, 1);
		file.size += fread(file.data + file.size, 1, room + 1 - file.size, input.stream);
	}
	if (input.cut)
		die(EXIT_BAD_INPUT, "%s is truncated or damaged: it cannot be decompressed",
		    file.path);
	input_close(&input);
	file.data[file.size] = '\0';
	return file;
}

/* Windows' editors put a byte order mark first, and PowerShell writes UTF-16. */
char *text_of(const struct contents *file)
{
	bool wide = starts_with(file->data, "\xff\xfe") || starts_with(file->data, "\xfe\xff");
	size_t left = file->size, room = 2 * file->size;
	char *from = file->data, *text, *end;
	iconv_t converter;

	if (!wide && strlen(from) != file->size)
		return NULL;
	if (!wide)
		return xasprintf("%s", starts_with(from, "\xef\xbb\xbf") ? from + 3 : from);
	converter = iconv_open("UTF-8", "UTF-16");
	if (converter == (iconv_t)-1)
		die(EXIT_BAD_INPUT, "%s is in UTF-16: save it as UTF-8", file->path);
	text = xcalloc(room + 1, 1);
	end = text;
	if (iconv(converter, &from, &left, &end, &room) == (size_t)-1)
		die(EXIT_BAD_INPUT, "%s is damaged: it starts as UTF-16, but is not", file->path);
	iconv_close(converter);
	return text;
}
