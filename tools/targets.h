/* SPDX-License-Identifier: GPL-2.0 */
/* The --target and --features options. */
#ifndef TOOLS_TARGETS_H
#define TOOLS_TARGETS_H

#include "tools/commands.h"
#include "tools/device.h"

const char *isa_name(enum rejit_isa isa);

/* What to ask of the module. Ends the command if this machine cannot do it. */
struct rejit_tuning module_tuning(const struct args *args);

#endif /* TOOLS_TARGETS_H */
