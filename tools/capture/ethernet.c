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
	const u8 *destination;	/* likewise */
};

/* A header is read without asking how long the frame is. @offset then shows if it was there. */
static u8 byte_at(const struct frame *frame, size_t offset)
{
	return offset < frame->size ? frame->data[offset] : 0;
}

/* The headers of radiotap and PPI give their lengths alike. */
static size_t radio_header_size(const struct frame *frame)
{
	return byte_at(frame, 2) | byte_at(frame, 3) << 8;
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

/* An Ethernet header at @start, with @tag_size more bytes between its addresses and its type. */
static struct payload ethernet_payload(const struct frame *frame, size_t start, size_t tag_size)
{
	const u8 *header = frame->data + start;

	return (struct payload){ start + ETH_HLEN + tag_size, header + 2 * ETH_ALEN + tag_size,
				 header + ETH_ALEN, header };
}

#define SWITCH_TAG_SIZE	4
#define MARVELL_TAGGED	0x20

/* A Marvell switch's tag takes the place of a VLAN's, and then ends with its priority and ID. */
static struct payload marvell_payload(const struct frame *frame, size_t tag_size)
{
	struct payload payload = ethernet_payload(frame, 0, tag_size);

	if (byte_at(frame, 2 * ETH_ALEN + tag_size - SWITCH_TAG_SIZE) & MARVELL_TAGGED) {
		payload.offset -= 2 * sizeof(u16);
		payload.protocol = (const u8 *)"\x81\x00";
	}
	return payload;
}

/* RFC 1661, 6.5 and 6.6: the address and control bytes, and half of the protocol, may be absent. */
static struct payload ppp_payload(const struct frame *frame)
{
	size_t protocol = byte_at(frame, 0) == 0xff ? 2 : 0;

	return (struct payload){ protocol + (byte_at(frame, protocol) & 1 ? 1 : 2) };
}

#define PPI_LINK_TYPE	4

static struct payload ppi_payload(const struct frame *frame)
{
	if (byte_at(frame, PPI_LINK_TYPE) == DLT_IEEE802_11)
		return wifi_payload(frame, radio_header_size(frame));
	if (byte_at(frame, PPI_LINK_TYPE) == DLT_EN10MB)
		return ethernet_payload(frame, radio_header_size(frame), 0);
	return NO_PAYLOAD;
}

#define COOKED(type, protocol, address) ((struct payload){ sizeof(type), \
	frame->data + offsetof(type, protocol), frame->data + offsetof(type, address) })

/* Return false for a link type that is not known to carry network packets. */
static bool find_payload(const struct frame *frame, struct payload *payload)
{
	switch (frame->link.type) {
	case DLT_DSA_TAG_BRCM:
		*payload = ethernet_payload(frame, 0, SWITCH_TAG_SIZE);
		return true;
	case DLT_DSA_TAG_BRCM_PREPEND:
		*payload = ethernet_payload(frame, SWITCH_TAG_SIZE, 0);
		return true;
	case DLT_DSA_TAG_DSA:
		*payload = marvell_payload(frame, SWITCH_TAG_SIZE);
		return true;
	case DLT_DSA_TAG_EDSA:
		*payload = marvell_payload(frame, 2 * SWITCH_TAG_SIZE);
		return true;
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
		*payload = ppp_payload(frame);
		return true;
	case DLT_PPI:
		*payload = ppi_payload(frame);
		return true;
	case DLT_NFLOG:
		*payload = nflog_payload(frame);
		return true;
	case DLT_IEEE802_11:
		*payload = wifi_payload(frame, 0);
		return true;
	case DLT_IEEE802_11_RADIO:
		*payload = wifi_payload(frame, radio_header_size(frame));
		return true;
	default:
		return false;
	}
}

#define LINUX_AF_INET6	10

/* For these frames libpcap compiles an expression without complaint, but not the one meant. */
bool libpcap_misreads(const struct frame *frame)
{
	const char *name;
	u8 family;

	switch (frame->link.type) {
	case DLT_EN10MB:
		return false;
	case DLT_DSA_TAG_BRCM:
	case DLT_DSA_TAG_BRCM_PREPEND:
	case DLT_DSA_TAG_DSA:
	case DLT_DSA_TAG_EDSA:
	case DLT_BACNET_MS_TP:
		return true;
	case DLT_PPP:
	case DLT_PPP_SERIAL:
		return byte_at(frame, 0) != 0xff || byte_at(frame, 2) & 1;
	case DLT_PPI:
		return byte_at(frame, PPI_LINK_TYPE) != DLT_IEEE802_11;
	case DLT_NULL:
		/* It wants the family in the file's byte order, and knows only BSD's numbers. */
		family = byte_at(frame, (BYTE_ORDER == BIG_ENDIAN) != frame->link.swapped ? 3 : 0);
		return !family || family == LINUX_AF_INET6;
	default:
		/* On Juniper's links, as on BACnet, it takes every frame for every protocol. */
		name = pcap_datalink_val_to_name(frame->link.type);
		return name && starts_with(name, "JUNIPER_");
	}
}

const char *link_name(struct link link)
{
	return pcap_datalink_val_to_description_or_dlt(link.type);
}

bool has_ethernet_form(struct link link)
{
	struct frame empty = { .data = (const u8 *)"", .link = link };
	struct payload payload;

	return link.type == DLT_EN10MB || find_payload(&empty, &payload);
}

bool make_ethernet(struct frame *frame)
{
	static struct ethhdr *header;
	struct payload payload;
	size_t size;
	u8 version;

	if (frame->link.type == DLT_EN10MB)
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
	if (payload.destination)
		memcpy(header->h_dest, payload.destination, ETH_ALEN);
	memcpy(header + 1, frame->data + payload.offset, size);
	*frame = (struct frame){ (u8 *)header, sizeof(*header) + size, frame->cut, ETHERNET };
	return true;
}
