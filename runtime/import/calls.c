// SPDX-License-Identifier: GPL-2.0
/*
 * Works out what each call out of the program calls. The verifier has replaced
 * helper IDs with offsets from __bpf_call_base, so a callee is known by its
 * address among the maps' operations, or else by its name.
 */

#include <linux/kallsyms.h>
#include <linux/ktime.h>

#include "runtime/import/importer.h"
#include "translate/helpers/helpers.h"

/* How long a loop around a timed may_goto may run, and how often it looks at the clock. */
#define LOOP_BUDGET_NS	(NSEC_PER_SEC / 4)
#define LOOPS_PER_LOOK	0xffff

/* The two words that the verifier keeps on the BPF stack for that. */
struct loop_budget {
	u64 count;
	u64 started;
};

#define MAP_OP(member, name)	{ offsetof(struct bpf_map_ops, member), name }

/* On 64-bit kernels the verifier calls these directly, in place of the helper. */
static const struct {
	size_t offset;
	const char *helper;
} map_ops[] = {
	MAP_OP(map_lookup_elem,		"bpf_map_lookup_elem"),
	MAP_OP(map_update_elem,		"bpf_map_update_elem"),
	MAP_OP(map_delete_elem,		"bpf_map_delete_elem"),
	MAP_OP(map_push_elem,		"bpf_map_push_elem"),
	MAP_OP(map_pop_elem,		"bpf_map_pop_elem"),
	MAP_OP(map_peek_elem,		"bpf_map_peek_elem"),
#if REJIT_HAS(MAP_LOOKUP_PERCPU)
	MAP_OP(map_lookup_percpu_elem,	"bpf_map_lookup_percpu_elem"),
#endif
#if REJIT_HAS(MAP_REDIRECT)
	MAP_OP(map_redirect,		"bpf_xdp_redirect_map"),
#endif
};

/* What stands in for the functions that have no address, or no C calling convention. */
static u64 cpu_id(void)
{
	return raw_smp_processor_id();
}

static u64 current_task_address(void)
{
	return (unsigned long)current;
}

static u64 renew_loop_budget(u64 address)
{
	struct loop_budget *budget = (struct loop_budget *)(unsigned long)address;
	u64 now = ktime_get_mono_fast_ns();

	if (!budget->started)
		budget->started = now;
	if (now - budget->started < LOOP_BUDGET_NS)
		return LOOPS_PER_LOOK;
	/* The kernel says so on the program's error stream, which no module can write to. */
	rejit_log_event(_RET_IP_, "a may_goto loop has timed out");
	return 0;
}

static bool is_outside_call(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg != BPF_PSEUDO_CALL;
}

/* No ordinary call follows a write to AX, which no program can name. */
static bool is_timed_may_goto(const struct rejit_importer *im, u32 at)
{
	return at && im->insns[at - 1].code == (BPF_ALU64 | BPF_MOV | BPF_K) &&
	       im->insns[at - 1].dst_reg == REJIT_REG_AX;
}

/* Returns false if the call goes where it seems to. */
static bool describe_substitute(const struct rejit_importer *im, u32 at,
				struct rejit_helper *helper)
{
	const struct bpf_insn *insn = &im->insns[at];
	/* The interpreter takes such an ID for an offset, which leads to no function. */
	bool by_id = im->prog->jited && rejit_jit_inlines(insn);

	if (is_timed_may_goto(im, at))
		*helper = (struct rejit_helper) {
			.name = "timed_may_goto", .address = (unsigned long)renew_loop_budget,
			.nr_args = 1, .result = REJIT_U32, .linkage = REJIT_LINK_AX,
		};
	else if (by_id && insn->imm == BPF_FUNC_get_smp_processor_id)
		*helper = (struct rejit_helper) {
			.name = "bpf_get_smp_processor_id", .address = (unsigned long)cpu_id,
			.result = REJIT_U32, .linkage = REJIT_LINK_FAST, .intrinsic = REJIT_CPU_ID,
		};
	else if (by_id)
		*helper = (struct rejit_helper) {
			.name = "bpf_get_current_task",
			.address = (unsigned long)current_task_address, .result = REJIT_POINTER,
			.linkage = REJIT_LINK_FAST, .intrinsic = REJIT_CURRENT_TASK,
		};
	else
		return false;
	return true;
}

static const struct rejit_known_helper *find_map_op(const struct rejit_importer *im,
						    unsigned long address)
{
	unsigned int i, op;

	for (i = 0; i < im->nr_map_ops; i++) {
		const void *ops = im->map_ops[i];

		for (op = 0; op < ARRAY_SIZE(map_ops); op++)
			if (*(const unsigned long *)(ops + map_ops[op].offset) == address)
				return rejit_helper_by_name(map_ops[op].helper);
	}
	return NULL;
}

/*
 * Cuts "name+offset/size [module]" down to the name. Returns false unless a function
 * starts at @address; a pointer to Thumb code is one byte past its symbol.
 */
