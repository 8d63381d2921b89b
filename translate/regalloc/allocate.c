// SPDX-License-Identifier: GPL-2.0
/*
 * The walk that gives each operand a register. Whatever it inserts goes before
 * the instruction, and leaves the flags alone.
 *
 * It needs pruned machine code in SSA form, with no edge from a branch to a merge.
 */
#include "translate/regalloc/regalloc.h"

/* How many instructions ahead a choice looks. */
#define HORIZON	24
/* How many it looks back, so as to leave the scheduler room to move a constant or a reload up. */
#define RECENT	8

static u32 holding_constants(const struct allocator *a)
{
	u32 reg, rest, set = 0;

	ra_for_each_register(reg, rest, a->occupied)
		set |= ra_is_constant(a, a->holder[reg]) ? BIT(reg) : 0;
	return set;
}

/* Of @set, which are free or as good as free, the one that stays so for longest. */
static u8 quietest(const struct allocator *a, u32 set, u32 value)
{
	u32 at = a->position, end = min(at + HORIZON, a->nr_positions), steps;
	const struct rejit_insn *insn = a->e.at->prev;

	if (!ra_is_constant(a, value))
		end = min(end, ra_bundle(a, value)->end);
	else if (a->e.f->values[value].uses <= 1)
		end = min(end, at + 1 + a->e.c->target->can.reuse_distance);
	for (; at < end && set & ~a->busy[at]; at++)
		set &= ~a->busy[at];
	set = ra_prefer(set, ~a->occupied);
	for (steps = 0; steps < RECENT && !rejit_is_label(insn); steps++, insn = insn->prev) {
		if (insn->form->timing)
			set = ra_prefer(set, ~rejit_registers(insn, false));
	}
	return ra_best(a, set);
}

/* Empty @reg, keeping its value in another register if that beats a store and a load. */
static void displace(struct allocator *a, u8 reg)
{
	u32 value = a->holder[reg], free;
	const struct ra_value *bundle;

	if (!(a->occupied & BIT(reg)) || ra_is_constant(a, value)) {
		ra_vacate(a, reg);
		return;
	}
	bundle = ra_bundle(a, value);
	free = a->usable & ~a->locked & (~a->occupied | holding_constants(a));
	if (free & ra_bit(bundle->colour)) {
		ra_relocate(a, value, bundle->colour);
	} else if (free && bundle->admitted && !a->values[value].in_slot) {
		ra_relocate(a, value, quietest(a, free, value));
	} else {
		ra_store(a, value);
		ra_vacate(a, reg);
	}
}

/* Of @set, all occupied, the one whose value is cheapest to lose and is read last. */
static u8 victim(const struct allocator *a, u32 set)
{
	const struct rejit_insn *insn = a->e.at;
	u32 i, rest, steps, stored = 0, uncoloured = 0;

	ra_for_each_register(i, rest, set) {
		stored |= a->values[a->holder[i]].in_slot ? BIT(i) : 0;
		uncoloured |= ra_bundle(a, a->holder[i])->colour == REJIT_NO_REG ? BIT(i) : 0;
	}
	set = ra_prefer(ra_prefer(set, uncoloured), stored);
	for (steps = 0; steps < HORIZON && !rejit_is_label(insn); steps++, insn = insn->next) {
		rejit_for_each_input(i, insn)
			set = ra_prefer(set, ~ra_bit(a->values[insn->op[i].value].reg));
	}
	return ra_best(a, set);
}

static bool holds_its_bundle(const struct allocator *a, u8 reg)
{
	return a->occupied & BIT(reg) && ra_bundle(a, a->holder[reg])->colour == reg;
}

/* Empty and lock a register of @set for @value. */
static u8 claim(struct allocator *a, u32 set, u32 value)
{
	u8 reg = ra_bundle(a, value)->colour;

	if (!set) {
		rejit_bug(a->e.c, a->e.origin, "no register suits %s", a->e.at->form->name);
		set = a->all;
	}
	if (!(set & ra_bit(reg)) || holds_its_bundle(a, reg)) {
		u32 free = set & (~a->occupied | holding_constants(a));

		reg = free ? quietest(a, ra_prefer(free, a->usable), value) : victim(a, set);
	}
	a->locked |= BIT(reg);
	displace(a, reg);
	return reg;
}

/* The registers that one instruction's fixed operands name. */
struct fixed {
	u32 inputs;
	u32 outputs;
	u32 early;
};

