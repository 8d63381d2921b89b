// SPDX-License-Identifier: GPL-2.0
/*
 * The blocks of pcapng (draft-ietf-opsawg-pcapng). libpcap refuses a file whose interfaces
 * differ in link type or snap length, or whose sections differ in byte order, and never
 * says which interface a packet is from.
 */
#include "tools/capture/libpcap.h"

#define MAX_BLOCK	(128 << 20)
#define LINKTYPE_RAW	101	/* the one common type whose DLT_* has another number */

enum block_type { INTERFACE = 1, OLD_PACKET = 2, SIMPLE_PACKET = 3, PACKET = 6 };

/* Offsets in a block. Its length is also its last word. */
#define TYPE		0
#define BODY		8
#define CAPTURED	20
#define ON_WIRE		24
#define DATA		28
#define SIMPLE_DATA	12
#define OVERHEAD	12

static noreturn void die_damaged(const struct capture *capture, const char *what)
{
	die(EXIT_BAD_INPUT, "%s is damaged at packet %llu: %s", capture->input.path,
	    capture->packets + 1, what);
}

static u32 in_order(const struct capture *capture, u32 word)
{
	return capture->swapped ? swab32(word) : word;
}

static u32 word_at(const struct capture *capture, u32 offset)
{
	return in_order(capture, *(const u32 *)(capture->block + offset));
}

static u16 half_at(const struct capture *capture, u32 offset)
{
	u16 half = *(const u16 *)(capture->block + offset);

	return capture->swapped ? swab16(half) : half;
}

/* Return its length, or 0 if the file ends first. */
static u32 read_block(struct capture *capture)
{
	u32 start[OVERHEAD / sizeof(u32)], length;

	/* After a crash, the end of a file may be zeros. */
	if (!peek(capture->stream, start, sizeof(start)) || !(start[0] | start[1] | start[2]))
		return 0;
	if (start[0] == PCAPNG_SECTION) {
		capture->swapped = start[2] != PCAPNG_BYTE_ORDER;
		capture->nr_interfaces = 0;
	}
	length = in_order(capture, start[1]);
	if (length < OVERHEAD || length > MAX_BLOCK || length % sizeof(u32))
		die_damaged(capture, "a block has an impossible length");
	capture->block = xreallocarray(capture->block, max_t(u32, length, DATA), 1);
	if (!fread(capture->block, length, 1, capture->stream) ||
	    !word_at(capture, length - sizeof(u32)))
		return 0;
	if (word_at(capture, length - sizeof(u32)) != length)
		die_damaged(capture, "a block's two lengths differ");
	return length;
}

static void add_interface(struct capture *capture)
{
	u16 type = half_at(capture, BODY);

	append(capture->interfaces, capture->nr_interfaces) =
		(struct link){ type == LINKTYPE_RAW ? DLT_RAW : type, capture->swapped };
}

enum found pcapng_next(struct capture *capture, struct frame *frame)
{
	u32 length = read_block(capture), interface = 0, data = DATA, size, on_wire;

	if (!length)
		return FOUND_CUT;
	switch (word_at(capture, TYPE)) {
	case INTERFACE:
		add_interface(capture);
		return FOUND_OTHER;
	case SIMPLE_PACKET:
		data = SIMPLE_DATA;
		on_wire = word_at(capture, BODY);
		size = min_t(u32, on_wire, length - OVERHEAD - sizeof(u32));
		break;
	case OLD_PACKET:
	case PACKET:
		interface = word_at(capture, TYPE) == PACKET ? word_at(capture, BODY) :
							       half_at(capture, BODY);
		on_wire = word_at(capture, ON_WIRE);
		size = word_at(capture, CAPTURED);
		break;
	default:
		return FOUND_OTHER;
	}
	if ((u64)data + size + sizeof(u32) > length)
		die_damaged(capture, "it is longer than its block");
	if (interface >= capture->nr_interfaces)
		die_damaged(capture, "it is from an interface that the file does not describe");
	*frame = (struct frame){ capture->block + data, size, size < on_wire,
				 capture->interfaces[interface] };
	return FOUND_PACKET;
}
