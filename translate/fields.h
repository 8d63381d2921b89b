/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler's inputs, member by member. The module writes them out by these tables,
 * and "rejit translate" reads them back, on a machine of any word size and byte order.
 */
#ifndef REJIT_FIELDS_H
#define REJIT_FIELDS_H

#include "translate/translate.h"

enum rejit_input_kind {
	REJIT_INPUT_NUMBER,
	REJIT_INPUT_FLAG,
	REJIT_INPUT_ADDRESS,
	REJIT_INPUT_SEED,
	REJIT_INPUT_KERNEL_CODE,	/* a word of it, which may hold part of an address */
	/* The rest are pointers. */
	REJIT_INPUT_TEXT,
	REJIT_INPUT_FROZEN,
	REJIT_INPUT_INSNS,
	REJIT_INPUT_RECORDS,
};

/* In place of &rejit_input.count: there is one element, unless the pointer is NULL. */
#define REJIT_OPTIONAL	U16_MAX

/**
 * struct rejit_input - one member of a structure
 * @name: as C names it; NULL ends a table
 * @kind: see &enum rejit_input_kind
 * @offset: where it is
 * @size: of the member or, of a pointer, of one element
 * @count: where a pointer's u32 count of elements is
 * @fields: the table of each of the records
 */
struct rejit_input {
	const char *name;
	enum rejit_input_kind kind;
	u16 offset;
	u16 size;
	u16 count;
	const struct rejit_input *fields;
};

extern const struct rejit_input rejit_source_fields[];
extern const struct rejit_input rejit_options_fields[];

#endif /* REJIT_FIELDS_H */
