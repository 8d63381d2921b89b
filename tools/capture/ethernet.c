// SPDX-License-Identifier: GPL-2.0
/* The kernel runs eBPF on Ethernet frames only, so packets of other links get such a header. */
#include <linux/if_ether.h>

#include "tools/capture/libpcap.h"

#include <pcap/nflog.h>
#include <pcap/sll.h>

/* Where a frame's packet is, and what else its header tells. */
struct payload {
	size_t offset;
	const u8 *protocol;	/* NULL for IP, of the version that the packet has */
	const u8 *source;	/* an Ethernet address, or NULL */
};

/* A header is read without asking how long the frame is. @offset then shows if it was there. */
static u8 byte_at(const struct frame *frame, size_t offset)
{
	return offset < frame->size ? frame->data[offset] : 0;
}

#define NO_PAYLOAD	((struct payload){ .offset = SIZE_MAX })

/* The attributes are in their writer's byte order, which their small types give away. */
static struct payload nflog_payload(const struct frame *frame)
{
	size_t at = sizeof(nflog_hdr_t), length;

	for (; at + sizeof(nflog_tlv_t) <= frame->size; at += round_up(length, 4)) {
		const u8 *tlv = frame->data + at;
		bool little = tlv[2] && tlv[2] < 0x80;

		length = tlv[little] << 8 | tlv[!little];
		if (tlv[2 + !little] == NFULA_PAYLOAD)
			return (struct payload){ at + sizeof(nflog_tlv_t) };
		if (length < sizeof(nflog_tlv_t))
			break;
	}
	return NO_PAYLOAD;
}

/* IEEE 802.11, 9.3.2: a data frame that is not encrypted has an LLC/SNAP header after its own. */
static struct payload wifi_payload(const struct frame *frame, size_t start)
{
	static const u8 snap[] = { 0xaa, 0xaa, 0x03, 0, 0, 0 };
	const size_t shortest = 24, longest = 36, transmitter = 10;

	if ((byte_at(frame, start) & 0x0c) != 0x08 || byte_at(frame, start + 1) & 0x40)
		return NO_PAYLOAD;
	for (size_t at = start + shortest; at <= start + longest; at += 2) {
		if (at + sizeof(snap) < frame->size &&
		    !memcmp(frame->data + at, snap, sizeof(snap)))
			return (struct payload){ at + sizeof(snap) + sizeof(u16),
						 frame->data + at + sizeof(snap),
						 frame->data + start + transmitter };
	}
	return NO_PAYLOAD;
}

#define COOKED(type, protocol, address) ((struct payload){ sizeof(type), \
	frame->data + offsetof(type, protocol), frame->data + offsetof(type, address) })

/* Return false for a link type that is not known to carry network packets. */
static bool find_payload(const struct frame *frame, struct payload *payload)
{
	switch (frame->link.type) {
	case DLT_LINUX_SLL:
		*payload = COOKED(struct sll_header, sll_protocol, sll_addr);
		return true;
	case DLT_LINUX_SLL2:
		*payload = COOKED(struct sll2_header, sll2_protocol, sll2_addr);
		return true;
	case DLT_RAW:
	case DLT_IPV4:
	case DLT_IPV6:
		*payload = (struct payload){ 0 };
		return true;
	case DLT_NULL:
	case DLT_LOOP:
	case DLT_PPP_SERIAL:
	case DLT_C_HDLC:
		*payload = (struct payload){ 4 };
		return true;
	case DLT_PPP:
		*payload = (struct payload){ byte_at(frame, 0) == 0xff ? 4 : 2 };
		return true;
	case DLT_NFLOG:
		*payload = nflog_payload(frame);
		return true;
	case DLT_IEEE802_11:
		*payload = wifi_payload(frame, 0);
		return true;
	case DLT_IEEE802_11_RADIO:
		*payload = wifi_payload(frame, byte_at(frame, 2) | byte_at(frame, 3) << 8);
		return true;
	default:
		return false;
	}
}

/* A program on a switch's conduit sees the switch's tags too. */
static bool is_ethernet(struct link link)
{
	return link.type == DLT_EN10MB || link.type == DLT_DSA_TAG_DSA ||
	       link.type == DLT_DSA_TAG_EDSA || link.type == DLT_DSA_TAG_BRCM ||
	       link.type == DLT_DSA_TAG_BRCM_PREPEND;
}

const char *link_name(struct link link)
{
	return pcap_datalink_val_to_description_or_dlt(link.type);
}

bool has_ethernet_form(struct link link)
{
	struct frame empty = { .data = (const u8 *)"", .link = link };
	struct payload payload;

	return is_ethernet(link) || find_payload(&empty, &payload);
}

bool make_ethernet(struct frame *frame)
{
	static struct ethhdr *header;
	struct payload payload;
	size_t size;
	u8 version;

	if (is_ethernet(frame->link))
		return true;
	if (!find_payload(frame, &payload) || payload.offset >= frame->size)
		return false;
	version = frame->data[payload.offset] >> 4;
	if (!payload.protocol && version != 4 && version != 6)
		return false;

	size = frame->size - payload.offset;
	header = xreallocarray(header, sizeof(*header) + size, 1);
	*header = (struct ethhdr){ .h_proto = htobe16(version == 4 ? ETH_P_IP : ETH_P_IPV6) };
	if (payload.protocol)
		memcpy(&header->h_proto, payload.protocol, sizeof(header->h_proto));
	if (payload.source)
		memcpy(header->h_source, payload.source, ETH_ALEN);
	memcpy(header + 1, frame->data + payload.offset, size);
	*frame = (struct frame){ (u8 *)header, sizeof(*header) + size, frame->cut, ETHERNET };
	return true;
}
