// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"
#include "arch/s390/s390.h"
#include "compiler/targets.h"

#define ARMV7	(REJIT_ARM_V7 | REJIT_ARM_PERCPU)
#define ARMV8_5	(REJIT_ARM64_LSE | REJIT_ARM64_PAC | REJIT_ARM64_BTI | REJIT_ARM64_NOSPEC)
#define Z13	(REJIT_S390_Z196 | REJIT_S390_MISC1 | REJIT_S390_Z13)
#define Z15	(Z13 | REJIT_S390_MISC2 | REJIT_S390_MISC3)

#define ARM_FLAGS	"(^|; )(cm[np]|tst|teq|blx? |"						\
			"(mov|mvn|and|bic|or[nr]|eor|ad[cd]|sub|sbc|rs[bc]|neg|mul|ls[lr]|asr)s)"
#define ARM64_FLAGS	"^(c?cm[np]|tst|blr?|(add|sub|and|bic)s) "
#define S390_FLAGS	"^([anox]|c[^j ]* |tm|lcgr|s(r|gr?|y|lgfr?)k? |sra|msg?rkc|r[iox]sbgz? |" \
			"la[anox]|basr|brasl)"

#define LEVELS(...)	(const struct test_level[]){ __VA_ARGS__, {} }

#define ARM_LEVELS(base)									\
	LEVELS({ REJIT_ARM_DIV, ".arch armv7ve" }, { REJIT_ARM_V7, ".arch armv7-a" },		\
	       { 0, ".arch " base })
#define ARM64_LEVELS										\
	LEVELS({ REJIT_ARM64_LSE, ".arch armv8-a+lse" }, { REJIT_ARM64_SB, ".arch armv8-a+sb" },\
	       { 0, ".arch armv8-a" })
#define S390_LEVELS										\
	LEVELS({ REJIT_S390_MISC3, ".machine z15" }, { REJIT_S390_MISC2, ".machine z14" },	\
	       { REJIT_S390_Z13, ".machine z13" }, { REJIT_S390_MISC1, ".machine zEC12" },	\
	       { REJIT_S390_Z196, ".machine z196" }, { 0, ".machine z10" })

#define SETS(...)	sizeof((u32[]){ __VA_ARGS__ }) / sizeof(u32), { __VA_ARGS__ }

const struct test_target test_targets[] = {
#ifdef WITH_arm
	{ &rejit_thumb2, ARM_FLAGS, ARM_LEVELS("armv7-a"),
	  SETS(REJIT_ARM_V7, ARMV7 | REJIT_ARM_DIV) },
	{ &rejit_a32, ARM_FLAGS, ARM_LEVELS("armv6k"),
	  SETS(0, ARMV7, ARMV7 | REJIT_ARM_DIV | REJIT_ARM_FP) },
#endif
#ifdef WITH_arm64
	{ &rejit_arm64, ARM64_FLAGS, ARM64_LEVELS,
	  SETS(0, REJIT_ARM64_PAC | REJIT_ARM64_NOSPEC,
	       ARMV8_5 | REJIT_ARM64_VHE | REJIT_ARM64_SB) },
#endif
#ifdef WITH_s390
	{ &rejit_s390, S390_FLAGS, S390_LEVELS,
	  SETS(0, REJIT_S390_EXPOLINE, REJIT_S390_Z196, Z13 | REJIT_S390_EXPOLINE, Z15) },
#endif
	{}
};

const u32 nr_test_targets = ARRAY_SIZE(test_targets) - 1;

const struct test_target *test_target_named(const char *name)
{
	const struct test_target *t;

	/* A prefix will do: s390 for s390x. */
	for (t = test_targets; t->target; t++)
		if (!strncmp(t->target->name, name, strlen(name)))
			return t;
	errx(2, "no target named %s is built in", name);
}

struct rejit_options test_options(const struct test_target *t, u32 variant)
{
	return (struct rejit_options){
		.target = t->target,
		.features = t->sets[variant / 2],
		.optimise = variant & 1,
		.max_memory = 256 << 20,
		.max_stack = 8192,
	};
}
