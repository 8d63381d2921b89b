// SPDX-License-Identifier: GPL-2.0
/* Making, linking and asking about machine instructions. */
#include "translate/machine/machine.h"

static const struct rejit_class any_register = { .name = "any", .mask = U32_MAX };
static const struct rejit_immediate any_number = { .name = "number", .max = U32_MAX };

static const struct rejit_operand_type tied_pair[] = {
	{ .role = REJIT_OUT, .class = &any_register },
	{ .role = REJIT_IN, .class = &any_register, .tie = REJIT_SAME },
};

static const struct rejit_operand_type two_numbers[] = {
	{ .role = REJIT_IMM, .kind = &any_number },
	{ .role = REJIT_IMM, .kind = &any_number },
};

static const struct rejit_operand_type numbered_output[] = {
	{ .role = REJIT_OUT, .class = &any_register },
	{ .role = REJIT_IMM, .kind = &any_number },
};

const struct rejit_form rejit_label_form = { .name = "LABEL", .traits = REJIT_EFFECT };

const struct rejit_form rejit_copy_form = {
	.name = "COPY", .operands = tied_pair, .nr_operands = 2,
};

const struct rejit_form rejit_move_form = {
	.name = "MOVE", .operands = two_numbers, .nr_operands = 2,
};

const struct rejit_form rejit_make_form = {
	.name = "MAKE", .operands = two_numbers, .nr_operands = 2,
};

/* This one stays until the image has an address. */
const struct rejit_form rejit_table_form = {
	.name = "TABLE", .operands = numbered_output, .nr_operands = 2,
};

static struct rejit_insn *new_insn(struct rejit_compiler *c, const struct rejit_form *form,
				   unsigned int nr_operands)
{
	struct rejit_insn *insn;

	insn = rejit_alloc(c, REJIT_POOL_PROGRAM, 1,
			   sizeof(*insn) + nr_operands * sizeof(*insn->op));
	if (!insn)
		return c->dummy_insn;
	insn->prev = insn;
	insn->next = insn;
	insn->form = form;
	insn->origin = REJIT_NO_INSN;
	return insn;
}

bool rejit_machine_init(struct rejit_compiler *c)
{
	c->dummy_insn = new_insn(c, &rejit_label_form, REJIT_MAX_OPERANDS);
	if (!c->dummy_insn)
		return false;
	c->dummy_insn->is_dummy = true;
	c->code = rejit_new_label(c);
	return !c->error;
}

/* A label that heads an empty list. */
struct rejit_insn *rejit_new_label(struct rejit_compiler *c)
{
	return new_insn(c, &rejit_label_form, 0);
}

/* Move the whole list that @head is in, @head first, to before @before. */
void rejit_splice(struct rejit_insn *before, struct rejit_insn *head)
{
	struct rejit_insn *tail = head->prev;

	if (head->is_dummy || before->is_dummy)
		return;
	head->prev = before->prev;
	head->prev->next = head;
	tail->next = before;
	before->prev = tail;
}

/* The instruction keeps its own links, so a walk may go on from it. */
void rejit_remove(struct rejit_insn *insn)
{
	insn->prev->next = insn->next;
	insn->next->prev = insn->prev;
}

u32 rejit_new_value(struct rejit_emitter *e)
{
	struct ir_function *f = e->f;
	struct rejit_value *values;

	if (f->nr_values == f->max_values) {
		values = rejit_new(e->c, FUNCTION, struct rejit_value, 2 * f->max_values);
		if (!values)
			return REJIT_NO_REG;
		memcpy(values, f->values, f->nr_values * sizeof(*values));
		f->values = values;
		f->max_values *= 2;
	}
	return f->nr_values++;
}

static union rejit_operand make_operand(const struct rejit_operand_type *type, s64 arg)
{
	union rejit_operand op = { .imm = 0 };

	if (rejit_is_register(type)) {
		op.value = arg;
		op.reg = rejit_is_virtual(arg) ? REJIT_NO_REG : arg;
	} else if (type->role == REJIT_LABEL) {
		op.label = (struct rejit_insn *)(unsigned long)arg;
	} else {
		op.imm = arg;
	}
	return op;
}

/* Tell the last instruction that sets the flags that they are wanted. */
static void note_flags_read(struct rejit_insn *reader)
{
	struct rejit_insn *insn = reader->prev;

	while (!rejit_is_label(insn) && !(insn->form->traits & REJIT_WRITES_FLAGS))
		insn = insn->prev;
	insn->feeds_flags = !rejit_is_label(insn);
}

struct rejit_insn *rejit_emit_form(struct rejit_emitter *e, const struct rejit_form *form,
				   const s64 *args, unsigned int nr_args)
{
	struct rejit_insn *insn;
	unsigned int i;

	if (!form->name || nr_args != form->nr_operands)
		rejit_bug(e->c, e->origin, "misuse of form %s", form->name ?: "(absent)");
	insn = new_insn(e->c, form, nr_args);
	if (e->c->error)
		return e->c->dummy_insn;

	for (i = 0; i < nr_args; i++) {
		insn->op[i] = make_operand(&form->operands[i], args[i]);
		if (rejit_is_output(&form->operands[i]) && rejit_is_virtual(args[i])) {
			e->f->values[args[i]].def = insn;
			e->f->values[args[i]].zero_extended = form->traits & REJIT_ZEROES_UPPER;
		}
	}
	insn->origin = e->origin;
	rejit_splice(e->at, insn);
	if (form->traits & REJIT_READS_FLAGS)
		note_flags_read(insn);
	return insn;
}

