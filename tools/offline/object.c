// SPDX-License-Identifier: GPL-2.0
/* The sections, symbols and relocations of an object file. Nothing in it is trusted. */
#include "tools/offline/offline.h"

void die_damaged(const struct object *object, const char *what)
{
	die(EXIT_BAD_INPUT, "%s is truncated or damaged: %s", object->path, what);
}

static void check_elf(const struct object *object, bool ok)
{
	if (!ok)
		die_damaged(object, elf_errmsg(-1) ?: "libelf cannot read it");
}

u32 object_word(const struct object *object, const u8 *bytes)
{
	u32 word;

	memcpy(&word, bytes, sizeof(word));
	return object->big_endian ? be32toh(word) : le32toh(word);
}

struct bpf_insn object_insn(const struct object *object, const struct section *section, u32 index)
{
	const u8 *bytes = section->data + index * INSN_SIZE;
	u32 head = object_word(object, bytes);

	return (struct bpf_insn){
		.code		= bytes[0],
		.dst_reg	= object->big_endian ? bytes[1] >> 4 : bytes[1] & 0xf,
		.src_reg	= object->big_endian ? bytes[1] & 0xf : bytes[1] >> 4,
		.off		= object->big_endian ? head : head >> 16,
		.imm		= object_word(object, bytes + 4),
	};
}

struct section *object_section(const struct object *object, const char *name)
{
	for (size_t i = 1; i < object->nr_sections; i++) {
		if (!strcmp(object->sections[i].name, name))
			return &object->sections[i];
	}
	return NULL;
}

