/* SPDX-License-Identifier: GPL-2.0 */
/* The pass that removes the loads and tests that generated rules repeat. */
#ifndef REJIT_VERSIONS_H
#define REJIT_VERSIONS_H

#include "translate/opt/rules/rules.h"

void rejit_pass_versions(struct ir_function *f);

#endif /* REJIT_VERSIONS_H */
