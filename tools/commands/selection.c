// SPDX-License-Identifier: GPL-2.0
/*
 * The PROG operand. Programs come and go while they are walked, so one that
 * vanishes is skipped, and only one is held open at a time.
 */
#include <limits.h>
#include <unistd.h>

#include "tools/commands/commands.h"

#define SEPARATORS	" \t\r\n,"

/* A walk over the programs that PROG names. */
struct walk {
	const struct args *args;
	const char *value;
	visit_fn *visit;
	void *data;
	enum relatives relatives;
	struct extension *extensions;	/* read when the first is met */
	u32 nr_extensions;
	u32 *ids;		/* of each program met, so that none is visited twice */
	u32 nr_ids;
	u32 *inodes;		/* likewise, since processes share sockets */
	u32 nr_inodes;
};

static void visit_once(const struct loaded *loaded, void *data)
{
	struct walk *walk = data;
	struct rejit_info info;

	if (loaded->pid ? !add_id(&walk->inodes, &walk->nr_inodes, loaded->inode) :
			  !add_id(&walk->ids, &walk->nr_ids, loaded->info.id))
		return;
	/* A socket's eBPF filter may be the root of a chain. */
	if (loaded->pid && !device_query(loaded->subject, &info) && info.id)
		add_id(&walk->ids, &walk->nr_ids, info.id);
	walk->visit(loaded, walk->data);
}

static void visit_family(struct walk *walk, u32 id)
{
	struct loaded loaded;
	u32 count, *family;

	if (!walk->extensions)
		walk->extensions = all_extensions(&walk->nr_extensions);
	family = family_of(id, walk->extensions, walk->nr_extensions, &count);
	for (u32 i = 0; i < count; i++) {
		u32 next = family[walk->relatives == TARGETS_FIRST ? count - 1 - i : i];

		if (!loaded_open(&loaded, next))
			continue;
		visit_once(&loaded, walk);
		loaded_close(&loaded);
	}
	free(family);
}

static void visit_and_close(struct walk *walk, struct loaded *loaded)
{
	struct rejit_info info;
	bool related = walk->relatives != NO_RELATIVES && !device_query(loaded->subject, &info) &&
		       has_family(&info);

	if (!related)
		visit_once(loaded, walk);
	loaded_close(loaded);
	if (related)
		visit_family(walk, info.id);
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
	visit_packet_filters(visit_once, walk);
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
	return !strcasecmp(tag, loaded->tag);
}

static void walk_tag(struct walk *walk)
{
	walk_matching(walk, has_tag);
}

static void walk_id(struct walk *walk)
{
	int fd = bpf_prog_get_fd_by_id(atoi(walk->value));
	struct loaded loaded;

	if (fd == -ENOENT)
		return;
	if (fd < 0)
		die_bpf("open a BPF program");
	loaded_init(&loaded, fd);
	visit_and_close(walk, &loaded);
}

static void walk_pinned(struct walk *walk)
{
	int fd = bpf_obj_get(walk->value);
	struct loaded loaded;

	/* That is how the kernel answers for a file outside bpffs. */
	if (fd == -EACCES)
		die(EXIT_BAD_INPUT, "%s is not a pinned BPF object", walk->value);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "cannot open %s: %m", walk->value);
	if (!is_bpf_object(fd, "prog"))
		die(EXIT_BAD_INPUT, "%s is a pinned map or link, not a program", walk->value);
	loaded_init(&loaded, fd);
	visit_and_close(walk, &loaded);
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

/* Return what follows PID[:FD] and its separators, or NULL. */
static const char *skip_socket(const char *text)
{
	text = skip_number(text);
	if (text && *text == ':')
		text = skip_number(text + 1);
	return text && strchr(SEPARATORS, *text) ? text + strspn(text, SEPARATORS) : NULL;
}

/* The output of pidof or pgrep may come as one word. */
static bool is_sockets(const char *text)
{
	do
		text = skip_socket(text);
	while (text && *text);
	return text;
}

