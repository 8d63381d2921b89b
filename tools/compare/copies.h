/* SPDX-License-Identifier: GPL-2.0 */
/* The private copies of a filter. */
#ifndef TOOLS_COPIES_H
#define TOOLS_COPIES_H

#include "tools/compare/plan.h"

/* A second stock copy. Where that differs from the first, the program differs from itself. */
#define CONTROL		NR_SIDES
#define NR_COPIES	(CONTROL + 1)

/* fill.c: each ends the command on failure. */

/* Return the descriptor of @copy's map, which is made now if it has none yet. */
int own_map_fd(const struct plan *plan, struct map_plan *map, struct instance *copy);
/* Between libbpf's opening of @copy's object and its loading. */
void prepare_maps(const struct plan *plan, struct instance *copy);
/* After that. */
void fill_maps(const struct plan *plan, struct instance *copy);

/* image.c */

/*
 * Return @object in a form that libbpf takes, and that does the same in each run. Its legacy maps
 * are added to @copy, unless @plan is NULL. Replaced helpers are added to @replaced.
 */
struct contents make_image(const struct object *object, const struct plan *plan,
			   struct instance *copy, json_object *replaced);

/* zeroing.c: a callback for libbpf, just before it loads @program */

int zero_frames(struct bpf_program *program, struct bpf_prog_load_opts *options, long cookie);

/* load.c: each ends the command on failure. */

void plan_object(const struct compare_spec *spec, struct plan *plan);
void load_object(const struct compare_spec *spec, const struct plan *plan, struct instance *copy,
		 json_object *replaced);

/* What the verifier says of a program whose loader may not see the kernel's memory. */
enum strict_verdict {
	STRICT_ACCEPTS,
	STRICT_FINDS_LEAK,	/* of an address, or of unwritten stack */
	STRICT_STOPS_EARLY,	/* for another reason, so it has not seen the rest */
};

enum strict_verdict verify_strictly(const struct compare_spec *spec, const struct plan *plan);
/* Each function of every later copy first zeroes its frame. Returns whether those will load. */
bool zero_stacks_from_now_on(const struct compare_spec *spec, const struct plan *plan);

/* copies.c */

/* One map of all the copies, while they run. */
struct map_state {
	struct map_plan *plan;
	bool is_large;		/* too much so to be read after every packet */
	bool varies;		/* between the stock copies */
	/* Of a shared array: all that each copy has in it, or zeros if that is as planned. */
	struct snapshot changed[NR_COPIES];
};

/* The copies for the frames of one link type, or of all. */
struct copies {
	struct link link;
	bool as_ethernet;
	struct instance each[NR_COPIES];
	struct map_state *maps;		/* in the order of an instance's */
	/* The packets that wait to be run. */
	struct step *steps;
	u32 nr_steps;
	u32 batch_length;
	size_t batch_bytes;
	enum side first;		/* to run on them */
};

/* Reading this many entries of maps is about as much work as running the copies on a packet. */
#define ENTRIES_A_PACKET	64

/* Load all afresh and accelerate one, or end the command. Only an object has a @plan. */
void copies_load(struct copies *copies, const struct compare_spec *spec, const struct plan *plan,
		 struct link link, struct comparison *result);
/* Ends the command unless each has run on its own engine. Adds to @result. */
void copies_unload(struct copies *copies, struct comparison *result);

/* batch.c */

/* Keep a copy of @frame, and return whether the batch is now full. */
bool batch_add(struct copies *copies, const struct frame *frame, const struct position *position);
/* Run and empty the batch, and count its packets in @result up to the first difference. */
void batch_run(struct copies *copies, struct comparison *result);
/* Whether the kernel will run the program at all. */
bool can_run(const struct copies *copies);

/* maps.c: work is counted in entries read. */

/* Return the work of each copy's turn with the shared arrays. */
u64 watch_maps(struct copies *copies, const struct plan *plan);
/* A copy runs only between these two. */
void begin_turn(struct copies *copies, int copy);
void end_turn(struct copies *copies, int copy);
/* Fill in @difference, all but its position, if there is one. Return the large maps' work. */
u64 compare_maps(struct copies *copies, bool large_too, struct difference *difference);
/* Name the maps that compare_maps() has had to pass over. */
void unwatch_maps(struct copies *copies, struct comparison *result);

/* Write as much of @bytes in hexadecimal as fits in @space. */
void format_bytes(char *text, size_t space, const u8 *bytes, size_t size);

#endif /* TOOLS_COPIES_H */