static struct fixed find_fixed(const struct rejit_insn *insn)
{
	struct fixed fixed = { 0 };
	unsigned int i;

	rejit_for_each_output(i, insn) {
		fixed.outputs |= rejit_fixed_register(insn->form, i);
		if (insn->form->operands[i].role == REJIT_EARLY)
			fixed.early |= rejit_fixed_register(insn->form, i);
	}
	rejit_for_each_input(i, insn)
		fixed.inputs |= rejit_fixed_register(insn->form, i);
	return fixed;
}

/* Whether @value is dead once the instruction's fixed inputs have been read. */
static bool ends_as_fixed(const struct rejit_insn *insn, u32 value)
{
	bool ends = false;
	unsigned int i;

	rejit_for_each_input(i, insn) {
		if (insn->op[i].value != value)
			continue;
		if (!insn->op[i].last || !rejit_fixed_register(insn->form, i))
			return false;
		ends = true;
	}
	return ends;
}

/* Clear the registers that are named or destroyed, and move the fixed inputs in. */
static void place_fixed_inputs(struct allocator *a, struct rejit_insn *insn, struct fixed fixed)
{
	u32 destroyed = insn->form->clobbers | fixed.early;
	u32 i, rest, sources = 0, in_place = 0;

	rejit_for_each_input(i, insn) {
		u32 wanted = rejit_fixed_register(insn->form, i);
		u32 source = ra_bit(a->values[insn->op[i].value].reg);

		if (!wanted)
			continue;
		insn->op[i].reg = __ffs64(wanted);
		ra_add_move(a, insn->op[i].reg, insn->op[i].value);
		sources |= source;
		in_place |= source & wanted;
	}
	a->locked = sources | destroyed | fixed.inputs | fixed.outputs;
	ra_for_each_register(i, rest, a->occupied & (destroyed | (fixed.inputs & ~in_place))) {
		if (ends_as_fixed(insn, a->holder[i]))
			ra_vacate(a, i);
		else
			displace(a, i);
	}
	ra_emit_moves(a, a->occupied | in_place);
	a->locked = destroyed | fixed.inputs | fixed.outputs;
}

static u32 class_of(const struct allocator *a, const struct rejit_insn *insn, unsigned int index)
{
	return rejit_class_of(insn->form, index) & a->all;
}

static void fetch(struct allocator *a, struct rejit_insn *insn, unsigned int index)
{
	u32 value = insn->op[index].value, class = class_of(a, insn, index);
	u8 reg = a->values[value].reg;

	if (!(class & ra_bit(reg))) {
		reg = claim(a, class & ~a->locked, value);
		if (a->values[value].reg == REJIT_NO_REG)
			ra_relocate(a, value, reg);
		else
			ra_copy(a, reg, value);
	}
	a->locked |= BIT(reg);
	insn->op[index].reg = reg;
}

/* A tied input is overwritten, so unless this is its last use the output starts as a copy. */
static void fetch_tied(struct allocator *a, struct rejit_insn *insn, unsigned int index, u32 taken)
{
	union rejit_operand *out = &insn->op[insn->form->operands[index].other];
	u32 value = insn->op[index].value, class = class_of(a, insn, index);
	u8 reg = a->values[value].reg;

	if (!insn->op[index].last || !(class & ~taken & ra_bit(reg))) {
		reg = claim(a, class & ~a->locked, out->value);
		ra_copy(a, reg, value);
	}
	insn->op[index].reg = reg;
}

/* Return the registers that are now some output's. */
static u32 assign_inputs(struct allocator *a, struct rejit_insn *insn, u32 taken)
{
	const struct rejit_operand_type *types = insn->form->operands;
	unsigned int i;

	rejit_for_each_input(i, insn)
		a->locked |= ra_bit(a->values[insn->op[i].value].reg);
	rejit_for_each_input(i, insn) {
		if (insn->op[i].reg == REJIT_NO_REG && types[i].tie != REJIT_SAME)
			fetch(a, insn, i);
	}
	rejit_for_each_input(i, insn) {
		if (types[i].tie != REJIT_SAME)
			continue;
		if (insn->op[i].reg == REJIT_NO_REG)
			fetch_tied(a, insn, i, taken);
		insn->op[types[i].other].reg = insn->op[i].reg;
		taken |= BIT(insn->op[i].reg);
	}
	return taken;
}