static bool name_function(char *name, unsigned long address, bool *in_module)
{
	char *plus;

	sprint_symbol(name, address);
	plus = strchr(name, '+');
	if (!plus)
		return false;
	*in_module = strchr(plus, '[');
	*plus++ = '\0';
	return str_has_prefix(plus, "0x0/") ||
	       (IS_ENABLED(CONFIG_THUMB2_KERNEL) && str_has_prefix(plus, "0x1/"));
}

/* What the table does not know stays the worst case: five arguments, and any effect. */
static int describe_function(struct rejit_importer *im, u32 at, u32 index)
{
	struct rejit_helper *helper = &im->helpers[index];
	const struct rejit_known_helper *known = NULL;
	unsigned long address = helper->address;
	char name[KSYM_SYMBOL_LEN] = "unknown";
	bool in_module = false, direct = false;

	if (IS_ENABLED(CONFIG_KALLSYMS) && !name_function(name, address, &in_module))
		return rejit_unexpected(im, at, "a call does not lead to a function");
	if (!strcmp(name, "arch_bpf_timed_may_goto"))
		return rejit_unexpected(im, at, "may_goto has another form");

	if (im->insns[at].src_reg != REJIT_PSEUDO_KFUNC_CALL) {
		known = BITS_PER_LONG == 64 ? find_map_op(im, address) : NULL;
		direct = known;
		if (!known && !in_module)
			known = rejit_helper_by_name(name);
	}
	/* So small an offset is more likely the ID of a helper that this JIT inlines. */
	if (!known && (u32)im->insns[at].imm < REJIT_NR_HELPER_IDS && !im->insns[at].src_reg)
		return rejit_unexpected(im, at, "a call has a helper's ID for its offset");
	if (known)
		*helper = known->helper;
	helper->address = address;
	helper->native |= direct;
	/* The kernel's engines take the whole register, and a program may act on all of it. */
	if (direct && REJIT_MAP_OPS_RETURN_INT && helper->result == REJIT_S32)
		helper->result = REJIT_U64;
	strscpy(im->names[index].text, name, sizeof(im->names[index].text));
	helper->name = im->names[index].text;
	return 0;
}

/* How a kfunc's arguments are extended is found for each call. */
static bool is_same_call(const struct rejit_helper *a, const struct rejit_helper *b)
{
	unsigned int i;

	for (i = 0; i < REJIT_MAX_ARGS; i++)
		if (a->args[i].low_bits != b->args[i].low_bits)
			return false;
	return a->address == b->address;
}

static int import_call(struct rejit_importer *im, u32 at)
{
	struct bpf_insn *insn = &im->insns[at];
	struct rejit_helper helper = {
		.address = (unsigned long)__bpf_call_base + insn->imm, .nr_args = REJIT_MAX_ARGS,
	};
	bool described = describe_substitute(im, at, &helper);
	u32 index = 0;
	int err = 0;

	if (insn->src_reg == REJIT_PSEUDO_KFUNC_CALL && rejit_arch.find_kfunc)
		err = rejit_arch.find_kfunc(im->prog, at, &helper);
	if (err == -EOPNOTSUPP)
		return rejit_fail_at(im->error, err, at,
				     "the JIT's code leaves a kfunc's arguments in doubt");
	if (err)
		return rejit_unexpected(im, at, "its JIT's code does not lead to a kfunc");
	if (insn->src_reg && insn->src_reg != REJIT_PSEUDO_KFUNC_CALL)
		return rejit_unexpected(im, at, "a call is of an unknown kind");
	im->calls_kfuncs |= insn->src_reg;

	while (index < im->source.nr_helpers && !is_same_call(&im->helpers[index], &helper))
		index++;
	if (index == REJIT_MAX_HELPERS)
		return rejit_fail_at(im->error, -E2BIG, at, "it calls more than %u functions",
				     REJIT_MAX_HELPERS);
	if (index == im->source.nr_helpers) {
		im->helpers[im->source.nr_helpers++] = helper;
		if (!described)
			err = describe_function(im, at, index);
	}
	if (err)
		return err;

	/* The kernel's own would look for the program's frame, and not know ours. */
	if (insn->src_reg && !strcmp(im->helpers[index].name, "bpf_throw"))
		*insn = (struct bpf_insn) { .code = REJIT_THROW };
	else
		*insn = BPF_RAW_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, index);
	return 0;
}

bool rejit_calls_kfuncs(const struct rejit_source *source)
{
	return container_of(source, struct rejit_importer, source)->calls_kfuncs;
}

int rejit_import_calls(struct rejit_importer *im)
{
	u32 count = 0, i;
	int err = 0;

	for (i = 0; i < im->source.nr_insns && count < REJIT_MAX_HELPERS; i++)
		count += is_outside_call(&im->insns[i]);
	im->helpers = rejit_zalloc((count + REJIT_NR_LOADERS) * sizeof(*im->helpers));
	im->names = rejit_zalloc(count * sizeof(*im->names));
	if (!im->helpers || !im->names)
		return rejit_no_memory(im->error);
	im->source.helpers = im->helpers;

	for (i = 0; i < im->source.nr_insns && !err; i++)
		if (is_outside_call(&im->insns[i]))
			err = import_call(im, i);
	return err;
}
