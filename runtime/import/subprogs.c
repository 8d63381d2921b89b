// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the subprograms and their stack depths, and gives calls to them the form
 * that they have in RFC 9669. The verifier rewrites those calls in one way for the
 * JIT and in another for the interpreter, and swapped the fields in Linux 7.1.
 */

#include <linux/kallsyms.h>

#include "runtime/import/importer.h"

#define JITED_CALL		(BPF_JMP | BPF_CALL)
#define INTERPRETED_CALL	(BPF_JMP | BPF_CALL_ARGS)
#define WIDE_CONSTANT		(BPF_LD | BPF_IMM | BPF_DW)

/* The interpreter has one entry for each multiple of this much stack. */
#define STACK_STEP		32

static bool calls_subprog(const struct bpf_insn *insn)
{
	return insn->code == JITED_CALL && insn->src_reg == BPF_PSEUDO_CALL;
}

static bool names_callback(const struct bpf_insn *insn)
{
	return insn->code == WIDE_CONSTANT && insn->src_reg == REJIT_PSEUDO_FUNC;
}

static void set_call(struct rejit_importer *im, u32 at, u32 target)
{
	im->insns[at] = BPF_RAW_INSN(JITED_CALL, 0, BPF_PSEUDO_CALL, 0, target - at - 1);
}

