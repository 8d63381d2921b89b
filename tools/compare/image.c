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
#define VARYING(name, stand_in)	{ BPF_FUNC_##name, "bpf_" #name, stand_in }

static const struct {
	s32 id;
	const char *name;
	struct bpf_insn stand_in;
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
	struct copy *copy;
	json_object *steadied;
	Elf *elf;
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
		    (strcmp(symbol->section->name, ".text") ||
		     symbol->section == editor->program->section))
			binding = STB_GLOBAL;
		sym.st_info = GELF_ST_INFO(binding, symbol->type);
		sym.st_size = symbol->size;
		gelf_update_sym(data, i, &sym);
	}
}

static int legacy_map_fd(const struct editor *editor, const struct symbol *symbol)
{
	struct map_definition map = object_map(editor->object, symbol);
	struct bpf_map_create_opts options = { sizeof(options), .map_flags = map.flags };
	struct copy *copy = editor->copy;
	int fd;

	for (u32 i = 0; i < copy->nr_maps; i++) {
		if (copy->maps[i].name == symbol->name)
			return copy->maps[i].fd;
	}
	if (map.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || map.type == BPF_MAP_TYPE_HASH_OF_MAPS)
		die(EXIT_BAD_INPUT, "%s is a legacy map of maps, whose inner maps only %s",
		    symbol->name, "its own loader knows: define it in SEC(\".maps\")");
	/* Loaders take 0 for the number of CPUs. */
	if (map.type == BPF_MAP_TYPE_PERF_EVENT_ARRAY && !map.max_entries)
		map.max_entries = sysconf(_SC_NPROCESSORS_CONF);
	if (map.type == BPF_MAP_TYPE_HASH || map.type == BPF_MAP_TYPE_PERCPU_HASH)
		options.map_flags |= editor->copy->walks_maps ? BPF_F_ZERO_SEED : 0;
	fd = bpf_map_create(map.type, NULL, map.key_size, map.value_size, map.max_entries,
			    &options);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "the kernel will not make %s, a map in the legacy %s: %m",
		    symbol->name, "\"maps\" section");
	append(copy->maps, copy->nr_maps) = (struct private_map){ symbol->name, fd };
	copy->nr_legacy_maps++;
	return fd;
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

/* Each function is mended, but only those that the program calls are worth a mention. */
static void steady_function(const struct editor *editor, const struct symbol *function,
			    bool mention)
{
	const struct object *object = editor->object;
	struct bpf_insn *insns = data_to_edit(editor, function->section - object->sections)->d_buf;
	struct bpf_insn *insn = insns + function->offset / INSN_SIZE;

	for (u64 left = function->size / INSN_SIZE; left; left--, insn++) {
		if (insn->code != CALL || insn->src_reg)
			continue;
		editor->copy->walks_maps |= insn->imm == BPF_FUNC_for_each_map_elem;
		for (size_t i = 0; i < ARRAY_SIZE(varying); i++) {
			if (insn->imm != varying[i].id)
				continue;
			if (mention)
				put_text_once(editor->steadied, varying[i].name);
			*insn = varying[i].stand_in;
			break;
		}
	}
}

static void steady_functions(const struct editor *editor)
{
	const struct object *object = editor->object;
	u32 count = 0, *reached = NULL;

	add_id(&reached, &count, editor->program - object->symbols);
	for (u32 i = 0; i < count; i++) {
		const struct symbol *function = &object->symbols[reached[i]];

		steady_function(editor, function, true);
		for (u32 at = 0; at < function->size / INSN_SIZE; at++) {
			struct code_place to = object_callee(object, function->section,
							     function->offset / INSN_SIZE + at);
			const struct symbol *callee;

			if (!to.section)
				continue;
			callee = object_symbol_at(object, to.section, to.offset, STT_FUNC);
			add_id(&reached, &count, callee - object->symbols);
		}
	}
	for (size_t i = 0; i < object->nr_symbols; i++) {
		if (object->symbols[i].type == STT_FUNC && object->symbols[i].section)
			steady_function(editor, &object->symbols[i], false);
	}
	free(reached);
}

static void update_section(const struct editor *editor, size_t index)
{
	const struct section *section = &editor->object->sections[index];
	Elf_Scn *scn = elf_getscn(editor->elf, index);
	GElf_Shdr header;

	check(editor, gelf_getshdr(scn, &header));
	if (header.sh_type == SHT_SYMTAB)
		update_symbols(editor, data_to_edit(editor, index));
	else if (header.sh_type == SHT_REL)
		update_relocations(editor, &header, data_to_edit(editor, index));
	else if (holds_legacy_maps(section))
		header.sh_type = SHT_IGNORED;
	/* To libbpf all in .text are subprograms, so that becomes "text". */
	else if (section == editor->program->section && !strcmp(section->name, ".text"))
		header.sh_name++;
	check(editor, gelf_update_shdr(scn, &header));
}

int make_image(const struct object *object, struct copy *copy, json_object *steadied)
{
	struct editor editor = { object, object_only_program(object), copy, steadied };
	int fd = memfd_create("object", MFD_CLOEXEC);
	GElf_Ehdr header;

	if (fd < 0 || write(fd, object->image, object->size) != object->size)
		die(EXIT_FAILED, "cannot copy %s: %m", object->path);
	if (editor.program >= object->symbols + object->nr_elf_symbols)
		die(EXIT_BAD_INPUT, "%s has been stripped of the symbols that libbpf needs: %s",
		    object->path, "strip it with -g only");
	editor.elf = elf_begin(fd, ELF_C_RDWR, NULL);
	check(&editor, gelf_getehdr(editor.elf, &header));
	header.e_machine = EM_BPF;
	gelf_update_ehdr(editor.elf, &header);

	steady_functions(&editor);
	for (size_t i = 1; i < object->nr_sections; i++)
		update_section(&editor, i);
	elf_flagelf(editor.elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_PERMISSIVE);
	check(&editor, elf_update(editor.elf, ELF_C_WRITE) >= 0);
	elf_end(editor.elf);
	return fd;
}
