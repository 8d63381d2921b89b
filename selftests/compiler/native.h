/* SPDX-License-Identifier: GPL-2.0 */
/* Run translated code in this process, and survive it. */
#ifndef SELFTESTS_NATIVE_H
#define SELFTESTS_NATIVE_H

#include "model/model.h"

void native_init(void);

/* Returns NULL, or the signal that ended @fn, which may be for taking too long. */
const char *native_protect(void (*fn)(void *data), void *data);

/* What the code about to be called was translated as. */
void native_expect(const struct rejit_source *source, const struct rejit_options *options,
		   const struct rejit_image *image);

#endif /* SELFTESTS_NATIVE_H */
