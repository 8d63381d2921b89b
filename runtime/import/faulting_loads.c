// SPDX-License-Identifier: GPL-2.0
/*
 * Loads that may fault, and then give 0. A module's table of fix-ups cannot grow while
 * the kernel searches it, so such a load calls a function that has its entry already.
 */

#include <linux/uaccess.h>

#include "runtime/import/importer.h"

/* The stock JITs load as the macro does. 32-bit ARM's interpreter calls the function. */
#if defined(__get_kernel_nofault) && BITS_PER_LONG == 64
#define DEFINE_LOAD(type)					\
static u64 probe_##type(const void *address)			\
{								\
	type value;						\
								\
	pagefault_disable();					\
	__get_kernel_nofault(&value, address, type, fault);	\
	pagefault_enable();					\
	return value;						\
fault:								\
	pagefault_enable();					\
	return 0;						\
}
#else
#define DEFINE_LOAD(type)							\
static u64 probe_##type(const void *address)					\
{										\
	type value;								\
										\
	return copy_from_kernel_nofault(&value, address, sizeof(value)) ? 0 : value; \
}
#endif

DEFINE_LOAD(u8)
DEFINE_LOAD(u16)
DEFINE_LOAD(u32)
DEFINE_LOAD(u64)

#define LOAD(function) ((struct rejit_helper) {					\
	.name = #function, .address = (unsigned long)function, .native = true,		\
	.nr_args = 1, .args = { { REJIT_POINTER, REJIT_ACCESS_NONE } },			\
})

static_assert(REJIT_FAULTING == BPF_PROBE_MEM);

int rejit_import_faulting_loads(struct rejit_importer *im)
{
	const struct rejit_helper loads[] = {
		[BPF_B >> 3] = LOAD(probe_u8),		[BPF_H >> 3] = LOAD(probe_u16),
		[BPF_W >> 3] = LOAD(probe_u32),	[BPF_DW >> 3] = LOAD(probe_u64),
	};
	struct bpf_insn *insn;

	for (insn = im->insns; insn < im->insns + im->source.nr_insns; insn++)
		if (rejit_may_fault(insn))
			insn->imm = rejit_add_helper(im, &loads[BPF_SIZE(insn->code) >> 3]);
	return 0;
}
