/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_ACCELERATE_H
#define TOOLS_ACCELERATE_H

#include "tools/loaded.h"

/* "rejit compare" binds a map of this name to its programs, and "rejit watch" keeps off them. */
#define PRIVATE_COPY_MARK	"rejit_compare"

/* Say what happened in a line or in @report. Return false if @loaded was refused. */
bool accelerate_and_report(const struct loaded *loaded, const struct rejit_tuning *tuning,
			   json_object *report);

#endif /* TOOLS_ACCELERATE_H */
