// SPDX-License-Identifier: GPL-2.0
/*
 * Finds members of the compiler's inputs that translate/fields.c has no row for, and that
 * a report would therefore lose. Every byte of each structure must be padding or in a row.
 */
#include "translate/fields.h"

/* Sets the bytes of a @type that are not padding. GCC 12 errs after an array of over 64 bytes. */
#define MEMBERS_OF(type) ({						\
	static type members;						\
									\
	memset(&members, 0xff, sizeof(members));			\
	__builtin_clear_padding(&members);				\
	&members;							\
})

static int nr_faults;

static void strike_off(u8 *members, const struct rejit_input *row)
{
	bool is_pointer = row->kind >= REJIT_INPUT_TEXT;

	memset(members + row->offset, 0, is_pointer ? sizeof(void *) : row->size);
	if (is_pointer && row->count != REJIT_OPTIONAL && row->kind != REJIT_INPUT_FROZEN)
		memset(members + row->count, 0, sizeof(u32));
}

static void check(const char *name, const struct rejit_input *table, void *members, size_t size)
{
	for (const struct rejit_input *row = table; row->name; row++) {
		strike_off(members, row);
		if (row->kind < REJIT_INPUT_TEXT && row->size > sizeof(u64)) {
			printf("%s: %s needs a row for each of its parts\n", name, row->name);
			nr_faults++;
		}
	}
	for (size_t at = 0; at < size; at++) {
		if (((u8 *)members)[at]) {
			printf("%s: translate/fields.c has no row for offset %zu\n", name, at);
			nr_faults++;
			return;
		}
	}
}

/* The tables that have been checked. */
static const struct rejit_input *known[32];
static size_t nr_known;

static const struct rejit_input *table_of(const char *name)
{
	const struct rejit_input *row = rejit_source_fields;

	while (strcmp(row->name, name))
		row++;
	return known[nr_known++] = row->fields;
}

static void check_known(const struct rejit_input *row)
{
	for (; row->name; row++) {
		size_t i = 0;

		while (i < nr_known && known[i] != row->fields)
			i++;
		if (row->fields && i == nr_known) {
			printf("%s: add the type of its records to %s\n", row->name, __FILE__);
			nr_faults++;
		}
	}
}

#define CHECK(type, table)	check(#type, table, MEMBERS_OF(type), sizeof(type))

int main(void)
{
	struct rejit_options *options = MEMBERS_OF(struct rejit_options);

	CHECK(struct rejit_source, rejit_source_fields);
	CHECK(struct rejit_subprog, table_of("subprogs"));
	CHECK(struct rejit_helper, table_of("helpers"));
	CHECK(struct rejit_map, table_of("maps"));
	CHECK(struct rejit_entry_check, table_of("guards"));
	CHECK(struct rejit_hop, table_of("hops"));
	check_known(rejit_source_fields);
	for (size_t i = 0; i < nr_known; i++)
		check_known(known[i]);

	/* These belong to whoever runs the compiler. */
	options->target = NULL;
	options->skip = NULL;
	options->unbounded = false;
	options->max_memory = 0;
	options->place = NULL;
	options->locate = NULL;
	options->dump = NULL;
	options->print = NULL;
	options->data = NULL;
	check("struct rejit_options", rejit_options_fields, options, sizeof(*options));
	return nr_faults != 0;
}
