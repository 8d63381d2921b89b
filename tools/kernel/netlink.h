/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that look for attachments share. */
#ifndef TOOLS_NETLINK_H
#define TOOLS_NETLINK_H

#include <linux/rtnetlink.h>

#include "tools/kernel/kernel.h"

/* netlink.c */

/* Nested attributes, or one's value. Empty if it is absent. */
struct attributes {
	const void *data;
	int size;
};

struct attributes attributes_of(const struct nlmsghdr *message, size_t header_size);
struct attributes find_attribute(struct attributes list, u16 type);
u32 attribute_number(struct attributes list, u16 type);
const char *attribute_text(struct attributes list, u16 type);

typedef void netlink_fn(const struct nlmsghdr *message, void *data);
/* @handle may start another dump. */
void netlink_dump(u16 type, const void *header, size_t size, netlink_fn *handle, void *data);

#endif /* TOOLS_NETLINK_H */
