// SPDX-License-Identifier: GPL-2.0
/* The least that a filter can do: all that it costs is entry and return. */
#include "filter.h"

FILTER(constant)
{
	return XDP_PASS;
}
