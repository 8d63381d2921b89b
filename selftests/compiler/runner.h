/* SPDX-License-Identifier: GPL-2.0 */
/* Makes model_engine work in user space. The program supplies host_release(). */
#ifndef SELFTESTS_RUNNER_H
#define SELFTESTS_RUNNER_H

#include "compiler/targets.h"
#include "model/model.h"

/* Obeys &choices, and exits if there is no such target. */
const struct rejit_target *runner_init(const char *name);

#endif /* SELFTESTS_RUNNER_H */
