// SPDX-License-Identifier: GPL-2.0
/*
 * The images of the stock JIT for arm64.
 *
 * An image may be terabytes from the module, so a detour is a short branch to a veneer,
 * which loads the target from a literal. Those take two words each. The kernel pads every
 * image with at least four, and its header, which has one member, with a fifth. However
 * those lie before and after the image, they hold two pairs.
 */

#include "runtime/arch/arch.h"

#define A64_B			0x14000000
#define A64_BR_X10		0xd61f0140
#define A64_BR_X16		0xd61f0200
#define A64_BTI_C		0xd503245f
#define A64_BTI_JC		0xd50324df
#define A64_CLEARBHB		0xd50322df
#define A64_HVC			0xd4000002
#define A64_ISB			0xd50330df
#define A64_LDR_X10_AHEAD	0x5800004a
#define A64_LDR_X16		0x58000010
#define A64_MOV_X9_LR_BY_ADD	0x910003c9
#define A64_MOV_X9_LR_BY_ORR	0xaa1e03e9
#define A64_NOP			0xd503201f
#define A64_PACIASP		0xd503233f
#define A64_SMC			0xd4000003

/* A barrier's option, which the kernel leaves 0 in ISB where assemblers do not. */
#define BARRIER_OPTION		GENMASK(11, 8)

/* The distances of B and of LDR, in words. */
#define B_DISTANCE		GENMASK(25, 0)
#define LDR_DISTANCE		GENMASK(23, 5)

/* Set in a NOP, and clear in the B or BL that replaces it. */
#define A64_NOT_A_BRANCH	BIT(30)
/* Set in the PACIASP or STP at the site of a detour, and clear in the B that replaces it. */
#define A64_NOT_A_DETOUR	BIT(31)

#define LANDING_PAD		IS_ENABLED(CONFIG_ARM64_BTI_KERNEL)
/* The size of a chunk of the kernel's packs of images, which it keeps to itself. */
#define PACK_CHUNK		64
/* An image with a site for trampolines ends with the address of any far one. */
#define PLT_TARGET_SIZE		(jit.has_patch_sites ? sizeof(u64) : 0)

/* What rejit_arm64_enter() does in place of the prologue; it tests these bits by number. */
enum frame_trait {
	SIGNS_RETURN		= BIT(0),
	COUNTS_BY_POINTER	= BIT(1),
	SAVES_X27_X28		= BIT(2),
};

#define FRAME_RECORD		0xa9bf7bfd, 0x910003fd	/* stp x29, x30; mov x29, sp */
#define SAVE_X19_TO_X26		0xa9bf53f3, 0xa9bf5bf5, 0xa9bf6bf9
#define CLEAR_COUNT		0x910003f9, 0xd280001a	/* mov x25, sp; mov x26, #0 */

/* The prologues that the JIT has had, after any PACIASP and up to where tail calls enter. */
static const struct frame {
	u32 traits;
	u32 length;
	u32 words[8];
} frames[] = {
	{ 0, 7, { FRAME_RECORD, SAVE_X19_TO_X26, CLEAR_COUNT } },
	{ SAVES_X27_X28, 8, { FRAME_RECORD, SAVE_X19_TO_X26, 0xa9bf73fb, CLEAR_COUNT } },
	/* stp xzr, x26, [sp, #-16]!; mov x26, sp */
	{ COUNTS_BY_POINTER, 4, { FRAME_RECORD, 0xa9bf6bff, 0x910003fa } },
};

/**
 * struct jit - the shape of this kernel's images, in words
 * @has_patch_sites: a function saves its return address in x9, and then has a NOP for a trampoline
 * @site: of the detour, after all that
 * @entry: where tail calls enter
 * @traits: of the frame between the two
 * @prologue: the words before @entry
 * @alignment: of an image's header, in bytes
 */
static struct jit {
	bool has_patch_sites;
	u32 site;
	u32 entry;
	u32 traits;
	u32 prologue[12];
	u32 alignment;
} jit __ro_after_init;

/* The branch at the site, the veneer's load, and the literal. */
static struct rejit_hop way[] __ro_after_init = {
	{ .size = 4, .mask = (u32)~B_DISTANCE, .value = A64_B, .nr_bits = 26, .shift = 2 },
	{ .size = 4, .first_bit = 5, .nr_bits = 19, .shift = 2 },
	{ .size = 8, .is_pointer = true },
};

asmlinkage u64 rejit_arm64_enter(const void *ctx, unsigned long *count, const void *entry,
				 unsigned long traits);

static const struct bpf_binary_header *header_of(const void *image, unsigned long alignment)
{
	return (const void *)round_down((unsigned long)image - REJIT_CFI_OFFSET, alignment);
}

const char *rejit_arch_study(const struct bpf_prog *probe)
{
	const u32 *image = (const u32 *)probe->bpf_func, *code = image + LANDING_PAD;
	const struct frame *frame = frames;

	/* PACIASP is a landing pad too, but would sign the return address ahead of a detour. */
	if (LANDING_PAD && *image != A64_BTI_C && *image != A64_BTI_JC)
		return "its JIT's code does not start with a BTI";
	/* Without packs, this finds traps, or else the header of a whole page. */
	jit.alignment = rejit_image_size(header_of(image, PACK_CHUNK)) < PAGE_SIZE ? PACK_CHUNK :
										     PAGE_SIZE;
	jit.has_patch_sites = (*code == A64_MOV_X9_LR_BY_ADD || *code == A64_MOV_X9_LR_BY_ORR) &&
			code[1] == A64_NOP;
	code += 2 * jit.has_patch_sites;
	jit.site = code - image;
	way->offset = jit.site * sizeof(*code);
	jit.traits = *code == A64_PACIASP ? SIGNS_RETURN : 0;
	code += *code == A64_PACIASP;
	while (memcmp(code, frame->words, frame->length * sizeof(*code)))
		if (++frame == frames + ARRAY_SIZE(frames))
			return "its JIT emits another prologue";
	jit.traits |= frame->traits;
	jit.entry = code + frame->length - image;
	memcpy(jit.prologue, image, jit.entry * sizeof(*image));
	return NULL;
}

