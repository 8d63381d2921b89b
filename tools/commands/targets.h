/* SPDX-License-Identifier: GPL-2.0 */
/* The options that steer the compiler. Each function ends the command on a bad value. */
#ifndef TOOLS_TARGETS_H
#define TOOLS_TARGETS_H

#include "tools/commands/commands.h"
#include "tools/kernel/device.h"
#include "tools/offline/offline.h"
#include "translate/target/target.h"

/* A back end, and the machine that "rejit translate" imagines for it. */
struct target {
	const struct rejit_target *backend;
	enum rejit_isa isa;
	u32 features;
	struct address_space addresses;
};

/* From --target or, on a host that is one of the targets, that. */
const struct target *choose_target(const struct args *args);
/* Apply --features to @features. */
u32 choose_features(const struct args *args, const struct rejit_target *backend, u32 features);
void check_pass(const struct args *args);

/* What to ask of the module, if this machine can do it. */
struct rejit_tuning module_tuning(const struct args *args);

/* NULL for one that is newer than this command. */
const char *isa_name(enum rejit_isa isa);
/* Add the names of @features to the JSON @array, and return them as text to be freed. */
char *name_features(const struct rejit_target *backend, u32 features, json_object *array);

#endif /* TOOLS_TARGETS_H */
