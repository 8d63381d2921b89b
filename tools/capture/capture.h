/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that uses libpcap. Its header and the kernel's both define struct
 * bpf_insn, so no file can include the two, and this one includes neither.
 */
#ifndef TOOLS_CAPTURE_H
#define TOOLS_CAPTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/filter.h>

#define CAPTURE_ERROR_SIZE	256

struct frame {
	const unsigned char *data;
	size_t size;
	bool cut;		/* it was longer on the wire */
};

struct capture {
	struct pcap *pcap;
	char error[CAPTURE_ERROR_SIZE];
};

/* Open pcap or pcapng of Ethernet frames; "-" is stdin. On failure, see @capture->error. */
bool capture_open(struct capture *capture, const char *path);
void capture_close(struct capture *capture);

/* Return: 1 with a @frame that lasts until the next call, 0 at the end, -1 on error. */
int capture_next(struct capture *capture, struct frame *frame);

/* How much of the file has been read, or -1 if it is a pipe. */
int capture_percent(const struct capture *capture);

/* Compile a tcpdump expression for Ethernet. The caller frees @filter->filter. */
bool compile_expression(const char *expression, struct sock_fprog *filter,
			char error[CAPTURE_ERROR_SIZE]);

#endif /* TOOLS_CAPTURE_H */
