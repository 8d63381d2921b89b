// SPDX-License-Identifier: GPL-2.0
/* Build a case's program, and cut pieces out of it. */
#include "cases/case.h"

void case_init(struct test_case *c, u64 seed, u32 abilities)
{
	memset(c, 0, offsetof(struct test_case, insns));
	c->seed = seed;
	c->random = seed;
	c->abilities = abilities;
	c->nr_runs = 1;
	c->nr_calls = 1;
	c->memory_size = 256;
}

void name_case(struct test_case *c, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(c->name, sizeof(c->name), format, args);
	va_end(args);
}

void append_insns(struct test_case *c, const struct bpf_insn *insns, u32 count)
{
	memcpy(&c->insns[c->nr_insns], insns, count * sizeof(*insns));
	c->nr_insns += count;
}

void emit_constant(struct test_case *c, u8 reg, u64 value)
{
	EMIT(c, BPF_LD_IMM64(reg, value));
}

void emit_map(struct test_case *c, u8 reg, enum case_map map)
{
	EMIT(c, BPF_LD_IMM64_RAW(reg, BPF_PSEUDO_MAP_IDX, map));
}

void emit_map_value(struct test_case *c, u8 reg, enum case_map map, u32 offset)
{
	u64 both = (u64)offset << 32 | map;

	EMIT(c, BPF_LD_IMM64_RAW(reg, BPF_PSEUDO_MAP_IDX_VALUE, both));
}

/* The kernel shows half of R0, so all of it goes to the first word of memory as well. */
void emit_exit(struct test_case *c, u8 result)
{
	EMIT(c, BPF_MOV64_REG(BPF_REG_0, result));
	emit_map_value(c, BPF_REG_1, MAP_MEMORY, 0);
	EMIT(c, BPF_STX_MEM(BPF_DW, BPF_REG_1, BPF_REG_0, 0), BPF_EXIT_INSN());
}

/* Returns its place, for aim() or land(). */
u32 emit_jump(struct test_case *c, struct bpf_insn jump)
{
	append_insns(c, &jump, 1);
	return c->nr_insns - 1;
}

static bool distance_in_imm(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP32 | BPF_JA) || insn->code == (BPF_JMP | BPF_CALL);
}

void aim(struct test_case *c, u32 jump, u32 target)
{
	struct bpf_insn *insn = &c->insns[jump];

	if (distance_in_imm(insn))
		insn->imm = target - jump - 1;
	else
		insn->off = target - jump - 1;
}

/* Whether the instruction is a jump or calls a subprogram, and if so where it goes. */
bool insn_target(const struct bpf_insn *insns, u32 at, u32 *target)
{
	const struct bpf_insn *insn = &insns[at];

	if (BPF_CLASS(insn->code) != BPF_JMP && BPF_CLASS(insn->code) != BPF_JMP32)
		return false;
	if (BPF_OP(insn->code) == BPF_EXIT || BPF_OP(insn->code) == BPF_OP(REJIT_TAIL_CALL))
		return false;
	if (BPF_OP(insn->code) == BPF_CALL && insn->src_reg != BPF_PSEUDO_CALL)
		return false;
	*target = at + 1 + (distance_in_imm(insn) ? insn->imm : insn->off);
	return true;
}

static bool insn_needs_v4(const struct bpf_insn *insn)
{
	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU64:
		return insn->off || BPF_OP(insn->code) == BPF_END;
	case BPF_ALU:
		return insn->off;
	case BPF_LDX:
		return BPF_MODE(insn->code) == BPF_MEMSX;
	default:
		return insn->code == (BPF_JMP32 | BPF_JA);
	}
}

bool insn_suits(const struct bpf_insn *insn, u32 abilities)
{
	if (BPF_CLASS(insn->code) == BPF_STX && BPF_MODE(insn->code) == BPF_ATOMIC)
		return insn->imm == BPF_ADD || !(abilities & ONLY_XADD);
	return abilities & ISA_V4 || !insn_needs_v4(insn);
}

u32 span_open(struct test_case *c)
{
	if (c->nr_spans == CASE_MAX_SPANS)
		return CASE_MAX_SPANS;
	c->spans[c->nr_spans].start = c->nr_insns;
	return c->nr_spans++;
}

void span_close(struct test_case *c, u32 span)
{
	if (span < CASE_MAX_SPANS)
		c->spans[span].end = c->nr_insns;
}

static bool in_span(struct span span, u32 at)
{
	return at >= span.start && at < span.end;
}

/* Set @reached for each instruction that can run once @cut does nothing. */
static void mark_reachable(const struct test_case *c, struct span cut, u32 *reached)
{
	bool again = true;
	u32 at, target;

	reached[0] = true;
	while (again) {
		again = false;
		for (at = 0; at < c->nr_insns; at++) {
			u8 code = c->insns[at].code;
			bool ends = code == (BPF_JMP | BPF_EXIT) || code == (BPF_JMP | BPF_JA) ||
				    code == (BPF_JMP32 | BPF_JA);

			if (!reached[at])
				continue;
			if (in_span(cut, at) || !ends)
				reached[at + 1] = true;
			if (!in_span(cut, at) && insn_target(c->insns, at, &target)) {
				again |= target < at && !reached[target];
				reached[target] = true;
			}
		}
	}
}

/* Copy a case without @cut, and without what is then unreachable: the verifier rejects that. */
int case_cut(struct test_case *to, const struct test_case *from, struct span cut)
{
	u32 *moved = rejit_zalloc((from->nr_insns + 1) * sizeof(*moved));
	u32 at, target;

	if (!moved)
		return -ENOMEM;
	memcpy(to, from, offsetof(struct test_case, insns));
	memcpy(to->filter, from->filter, sizeof(to->filter));
	to->nr_insns = 0;

	mark_reachable(from, cut, moved);
	for (at = 0; at < from->nr_insns; at++) {
		bool keep = moved[at] && !in_span(cut, at);

		moved[at] = to->nr_insns;
		if (keep)
			append_insns(to, &from->insns[at], 1);
	}
	moved[at] = to->nr_insns;

	for (at = 0; at < from->nr_insns; at++)
		if (moved[at] != moved[at + 1] && insn_target(from->insns, at, &target))
			aim(to, moved[at], moved[target]);
	for (at = 0; at < from->nr_spans; at++) {
		to->spans[at].start = moved[from->spans[at].start];
		to->spans[at].end = moved[from->spans[at].end];
	}
	rejit_free(moved);
	return 0;
}

void case_print(const struct test_case *c)
{
	u32 at;

	for (at = 0; at < c->nr_insns && at < CASE_MAX_PRINTED; at++) {
		test_log("%5u: %s", at, disassemble(&c->insns[at], at, NULL).text);
		at += c->insns[at].code == LD_IMM64;
	}
	if (at < c->nr_insns)
		test_log("and %u more instructions", c->nr_insns - at);
}
