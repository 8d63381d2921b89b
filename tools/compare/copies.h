/* SPDX-License-Identifier: GPL-2.0 */
/* The private copies of a filter. */
#ifndef TOOLS_COPIES_H
#define TOOLS_COPIES_H

#include "tools/compare/compare.h"

#define FRAME_MAX	65535

/* A second stock copy. Where that differs from the first, the program differs from itself. */
#define CONTROL		NR_SIDES
#define NR_COPIES	(CONTROL + 1)

struct private_map {
	const char *name;
	int fd;
	struct bpf_map_info info;
	bool varies;		/* it differs between the stock copies */
};

struct copy {
	struct rejit_subject subject;
	struct bpf_object *object;	/* NULL for a classic filter */
	struct private_map *maps;	/* first those that libbpf knows nothing of */
	u32 nr_maps;
	u32 nr_legacy_maps;
	bool walks_maps;		/* in the order of their hashes */
};

/* image.c */

/*
 * Return @object in a form that libbpf takes, and that does the same in each run.
 * Its legacy maps are made and added to @copy. Replaced helpers are added to @replaced.
 */
struct contents make_image(const struct object *object, struct copy *copy, json_object *replaced);

/* load.c: each ends the command on failure. */

void load_object(const struct compare_spec *spec, struct copy *copy, json_object *replaced);
void unload_object(struct copy *copy);
/* What the program does that makes it depend on its engine, or NULL. */
const char *find_cause(const struct compare_spec *spec);

/* copies.c */

/* What one copy made of one frame. */
struct outcome {
	u32 verdict;
	u64 ns;
	u32 size;		/* of the frame afterwards; 0 if it cannot change */
	u8 data[2 * FRAME_MAX];
};

/* Load all afresh and accelerate one, or end the command. @classic is NULL for an object. */
void copies_load(struct copy *copies, const struct compare_spec *spec,
		 const struct sock_fprog *classic, json_object *replaced);
/* Ends the command unless each has run on its own engine. Returns whether stock is a JIT. */
bool copies_unload(struct copy *copies);
/* Return false if the kernel will not run this frame. */
bool copy_run(const struct copy *copy, const struct frame *frame, struct outcome *outcome);

/* links.c */

/* The copies for the frames of one link type, or of all. */
struct link_copies {
	struct link link;
	bool as_ethernet;
	struct copy copies[NR_COPIES];
};

struct links {
	struct link_copies *all;
	u32 count;
};

/* Loads the copies when they are first needed. */
struct link_copies *copies_for_link(struct links *links, const struct compare_spec *spec, struct link link,
		       struct comparison *result);

/* maps.c */

/* Fill in @difference if there is one, and return how many entries were read. */
u64 compare_maps(struct copy *copies, struct difference *difference);
/* Name the maps that compare_maps() has had to pass over. */
void put_maps_not_compared(const struct copy *copies, struct comparison *result);

/* Write as much of @bytes in hexadecimal as fits in @space. */
void format_bytes(char *text, size_t space, const u8 *bytes, size_t size);

#endif /* TOOLS_COPIES_H */
