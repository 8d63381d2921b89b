// SPDX-License-Identifier: GPL-2.0
/*
 * Check the program against a closed list of encodings, so that an instruction
 * that a later kernel gives a new meaning is refused and not mistaken. Afterwards
 * every register, helper and target that an instruction names exists.
 */
#include "translate/bpf/bpf.h"

static bool is_register(u8 reg)
{
	return reg < REJIT_NR_BPF_REGS;
}

static bool is_writable(u8 reg)
{
	return is_register(reg) && reg != BPF_REG_10;
}

/* Of src_reg and imm, the one that is not the operand must be zero. */
static bool has_one_operand(const struct bpf_insn *insn)
{
	return BPF_SRC(insn->code) == BPF_X ? is_register(insn->src_reg) && !insn->imm :
					      !insn->src_reg;
}

static bool is_move_variant(const struct bpf_insn *insn, bool wide)
{
	if (BPF_SRC(insn->code) != BPF_X)
		return false;
	return insn->off == 8 || insn->off == 16 ||
	       (wide && (insn->off == 32 || insn->off == REJIT_MOV_PERCPU));
}

static bool is_known_alu(const struct bpf_insn *insn)
{
	bool wide = BPF_CLASS(insn->code) == BPF_ALU64, by_reg = BPF_SRC(insn->code) == BPF_X;

	if (!is_writable(insn->dst_reg))
		return false;
	switch (BPF_OP(insn->code)) {
	case BPF_ADD:
	case BPF_SUB:
	case BPF_MUL:
	case BPF_OR:
	case BPF_AND:
	case BPF_XOR:
	case BPF_LSH:
	case BPF_RSH:
	case BPF_ARSH:
		return has_one_operand(insn) && !insn->off;
	case BPF_DIV:
	case BPF_MOD:
		return has_one_operand(insn) && (insn->off == 0 || insn->off == 1);
	case BPF_MOV:
		return has_one_operand(insn) && (!insn->off || is_move_variant(insn, wide));
	case BPF_NEG:
		return !by_reg && !insn->src_reg && !insn->off && !insn->imm;
	case BPF_END:
		return !(wide && by_reg) && !insn->src_reg && !insn->off &&
		       (insn->imm == 16 || insn->imm == 32 || insn->imm == 64);
	default:
		return false;
	}
}

static bool is_known_jump(const struct rejit_source *source, const struct bpf_insn *insn)
{
	bool names_registers = insn->dst_reg || insn->src_reg;

	switch (insn->code) {
	case BPF_JMP | BPF_JA:
		return !names_registers && !insn->imm;
	case BPF_JMP32 | BPF_JA:
		return !names_registers && !insn->off;
	case BPF_JMP | BPF_EXIT:
	case REJIT_TAIL_CALL:
	case REJIT_THROW:
		return !names_registers && !insn->off && !insn->imm;
	case BPF_JMP | BPF_CALL:
		return !insn->dst_reg && !insn->off &&
		       (insn->src_reg ? rejit_is_local_call(insn) :
					(u32)insn->imm < source->nr_helpers);
	}
	switch (BPF_OP(insn->code)) {
	case BPF_JEQ ... BPF_JSGE:
	case BPF_JLT ... BPF_JSLE:
		return is_register(insn->dst_reg) && has_one_operand(insn);
	default:
		return false;
	}
}

static bool is_known_atomic(const struct bpf_insn *insn)
{
	bool whole = rejit_access_size(insn) >= 4;

	switch (insn->imm) {
	case BPF_ADD:
	case BPF_AND:
	case BPF_OR:
	case BPF_XOR:
	case BPF_CMPXCHG:
		return whole;
	case BPF_ADD | BPF_FETCH:
	case BPF_AND | BPF_FETCH:
	case BPF_OR | BPF_FETCH:
	case BPF_XOR | BPF_FETCH:
	case BPF_XCHG:
		return whole && is_writable(insn->src_reg);
	case BPF_LOAD_ACQ:
		return is_writable(insn->dst_reg);
	case BPF_STORE_REL:
		return true;
	default:
		return false;
	}
}

static bool is_known_access(const struct rejit_source *source, const struct bpf_insn *insn)
{
	bool wide = BPF_SIZE(insn->code) == BPF_DW;

	if (!is_register(insn->dst_reg) || !is_register(insn->src_reg))
		return false;
	switch (BPF_CLASS(insn->code) | BPF_MODE(insn->code)) {
	case BPF_LD | BPF_IMM:
		return wide && is_writable(insn->dst_reg) && !insn->src_reg && !insn->off;
	case BPF_LD | BPF_ABS:
	case BPF_LD | BPF_IND:
		return !wide && !insn->dst_reg && (u32)insn->off < source->nr_helpers &&
		       (BPF_MODE(insn->code) == BPF_IND || !insn->src_reg);
	case BPF_LDX | BPF_MEM:
		return is_writable(insn->dst_reg) && !insn->imm;
	case BPF_LDX | BPF_MEMSX:
		return !wide && is_writable(insn->dst_reg) && !insn->imm;
	case BPF_LDX | REJIT_FAULTING:
	case BPF_LDX | REJIT_FAULTING_SX:
		return is_writable(insn->dst_reg) && (u32)insn->imm < source->nr_helpers &&
		       source->helpers[insn->imm].nr_args == 1 &&
		       !(wide && BPF_MODE(insn->code) == REJIT_FAULTING_SX);
	case BPF_ST | BPF_MEM:
		return !insn->src_reg;
	case BPF_STX | BPF_MEM:
		return !insn->imm;
	case BPF_STX | BPF_ATOMIC:
		return is_known_atomic(insn);
	default:
		return insn->code == REJIT_NOSPEC && !insn->dst_reg && !insn->src_reg &&
		       !insn->off && !insn->imm;
	}
}

