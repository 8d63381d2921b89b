// SPDX-License-Identifier: GPL-2.0
/* "rejit compare": replay captures through the stock engine and through rejit. */
#include <sys/stat.h>

#include "tools/commands/commands.h"

static void report_difference(const struct args *args, const struct comparison *result,
			      json_object *object)
{
	static const char *const kinds[] = {
		[DIFFERENT_VERDICT]	= "verdict",
		[DIFFERENT_PACKET]	= "packet",
		[DIFFERENT_MAP]		= "map",
	};
	const struct difference *difference = &result->difference;
	const struct position *position = &difference->position;
	bool several = args->nr_captures > 1;

	put_text(object, "kind", kinds[difference->kind]);
	put_number(object, "packet", position->packet_in_file);
	put_text(object, "file", position->path);
	put_text(object, "where", difference->where);
	put_text(object, "stock", difference->values[STOCK]);
	put_text(object, "rejit", difference->values[REJIT]);
	put_bool(object, "reads_clock_or_random", json_object_array_length(result->replaced));
	put_bool(object, "stack_zeroed", result->stack_zeroed);
	if (result->cause)
		put_text(object, "cause", result->cause);

	print_line("%s at packet %llu%s%s, in %s",
		   result->cause ? "inconclusive: stopped" : "first difference",
		   position->packet_in_file, several ? " of " : "",
		   several ? position->path : "", difference->where);
	print_line("  stock: %s", difference->values[STOCK]);
	print_line("  rejit: %s", difference->values[REJIT]);
	if (result->cause)
		print_line("the program itself may be the cause: %s", result->cause);
	if (result->stack_zeroed)
		print_line("the copies zeroed their stacks, so unwritten bytes are not the cause");
	if (result->shifts_by_x && result->jited && device_status()->isas & BIT(REJIT_ISA_A32))
		print_line("if it shifts by 32 or more, this JIT differs from the interpreter too");
}

static void report_verdicts(const struct comparison *result, json_object *counts)
{
	char *list = NULL, value[12], item[48];

	for (u32 i = 0; i < result->nr_verdicts; i++) {
		snprintf(value, sizeof(value), "%d", result->verdicts[i].value);
		snprintf(item, sizeof(item), "%s for %llu", value, result->verdicts[i].count);
		put_number(counts, value, result->verdicts[i].count);
		join(&list, item);
	}
	print_line("verdicts: %s%s", list, result->nr_verdicts == MAX_VERDICTS ? ", ..." : "");
	free(list);
}

static void report_count(json_object *document, const char *key, u64 count, const char *what)
{
	put_number(document, key, count);
	if (count)
		print_line("%llu %s", count, what);
}

static void report_names(json_object *document, const char *key, json_object *names,
			 const char *before, const char *after)
{
	json_object_object_add(document, key, json_object_get(names));
	for (size_t i = 0; i < json_object_array_length(names); i++)
		print_line("%s%s %s", before,
			   json_object_get_string(json_object_array_get_idx(names, i)), after);
}

static void report_gaps(const struct comparison *result, json_object *document)
{
	report_count(document, "skipped", result->skipped,
		     "skipped: too short for the kernel's test run");
	report_count(document, "cut_short", result->cut,
		     "ran without the bytes past the capture's snapshot length");
	report_count(document, "shortened", result->shortened,
		     "ran without their ends: too long for the kernel's test run");
	report_count(document, "not_ethernet", result->foreign,
		     "skipped: they carry nothing that fits an Ethernet frame");
	report_count(document, "unsteady", result->varying,
		     "could not be compared: there the program differs from itself");
	put_bool(document, "truncated", result->truncated);
	report_names(document, "steadied", result->replaced, "",
		     "would differ from run to run, so it gave all copies a constant");
	report_names(document, "maps_not_compared", result->unread_maps, "map ",
		     "is of a kind that cannot be compared");
	report_names(document, "maps_unsteady", result->varying_maps, "map ",
		     "could not be compared: there the program differs from itself");
}

/* An inner map is mentioned only if something is amiss with it. */
static void report_filling(const struct map_summary *map, json_object *filled, json_object *others)
{
	json_object *object = put_object(map->live_id ? filled : others, NULL);
	char count[48];

	put_text(object, "name", map->name);
	if (!map->live_id) {
		put_text(object, "reason", map->gap);
		print_line("map %s was not filled: %s", map->name, map->gap);
		return;
	}
	put_number(object, "id", map->live_id);
	put_number(object, "entries", map->nr_entries);
	put_number(object, "live_entries", map->nr_live);
	if (map->gap)
		put_text(object, "note", map->gap);
	snprintf(count, sizeof(count), map->nr_entries == map->nr_live ? "%llu" : "%llu of %llu",
		 map->nr_entries, map->nr_live);
	if (map->gap || !map->is_inner)
		print_line("map %s was filled from map %u: %s entr%s%s%s", map->name, map->live_id,
			   count, map->nr_live == 1 ? "y" : "ies", map->gap ? "; " : "",
			   map->gap ?: "");
}

