/* SPDX-License-Identifier: GPL-2.0 */
/* The top of the runtime: the requests that user space and other modules can make. */
#ifndef REJIT_RUNTIME_H
#define REJIT_RUNTIME_H

#include "runtime/fallback/fallback.h"

/* accelerate.c */
int rejit_accelerate(const struct rejit_ref *ref, const struct rejit_tuning *tuning,
		     struct rejit_error *error);

/* dump.c */
int rejit_dump(const struct rejit_ref *ref, struct rejit_dump *request);

/* run.c */
int rejit_run(const struct rejit_ref *ref, struct rejit_run *request);

/* used_maps.c */
int rejit_list_maps(const struct bpf_prog *prog, struct rejit_maps *request);
int rejit_scan_array(const struct bpf_prog *prog, struct rejit_scan *request);

/* device.c */
int rejit_device_init(void);
void rejit_device_exit(void);

#endif /* REJIT_RUNTIME_H */
