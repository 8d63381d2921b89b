/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_ACCELERATE_H
#define TOOLS_ACCELERATE_H

#include "tools/kernel/kernel.h"

/* "rejit compare" binds a map of this name to its programs, and "rejit watch" keeps off them. */
#define PRIVATE_COPY_MARK	"rejit_compare"

/* Say in a line or in @report what device_accelerate() did. Return false for a refusal. */
bool report_acceleration(const struct loaded *loaded, const struct rejit_error *error,
			 json_object *report);

#endif /* TOOLS_ACCELERATE_H */
