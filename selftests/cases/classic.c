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

/* @space is how many instructions a jump may skip. */
static struct sock_filter random_insn(struct test_case *c, u32 space)
{
	static const u8 sizes[] = { BPF_B, BPF_H, BPF_W };
	static const u8 tests[] = { BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET };
	static const u8 scratch[] = { BPF_ST, BPF_STX, BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM };
	static const u8 plain[] = {
		BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_LD | BPF_W | BPF_LEN,
		BPF_LDX | BPF_W | BPF_LEN,
	};
	u32 k = random_operand(&c->random), reach = min(space, 6U) + 1;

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
	u32 space = 2 + below(c, 40), i;

	name_case(c, "classic filter");
	c->kind = CASE_CLASSIC;
	c->nr_runs = 6;
	c->memory_size = 8;
	append_insns(c, classic_prologue.insns, classic_prologue.count);
	for (i = 0; i < SCRATCH_WORDS; i++)
		append(c, (struct sock_filter)BPF_STMT(BPF_ST, i));
	while (space--)
		append(c, random_insn(c, space));
	for (i = 0; i < ARRAY_SIZE(ending); i++)
		append(c, ending[i]);
	aim_jumps(c);
	/* The last instruction has to stay. */
	c->nr_spans--;
	return true;
}

const struct suite classic_suite = { "classic", NULL, build_classic };

/* What @load would read in one of the case's packets, or nearly. It is indexed by 4, if at all. */
static u32 likely_value(struct test_case *c, struct state *state, struct sock_filter load)
{
	u32 at = load.k + (BPF_MODE(load.code) == BPF_IND ? 4 : 0), value = 0, i;

	state_init(state, c, below(c, c->nr_runs));
	for (i = 0; i < size_bytes(load.code); i++)
		value = value << 8 | state->packet[state->skew + at + i];
	return one_in(c, 2) ? value : value ^ BIT(below(c, 8 * size_bytes(load.code)));
}

/* Rules as libpcap writes them, each of which may load its field again. */
bool build_classic_list(struct test_case *c)
{
	const u32 end = CASE_MAX_FILTER - 3, nr_fields = 1 + below(c, 2), size = 2 << below(c, 2);
	const u8 code = BPF_LD | size_code(size) | (one_in(c, 2) ? BPF_ABS : BPF_IND);
	const bool masks = one_in(c, 2), verdicts = one_in(c, 2), wide = one_in(c, 3);
	struct state *state = rejit_zalloc(sizeof(*state));
	u32 offset = below(c, 60), value, mask, skip;

	if (!state)
		return false;
	name_case(c, "classic list");
	c->kind = CASE_CLASSIC;
	c->nr_runs = 48;
	c->memory_size = 8;
	append_insns(c, classic_prologue.insns, classic_prologue.count);
	append(c, (struct sock_filter)BPF_STMT(BPF_LDX | BPF_IMM, 4));
	while (c->nr_filter + 5 <= end) {
		struct sock_filter load = BPF_STMT(code, offset + size * below(c, nr_fields));

		/* The same offset is not always the same load. */
		if (one_in(c, 64))
			load.code ^= one_in(c, 2) ? BPF_ABS ^ BPF_IND : BPF_W ^ BPF_H;
		value = likely_value(c, state, load);
		mask = masks ? U32_MAX << (size == 2 ? 1 : 2 + below(c, 2)) : U32_MAX;
		append(c, load);
		if (masks)
			append(c, (struct sock_filter)BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask));
		/* The second part of a key, as for an Ethernet address. */
		if (wide) {
			value &= mask;
			append(c, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 2));
			load.k += 2 * size;
			mask = U32_MAX;
			value = likely_value(c, state, load);
			append(c, load);
		}
		skip = end - c->nr_filter + (verdicts && one_in(c, 4));
		append(c, (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, value & mask, skip, 0));
	}
	while (c->nr_filter < end)
		append(c, (struct sock_filter)BPF_STMT(BPF_MISC | BPF_TAX, 0));
	while (c->nr_filter < CASE_MAX_FILTER)
		append(c, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, c->nr_filter - end));
	aim_jumps(c);
	c->nr_spans -= 3;
	rejit_free(state);
	return true;
}
