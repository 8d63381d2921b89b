// SPDX-License-Identifier: GPL-2.0
/* Chooses the instruction set and CPU features: the request, the parameters, then the CPU. */

#include <linux/moduleparam.h>

#include "runtime/install/install.h"

#define KNOWN_FLAGS	(REJIT_F_NO_OPT | REJIT_F_AUTOMATIC | REJIT_F_NO_INLINE_HASH)

#define for_each_isa(desc)	for (desc = rejit_arch.isas; desc->target; desc++)

static bool optimise = true;
module_param_named(opt, optimise, bool, 0644);
MODULE_PARM_DESC(opt, "0 skips the optimiser for new code");

static unsigned int mask_features;
module_param(mask_features, uint, 0644);
MODULE_PARM_DESC(mask_features, "Bits of optional CPU features that new code must not use");

/* NULL leaves the choice to the CPU. */
static const struct rejit_isa_desc *forced_isa;

static bool can_run(const struct rejit_isa_desc *desc, u32 mask)
{
	return !(desc->needs & ~rejit_arch_features(desc->isa, mask));
}

static int set_isa(const char *value, const struct kernel_param *param)
{
	const struct rejit_isa_desc *desc;

	if (sysfs_streq(value, "auto")) {
		WRITE_ONCE(forced_isa, NULL);
		return 0;
	}
	for_each_isa(desc) {
		if (sysfs_streq(value, desc->target->name) && can_run(desc, 0)) {
			WRITE_ONCE(forced_isa, desc);
			return 0;
		}
	}
	return -EINVAL;
}

static int get_isa(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", forced_isa ? forced_isa->target->name : "auto");
}

static const struct kernel_param_ops isa_ops = { .set = set_isa, .get = get_isa };
module_param_cb(isa, &isa_ops, NULL, 0644);
MODULE_PARM_DESC(isa, "Instruction set of new code: auto, or on 32-bit ARM thumb2 or a32");

static u32 effective_mask(u32 requested)
{
	return (requested | READ_ONCE(mask_features)) & rejit_arch.optional;
}

/* There is always a default: the last instruction set needs nothing. */
static const struct rejit_isa_desc *find_isa(enum rejit_isa isa, u32 mask)
{
	const struct rejit_isa_desc *desc = READ_ONCE(forced_isa);

	if (isa == REJIT_ISA_DEFAULT && desc && can_run(desc, mask))
		return desc;
	for_each_isa(desc) {
		bool preferred = !desc->avoid || !desc->avoid();

		if ((isa == REJIT_ISA_DEFAULT ? preferred : isa == desc->isa) &&
		    can_run(desc, mask))
			return desc;
	}
	return NULL;
}

int rejit_choose_target(const struct rejit_tuning *tuning, struct rejit_choice *choice,
			struct rejit_error *error)
{
	u32 mask = effective_mask(tuning->mask_features);
	const struct rejit_isa_desc *desc = find_isa(tuning->isa, mask);

	if (tuning->flags & ~KNOWN_FLAGS || tuning->reserved)
		return rejit_fail(error, -EINVAL,
				  "the request has flags that this module does not know");
	if (!desc)
		return rejit_fail(error, -ENODEV,
				  "this CPU, less its masked features, lacks that instruction set");
	*choice = (struct rejit_choice) {
		.target = desc->target,
		.isa = desc->isa,
		.features = rejit_arch_features(desc->isa, mask),
		.flags = tuning->flags | (READ_ONCE(optimise) ? 0 : REJIT_F_NO_OPT),
	};
	return 0;
}

void rejit_describe_target(struct rejit_status *status)
{
	u32 mask = effective_mask(0);
	const struct rejit_isa_desc *desc = find_isa(REJIT_ISA_DEFAULT, mask);
	char *names = status->feature_names;
	unsigned int i;

	status->isa = desc->isa;
	strscpy(status->target, desc->target->name, sizeof(status->target));
	status->features = rejit_arch_features(desc->isa, mask);
	status->optional_features = status->features & rejit_arch.optional;

	for (i = 0; desc->target->feature_names[i]; i++)
		if (status->features & BIT(i))
			rejit_append(names, sizeof(status->feature_names), "%s%s",
				     *names ? " " : "", desc->target->feature_names[i]);
	for_each_isa(desc)
		if (can_run(desc, mask))
			status->isas |= BIT(desc->isa);
}
