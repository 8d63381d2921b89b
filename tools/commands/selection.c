// SPDX-License-Identifier: GPL-2.0
/*
 * The PROG operand. Programs come and go while they are walked, so one that
 * vanishes is skipped, and only one is held open at a time.
 */
#include <limits.h>
#include <unistd.h>

#include "tools/commands/commands.h"

/* A walk over the programs that PROG names. */
struct walk {
	const char *value;
	visit_fn *visit;
	void *data;
	unsigned int nr_visited;
};

static void visit_and_close(struct walk *walk, struct loaded *loaded)
{
	walk->visit(loaded, walk->data);
	walk->nr_visited++;
	loaded_close(loaded);
}

static void walk_matching(struct walk *walk, bool (*matches)(const struct loaded *, const char *))
{
	struct loaded loaded;

	for (u32 id = 0; next_prog_id(&id);) {
		if (!loaded_open(&loaded, id))
			continue;
		if (!matches || matches(&loaded, walk->value))
			visit_and_close(walk, &loaded);
		else
			loaded_close(&loaded);
	}
}

static void walk_all(struct walk *walk)
{
	walk_matching(walk, NULL);
	visit_packet_filters(walk->visit, walk->data);
}

static bool has_name(const struct loaded *loaded, const char *name)
{
	return !strcmp(name, loaded->name);
}

static void walk_name(struct walk *walk)
{
	walk_matching(walk, has_name);
}

static bool has_tag(const struct loaded *loaded, const char *tag)
{
	u64 wanted = htobe64(strtoull(tag, NULL, 16));

	return !memcmp(&wanted, loaded->info.tag, BPF_TAG_SIZE);
}

static void walk_tag(struct walk *walk)
{
	walk_matching(walk, has_tag);
}

static void walk_id(struct walk *walk)
{
	struct loaded loaded;

	if (loaded_open(&loaded, atoi(walk->value)))
		visit_and_close(walk, &loaded);
}

static void walk_pinned(struct walk *walk)
{
	int fd = bpf_obj_get(walk->value);
	char path[32], kind[32] = "";
	struct loaded loaded;

	/* That is how the kernel answers for a file outside bpffs. */
	if (fd == -EACCES)
		die(EXIT_BAD_INPUT, "%s is not a pinned BPF object", walk->value);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "cannot open %s: %m", walk->value);

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (readlink(path, kind, sizeof(kind) - 1) < 0)
		die(EXIT_FAILED, "cannot read %s: %m", path);
	if (strcmp(kind, "anon_inode:bpf-prog"))
		die(EXIT_BAD_INPUT, "%s is a pinned map or link, not a program", walk->value);
	loaded_init(&loaded, fd);
	visit_and_close(walk, &loaded);
}

static void walk_socket(struct walk *walk)
{
	const char *colon = strchr(walk->value, ':');

	visit_process_sockets(atoi(walk->value), colon ? atoi(colon + 1) : EVERY_FD, walk->visit,
			      walk->data);
	walk->nr_visited++;
}

/* Return what follows a decimal number that fits an int, or NULL. */
static const char *skip_number(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return digits && strtoull(text, NULL, 10) <= INT_MAX ? text + digits : NULL;
}

static bool is_id(const char *text)
{
	text = skip_number(text);
	return text && !*text;
}

static bool is_socket(const char *text)
{
	text = skip_number(text);
	return text && (!*text || (*text == ':' && is_id(text + 1)));
}

static bool is_tag(const char *text)
{
	size_t digits = strspn(text, "0123456789abcdefABCDEF");

	return digits == 2 * BPF_TAG_SIZE && !text[digits];
}

static bool is_word(const char *text)
{
	return *text;
}

static const struct selector {
	const char *keyword;
	const char *expects;
	bool (*is_valid)(const char *value);
	void (*walk)(struct walk *walk);
} selectors[] = {
	{ "all",	"no value",			NULL,		walk_all },
	{ "id",		"one program ID",		is_id,		walk_id },
	{ "name",	"one program name",		is_word,	walk_name },
	{ "tag",	"16 hexadecimal digits",	is_tag,		walk_tag },
	{ "pinned",	"one path",			is_word,	walk_pinned },
	{ "socket",	"one PID or PID:FD",		is_socket,	walk_socket },
};

static const struct selector *find_selector(const struct args *args)
{
	for (size_t i = 0; args->nr_words && i < ARRAY_SIZE(selectors); i++) {
		const struct selector *selector = &selectors[i];

		if (strcmp(selector->keyword, args->words[0]))
			continue;
		if (args->nr_words != (selector->is_valid ? 2 : 1) ||
		    (selector->is_valid && !selector->is_valid(args->words[1])))
			die(EXIT_USAGE, "\"%s\" takes %s", selector->keyword, selector->expects);
		return selector;
	}
	die(EXIT_USAGE, "say which program: %s",
	    "id N, name NAME, tag TAG, pinned PATH, socket PID[:FD] or all");
}

void check_selection(const struct args *args)
{
	find_selector(args);
}

bool selects_all(const struct args *args)
{
	return find_selector(args)->walk == walk_all;
}

void visit_selected(const struct args *args, visit_fn *visit, void *data)
{
	struct walk state = { .value = args->words[1], .visit = visit, .data = data };

	find_selector(args)->walk(&state);
	if (!state.nr_visited && !selects_all(args))
		die(EXIT_BAD_INPUT, "no loaded program has the %s %s; see \"rejit list\"",
		    args->words[0], args->words[1]);
}
