// SPDX-License-Identifier: GPL-2.0
/* The images of the stock JIT for 32-bit ARM, which are A32 in every kernel. */

#include "runtime/arch/arch.h"

/* ldr pc, [pc, #-12]: through the word before this instruction, to A32 or to Thumb. */
#define A32_DETOUR	0xe51ff00c
/* In place of the instruction that makes space for this program's own stack. */
#define ANY_INSN	0

/* What rejit_arm_enter() does in its own way. Tail calls enter just after it. */
static const u32 prologue[] = {
#ifdef CONFIG_FRAME_POINTER
	0xe1a0c00d,	/* mov ip, sp */
	0xe92ddbf0,	/* push {r4-r9, fp, ip, lr, pc} */
	0xe24cb004,	/* sub fp, ip, #4 */
#else
	0xe92d4bf0,	/* push {r4-r9, fp, lr} */
	0xe1a0b00d,	/* mov fp, sp */
#endif
	0xe3a03000,	/* mov r3, #0 */
	0xe24d2050,	/* sub r2, sp, #80 */
	ANY_INSN,
	/* strd r2, r3, to the slot of BPF's frame pointer */
	IS_ENABLED(CONFIG_FRAME_POINTER) ? 0xe14b26f4 : 0xe14b24f0,
	0xe3a02000,	/* mov r2, #0 */
	/* strd r2, r3, to the slot of the count */
	IS_ENABLED(CONFIG_FRAME_POINTER) ? 0xe14b26fc : 0xe14b24f8,
	0xe1a02000,	/* mov r2, r0 */
};

asmlinkage u64 rejit_arm_enter(const void *ctx, u32 count, const void *entry);

const char *rejit_arch_study(const struct bpf_prog *probe)
{
	const u32 *code = (const u32 *)probe->bpf_func;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(prologue); i++)
		if (prologue[i] != ANY_INSN && code[i] != prologue[i])
			return "its JIT emits another prologue";
	return NULL;
}

bool rejit_arch_has_patch_sites(void)
{
	return false;
}

/* The word before an image is the padding of its header, or of the gap that follows that. */
const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch)
{
	const u32 *code = (const u32 *)prog->bpf_func;
	const char *refusal = rejit_arch_study(prog);

	if (refusal)
		return refusal;
	/* The header is one word. */
	if (offset_in_page(code) < 2 * sizeof(*code))
		return "its JIT leaves no space for a detour";

	rejit_patch_add(patch, code - 1, target);
	patch->nr_lasting = patch->nr_words;
	rejit_patch_add(patch, code, A32_DETOUR);
	return NULL;
}

u32 rejit_arch_hops(const struct rejit_hop **hops)
{
	static const struct rejit_hop way[] = {
		{ .size = 4, .mask = U32_MAX, .value = A32_DETOUR },
		{ .offset = -4, .size = 4, .is_pointer = true },
	};

	*hops = way;
	return ARRAY_SIZE(way);
}

u64 rejit_arch_resume(const void *ctx, unsigned long *count, const void *image)
{
	return rejit_arm_enter(ctx, *count, image + sizeof(prologue));
}

/* It has no subprograms. */
bool rejit_arch_count_returns(const struct bpf_prog *prog)
{
	return false;
}

bool rejit_arch_check_site(const void *image, struct rejit_entry_check *check)
{
	return false;
}
