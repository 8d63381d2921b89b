// SPDX-License-Identifier: GPL-2.0
/*
 * On s390x a call of a kfunc holds only its ID, and the table of addresses and prototypes
 * is freed once the JIT has used it. What is left is the JIT's image. That has the calls in
 * the same order, each just after the instructions that extend its narrow arguments.
 */

#include "runtime/arch/arch.h"
#include "runtime/arch/s390/opcodes.h"

/* All of BRASL's first halfword but its register. */
#define S390_BRASL_MASK		0xff0f

#define FIRST_ARGUMENT		2

static const struct extension {
	u16 opcode;
	s8 low_bits;
} extensions[] = {
	{ 0xb906, -8 }, { 0xb907, -16 }, { 0xb914, -32 },
	{ 0xb984, 8 }, { 0xb985, 16 }, { 0xb916, 32 },
};

/* A place in an image, and whether the extensions just before it can only be the call's. */
struct reader {
	const u16 *code;
	const u16 *end;
	bool fenced;
};

static const void *relative_target(const u16 *code)
{
	return code + (s32)((u32)code[1] << 16 | code[2]);
}

/* Returns false unless the instruction extends an argument where it is. */
static bool note_extension(const u16 *code, struct rejit_helper *callee)
{
	const struct extension *it;
	unsigned int arg;

	for (it = extensions; it < extensions + ARRAY_SIZE(extensions); it++) {
		if (code[0] != it->opcode)
			continue;
		arg = (code[1] & 15) - FIRST_ARGUMENT;
		if (arg >= REJIT_MAX_ARGS || code[1] >> 4 != (code[1] & 15))
			return false;
		callee->args[arg].low_bits = it->low_bits;
		return true;
	}
	return false;
}

/* Reads past the next call, which is direct or goes through a literal in r1. */
static bool read_call(struct reader *r, struct rejit_helper *callee)
{
	const u16 *code, *literal = NULL;

	memset(callee->args, 0, sizeof(callee->args));
	r->fenced = false;
	while (r->code + 3 <= r->end) {
		code = r->code;
		r->code += ((*code >> 14) + 3) / 2;
		if ((*code & S390_BRASL_MASK) == S390_BRASL ||
		    (literal && *code == S390_BASR_R14_R1)) {
			callee->address = literal ? *(const u64 *)relative_target(literal) :
						    (unsigned long)relative_target(code);
			return true;
		}
		literal = *code == S390_LGRL_R1 ? code : NULL;
		if (!literal && !note_extension(code, callee)) {
			memset(callee->args, 0, sizeof(callee->args));
			r->fenced = *code == S390_MVC_WORD;
		}
	}
	return false;
}

/* Each helper's call is checked on the way. One that has kept its ID has been expanded. */
static bool pass_call(struct reader *r, const struct bpf_insn *insn, struct rejit_helper *callee)
{
	struct reader before = *r;

	if (read_call(r, callee) &&
	    (insn->src_reg || callee->address == (unsigned long)__bpf_call_base + insn->imm))
		return true;
	*r = before;
	return rejit_jit_inlines(insn);
}

static bool is_jump(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32;
}

/*
 * Newer JITs put nothing between the program's own extensions and the call's. To repeat
 * one does no harm, unless a jump can lead to the call without passing it.
 */
static bool may_skip_extension(const struct bpf_prog *function, u32 at,
			       const struct rejit_helper *callee)
{
	const struct bpf_insn *insns = function->insnsi;
	u32 first = at, i, arg, target;

	for (i = at; i-- && (!is_jump(&insns[i]) || BPF_OP(insns[i].code) == BPF_JA);) {
		arg = insns[i].dst_reg - BPF_REG_1;
		if (arg < REJIT_MAX_ARGS && callee->args[arg].low_bits)
			first = i;
	}
	for (i = 0; i < function->len && first < at; i++) {
		bool is_long = insns[i].code == (BPF_JMP32 | BPF_JA);

		target = i + 1 + (is_long ? insns[i].imm : insns[i].off);
		if (is_jump(&insns[i]) && BPF_OP(insns[i].code) != BPF_CALL &&
		    BPF_OP(insns[i].code) != BPF_EXIT && target > first && target <= at)
			return true;
	}
	return false;
}

int rejit_s390_find_kfunc(const struct bpf_prog *prog, u32 at, struct rejit_helper *helper)
{
	const struct bpf_prog *function = prog->aux->func_cnt ? prog->aux->func[0] : prog;
	struct reader r;
	u32 i;

	for (i = 1; at >= function->len; i++) {
		at -= function->len;
		function = prog->aux->func[i];
	}
	r.code = (const u16 *)function->bpf_func;
	r.end = r.code + function->jited_len / sizeof(*r.code);
	cond_resched();
	for (i = 0; i <= at; i++)
		if (function->insnsi[i].code == (BPF_JMP | BPF_CALL) &&
		    !pass_call(&r, &function->insnsi[i], helper))
			return -EPROTO;
	return !r.fenced && may_skip_extension(function, at, helper) ? -EOPNOTSUPP : 0;
}
