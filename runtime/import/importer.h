/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that turn a struct bpf_prog into a struct rejit_source. */
#ifndef REJIT_IMPORTER_H
#define REJIT_IMPORTER_H

#include "runtime/import/import.h"

/* The kernel has about 200 helpers, and allows a program 256 kfuncs. */
#define REJIT_MAX_HELPERS	512
/* Those of the module's own that serve legacy packet loads and loads that may fault. */
#define REJIT_NR_LOADERS	(3 + 4)

struct rejit_callee_name {
	char text[48];
};

/**
 * struct rejit_importer - a source, and the memory behind its pointers
 * @source: the result
 * @prog: where it comes from
 * @original: its bpf_func when it is not accelerated
 * @standalone: if the program has no stock code to fall back on, the memory that it is in
 * @flags: the REJIT_F_* of the request
 * @error: where a step explains its failure
 * @insns: start as a copy of the kernel's. Each keeps its index throughout.
 * @helpers: with space for each callee
 * @names: the name of each of @helpers
 * @maps: those of the program, and the templates of the maps inside them
 * @calls_kfuncs: the program or one of its extensions does
 * @map_ops: the operations of those maps
 * @nr_map_ops: their number
 * @sites: the memory behind @deps.sites
 * @deps: see &struct rejit_deps
 * @extensions: the source of each of @deps.extensions, and the subprogram that it replaces
 * @find_entry: for &rejit_source.find_entry
 * @call_program: for &rejit_source.call_program
 * @scrub: for &rejit_source.scrub
 * @subprogs: in order
 * @reached: the subprograms that direct calls reach from the main one, or from a callback
 */
struct rejit_importer {
	struct rejit_source source;
	const struct bpf_prog *prog;
	const void *original;
	void *standalone;
	u32 flags;
	struct rejit_error *error;
	struct bpf_insn *insns;
	struct rejit_helper *helpers;
	struct rejit_callee_name *names;
	struct rejit_map *maps;
	bool calls_kfuncs;
	const struct bpf_map_ops **map_ops;
	u32 nr_map_ops;
	struct rejit_entry_check *sites;
	struct rejit_deps deps;
	struct rejit_extension {
		struct rejit_source *source;
		u32 replaces;
	} extensions[REJIT_MAX_MEMBERS];
	struct rejit_helper find_entry;
	struct rejit_helper call_program;
	struct rejit_helper scrub;
	struct rejit_subprog subprogs[REJIT_MAX_SUBPROGS];
	DECLARE_BITMAP(reached, REJIT_MAX_SUBPROGS);
};

/* The program is not as this kernel series is known to leave it. */
#define rejit_unexpected(im, insn, what) \
	rejit_fail_at((im)->error, -EPROTO, insn, "this kernel is not as expected: %s", what)

/* In the order in which they run. */
int rejit_import_subprogs(struct rejit_importer *im);
int rejit_import_extension(struct rejit_importer *im);
int rejit_import_maps(struct rejit_importer *im);
int rejit_import_calls(struct rejit_importer *im);
int rejit_import_packet_loads(struct rejit_importer *im);
int rejit_import_faulting_loads(struct rejit_importer *im);
int rejit_import_trampolines(struct rejit_importer *im);
int rejit_import_intrinsics(struct rejit_importer *im);
int rejit_import_chain(struct rejit_importer *im);
int rejit_import_scrub(struct rejit_importer *im);

int rejit_join_extension(struct rejit_importer *im, const struct rejit_source *added,
			 u32 replaced);
u32 rejit_add_helper(struct rejit_importer *im, const struct rejit_helper *helper);
u32 rejit_add_loader(struct rejit_importer *im, u32 helper, unsigned int size);

#endif /* REJIT_IMPORTER_H */
