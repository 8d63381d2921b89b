// SPDX-License-Identifier: GPL-2.0
/*
 * From a report back to the compiler's inputs, by the tables of translate/fields.h. Each
 * input is struck off as it is read, so what remains is from a newer release.
 */
#include <ctype.h>

#include "tools/offline/offline.h"
#include "translate/fields.h"
#include "translate/helpers/helpers.h"

/* More of anything than the kernel lets a program have. */
#define MAX_RECORDS	4096
/* json-c takes some 200 bytes for a value, and 800 for an object. */
#define MAX_VALUES	1000000
#define MAX_OBJECTS	100000

#define SPACES		" \t\r\n"

struct reader {
	struct reported *reported;
	const char *path;
	json_object *inputs;
};

static noreturn void die_bad_value(const struct reader *reader, const char *name)
{
	die(EXIT_BAD_INPUT, "%s is damaged: \"%s\" cannot have that value", reader->path, name);
}

static const char *text_at(json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static void *keep(struct reported *reported, void *block)
{
	append(reported->blocks, reported->nr_blocks) = block;
	return block;
}

/* NULL if it is absent. */
static char *take_text(struct reader *reader, const char *name)
{
	const char *text = text_at(reader->inputs, name);
	char *copy = text ? keep(reader->reported, xasprintf("%s", text)) : NULL;

	json_object_object_del(reader->inputs, name);
	return copy;
}

static u64 take_number(struct reader *reader, const char *name, u64 largest)
{
	const char *text = take_text(reader, name) ?: "0";
	char *end;
	u64 number = strtoull(text, &end, 0);

	if (!isdigit((u8)*text) || *end || number > largest)
		die_bad_value(reader, name);
	return number;
}

static u8 *take_bytes(struct reader *reader, const char *name, u32 *size)
{
	char *text = take_text(reader, name);
	size_t length = text ? strlen(text) : 0;

	*size = length / 2;
	if (text && (length % 2 || strspn(text, "0123456789abcdefABCDEF") != length))
		die_bad_value(reader, name);
	for (u32 i = 0; i < *size; i++)
		text[i] = strtoul((char[]){ text[2 * i], text[2 * i + 1], '\0' }, NULL, 16);
	return (u8 *)text;
}

/* They are written as a big-endian machine has them, with addresses apart. */
static struct bpf_insn *take_insns(struct reader *reader, const char *name, u32 *count)
{
	struct section code = {};
	struct bpf_insn *insns;
	char key[32];

	code.data = take_bytes(reader, name, count);
	if (*count % INSN_SIZE)
		die_bad_value(reader, name);
	*count /= INSN_SIZE;
	insns = keep(reader->reported, xcalloc(*count + 1, INSN_SIZE));
	for (u32 i = 0; i < *count; i++)
		insns[i] = object_insn(&(struct object){ .big_endian = true }, &code, i);
	for (u32 i = 0; i < *count; i++) {
		u64 address;

		if (insns[i].code != LD_IMM64)
			continue;
		snprintf(key, sizeof(key), "%s[%u]", name, i);
		address = take_number(reader, key, U64_MAX);
		insns[i].imm |= lower_32_bits(address);
		insns[i + 1].imm |= upper_32_bits(address);
	}
	return insns;
}

static void take_scalar(struct reader *reader, const char *name, const struct rejit_input *field,
			void *at)
{
	u64 largest = field->kind == REJIT_INPUT_FLAG ? 1 : GENMASK_ULL(8 * field->size - 1, 0);
	u64 number = take_number(reader, name, largest);

	if (field->size == sizeof(u64))
		*(u64 *)at = number;
	else if (field->size == sizeof(u32))
		*(u32 *)at = number;
	else if (field->size == sizeof(u16))
		*(u16 *)at = number;
	else
		*(u8 *)at = number;
}

static void take_record(struct reader *reader, const char *prefix, const struct rejit_input *field,
			void *record);

static void *take_records(struct reader *reader, const char *name, const struct rejit_input *field,
			  u32 *count)
{
	void *records;

	*count = take_number(reader, name, field->count == REJIT_OPTIONAL ? 1 : MAX_RECORDS);
	/* Zeros are not written, but no two records are all zeros. */
	if (*count > json_object_object_length(reader->inputs) + 1)
		die_bad_value(reader, name);
	records = *count ? keep(reader->reported, xcalloc(*count, field->size)) : NULL;
	for (u32 i = 0; i < *count; i++) {
		char *prefix = xasprintf("%s[%u].", name, i);

		take_record(reader, prefix, field->fields, records + i * field->size);
		free(prefix);
	}
	return records;
}

static void take_record(struct reader *reader, const char *prefix, const struct rejit_input *field,
			void *record)
{
	for (; field->name; field++) {
		char *name = xasprintf("%s%s", prefix, field->name);
		void **pointer = record + field->offset;
		u32 size, *count = field->count == REJIT_OPTIONAL ? &size : record + field->count;

		switch (field->kind) {
		case REJIT_INPUT_TEXT:
			*pointer = take_text(reader, name);
			break;
		case REJIT_INPUT_FROZEN:
			*pointer = take_bytes(reader, name, &size);
			if (*pointer && size != *count)
				die_bad_value(reader, name);
			break;
		case REJIT_INPUT_INSNS:
			*pointer = take_insns(reader, name, count);
			break;
		case REJIT_INPUT_RECORDS:
			*pointer = take_records(reader, name, field, count);
			break;
		default:
			take_scalar(reader, name, field, record + field->offset);
		}
		free(name);
	}
}

/* The compiler takes the arguments of a helper that it knows without counting them. */
static void check_arguments(struct reader *reader, const struct rejit_helper *helper)
{
	const struct rejit_known_helper *known;

	for (u32 i = 0; helper->intrinsic && (known = rejit_helper_at(i)); i++)
		if (known->helper.intrinsic == helper->intrinsic &&
		    known->helper.nr_args > helper->nr_args)
			die_bad_value(reader, "nr_args");
}

static void take_inputs(struct reader *reader)
{
	struct reported *reported = reader->reported;
	const struct rejit_packet_fields *packet_fields = &reported->source.packet_fields;
	u32 size;

	reported->target = take_text(reader, "target");
	if (!reported->target)
		die_bad_value(reader, "target");
	take_record(reader, "", rejit_options_fields, &reported->options);
	take_record(reader, "", rejit_source_fields, &reported->source);
	if (packet_fields->count > ARRAY_SIZE(packet_fields->offsets))
		die_bad_value(reader, "packet_fields.count");
	for (u32 i = 0; i < reported->source.nr_helpers; i++)
		check_arguments(reader, &reported->source.helpers[i]);
	reported->address = take_number(reader, "address", U64_MAX);
	reported->code_size = take_number(reader, "code_size", U32_MAX);
	reported->code = take_bytes(reader, "code", &size);
	if (reported->code && size != reported->code_size)
		die_bad_value(reader, "code");

	json_object_object_foreach(reader->inputs, name, value) {
		(void)value;
		complain("warning: %s has inputs that rejit %s does not know, such as \"%s\"",
			 reader->path, REJIT_VERSION, name);
		break;
	}
}

void reported_read(struct reported *reported, const char *path, json_object *program)
{
	struct reader reader = { reported, path, json_object_object_get(program, "inputs") };
	json_object *left_out = json_object_object_get(program, "left_out");

	*reported = (struct reported){
		.name = text_at(program, "name") ?: "",
		.version = text_at(program, "rejit"),
		.refusal = text_at(json_object_object_get(program, "refusal"), "reason"),
	};
	for (size_t i = 0; json_object_is_type(left_out, json_type_array) &&
			   i < json_object_array_length(left_out); i++)
		join(&reported->left_out,
		     json_object_get_string(json_object_array_get_idx(left_out, i)) ?: "");
	if (json_object_is_type(reader.inputs, json_type_object))
		take_inputs(&reader);
	else if (!reported->refusal)
		die_bad_value(&reader, "inputs");
}

void reported_free(struct reported *reported)
{
	while (reported->nr_blocks)
		free(reported->blocks[--reported->nr_blocks]);
	free(reported->blocks);
	free(reported->left_out);
}

/* The braces of "tcpdump -dd" hold numbers. A report may be pasted amid other text. */
bool is_report(const char *text)
{
	char quote;

	return (sscanf(text, " { %c", &quote) == 1 && quote == '"') ||
	       (strstr(text, "\"" REPORT_FORMAT "\"") && strchr(text, '{'));
}

/* Strings count too, which errs on the safe side. Those of a report hold few of these. */
static void check_size(const char *path, const char *text)
{
	u32 values = 0, objects = 0;

	for (char before = 0; *text; text++) {
		/* The bracket in the name of an input opens no array. */
		bool opens = *text == '{' || (*text == '[' && !isalpha((u8)before));

		objects += opens;
		values += opens || *text == ',';
		if (values > MAX_VALUES || objects > MAX_OBJECTS)
			die(EXIT_BAD_INPUT,
			    "%s is too large for a report: the limits are %u values and %u objects",
			    path, MAX_VALUES, MAX_OBJECTS);
		before = *text;
	}
}

static json_object *parse_json(const char *path, const char *text)
{
	json_tokener *tokener = allocated(json_tokener_new());
	const char *start = strchr(text, '{'), *rest;
	json_object *document;

	check_size(path, start);
	document = json_tokener_parse_ex(tokener, start, -1);
	if (json_tokener_get_error(tokener))
		die(EXIT_BAD_INPUT, "%s is truncated or damaged: %s", path,
		    json_tokener_error_desc(json_tokener_get_error(tokener)));
	rest = start + json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (is_report(rest))
		die(EXIT_BAD_INPUT, "%s holds more than one JSON document: give one at a time",
		    path);
	if (text + strspn(text, SPACES) != start || rest[strspn(rest, SPACES)])
		complain("warning: %s has text around its JSON, which is not read", path);
	return allocated(document);
}

json_object *report_parse(const char *path, const char *text, json_object **programs)
{
	json_object *report = parse_json(path, text);
	json_object *status = json_object_object_get(report, "status");
	int version = json_object_get_int(json_object_object_get(report, "version"));

	if (strcmp(text_at(report, "format") ?: "", REPORT_FORMAT))
		die(EXIT_BAD_INPUT, "%s is JSON, but not from \"rejit report\"", path);
	if (version > REPORT_VERSION)
		die(EXIT_BAD_INPUT, "%s is a report of version %d, which needs a newer rejit", path,
		    version);
	*programs = json_object_object_get(report, "programs");
	if (!json_object_is_type(*programs, json_type_array))
		die(EXIT_BAD_INPUT, "%s is damaged: it has no list of programs", path);
	for (size_t i = 0; i < json_object_array_length(*programs); i++) {
		json_object *program = json_object_array_get_idx(*programs, i);

		if (!json_object_is_type(program, json_type_object))
			die(EXIT_BAD_INPUT, "%s is damaged: program %zu is no object", path, i + 1);
		/* Each is read on its own, and so gets the module's version. */
		json_object_object_add(program, "rejit",
				       json_object_get(json_object_object_get(status, "version")));
	}
	return report;
}
