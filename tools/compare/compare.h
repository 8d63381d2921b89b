/* SPDX-License-Identifier: GPL-2.0 */
/* Replaying captures through private copies of a filter, for "rejit compare". */
#ifndef TOOLS_COMPARE_H
#define TOOLS_COMPARE_H

#include "tools/capture/capture.h"
#include "tools/kernel/kernel.h"
#include "tools/offline/offline.h"

/* Whose maps to copy: those at a path in bpffs, or those of the programs with these IDs. */
struct map_source {
	const char *pins;
	u32 *programs;
	u32 nr_programs;
};

struct map_size {
	char *name;
	u32 entries;
};

/* What to compare: @object, or else @expression, or else @bytecode. */
struct compare_spec {
	const char *name;
	const struct object *object;
	const char *type;	/* of its programs; NULL to go by the names of their sections */
	const struct map_source *maps_from;	/* or NULL */
	struct map_size *sizes;
	u32 nr_sizes;
	const char *expression;
	struct sock_fprog bytecode;
	struct rejit_tuning tuning;
};

enum difference_kind { SAME, DIFFERENT_VERDICT, DIFFERENT_PACKET, DIFFERENT_MAP };

struct position {
	u64 packet;		/* counted from 1 through all the captures */
	const char *path;
	u64 packet_in_file;	/* as Wireshark numbers it */
};

struct difference {
	enum difference_kind kind;
	struct position position;
	char where[160];
	char values[NR_SIDES][80];
};

/* How one of the copies' maps began. An array's entries of zeros are not counted. */
struct map_summary {
	char *name;
	bool is_inner;		/* only a live map of maps has it */
	bool is_empty;		/* and of a type that can be filled */
	u32 live_id;		/* of the map that it was filled from, or 0 */
	u64 nr_live;		/* the entries there */
	u64 nr_entries;
	char *gap;		/* why it was not filled, or what it lacks; or NULL */
	char **changes;		/* to its size; each continues "map NAME " */
	u32 nr_changes;
};

#define MAX_VERDICTS	16

struct comparison {
	u64 packets;		/* that were run */
	u64 skipped;		/* since the kernel would not */
	u64 foreign;		/* skipped, since they have no Ethernet form */
	u64 cut;		/* by the capture's snapshot length */
	u64 shortened;		/* to what the kernel will run */
	u64 varying;		/* on which the program differs from itself */
	bool truncated;		/* a capture ends in the middle of a packet */
	u64 ns[NR_SIDES];
	bool jited;
	bool shifts_by_x;
	struct {
		u32 value;
		u64 count;
	} verdicts[MAX_VERDICTS];	/* the stock engine's, as first met */
	u32 nr_verdicts;
	/* Arrays of names. */
	json_object *replaced;		/* helpers that were replaced */
	json_object *unread_maps;
	json_object *varying_maps;
	struct map_summary *maps;
	u32 nr_maps;
	struct difference difference;
	const char *cause;		/* why the difference may be the program's own fault */
	bool stack_zeroed;		/* these results are of copies that zero their stacks */
	bool same_when_zeroed;		/* or such copies have agreed on everything */
};

enum conclusion {
	ENGINES_AGREE,		/* on all that was compared */
	ENGINES_DIFFER,
	INCONCLUSIVE,		/* some copies differ, but perhaps through no engine's fault */
};

/* replay.c: ends the command if nothing can be compared. */
void compare_captures(const struct compare_spec *spec, const char *const *paths, u32 nr_paths,
		      struct comparison *result);
enum conclusion comparison_conclusion(const struct comparison *result);
void comparison_free(struct comparison *result);

/* plan.c */
void map_summary_free(struct map_summary *summary);

#endif /* TOOLS_COMPARE_H */
