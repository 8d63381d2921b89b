// SPDX-License-Identifier: GPL-2.0
/*
 * A perf.data file has a header, the events' attributes, the records, and then a table of
 * sections that describe the machine; see perf.data-file-format.txt in perf's documentation.
 *
 * perf learns of the stock JIT's code from PERF_RECORD_KSYMBOL records, which a module cannot have
 * the kernel write, so they are inserted here. perf places such a symbol rightly only if none of
 * the kernel's mappings has its address. So a mapping that has one is cut short.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/perf_event.h>

#include "tools/profile/profile.h"

#define MAGIC		0x32454c4946524550ULL	/* "PERFILE2" in little-endian order */
/* Of the sections that may follow the records, this one holds offsets into the file. */
#define AUXTRACE	18
#define NAME_SIZE	256

struct extent {
	u64 offset;
	u64 size;
};

struct file_header {
	u64 magic;
	u64 size;
	u64 attr_size;
	struct extent attrs;
	struct extent records;
	struct extent event_types;
	unsigned long features[256 / (8 * sizeof(long))];
};

/* How PERF_RECORD_MMAP and PERF_RECORD_MMAP2 begin. */
struct mapping {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	u64 start;
	u64 size;
};

struct symbol_record {
	struct perf_event_header header;
	u64 address;
	u32 size;
	u16 type;
	u16 flags;
	char name[NAME_SIZE];
	/* perf reads a record's time and event from its end. Zeros mean before all others. */
	u64 sample_id[6];
};

struct editor {
	const char *path;
	FILE *in;
	FILE *out;
	const struct kernel_symbol *symbols;
	u32 nr_symbols;
	bool has_kernel;	/* a record has said where that is */
};

/* The file that is being written, until it has its name. */
static char *unfinished;

static void remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
}

static noreturn void die_damaged_profile(const struct editor *editor)
{
	die(EXIT_BAD_INPUT, "%s is truncated or damaged", editor->path);
}

static void read_bytes(const struct editor *editor, void *bytes, size_t size)
{
	if (fread(bytes, 1, size, editor->in) != size)
		die_damaged_profile(editor);
}

/* Return how many of the @size bytes there were. */
static u64 copy_bytes(const struct editor *editor, u64 size)
{
	static char buffer[1 << 16];
	u64 done = 0;
	size_t got;

	do {
		got = fread(buffer, 1, min_t(u64, size - done, sizeof(buffer)), editor->in);
		fwrite(buffer, 1, got, editor->out);
		done += got;
	} while (got);
	return done;
}

static void read_header(const struct editor *editor, struct file_header *header)
{
	size_t size = fread(header, 1, sizeof(*header), editor->in);

	if (ferror(editor->in))
		die(EXIT_BAD_INPUT, "cannot read %s: %m", editor->path);
	if (size >= sizeof(u64) && header->magic == swab64(MAGIC))
		die(EXIT_BAD_INPUT, "%s was recorded on another machine", editor->path);
	if (size < offsetof(struct file_header, attr_size) || header->magic != MAGIC)
		die(EXIT_BAD_INPUT, "%s was not written by \"perf record\"", editor->path);
	if (header->size == offsetof(struct file_header, attr_size))
		die(EXIT_BAD_INPUT, "%s went through a pipe: use \"perf record -o FILE\"",
		    editor->path);
	if (size < sizeof(*header) || header->records.offset < sizeof(*header))
		die_damaged_profile(editor);
	if (!header->records.size)
		die(EXIT_BAD_INPUT, "%s is unfinished: wait until \"perf record\" has ended",
		    editor->path);
	if (header->features[0] & BIT(AUXTRACE))
		die(EXIT_BAD_INPUT, "%s has a hardware trace, which rejit cannot move",
		    editor->path);
}

static void write_symbols(const struct editor *editor)
{
	for (u32 i = 0; i < editor->nr_symbols; i++) {
		struct symbol_record record = {
			{ PERF_RECORD_KSYMBOL, .size = sizeof(record) },
			editor->symbols[i].address, editor->symbols[i].size,
			PERF_RECORD_KSYMBOL_TYPE_BPF,
		};

		strncat(record.name, editor->symbols[i].name, sizeof(record.name) - 1);
		fwrite(&record, sizeof(record), 1, editor->out);
	}
}

