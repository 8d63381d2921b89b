// SPDX-License-Identifier: GPL-2.0
/* The meaning of translate/source.h, written to be plainly right and sharing no code with it. */
#include "model/model.h"

#define MAX_FRAMES	8
#define ARGUMENTS	GENMASK_ULL(BPF_REG_5, BPF_REG_1)

struct frame {
	u64 reg[REJIT_NR_BPF_REGS];
	u32 defined;
	u32 pc;
	u64 stack[MAX_BPF_STACK / 8];
};

static struct machine {
	const struct rejit_source *source;
	struct frame *frame;
	u32 tail_calls;
	u8 garbage;
	bool undefined;
	bool done;
	struct frame frames[MAX_FRAMES];
} m;

static u64 get(u8 reg)
{
	m.undefined |= !(m.frame->defined & BIT(reg));
	return m.frame->reg[reg];
}

static void set(u8 reg, u64 value)
{
	m.frame->defined |= BIT(reg);
	m.frame->reg[reg] = value;
}

static u64 source_operand(const struct bpf_insn *insn)
{
	return BPF_SRC(insn->code) == BPF_X ? get(insn->src_reg) : (u64)(s64)insn->imm;
}

static u64 truncate_to(u64 value, u32 bits)
{
	return value & (U64_MAX >> (64 - bits));
}

static s64 signed_in(u64 value, u32 bits)
{
	return sign_extend64(value, bits - 1);
}

static u64 divide(u64 a, u64 b, u32 bits, bool is_signed, bool remainder)
{
	bool a_negative = is_signed && signed_in(a, bits) < 0;
	bool b_negative = is_signed && signed_in(b, bits) < 0;
	u64 x = truncate_to(a_negative ? -a : a, bits), y = truncate_to(b_negative ? -b : b, bits);
	u64 quotient = y ? div64_u64(x, y) : 0;

	if (remainder)
		return a_negative ? quotient * y - x : x - quotient * y;
	return a_negative != b_negative ? -quotient : quotient;
}

static u64 binary(u8 op, u64 a, u64 b, u32 bits, bool is_signed)
{
	switch (op) {
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_OR:
		return a | b;
	case BPF_AND:
		return a & b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << (b & (bits - 1));
	case BPF_RSH:
		return truncate_to(a, bits) >> (b & (bits - 1));
	case BPF_ARSH:
		return signed_in(a, bits) >> (b & (bits - 1));
	case BPF_NEG:
		return -a;
	default:
		return divide(a, b, bits, is_signed, op == BPF_MOD);
	}
}

static void run_alu(const struct bpf_insn *insn)
{
	u32 bits = BPF_CLASS(insn->code) == BPF_ALU64 ? 64 : 32;
	u8 op = BPF_OP(insn->code);
	u64 value;

	if (op == BPF_END) {
		value = get(insn->dst_reg);
		if (bits == 64 || (BPF_SRC(insn->code) == BPF_TO_BE) != CASE_BIG_ENDIAN)
			value = swab64(value) >> (64 - insn->imm);
		bits = insn->imm;
	} else if (op != BPF_MOV) {
		value = binary(op, get(insn->dst_reg), source_operand(insn), bits, insn->off);
	} else if (insn->off == REJIT_MOV_PERCPU) {
		value = get(insn->src_reg) + host_percpu_offset();
	} else {
		value = signed_in(source_operand(insn), insn->off ?: 64);
	}
	set(insn->dst_reg, truncate_to(value, bits));
}

static bool holds(u8 op, u64 a, u64 b, u32 bits)
{
	bool is_signed = op == BPF_JSGT || op == BPF_JSGE || op == BPF_JSLT || op == BPF_JSLE;
	u64 bias = is_signed ? BIT_ULL(bits - 1) : 0;

	a = truncate_to(a, bits) ^ bias;
	b = truncate_to(b, bits) ^ bias;
	switch (op) {
	case BPF_JEQ:
		return a == b;
	case BPF_JNE:
		return a != b;
	case BPF_JSET:
		return a & b;
	case BPF_JGT:
	case BPF_JSGT:
		return a > b;
	case BPF_JGE:
	case BPF_JSGE:
		return a >= b;
	case BPF_JLT:
	case BPF_JSLT:
		return a < b;
	default:
		return a <= b;
	}
}

