// SPDX-License-Identifier: GPL-2.0
/* Load a case with bpf(), and carry its state into the kernel and out again. */
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>
#include <bpf/libbpf.h>

#include "translation/loaded.h"

static bool names_map(const struct bpf_insn *insn)
{
	return insn->code == LD_IMM64 && insn->src_reg;
}

static int map_create(const struct test_case *c, enum case_map map, const struct state *input)
{
	static const enum bpf_map_type table_types[NR_TABLES] = {
		BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PERCPU_ARRAY, BPF_MAP_TYPE_HASH,
	};
	LIBBPF_OPTS(bpf_map_create_opts, read_only, .map_flags = BPF_F_RDONLY_PROG);
	u32 key = 0;
	int fd;

	if (map < NR_TABLES)
		return bpf_map_create(table_types[map], NULL, sizeof(key), TABLE_VALUE_SIZE,
				      TABLE_ENTRIES, NULL);
	if (map == MAP_MEMORY)
		return bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(key), c->memory_size, 1,
				      NULL);
	fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(key), TABLE_STRIDE, 1, &read_only);
	if (fd < 0)
		return fd;
	return bpf_map_update_elem(fd, &key, input->frozen, BPF_ANY) ?: bpf_map_freeze(fd) ?: fd;
}

int maps_create(struct maps *maps, const struct test_case *c, const struct state *input)
{
	const struct bpf_insn *insn;

	memset(maps, -1, sizeof(*maps));
	for (insn = c->insns; insn < &c->insns[c->nr_insns]; insn++) {
		if (!names_map(insn) || maps->fds[insn->imm] >= 0)
			continue;
		maps->fds[insn->imm] = map_create(c, insn->imm, input);
		if (maps->fds[insn->imm] < 0)
			return maps->fds[insn->imm];
	}
	return 0;
}

void maps_close(const struct maps *maps)
{
	u32 map;

	for (map = 0; map < ARRAY_SIZE(maps->fds); map++)
		if (maps->fds[map] >= 0)
			close(maps->fds[map]);
}

static int attach_filter(const struct test_case *c)
{
	struct sock_filter filter[CASE_MAX_FILTER];
	struct sock_fprog program = { c->nr_filter, filter };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0), err;
	u32 i;

	if (fd < 0)
		return -errno;
	for (i = 0; i < c->nr_filter; i++) {
		bool cut = i < c->nr_spans && c->spans[i].start == c->spans[i].end;

		filter[i] = cut ? (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, 0) : c->filter[i];
	}
	if (!setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

int case_load(const struct test_case *c, const struct maps *maps)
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
	struct bpf_insn *insn;

	if (c->kind == CASE_CLASSIC)
		return attach_filter(c);
	memcpy(insns, c->insns, c->nr_insns * sizeof(*insns));
	for (insn = insns; insn < &insns[c->nr_insns]; insn++) {
		if (BPF_CLASS(insn->code) == BPF_LDX) {
			insn->imm = 0;
		} else if (insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg) {
			insn->imm = helper_ids[(u32)insn->imm % ARRAY_SIZE(helper_ids)];
		} else if (names_map(insn)) {
			insn->src_reg += BPF_PSEUDO_MAP_FD - BPF_PSEUDO_MAP_IDX;
			insn->imm = maps->fds[insn->imm];
		}
	}
	return prog_load(c->kind == CASE_XDP ? BPF_PROG_TYPE_XDP : BPF_PROG_TYPE_SCHED_CLS, insns,
			 c->nr_insns);
}

static int table_write(int fd, const struct table *table, u64 (*values)[TABLE_STRIDE / 8],
		       u32 nr_copies)
{
	u32 key, i;
	int err = 0;

	for (key = 0; key < TABLE_ENTRIES && !err; key++) {
		for (i = 0; i < nr_copies; i++)
			memcpy(values[i], table->values[key], TABLE_STRIDE);
		if (table->present & BIT(key))
			err = bpf_map_update_elem(fd, &key, values, BPF_ANY);
		else
			bpf_map_delete_elem(fd, &key);
	}
	return err;
}

static void table_read(int fd, struct table *table, u64 (*values)[TABLE_STRIDE / 8], u32 copy)
{
	u32 key;

	*table = (struct table){};
	for (key = 0; key < TABLE_ENTRIES; key++) {
		if (bpf_map_lookup_elem(fd, &key, values))
			continue;
		memcpy(table->values[key], values[copy], TABLE_VALUE_SIZE);
		table->present |= BIT(key);
	}
}

static int run_filter(int fd, struct state *state)
{
	struct rejit_run run = {
		.subject = prog_subject(fd),
		.data = (unsigned long)&state->packet[state->skew],
		.size = state->packet_size,
		.paged = state->packet_size - state->linear_size,
	};
	int err = rejit_ioctl(REJIT_IOC_RUN, &run);

	state->result = run.verdict;
	return err;
}

static int run_program(int fd, u32 nr_calls, struct state *state)
{
	u8 *data = &state->packet[state->skew];

	LIBBPF_OPTS(bpf_test_run_opts, opts, .repeat = nr_calls,
		    .data_in = data, .data_size_in = state->packet_size,
		    .data_out = data, .data_size_out = CASE_MAX_PACKET);
	int err;

	/* The kernel would not run tc on a frame that claims to be IP and is too short for it. */
	data[12] |= 0x10;
	err = bpf_prog_test_run_opts(fd, &opts);
	state->packet_size = opts.data_size_out;
	state->result = opts.retval;
	return err;
}

int case_run(const struct test_case *c, int fd, const struct maps *maps, struct state *state)
{
	u32 nr_cpus = libbpf_num_possible_cpus(), key = 0, map;
	u64 values[nr_cpus][TABLE_STRIDE / 8];
	int memory = maps->fds[MAP_MEMORY], err;

	if (c->kind == CASE_CLASSIC)
		return run_filter(fd, state);

	err = bpf_map_update_elem(memory, &key, state->memory, BPF_ANY);
	for (map = 0; map < NR_TABLES && !err; map++)
		if (maps->fds[map] >= 0)
			err = table_write(maps->fds[map], &state->tables[map], values, nr_cpus);
	err = err ?: run_program(fd, c->nr_calls, state);
	err = err ?: bpf_map_lookup_elem(memory, &key, state->memory);
	for (map = 0; map < NR_TABLES; map++)
		if (maps->fds[map] >= 0)
			table_read(maps->fds[map], &state->tables[map], values,
				   map == MAP_PERCPU ? sched_getcpu() : 0);
	return err;
}
