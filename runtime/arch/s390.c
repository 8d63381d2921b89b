// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for s390x. */

#include <linux/smp.h>
#include <asm/facility.h>
#include <asm/lowcore.h>
#include <asm/text-patching.h>

#include "arch/s390/s390.h"
#include "runtime/arch.h"

/* The first halfwords of instructions. */
#define S390_BRC_ALWAYS		0xa7f4
#define S390_BRCL_ALWAYS	0xc0f4
#define S390_BRCL_NEVER		0xc004
#define S390_XC_WORD		0xd703

/* One bit of the condition mask, in the first word of a BRCL. */
#define S390_BRCL_IF_OVERFLOW	BIT(20)

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_S390X, "s390x", &rejit_s390 },
		{ }
	},
	.features = (const struct rejit_feature_desc[]) {
		{ "z196", REJIT_S390_Z196, true },
		{ "misc1", REJIT_S390_MISC1, true },
		{ "z13", REJIT_S390_Z13, true },
		{ "misc2", REJIT_S390_MISC2, true },
		{ "misc3", REJIT_S390_MISC3, true },
		{ "expoline", REJIT_S390_EXPOLINE },
		{ }
	},
	.trap = 0,
	.patchable = REJIT_KERNEL_PATCHES_S390,
};

const char *rejit_arch_obstacle(void)
{
	return NULL;
}

u32 rejit_arch_features(enum rejit_isa isa, u32 mask)
{
	u32 features = 0;

	if (test_facility(45))
		features |= REJIT_S390_Z196;
	if (test_facility(49))
		features |= REJIT_S390_MISC1;
	if (test_facility(53))
		features |= REJIT_S390_Z13;
	if (test_facility(58))
		features |= REJIT_S390_MISC2;
	if (test_facility(61))
		features |= REJIT_S390_MISC3;
	/* Whether they were switched off at boot is not exported. */
	if (IS_ENABLED(CONFIG_EXPOLINE))
		features |= REJIT_S390_EXPOLINE;
	return features & ~mask;
}

unsigned long rejit_arch_percpu_offset_at(void)
{
	return (unsigned long)rejit_lowcore() + offsetof(struct lowcore, percpu_offset);
}

static void serialise(void *unused)
{
	sync_core();
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	on_each_cpu(serialise, NULL, true);
}

/* Stock tail calls skip the patch site, and the six bytes that may clear the counter. */
u32 rejit_arch_tail_entry(const void *image)
{
	const u16 *code = image;

	if (!rejit_arch.patchable)
		return code[0] == S390_XC_WORD || code[0] == S390_BRC_ALWAYS ? 6 : 0;
	if (code[0] != S390_BRCL_NEVER && code[0] != S390_BRCL_ALWAYS)
		return 0;
	return code[3] == S390_XC_WORD ? 12 : 0;
}

/* A hook changes only the condition of the branch that starts the function. */
bool rejit_arch_guard(const void *image, struct rejit_guard *guard)
{
	if (!IS_ALIGNED((unsigned long)image, sizeof(u32)))
		return false;
	guard->address = (unsigned long)image;
	guard->value = READ_ONCE(*(const u32 *)image);
	guard->telltale = S390_BRCL_IF_OVERFLOW;
	return guard->value >> 16 == S390_BRCL_NEVER;
}

bool rejit_arch_scrubs_history(const void *image, u32 size)
{
	return false;
}