static void *low_bytes(u64 *value, u32 size)
{
	return (u8 *)value + (CASE_BIG_ENDIAN ? 8 - size : 0);
}

static u64 load(u64 address, u32 size)
{
	u64 value = 0;

	if (!m.undefined)
		memcpy(low_bytes(&value, size), pointer_to(address), size);
	return value;
}

static void store(u64 address, u32 size, u64 value)
{
	if (!m.undefined)
		memcpy(pointer_to(address), low_bytes(&value, size), size);
}

static void run_atomic(const struct bpf_insn *insn, u32 size)
{
	u64 address, operand = get(insn->src_reg), old;

	if (insn->imm == BPF_LOAD_ACQ) {
		set(insn->dst_reg, load(operand + insn->off, size));
		return;
	}
	address = get(insn->dst_reg) + insn->off;
	old = load(address, size);
	if (insn->imm == BPF_CMPXCHG) {
		if (old == truncate_to(get(BPF_REG_0), 8 * size))
			store(address, size, operand);
		set(BPF_REG_0, old);
		return;
	}
	if (insn->imm != BPF_XCHG && insn->imm != BPF_STORE_REL)
		operand = binary(insn->imm & ~BPF_FETCH, old, operand, 64, false);
	store(address, size, operand);
	if (insn->imm & BPF_FETCH)
		set(insn->src_reg, old);
}

static void run_memory(const struct bpf_insn *insn)
{
	u32 size = size_bytes(insn->code);
	u64 value;

	if (insn->code == REJIT_NOSPEC)
		return;
	if (BPF_CLASS(insn->code) == BPF_LDX) {
		value = load(get(insn->src_reg) + insn->off, size);
		set(insn->dst_reg,
		    BPF_MODE(insn->code) == BPF_MEMSX ? signed_in(value, 8 * size) : value);
	} else if (BPF_MODE(insn->code) == BPF_ATOMIC) {
		run_atomic(insn, size);
	} else {
		store(get(insn->dst_reg) + insn->off, size,
		      BPF_CLASS(insn->code) == BPF_ST ? (u64)(s64)insn->imm : get(insn->src_reg));
	}
}

static void enter(struct frame *frame, u32 pc)
{
	m.frame = frame;
	frame->pc = pc;
	memset(frame->stack, m.garbage, sizeof(frame->stack));
	set(BPF_REG_10, address_of(frame->stack) + sizeof(frame->stack));
}

static void enter_main(void)
{
	m.frames[0].defined = 0;
	enter(m.frames, 0);
	set(BPF_REG_1, address_of(&world->context));
}

static void leave(u64 result)
{
	m.done = m.frame == m.frames;
	if (!m.done)
		m.frame--;
	m.frame->defined &= ~ARGUMENTS;
	set(BPF_REG_0, result);
}

static void throw(u64 result)
{
	m.frame = m.frames;
	leave(result);
}

static void call_subprog(const struct bpf_insn *insn)
{
	struct frame *caller = m.frame, *callee = caller + 1;

	if (callee == &m.frames[MAX_FRAMES]) {
		m.undefined = true;
		return;
	}
	memcpy(callee->reg, caller->reg, sizeof(callee->reg));
	callee->defined = caller->defined & ARGUMENTS;
	caller->defined &= ~BIT(REJIT_REG_AX);
	enter(callee, caller->pc + insn->imm);
}

static u64 narrow(u64 value, enum rejit_width width)
{
	switch (width) {
	case REJIT_U32:
		return (u32)value;
	case REJIT_S32:
		return (s32)value;
	case REJIT_POINTER:
		return (unsigned long)value;
	default:
		return value;
	}
}

