// SPDX-License-Identifier: GPL-2.0
/* The meaning of BPF's arithmetic and memory instructions. */
#include "translate/bpf/build.h"

struct ir_node *ir_read_operand(struct ir_builder *b, const struct bpf_insn *insn,
				enum ir_type type)
{
	if (BPF_SRC(insn->code) == BPF_X)
		return ir_read(b, insn->src_reg, type);
	return ir_const(b->f, type, (s64)insn->imm);
}

/* @code is an arithmetic opcode, or an atomic instruction's imm. */
static enum ir_op operation_of(u8 code, bool is_signed)
{
	static const enum ir_op ops[] = {
		[BPF_ADD >> 4] = IR_ADD,	[BPF_SUB >> 4] = IR_SUB,
		[BPF_MUL >> 4] = IR_MUL,	[BPF_DIV >> 4] = IR_UDIV,
		[BPF_MOD >> 4] = IR_UREM,	[BPF_AND >> 4] = IR_AND,
		[BPF_OR >> 4] = IR_OR,		[BPF_XOR >> 4] = IR_XOR,
		[BPF_LSH >> 4] = IR_SHL,	[BPF_RSH >> 4] = IR_LSHR,
		[BPF_ARSH >> 4] = IR_ASHR,	[BPF_XCHG >> 4] = IR_COPY,
	};

	if (is_signed)
		return BPF_OP(code) == BPF_DIV ? IR_SDIV : IR_SREM;
	return ops[code >> 4];
}

static struct ir_node *move(struct ir_builder *b, const struct bpf_insn *insn, enum ir_type type)
{
	struct ir_node *value = ir_read_operand(b, insn, type);
	struct ir_function *f = b->f;

	if (insn->off != REJIT_MOV_PERCPU)
		return insn->off ? ir_extend_sign(f, value, insn->off) : value;
	if (!ir_has_percpu_offset(f))
		rejit_refuse(f->c, -EOPNOTSUPP, f->origin, "a per-CPU address on this target");
	return ir_binary(f, IR_ADD, value, ir_convert(f, IR_I64, ir_percpu_offset(f)));
}

static struct ir_node *change_order(struct ir_builder *b, const struct bpf_insn *insn)
{
	unsigned int size = insn->imm / 8;
	struct ir_node *value = ir_read(b, insn->dst_reg, ir_type_of_size(size));
	bool to_big = BPF_SRC(insn->code) == BPF_TO_BE;

	if (BPF_CLASS(insn->code) == BPF_ALU64 || to_big != b->f->c->target->big_endian)
		return ir_swap_bytes(b->f, value, size);
	return ir_binary_imm(b->f, IR_AND, value, ir_low_bits(insn->imm));
}

static struct ir_node *shift_count(struct ir_builder *b, const struct bpf_insn *insn,
				   enum ir_type type)
{
	unsigned int mask = ir_width(type) - 1;

	if (BPF_SRC(insn->code) == BPF_K)
		return ir_const(b->f, IR_I32, insn->imm & mask);
	return ir_binary_imm(b->f, IR_AND, ir_read(b, insn->src_reg, IR_I32), mask);
}

static struct ir_node *compute(struct ir_builder *b, const struct bpf_insn *insn, enum ir_type type)
{
	struct ir_node *left = ir_read(b, insn->dst_reg, type), *right;
	enum ir_op op = operation_of(insn->code, insn->off);

	if (BPF_OP(insn->code) == BPF_NEG)
		return ir_binary(b->f, IR_SUB, ir_const(b->f, type, 0), left);
	right = ir_properties[op] & IR_SHIFTS ? shift_count(b, insn, type) :
						ir_read_operand(b, insn, type);
	return ir_binary(b->f, op, left, right);
}

void ir_build_alu(struct ir_builder *b, const struct bpf_insn *insn)
{
	enum ir_type type = BPF_CLASS(insn->code) == BPF_ALU64 ? IR_I64 : IR_I32;

	if (BPF_OP(insn->code) == BPF_MOV)
		ir_write(b, insn->dst_reg, move(b, insn, type));
	else if (BPF_OP(insn->code) == BPF_END)
		ir_write(b, insn->dst_reg, change_order(b, insn));
	else
		ir_write(b, insn->dst_reg, compute(b, insn, type));
}

