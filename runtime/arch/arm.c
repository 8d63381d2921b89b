// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for 32-bit ARM. */

#include <linux/cacheflush.h>
#include <linux/smp.h>
#include <asm/cputype.h>
#include <asm/hwcap.h>

#include "arch/arm/arm.h"
#include "runtime/arch.h"

#define A32_MOV_IP_SP		0xe1a0c00d
#define A32_MOV_R2_R0		0xe1a02000
#define A32_PUSH_R4_R9_FP_LR	0xe92d4bf0

/* UDF in A32. In Thumb, UDF and then a branch to the next halfword. */
#define ARM_TRAP		0xe7ffdeff

/* Positions of fields in the instruction set attribute registers. */
#define ISAR0_BITFIELD		8
#define ISAR3_SYNCH_PRIM	12
#define ISAR4_BARRIER		16

#define SYNCH_PRIM_LDREXD	2

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_THUMB2, "thumb2", &rejit_thumb2, REJIT_ARM_V7 },
		{ REJIT_ISA_A32, "a32", &rejit_a32 },
		{ }
	},
	.features = (const struct rejit_feature_desc[]) {
		{ "v7", REJIT_ARM_V7, true },
		{ "div", REJIT_ARM_DIV, true },
		{ "percpu", REJIT_ARM_PERCPU, true },
		{ }
	},
	.trap = ARM_TRAP,
};

/* An ARM1176 claims ARMv7's memory model, so only the instruction set tells them apart. */
static bool cpu_is_v7(void)
{
	return cpuid_feature_extract(CPUID_EXT_ISAR0, ISAR0_BITFIELD) > 0 &&
	       cpuid_feature_extract(CPUID_EXT_ISAR4, ISAR4_BARRIER) > 0;
}

const char *rejit_arch_obstacle(void)
{
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) || !IS_ENABLED(CONFIG_AEABI))
		return "only little-endian EABI kernels are supported";
	if (__LINUX_ARM_ARCH__ < 6 || (read_cpuid_id() & 0xf0000) != 0xf0000 ||
	    cpuid_feature_extract(CPUID_EXT_ISAR3, ISAR3_SYNCH_PRIM) < SYNCH_PRIM_LDREXD)
		return "the CPU is older than ARMv6K";
	return NULL;
}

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
	return features & ~mask;
}

unsigned long rejit_arch_percpu_offset_at(void)
{
	return 0;
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	flush_icache_range(start, end);
	/* The flush is broadcast, but does not empty the other CPUs' pipelines. */
	kick_all_cpus_sync();
}

/* The stock JIT emits A32 in every kernel, and ends its prologue by moving the context. */
u32 rejit_arch_tail_entry(const void *image)
{
	const bool framed = IS_ENABLED(CONFIG_FRAME_POINTER);
	const unsigned int length = framed ? 10 : 9;
	const u32 *code = image;

	if (code[0] != (framed ? A32_MOV_IP_SP : A32_PUSH_R4_R9_FP_LR) ||
	    code[length - 1] != A32_MOV_R2_R0)
		return 0;
	return length * sizeof(*code);
}

bool rejit_arch_guard(const void *image, struct rejit_guard *guard)
{
	return false;
}

bool rejit_arch_scrubs_history(const void *image, u32 size)
{
	return false;
}
