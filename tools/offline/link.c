// SPDX-License-Identifier: GPL-2.0
/*
 * One program of an object, joined with the functions that it calls, and with
 * made-up addresses for its maps, data and helpers. Each instruction keeps its
 * place, so indexes agree with llvm-objdump's within the first function.
 */
#include "tools/offline/offline.h"

#define MAP_HEADER	256		/* bytes before an array's values */
#define PACKET_LIMIT	0xfff00000
#define MAY_GOTO	(BPF_JMP | 0xe0)

struct linker {
	struct offline *program;
	const struct object *object;
	/* Subprograms in order, each placed when it is first called. */
	const struct symbol **functions;
	u32 nr_functions;
	u64 *map_addresses;		/* by symbol; 0 until used */
	u64 *data_addresses;		/* by section; likewise */
};

static u32 place_function(struct linker *linker, const struct symbol *function)
{
	u32 start = 0, i;

	for (i = 0; i < linker->nr_functions && linker->functions[i] != function; i++)
		start += linker->functions[i]->size / INSN_SIZE;
	if (i == linker->nr_functions)
		append(linker->functions, linker->nr_functions) = function;
	return start;
}

static void link_subprog_call(struct linker *linker, struct bpf_insn *insn, struct origin *origin,
			      struct code_place place)
{
	const struct symbol *callee;

	callee = object_symbol_at(linker->object, place.section, place.offset, STT_FUNC);
	if (!callee)
		die_damaged(linker->object, "a call leads to no function");
	insn->imm = place_function(linker, callee) - linker->program->nr_insns - 1;
	origin->symbol = callee->name;
}

static void call_helper(struct linker *linker, struct bpf_insn *insn, struct origin *origin,
			u32 index)
{
	*insn = (struct bpf_insn){ .code = BPF_JMP | BPF_CALL, .imm = index };
	origin->symbol = linker->program->helpers[index].name;
}

#define HELPER_NAME(name)	("bpf_" #name)

/* Linux takes no new helpers, but the headers of 6.1 lack the last two. */
static const char *const helper_names[] = {
	__BPF_FUNC_MAPPER(HELPER_NAME)
	[210] = "bpf_cgrp_storage_get",
	[211] = "bpf_cgrp_storage_delete",
};

static void link_helper_call(struct linker *linker, struct bpf_insn *insn, struct origin *origin)
{
	const struct rejit_known_helper *known = rejit_helper_by_id(insn->imm);
	char name[24];

	if (insn->imm == BPF_FUNC_tail_call) {
		*insn = (struct bpf_insn){ .code = REJIT_TAIL_CALL };
	} else if (known) {
		call_helper(linker, insn, origin, offline_helper(linker->program, &known->helper));
	} else if ((u32)insn->imm < ARRAY_SIZE(helper_names) && helper_names[insn->imm]) {
		call_helper(linker, insn, origin,
			    offline_unknown_helper(linker->program, helper_names[insn->imm]));
	} else {
		snprintf(name, sizeof(name), "helper#%d", insn->imm);
		call_helper(linker, insn, origin, offline_unknown_helper(linker->program, name));
	}
}

static u64 place_map(struct linker *linker, const struct symbol *symbol)
{
	struct offline *program = linker->program;
	struct map_definition definition = object_map(linker->object, symbol);
	enum bpf_map_type type = definition.type;
	struct rejit_map map = {
		.address	= offline_data_address(program, 2 * MAP_HEADER),
		.key_size	= definition.key_size,
		.value_size	= definition.value_size,
		.max_entries	= definition.max_entries,
	};

	if (!map.key_size || !map.value_size)
		return map.address;

	map.value_align = type == BPF_MAP_TYPE_LPM_TRIE ? 0 : program->word_size;
	if (type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY) {
		bool percpu = type == BPF_MAP_TYPE_PERCPU_ARRAY;

		map.kind = percpu ? REJIT_MAP_PERCPU_ARRAY : REJIT_MAP_ARRAY;
		map.stride = percpu ? program->word_size : round_up(map.value_size, 8);
		map.elements = map.address + MAP_HEADER;
	} else {
		map.lookup = offline_text_address(program);
	}
	append(program->maps, program->nr_maps) = map;
	return map.address;
}

/* A loader makes each data section an array of one element. */
static u64 place_data(struct linker *linker, const struct section *section)
{
	struct offline *program = linker->program;
	struct rejit_map map = {
		.address	= offline_data_address(program, MAP_HEADER + section->size),
		.kind		= REJIT_MAP_ARRAY,
		.key_size	= sizeof(u32),
		.value_size	= section->size,
		.value_align	= 8,
		.max_entries	= 1,
		.stride		= round_up(section->size, 8),
	};

	map.elements = map.address + MAP_HEADER;
	if (starts_with(section->name, ".rodata"))
		map.frozen = section->data;
	append(program->maps, program->nr_maps) = map;
	return map.elements;
}

