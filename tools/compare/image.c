// SPDX-License-Identifier: GPL-2.0
/*
 * An object as libbpf is given it. libbpf refuses what iproute2, aya and its own older
 * releases take: static and untyped programs, and the legacy "maps" section. Those are
 * brought up to date here. Helpers whose answer differs from call to call are replaced,
 * since no two copies could agree otherwise. Each instruction keeps its place.
 */
#include <sys/mman.h>

#include "tools/compare/copies.h"

/* libbpf passes over such a section whatever its name, which the BTF still needs. */
#define SHT_IGNORED	0x6fff4c03

#define CALL		(BPF_JMP | BPF_CALL)
#define RETURN(value)	{ BPF_ALU64 | BPF_MOV | BPF_K, .imm = (value) }
/* A constant on one CPU, but neither the verifier nor the optimiser can know that. */
#define OPAQUE		{ CALL, .imm = BPF_FUNC_get_numa_node_id }
#define VARYING(name, replacement)	{ BPF_FUNC_##name, "bpf_" #name, replacement }

static const struct {
	s32 id;
	const char *name;
	struct bpf_insn replacement;
} varying[] = {
	VARYING(ktime_get_ns,			OPAQUE),
	VARYING(ktime_get_boot_ns,		OPAQUE),
	VARYING(ktime_get_coarse_ns,		OPAQUE),
	VARYING(ktime_get_tai_ns,		OPAQUE),
	VARYING(jiffies64,			OPAQUE),
	VARYING(get_prandom_u32,		OPAQUE),
	VARYING(tcp_raw_gen_syncookie_ipv4,	OPAQUE),
	VARYING(tcp_raw_gen_syncookie_ipv6,	OPAQUE),
	VARYING(tcp_raw_check_syncookie_ipv4,	OPAQUE),
	VARYING(tcp_raw_check_syncookie_ipv6,	OPAQUE),
	VARYING(timer_start,			OPAQUE),
	/* Each run has a socket of its own, and 0 would mean that it has none. */
	VARYING(get_socket_cookie,		RETURN(1)),
};

struct editor {
	const struct object *object;
	const struct symbol *program;
	const struct plan *plan;
	struct instance *copy;
	json_object *replaced;
	Elf *elf;
	bool calls_neighbour;	/* the program calls a function in its own section */
	Elf_Scn *new_home;	/* of the program, if it must move */
};

static void check(const struct editor *editor, bool ok)
{
	if (!ok)
		die_damaged(editor->object, elf_errmsg(-1) ?: "libelf cannot rewrite it");
}

static Elf_Data *data_to_edit(const struct editor *editor, size_t index)
{
	Elf_Data *data = elf_getdata(elf_getscn(editor->elf, index), NULL);

	check(editor, data && elf_flagdata(data, ELF_C_SET, ELF_F_DIRTY));
	return data;
}

static void update_symbols(const struct editor *editor, Elf_Data *data)
{
	const struct object *object = editor->object;
	GElf_Sym sym;

	for (size_t i = 0; i < object->nr_elf_symbols && gelf_getsym(data, i, &sym); i++) {
		const struct symbol *symbol = &object->symbols[i];
		u8 binding = GELF_ST_BIND(sym.st_info);

		if (!symbol->section)
			continue;
		if (symbol->type == STT_FUNC && !symbol->is_global &&
		    (strcmp(symbol->section->name, ".text") || symbol == editor->program))
			binding = STB_GLOBAL;
		if (symbol == editor->program && editor->new_home)
			sym.st_shndx = elf_ndxscn(editor->new_home);
		sym.st_info = GELF_ST_INFO(binding, symbol->type);
		sym.st_size = symbol->size;
		gelf_update_sym(data, i, &sym);
	}
}

/* Code that is not loaded needs none. */
static int legacy_map_fd(const struct editor *editor, const struct symbol *symbol)
{
	struct map_plan *map = editor->plan ? find_map_plan(editor->plan, symbol->name) : NULL;

	return map && map->is_used ? own_map_fd(editor->plan, map, editor->copy) : 0;
}

/* Return true if nothing is left for libbpf to do to @insn, which is at @offset in @code. */
static bool relocate(const struct editor *editor, const struct section *code, u64 offset,
		     struct bpf_insn *insn)
{
	const struct object *object = editor->object;
	const struct symbol *symbol = &object->symbols[code->relocations[offset / INSN_SIZE]];
	struct code_place callee = object_callee(object, code, offset / INSN_SIZE);

