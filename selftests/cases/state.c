// SPDX-License-Identifier: GPL-2.0
/* Make a case's inputs, and compare what two engines made of them. */
#include "cases/case.h"

#define MIN_PACKET	14	/* BPF_PROG_TEST_RUN wants an Ethernet header */
#define OPERAND_WORDS	64	/* beyond these, plain noise is enough */

size_t state_size(const struct test_case *c)
{
	return offsetof(struct state, memory) + c->memory_size;
}

static void init_packet(struct state *state, u64 *random)
{
	u64 word;
	u32 i;

	state->packet_size = CASE_MAX_PACKET;
	if (!random_below(random, 3))
		state->packet_size -= random_below(random, CASE_MAX_PACKET - MIN_PACKET + 1);
	state->linear_size = state->packet_size;
	if (!random_below(random, 3))
		state->linear_size -= random_below(random, state->packet_size - MIN_PACKET + 1);
	state->skew = random_below(random, 8);
	for (i = 0; i < sizeof(state->packet); i += sizeof(word)) {
		word = random_operand(random);
		memcpy(&state->packet[i], &word, sizeof(word));
	}
}

static void init_table(struct table *table, enum case_map map, u64 *random)
{
	u32 key, i;

	table->present = BIT(TABLE_ENTRIES) - 1;
	if (map == MAP_HASH)
		table->present &= random_next(random);
	for (key = 0; key < TABLE_ENTRIES; key++) {
		u64 *value = table->values[key];

		if (!(table->present & BIT(key)))
			continue;
		for (i = 0; i < TABLE_STRIDE / 8; i++)
			value[i] = random_operand(random);
		memset((u8 *)value + TABLE_VALUE_SIZE, 0, TABLE_STRIDE - TABLE_VALUE_SIZE);
	}
}

void state_init(struct state *state, const struct test_case *c, u32 run)
{
	u64 random = ~c->seed;
	u32 i;

	memset(state, 0, offsetof(struct state, memory));
	for (i = 0; i < ARRAY_SIZE(state->frozen); i++)
		state->frozen[i] = random_operand(&random);

	random = random_next(&random) + run;
	init_packet(state, &random);
	for (i = 0; i < NR_TABLES; i++)
		init_table(&state->tables[i], i, &random);
	for (i = 0; i < c->memory_size / 8; i++)
		state->memory[i] = i < OPERAND_WORDS ? random_operand(&random) :
						       random_next(&random);
	if (c->prepare)
		c->prepare(c, run, state->memory);
}

void state_copy(struct state *to, const struct state *from, const struct test_case *c)
{
	memcpy(to, from, state_size(c));
}

#define PART(member)	{ #member, offsetof(struct state, member) }

/* If so, @why names the first word that differs. */
bool state_differs(const struct state *got, const struct state *want, const struct test_case *c,
		   char *why, size_t size)
{
	static const struct {
		const char *name;
		size_t offset;
	} parts[] = {
		PART(memory), PART(packet), PART(packet_size), PART(frozen), PART(tables[MAP_HASH]),
		PART(tables[MAP_PERCPU]), PART(tables[MAP_ARRAY]), PART(trace), PART(result),
	};
	const u64 *a = (const u64 *)got, *b = (const u64 *)want;
	size_t word = 0, part = 0;

	if (!memcmp(got, want, state_size(c)))
		return false;
	while (a[word] == b[word])
		word++;
	while (parts[part].offset > word * 8)
		part++;
	snprintf(why, size, "%s+%zu is %#llx, not %#llx", parts[part].name,
		 word * 8 - parts[part].offset, a[word], b[word]);
	return true;
}
