/* SPDX-License-Identifier: GPL-2.0 */
/* The inverses of the encoders in classes.c, for "rejit prove". */
#ifndef REJIT_S390_DECODERS_H
#define REJIT_S390_DECODERS_H

#include "arch/s390/tables.h"

static inline s64 decode_run(u32 bits)
{
	u32 start = bits >> 6, end = bits & 63;
	u64 from_start = U64_MAX >> start, to_end = U64_MAX << (63 - end);

	return start <= end ? from_start & to_end : from_start | to_end;
}

#endif /* REJIT_S390_DECODERS_H */