	if (callee.section == code) {
		insn->imm = (s64)(callee.offset - offset) / (s64)INSN_SIZE - 1;
		return true;
	}
	if (callee.section && symbol->type != STT_SECTION)
		insn->imm = -1;
	if (insn->code != LD_IMM64 || !symbol->section)
		return false;
	insn->imm = object_addend(symbol, insn->imm);
	if (!holds_legacy_maps(symbol->section))
		return false;
	symbol = object_symbol_at(object, symbol->section, symbol->offset + insn->imm, STT_OBJECT);
	if (!symbol)
		die_damaged(object, "a map has no symbol");
	insn->src_reg = BPF_PSEUDO_MAP_FD;
	insn->imm = legacy_map_fd(editor, symbol);
	return true;
}

static void update_relocations(const struct editor *editor, GElf_Shdr *header, Elf_Data *data)
{
	const struct section *code = &editor->object->sections[header->sh_info];
	struct bpf_insn *insns;
	int kept = 0;
	GElf_Rel rel;

	if (!code->nr_insns)
		return;
	insns = data_to_edit(editor, header->sh_info)->d_buf;
	for (int i = 0; gelf_getrel(data, i, &rel); i++) {
		if (!relocate(editor, code, rel.r_offset, &insns[rel.r_offset / INSN_SIZE]))
			gelf_update_rel(data, kept++, &rel);
	}
	data->d_size = kept * sizeof(Elf64_Rel);
	header->sh_size = data->d_size;
}

/* Each function is mended, but only those that are loaded are worth a mention. */
static void replace_helpers_in(const struct editor *editor, const struct symbol *function,
			    bool mention)
{
	const struct object *object = editor->object;
	struct bpf_insn *insns = data_to_edit(editor, function->section - object->sections)->d_buf;
	struct bpf_insn *insn = insns + function->offset / INSN_SIZE;

	for (u64 left = function->size / INSN_SIZE; left; left--, insn++) {
		if (insn->code != CALL || insn->src_reg)
			continue;
		/* A walk of a map is in the order of its hashes. */
		editor->copy->fixed_seeds |= insn->imm == BPF_FUNC_for_each_map_elem;
		for (size_t i = 0; i < ARRAY_SIZE(varying); i++) {
			if (insn->imm != varying[i].id)
				continue;
			if (mention)
				put_text_once(editor->replaced, varying[i].name);
			*insn = varying[i].replacement;
			break;
		}
	}
}

static void replace_helpers(struct editor *editor)
{
	const struct object *object = editor->object;
	const struct symbol_set *loaded = editor->plan ? &editor->plan->loaded : NULL;
	struct symbol_set own = {};

	add_references(object, editor->program, &own);
	for (u32 i = 1; i < own.count; i++) {
		const struct symbol *symbol = &object->symbols[own.indices[i]];

		editor->calls_neighbour |= symbol->section == editor->program->section;
	}
	free(own.indices);
	for (size_t i = 0; i < object->nr_symbols; i++) {
		if (object->symbols[i].type == STT_FUNC && object->symbols[i].section)
			replace_helpers_in(editor, &object->symbols[i], loaded &&
					   has_id(loaded->indices, loaded->count, i));
	}
}

static void add_data(const struct editor *editor, Elf_Scn *scn, const Elf_Data *contents)
{
	Elf_Data *data = elf_newdata(scn);

	check(editor, data);
	*data = *contents;
}

static void copy_section(const struct editor *editor, Elf_Scn *copy, size_t index,
			 GElf_Shdr *header)
{
	add_data(editor, copy, data_to_edit(editor, index));
	check(editor, gelf_update_shdr(copy, header));
}

/* Return the offset of a new name ".text". */
static u32 add_text_name(const struct editor *editor)
{
	static const char name[] = ".text";
	size_t names;

	check(editor, !elf_getshdrstrndx(editor->elf, &names));
	add_data(editor, elf_getscn(editor->elf, names),
		 &(Elf_Data){ (char *)name, ELF_T_BYTE, EV_CURRENT, sizeof(name),
			      .d_align = 1 });
	return editor->object->sections[names].size;
}

/*
 * libbpf looks for subprograms only in .text, and for programs only elsewhere. Where one
 * section has both, it becomes .text, and the program moves to a copy of it.
 */
static void prepare_move(struct editor *editor)
{
	const struct section *text = object_section(editor->object, ".text");

	if (text == editor->program->section) {
		editor->new_home = elf_newscn(editor->elf);
	} else if (editor->calls_neighbour) {
		if (text && text->size)
			die(EXIT_BAD_INPUT, "%s calls functions of its own section, %s",
			    editor->program->name, "which libbpf cannot mix with those of .text");
		editor->new_home = elf_newscn(editor->elf);
	}
}

