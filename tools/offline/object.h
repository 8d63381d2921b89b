/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A BPF object file. libbpf reads only those of the host's byte order, and
 * links a program only by loading it, so this goes to libelf.
 */
#ifndef TOOLS_OBJECT_H
#define TOOLS_OBJECT_H

#include <gelf.h>

#include "tools/offline/offline.h"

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
void object_open(struct object *object, const char *path, const char *wanted);
void object_close(struct object *object);
noreturn void die_damaged(const struct object *object, const char *what);

/* The name of its program. Ends the command if there are several. */
const char *object_only_program(const struct object *object);
struct section *object_section(const struct object *object, const char *name);
u32 object_word(const struct object *object, const u8 *bytes);
struct bpf_insn object_insn(const struct object *object, const struct section *section, u32 index);

/* object_btf.c */
void object_read_btf(struct object *object);
/* Set the sizes of @map from its definition, and return its type. */
enum bpf_map_type object_map_shape(const struct object *object, const char *name,
				   struct rejit_map *map);

/* link.c */
void import_object(struct offline *program, const struct object *object,
		   const struct symbol *entry);

#endif /* TOOLS_OBJECT_H */
