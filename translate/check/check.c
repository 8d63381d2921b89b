// SPDX-License-Identifier: GPL-2.0
/*
 * The checker, which shares no logic with the allocator and trusts none of it.
 *
 * The allocator states where values are when each block starts. From that, each
 * block is run on names rather than numbers: every input must find its own value
 * in its register, and the successors' statements must hold at the end. Nothing
 * is stated of the first block, so by induction all of it is true.
 */
#include "translate/check/check.h"

struct checker {
	struct ir_function *f;
	u32 allocatable;
	u32 nr_locations;
	u32 *contents;
};

static bool holds(const struct checker *k, u64 location, u32 value)
{
	return location < k->nr_locations && k->contents[location] == value;
}

/* A register that is written must be one that the prologue will know of. */
static bool put(struct checker *k, u64 location, u32 value)
{
	if (location >= k->nr_locations ||
	    (location < REJIT_FIRST_SLOT &&
	     !(BIT_ULL(location) & k->allocatable & k->f->used_registers)))
		return false;
	k->contents[location] = value;
	return true;
}

static bool run_move(struct checker *k, u64 to, u64 from)
{
	return from < k->nr_locations && min(to, from) < REJIT_NO_REG &&
	       put(k, to, k->contents[from]);
}

static bool run_make(struct checker *k, u64 to, u64 value)
{
	return to < REJIT_NO_REG && value < k->f->nr_values &&
	       k->f->values[value].kind != REJIT_COMPUTED && put(k, to, value);
}

static bool run_operand(struct checker *k, const union rejit_operand *op, bool written)
{
	if (!rejit_is_virtual(op->value))
		return op->reg == op->value && !(BIT_ULL(op->reg) & k->allocatable);
	return written ? put(k, op->reg, op->value) : holds(k, op->reg, op->value);
}

static bool run_operands(struct checker *k, const struct rejit_insn *insn, bool written)
{
	unsigned int i;

	for (i = 0; i < insn->form->nr_operands; i++) {
		const struct rejit_operand_type *type = &insn->form->operands[i];

		if (rejit_is_register(type) && rejit_is_output(type) == written &&
		    !run_operand(k, &insn->op[i], written))
			return false;
	}
	return true;
}

/* Return what is wrong, or NULL. */
static const char *run(struct checker *k, const struct rejit_insn *insn)
{
	u32 lost;

	if (insn->form == &rejit_move_form)
		return run_move(k, insn->op[0].imm, insn->op[1].imm) ? NULL : "illegal locations";
	if (insn->form == &rejit_make_form)
		return run_make(k, insn->op[0].imm, insn->op[1].imm) ? NULL : "illegal operands";
	if (!rejit_operands_fit(insn->form, insn->op))
		return "illegal operands";
	if (!run_operands(k, insn, false))
		return "an input is not in its register";
	for (lost = insn->form->clobbers & k->allocatable; lost; lost &= lost - 1) {
		if (!put(k, __ffs64(lost), 0))
			return "it destroys a register that is not saved";
	}
	return run_operands(k, insn, true) ? NULL : "it writes a register that is not saved";
}

static bool assume(struct checker *k, const struct rejit_places *entry)
{
	u32 i;

	memset(k->contents, 0, k->nr_locations * sizeof(*k->contents));
	for (i = 0; entry && i < entry->count; i++) {
		const struct rejit_place *place = &entry->place[i];

		if ((place->reg != REJIT_NO_REG && !put(k, place->reg, place->value)) ||
		    (place->slot != REJIT_NO_SLOT && !put(k, place->slot, place->value)))
			return false;
	}
	return true;
}

/*
 * A phi takes its argument's places. The phis must be stated first and in order;
 * a later mention of one would be of its old value, which no first visit has.
 */
static bool confirm(struct checker *k, const struct ir_block *b, u32 edge)
{
	const struct rejit_phi *phi = b->phis;
	u32 i;

	for (i = 0; b->entry && i < b->entry->count; i++) {
		const struct rejit_place *place = &b->entry->place[i];
		u32 value = phi ? phi->args[edge] : place->value;

		if ((phi && phi->value != place->value) ||
		    (place->reg != REJIT_NO_REG && !holds(k, place->reg, value)) ||
		    (place->slot != REJIT_NO_SLOT && !holds(k, place->slot, value)))
			return false;
		phi = phi ? phi->next : NULL;
	}
	return !phi;
}

static void check_block(struct checker *k, const struct ir_block *b)
{
	struct rejit_compiler *c = k->f->c;
	const struct rejit_insn *insn;
	const char *fault;
	u32 i;

	if (!assume(k, b == k->f->entry ? NULL : b->entry))
		rejit_bug(c, REJIT_NO_INSN, "checker: illegal places in block %u", b->index);
	rejit_for_each_insn(insn, b->label) {
		fault = run(k, insn);
		if (fault)
			rejit_bug(c, insn->origin, "checker: %s: %s", insn->form->name, fault);
		rejit_work(c, 2);
	}
	for (i = 0; i < b->nr_succs; i++) {
		if (!confirm(k, b->succ[i], b->slot[i]))
			rejit_bug(c, b->label->prev->origin,
				  "checker: a value is lost from block %u to %u", b->index,
				  b->succ[i]->index);
	}
}

void rejit_pass_check(struct ir_function *f)
{
	struct checker k = { f, .nr_locations = REJIT_FIRST_SLOT + f->nr_slots };
	struct ir_block *b;

	k.allocatable = rejit_allocatable(f->c);
	k.contents = rejit_new(f->c, PASS, u32, k.nr_locations);
	for (b = f->entry; b && rejit_work(f->c, k.nr_locations / 16); b = b->next)
		check_block(&k, b);
}