static void call_helper(const struct mock_helper *mock)
{
	const struct rejit_helper *helper = &mock->described;
	u64 a[REJIT_MAX_ARGS] = {};
	u32 i;

	if (helper->linkage == REJIT_LINK_AX) {
		set(REJIT_REG_AX, mock->model(get(BPF_REG_10) + get(REJIT_REG_AX), 0, 0, 0, 0));
		return;
	}
	for (i = 0; i < helper->nr_args; i++)
		a[i] = narrow(get(BPF_REG_1 + i), helper->args[i].width);
	if (m.undefined)
		return;
	if (helper->linkage == REJIT_LINK_BPF)
		m.frame->defined &= ~(ARGUMENTS | BIT(REJIT_REG_AX));
	set(BPF_REG_0, narrow(mock->model(a[0], a[1], a[2], a[3], a[4]), helper->result));
}

static void tail_call(void)
{
	unsigned long stock = address_of(world->programs[TAIL_STOCK].insns);
	u32 slot = get(BPF_REG_3);

	if (slot > TAIL_EMPTY || m.tail_calls == REJIT_MAX_TAIL_CALLS)
		return;
	m.tail_calls += slot != TAIL_EMPTY || m.source->counts_empty_slots;
	if (slot == TAIL_SELF)
		enter_main();
	else if (slot == TAIL_STOCK)
		leave(m.source->find_entry || m.source->nr_hops ?
		      mock_original(get(BPF_REG_1), stock + m.tail_calls) :
		      mock_stock_program(get(BPF_REG_1), stock));
}

static void run_jump(const struct bpf_insn *insn)
{
	u32 bits = BPF_CLASS(insn->code) == BPF_JMP ? 64 : 32;
	u8 op = BPF_OP(insn->code);

	if (insn->code == REJIT_TAIL_CALL)
		tail_call();
	else if (insn->code == REJIT_THROW)
		throw(get(BPF_REG_1));
	else if (op == BPF_EXIT)
		leave(get(BPF_REG_0));
	else if (op == BPF_CALL && insn->src_reg)
		call_subprog(insn);
	else if (op == BPF_CALL && (u32)insn->imm < NR_CASE_HELPERS)
		call_helper(&mock_helpers[insn->imm]);
	else if (op == BPF_CALL)
		m.undefined = true;
	else if (op == BPF_JA)
		m.frame->pc += bits == 64 ? insn->off : insn->imm;
	else if (holds(op, get(insn->dst_reg), source_operand(insn), bits))
		m.frame->pc += insn->off;
}

static void run_legacy_load(const struct bpf_insn *insn)
{
	helper_fn *fetch = mock_helpers[HELPER_LEGACY + size_bytes(insn->code) / 2].model;
	u32 offset = insn->imm + (BPF_MODE(insn->code) == BPF_IND ? get(insn->src_reg) : 0);
	s64 value = fetch(get(BPF_REG_6), offset, 0, 0, 0);

	if (value < 0)
		leave(0);
	else
		set(BPF_REG_0, value);
}

static void step(void)
{
	const struct bpf_insn *insn = &m.source->insns[m.frame->pc++];

	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU:
	case BPF_ALU64:
		run_alu(insn);
		break;
	case BPF_JMP:
	case BPF_JMP32:
		run_jump(insn);
		break;
	case BPF_LD:
		if (insn->code != LD_IMM64) {
			run_legacy_load(insn);
			break;
		}
		set(insn->dst_reg, (u64)insn[1].imm << 32 | (u32)insn->imm);
		m.frame->pc++;
		break;
	default:
		run_memory(insn);
	}
}

/* Unwritten stack is full of @garbage. Returns false if an unwritten register is read. */
bool interpret(const struct rejit_source *source, u8 garbage, u64 *result)
{
	memset(&m, 0, offsetof(struct machine, frames));
	m.source = source;
	m.garbage = garbage;
	enter_main();
	while (!m.done && !m.undefined)
		step();
	*result = m.frames[0].reg[BPF_REG_0];
	return !m.undefined;
}
