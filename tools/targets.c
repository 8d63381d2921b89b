// SPDX-License-Identifier: GPL-2.0
/* The one list of targets in the command. */
#include "tools/targets.h"

static const char *const names[] = {
	[REJIT_ISA_THUMB2]	= "thumb2",
	[REJIT_ISA_A32]		= "a32",
	[REJIT_ISA_ARM64]	= "arm64",
	[REJIT_ISA_S390X]	= "s390x",
};

const char *isa_name(enum rejit_isa isa)
{
	return isa < ARRAY_SIZE(names) ? names[isa] : NULL;
}

struct rejit_tuning module_tuning(const struct args *args)
{
	device_status();
	return (struct rejit_tuning){ .flags = args->no_opt ? REJIT_F_NO_OPT : 0 };
}
