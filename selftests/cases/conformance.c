// SPDX-License-Identifier: GPL-2.0
/*
 * The vectors of the bpf_conformance suite, read from $CONFORMANCE_DIR/vectors.tsv.
 * A line has a name, memory in hex or "-", R0 in hex, and a little-endian program
 * in hex. Each runs as a subprogram, with the memory in R1 and its size in R2.
 */
#include <ctype.h>
#include <limits.h>

#include "cases/suite.h"

#define MAX_VECTORS	1024
#define INPUT		8

struct bytes {
	u8 *data;
	size_t size;
};

static struct vector {
	char *name;
	struct bytes memory, program;
	u64 answer;
} vectors[MAX_VECTORS];

static u32 nr_vectors;

/* Decodes in place. */
static bool parse_hex(char *text, struct bytes *bytes)
{
	*bytes = (struct bytes){ (u8 *)text };
	if (!strcmp(text, "-"))
		return true;
	for (; isxdigit(text[0]) && isxdigit(text[1]); text += 2)
		bytes->data[bytes->size++] = strtoul((char[]){ text[0], text[1], 0 }, NULL, 16);
	return !*text;
}

static bool parse_vector(const char *line, struct vector *vector)
{
	char *memory, *program;

	return sscanf(line, "%ms %ms %llx %ms", &vector->name, &memory, &vector->answer,
		      &program) == 4 &&
	       parse_hex(memory, &vector->memory) && parse_hex(program, &vector->program) &&
	       vector->memory.size <= CASE_MAX_MEMORY - INPUT &&
	       vector->program.size % 8 == 0 && vector->program.size / 8 < BPF_MAXINSNS;
}

const char *conformance_load(void)
{
	const char *folder = getenv("CONFORMANCE_DIR");
	char path[PATH_MAX], *line = NULL;
	u32 line_number = 0;
	size_t size = 0;
	FILE *file;

	if (!folder || !*folder)
		return "CONFORMANCE_DIR is not set";
	snprintf(path, sizeof(path), "%s/vectors.tsv", folder);
	file = fopen(path, "r");
	if (!file) {
		test_log("%s: %s", path, strerror(errno));
		return NULL;
	}
	while (getline(&line, &size, file) > 0) {
		line_number++;
		if (!line[strspn(line, " \t\r\n")])
			continue;
		if (nr_vectors == MAX_VECTORS || !parse_vector(line, &vectors[nr_vectors++])) {
			/* A suite without cases fails. */
			test_log("%s:%u: not a vector, or one too many", path, line_number);
			nr_vectors = 0;
			break;
		}
	}
	free(line);
	fclose(file);
	return NULL;
}

static void load_memory(const struct test_case *c, u32 run, u64 *memory)
{
	const struct bytes *input = &vectors[c->arg].memory;

	memcpy((u8 *)memory + INPUT, input->data, input->size);
}

static bool depends_on_byte_order(u8 code)
{
	return BPF_CLASS(code) == BPF_LDX || BPF_CLASS(code) == BPF_STX ||
	       (BPF_CLASS(code) == BPF_ALU && BPF_OP(code) == BPF_END);
}

static u32 count_vectors(void)
{
	return nr_vectors;
}

static bool build_vector(struct test_case *c, u32 number)
{
	const struct vector *vector = &vectors[number];
	const u8 *at = vector->program.data, *end = at + vector->program.size;
	u32 call;

	name_case(c, "%s", vector->name);
	c->memory_size = round_up(INPUT + vector->memory.size + 1, 8);
	c->prepare = load_memory;
	c->arg = number;
	c->has_answer = true;
	c->answer = vector->answer;
	c->min_stack = MAX_BPF_STACK;

	emit_map_value(c, BPF_REG_1, MAP_MEMORY, INPUT);
	EMIT(c, BPF_MOV64_IMM(BPF_REG_2, vector->memory.size));
	call = emit_jump(c, CALL_SUBPROG);
	emit_exit(c, BPF_REG_0);
	land(c, call);
	for (; at < end; at += 8) {
		EMIT(c, BPF_RAW_INSN(at[0], at[1] & 15, at[1] >> 4, at[2] | at[3] << 8,
				     at[4] | at[5] << 8 | at[6] << 16 | (u32)at[7] << 24));
		if (CASE_BIG_ENDIAN && depends_on_byte_order(at[0]))
			c->has_answer = false;
	}
	return true;
}

const struct suite conformance_suite = { "conformance", count_vectors, build_vector };