/* After allocation: emit a twin of @insn. */
void rejit_copy_insn(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	struct rejit_insn *copy = new_insn(e->c, insn->form, insn->form->nr_operands);

	if (copy->is_dummy)
		return;
	memcpy(copy, insn, sizeof(*insn) + insn->form->nr_operands * sizeof(*insn->op));
	copy->prev = copy;
	rejit_splice(e->at, copy);
}

u32 rejit_define_form(struct rejit_emitter *e, const struct rejit_form *form, const s64 *args,
		      unsigned int nr_args)
{
	s64 all[REJIT_MAX_OPERANDS];
	unsigned int i;

	all[0] = rejit_new_value(e);
	for (i = 0; i < nr_args; i++)
		all[i + 1] = args[i];
	rejit_emit_form(e, form, all, nr_args + 1);
	return all[0];
}

bool rejit_try_form(struct rejit_emitter *e, unsigned int id, const s64 *args,
		    unsigned int nr_args)
{
	const struct rejit_form *form = rejit_row(e, id);
	union rejit_operand op[REJIT_MAX_OPERANDS];
	unsigned int i;

	if (!rejit_available(e, id) || nr_args != form->nr_operands)
		return false;
	for (i = 0; i < nr_args; i++)
		op[i] = make_operand(&form->operands[i], args[i]);
	if (!rejit_operands_fit(form, op))
		return false;
	rejit_emit_form(e, form, args, nr_args);
	return !e->c->error;
}

/* Whether the row is available and its first immediate operand can be @imm. */
bool rejit_fits(const struct rejit_emitter *e, unsigned int id, s64 imm)
{
	const struct rejit_form *form = rejit_row(e, id);
	int index = rejit_find_role(form, REJIT_IMM);

	return rejit_available(e, id) && index >= 0 &&
	       rejit_immediate_fits(form->operands[index].kind, imm);
}

/* Whether the row's address operand reaches @address from anywhere in the arena. */
bool rejit_reaches(const struct rejit_emitter *e, unsigned int id, u64 address)
{
	const struct rejit_options *options = e->c->options;
	const struct rejit_form *form = rejit_row(e, id);
	u64 first = options->arena_start, last = first + round_up(options->arena_size, 8);
	const struct rejit_immediate *kind;

	if (!rejit_available(e, id) || !options->arena_size)
		return false;
	kind = form->operands[rejit_find_role(form, REJIT_ADDRESS)].kind;
	return rejit_immediate_fits(kind, address - rejit_pc(kind, first)) &&
	       rejit_immediate_fits(kind, address - rejit_pc(kind, last));
}

/* After allocation: the registers that @insn writes, or those that it reads, and %REJIT_FLAGS. */
u64 rejit_registers(const struct rejit_insn *insn, bool written)
{
	bool flags = insn->form->traits & (written ? REJIT_WRITES_FLAGS : REJIT_READS_FLAGS);
	u64 set = written ? insn->form->clobbers : 0;
	unsigned int i;

	for (i = 0; i < insn->form->nr_operands; i++) {
		const struct rejit_operand_type *type = &insn->form->operands[i];

		if (rejit_is_register(type) && rejit_is_output(type) == written)
			set |= BIT_ULL(insn->op[i].reg);
	}
	return (set & ~BIT_ULL(REJIT_NO_REG)) | (flags ? REJIT_FLAGS : 0);
}

bool rejit_flags_live_after(const struct rejit_insn *insn)
{
	for (insn = insn->next; !rejit_is_label(insn); insn = insn->next) {
		if (insn->form->traits & (REJIT_READS_FLAGS | REJIT_WRITES_FLAGS))
			return insn->form->traits & REJIT_READS_FLAGS;
	}
	return false;
}

/*
 * Whether two successive loads or stores, each with the operands data, base and
 * offset, could be one of two registers. If so, they are put in address order.
 */
bool rejit_match_pair(struct rejit_insn **low, struct rejit_insn **high, unsigned int size)
{
	struct rejit_insn *first = *low, *second = *high;

	if (first->form != second->form || first->op[1].reg != second->op[1].reg ||
	    rejit_registers(first, true) & BIT_ULL(first->op[1].reg))
		return false;
	if (first->op[2].imm > second->op[2].imm)
		swap(*low, *high);
	return (*high)->op[2].imm - (*low)->op[2].imm == size;
}

/* Where to add to the end of a block: before its branch, and what sets the flags for that. */
struct rejit_insn *rejit_ending(const struct ir_block *b)
{
	struct rejit_insn *insn = b->label;
	bool flags_live = false;

	if (b->nr_succs != 2)
		return insn;
	do {
		insn = insn->prev;
		flags_live = rejit_flags_live_before(insn, flags_live);
	} while (flags_live && insn->prev != b->label);
	return insn;
}

/* The label operand, or NULL. */
struct rejit_insn *rejit_label_of(const struct rejit_insn *insn)
{
	int index = rejit_find_role(insn->form, REJIT_LABEL);

	return index < 0 ? NULL : insn->op[index].label;
}

/* Make a conditional branch go to @label when it would not have been taken. */
void rejit_invert_branch(struct rejit_insn *insn, struct rejit_insn *label)
{
	union rejit_operand *cond = &insn->op[rejit_find_role(insn->form, REJIT_COND)];

	cond->imm = rejit_invert(cond->imm);
	insn->op[rejit_find_role(insn->form, REJIT_LABEL)].label = label;
}

/* The first immediate operand, which the form must have. */
s64 rejit_immediate_of(const struct rejit_insn *insn)
{
	return insn->op[rejit_find_role(insn->form, REJIT_IMM)].imm;
}
