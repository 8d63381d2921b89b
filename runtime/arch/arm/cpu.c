// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for 32-bit ARM. */

#include <linux/mm.h>
#include <linux/smp.h>
#include <asm/cacheflush.h>
#include <asm/cputype.h>
#include <asm/hwcap.h>

#include "arch/arm/arm.h"
#include "runtime/arch/arch.h"

/* UDF in A32. In Thumb, UDF and then a branch to the next halfword. */
#define ARM_TRAP		0xe7ffdeff

/* Positions of fields in the instruction set attribute registers. */
#define ISAR0_BITFIELD		8
#define ISAR3_SYNCH_PRIM	12
#define ISAR4_BARRIER		16

#define SYNCH_PRIM_LDREXD	2

/*
 * Erratum 430973: when code is replaced, a Cortex-A8 can take a stale prediction of a
 * branch between A32 and Thumb, and run on in the wrong one. So it gets the kernel's.
 */
static bool thumb_is_hazardous(void)
{
	return !IS_ENABLED(CONFIG_THUMB2_KERNEL) && read_cpuid_part() == ARM_CPU_PART_CORTEX_A8;
}

/* An ARM1176 claims ARMv7's memory model, so only the instruction set tells them apart. */
static bool cpu_is_v7(void)
{
	return cpuid_feature_extract(CPUID_EXT_ISAR0, ISAR0_BITFIELD) > 0 &&
	       cpuid_feature_extract(CPUID_EXT_ISAR4, ISAR4_BARRIER) > 0;
}

static const char *refusal(void)
{
	if (!IS_ENABLED(CONFIG_AEABI))
		return "only EABI kernels are supported";
	if (__LINUX_ARM_ARCH__ < 6 || (read_cpuid_id() & 0xf0000) != 0xf0000 ||
	    cpuid_feature_extract(CPUID_EXT_ISAR3, ISAR3_SYNCH_PRIM) < SYNCH_PRIM_LDREXD)
		return "the CPU is older than ARMv6K";
	return NULL;
}

static pgprot_t text(void)
{
	return __pgprot(pgprot_val(PAGE_KERNEL_EXEC) | L_PTE_RDONLY);
}

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_THUMB2, &rejit_thumb2, REJIT_ARM_V7, thumb_is_hazardous },
		{ REJIT_ISA_A32, &rejit_a32 },
		{ }
	},
	.optional = REJIT_ARM_V7 | REJIT_ARM_DIV | REJIT_ARM_PERCPU,
	.refusal = refusal,
	.trap = ARM_TRAP,
	.text = text,
};

u32 rejit_arch_features(enum rejit_isa isa, u32 mask)
{
	u32 features = 0;

	if (cpu_is_v7() && !(mask & REJIT_ARM_V7)) {
		features |= REJIT_ARM_V7;
		if (elf_hwcap & (isa == REJIT_ISA_THUMB2 ? HWCAP_IDIVT : HWCAP_IDIVA))
			features |= REJIT_ARM_DIV;
	}
	/* A kernel that also runs on plain ARMv6 may leave the register unset. */
	if (IS_ENABLED(CONFIG_SMP) && !IS_ENABLED(CONFIG_CPU_V6))
		features |= REJIT_ARM_PERCPU;
	if (IS_ENABLED(CONFIG_FRAME_POINTER))
		features |= REJIT_ARM_FP;
	return features & ~mask;
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	flush_icache_range(start, end);
	/* The flush is broadcast, but does not empty the other CPUs' pipelines. */
	kick_all_cpus_sync();
}

/* The flush survives a fault, since it also serves user space. */
void rejit_arch_sync_word(const void *address, void *alias)
{
	flush_icache_range((unsigned long)alias, (unsigned long)alias + sizeof(u32));
	flush_icache_range((unsigned long)address, (unsigned long)address + sizeof(u32));
}