static bool is_known(const struct rejit_source *source, const struct bpf_insn *insn)
{
	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU:
	case BPF_ALU64:
		return is_known_alu(insn);
	case BPF_JMP:
	case BPF_JMP32:
		return is_known_jump(source, insn);
	default:
		return is_known_access(source, insn);
	}
}

/* The subprogram that the local call at @at goes to, or NULL if none starts there. */
struct rejit_subprog_info *rejit_callee(const struct rejit_compiler *c, u32 at)
{
	u32 start = at + 1 + c->source->insns[at].imm, low = 0, high = c->source->nr_subprogs;

	while (high - low > 1) {
		u32 middle = (low + high) / 2;

		if (c->subprogs[middle].start <= start)
			low = middle;
		else
			high = middle;
	}
	return c->subprogs[low].start == start ? &c->subprogs[low] : NULL;
}

/* Only the second slot of a 64-bit constant has the opcode 0. */
static void check_jump(struct rejit_compiler *c, const struct rejit_subprog_info *subprog, u32 at)
{
	u32 target = at + 1 + rejit_insn_distance(&c->source->insns[at]);

	if (target < subprog->start || target >= subprog->end)
		rejit_refuse(c, -EINVAL, at, "a jump leaves its subprogram");
	else if (!c->source->insns[target].code)
		rejit_refuse(c, -EINVAL, at, "a jump goes into the middle of an instruction");
	else if (target != at + 1)
		c->jump_targets[target / 32] |= BIT(target % 32);
}

static void check_control(struct rejit_compiler *c, struct rejit_subprog_info *subprog, u32 at)
{
	const struct bpf_insn *insn = &c->source->insns[at];

	if (insn->code == REJIT_TAIL_CALL) {
		subprog->tail_calls = true;
	} else if (insn->code == REJIT_THROW) {
		subprog->throws = true;
	} else if (rejit_is_local_call(insn)) {
		if (!rejit_callee(c, at))
			rejit_refuse(c, -EINVAL, at, "a call goes where no subprogram starts");
	} else if (BPF_OP(insn->code) != BPF_CALL && BPF_OP(insn->code) != BPF_EXIT) {
		check_jump(c, subprog, at);
	}
}

static void check_access(struct rejit_compiler *c, const struct rejit_subprog_info *subprog, u32 at)
{
	const struct bpf_insn *insn = &c->source->insns[at];
	bool atomic = BPF_MODE(insn->code) == BPF_ATOMIC;
	bool loads = BPF_CLASS(insn->code) == BPF_LDX || (atomic && insn->imm == BPF_LOAD_ACQ);
	int size = rejit_access_size(insn);

	if ((loads ? insn->src_reg : insn->dst_reg) == BPF_REG_10 &&
	    (insn->off < -(s32)subprog->stack_depth || insn->off > -size))
		rejit_refuse(c, -EINVAL, at, "an access at r10%+d is outside the %u-byte frame",
			     insn->off, subprog->stack_depth);
	else if (atomic && insn->imm >= BPF_LOAD_ACQ && size > c->target->word_size)
		rejit_refuse(c, -EOPNOTSUPP, at, "an 8-byte acquire or release on a 32-bit target");
}

static void check_constant(struct rejit_compiler *c, const struct rejit_subprog_info *subprog,
			   u32 at)
{
	const struct bpf_insn *rest = &c->source->insns[at + 1];

	if (at + 1 == subprog->end || rest->code || rest->dst_reg || rest->src_reg || rest->off)
		rejit_refuse(c, -EINVAL, at, "a 64-bit constant lacks its second half");
}

