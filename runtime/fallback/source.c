// SPDX-License-Identifier: GPL-2.0
/*
 * Describes to the compiler a program that the fallback JIT compiles, or has compiled.
 *
 * The importer reads programs that are loaded. So it is given a copy that looks as this one will
 * once it is, and a listing later comes from a copy that is made in the same way.
 */

#include "runtime/fallback/internal.h"

/* What marks a map's address until the verifier has finished: by descriptor, or by index. */
#define PSEUDO_MAP_IDX	5
#define MAX_MAPS	64

/* One allocation, which the importer frees. The instructions follow. */
struct copy {
	struct bpf_prog_aux aux;
	struct bpf_map *maps[MAX_MAPS];
	struct bpf_prog prog;
};

static struct copy *copy_program(const struct bpf_prog *prog)
{
	struct copy *copy = rejit_zalloc(offsetof(struct copy, prog) + bpf_prog_size(prog->len));

	if (!copy)
		return NULL;
	memcpy((void *)copy + offsetof(struct copy, prog), prog, bpf_prog_size(prog->len));
	copy->aux = *prog->aux;
	copy->aux.used_maps = copy->maps;
	copy->aux.used_map_cnt = 0;
	mutex_init(&copy->aux.used_maps_mutex);
	copy->prog.aux = &copy->aux;
	copy->prog.jited = true;
	return copy;
}

/* The map whose address @insn loads, or NULL. */
static struct bpf_map *map_of(const struct bpf_insn *insn, struct bpf_prog_aux *aux)
{
	struct bpf_map *map = (struct bpf_map *)(unsigned long)insn->imm;
	bool is_map = insn->src_reg == BPF_PSEUDO_MAP_FD || insn->src_reg == PSEUDO_MAP_IDX;
	u32 i;

	mutex_lock(&aux->used_maps_mutex);
	for (i = 0; i < aux->used_map_cnt; i++)
		is_map |= aux->used_maps[i] == map;
	mutex_unlock(&aux->used_maps_mutex);
	return is_map ? map : NULL;
}

/*
 * Inside the verifier a program has no list of its maps yet, and only its instructions show
 * any. Global data is not among those, so it is left out in every case, and is not optimised.
 */
static void list_maps(struct copy *copy, struct bpf_prog_aux *original)
{
	struct bpf_insn *insn;

	for (insn = copy->prog.insnsi; insn < copy->prog.insnsi + copy->prog.len; insn++) {
		struct bpf_map *map;
		u32 i = 0;

		if (insn->code != (BPF_LD | BPF_IMM | BPF_DW) || insn->src_reg == REJIT_PSEUDO_FUNC)
			continue;
		map = map_of(insn, original);
		insn->src_reg = 0;
		while (i < copy->aux.used_map_cnt && copy->maps[i] != map)
			i++;
		if (map && i == copy->aux.used_map_cnt && i < MAX_MAPS)
			copy->maps[copy->aux.used_map_cnt++] = map;
	}
}

static u32 start_of(const struct bpf_prog_aux *aux, u32 index)
{
	u32 start = 0;

	while (index--)
		start += aux->func[index]->len;
	return start;
}

/* While the JIT has them, calls and callbacks have only the subprogram's number, in off. */
static bool resolve_subprogs(struct copy *copy, const struct bpf_prog_aux *functions)
{
	struct bpf_prog_aux *aux = &copy->aux;
	u32 at;

	aux->func = functions->func;
	aux->func_cnt = functions->func_cnt;
#if REJIT_HAS(EXCEPTIONS)
	aux->real_func_cnt = functions->real_func_cnt;
#endif
	for (at = 0; at < copy->prog.len; at++) {
		struct bpf_insn *insn = &copy->prog.insnsi[at];
		bool calls = insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL;
		u32 index = insn->off;

		if (!calls && (insn->code != (BPF_LD | BPF_IMM | BPF_DW) ||
			       insn->src_reg != REJIT_PSEUDO_FUNC))
			continue;
		if (index >= aux->func_cnt)
			return false;
		insn->imm = start_of(aux, index) - at - 1;
		if (!calls) {
			insn[0].off = 0;
			insn[1].imm = index;
		} else if (!REJIT_KERNEL_CALLS_BY_IMM) {
			insn->off = insn->imm;
			insn->imm = index;
		}
	}
	return true;
}

/* The kernel would refuse a JITed program that shares an array with interpreted ones. */
static bool must_be_interpreted(const struct copy *copy)
{
	u32 i;

	for (i = 0; i < copy->aux.used_map_cnt; i++)
		if (rejit_holds_interpreted(copy->maps[i]))
			return true;
	return false;
}

static bool calls_the_module(const struct rejit_source *source)
{
	u32 i;

	for (i = 0; i < source->nr_helpers; i++)
		if (within_module(source->helpers[i].address, THIS_MODULE))
			return true;
	return false;
}

/* @functions is the aux of any of the program's functions, or NULL if it has only one. */
struct rejit_source *rejit_import_loading(const struct bpf_prog *prog,
					  const struct bpf_prog_aux *functions, u32 flags,
					  struct rejit_error *error)
{
	struct copy *copy = copy_program(prog);
	struct rejit_source *source;
	int err = 0;

	if (!copy)
		return ERR_PTR(rejit_no_memory(error));
	list_maps(copy, prog->aux);
	if (functions && !resolve_subprogs(copy, functions))
		err = rejit_fail(error, -EPROTO,
				 "this kernel is not as expected: a call names no subprogram");
	else if (must_be_interpreted(copy))
		err = rejit_fail(error, -EOPNOTSUPP,
				 "it uses a program array that holds interpreted programs");
	if (err) {
		rejit_free(copy);
		return ERR_PTR(err);
	}

	source = rejit_import_standalone(&copy->prog, copy, flags, error);
	if (IS_ERR(source) || !calls_the_module(source))
		return source;
	rejit_import_free(source);
	return ERR_PTR(rejit_fail(error, -EOPNOTSUPP,
				  "its code would call the module, which it may outlive"));
}

struct rejit_source *rejit_fallback_source(const struct bpf_prog *prog, struct rejit_error *error)
{
	struct copy *copy = copy_program(prog);
	struct rejit_info info = { };
	struct rejit_source *source;

	if (!copy)
		return ERR_PTR(rejit_no_memory(error));
	list_maps(copy, prog->aux);
	rejit_fallback_query(prog, &info);
	source = rejit_import_standalone(&copy->prog, copy, info.tuning_flags, error);
	if (!IS_ERR(source))
		rejit_link_to_image(source, prog->bpf_func, rejit_image_secret(prog->bpf_func));
	return source;
}