static void read_header(struct object *object)
{
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	object->elf = elf_memory(object->image, object->size);
	check_elf(object, object->elf);
	if (!gelf_getehdr(object->elf, &header))
		die_damaged(object, "it has no whole ELF header");
	/* LLVM wrote EM_NONE before BPF had a number. */
	if ((header.e_machine != EM_BPF && header.e_machine != EM_NONE) ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		die(EXIT_BAD_INPUT, "%s is not a BPF object: it is for another machine; %s",
		    object->path, "compile with \"--target=bpf\"");
	object->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;

	check_elf(object, !elf_getshdrnum(object->elf, &object->nr_sections));
	if (!object->nr_sections)
		die_damaged(object, "its table of sections is missing");
}

static Elf_Data *get_section(const struct object *object, size_t index, GElf_Shdr *header)
{
	Elf_Scn *scn = elf_getscn(object->elf, index);
	Elf_Data *data;

	check_elf(object, gelf_getshdr(scn, header));
	data = elf_getdata(scn, NULL);
	check_elf(object, data);
	return data;
}

static void read_section(struct object *object, size_t index)
{
	struct section *section = &object->sections[index];
	GElf_Shdr header;
	Elf_Data *data = get_section(object, index, &header);
	size_t names;

	check_elf(object, !elf_getshdrstrndx(object->elf, &names));
	section->name = elf_strptr(object->elf, names, header.sh_name);
	check_elf(object, section->name);
	section->data = data->d_buf;
	section->size = data->d_size;
	if (header.sh_type != SHT_PROGBITS || !(header.sh_flags & SHF_EXECINSTR))
		return;
	section->nr_insns = section->size / INSN_SIZE;
	section->relocations = xcalloc(section->nr_insns, sizeof(*section->relocations));
	section->origins = xcalloc(section->nr_insns, sizeof(*section->origins));
}

static void read_symbols(struct object *object, const GElf_Shdr *header, Elf_Data *data)
{
	object->nr_symbols = data->d_size / sizeof(Elf64_Sym);
	object->nr_elf_symbols = object->nr_symbols;
	object->symbols = xcalloc(object->nr_symbols, sizeof(*object->symbols));

	for (size_t i = 0; i < object->nr_symbols; i++) {
		struct symbol *symbol = &object->symbols[i];
		GElf_Sym sym;

		check_elf(object, gelf_getsym(data, i, &sym));
		symbol->name = elf_strptr(object->elf, header->sh_link, sym.st_name);
		check_elf(object, symbol->name);
		if (sym.st_shndx && sym.st_shndx < object->nr_sections)
			symbol->section = &object->sections[sym.st_shndx];
		symbol->offset = sym.st_value;
		symbol->size = sym.st_size;
		symbol->type = GELF_ST_TYPE(sym.st_info);
		/* Older compilers give no symbol a type. */
		if (symbol->type == STT_NOTYPE && symbol->section && !symbol->section->nr_insns)
			symbol->type = STT_OBJECT;
		symbol->is_global = GELF_ST_BIND(sym.st_info) != STB_LOCAL;
	}
}

static void read_relocations(struct object *object, const GElf_Shdr *header, Elf_Data *data)
{
	struct section *section;
	GElf_Rel rel;

	if (header->sh_info >= object->nr_sections)
		die_damaged(object, "it has relocations for no section");
	section = &object->sections[header->sh_info];
	for (int i = 0; section->nr_insns && gelf_getrel(data, i, &rel); i++) {
		if (rel.r_offset / INSN_SIZE >= section->nr_insns ||
		    GELF_R_SYM(rel.r_info) >= object->nr_symbols)
			die_damaged(object, "a relocation is out of range");
		section->relocations[rel.r_offset / INSN_SIZE] = GELF_R_SYM(rel.r_info);
	}
}

static void read_tables(struct object *object, u32 type,
			void (*read_table)(struct object *, const GElf_Shdr *, Elf_Data *))
{
	for (size_t i = 1; i < object->nr_sections; i++) {
		GElf_Shdr header;
		Elf_Data *data = get_section(object, i, &header);

		if (header.sh_type == type)
			read_table(object, &header, data);
	}
}

/* libelf would pass over a second object that cat has put behind the first. */
static void check_end(const struct object *object)
{
	GElf_Ehdr header;
	u64 end;

	gelf_getehdr(object->elf, &header);
	end = header.e_shoff + object->nr_sections * sizeof(GElf_Shdr);
	for (size_t i = 1; i < object->nr_sections; i++) {
		GElf_Shdr section;

		get_section(object, i, &section);
		if (section.sh_type != SHT_NOBITS)
			end = max_t(u64, end, section.sh_offset + section.sh_size);
	}
	if (round_up(end, INSN_SIZE) < object->size)
		complain("warning: %s has %llu bytes after the object, which are not read",
			 object->path, object->size - end);
}

void object_read_elf(struct object *object, const struct contents *file)
{
	*object = (struct object){ .path = file->path, .image = file->data, .size = file->size };
	read_header(object);
	object->sections = xcalloc(object->nr_sections, sizeof(*object->sections));
	for (size_t i = 1; i < object->nr_sections; i++)
		read_section(object, i);
	read_tables(object, SHT_SYMTAB, read_symbols);
	read_tables(object, SHT_REL, read_relocations);
	check_end(object);
}

/* Older GNU assemblers put a named symbol's own offset into the instruction too. */
u64 object_addend(const struct symbol *symbol, u32 imm)
{
	return symbol->type != STT_SECTION && imm == symbol->offset ? 0 : imm;
}

const struct symbol *object_symbol_at(const struct object *object, const struct section *section,
				      u64 offset, u8 type)
{
	for (size_t i = 0; i < object->nr_symbols; i++) {
		const struct symbol *symbol = &object->symbols[i];

		if (symbol->section == section && symbol->offset == offset && symbol->type == type)
			return symbol;
	}
	return NULL;
}

void object_close(struct object *object)
{
	for (size_t i = 0; i < object->nr_sections; i++) {
		free(object->sections[i].relocations);
		free(object->sections[i].origins);
	}
	free(object->sections);
	free(object->symbols);
	btf__free(object->btf);
	elf_end(object->elf);
}