static void check_insn(struct rejit_compiler *c, struct rejit_subprog_info *subprog, u32 at)
{
	const struct bpf_insn *insn = &c->source->insns[at];
	u8 class = BPF_CLASS(insn->code);

	if (!is_known(c->source, insn))
		rejit_refuse(c, -EOPNOTSUPP, at,
			     "unknown instruction: opcode 0x%02x, dst %u, src %u, off %d, imm %d",
			     insn->code, insn->dst_reg, insn->src_reg, insn->off, insn->imm);
	else if (class == BPF_JMP || class == BPF_JMP32)
		check_control(c, subprog, at);
	else if (class == BPF_LDX || class == BPF_ST || class == BPF_STX)
		check_access(c, subprog, at);
	else if (insn->code == REJIT_LD_IMM64)
		check_constant(c, subprog, at);
	else if (rejit_is_packet_load(insn))
		c->has_packet_loads = true;
	subprog->returns |= insn->code == (BPF_JMP | BPF_EXIT) || rejit_is_packet_load(insn);
}

static bool falls_through(struct rejit_compiler *c, u32 at)
{
	const struct bpf_insn *insn = &c->source->insns[at];

	if (rejit_is_local_call(insn))
		return rejit_callee(c, at)->returns;
	if (insn->code == (BPF_JMP | BPF_JA) || insn->code == (BPF_JMP32 | BPF_JA))
		return !rejit_insn_distance(insn);
	return insn->code != (BPF_JMP | BPF_EXIT) && insn->code != REJIT_THROW;
}

/* Anything may follow the last exit or jump, provided that nothing leads there. */
static bool runs_past_end(struct rejit_compiler *c, const struct rejit_subprog_info *subprog)
{
	u32 at;

	for (at = subprog->end - 1; falls_through(c, at); at--)
		if (at == subprog->start || rejit_is_jump_target(c, at))
			return true;
	return false;
}

static void check_subprog(struct rejit_compiler *c, struct rejit_subprog_info *subprog)
{
	const struct bpf_insn *insns = c->source->insns;
	u32 at;

	for (at = subprog->start; at < subprog->end && rejit_work(c, 1);
	     at += rejit_insn_length(&insns[at]))
		check_insn(c, subprog, at);
}

static void list_subprogs(struct rejit_compiler *c)
{
	const struct rejit_source *source = c->source;
	u32 i;

	for (i = 0; i < source->nr_subprogs; i++) {
		const struct rejit_subprog *given = &source->subprogs[i];
		struct rejit_subprog_info *subprog = &c->subprogs[i];

		subprog->start = given->start;
		subprog->end = i + 1 < source->nr_subprogs ? given[1].start : source->nr_insns;
		subprog->stack_depth = round_up(given->stack_depth, 8);
		subprog->is_extension = given->is_extension;
		if (subprog->start >= subprog->end || (!i && subprog->start))
			rejit_refuse(c, -EINVAL, REJIT_NO_INSN, "the subprograms are out of order");
		if (given->stack_depth > REJIT_MAX_LOCALS)
			rejit_refuse(c, -E2BIG, subprog->start, "a frame of %u bytes is too large",
				     given->stack_depth);
	}
}

static bool is_known_hop(const struct rejit_hop *hop, u32 word_size)
{
	return (hop->size == 4 || hop->size == word_size) && hop->shift < 32 &&
	       hop->first_bit + hop->nr_bits <= 8 * hop->size;
}

static void check_description(struct rejit_compiler *c)
{
	const struct rejit_source *source = c->source;
	u32 i;

	if (!source->nr_insns || !source->nr_subprogs)
		rejit_refuse(c, -EINVAL, REJIT_NO_INSN, "the program is empty");
	if (source->nr_insns > REJIT_MAX_INSNS)
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN,
			     "it has %u instructions, and the limit is %u",
			     source->nr_insns, REJIT_MAX_INSNS);
	if (source->nr_subprogs > REJIT_MAX_SUBPROGS)
		rejit_refuse(c, -E2BIG, REJIT_NO_INSN, "it has %u subprograms, and the limit is %u",
			     source->nr_subprogs, REJIT_MAX_SUBPROGS);
	for (i = 0; i < source->nr_helpers; i++)
		if (source->helpers[i].nr_args > REJIT_MAX_ARGS)
			rejit_refuse(c, -EINVAL, REJIT_NO_INSN, "a helper has too many arguments");
	for (i = 0; i < source->nr_hops; i++)
		if (!is_known_hop(&source->hops[i], c->target->word_size))
			rejit_refuse(c, -EINVAL, REJIT_NO_INSN, "a tail call's hop is malformed");
}

void rejit_decode(struct rejit_compiler *c)
{
	u32 i;

	check_description(c);
	if (c->error)
		return;
	c->subprogs = rejit_new(c, PROGRAM, struct rejit_subprog_info, c->source->nr_subprogs);
	c->jump_targets = rejit_new(c, PROGRAM, u32, DIV_ROUND_UP(c->source->nr_insns, 32));
	if (c->error)
		return;
	list_subprogs(c);
	for (i = 0; i < c->source->nr_subprogs && !c->error; i++)
		check_subprog(c, &c->subprogs[i]);
	for (i = 0; i < c->source->nr_subprogs && !c->error; i++)
		if (runs_past_end(c, &c->subprogs[i]))
			rejit_refuse(c, -EINVAL, c->subprogs[i].end - 1,
				     "a subprogram runs past its end");
}
