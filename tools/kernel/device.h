/* SPDX-License-Identifier: GPL-2.0 */
/* Requests to the module. Each ends the command if the module cannot be reached. */
#ifndef TOOLS_DEVICE_H
#define TOOLS_DEVICE_H

#include <linux/rejit.h>

#include "tools/base/base.h"

/* Once this is set, a request to a module that is not loaded fails with -ENXIO instead. */
extern bool device_may_vanish;

/* Return 0 or a negative errno. */
int device_request(unsigned long request, void *argument);

/* Read once, and checked against this command's version. */
const struct rejit_status *device_status(void);

/* Return 0, or a negative errno and, always, a reason in @error. */
int device_accelerate(struct rejit_subject subject, const struct rejit_tuning *tuning,
		      struct rejit_error *error);
int device_revert(struct rejit_subject subject, u32 *count);
int device_query(struct rejit_subject subject, struct rejit_info *info);

/* Complete @error after a request that failed with @err before it could give a reason. */
void refusal_complete(struct rejit_error *error, int err);
/* The reason and the instruction as one phrase, which the caller frees. */
char *refusal_text(const struct rejit_error *error);
void put_refusal(json_object *parent, const struct rejit_error *error);
/* That, and without --json a line on stderr. */
void report_refusal(json_object *parent, const char *label, const struct rejit_error *error);

static inline struct rejit_subject prog_subject(int fd)
{
	return (struct rejit_subject){ .kind = REJIT_KIND_PROG, .fd = fd };
}

static inline struct rejit_subject socket_subject(int fd)
{
	return (struct rejit_subject){ .kind = REJIT_KIND_SOCKET, .fd = fd };
}

static inline bool is_accelerated(const struct rejit_info *info)
{
	return info->state == REJIT_STATE_ACCELERATED || info->state == REJIT_STATE_HOOKED;
}

#endif /* TOOLS_DEVICE_H */
