// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel expands each legacy packet load (BPF_ABS, BPF_IND) into a helper call
 * and a test, for classic filters often behind a fast path. This puts the one
 * instruction back, so that the compiler can share bounds checks between loads.
 *
 * Each sequence holds a call that no program can make for itself. It is thus the
 * kernel's work, which nothing jumps into and whose scratch registers are dead
 * afterwards. Whatever does not match exactly stays, and is translated as it is.
 */

#include "runtime/import/importer.h"

struct cursor {
	const struct rejit_importer *im;
	u32 at;
};

struct packet_load {
	u8 mode;
	u8 size;
	u8 index;		/* the register, for BPF_IND */
	s32 offset;
	u32 helper;
};

static const struct {
	const char *name;
	u8 size;
	bool classic;
} load_helpers[] = {
	{ "bpf_skb_load_helper_8",		BPF_B, true },
	{ "bpf_skb_load_helper_16",		BPF_H, true },
	{ "bpf_skb_load_helper_32",		BPF_W, true },
	{ "bpf_skb_load_helper_8_no_cache",	BPF_B, false },
	{ "bpf_skb_load_helper_16_no_cache",	BPF_H, false },
	{ "bpf_skb_load_helper_32_no_cache",	BPF_W, false },
};

/* Past the end there is an instruction that matches nothing. */
static struct bpf_insn peek(const struct cursor *c)
{
	return c->at < c->im->source.nr_insns ? c->im->insns[c->at] : (struct bpf_insn) { };
}

static bool take(struct cursor *c, struct bpf_insn wanted)
{
	struct bpf_insn insn = peek(c);

	if (memcmp(&insn, &wanted, sizeof(insn)))
		return false;
	c->at++;
	return true;
}

/* Takes the 64-bit operation @op on @reg with any immediate. */
static bool take_immediate(struct cursor *c, u8 op, u8 reg, s32 *imm)
{
	s32 found = peek(c).imm;

	if (!take(c, BPF_ALU64_IMM(op, reg, found)))
		return false;
	*imm = found;
	return true;
}

/* @reg = a constant, or a register, or their sum. */
static bool take_offset(struct cursor *c, u8 reg, struct packet_load *load)
{
	*load = (struct packet_load) { .mode = BPF_ABS };
	if (take_immediate(c, BPF_MOV, reg, &load->offset))
		return true;
	load->mode = BPF_IND;
	load->index = peek(c).src_reg;
	if (!take(c, BPF_MOV64_REG(reg, load->index)))
		return false;
	take_immediate(c, BPF_ADD, reg, &load->offset);
	return true;
}

static bool take_helper_call(struct cursor *c, struct packet_load *load)
{
	const struct rejit_source *source = &c->im->source;
	unsigned int i;

	load->helper = peek(c).imm;
	if (!take(c, BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, load->helper)))
		return false;
	for (i = 0; i < ARRAY_SIZE(load_helpers); i++) {
		load->size = load_helpers[i].size;
		if (load_helpers[i].classic == source->classic &&
		    !strcmp(load_helpers[i].name, source->helpers[load->helper].name))
			return true;
	}
	return false;
}

/* A negative result ends the program with 0. The verifier may have added an extension. */
static bool take_failure_exit(struct cursor *c)
{
	bool extended = take(c, BPF_JMP_IMM(BPF_JSGE, BPF_REG_0, 0, 3));

	return (extended || take(c, BPF_JMP_IMM(BPF_JSGE, BPF_REG_0, 0, 2))) &&
	       take(c, BPF_ALU32_REG(BPF_XOR, BPF_REG_0, BPF_REG_0)) &&
	       (!extended || take(c, BPF_MOV32_REG(BPF_REG_0, BPF_REG_0))) &&
	       take(c, BPF_EXIT_INSN());
}

static bool take_ebpf_load(struct cursor *c, struct packet_load *load)
{
	return take_offset(c, BPF_REG_2, load) &&
	       take(c, BPF_MOV64_REG(BPF_REG_1, BPF_REG_CTX)) &&
	       take_helper_call(c, load) && take_failure_exit(c);
}