static void report_maps(const struct args *args, const struct comparison *result,
			json_object *document)
{
	json_object *filled = put_array(document, "maps_filled");
	json_object *others = put_array(document, "maps_not_filled");
	json_object *resized = put_array(document, "maps_resized");

	for (const struct map_summary *map = result->maps; map < result->maps + result->nr_maps;
	     map++) {
		if (args->maps_from[0])
			report_filling(map, filled, others);
		for (u32 i = 0; i < map->nr_changes; i++) {
			json_object *object = put_object(resized, NULL);

			put_text(object, "name", map->name);
			put_text(object, "note", map->changes[i]);
			print_line("map %s %s", map->name, map->changes[i]);
		}
	}
}

/* Then the packets have probably gone no further than the first lookup. */
static void warn_of_one_verdict(const struct args *args, const struct comparison *result,
				json_object *document)
{
	char *names = NULL, *warning;

	for (u32 i = 0; i < result->nr_maps; i++) {
		if (result->maps[i].is_empty && !result->maps[i].live_id)
			join(&names, result->maps[i].name);
	}
	if (names && result->nr_verdicts == 1 && !result->difference.kind) {
		warning = xasprintf("every packet got the same verdict, %s: %s%s",
				    "and these maps began empty", names, args->maps_from[0] ? "" :
				    "; to reach the rest of the program, add --maps-from PROG");
		complain("warning: %s", warning);
		put_text(document, "warning", warning);
		free(warning);
	}
	free(names);
}

static void report_cost(const struct comparison *result, json_object *document)
{
	u64 stock = result->ns[STOCK] / result->packets, ours = result->ns[REJIT] / result->packets;

	put_text(document, "stock_engine", result->jited ? "stock_jit" : "interpreted");
	put_number(document, "stock_ns", stock);
	put_number(document, "rejit_ns", ours);

	print_line("ns per packet, the kernel's test loop included:");
	print_line("  %-12s %8llu", result->jited ? "stock JIT" : "interpreter", stock);
	print_line("  %-12s %8llu", "rejit", ours);
}

static void report(const struct args *args, const struct comparison *result)
{
	json_object *document = json_object_new_object(), *difference = json_object_new_object();
	enum conclusion conclusion = comparison_conclusion(result);

	if (result->difference.kind)
		report_difference(args, result, difference);
	else if (conclusion == INCONCLUSIVE)
		print_line("inconclusive: the program differs from itself on the stock engine");
	else
		print_line("no difference in %llu packet%s", result->packets,
			   result->packets == 1 ? "" : "s");
	if (conclusion == INCONCLUSIVE && !result->difference.kind && !result->varying)
		print_line("in %llu packets, all verdicts, packets and other maps agreed",
			   result->packets);
	if (result->same_when_zeroed)
		print_line("with their stacks zeroed first, the copies agree on everything");
	put_number(document, "packets", result->packets);
	report_gaps(result, document);
	put_bool(document, "same", conclusion == ENGINES_AGREE);
	put_bool(document, "inconclusive", conclusion == INCONCLUSIVE);
	if (result->same_when_zeroed)
		put_bool(document, "same_with_stack_zeroed", true);
	if (result->difference.kind)
		json_object_object_add(document, result->cause ? "stopped" : "difference",
				       json_object_get(difference));
	report_maps(args, result, document);
	report_verdicts(result, put_object(document, "verdicts"));
	warn_of_one_verdict(args, result, document);
	report_cost(result, document);
	finish_json(document);
	json_object_put(difference);
}

/* A rotation's newest file may still be empty. */
static bool is_capture_file(const char *path)
{
	char start[16] = "";
	struct input input;
	struct stat file;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	input_open(&input, path);
	peek(input.stream, start, sizeof(start));
	input_close(&input);
	return !file.st_size || is_capture(start, sizeof(start));
}