/* The first subprogram that starts at or after @start. */
static u32 find_subprog(const struct rejit_importer *im, u32 start)
{
	u32 low = 0, high = im->source.nr_subprogs;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (im->subprogs[middle].start < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static u32 subprog_end(const struct rejit_importer *im, u32 index)
{
	return index + 1 < im->source.nr_subprogs ? im->subprogs[index + 1].start :
						    im->source.nr_insns;
}

/* Returns 0 if it cannot tell. Before 7.1 only the name of the entry says. */
static u32 interpreted_depth(const struct bpf_insn *insn)
{
	static const char prefix[] = "__bpf_prog_run_args";
	char name[KSYM_SYMBOL_LEN];
	u32 depth;

	if (REJIT_KERNEL_CALLS_BY_IMM)
		return (insn->off + 1) * STACK_STEP;
	sprint_symbol_no_offset(name, (unsigned long)__bpf_call_base + insn->imm);
	if (!str_has_prefix(name, prefix) || kstrtou32(name + strlen(prefix), 10, &depth))
		return 0;
	return depth;
}

static int add_interpreted(struct rejit_importer *im, u32 at, u32 start)
{
	u32 index = find_subprog(im, start), count = im->source.nr_subprogs, depth;
	struct rejit_subprog *subprog = &im->subprogs[index];

	if (index < count && subprog->start == start)
		return 0;
	if (count == REJIT_MAX_SUBPROGS)
		return rejit_unexpected(im, at, "there are too many subprograms");
	depth = interpreted_depth(&im->insns[at]);
	if (!depth && !IS_ENABLED(CONFIG_KALLSYMS))
		return rejit_fail_at(im->error, -EOPNOTSUPP, at,
				     "without CONFIG_KALLSYMS, an interpreted callee's stack is unknown");
	if (!depth || depth > MAX_BPF_STACK)
		return rejit_unexpected(im, at, "a call does not lead into the interpreter");

	memmove(subprog + 1, subprog, (count - index) * sizeof(*subprog));
	*subprog = (struct rejit_subprog) { start, depth };
	im->source.nr_subprogs++;
	return 0;
}

/* For the interpreter, nothing but the calls says where subprograms start. */
static int import_interpreted(struct rejit_importer *im)
{
	u32 i;

	im->subprogs[0].stack_depth = im->prog->aux->stack_depth;
	im->source.nr_subprogs = 1;

	for (i = 0; i < im->source.nr_insns; i++) {
		const struct bpf_insn *insn = &im->insns[i];
		u32 target = i + 1 + (REJIT_KERNEL_CALLS_BY_IMM ? insn->imm : insn->off);
		int err;

		if (calls_subprog(insn) || names_callback(insn))
			return rejit_unexpected(im, i, "a subprogram has not been resolved");
		if (insn->code != INTERPRETED_CALL)
			continue;
		if (!target || target >= im->source.nr_insns)
			return rejit_unexpected(im, i, "a call leaves the program");
		err = add_interpreted(im, i, target);
		if (err)
			return err;
		set_call(im, i, target);
	}
	return 0;
}

/* The call has both the callee's number and its distance, which may have lost its top. */
static int import_jited_call(struct rejit_importer *im, u32 at)
{
	const struct bpf_insn *insn = &im->insns[at];
	u32 index = REJIT_KERNEL_CALLS_BY_IMM ? insn->off : insn->imm;
	s32 distance;

	if (index >= im->source.nr_subprogs)
		return rejit_unexpected(im, at, "a call names no subprogram");
	distance = im->subprogs[index].start - at - 1;
	if (REJIT_KERNEL_CALLS_BY_IMM ? insn->imm != distance : insn->off != (s16)distance)
		return rejit_unexpected(im, at, "a call's target is not its subprogram");
	set_call(im, at, im->subprogs[index].start);
	return 0;
}

/* A timer may keep the pointer for longer than the arena's code lives, so it is the kernel's. */
static int import_callback(struct rejit_importer *im, u32 at)
{
	struct bpf_insn *insn = &im->insns[at];
	u32 index = at + 1 < im->source.nr_insns ? insn[1].imm : 0;
	u64 address;

	if (!index || index >= im->source.nr_subprogs ||
	    at + 1 + insn->imm != im->subprogs[index].start)
		return rejit_unexpected(im, at, "a callback is not a subprogram");
	address = (unsigned long)im->prog->aux->func[index]->bpf_func;
	im->subprogs[index].is_callback = im->standalone;
	insn[0].src_reg = 0;
	insn[0].imm = lower_32_bits(address);
	insn[1].imm = upper_32_bits(address);
	return 0;
}

static int import_jited(struct rejit_importer *im)
{
	const struct bpf_prog_aux *aux = im->prog->aux;
	u32 count = rejit_nr_functions(aux), start = 0, i;
	int err = 0;

	if (count > REJIT_MAX_SUBPROGS)
		return rejit_unexpected(im, REJIT_INSN_NONE, "there are too many subprograms");
	for (i = 0; i < count; i++) {
		im->subprogs[i] = (struct rejit_subprog) { start, aux->func[i]->aux->stack_depth };
		start += aux->func[i]->len;
	}
	im->source.nr_subprogs = count;
	if (start != im->source.nr_insns)
		return rejit_unexpected(im, REJIT_INSN_NONE,
					"the subprograms do not add up to the program");

	for (i = 0; i < im->source.nr_insns && !err; i++) {
		if (calls_subprog(&im->insns[i]))
			err = import_jited_call(im, i);
		else if (names_callback(&im->insns[i]))
			err = import_callback(im, i);
	}
	return err;
}

static void mark_reached(struct rejit_importer *im)
{
	DECLARE_BITMAP(pending, REJIT_MAX_SUBPROGS);
	u32 index, i;

	for (index = 0; index < im->source.nr_subprogs; index++)
		__assign_bit(index, im->reached, !index || im->subprogs[index].is_callback);
	bitmap_copy(pending, im->reached, REJIT_MAX_SUBPROGS);
	while ((index = find_first_bit(pending, REJIT_MAX_SUBPROGS)) < REJIT_MAX_SUBPROGS) {
		__clear_bit(index, pending);
		for (i = im->subprogs[index].start; i < subprog_end(im, index); i++) {
			u32 callee;

			if (!calls_subprog(&im->insns[i]))
				continue;
			callee = find_subprog(im, i + 1 + im->insns[i].imm);
			if (!__test_and_set_bit(callee, im->reached))
				__set_bit(callee, pending);
		}
	}
}

/* What runs only as a callback must not get the rest of the program refused. */
static void blank_unreached(struct rejit_importer *im)
{
	u32 index, i;

	for_each_clear_bit(index, im->reached, im->source.nr_subprogs) {
		for (i = im->subprogs[index].start; i < subprog_end(im, index) - 1; i++)
			im->insns[i] = (struct bpf_insn) { .code = REJIT_NOP };
		im->insns[i] = BPF_EXIT_INSN();
	}
}

int rejit_import_subprogs(struct rejit_importer *im)
{
	int err = im->prog->aux->func_cnt ? import_jited(im) : import_interpreted(im);

	if (err)
		return err;
	im->source.subprogs = im->subprogs;
	mark_reached(im);
	blank_unreached(im);
	return 0;
}