static bool take_slow_path(struct cursor *c, struct packet_load *load)
{
	return take(c, BPF_MOV64_REG(BPF_REG_1, BPF_REG_CTX)) &&
	       take(c, BPF_MOV64_REG(BPF_REG_2, BPF_REG_D)) &&
	       take(c, BPF_MOV64_REG(BPF_REG_3, BPF_REG_H)) &&
	       take_offset(c, BPF_REG_4, load) &&
	       (load->mode == BPF_ABS || load->index == BPF_REG_X) &&
	       take_helper_call(c, load) && take_failure_exit(c);
}

static bool take_direct_read(struct cursor *c, const struct packet_load *load)
{
	if (load->offset <= S16_MAX)
		return take(c, BPF_LDX_MEM(load->size, BPF_REG_A, BPF_REG_D, load->offset));
	return take(c, BPF_MOV64_REG(BPF_REG_TMP, BPF_REG_D)) &&
	       take(c, BPF_ALU64_IMM(BPF_ADD, BPF_REG_TMP, load->offset)) &&
	       take(c, BPF_LDX_MEM(load->size, BPF_REG_A, BPF_REG_TMP, 0));
}

/* The fast path tests the length, and says where its slow path is. The two must agree. */
static bool take_both_paths(struct cursor *c, struct packet_load *load)
{
	struct bpf_insn test;
	struct cursor slow;
	s32 offset = 0;
	u32 slow_start;
	int bytes;

	if (!take(c, BPF_MOV64_REG(BPF_REG_TMP, BPF_REG_H)))
		return false;
	take_immediate(c, BPF_SUB, BPF_REG_TMP, &offset);
	test = peek(c);
	slow_start = c->at + 1 + test.off;
	slow = (struct cursor) { c->im, slow_start };
	if (!take_slow_path(&slow, load) || load->mode != BPF_ABS || load->offset != offset)
		return false;

	bytes = bpf_size_to_bytes(load->size);
	if (!take(c, BPF_JMP_IMM(BPF_JSLT, BPF_REG_TMP, bytes, test.off)) ||
	    !take_direct_read(c, load) ||
	    (bytes > 1 && !take(c, BPF_ENDIAN(BPF_FROM_BE, BPF_REG_A, bytes * 8))) ||
	    !take(c, BPF_JMP_A(slow.at - slow_start)) || c->at != slow_start)
		return false;
	*c = slow;
	return true;
}

/* Returns the length of the expansion that starts at @at, or 0. */
static u32 match_load(const struct rejit_importer *im, u32 at, struct packet_load *load)
{
	struct cursor first = { im, at }, second = first;

	if (!im->source.classic)
		return take_ebpf_load(&first, load) ? first.at - at : 0;
	if (take_both_paths(&first, load))
		return first.at - at;
	return take_slow_path(&second, load) ? second.at - at : 0;
}

/* A converted filter starts by clearing A and X and saving the context. */
static bool is_classic(const struct rejit_importer *im)
{
	struct cursor c = { im, 0 };

	return bpf_prog_was_classic(im->prog) &&
	       take(&c, BPF_ALU32_REG(BPF_XOR, BPF_REG_A, BPF_REG_A)) &&
	       take(&c, BPF_ALU32_REG(BPF_XOR, BPF_REG_X, BPF_REG_X)) &&
	       take(&c, BPF_MOV64_REG(BPF_REG_CTX, BPF_REG_1));
}

/* Runs after the calls have been given their indices. */
int rejit_import_packet_loads(struct rejit_importer *im)
{
	struct packet_load load;
	u32 at, length, i;

	im->source.classic = is_classic(im);
	for (at = 0; at < im->source.nr_insns; at += length ?: 1) {
		length = match_load(im, at, &load);
		if (!length)
			continue;
		if (im->source.classic)
			load.helper = rejit_add_loader(im, load.helper,
						       bpf_size_to_bytes(load.size));
		im->insns[at] = BPF_RAW_INSN(BPF_LD | load.mode | load.size, 0, load.index,
					     load.helper, load.offset);
		for (i = 1; i < length; i++)
			im->insns[at + i] = (struct bpf_insn) { .code = REJIT_NOP };
	}
	return 0;
}
