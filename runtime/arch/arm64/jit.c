// SPDX-License-Identifier: GPL-2.0
/*
 * The images of the stock JIT for arm64.
 *
 * An image may be terabytes from the module, so a detour is a short branch to a veneer,
 * which loads the target from a literal. Those take 8 bytes each, and the kernel pads
 * every image with at least 16: some before it, and at least 8 after.
 */

#include "runtime/arch/arch.h"

#define A64_B			0x14000000
#define A64_BR_X10		0xd61f0140
#define A64_BR_X16		0xd61f0200
#define A64_CLEARBHB		0xd50322df
#define A64_HVC			0xd4000002
#define A64_ISB			0xd50330df
#define A64_LDR_X16		0x58000010
#define A64_MOV_X9_LR		(REJIT_KERNEL_MOVES_BY_ORR ? 0xaa1e03e9 : 0x910003c9)
#define A64_NOP			0xd503201f
#define A64_SMC			0xd4000003

/* A barrier's option, which the kernel leaves 0 in ISB where assemblers do not. */
#define BARRIER_OPTION		GENMASK(11, 8)

/* The distances of B and of LDR, in words. */
#define B_DISTANCE		GENMASK(25, 0)
#define LDR_DISTANCE		GENMASK(23, 5)

/* Set in a NOP, and clear in the B or BL that replaces it. */
#define A64_NOT_A_BRANCH	BIT(30)

/* A function saves its return address in x9, and then has the NOP that a hook replaces. */
#define HOOK_SITE		(IS_ENABLED(CONFIG_ARM64_BTI_KERNEL) + 1)
#define DETOUR_SITE		(HOOK_SITE + 1)

/* The size of a chunk of the kernel's packs of images, which it keeps to itself. */
#define PACK_CHUNK		64

/* From the detour's site on: what rejit_arm64_enter() does in its own way. */
static const u32 prologue[] = {
#ifdef CONFIG_ARM64_PTR_AUTH_KERNEL
	0xd503233f,	/* paciasp */
#endif
	0xa9bf7bfd,	/* stp x29, x30, [sp, #-16]! */
	0x910003fd,	/* mov x29, sp */
#if REJIT_KERNEL_COUNTS_BY_POINTER
	0xa9bf6bff,	/* stp xzr, x26, [sp, #-16]! */
	0x910003fa,	/* mov x26, sp */
#else
	0xa9bf53f3,	/* stp x19, x20, [sp, #-16]! */
	0xa9bf5bf5,	/* stp x21, x22, [sp, #-16]! */
	0xa9bf6bf9,	/* stp x25, x26, [sp, #-16]! */
	0xa9bf73fb,	/* stp x27, x28, [sp, #-16]! */
	0x910003f9,	/* mov x25, sp */
	0xd280001a,	/* mov x26, #0 */
#endif
};

asmlinkage u32 rejit_arm64_enter(const void *ctx, unsigned long count, const void *entry,
				 unsigned long by_pointer);

/* Where the literal can go, or NULL. @veneer is the first word past the image. */
static const u32 *place_literal(const void *image, const u32 *veneer)
{
	const unsigned long unit = REJIT_KERNEL_PACKS_IMAGES ? PACK_CHUNK : PAGE_SIZE;
	const struct bpf_binary_header *header = (void *)round_down((unsigned long)image, unit);
	long before = image - (const void *)header->image;
	long after = (const void *)header + header->size - (const void *)veneer;

	if (before < 0 || after < (long)sizeof(u64) || !IS_ALIGNED(before | after, sizeof(u64)))
		return NULL;
	if (after > sizeof(u64))
		return veneer + 2;
	return before && (const void *)veneer - image < SZ_1M - sizeof(u64) ? image - sizeof(u64) :
									       NULL;
}

const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch)
{
	const struct bpf_prog *first = prog->aux->func_cnt ? prog->aux->func[0] : prog;
	const void *image = prog->bpf_func;
	/* An image ends with a jump to any far hook, whose address the length leaves out. */
	const u32 *veneer = image + prog->jited_len + sizeof(u64), *literal;
	const u32 *site = (const u32 *)image + DETOUR_SITE;

	if (site[-2] != A64_MOV_X9_LR || memcmp(site, prologue, sizeof(prologue)))
		return "its JIT emits another prologue";
	literal = place_literal(image, veneer);
	if (!literal || veneer[-3] != A64_BR_X10 || first->aux->num_exentries)
		return "its JIT leaves no room for a detour";

	rejit_patch_add(patch, literal, lower_32_bits(target));
	rejit_patch_add(patch, literal + 1, upper_32_bits(target));
	rejit_patch_add(patch, veneer, A64_LDR_X16 | ((literal - veneer) << 5 & LDR_DISTANCE));
	rejit_patch_add(patch, veneer + 1, A64_BR_X16);
	patch->nr_lasting = patch->nr_words;
	rejit_patch_add(patch, site, A64_B | (veneer - site));
	return NULL;
}

unsigned long rejit_arch_follow_detour(const void *image)
{
	const u32 *code = (const u32 *)image + DETOUR_SITE;

	if ((*code & ~B_DISTANCE) != A64_B)
		return 0;
	code += *code & B_DISTANCE;
	return *(const u64 *)(code + sign_extend32(*code >> 5, 18));
}

u32 rejit_arch_resume(const void *ctx, u32 count, const void *image)
{
	return rejit_arm64_enter(ctx, count, image + DETOUR_SITE * sizeof(u32) + sizeof(prologue),
				 REJIT_KERNEL_COUNTS_BY_POINTER);
}

bool rejit_arch_guard(const void *image, struct rejit_guard *guard)
{
	const u32 *site = (const u32 *)image + HOOK_SITE;

	guard->address = (unsigned long)site;
	guard->value = A64_NOP;
	guard->telltale = A64_NOT_A_BRANCH;
	return site[-1] == A64_MOV_X9_LR && READ_ONCE(*site) == A64_NOP;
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