static u32 assign_outputs(struct allocator *a, struct rejit_insn *insn, enum rejit_role role,
			  u32 taken)
{
	unsigned int i;

	rejit_for_each_output(i, insn) {
		u32 fixed = rejit_fixed_register(insn->form, i);
		u32 barred = role == REJIT_EARLY ? a->locked : taken;

		if (insn->form->operands[i].role != role || insn->op[i].reg != REJIT_NO_REG)
			continue;
		insn->op[i].reg = claim(a, fixed ?: class_of(a, insn, i) & ~barred,
					insn->op[i].value);
		taken |= BIT(insn->op[i].reg);
	}
	return taken;
}

/* A constant is worth its register until its last use in the order of the walk. */
static void resolve_constants(struct allocator *a, struct rejit_insn *insn)
{
	unsigned int i;

	rejit_for_each_input(i, insn) {
		union rejit_operand *op = &insn->op[i];

		op->value = ra_original(a, op->value);
		if (ra_is_constant(a, op->value))
			op->last = a->e.f->values[op->value].uses <= 1;
	}
}

static void release_inputs(struct allocator *a, struct rejit_insn *insn)
{
	unsigned int i;

	rejit_for_each_input(i, insn) {
		if (insn->op[i].last)
			ra_vacate(a, a->values[insn->op[i].value].reg);
		else if (ra_is_constant(a, insn->op[i].value))
			a->e.f->values[insn->op[i].value].uses--;
	}
}

static void assign_insn(struct allocator *a, struct rejit_insn *insn)
{
	struct fixed fixed = find_fixed(insn);
	u32 i, taken;

	a->locked = 0;
	resolve_constants(a, insn);
	if (fixed.inputs | fixed.outputs | insn->form->clobbers)
		place_fixed_inputs(a, insn, fixed);
	taken = assign_inputs(a, insn, fixed.outputs);
	taken = assign_outputs(a, insn, REJIT_EARLY, taken);
	release_inputs(a, insn);
	a->position++;
	assign_outputs(a, insn, REJIT_OUT, taken | insn->form->clobbers);

	/* A fixed input may have been in its place already, and live on. */
	rejit_for_each_output(i, insn)
		displace(a, insn->op[i].reg);
	rejit_for_each_output(i, insn) {
		ra_hold(a, insn->op[i].value, insn->op[i].reg);
		if (insn->op[i].last)
			ra_vacate(a, insn->op[i].reg);
	}
}

static void assign_block(struct allocator *a, struct ir_block *b)
{
	struct rejit_insn *insn, *ending = rejit_ending(b);

	a->e.block = b;
	ra_enter_block(a);
	rejit_for_each_insn(insn, b->label) {
		if (!rejit_work(a->e.c, 8))
			return;
		rejit_seek(&a->e, insn);
		a->position = insn->offset;
		if (insn == ending)
			ra_settle(a);
		if (insn->form == &rejit_copy_form &&
		    ra_original(a, insn->op[0].value) != insn->op[0].value)
			rejit_remove(insn);
		else
			assign_insn(a, insn);
	}
	ra_leave_block(a);
}

static bool prepare(struct allocator *a)
{
	struct ir_function *f = a->e.f;
	const struct rejit_abi *abi = &f->c->target->abi;
	u32 i;

	a->values = rejit_new(f->c, PASS, struct ra_value, f->nr_values);
	a->live_in = rejit_new(f->c, PASS, struct ra_live, f->nr_blocks);
	if (f->c->error)
		return false;
	a->all = rejit_allocatable(f->c);
	for (i = REJIT_FIRST_VIRTUAL; i < f->nr_values; i++)
		a->values[i] = (struct ra_value){
			.leader = i, .allowed = a->all,
			.hint = REJIT_NO_REG, .colour = REJIT_NO_REG, .reg = REJIT_NO_REG,
		};
	ra_find_live_ranges(a);
	a->usable = a->all & (~abi->preserved | f->used_registers);
	a->moves = rejit_new(f->c, PASS, struct ra_move, 2 * a->max_live + RA_MAX_REGISTERS);
	a->slot_ends = rejit_new(f->c, PASS, u32, min_t(u32, f->nr_values, REJIT_MAX_LOCALS / 4));
	return !f->c->error;
}

void rejit_pass_allocate(struct ir_function *f)
{
	struct allocator a = { .e = { .c = f->c, .f = f } };
	struct ir_block *b;

	if (!prepare(&a))
		return;
	ra_form_bundles(&a);
	ra_colour_bundles(&a);
	for (b = f->entry; b && !f->c->error; b = b->next)
		assign_block(&a, b);
}