/* @header is that of section @index, and is changed to suit. */
static void move_program(const struct editor *editor, size_t index, GElf_Shdr *header)
{
	const struct section *sections = editor->object->sections;
	GElf_Shdr copy = *header;

	if (&sections[index] == editor->program->section) {
		/* ".text" becomes "text". */
		copy.sh_name += *sections[index].name == '.';
		copy_section(editor, editor->new_home, index, &copy);
		header->sh_name = add_text_name(editor);
	} else if (header->sh_type == SHT_REL &&
		   &sections[header->sh_info] == editor->program->section) {
		copy.sh_info = elf_ndxscn(editor->new_home);
		copy_section(editor, elf_newscn(editor->elf), index, &copy);
	} else if (!strcmp(sections[index].name, ".BTF.ext")) {
		header->sh_type = SHT_IGNORED;
	}
}

/*
 * No copy pins a map, and libbpf refuses the ways of pinning that other loaders have. So each
 * definition's "pinning" becomes "inning", a field that libbpf passes over.
 */
static void hide_pinning(const struct btf *btf, Elf_Data *data)
{
	u32 size;
	const void *start = btf__raw_data(btf, &size);

	for (u32 id = 1; id < btf__type_cnt(btf) && size <= data->d_size; id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		for (int i = 0; btf_is_struct(type) && i < btf_vlen(type); i++) {
			const u32 *name = &btf_members(type)[i].name_off;
			size_t offset = (const void *)name - start;

			if (offset < size &&
			    !strcmp(btf__name_by_offset(btf, *name) ?: "", "pinning"))
				memcpy(data->d_buf + offset, &(u32){ *name + 1 }, sizeof(*name));
		}
	}
}

static void update_section(const struct editor *editor, size_t index)
{
	const struct section *sections = editor->object->sections;
	Elf_Scn *scn = elf_getscn(editor->elf, index);
	/* Sections may move, so each has to be read. */
	Elf_Data *data = data_to_edit(editor, index);
	GElf_Shdr header;

	check(editor, gelf_getshdr(scn, &header));
	if (header.sh_type == SHT_SYMTAB)
		update_symbols(editor, data);
	/* The plan has the slots that ".maps" declares. */
	if (header.sh_type == SHT_REL && !strcmp(sections[header.sh_info].name ?: "", ".maps"))
		header.sh_type = SHT_IGNORED;
	if (header.sh_type == SHT_REL)
		update_relocations(editor, &header, data);
	if (editor->object->btf && !strcmp(sections[index].name, ".BTF"))
		hide_pinning(editor->object->btf, data);
	if (holds_legacy_maps(&sections[index]))
		header.sh_type = SHT_IGNORED;
	if (editor->new_home)
		move_program(editor, index, &header);
	check(editor, gelf_update_shdr(scn, &header));
}

struct contents make_image(const struct object *object, const struct plan *plan,
			   struct instance *copy, json_object *replaced)
{
	struct editor editor = { object, object_only_program(object), plan, copy, replaced };
	int fd = memfd_create("object", MFD_CLOEXEC);
	struct contents image = { object->path };
	GElf_Ehdr header;
	off_t size;

	if (fd < 0 || write(fd, object->image, object->size) != object->size)
		die(EXIT_FAILED, "cannot copy %s: %m", object->path);
	if (editor.program >= object->symbols + object->nr_elf_symbols)
		die(EXIT_BAD_INPUT, "%s has been stripped of the symbols that libbpf needs: %s",
		    object->path, "strip it with -g only");
	editor.elf = elf_begin(fd, ELF_C_RDWR, NULL);
	check(&editor, gelf_getehdr(editor.elf, &header));
	header.e_machine = EM_BPF;
	gelf_update_ehdr(editor.elf, &header);

	replace_helpers(&editor);
	prepare_move(&editor);
	for (size_t i = 1; i < object->nr_sections; i++)
		update_section(&editor, i);
	elf_flagelf(editor.elf, ELF_C_SET, ELF_F_DIRTY | ELF_F_PERMISSIVE);
	size = elf_update(editor.elf, ELF_C_WRITE);
	check(&editor, size > 0);
	elf_end(editor.elf);

	image.data = xcalloc(size + 1, 1);
	image.size = max_t(ssize_t, pread(fd, image.data, size, 0), 0);
	close(fd);
	return image;
}
