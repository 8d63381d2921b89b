// SPDX-License-Identifier: GPL-2.0
/*
 * usage: tool_capture STYLE COUNT
 *
 * Write the same packets in any of the ways that captures have them: TCP over IPv4 from
 * four hosts to ports 22, 23 and 24 in turn, each with its number as its ID.
 *
 * STYLE has at most one of the links below, and any of the words pcapng, swapped, nano,
 * snapped, and runts or giants (one in ten is). These are for pcapng: mixed, for every
 * other packet on a second, cooked interface; and simple, for that kind of block.
 */
#include <byteswap.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/types.h>

#define IP_SIZE		50
#define GIANT_SIZE	65535

static const struct link {
	const char *name;
	__u16 type;
	__u32 size;
	__u8 header[48];
} links[] = {
	{ "cooked2",	276, 20, { 0x08, [7] = 1, [9] = 1, [11] = 6 } },
	{ "cooked",	113, 16, { [3] = 1, [5] = 6, [14] = 0x08 } },
	{ "raw",	101, 0 },
	{ "loop",	108, 4, { [3] = 2 } },
	{ "null",	0, 4, { [3] = 2 } },
	{ "tightppp",	9, 1, { 0x21 } },
	{ "ppp",	9, 4, { 0xff, 0x03, 0x00, 0x21 } },
	{ "nflog",	239, 16, { 2, [4] = 8, [6] = 1, [12] = 4 + IP_SIZE, [14] = 9 } },
	{ "radiotap",	127, 42, { [2] = 8, [8] = 0x88, [34] = 0xaa, 0xaa, 0x03, [40] = 0x08 } },
	{ "ppi",	192, 22, { [2] = 8, [4] = 1, [20] = 0x08 } },
	{ "brcm",	281, 18, { [16] = 0x08 } },
	{ "prepend",	282, 18, { [16] = 0x08 } },
	{ "edsa",	285, 22, { [12] = 0xda, 0xda, 0, 0, 0xc0, [20] = 0x08 } },
	{ "dsa",	284, 18, { [12] = 0xc0, [16] = 0x08 } },
	{ "vlan",	284, 18, { [12] = 0xe0, [15] = 7, 0x08 } },
	{ "juniper",	178, 18, { 'M', 'G', 'C', [16] = 0x08 } },
	{ "bluetooth",	187, 0 },
	{ "",		1, 14, { [12] = 0x08 } },
};

static const char *style;

static bool has(const char *word)
{
	return strstr(style, word);
}

static void put_word(__u32 word)
{
	word = has("swapped") ? bswap_32(word) : word;
	fwrite(&word, sizeof(word), 1, stdout);
}

static void put_half(__u16 half)
{
	half = has("swapped") ? bswap_16(half) : half;
	fwrite(&half, sizeof(half), 1, stdout);
}

#define put_words(...) do {								\
	const __u32 words[] = { __VA_ARGS__ };						\
											\
	for (size_t w = 0; w < sizeof(words) / sizeof(*words); w++)			\
		put_word(words[w]);							\
} while (0)

static void put_interface(const struct link *link, __u32 snap_length)
{
	put_words(1, 20);
	put_half(link->type);
	put_half(0);
	put_words(snap_length, 20);
}

static void put_file_header(const struct link *link)
{
	if (!has("pcapng")) {
		put_word(has("nano") ? 0xa1b23c4d : 0xa1b2c3d4);
		put_half(2);
		put_half(4);
		put_words(0, 0, 262144, link->type);
		return;
	}
	put_words(0x0a0d0d0a, 28, 0x1a2b3c4d);
	put_half(1);
	put_half(0);
	put_words(~0U, ~0U, 28);
	put_interface(link, has("giants") ? 0 : 65535);
	if (has("mixed"))
		put_interface(&links[1], 262144);
}

static void put_packet(const struct link *link, __u32 interface, unsigned int number)
{
	static __u8 frame[sizeof(link->header) + GIANT_SIZE + 4];
	__u8 ip[IP_SIZE] = { 0x45, [3] = IP_SIZE, number >> 8, number, [8] = 64, 6,
			     [15] = number % 4, [23] = 22 + number % 3, [32] = 0x50 };
	__u32 size = link->size + IP_SIZE, padded, wire_size;

	memcpy(frame, link->header, link->size);
	memcpy(frame + link->size, ip, sizeof(ip));
	if (number % 10 == 0)
		size = has("runts") ? 8 : has("giants") ? link->size + GIANT_SIZE : size;
	padded = (size + 3) & ~3;
	wire_size = size + (has("snapped") ? 1000 : 0);

	if (has("simple"))
		put_words(3, 16 + padded, wire_size);
	else if (has("pcapng"))
		put_words(6, 32 + padded, interface, 0, number, size, wire_size);
	else
		put_words(0, number, size, wire_size);
	fwrite(frame, has("pcapng") ? padded : size, 1, stdout);
	if (has("pcapng"))
		put_word((has("simple") ? 16 : 32) + padded);
}

int main(int argc, char **argv)
{
	const struct link *link = links;

	if (argc != 3)
		errx(2, "give a STYLE and a COUNT");
	style = argv[1];
	while (!has(link->name))
		link++;
	put_file_header(link);
	for (int number = 1; number <= atoi(argv[2]); number++) {
		bool second = has("mixed") && number % 2;

		put_packet(second ? &links[1] : link, second, number);
	}
	/* dumpcap ends with an interface's statistics. */
	if (has("pcapng"))
		put_words(5, 24, 0, 0, 0, 24);
	return 0;
}
