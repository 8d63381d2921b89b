// SPDX-License-Identifier: GPL-2.0
/* The options that steer the module. Nothing here needs the compiler. */
#include <sys/resource.h>

#include "tools/commands/commands.h"

const char *isa_name(enum rejit_isa isa)
{
	static const char *const names[] = {
		[REJIT_ISA_THUMB2]	= "thumb2",
		[REJIT_ISA_A32]		= "a32",
		[REJIT_ISA_ARM64]	= "arm64",
		[REJIT_ISA_S390X]	= "s390x",
	};

	return isa < ARRAY_SIZE(names) ? names[isa] : NULL;
}

struct rejit_tuning module_tuning(const struct args *args)
{
	struct rejit_tuning tuning = { .flags = args->no_opt ? REJIT_F_NO_OPT : 0 };

	if (args->no_inline_hash)
		tuning.flags |= REJIT_F_NO_INLINE_HASH;
	if (!REJIT_SMALL)
		tune_target(args, &tuning);
	/* This ends the command unless the module suits it. */
	device_status();
	/* Linux 5.10 charges the module's probe maps to this limit. */
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });
	return tuning;
}

void warn_of_idle_options(const struct args *args, const struct loaded *loaded)
{
	if (args->no_opt || args->no_inline_hash || args->target || args->features)
		complain("warning: %s is taken as it runs; revert it to try other options",
			 loaded->label);
}
