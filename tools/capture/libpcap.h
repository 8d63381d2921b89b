/* SPDX-License-Identifier: GPL-2.0 */
/* libpcap and the kernel both define struct bpf_insn, so here libpcap's gets another name. */
#ifndef TOOLS_LIBPCAP_H
#define TOOLS_LIBPCAP_H

#include "tools/capture/capture.h"

#define bpf_insn pcap_insn
#include <pcap/pcap.h>
#undef bpf_insn

_Static_assert(sizeof(struct pcap_insn) == sizeof(struct sock_filter), "one classic encoding");

#define PCAP_MAGIC	0xa1b2c3d4

/* What a reader has found where it looked for a packet. */
enum found { FOUND_PACKET, FOUND_OTHER, FOUND_CUT };

/* ethernet.c */
bool libpcap_misreads(const struct frame *frame);

/* pcapng.c */
#define PCAPNG_SECTION		0x0a0d0d0a
#define PCAPNG_BYTE_ORDER	0x1a2b3c4d

/* Read one block. */
enum found pcapng_next(struct capture *capture, struct frame *frame);

#endif /* TOOLS_LIBPCAP_H */
