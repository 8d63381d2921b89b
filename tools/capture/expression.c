// SPDX-License-Identifier: GPL-2.0
/* tcpdump's expressions, through libpcap. */
#include "tools/capture/libpcap.h"

/* What tcpdump's filters return for a packet that they accept. */
#define SNAP_LENGTH	262144
/* tcpdump's when it reads a file. Only "ip broadcast" asks for it. */
#define NETMASK		0

/* The code for some links depends on the byte order of a capture, so libpcap is shown one. */
static pcap_t *open_for(struct link link)
{
	static struct pcap_file_header header;
	char error[PCAP_ERRBUF_SIZE];

	/* This way it also knows what only a live socket does, such as "inbound". */
	if (link.type == DLT_EN10MB)
		return pcap_open_dead(link.type, SNAP_LENGTH);
	header = (struct pcap_file_header){
		.magic = link.swapped ? swab32(PCAP_MAGIC) : PCAP_MAGIC,
		.version_major = link.swapped ? swab16(PCAP_VERSION_MAJOR) : PCAP_VERSION_MAJOR,
		.version_minor = link.swapped ? swab16(PCAP_VERSION_MINOR) : PCAP_VERSION_MINOR,
		.linktype = link.swapped ? swab32(link.type) : link.type,
	};
	return pcap_fopen_offline(allocated(fmemopen(&header, sizeof(header), "r")), error);
}

char *compile_expression(const char *expression, struct link link, struct sock_fprog *filter)
{
	struct bpf_program program;
	char *reason = NULL;
	pcap_t *pcap;

	*filter = (struct sock_fprog){};
	if (link.misread)
		return xasprintf("libpcap does not find the packet behind this link's header");
	pcap = allocated(open_for(link));
	if (pcap_compile(pcap, &program, expression, true, NETMASK)) {
		reason = xasprintf("%s", pcap_geterr(pcap));
	} else {
		filter->len = min_t(u32, program.bf_len, BPF_MAXINSNS + 1);
		filter->filter = xcalloc(filter->len, sizeof(*filter->filter));
		memcpy(filter->filter, program.bf_insns, filter->len * sizeof(*filter->filter));
		pcap_freecode(&program);
	}
	pcap_close(pcap);
	return reason;
}