static void build_load(struct ir_builder *b, const struct bpf_insn *insn)
{
	struct ir_function *f = b->f;
	unsigned int size = rejit_access_size(insn);
	struct ir_node *value = ir_load(f, ir_read(b, insn->src_reg, f->word), insn->off, size);

	if (BPF_MODE(insn->code) == BPF_MEMSX) {
		value->sign = size < 4;
		ir_deduce(f, value);
		value = ir_unary(f, IR_SEXT, value);
	}
	ir_write(b, insn->dst_reg, value);
}

static void build_faulting_load(struct ir_builder *b, const struct bpf_insn *insn)
{
	struct ir_function *f = b->f;
	struct ir_node *address, *value;

	address = ir_binary_imm(f, IR_ADD, ir_read(b, insn->src_reg, f->word), (s64)insn->off);
	value = ir_call(f, &f->c->source->helpers[insn->imm], &address);
	if (BPF_MODE(insn->code) == REJIT_FAULTING_SX)
		value = ir_extend_sign(f, value, 8 * rejit_access_size(insn));
	ir_write(b, insn->dst_reg, value);
}

static void build_store(struct ir_builder *b, const struct bpf_insn *insn)
{
	struct ir_node *address = ir_read(b, insn->dst_reg, b->f->word), *value;
	unsigned int size = rejit_access_size(insn);

	if (BPF_CLASS(insn->code) == BPF_ST)
		value = ir_const(b->f, ir_type_of_size(size), (s64)insn->imm);
	else
		value = ir_read(b, insn->src_reg, ir_type_of_size(size));
	ir_store(b->f, address, insn->off, size, value);
}

/* Atomic instructions take no offset on most targets, so these nodes have none. */
static void build_atomic(struct ir_builder *b, const struct bpf_insn *insn)
{
	bool acquires = insn->imm == BPF_LOAD_ACQ;
	unsigned int size = rejit_access_size(insn), result = insn->src_reg;
	enum ir_type type = ir_type_of_size(size);
	struct ir_function *f = b->f;
	struct ir_node *address, *value, *n;

	address = ir_read(b, acquires ? insn->src_reg : insn->dst_reg, f->word);
	address = ir_binary_imm(f, IR_ADD, address, (s64)insn->off);
	value = acquires ? NULL : ir_read(b, insn->src_reg, type);
	if (acquires) {
		n = ir_make(f, IR_ACQUIRE, type, address);
		result = insn->dst_reg;
	} else if (insn->imm == BPF_STORE_REL) {
		n = ir_make(f, IR_RELEASE, IR_VOID, address, value);
	} else if (insn->imm == BPF_CMPXCHG) {
		n = ir_make(f, IR_CMPXCHG, type, address, ir_read(b, BPF_REG_0, type), value);
		result = BPF_REG_0;
	} else {
		n = insn->imm & BPF_FETCH ? ir_make(f, IR_FETCH, type, address, value) :
					    ir_make(f, IR_UPDATE, IR_VOID, address, value);
		n->update = operation_of(insn->imm, false);
	}
	n->size = size;
	ir_deduce(f, n);
	if (n->type != IR_VOID)
		ir_write(b, result, n);
}

/* Any instruction of the four load and store classes, but for a legacy packet load. */
void ir_build_access(struct ir_builder *b, const struct bpf_insn *insn)
{
	if (insn->code == REJIT_LD_IMM64)
		ir_write(b, insn->dst_reg,
			 ir_const(b->f, IR_I64, (u64)insn[1].imm << 32 | (u32)insn->imm));
	else if (insn->code == REJIT_NOSPEC)
		ir_node(b->f, IR_NOSPEC, IR_VOID, 0, NULL);
	else if (rejit_may_fault(insn))
		build_faulting_load(b, insn);
	else if (BPF_CLASS(insn->code) == BPF_LDX)
		build_load(b, insn);
	else if (BPF_MODE(insn->code) == BPF_ATOMIC)
		build_atomic(b, insn);
	else
		build_store(b, insn);
}