/* The shell makes operands of all but the first file of "--pcap dump*". */
static void take_more_captures(struct args *args)
{
	const char **words = xcalloc(args->nr_words + 1, sizeof(*words));
	int count = 0;

	for (int i = 0; i < args->nr_words; i++) {
		bool is_last_chance = !count && !args->file && i == args->nr_words - 1;

		if (!is_last_chance && is_capture_file(args->words[i]))
			append(args->captures, args->nr_captures) = args->words[i];
		else
			words[count++] = args->words[i];
	}
	args->words = words;
	args->nr_words = count;
}

static void open_object(struct object *object, const struct filter *filter, const struct args *args)
{
	object_open(object, &filter->file, args->program);
	if (BYTE_ORDER != (object->big_endian ? BIG_ENDIAN : LITTLE_ENDIAN))
		die(EXIT_BAD_INPUT, "%s has the other byte order: compile with \"--target=%s\"",
		    object->path, object->big_endian ? "bpfel" : "bpfeb");
	object_only_program(object);
}

static void parse_size(struct compare_spec *spec, const char *word)
{
	const char *sign = strrchr(word, '=');
	size_t digits = sign ? strspn(sign + 1, "0123456789") : 0;
	unsigned long long entries = digits ? strtoull(sign + 1, NULL, 10) : 0;

	if (!entries || entries > U32_MAX || sign[1 + digits] || sign == word)
		die(EXIT_USAGE, "--map-size takes MAP=N, with N from 1 to %u, not \"%s\"", U32_MAX,
		    word);
	append(spec->sizes, spec->nr_sizes) =
		(struct map_size){ xasprintf("%.*s", (int)(sign - word), word), entries };
}

static void parse_sizes(struct compare_spec *spec, const struct args *args)
{
	for (u32 i = 0; i < args->nr_map_sizes; i++) {
		char *list = xasprintf("%s", args->map_sizes[i]), *rest = list, *word;

		while ((word = strsep(&rest, ",")))
			parse_size(spec, word);
		free(list);
	}
}

static void add_owner(const struct loaded *loaded, void *data)
{
	struct map_source *source = data;
	struct rejit_info info;

	if (!device_query(loaded->subject, &info) && info.id)
		add_id(&source->programs, &source->nr_programs, info.id);
}

static void find_source(struct map_source *source, const char *const *words)
{
	const struct args selection = { .words = words, .nr_words = words[1] ? 2 : 1 };
	struct stat file;

	*source = (struct map_source){};
	if (!is_selection(&selection))
		source->pins = words[0];
	else if (words[1] && !strcmp(words[0], "pinned") && !stat(words[1], &file))
		source->pins = words[1];
	else
		visit_selected(&selection, EXTENSIONS_FIRST, add_owner, source);
	if (!source->pins && !source->nr_programs)
		die(EXIT_BAD_INPUT, "--maps-from names no eBPF program, and only those have maps");
}

enum exit_status cmd_compare(const struct args *given)
{
	static const enum exit_status statuses[] = {
		[ENGINES_AGREE]		= EXIT_DONE,
		[ENGINES_DIFFER]	= EXIT_DIFFERENT,
		[INCONCLUSIVE]		= EXIT_INCONCLUSIVE,
	};
	static struct args args;
	enum exit_status status;
	struct compare_spec spec = { .type = given->type };
	struct map_source source = {};
	struct comparison result;
	struct filter filter;
	struct object object;

	check_filter(given);
	if (!given->nr_captures)
		die(EXIT_USAGE, "give the packets with --pcap CAPTURE");
	parse_sizes(&spec, given);
	args = *given;
	take_more_captures(&args);
	filter_read(&filter, &args);
	if (filter.kind == FILTER_REPORT)
		die(EXIT_BAD_INPUT, "%s is a report, which cannot be loaded: give the object",
		    filter.name);
	spec.name = filter.name;
	spec.bytecode = filter.classic;
	if (filter.kind == FILTER_EXPRESSION)
		spec.expression = filter.text;
	if (filter.kind == FILTER_OBJECT) {
		open_object(&object, &filter, &args);
		spec.object = &object;
	} else if (args.maps_from[0] || spec.nr_sizes) {
		die(EXIT_USAGE, "a classic filter has no maps to fill or to resize");
	}

	spec.tuning = module_tuning(&args);
	if (args.maps_from[0]) {
		find_source(&source, args.maps_from);
		spec.maps_from = &source;
	}
	compare_captures(&spec, args.captures, args.nr_captures, &result);
	report(&args, &result);
	status = statuses[comparison_conclusion(&result)];

	comparison_free(&result);
	for (u32 i = 0; i < spec.nr_sizes; i++)
		free(spec.sizes[i].name);
	free(spec.sizes);
	free(source.programs);
	if (spec.object)
		object_close(&object);
	filter_free(&filter);
	return status;
}
