/* SPDX-License-Identifier: GPL-2.0 */
/* The two private copies of a filter that "rejit compare" runs side by side. */
#ifndef TOOLS_COMPARE_H
#define TOOLS_COMPARE_H

#include "tools/capture/capture.h"
#include "tools/kernel/kernel.h"

#define FRAME_MAX	65535

enum side { STOCK, REJIT, NR_SIDES };

/* What one copy made of one frame. */
struct outcome {
	u32 verdict;
	u64 ns;
	u32 size;		/* of the frame afterwards; 0 if it cannot change */
	u8 data[2 * FRAME_MAX];
};

enum difference_kind { SAME, DIFFERENT_VERDICT, DIFFERENT_PACKET, DIFFERENT_MAP };

struct difference {
	enum difference_kind kind;
	u64 packet;		/* counted from 1, as Wireshark does */
	char where[160];
	char values[NR_SIDES][80];
};

/* Either @path, or else @filter, is set by the caller, and the rest by copies_load(). */
struct copies {
	const char *path;
	char *program;
	const char *type;	/* NULL to go by the name of its section */
	struct sock_fprog filter;
	struct bpf_object *objects[NR_SIDES];
	struct rejit_subject subjects[NR_SIDES];
	bool reads_clock;	/* or random numbers, so the two may differ by right */
};

/* Load both afresh and accelerate one, or end the command. */
void copies_load(struct copies *copies, const struct rejit_tuning *tuning);
void copies_unload(struct copies *copies);

/* Return false if the kernel will not run a frame of this size. */
bool copies_run(const struct copies *copies, enum side side, const struct frame *frame,
		struct outcome *outcome);

/* maps.c */

/* Fill in @difference if there is one, and return how many entries were read. */
u64 compare_maps(const struct copies *copies, struct difference *difference);
/* Add to @names each map that compare_maps() cannot read. */
void put_unreadable_maps(const struct copies *copies, json_object *names);

/* Write as much of @bytes in hexadecimal as fits in @room. */
void format_bytes(char *text, size_t room, const u8 *bytes, size_t size);

#endif /* TOOLS_COMPARE_H */
