/* SPDX-License-Identifier: GPL-2.0 */
/* A program described to the compiler with no kernel's help, from a file or an expression. */
#ifndef TOOLS_OFFLINE_H
#define TOOLS_OFFLINE_H

#include <linux/filter.h>

#include "tools/listing/listing.h"

/* Where a typical kernel of the target keeps things. Nothing is ever run there. */
struct address_space {
	u64 text;
	u64 data;
};

struct offline {
	const char *name;
	struct address_space free;	/* the next addresses to hand out */
	u32 word_size;
	struct bpf_insn *insns;
	struct origin *origins;
	u32 nr_insns;
	u32 room;
	struct rejit_subprog *subprogs;
	u32 nr_subprogs;
	struct rejit_helper *helpers;
	u32 nr_helpers;
	struct rejit_map *maps;
	u32 nr_maps;
	bool classic;
	struct rejit_packet_fields packet_fields;
};

extern const struct rejit_layout offline_layout;

void offline_emit(struct offline *program, struct bpf_insn insn, struct origin origin);
void offline_begin_subprog(struct offline *program);

u64 offline_text_address(struct offline *program);
u64 offline_data_address(struct offline *program, u64 size);

/* Each returns an index into @program->helpers. */
u32 offline_helper(struct offline *program, const struct rejit_helper *helper);
u32 offline_unknown_helper(struct offline *program, const char *name);
u32 offline_packet_helper(struct offline *program, u8 load_opcode);

/* The result points into @program. */
struct rejit_source offline_finish(struct offline *program);
void offline_free(struct offline *program);

/* @filter is well formed, as libpcap makes them. An ancillary load ends the command. */
void import_classic(struct offline *program, const struct sock_fprog *filter);

#endif /* TOOLS_OFFLINE_H */
