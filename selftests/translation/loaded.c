// SPDX-License-Identifier: GPL-2.0
/* Load a case with bpf(), and carry its state into the kernel and out again. */
#include <sched.h>

#include "translation/loaded.h"

static const char * const map_names[] = {
	[MAP_ARRAY] = "array", [MAP_PERCPU] = "percpu", [MAP_HASH] = "hash",
	[MAP_MEMORY] = "memory", [MAP_FROZEN] = "frozen",
};

/* Returns the descriptor. A map is made when the program first names it. */
static int map_fd(struct instance *instance, const struct test_case *c, enum case_map map)
{
	static const enum bpf_map_type table_types[NR_TABLES] = {
		BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PERCPU_ARRAY, BPF_MAP_TYPE_HASH,
	};
	const struct private_map *made = instance_map(instance, map_names[map]);
	struct bpf_map_info shape = {
		.type = map < NR_TABLES ? table_types[map] : BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(u32),
		.value_size = map == MAP_MEMORY ? c->memory_size : TABLE_VALUE_SIZE,
		.max_entries = map < NR_TABLES ? TABLE_ENTRIES : 1,
	};
	static struct state input;
	int fd;

	if (made)
		return made->fd;
	if (map != MAP_FROZEN)
		return instance_create_map(instance, map_names[map], &shape);

	shape.value_size = sizeof(input.frozen);
	shape.map_flags = BPF_F_RDONLY_PROG;
	fd = instance_create_map(instance, map_names[map], &shape);
	if (fd < 0)
		return fd;
	state_init(&input, c, 0);
	return bpf_map_update_elem(fd, &(u32){ 0 }, input.frozen, BPF_ANY) ?:
	       bpf_map_freeze(fd) ?: fd;
}

static int load_filter(struct instance *instance, const struct test_case *c)
{
	struct sock_filter filter[CASE_MAX_FILTER];
	u32 i;

	for (i = 0; i < c->nr_filter; i++) {
		bool cut = i < c->nr_spans && c->spans[i].start == c->spans[i].end;

		filter[i] = cut ? (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, 0) : c->filter[i];
	}
	return instance_load_filter(instance, &(struct sock_fprog){ c->nr_filter, filter });
}

int case_load(struct instance *instance, const struct test_case *c)
{
	static const enum bpf_func_id helper_ids[] = {
		[HELPER_LOOKUP]		= BPF_FUNC_map_lookup_elem,
		[HELPER_UPDATE]		= BPF_FUNC_map_update_elem,
		[HELPER_DELETE]		= BPF_FUNC_map_delete_elem,
		[HELPER_SKB_LOAD_BYTES]	= BPF_FUNC_skb_load_bytes,
		[HELPER_XDP_LOAD_BYTES]	= BPF_FUNC_xdp_load_bytes,
		[HELPER_CSUM_DIFF]	= BPF_FUNC_csum_diff,
	};
	static struct bpf_insn insns[REJIT_MAX_INSNS];
	enum bpf_prog_type type = c->kind == CASE_XDP ? BPF_PROG_TYPE_XDP : BPF_PROG_TYPE_SCHED_CLS;
	struct bpf_insn *insn;

	if (c->kind == CASE_CLASSIC)
		return load_filter(instance, c);
	memcpy(insns, c->insns, c->nr_insns * sizeof(*insns));
	for (insn = insns; insn < &insns[c->nr_insns]; insn++) {
		if (BPF_CLASS(insn->code) == BPF_LDX) {
			insn->imm = 0;
		} else if (insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg) {
			insn->imm = helper_ids[(u32)insn->imm % ARRAY_SIZE(helper_ids)];
		} else if (insn->code == LD_IMM64 && insn->src_reg) {
			insn->src_reg += BPF_PSEUDO_MAP_FD - BPF_PSEUDO_MAP_IDX;
			insn->imm = map_fd(instance, c, insn->imm);
			if (insn->imm < 0)
				return insn->imm;
		}
	}
	return instance_adopt(instance, prog_load(type, insns, c->nr_insns));
}

/* Here and below, @map is NULL if the program does not use it. */
static int table_write(const struct private_map *map, const struct table *table)
{
	int err = 0;

	for (u32 key = 0; map && key < TABLE_ENTRIES && !err; key++) {
		if (table->present & BIT(key))
			err = map_set(map, &key, table->values[key], TABLE_VALUE_SIZE);
		else
			bpf_map_delete_elem(map->fd, &key);
	}
	return err;
}

static void table_read(const struct private_map *map, struct table *table, u32 cpu)
{
	u8 values[map ? map_value_size(map) : 1];

	for (u32 key = 0; map && key < TABLE_ENTRIES; key++) {
		memset(table->values[key], 0, TABLE_STRIDE);
		table->present &= ~BIT(key);
		if (bpf_map_lookup_elem(map->fd, &key, values))
			continue;
		memcpy(table->values[key], &values[cpu * TABLE_STRIDE], TABLE_VALUE_SIZE);
		table->present |= BIT(key);
	}
}

int case_run(const struct instance *instance, const struct test_case *c, struct state *state)
{
	const struct private_map *memory = instance_map(instance, map_names[MAP_MEMORY]);
	u8 *frame = &state->packet[state->skew];
	struct test_run run = {
		frame, state->packet_size, .paged = state->packet_size - state->linear_size,
		.repeat = c->nr_calls, .out = frame, .out_size = CASE_MAX_PACKET,
	};
	u32 key = 0, map;
	int err = memory ? bpf_map_update_elem(memory->fd, &key, state->memory, BPF_ANY) : 0;

	for (map = 0; map < NR_TABLES && !err; map++)
		err = table_write(instance_map(instance, map_names[map]), &state->tables[map]);
	err = err ?: test_run(instance_subject(instance), &run);
	state->packet_size = run.out_size;
	state->result = run.verdict;
	for (map = 0; map < NR_TABLES; map++)
		table_read(instance_map(instance, map_names[map]), &state->tables[map],
			   map == MAP_PERCPU ? sched_getcpu() : 0);
	return err || !memory ? err : bpf_map_lookup_elem(memory->fd, &key, state->memory);
}
