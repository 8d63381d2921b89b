/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The plan says which of an object's programs and maps a copy has, how large the maps are, and
 * what they hold at the start. It is made once, so all copies are alike however the live maps
 * change. Every function here ends the command on failure.
 */
#ifndef TOOLS_PLAN_H
#define TOOLS_PLAN_H

#include "tools/compare/compare.h"
#include "tools/instance/instance.h"

struct bpf_map;

/* A set of indices into an object's symbols, in the order in which they were added. */
struct symbol_set {
	u32 *indices;
	u32 count;
};

struct map_plan {
	struct map_summary summary;
	const char *section;		/* of global data, or NULL */
	struct bpf_map_info shape;
	struct bpf_map_info inner;	/* of the maps in a map of maps; else its type is 0 */
	bool is_legacy;
	bool is_used;			/* by a program that is loaded */
	bool is_frozen;
	bool is_shrunk;
	bool has_lock;			/* in its or its inner maps' values, as the next */
	bool has_kernel_objects;
	/*
	 * A program array has the index of a symbol for each value here, and a map of maps the
	 * index of a map_plan.
	 */
	struct snapshot contents;
	int shared;			/* the one array that all copies have, or 0 */
	int template;			/* what libbpf was last given for its inner maps, or 0 */
};

struct plan {
	const struct object *object;
	struct map_plan **maps;
	u32 nr_maps;
	struct symbol_set programs;	/* all that libbpf can load */
	struct symbol_set loaded;	/* the programs to load, and all that they refer to */
};

#define for_each_map_plan(map, plan) \
	for (struct map_plan *map, **next_##map = (plan)->maps; \
	     next_##map < (plan)->maps + (plan)->nr_maps && (map = *next_##map++);)

static inline bool holds_maps(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_ARRAY_OF_MAPS || type == BPF_MAP_TYPE_HASH_OF_MAPS;
}

static inline bool holds_slots(enum bpf_map_type type)
{
	return holds_maps(type) || type == BPF_MAP_TYPE_PROG_ARRAY;
}

static inline bool holds_interfaces(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_DEVMAP || type == BPF_MAP_TYPE_DEVMAP_HASH;
}

static inline bool is_lru(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_LRU_HASH || type == BPF_MAP_TYPE_LRU_PERCPU_HASH;
}

static inline bool is_data_hash(enum bpf_map_type type)
{
	return type == BPF_MAP_TYPE_HASH || type == BPF_MAP_TYPE_PERCPU_HASH || is_lru(type);
}

static inline bool holds_data(enum bpf_map_type type)
{
	return is_data_array(type) || is_data_hash(type) || type == BPF_MAP_TYPE_LPM_TRIE;
}

static inline bool is_legacy_map(const struct symbol *symbol)
{
	return symbol->type == STT_OBJECT && symbol->section && holds_legacy_maps(symbol->section);
}

/* Keys and values in a snapshot are not aligned. */
static inline u32 word_at(const u8 *bytes)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* references.c: what code refers to */

/*
 * Add @function, the maps and variables that it names, and then the same for each function that
 * it names. That is the order in which libbpf links a program.
 */
void add_references(const struct object *object, const struct symbol *function,
		    struct symbol_set *set);
/* Where in @set @map is first named, or @set->count. */
u32 first_use(const struct object *object, const struct symbol_set *set,
	      const struct map_plan *map);

/* definitions.c: the maps as the object has them */

struct bpf_map_info shape_of(const struct bpf_map *map);
/* Make @shape one that the kernel takes, as far as its type says how. */
void complete_fields(struct bpf_map_info *shape);
/* @opened is libbpf's view of @plan->object. */
void read_definitions(struct plan *plan, const struct bpf_object *opened);
/* @name is taken over. */
struct map_plan *add_map_plan(struct plan *plan, char *name, const struct bpf_map_info *shape);
/* NULL if there is none. */
struct map_plan *find_map_plan(const struct plan *plan, const char *name);
u32 map_index(const struct plan *plan, const struct map_plan *map);
/* Empty @map->contents, to suit its shape. */
void reset_contents(struct map_plan *map);
void add_contents(struct map_plan *map, const void *key, u32 value);
/* Add to the summary's account of how the map differs from its definition. Takes over @text. */
void note_change(struct map_plan *map, char *text);
/* Likewise, of what was not copied into it. */
void note_gap(struct map_plan *map, const char *text);

/* slots.c */

/* Give the program arrays and the maps of maps the contents that the object declares. */
void read_declared_slots(struct plan *plan);

/* live.c: the maps that --maps-from offers */

struct live_map {
	struct bpf_map_info info;	/* of a program array, only the ID, the type and the name */
	char *pin;			/* the name of its file, or NULL */
};

/* A program, or one directory. */
struct owner {
	char *program;		/* its name, or NULL */
	u32 id;
	bool is_named;		/* by the user, so not merely a part of the same chain */
	struct live_map *maps;	/* of a program, in the order of their first use */
	u32 nr_maps;
};

/* Those that should be asked first come first. @root is the name of the program that will run. */
struct owner *find_owners(const struct map_source *source, const char *root, u32 *count);
void owners_free(struct owner *owners, u32 count);
/* Return a read-only descriptor, and fill in @info; or return a negative errno. */
int open_live_map(u32 id, struct bpf_map_info *info);
bool is_frozen(int fd);
/* The programs in a live program array, which the caller frees. */
struct rejit_object *live_targets(u32 id, u32 *count);

/* match.c: which live map goes with which of the object */

/* Give each map its summary's @live_id and the live shape, or else a @gap. */
void match_maps(struct plan *plan, const struct owner *owners, u32 nr_owners);
/* Do the same for an inner map, if the object defines one like it. Otherwise return NULL. */
struct map_plan *match_inner_map(struct plan *plan, const struct bpf_map_info *live);
/* The object's program that has a live one's @name, or NULL. */
const struct symbol *match_program(const struct plan *plan, const char *name);

/* contents.c: reading the live maps */

/* Return why no map of @type can be filled, or NULL. */
const char *why_unfillable(enum bpf_map_type type);
/* A map of maps adds its inner maps to @plan. */
void read_live_contents(struct plan *plan, struct map_plan *map);

/* sizes.c */

/* Apply --map-size, and complete, check and shrink each map that is used. */
void choose_sizes(struct plan *plan, const struct compare_spec *spec);
bool is_worth_sharing(const struct map_plan *map);
/* Unless the machine has the memory for @nr_copies. */
void check_memory(const struct plan *plan, u32 nr_copies);
noreturn void die_of_memory(const struct plan *plan, u32 nr_copies);

/* plan.c */

void make_plan(struct plan *plan, const struct compare_spec *spec, const struct bpf_object *opened);
/* Free @plan, and give @result the summaries of the maps that were used. */
void finish_plan(struct plan *plan, struct comparison *result);

#endif /* TOOLS_PLAN_H */
