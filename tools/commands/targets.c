// SPDX-License-Identifier: GPL-2.0
/* The options --target, --features and --pass. */
#include "tools/commands/commands.h"

/* The Makefile includes each arch/NAME/NAME.h, and lists their rows: all, and this machine's. */
static const struct target targets[] = { OFFLINE_TARGETS };

static const struct target *target_of(enum rejit_isa isa)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (targets[i].isa == isa)
			return &targets[i];
	}
	return NULL;
}

char *target_names(void)
{
	char *names = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		join(&names, targets[i].backend->name);
	return names;
}

const struct target *find_target(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (!strcasecmp(targets[i].backend->name, name))
			return &targets[i];
	}
	return NULL;
}

const struct target *choose_target(const struct args *args)
{
	static const struct target own[] = { OWN_TARGETS {} };

	if (!args->target && own->backend)
		return own;
	if (!args->target)
		die(EXIT_USAGE, "choose a --target from %s", target_names());
	if (!find_target(args->target))
		die(EXIT_USAGE, "\"%s\" is not a target: choose from %s", args->target,
		    target_names());
	return find_target(args->target);
}

char *name_features(const struct rejit_target *backend, u32 features, json_object *array)
{
	char *names = NULL;

	for (unsigned int i = 0; backend->feature_names[i]; i++) {
		if (!(features & BIT(i)))
			continue;
		join(&names, backend->feature_names[i]);
		if (array)
			put_text(array, NULL, backend->feature_names[i]);
	}
	return names ?: xasprintf("none");
}

static u32 find_feature(const struct rejit_target *backend, const char *name)
{
	for (unsigned int i = 0; backend->feature_names[i]; i++) {
		if (!strcasecmp(backend->feature_names[i], name))
			return BIT(i);
	}
	die(EXIT_USAGE, "%s has no feature \"%s\": choose from %s", backend->name, name,
	    name_features(backend, U32_MAX, NULL));
}

u32 choose_features(const struct args *args, const struct rejit_target *backend, u32 features)
{
	char *list = xasprintf("%s", args->features ?: ""), *rest = list, *name;

	while ((name = strsep(&rest, ", "))) {
		if (!strcasecmp(name, "none"))
			features = 0;
		else if (*name == '-')
			features &= ~find_feature(backend, name + 1);
		else if (*name)
			features |= find_feature(backend, name + (*name == '+'));
	}
	free(list);
	return features;
}

void check_pass(const struct args *args)
{
	char *names = NULL;

	if (!args->pass || rejit_is_pass(args->pass))
		return;
	for (unsigned int i = 0; rejit_pass_name(i); i++)
		join(&names, rejit_pass_name(i));
	die(EXIT_USAGE, "\"%s\" is not a pass: choose from %s", args->pass, names);
}

void tune_target(const struct args *args, struct rejit_tuning *tuning)
{
	const struct target *target = args->target ? choose_target(args) : NULL;
	const struct rejit_status *status = device_status();
	u32 wanted;

	if (target && !(status->isas & BIT(target->isa)))
		die(EXIT_USAGE, "this machine runs %s, not %s; see \"rejit translate --help\"",
		    status->target, target->backend->name);
	tuning->isa = target ? target->isa : REJIT_ISA_DEFAULT;
	if (!args->features)
		return;

	target = target ?: target_of(status->isa);
	if (!target)
		die(EXIT_NO_MODULE, "this command is too old to know the features of %s",
		    status->target);
	wanted = choose_features(args, target->backend, status->features);
	if (wanted & ~status->features)
		die(EXIT_USAGE, "this machine does not offer %s; see \"rejit status\"",
		    name_features(target->backend, wanted & ~status->features, NULL));
	tuning->mask_features = status->features & ~wanted;
}
