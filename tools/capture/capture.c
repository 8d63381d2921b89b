// SPDX-License-Identifier: GPL-2.0
/*
 * Capture files. libpcap reads pcap. Rotated files are often joined with cat or zcat,
 * which it does not expect, so each packet is first checked for being a new header.
 */
#include "tools/capture/libpcap.h"

#define PCAP_MAGIC_NS		0xa1b23c4d
#define PCAP_MAGIC_EXTENDED	0xa1b2cd34
#define PCAP_MAJOR		2

/* A packet's time could equal a magic number, but not with the version after it. */
struct signature {
	u32 magic;
	u16 major;
	u16 minor;
	u32 byte_order;		/* of pcapng */
};

static bool is_pcap(u32 magic, u16 major)
{
	return (magic == PCAP_MAGIC || magic == PCAP_MAGIC_NS || magic == PCAP_MAGIC_EXTENDED) &&
	       major == PCAP_MAJOR;
}

static bool is_pcapng(const struct signature *start)
{
	return start->magic == PCAPNG_SECTION && (start->byte_order == PCAPNG_BYTE_ORDER ||
						  start->byte_order == swab32(PCAPNG_BYTE_ORDER));
}

bool is_capture(const void *bytes, size_t size)
{
	struct signature start = {};

	memcpy(&start, bytes, min(size, sizeof(start)));
	return is_pcapng(&start) || is_pcap(start.magic, start.major) ||
	       is_pcap(swab32(start.magic), swab16(start.major));
}

static ssize_t read_through(void *stream, char *buffer, size_t size)
{
	return fread(buffer, 1, size, stream);
}

/* A handle closes its stream, with all that it has read ahead. So each gets one of its own. */
static void open_pcap(struct capture *capture)
{
	char error[PCAP_ERRBUF_SIZE];

	capture->stream = open_reader(read_through, capture->stream);
	capture->pcap = pcap_fopen_offline(capture->stream, error);
	if (!capture->pcap)
		die(EXIT_BAD_INPUT, "cannot use %s as a pcap or pcapng capture: %s",
		    capture->input.path, error);
	append(capture->handles, capture->nr_handles) = capture->pcap;
}

/* Return false if the file ends within the header. */
static bool begin_part(struct capture *capture)
{
	union {
		struct signature start;
		u8 bytes[sizeof(capture->header)];
	} header = {};
	bool whole = peek(capture->stream, &header, sizeof(header));

	if (!whole && is_capture(&header, sizeof(header)))
		return false;
	if (capture->pcap && !memcmp(&header, capture->header, sizeof(header)))
		return fread(&header, sizeof(header), 1, capture->stream);
	memcpy(capture->header, &header, sizeof(header));
	capture->pcap = NULL;
	if (!is_pcapng(&header.start))
		open_pcap(capture);
	return true;
}

static bool is_at_end(FILE *stream)
{
	u8 byte;

	return !peek(stream, &byte, sizeof(byte));
}

void capture_open(struct capture *capture, const char *path)
{
	*capture = (struct capture){};
	input_open(&capture->input, path);
	capture->stream = capture->input.stream;
	/* tcpdump writes even the header only with its first buffer of packets. */
	if (!is_at_end(capture->stream))
		capture->cut = !begin_part(capture);
}

void capture_close(struct capture *capture)
{
	while (capture->nr_handles)
		pcap_close(capture->handles[--capture->nr_handles]);
	input_close(&capture->input);
	free(capture->handles);
	free(capture->interfaces);
	free(capture->block);
}

static enum found pcap_part_next(struct capture *capture, struct frame *frame)
{
	struct pcap_pkthdr *header;

	if (pcap_next_ex(capture->pcap, &header, &frame->data) == 1) {
		frame->size = header->caplen;
		frame->cut = header->caplen < header->len;
		frame->link.type = pcap_datalink(capture->pcap);
		frame->link.swapped = pcap_is_swapped(capture->pcap);
		return FOUND_PACKET;
	}
	if (!feof(capture->stream))
		die(EXIT_BAD_INPUT, "%s is damaged at packet %llu: %s", capture->input.path,
		    capture->packets + 1, pcap_geterr(capture->pcap));
	return FOUND_CUT;
}

bool capture_next(struct capture *capture, struct frame *frame)
{
	enum found found = capture->cut ? FOUND_CUT : FOUND_OTHER;

	while (found == FOUND_OTHER && !is_at_end(capture->stream)) {
		struct signature start = {};

		peek(capture->stream, &start, sizeof(start));
		if (is_capture(&start, sizeof(start)) && (capture->pcap || !is_pcapng(&start)))
			found = begin_part(capture) ? FOUND_OTHER : FOUND_CUT;
		else if (capture->pcap)
			found = pcap_part_next(capture, frame);
		else
			found = pcapng_next(capture, frame);
	}
	if (found != FOUND_PACKET) {
		capture->cut = found == FOUND_CUT || capture->input.cut;
		return false;
	}
	capture->packets++;
	frame->link.misread = libpcap_misreads(frame);
	return true;
}
