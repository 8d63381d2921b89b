/* SPDX-License-Identifier: GPL-2.0 */
/* The parameters with which each test module is told how to translate. */
#ifndef SELFTESTS_TUNING_H
#define SELFTESTS_TUNING_H

#include "runtime/testing/export.h"

static struct rejit_tuning tuning;

module_param_named(flags, tuning.flags, uint, 0);
module_param_named(isa, tuning.isa, uint, 0);
module_param_named(mask_features, tuning.mask_features, uint, 0);

REJIT_IMPORT_NS();

#endif /* SELFTESTS_TUNING_H */