bool rejit_arch_has_patch_sites(void)
{
	return jit.has_patch_sites;
}

/* An image, and the padding round it. */
struct extent {
	const void *low, *start, *end, *high;
};

/* Extends the image by 8 bytes, at its end if it can. Returns those, or NULL. */
static const u32 *take_padding(struct extent *extent)
{
	if (extent->high - extent->end >= (long)sizeof(u64)) {
		extent->end += sizeof(u64);
		return extent->end - sizeof(u64);
	}
	extent->start -= sizeof(u64);
	return extent->start >= extent->low ? extent->start : NULL;
}

const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch)
{
	const struct bpf_prog *first = prog->aux->func_cnt ? prog->aux->func[0] : prog;
	const void *image = prog->bpf_func;
	const struct bpf_binary_header *header = header_of(image, jit.alignment);
	const u32 *site = (const u32 *)image + jit.site, *end = image + first->jited_len;
	struct extent extent = {
		.low = (const u32 *)header + 1,
		.start = image - REJIT_CFI_OFFSET,
		.end = (const void *)end + PLT_TARGET_SIZE,
		.high = (const void *)header + rejit_image_size(header),
	};
	const u32 *veneer, *literal;

	if (memcmp(site, jit.prologue + jit.site, (jit.entry - jit.site) * sizeof(*site)))
		return "its JIT emits another prologue";
	/* The fix-ups of loads that may fault follow the code. */
	if (first->aux->num_exentries)
		extent.end = max_t(const void *, extent.end,
				 first->aux->extable + first->aux->num_exentries);
	if (extent.start < extent.low || extent.end > extent.high ||
	    (jit.has_patch_sites && end[-1] != A64_BR_X10))
		return "its JIT lays out an image in another way";
	/* The two stay together if they can, since a load reaches only a megabyte. */
	if (extent.high - extent.end < 2 * (long)sizeof(u64) &&
	    extent.start - extent.low >= 2 * (long)sizeof(u64))
		extent.high = extent.end;
	veneer = take_padding(&extent);
	literal = take_padding(&extent);
	if (!veneer || !literal || abs(literal - veneer) >= SZ_1M / sizeof(u32))
		return "its JIT leaves no space for a detour";

	rejit_patch_add(patch, literal, lower_32_bits(target));
	rejit_patch_add(patch, literal + 1, upper_32_bits(target));
	rejit_patch_add(patch, veneer, A64_LDR_X16 | ((literal - veneer) << 5 & LDR_DISTANCE));
	rejit_patch_add(patch, veneer + 1, A64_BR_X16);
	patch->nr_lasting = patch->nr_words;
	rejit_patch_add(patch, site, A64_B | ((veneer - site) & B_DISTANCE));
	return NULL;
}

u32 rejit_arch_hops(const struct rejit_hop **hops)
{
	*hops = way;
	return ARRAY_SIZE(way);
}

u64 rejit_arch_resume(const void *ctx, unsigned long *count, const void *image)
{
	return rejit_arm64_enter(ctx, count, (const u32 *)image + jit.entry, jit.traits);
}

bool rejit_arch_count_returns(const struct bpf_prog *prog)
{
	return jit.traits & COUNTS_BY_POINTER;
}

bool rejit_arch_check_site(const void *image, struct rejit_entry_check *check)
{
	const u32 *site = (const u32 *)image + LANDING_PAD + 1;

	check->address = (unsigned long)site;
	check->value = A64_NOP;
	check->marker = A64_NOT_A_BRANCH;
	return site[-1] == jit.prologue[LANDING_PAD] && READ_ONCE(*site) == A64_NOP;
}

static u32 add_check(struct rejit_entry_check *checks, u32 *count, const u32 *word, u32 marker)
{
	u32 value = READ_ONCE(*word);

	checks[(*count)++] = (struct rejit_entry_check) { (unsigned long)word, value, marker };
	return value;
}

/* A branch that cannot reach goes through the PLT at the end of its own image. */
const void *rejit_arm64_replacement(const void *image, struct rejit_entry_check *checks, u32 *count)
{
	const u32 *code = (const u32 *)image + LANDING_PAD + 1;
	u32 branch = add_check(checks, count, code, 0), low;

	if ((branch & ~B_DISTANCE) != A64_B)
		return NULL;
	code += sign_extend32(branch, 25);
	if (code[0] == A64_LDR_X10_AHEAD && code[1] == A64_BR_X10) {
		low = add_check(checks, count, code + 2, 0);
		code = (const u32 *)(low | (u64)add_check(checks, count, code + 3, 0) << 32);
	}
	/* Just as it is detached, that PLT leads to a few instructions of the kernel's. */
	if (code[LANDING_PAD] != jit.prologue[LANDING_PAD])
		return NULL;
	add_check(checks, count, code + jit.site, A64_NOT_A_DETOUR);
	rejit_arch_check_site(code, &checks[(*count)++]);
	return code;
}

/* Each form of the Spectre-BHB sequence has an instruction that no filter needs. */
bool rejit_arm64_scrubs(const void *image, u32 size)
{
	const u32 *code;

	for (code = image; (const void *)code < image + size; code++)
		if (*code == A64_CLEARBHB || (*code & ~BARRIER_OPTION) == A64_ISB ||
		    *code == A64_HVC || *code == A64_SMC)
			return true;
	return false;
}
