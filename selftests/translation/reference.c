// SPDX-License-Identifier: GPL-2.0
/*
 * The model's interpreter as the oracle for the running kernel. The model's helpers answer as
 * the kernel's do, but for bpf_csum_diff(). Which form of a sum that returns depends on the
 * kernel's release and machine, so the kernel is asked for each.
 */
#include "model/model.h"
#include "translation/loaded.h"

#define MAX_SUMMED	60

/* The memory of the program that asks. */
struct sum_request {
	u32 from_size, to_size, seed, padding;
	u8 from[MAX_SUMMED + 4], to[MAX_SUMMED + 4];
};

static struct linked linked;
static int sum_error;

static void emit_buffer(struct test_case *c, u8 reg, s32 bytes, s16 size)
{
	emit_map_value(c, reg, MAP_MEMORY, bytes);
	EMIT(c, BPF_LDX_MEM(BPF_W, reg + 1, BPF_REG_6, size),
	     BPF_ALU64_IMM(BPF_AND, reg + 1, MAX_SUMMED));
}

#define AT(field)	offsetof(struct sum_request, field)

static void build_summer(struct test_case *c)
{
	case_init(c, 0, 0);
	c->kind = CASE_XDP;
	c->memory_size = sizeof(struct sum_request);
	emit_map_value(c, BPF_REG_6, MAP_MEMORY, 0);
	emit_buffer(c, BPF_REG_1, AT(from), AT(from_size));
	emit_buffer(c, BPF_REG_3, AT(to), AT(to_size));
	EMIT(c, BPF_LDX_MEM(BPF_W, BPF_REG_5, BPF_REG_6, AT(seed)), CALL_HELPER(HELPER_CSUM_DIFF),
	     BPF_EXIT_INSN());
}

helper_fn __wrap_mock_sum;

u64 __wrap_mock_sum(u64 from, u64 from_size, u64 to, u64 to_size, u64 seed)
{
	struct sum_request request = { from_size, to_size, seed };
	static struct instance summer;
	static struct test_case c;
	static struct state state;

	if (!c.nr_insns) {
		build_summer(&c);
		state_init(&state, &c, 0);
		sum_error = case_load(&summer, &c);
	}
	if (from_size > MAX_SUMMED || to_size > MAX_SUMMED)
		sum_error = -E2BIG;
	if (sum_error)
		return 0;
	memcpy(request.from, pointer_to(from), from_size);
	memcpy(request.to, pointer_to(to), to_size);
	memcpy(state.memory, &request, sizeof(request));
	sum_error = case_run(&summer, &c, &state);
	return state.result;
}

void reference_load(const struct test_case *c)
{
	static struct world only;

	world = &only;
	case_link(&linked, c);
	for (struct bpf_insn *insn = linked.insns; insn < &linked.insns[c->nr_insns]; insn++) {
		if (insn->code == (BPF_JMP | BPF_CALL) && !insn->src_reg &&
		    insn->imm == HELPER_CSUM_DIFF)
			insn->imm = HELPER_SUM;
	}
}

int reference_run(const struct test_case *c, struct state *state)
{
	u64 result = 0;

	world_enter(c, state);
	for (u32 i = 0; i < c->nr_calls; i++) {
		if (!interpret(&linked.source, 0, &result))
			return -EINVAL;
	}
	world_leave(c);
	state_copy(state, &world->state, c);
	state->result = (u32)result;

	/* The kernel shows neither of these. */
	state->trace = 0;
	for (u32 key = 0; key < TABLE_ENTRIES; key++) {
		if (!(state->tables[MAP_HASH].present & BIT(key)))
			memset(state->tables[MAP_HASH].values[key], 0, TABLE_STRIDE);
	}
	return sum_error;
}

/* No translated code runs in this model, so it needs to know nothing of the machine. */
u64 host_return(u64 value) { return value; }
void host_describe(struct rejit_layout *layout) { }
unsigned long host_percpu_offset(void) { return 0; }
unsigned long host_task(void) { return 0; }
u32 host_cpu(void) { return 0; }
