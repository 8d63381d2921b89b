// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for arm64. */

#include <linux/cacheflush.h>
#include <asm/cpufeature.h>
#include <asm/virt.h>

#include "arch/arm64/arm64.h"
#include "runtime/arch.h"

#define A64_BRK_FAULT		0xd4202000
#define A64_CLEARBHB		0xd50322df
#define A64_HVC			0xd4000002
#define A64_ISB			0xd5033fdf
#define A64_MOV_X9_LR		(REJIT_KERNEL_MOVES_BY_ORR ? 0xaa1e03e9 : 0x910003c9)
#define A64_MOV_X26_SP		0x910003fa
#define A64_MOV_X26_ZERO	0xd280001a
#define A64_NOP			0xd503201f
#define A64_SMC			0xd4000003

/* Set in a NOP, and clear in the B or BL that replaces it. */
#define A64_NOT_A_BRANCH	BIT(30)

#define NR_BTI			IS_ENABLED(CONFIG_ARM64_BTI_KERNEL)
#define NR_PAC			IS_ENABLED(CONFIG_ARM64_PTR_AUTH_KERNEL)

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_ARM64, "arm64", &rejit_arm64 },
		{ }
	},
	.features = (const struct rejit_feature_desc[]) {
		{ "lse", REJIT_ARM64_LSE, true },
		{ "pac", REJIT_ARM64_PAC },
		{ "bti", REJIT_ARM64_BTI },
		{ "vhe", REJIT_ARM64_VHE },
		{ "nospec", REJIT_ARM64_NOSPEC },
		{ "sb", REJIT_ARM64_SB, true },
		{ }
	},
	.trap = A64_BRK_FAULT,
	.patchable = true,
};

const char *rejit_arch_obstacle(void)
{
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		return "only little-endian kernels are supported";
	return NULL;
}

u32 rejit_arch_features(enum rejit_isa isa, u32 mask)
{
	u32 features = 0;

	if (cpu_have_named_feature(ATOMICS))
		features |= REJIT_ARM64_LSE;
	if (NR_PAC)
		features |= REJIT_ARM64_PAC;
	if (NR_BTI)
		features |= REJIT_ARM64_BTI;
	if (is_kernel_in_hyp_mode())
		features |= REJIT_ARM64_VHE;
	if (REJIT_KERNEL_NEEDS_NOSPEC) {
		features |= REJIT_ARM64_NOSPEC;
		if (cpu_have_named_feature(SB))
			features |= REJIT_ARM64_SB;
	}
	return features & ~mask;
}

unsigned long rejit_arch_percpu_offset_at(void)
{
	return 0;
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	flush_icache_range(start, end);
}

/* Stock tail calls enter just after the prologue has set up the counter in x26. */
u32 rejit_arch_tail_entry(const void *image)
{
	const bool by_pointer = REJIT_KERNEL_COUNTS_BY_POINTER;
	const unsigned int length = NR_BTI + NR_PAC + (by_pointer ? 6 : 10);
	const u32 *code = image;

	if (code[NR_BTI] != A64_MOV_X9_LR ||
	    code[length - 1] != (by_pointer ? A64_MOV_X26_SP : A64_MOV_X26_ZERO))
		return 0;
	return length * sizeof(*code);
}

/* A function saves its return address in x9, and then has the NOP that a hook replaces. */
bool rejit_arch_guard(const void *image, struct rejit_guard *guard)
{
	const u32 *code = (const u32 *)image + NR_BTI;

	guard->address = (unsigned long)&code[1];
	guard->value = A64_NOP;
	guard->telltale = A64_NOT_A_BRANCH;
	return code[0] == A64_MOV_X9_LR && READ_ONCE(code[1]) == A64_NOP;
}

/* Each form of the Spectre-BHB sequence has an instruction that no filter needs. */
bool rejit_arch_scrubs_history(const void *image, u32 size)
{
	const u32 *code;

	for (code = image; (const void *)code < image + size; code++)
		if (*code == A64_CLEARBHB || *code == A64_ISB || *code == A64_HVC ||
		    *code == A64_SMC)
			return true;
	return false;
}
