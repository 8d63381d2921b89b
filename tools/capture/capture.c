// SPDX-License-Identifier: GPL-2.0
/* Capture files and tcpdump expressions, through libpcap. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/capture/capture.h"

#include <pcap/pcap.h>

/* What tcpdump's filters return for a packet that they accept. */
#define SNAP_LENGTH	262144

_Static_assert(CAPTURE_ERROR_SIZE >= PCAP_ERRBUF_SIZE, "libpcap writes whole messages");
_Static_assert(sizeof(struct bpf_insn) == sizeof(struct sock_filter), "one classic encoding");

static bool fail(char *error, const char *message)
{
	snprintf(error, CAPTURE_ERROR_SIZE, "%s", message);
	return false;
}

bool capture_open(struct capture *capture, const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	int link_type;

	if (!file)
		return fail(capture->error, strerror(errno));
	capture->pcap = pcap_fopen_offline(file, capture->error);
	if (!capture->pcap) {
		fclose(file);
		return false;
	}

	link_type = pcap_datalink(capture->pcap);
	if (link_type == DLT_EN10MB)
		return true;
	snprintf(capture->error, CAPTURE_ERROR_SIZE,
		 "its link type is %s; capture on one Ethernet interface instead",
		 pcap_datalink_val_to_description_or_dlt(link_type));
	capture_close(capture);
	return false;
}

void capture_close(struct capture *capture)
{
	pcap_close(capture->pcap);
}

int capture_next(struct capture *capture, struct frame *frame)
{
	struct pcap_pkthdr *header;

	switch (pcap_next_ex(capture->pcap, &header, &frame->data)) {
	case 1:
		frame->size = header->caplen;
		frame->cut = header->caplen < header->len;
		return 1;
	case PCAP_ERROR_BREAK:
		return 0;
	default:
		fail(capture->error, pcap_geterr(capture->pcap));
		return -1;
	}
}

int capture_percent(const struct capture *capture)
{
	FILE *file = pcap_file(capture->pcap);
	struct stat status;

	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return -1;
	return 100 * ftello(file) / status.st_size;
}

static bool copy_program(const struct bpf_program *program, struct sock_fprog *filter, char *error)
{
	if (program->bf_len > BPF_MAXINSNS)
		return fail(error, "it takes more than the 4096 instructions that Linux allows");
	filter->len = program->bf_len;
	filter->filter = calloc(filter->len, sizeof(*filter->filter));
	if (!filter->filter)
		return fail(error, strerror(ENOMEM));
	memcpy(filter->filter, program->bf_insns, filter->len * sizeof(*filter->filter));
	return true;
}

bool compile_expression(const char *expression, struct sock_fprog *filter,
			char error[CAPTURE_ERROR_SIZE])
{
	pcap_t *pcap = pcap_open_dead(DLT_EN10MB, SNAP_LENGTH);
	struct bpf_program program;
	bool done;

	if (!pcap)
		return fail(error, strerror(ENOMEM));
	if (pcap_compile(pcap, &program, expression, true, PCAP_NETMASK_UNKNOWN)) {
		done = fail(error, pcap_geterr(pcap));
	} else {
		done = copy_program(&program, filter, error);
		pcap_freecode(&program);
	}
	pcap_close(pcap);
	return done;
}
