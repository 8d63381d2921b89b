// SPDX-License-Identifier: GPL-2.0
/* Generate classic filters, each with the eBPF that does the same. */
#include "cases/suite.h"

#define SCRATCH_WORDS	3

static u32 packet_offset(struct test_case *c, bool indexed)
{
	static const s32 odd[] = {
		SKF_NET_OFF, SKF_NET_OFF + 9, SKF_LL_OFF, SKF_LL_OFF + 12, SKF_LL_OFF - 1,
		SKF_AD_OFF - 1, S32_MAX, S32_MAX - 2, S32_MIN, 0xffff, 0x10000,
	};

	if (one_in(c, 40))
		return indexed && one_in(c, 2) ? -1 - below(c, 8) : PICK(c, odd);
	return below(c, one_in(c, 8) ? CASE_MAX_PACKET + 4 : 40);
}

static struct sock_filter random_alu(struct test_case *c)
{
	static const u8 ops[] = {
		BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_MOD, BPF_OR, BPF_AND, BPF_XOR, BPF_LSH,
		BPF_RSH,
	};
	u32 k = random_operand(&c->random);
	u8 op = PICK(c, ops);

	if (one_in(c, 16))
		return (struct sock_filter)BPF_STMT(BPF_ALU | BPF_NEG, 0);
	if (one_in(c, 2))
		return (struct sock_filter)BPF_STMT(BPF_ALU | op | BPF_X, 0);
	if (op == BPF_LSH || op == BPF_RSH)
		k &= 31;
	if (op == BPF_DIV || op == BPF_MOD)
		k = k ?: 3;
	return (struct sock_filter)BPF_STMT(BPF_ALU | op | BPF_K, k);
}

/* @room is how many instructions a jump may skip. */
static struct sock_filter random_insn(struct test_case *c, u32 room)
{
	static const u8 sizes[] = { BPF_B, BPF_H, BPF_W };
	static const u8 tests[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	static const u8 scratch[] = { BPF_ST, BPF_STX, BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM };
	static const u8 plain[] = {
		BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_LD | BPF_W | BPF_LEN,
		BPF_LDX | BPF_W | BPF_LEN,
	};
	u32 k = random_operand(&c->random), reach = min(room, 6U) + 1;

	switch (below(c, 16)) {
	case 0 ... 2:
		return (struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS | PICK(c, sizes),
						    packet_offset(c, false));
	case 3 ... 4:
		return (struct sock_filter)BPF_STMT(BPF_LD | BPF_IND | PICK(c, sizes),
						    packet_offset(c, true));
	case 5:
		return (struct sock_filter)BPF_STMT(BPF_LDX | BPF_B | BPF_MSH,
						    packet_offset(c, false));
	case 6 ... 8:
		return (struct sock_filter)BPF_JUMP(BPF_JMP | PICK(c, tests) |
						    (one_in(c, 4) ? BPF_X : BPF_K), k,
						    below(c, reach), below(c, 2) * below(c, reach));
	case 9:
		return (struct sock_filter)BPF_STMT(PICK(c, scratch), below(c, SCRATCH_WORDS));
	case 10:
		return (struct sock_filter)BPF_STMT(PICK(c, plain), 0);
	case 11:
		if (one_in(c, 4))
			return (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, below(c, reach));
		if (one_in(c, 6))
			return (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, k);
		return (struct sock_filter)BPF_STMT((k & 1 ? BPF_LD : BPF_LDX) | BPF_IMM,
						    one_in(c, 4) ? k : below(c, 32));
	default:
		return random_alu(c);
	}
}

static void append(struct test_case *c, struct sock_filter f)
{
	struct conversion done = convert_classic(&f);
	u32 span = span_open(c);

	if (BPF_CLASS(f.code) <= BPF_LDX && BPF_MODE(f.code) == BPF_LEN)
		done.insns[0].imm = CONTEXT_LOAD;
	c->filter[c->nr_filter++] = f;
	append_insns(c, done.insns, done.count);
	span_close(c, span);
}

static void aim_jumps(struct test_case *c)
{
	u32 i, at;

	for (i = 0; i < c->nr_filter; i++) {
		const struct sock_filter *f = &c->filter[i];
		const struct span *span = &c->spans[i];

		for (at = span->start; BPF_CLASS(f->code) == BPF_JMP && at < span->end; at++)
			aim(c, at, span[1 + classic_distance(f, &c->insns[at])].start);
	}
}

static bool build_classic(struct test_case *c, u32 number)
{
	/* X counts too. */
	static const struct sock_filter ending[] = {
		BPF_STMT(BPF_ALU | BPF_XOR | BPF_X, 0), BPF_STMT(BPF_RET | BPF_A, 0),
	};
	u32 room = 2 + below(c, 40), i;

	name_case(c, "classic filter");
	c->kind = CASE_CLASSIC;
	c->nr_runs = 6;
	c->memory_size = 8;
	append_insns(c, classic_prologue.insns, classic_prologue.count);
	for (i = 0; i < SCRATCH_WORDS; i++)
		append(c, (struct sock_filter)BPF_STMT(BPF_ST, i));
	while (room--)
		append(c, random_insn(c, room));
	for (i = 0; i < ARRAY_SIZE(ending); i++)
		append(c, ending[i]);
	aim_jumps(c);
	/* The last instruction has to stay. */
	c->nr_spans--;
	return true;
}

const struct suite classic_suite = { "classic", NULL, build_classic };
