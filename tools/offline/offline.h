/* SPDX-License-Identifier: GPL-2.0 */
/* A program described to the compiler with no kernel's help, from a file or an expression. */
#ifndef TOOLS_OFFLINE_H
#define TOOLS_OFFLINE_H

#include <gelf.h>

#include "tools/listing/listing.h"
#include "translate/helpers/helpers.h"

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

/*
 * object.c: a BPF object file. libbpf reads only those of the host's byte order, and
 * links a program only by loading it, so this goes to libelf.
 */

#define INSN_SIZE	sizeof(struct bpf_insn)

struct section {
	const char *name;
	const u8 *data;		/* NULL if it takes no room in the file */
	u64 size;
	/* The rest is for code, and has one element for each instruction. */
	u32 nr_insns;
	u32 *relocations;	/* the index of a symbol, or 0 */
	struct origin *origins;
};

struct symbol {
	const char *name;
	const struct section *section;	/* NULL if it is defined elsewhere */
	u64 offset;
	u64 size;
	u8 type;		/* STT_* */
	bool is_program;
};

struct object {
	const char *path;
	int fd;
	Elf *elf;
	bool big_endian;
	struct section *sections;
	size_t nr_sections;
	struct symbol *symbols;
	size_t nr_symbols;
	struct btf *btf;	/* NULL without -g */
};

/* Ends the command unless @path is a BPF object with a program, which @wanted, if set, names. */
void object_read_elf(struct object *object, const char *path, const char *wanted);
void object_close(struct object *object);
noreturn void die_damaged(const struct object *object, const char *what);

/* The name of its program. Ends the command if there are several. */
const char *object_only_program(const struct object *object);
struct section *object_section(const struct object *object, const char *name);
u32 object_word(const struct object *object, const u8 *bytes);
struct bpf_insn object_insn(const struct object *object, const struct section *section, u32 index);

/* object_btf.c */
/* object_read_elf(), and then the BTF. */
void object_open(struct object *object, const char *path, const char *wanted);
/* Set the sizes of @map from its definition, and return its type. */
enum bpf_map_type object_map_shape(const struct object *object, const char *name,
				   struct rejit_map *map);

/* link.c */
void import_object(struct offline *program, const struct object *object,
		   const struct symbol *entry);

#endif /* TOOLS_OFFLINE_H */
