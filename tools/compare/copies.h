/* SPDX-License-Identifier: GPL-2.0 */
/* The private copies of a filter. */
#ifndef TOOLS_COPIES_H
#define TOOLS_COPIES_H

#include "tools/compare/compare.h"
#include "tools/instance/instance.h"

/* A second stock copy. Where that differs from the first, the program differs from itself. */
#define CONTROL		NR_SIDES
#define NR_COPIES	(CONTROL + 1)

/* image.c */

/*
 * Return @object in a form that libbpf takes, and that does the same in each run.
 * Its legacy maps are made and added to @copy. Replaced helpers are added to @replaced.
 */
struct contents make_image(const struct object *object, struct instance *copy,
			   json_object *replaced);

/* zeroing.c: a callback for libbpf, just before it loads @program */

int zero_frames(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie);

/* load.c: each ends the command on failure. */

void load_object(const struct compare_spec *spec, struct instance *copy, json_object *replaced);

/* What the verifier says of a program whose loader may not see the kernel's memory. */
enum strict_verdict {
	STRICT_ACCEPTS,
	STRICT_FINDS_LEAK,	/* of an address, or of unwritten stack */
	STRICT_STOPS_EARLY,	/* for another reason, so it has not seen the rest */
};

enum strict_verdict verify_strictly(const struct compare_spec *spec);
/* Each function of every later copy first zeroes its frame. Returns whether those will load. */
bool zero_stacks_from_now_on(const struct compare_spec *spec);

/* copies.c */

/* The copies for the frames of one link type, or of all. */
struct copies {
	struct link link;
	bool as_ethernet;
	struct instance each[NR_COPIES];
	/* Sets of indices. */
	u32 *varying_maps;	/* those that differ between the stock copies */
	u32 *large_maps;
	u32 nr_varying_maps;
	u32 nr_large_maps;
};

/* Load all afresh and accelerate one, or end the command. */
void copies_load(struct copies *copies, const struct compare_spec *spec, struct link link,
		 struct comparison *result);
/* Ends the command unless each has run on its own engine. Returns whether stock is a JIT. */
bool copies_unload(struct copies *copies);

/* maps.c */

/* Fill in @difference if there is one, and return how many entries were read. */
u64 compare_maps(struct copies *copies, bool large_too, struct difference *difference);
/* Name the maps that compare_maps() has had to pass over. */
void put_maps_not_compared(const struct copies *copies, struct comparison *result);

/* Write as much of @bytes in hexadecimal as fits in @space. */
void format_bytes(char *text, size_t space, const u8 *bytes, size_t size);

#endif /* TOOLS_COPIES_H */
