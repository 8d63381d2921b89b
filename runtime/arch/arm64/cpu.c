// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for arm64. */

#include <linux/mm.h>
#include <asm/cacheflush.h>
#include <asm/cpufeature.h>
#include <asm/virt.h>

#include "arch/arm64/arm64.h"
#include "runtime/arch/arch.h"

#define A64_BRK_FAULT		0xd4202000

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_ARM64, &rejit_arm64 },
		{ }
	},
	.optional = REJIT_ARM64_LSE | REJIT_ARM64_SB,
	.trap = A64_BRK_FAULT,
	.scrubs = rejit_arm64_scrubs,
	.replacement = rejit_arm64_replacement,
};

u32 rejit_arch_features(enum rejit_isa isa, u32 mask)
{
	u32 features = 0;

	if (cpu_have_named_feature(ATOMICS))
		features |= REJIT_ARM64_LSE;
	if (IS_ENABLED(CONFIG_ARM64_PTR_AUTH_KERNEL))
		features |= REJIT_ARM64_PAC;
	if (IS_ENABLED(CONFIG_ARM64_BTI_KERNEL))
		features |= REJIT_ARM64_BTI;
	if (is_kernel_in_hyp_mode())
		features |= REJIT_ARM64_VHE;
	if (!rejit_kernel.ignores_nospec) {
		features |= REJIT_ARM64_NOSPEC;
		if (cpu_have_named_feature(SB))
			features |= REJIT_ARM64_SB;
	}
	return features & ~mask;
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	flush_icache_range(start, end);
}

/* The instruction cache may be indexed by address, and @address must not be touched. */
void rejit_arch_sync_word(const void *address, void *alias)
{
	caches_clean_inval_pou((unsigned long)alias, (unsigned long)alias + sizeof(u32));
	icache_inval_all_pou();
	isb();
}
