/* SPDX-License-Identifier: GPL-2.0 */
/* Adding kernel symbols to a file that "perf record" wrote, for "rejit perf". */
#ifndef TOOLS_PROFILE_H
#define TOOLS_PROFILE_H

#include "tools/base/base.h"

struct kernel_symbol {
	u64 address;
	u32 size;
	char *name;
};

/* Write the profile at @path to @output, which may be the same. Ends the command on failure. */
void add_symbols(const char *path, const char *output, const struct kernel_symbol *symbols,
		 u32 nr_symbols);

#endif /* TOOLS_PROFILE_H */
