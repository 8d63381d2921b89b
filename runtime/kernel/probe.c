// SPDX-License-Identifier: GPL-2.0
/*
 * What differs between kernels and shows in no header. When the module is loaded, it gives
 * the kernel's two engines small programs of its own, and looks at what they make of them.
 */

#include "runtime/kernel/kernel.h"

#define TAIL_CALL	BPF_RAW_INSN(BPF_JMP | BPF_TAIL_CALL, 0, 0, 0, 0)
#define CALL(imm)	BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, imm)
#define RETURN_ZERO	BPF_MOV64_IMM(BPF_REG_0, 0), BPF_EXIT_INSN()
/* The program that counts its runs keeps the count in its own array. */
#define RUNS		offsetof(struct bpf_array, elem_size)

struct rejit_kernel rejit_kernel __ro_after_init;

/* The choice of engine holds whatever net.core.bpf_jit_enable says. Returns NULL on failure. */
static struct bpf_prog *allocate(u32 count, enum bpf_prog_type type, bool jit)
{
	struct bpf_prog *prog = bpf_prog_alloc(bpf_prog_size(count), __GFP_NOWARN);

	if (!prog)
		return NULL;
	prog->len = count;
	prog->type = type;
	prog->jit_requested = jit;
#if REJIT_HAS(BLINDING_REQUESTED)
	prog->blinding_requested = false;
#endif
	prog->aux->stack_depth = jit ? 0 : MAX_BPF_STACK;
	return prog;
}

/* Hands @prog to its engine. Returns NULL, having freed it, if that will not take it. */
static struct bpf_prog *finish(struct bpf_prog *prog)
{
	bool jit = prog->jit_requested;
	int err = 0;

	prog = bpf_prog_select_runtime(prog, &err);
	if (!err && prog->jited == jit)
		return prog;
	bpf_prog_free(prog);
	return NULL;
}

static struct bpf_prog *make(const struct bpf_insn *insns, u32 count, enum bpf_prog_type type,
			     bool jit)
{
	struct bpf_prog *prog = allocate(count, type, jit);

	if (!prog)
		return NULL;
	memcpy(prog->insnsi, insns, count * sizeof(*insns));
	return finish(prog);
}

/* A program of @count tail calls, for the JIT to compile. It must never be run. */
struct bpf_prog *rejit_alloc_tail_calls(u32 count)
{
	struct bpf_prog *prog = allocate(count + 1, BPF_PROG_TYPE_XDP, true);
	u32 i;

	for (i = 0; prog && i <= count; i++)
		prog->insnsi[i] = i < count ? TAIL_CALL : BPF_EXIT_INSN();
	return prog;
}

/* Such a program once it is compiled, for bpf_prog_free(). */
struct bpf_prog *rejit_make_tail_calls(u32 count)
{
	struct bpf_prog *prog = rejit_alloc_tail_calls(count);

	return prog ? finish(prog) : NULL;
}

/* A JITed program that returns its argument, for bpf_prog_free(). A classic filter has no type. */
struct bpf_prog *rejit_probe_identity(enum bpf_prog_type type)
{
	const struct bpf_insn insns[] = { BPF_MOV32_REG(BPF_REG_0, BPF_REG_1), BPF_EXIT_INSN() };

	return make(insns, ARRAY_SIZE(insns), type, true);
}

/* What the JIT makes of a few of @insn, which is never run. On failure, @length is 0. */
struct shape {
	u32 length;
	bool position_independent;
};

static struct shape __init jited_shape(struct bpf_insn insn)
{
	const struct bpf_insn insns[] = { insn, insn, insn, insn, RETURN_ZERO };
	struct bpf_prog *one = make(insns, ARRAY_SIZE(insns), BPF_PROG_TYPE_XDP, true);
	struct bpf_prog *two = make(insns, ARRAY_SIZE(insns), BPF_PROG_TYPE_XDP, true);
	struct shape shape = { };

	if (one && two) {
		shape.length = one->jited_len;
		shape.position_independent = shape.length == two->jited_len &&
					     !memcmp(one->bpf_func, two->bpf_func, shape.length);
	}
	if (one)
		bpf_prog_free(one);
	if (two)
		bpf_prog_free(two);
	return shape;
}

static u32 __init length_of_tail_calls(u32 count)
{
	struct bpf_prog *prog = rejit_make_tail_calls(count);
	u32 length = prog ? prog->jited_len : 0;

	if (prog)
		bpf_prog_free(prog);
	return length;
}

