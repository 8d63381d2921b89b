// SPDX-License-Identifier: GPL-2.0
/* The runtime's glue for s390x. */

#include <linux/mm.h>
#include <linux/smp.h>
#include <asm/facility.h>
#include <asm/lowcore.h>

#include "arch/s390/s390.h"
#include "runtime/arch/arch.h"

static unsigned long percpu_offset_at(void)
{
	return (unsigned long)get_lowcore() + offsetof(struct lowcore, percpu_offset);
}

static unsigned long current_task_at(void)
{
	return (unsigned long)get_lowcore() + offsetof(struct lowcore, current_task);
}

static pgprot_t text(void)
{
	return __pgprot(pgprot_val(PAGE_KERNEL_RO) & ~_PAGE_NOEXEC);
}

const struct rejit_arch rejit_arch = {
	.isas = (const struct rejit_isa_desc[]) {
		{ REJIT_ISA_S390X, &rejit_s390 },
		{ }
	},
	.optional = REJIT_Z15,
	.percpu_offset_at = percpu_offset_at,
	.current_task_at = current_task_at,
	.trap = 0,
	.find_kfunc = rejit_s390_find_kfunc,
	/* A detour would not reach that far from the JIT's images. */
	.text = IS_ENABLED(CONFIG_BPF_JIT) ? NULL : text,
};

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
	if (IS_ENABLED(CONFIG_EXPOLINE) && !rejit_s390_branches_bare)
		features |= REJIT_S390_EXPOLINE;
	return features & ~mask;
}

static void serialise(void *unused)
{
	asm volatile("bcr 15,0" : : : "memory");
}

void rejit_arch_publish(unsigned long start, unsigned long end)
{
	on_each_cpu(serialise, NULL, true);
}

void rejit_arch_sync_word(const void *address, void *alias)
{
	serialise(NULL);
}