/* Not every process of a program holds its socket, so it is enough that one does. */
static void walk_sockets(struct walk *walk)
{
	char *reason = NULL;

	for (int i = 1; i < walk->args->nr_words; i++) {
		for (const char *at = walk->args->words[i]; *at; at = skip_socket(at)) {
			const char *end = skip_number(at);
			int number = *end == ':' ? atoi(end + 1) : EVERY_FD;

			if (reason)
				complain("warning: %s", reason);
			free(reason);
			reason = visit_process_sockets(atoi(at), number, visit_once, walk);
		}
	}
	if (!walk->nr_inodes)
		die(EXIT_BAD_INPUT, "%s", reason);
	if (reason)
		complain("warning: %s", reason);
	free(reason);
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
	bool takes_many;
} selectors[] = {
	{ "all",	"no value",			NULL,		walk_all },
	{ "id",		"one program ID",		is_id,		walk_id },
	{ "name",	"one program name",		is_word,	walk_name },
	{ "tag",	"16 hexadecimal digits",	is_tag,		walk_tag },
	{ "pinned",	"one path",			is_word,	walk_pinned },
	{ "socket",	"one or more of PID or PID:FD",	is_sockets,	walk_sockets, true },
};

static bool has_valid_values(const struct args *args, const struct selector *selector)
{
	if (!selector->is_valid)
		return args->nr_words == 1;
	for (int i = 1; i < args->nr_words; i++) {
		if (!selector->is_valid(args->words[i]))
			return false;
	}
	return args->nr_words == 2 || (args->nr_words > 2 && selector->takes_many);
}

static const struct selector *find_selector(const struct args *args)
{
	for (size_t i = 0; args->nr_words && i < ARRAY_SIZE(selectors); i++) {
		const struct selector *selector = &selectors[i];

		if (strcmp(selector->keyword, args->words[0]))
			continue;
		if (!has_valid_values(args, selector))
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

bool is_selection(const struct args *args)
{
	for (size_t i = 0; args->nr_words && i < ARRAY_SIZE(selectors); i++)
		if (!strcmp(selectors[i].keyword, args->words[0]))
			return true;
	return false;
}

bool selects_all(const struct args *args)
{
	return find_selector(args)->walk == walk_all;
}

/* Visit those of @ids that have not been met, and free @ids. */
static void visit_new(struct walk *walk, u32 *ids, u32 count)
{
	struct loaded loaded;

	for (u32 i = 0; i < count; i++) {
		if (!has_id(walk->ids, walk->nr_ids, ids[i]) && loaded_open(&loaded, ids[i]))
			visit_and_close(walk, &loaded);
	}
	free(ids);
}

/* A root may be an extension, which brings its dispatcher's other extensions and their targets. */
static void walk_chains(struct walk *walk)
{
	u32 count, nr_met, *ids = chains_of(walk->ids, walk->nr_ids, &count);

	do {
		nr_met = walk->nr_ids;
		visit_new(walk, ids, count);
		ids = targets_of(walk->ids, walk->nr_ids, &count);
	} while (walk->nr_ids > nr_met);
	free(ids);
}

void visit_selected(const struct args *args, enum relatives relatives, visit_fn *visit, void *data)
{
	struct walk walk = { args, args->words[1], visit, data, relatives };

	if (args->whole_chains || relatives != NO_RELATIVES)
		read_tail_calls();
	find_selector(args)->walk(&walk);
	if (!walk.nr_ids && !walk.nr_inodes && !selects_all(args))
		die(EXIT_BAD_INPUT, "no loaded program has the %s %s; see \"rejit list\"",
		    args->words[0], args->words[1]);
	if (args->whole_chains)
		walk_chains(&walk);
	free(walk.extensions);
	free(walk.inodes);
	free(walk.ids);
}

u32 count_rest_of_chain(u32 id, bool accelerated, json_object *report, const char *key)
{
	u32 length, count = 0, *chain = chains_of(&id, 1, &length);
	json_object *ids = length > 1 ? put_array(report, key) : NULL;
	struct rejit_info info;

	for (u32 i = 0; i < length; i++) {
		if (chain[i] == id || !query_id(chain[i], &info) ||
		    is_accelerated(&info) != accelerated || info.state == REJIT_STATE_FALLBACK)
			continue;
		put_number(ids, NULL, chain[i]);
		count++;
	}
	free(chain);
	return count;
}
