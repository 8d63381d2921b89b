// SPDX-License-Identifier: GPL-2.0
/*
 * Read-only tables, which follow the code in the image. That memory is executable, so a
 * program's author must not be able to choose their words: each is small, or hidden by a secret.
 */
#include "translate/ir/ir.h"

/* Number @index of a series that follows from &rejit_source.secret. */
u32 ir_secret(const struct ir_function *f, u32 index)
{
	u32 x = f->c->source->secret + (index + 1) * 0x9e3779b9;

	x = (x ^ x >> 16) * 0x85ebca6b;
	x = (x ^ x >> 13) * 0xc2b2ae35;
	return x ^ x >> 16;
}

static const struct rejit_table *find_or_add(struct rejit_compiler *c, const u32 *words, u32 count)
{
	struct rejit_table **link = &c->tables, *table;
	size_t size = count * sizeof(*words);

	for (; *link && rejit_work(c, 1); link = &(*link)->next)
		if ((*link)->count == count && !memcmp((*link)->words, words, size))
			return *link;
	table = c->error ? NULL : rejit_alloc(c, REJIT_POOL_PROGRAM, 1, sizeof(*table) + size);
	if (!table)
		return NULL;
	table->offset = c->tables_size;
	table->count = count;
	memcpy(table->words, words, size);
	c->tables_size += size;
	c->expansions += size;
	*link = table;
	return table;
}

/* The address of a table with these words. Equal tables are kept once. */
struct ir_node *ir_table(struct ir_function *f, const u32 *words, u32 count)
{
	const struct rejit_table *table = find_or_add(f->c, words, count);
	struct ir_node *n = ir_node(f, IR_TABLE, f->word, 0, NULL);

	if (table) {
		n->imm = table->offset;
		ir_deduce(f, n);
	}
	return n;
}