static bool is_kernel_mapping(const struct perf_event_header *header)
{
	return (header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2) &&
	       (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	       header->size >= sizeof(struct mapping);
}

static void cut_short(struct editor *editor, struct mapping *mapping)
{
	editor->has_kernel |= mapping->start != 0;
	for (u32 i = 0; i < editor->nr_symbols; i++) {
		u64 offset = editor->symbols[i].address - mapping->start;

		if (offset < mapping->size)
			mapping->size = offset;
	}
}

/* The symbols go after the kernel's mappings, which perf writes before any sample. */
static void copy_records(struct editor *editor, u64 size)
{
	static union {
		struct perf_event_header header;
		struct mapping mapping;
		u8 bytes[U16_MAX];
	} record;
	struct perf_event_header *header = &record.header;
	bool inserted = false;

	for (; size; size -= header->size) {
		read_bytes(editor, header, sizeof(*header));
		if (header->size < sizeof(*header) || header->size > size)
			die_damaged_profile(editor);
		read_bytes(editor, record.bytes + sizeof(*header), header->size - sizeof(*header));
		if (is_kernel_mapping(header)) {
			cut_short(editor, &record.mapping);
		} else if (editor->has_kernel && !inserted) {
			write_symbols(editor);
			inserted = true;
		}
		fwrite(&record, header->size, 1, editor->out);
	}
	if (!inserted)
		die(EXIT_BAD_INPUT, "%s does not say where the kernel is: %s", editor->path,
		    "record as root, with kernel.kptr_restrict below 2");
}

static void copy_profile(struct editor *editor)
{
	u64 growth = (u64)editor->nr_symbols * sizeof(struct symbol_record), before;
	struct file_header header;
	struct extent records;
	u32 nr_sections = 0;

	read_header(editor, &header);
	records = header.records;
	if (header.attrs.offset > records.offset)
		die(EXIT_BAD_INPUT, "%s is not as \"perf record\" wrote it", editor->path);
	header.records.size += growth;
	fwrite(&header, sizeof(header), 1, editor->out);
	before = records.offset - sizeof(header);
	if (copy_bytes(editor, before) != before)
		die_damaged_profile(editor);
	copy_records(editor, records.size);

	for (size_t i = 0; i < ARRAY_SIZE(header.features); i++)
		nr_sections += hweight64(header.features[i]);
	for (u32 i = 0; i < nr_sections; i++) {
		struct extent section;

		read_bytes(editor, &section, sizeof(section));
		section.offset += growth;
		fwrite(&section, sizeof(section), 1, editor->out);
	}
	copy_bytes(editor, U64_MAX);
	if (ferror(editor->in))
		die(EXIT_BAD_INPUT, "cannot read %s: %m", editor->path);
}

/* The new file has the old one's owner, since perf reads no other user's, and its permissions. */
void add_symbols(const char *path, const char *output, const struct kernel_symbol *symbols,
		 u32 nr_symbols)
{
	struct editor editor = { path, fopen(path, "re"), NULL, symbols, nr_symbols };
	char *target = realpath(output, NULL) ?: xasprintf("%s", output);
	struct stat old, replaced;
	int fd;

	if (!editor.in || fstat(fileno(editor.in), &old))
		die(EXIT_BAD_INPUT, "cannot open %s: %m", path);
	if (S_ISDIR(old.st_mode))
		die(EXIT_BAD_INPUT, "%s is a directory: give the file \"data\" in it", path);
	if (!strcmp(output, "-") || (!stat(target, &replaced) && !S_ISREG(replaced.st_mode)))
		die(EXIT_FAILED, "cannot write %s: perf needs a regular file", output);
	unfinished = xasprintf("%s.XXXXXX", target);
	fd = mkostemp(unfinished, O_CLOEXEC);
	if (fd < 0)
		die(EXIT_FAILED, "cannot write %s: %m", output);
	atexit(remove_unfinished);
	editor.out = allocated(fdopen(fd, "w"));
	copy_profile(&editor);
	if (S_ISREG(old.st_mode) &&
	    (fchown(fd, old.st_uid, old.st_gid) || fchmod(fd, old.st_mode & 0666)))
		complain("warning: cannot give %s its former owner: %m", output);
	if (ferror(editor.out) || fclose(editor.out) || rename(unfinished, target))
		die(EXIT_FAILED, "cannot write %s: %m", output);
	free(unfinished);
	unfinished = NULL;
	free(target);
	fclose(editor.in);
}
