// SPDX-License-Identifier: GPL-2.0
/* Dumps from rtnetlink. libbpf asks only for one program at a time, of which all is known. */
#include <sys/socket.h>

#include "tools/kernel/netlink.h"

/* The kernel fills no more than this at a time. */
#define BUFFER_SIZE	32768

struct attributes attributes_of(const struct nlmsghdr *message, size_t header_size)
{
	return (struct attributes){ NLMSG_DATA(message) + NLMSG_ALIGN(header_size),
				    NLMSG_PAYLOAD(message, header_size) };
}

struct attributes find_attribute(struct attributes list, u16 type)
{
	const struct rtattr *attribute = list.data;

	for (int left = list.size; RTA_OK(attribute, left); attribute = RTA_NEXT(attribute, left)) {
		if ((attribute->rta_type & NLA_TYPE_MASK) == type)
			return (struct attributes){ RTA_DATA(attribute), RTA_PAYLOAD(attribute) };
	}
	return (struct attributes){};
}

u32 attribute_number(struct attributes list, u16 type)
{
	struct attributes found = find_attribute(list, type);

	return found.size == sizeof(u32) ? *(const u32 *)found.data : 0;
}

const char *attribute_text(struct attributes list, u16 type)
{
	return find_attribute(list, type).data ?: "";
}

/* Return false at the end of the dump. */
static bool receive(int fd, struct nlmsghdr *buffer, netlink_fn *handle, void *data)
{
	int left = recv(fd, buffer, BUFFER_SIZE, 0);

	if (left <= 0)
		return false;
	for (struct nlmsghdr *at = buffer; NLMSG_OK(at, left); at = NLMSG_NEXT(at, left)) {
		if (at->nlmsg_type == NLMSG_DONE || at->nlmsg_type == NLMSG_ERROR)
			return false;
		handle(at, data);
	}
	return true;
}

void netlink_dump(u16 type, const void *header, size_t size, netlink_fn *handle, void *data)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	struct nlmsghdr *buffer = xcalloc(1, BUFFER_SIZE);

	*buffer = (struct nlmsghdr){ NLMSG_LENGTH(size), type, NLM_F_REQUEST | NLM_F_DUMP };
	memcpy(NLMSG_DATA(buffer), header, size);
	if (fd < 0 || send(fd, buffer, buffer->nlmsg_len, 0) < 0)
		complain("warning: cannot ask where programs are attached: %m");
	else
		while (receive(fd, buffer, handle, data))
			;
	close(fd);
	free(buffer);
}
