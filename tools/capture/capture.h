/* SPDX-License-Identifier: GPL-2.0 */
/* What tcpdump and its kin write: captures, expressions and classic bytecode. */
#ifndef TOOLS_CAPTURE_H
#define TOOLS_CAPTURE_H

#include <linux/filter.h>

#include "tools/base/base.h"

struct link {
	int type;		/* libpcap's DLT_* */
	bool swapped;		/* captured on a machine of the other byte order */
	bool misread;		/* libpcap's code would look for the packet in the wrong place */
};

static inline bool same_link(struct link a, struct link b)
{
	return a.type == b.type && a.swapped == b.swapped && a.misread == b.misread;
}

#define ETHERNET	((struct link){ .type = 1 })

struct frame {
	const u8 *data;
	size_t size;
	bool cut;		/* it was longer on the wire */
	struct link link;
};

/* capture.c: any number of pcap and pcapng captures, one after the other in a file. */

struct capture {
	struct input input;
	FILE *stream;
	u64 packets;		/* read so far */
	bool cut;		/* it ends in the middle of something */
	/* Of pcap. */
	struct pcap *pcap;	/* NULL in pcapng */
	struct pcap **handles;
	u32 nr_handles;
	u8 header[24];
	/* Of pcapng. */
	bool swapped;
	struct link *interfaces;
	u32 nr_interfaces;
	u8 *block;
};

/* Whether the @size bytes at @start begin a capture. */
bool is_capture(const void *start, size_t size);

/* These end the command if the file is no capture, or is damaged before its end. */
void capture_open(struct capture *capture, const char *path);
/* Return false at the end. @frame lasts until the next call. */
bool capture_next(struct capture *capture, struct frame *frame);
void capture_close(struct capture *capture);

/* ethernet.c */

const char *link_name(struct link link);
bool has_ethernet_form(struct link link);
/* Give @frame an Ethernet header in place of its own, or return false if it carries no packet. */
bool make_ethernet(struct frame *frame);

/* Of the next three, the caller frees @filter->filter, and a reason if one is returned. */

/* expression.c: as "tcpdump -r" compiles it */
char *compile_expression(const char *expression, struct link link, struct sock_fprog *filter);

/* bytecode.c: the forms of tcpdump -d, -dd and -ddd, of tc and of iptables, and an array in C */
bool is_bytecode(const char *text);
char *read_bytecode(const char *text, struct sock_fprog *filter);

/* check.c: why Linux would not take @filter, or NULL */
char *check_classic(const struct sock_fprog *filter);
/* Of one that it would take: the index from which on no instruction can run. */
u32 classic_extent(const struct sock_fprog *filter);

#endif /* TOOLS_CAPTURE_H */