static u64 link_address(struct linker *linker, const struct symbol *symbol, u32 imm,
			struct origin *origin)
{
	const struct object *object = linker->object;
	const struct section *section = symbol->section;
	u64 offset = symbol->offset + object_addend(symbol, imm), *address;

	origin->symbol = *symbol->name || !section ? symbol->name : section->name;
	if (!section)
		return offline_data_address(linker->program, sizeof(u64));
	/* A callback, which stays the kernel's. */
	if (section->nr_insns)
		return offline_text_address(linker->program);

	symbol = object_symbol_at(object, section, offset, STT_OBJECT);
	if (symbol)
		origin->symbol = symbol->name;
	if (symbol && (!strcmp(section->name, ".maps") || holds_legacy_maps(section))) {
		address = &linker->map_addresses[symbol - object->symbols];
		if (!*address)
			*address = place_map(linker, symbol);
		return *address;
	}
	address = &linker->data_addresses[section - object->sections];
	if (!*address)
		*address = place_data(linker, section);
	return *address + offset;
}

/* Nothing need follow a call to these. */
static bool never_returns(const char *kfunc)
{
	return !strcmp(kfunc, "bpf_throw") || !strcmp(kfunc, "__bpf_trap");
}

/* Emit the instruction at @index of @section, and return how many slots it takes. */
static u32 link_insn(struct linker *linker, const struct section *section, u32 index)
{
	const struct object *object = linker->object;
	const struct symbol *symbol = &object->symbols[section->relocations[index]];
	struct bpf_insn insn = object_insn(object, section, index);
	struct origin origin = section->origins[index];
	struct code_place callee = object_callee(object, section, index);
	bool relocated = section->relocations[index];
	struct offline *program = linker->program;

	if (insn.code == LD_IMM64 && relocated) {
		u64 address = link_address(linker, symbol, insn.imm, &origin);

		insn.imm = lower_32_bits(address);
		offline_emit(program, insn, origin);
		offline_emit(program, (struct bpf_insn){ .imm = upper_32_bits(address) }, origin);
		return 2;
	}

	if (insn.code == MAY_GOTO)
		insn = (struct bpf_insn){ .code = REJIT_NOP };
	else if (BPF_CLASS(insn.code) == BPF_LD && BPF_MODE(insn.code) != BPF_IMM)
		insn.off = offline_packet_helper(program, insn.code);
	else if (callee.section)
		link_subprog_call(linker, &insn, &origin, callee);
	else if (insn.code == (BPF_JMP | BPF_CALL) && !relocated)
		link_helper_call(linker, &insn, &origin);
	else if (insn.code == (BPF_JMP | BPF_CALL) && never_returns(symbol->name))
		insn = (struct bpf_insn){ .code = REJIT_THROW };
	else if (insn.code == (BPF_JMP | BPF_CALL))
		call_helper(linker, &insn, &origin, offline_unknown_helper(program, symbol->name));
	offline_emit(program, insn, origin);
	return 1;
}

/* With 32-bit pointers, a program's own loads of these fields can stand for the kernel's. */
static struct rejit_packet_fields packet_fields(const char *section)
{
	static const struct rejit_packet_fields xdp = {
		{ offsetof(struct xdp_md, data), offsetof(struct xdp_md, data_end),
		  offsetof(struct xdp_md, data_meta) }, 3, PACKET_LIMIT
	}, skb = {
		{ offsetof(struct __sk_buff, data), offsetof(struct __sk_buff, data_end),
		  offsetof(struct __sk_buff, data_meta) }, 3, PACKET_LIMIT
	};

	if (starts_with(section, "xdp"))
		return xdp;
	if (starts_with(section, "tc") || starts_with(section, "classifier"))
		return skb;
	return (struct rejit_packet_fields){};
}

void import_object(struct offline *program, const struct object *object,
		   const struct symbol *entry)
{
	struct linker linker = {
		.program = program,
		.object = object,
		.map_addresses = xcalloc(object->nr_symbols, sizeof(u64)),
		.data_addresses = xcalloc(object->nr_sections, sizeof(u64)),
	};

	if (program->word_size == sizeof(u32))
		program->packet_fields = packet_fields(entry->section->name);
	place_function(&linker, entry);
	/* The compiler refuses a program past its limits, so there is no need for the rest. */
	for (u32 i = 0; i < linker.nr_functions && i <= REJIT_MAX_SUBPROGS; i++) {
		const struct symbol *function = linker.functions[i];
		u32 index = function->offset / INSN_SIZE;
		u32 end = index + function->size / INSN_SIZE;

		offline_begin_subprog(program);
		while (index < end)
			index += link_insn(&linker, function->section, index);
	}
	free(linker.functions);
	free(linker.map_addresses);
	free(linker.data_addresses);
}