/* A program tries an empty slot and then calls itself, for as long as the engine lets it. */
static enum rejit_counting __init probe_tail_calls(bool jit)
{
	const struct bpf_insn insns[] = {
		BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		BPF_LDX_MEM(BPF_W, BPF_REG_0, BPF_REG_6, RUNS),
		BPF_ALU32_IMM(BPF_ADD, BPF_REG_0, 1),
		BPF_STX_MEM(BPF_W, BPF_REG_6, BPF_REG_0, RUNS),
		BPF_MOV64_REG(BPF_REG_2, BPF_REG_6), BPF_MOV64_IMM(BPF_REG_3, 0), TAIL_CALL,
		BPF_MOV64_REG(BPF_REG_1, BPF_REG_6),
		BPF_MOV64_REG(BPF_REG_2, BPF_REG_6), BPF_MOV64_IMM(BPF_REG_3, 1), TAIL_CALL,
		RETURN_ZERO,
	};
	struct bpf_array *array = rejit_zalloc(sizeof(*array) + 2 * sizeof(void *));
	struct bpf_prog *prog = make(insns, ARRAY_SIZE(insns), BPF_PROG_TYPE_XDP, jit);
	u32 runs = 0;

	if (array && prog) {
		array->map.max_entries = 2;
		array->ptrs[1] = prog;
		bpf_prog_run_pin_on_cpu(prog, array);
		runs = array->elem_size;
		if (!jit)
			rejit_kernel.interpreter = prog->bpf_func;
	}
	if (prog)
		bpf_prog_free(prog);
	rejit_free(array);
	if (runs == 1 + REJIT_MAX_TAIL_CALLS)
		return REJIT_COUNTS_CALLS;
	return runs == 1 + REJIT_MAX_TAIL_CALLS / 2 ? REJIT_COUNTS_TRIES : REJIT_COUNTS_OTHERWISE;
}

/* An inlined helper can be as long as a direct call, but it does not depend on its place. */
static void __init probe_jit(struct rejit_kernel *kernel)
{
	const s32 ids[] = {
		BPF_FUNC_get_smp_processor_id, BPF_FUNC_get_current_task,
		REJIT_FUNC_GET_CURRENT_TASK_BTF,
	};
	u32 nothing = jited_shape(BPF_MOV64_REG(BPF_REG_0, BPF_REG_1)).length, few, i;
	u32 barriers = jited_shape(BPF_RAW_INSN(REJIT_NOSPEC, 0, 0, 0, 0)).length;

	for (i = 0; i < ARRAY_SIZE(ids); i++) {
		struct shape by_id = jited_shape(CALL(ids[i]));
		struct shape by_offset = jited_shape(CALL(round_up(ids[i] + 1, 4)));

		if (!by_id.length || !by_offset.length || !nothing) {
			kernel->jit_refusal = "its JIT would not compile a probe";
			return;
		}
		if (by_id.length != by_offset.length ||
		    by_id.position_independent != by_offset.position_independent)
			__set_bit(ids[i], kernel->inlined_helpers);
	}
	/* A barrier takes no less space than a move. */
	kernel->ignores_nospec = barriers && barriers < nothing;
	kernel->counting[true] = probe_tail_calls(true);
	few = length_of_tail_calls(4);
	if (few)
		kernel->tail_call_size = (max(length_of_tail_calls(4 + 8), few) - few) / 8;
}

static unsigned int typed_like_a_program(const void *ctx, const struct bpf_insn *insns)
{
	return 0;
}

void __init rejit_probe_kernel(void)
{
	rejit_kernel.cfi_hash = cfi_get_func_hash(typed_like_a_program);
	if (!IS_ENABLED(CONFIG_BPF_JIT_ALWAYS_ON))
		rejit_kernel.counting[false] = probe_tail_calls(false);
	if (IS_ENABLED(CONFIG_BPF_JIT))
		probe_jit(&rejit_kernel);
}

/* Says what is refused because of this kernel, if anything is. */
void rejit_describe_probes(char *text, size_t size)
{
	const char *engine = NULL;

	if (!IS_ENABLED(CONFIG_BPF_JIT_ALWAYS_ON) && !rejit_kernel.counting[false])
		engine = "interpreter";
	if (IS_ENABLED(CONFIG_BPF_JIT) && !rejit_kernel.counting[true])
		engine = engine ? "engines" : "JIT";

	*text = '\0';
	if (REJIT_UNREVIEWED) {
		strscpy(text, "every program is refused: ", size);
		strlcat(text, REJIT_UNREVIEWED ?: "", size);
		return;
	}
	if (rejit_kernel.jit_refusal)
		rejit_append(text, size, "JITed eBPF is refused: %s", rejit_kernel.jit_refusal);
	if (engine)
		rejit_append(text, size, "%stail calls are refused where its %s would count them",
			     *text ? "; " : "", engine);
}
