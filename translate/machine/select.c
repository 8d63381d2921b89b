// SPDX-License-Identifier: GPL-2.0
/*
 * The driver of instruction selection: values, phis and calls.
 *
 * It needs a swept and legalised graph. It leaves each block with machine
 * instructions in SSA form, dead ones among them, and no edge that goes from a
 * branch to a merge. The nodes are freed.
 */
#include "translate/machine/machine.h"

u32 rejit_cannot_select(struct rejit_emitter *e, const struct ir_node *n)
{
	rejit_bug(e->c, e->origin, "no instruction for operation %u of type %u", n->op, n->type);
	return REJIT_NO_REG;
}

static bool is_pair(const struct rejit_emitter *e, const struct ir_node *n)
{
	return n->type == IR_I64 && e->f->word == IR_I32;
}

static u32 use_leaf(struct rejit_emitter *e, struct ir_node *n)
{
	u32 id = rejit_new_value(e);
	struct rejit_value *value = &e->f->values[id];

	if (ir_is_const(n)) {
		value->kind = REJIT_CONSTANT;
		value->constant = n->imm;
		value->zero_extended = n->imm <= U32_MAX;
	} else {
		value->kind = REJIT_FRAME_ADDRESS;
		value->constant = e->f->areas[n->frame.area].top + n->frame.offset;
	}
	return id;
}

/* The value that holds @n, or its lower half. */
u32 rejit_use(struct rejit_emitter *e, struct ir_node *n)
{
	if (n->op == IR_UNUSED)
		return REJIT_NO_REG;
	if (ir_is_const(n) && n->type != e->f->word)
		n = ir_const(e->f, e->f->word, n->imm);
	if (!n->value && (ir_is_const(n) || n->op == IR_FRAME))
		n->value = use_leaf(e, n);
	return n->value ?: rejit_cannot_select(e, n);
}

u32 rejit_use_constant(struct rejit_emitter *e, u64 constant)
{
	return rejit_use(e, ir_const(e->f, e->f->word, constant));
}

/* On a 32-bit target: an i32 node for one half of the i64 @n. */
struct ir_node *rejit_half(struct rejit_emitter *e, struct ir_node *n, bool high)
{
	struct ir_node *half;

	if (ir_is_const(n))
		return ir_const(e->f, IR_I32, high ? n->imm >> 32 : n->imm);
	if (n->op == IR_PAIR)
		return n->arg[high];
	if (high && (ir_fits_u32(n) || n->op == IR_FRAME || n->op == IR_ZEXT))
		return ir_const(e->f, IR_I32, 0);
	if (n->op == IR_ZEXT)
		return n->arg[0];

	half = rejit_new(e->c, NODES, struct ir_node, 1);
	if (!half)
		return e->f->dummy;
	half->op = high ? IR_HIGH : IR_TRUNC;
	half->type = IR_I32;
	half->arg = half->own_args;
	half->arg[half->nr_args++] = n;
	half->bits = U32_MAX;
	half->max = U32_MAX;
	half->value = high ? n->value_high : rejit_use(e, n);
	return half;
}

u32 rejit_use_half(struct rejit_emitter *e, struct ir_node *n, bool high)
{
	return rejit_use(e, rejit_half(e, n, high));
}

/* Operands for one of the ABI's pseudo-instructions, with every register absent. */
static void clear_operands(const struct rejit_form *form, s64 *args)
{
	unsigned int i;

	for (i = 0; i < form->nr_operands; i++)
		args[i] = rejit_is_register(&form->operands[i]) ? REJIT_NO_REG : 0;
}

static void select_entry(struct rejit_emitter *e)
{
	const struct rejit_form *form = e->c->target->abi.entry;
	s64 args[REJIT_MAX_OPERANDS];
	struct ir_node *n;

	clear_operands(form, args);
	ir_for_each_node(n, e->block) {
		if (n->op != IR_PARAM || n->imm >= form->nr_operands)
			continue;
		if (args[n->imm] == REJIT_NO_REG)
			args[n->imm] = rejit_new_value(e);
		n->value = args[n->imm];
	}
	rejit_emit_form(e, form, args, form->nr_operands);
}

static u32 select_call(struct rejit_emitter *e, struct ir_node *n)
{
	const struct rejit_target *target = e->c->target;
	const struct rejit_form *form = target->abi.call;
	unsigned int first = rejit_find_role(form, REJIT_IN), last = form->nr_operands - 2;
	unsigned int in_registers = n->op == IR_CALL ? target->abi.nr_c_arguments : last - first;
	s64 args[REJIT_MAX_OPERANDS];
	unsigned int i;

	clear_operands(form, args);
	for (i = 0; i < n->nr_args; i++) {
		u32 word = rejit_use(e, n->arg[i]);

		if (i < in_registers)
			args[first + i] = word;
		else if (word != REJIT_NO_REG)
			target->ops->store(e, word, target->abi.call_area +
					   (i - in_registers) * target->word_size);
	}
	if (n->type != IR_VOID)
		args[0] = rejit_new_value(e);
	if (is_pair(e, n)) {
		n->value_high = rejit_new_value(e);
		args[1] = n->value_high;
	}
	if (n->op == IR_CALL) {
		args[last] = n->helper->address;
	} else {
		args[last + 1] = rejit_label_arg(n->subprog->label);
		e->f->callee_stack = max(e->f->callee_stack, n->subprog->stack);
	}
	rejit_emit_form(e, form, args, form->nr_operands);
	return args[0];
}

static void select_exit(struct rejit_emitter *e, struct ir_node *n)
{
	const struct rejit_abi *abi = &e->c->target->abi;
	const struct rejit_form *form = n->op == IR_RETURN ? abi->ret : abi->tail;
	s64 args[REJIT_MAX_OPERANDS];
	unsigned int i;

	clear_operands(form, args);
	for (i = 0; i < n->nr_args; i++)
		args[i] = rejit_use(e, n->arg[i]);
	if (n->op == IR_LOCAL_TAIL) {
		args[form->nr_operands - 1] = rejit_label_arg(n->subprog->label);
		e->f->subprog->stack = max(e->f->subprog->stack, n->subprog->stack);
	}
	rejit_emit_form(e, form, args, form->nr_operands);
}

/* Whether an i32 that is not selected yet is likely to come with its upper half clear. */
static bool will_be_extended(struct rejit_emitter *e, const struct ir_node *n)
{
	if (n->op == IR_TRUNC)
		return ir_fits_u32(n->arg[0]);
	return e->c->target->can.free_zext && n->op != IR_CALL && n->op != IR_LOCAL_CALL;
}

/* If this marks the value as zero-extended, connect_phis() will make that true. */
static u32 select_phi(struct rejit_emitter *e, struct ir_node *n)
{
	bool extended = n->type == IR_I32 && e->f->word == IR_I64;
	u32 i, value;

	if (n->nr_args == 1)
		return rejit_use(e, n->arg[0]);
	for (i = 0; i < n->nr_args && extended; i++) {
		if (n->arg[i]->block && e->block->preds[i]->index >= e->block->index)
			extended = will_be_extended(e, n->arg[i]);
		else
			extended = rejit_zero_extended(e, rejit_use(e, n->arg[i]));
	}
	value = rejit_new_value(e);
	e->f->values[value].zero_extended = extended;
	return value;
}

static u32 zero_extend(struct rejit_emitter *e, struct ir_node *n)
{
	struct ir_node zext = {
		.op = IR_ZEXT, .type = IR_I64, .block = e->block, .bits = n->bits, .max = n->max,
		.arg = &n, .nr_args = 1, .uses = 1,
	};
	u32 value = rejit_use(e, n);

	return rejit_zero_extended(e, value) ? value : e->c->target->ops->select(e, &zext);
}

static u32 select_node(struct rejit_emitter *e, struct ir_node *n)
{
	switch (n->op) {
	case IR_PARAM:
		return n->value;
	case IR_PHI:
		return select_phi(e, n);
	case IR_TABLE:
		return rejit_define_form(e, &rejit_table_form, REJIT_ARGS(n->imm));
	case IR_TRUNC:
	case IR_PAIR:
		return rejit_use(e, n->arg[0]);
	case IR_HIGH:
		return rejit_use_half(e, n->arg[0], true);
	case IR_ZEXT:
		if (is_pair(e, n) || rejit_zero_extended(e, rejit_use(e, n->arg[0])))
			return rejit_use(e, n->arg[0]);
		return e->c->target->ops->select(e, n);
	case IR_CALL:
	case IR_LOCAL_CALL:
		return select_call(e, n);
	case IR_RETURN:
	case IR_TAIL:
	case IR_LOCAL_TAIL:
		select_exit(e, n);
		fallthrough;
	case IR_JUMP:
	case IR_UNUSED:
		return REJIT_NO_REG;
	default:
		return e->c->target->ops->select(e, n);
	}
}

static void select_block(struct rejit_emitter *e)
{
	struct ir_node *n;

	if (e->block == e->f->entry)
		select_entry(e);
	ir_for_each_node(n, e->block) {
		if (!rejit_work(e->c, 4))
			return;
		e->origin = n->origin;
		n->value = select_node(e, n);
		if (n->type == IR_I64 && !is_pair(e, n) && ir_fits_u32(n))
			e->f->values[n->value].zero_extended = true;
	}
}

static void seek_end(struct rejit_emitter *e, struct ir_block *b)
{
	e->block = b;
	e->at = b->label;
}

static void connect_phis(struct rejit_emitter *e, struct ir_block *b)
{
	struct rejit_phi *phi;
	struct ir_node *n;
	u32 i;

	ir_for_each_phi(n, b) {
		bool extend = n->type == IR_I32 && rejit_zero_extended(e, n->value);

		phi = rejit_alloc(e->c, REJIT_POOL_FUNCTION, 1,
				  sizeof(*phi) + n->nr_args * sizeof(*phi->args));
		if (!rejit_work(e->c, n->nr_args))
			return;
		for (i = 0; i < n->nr_args; i++) {
			seek_end(e, b->preds[i]);
			phi->args[i] = extend ? zero_extend(e, n->arg[i]) : rejit_use(e, n->arg[i]);
		}
		phi->value = n->value;
		phi->next = b->phis;
		b->phis = phi;
	}
}

static void split_critical_edges(struct ir_function *f)
{
	u32 i, which, count = f->nr_blocks;

	for (i = 0; i < count && !f->c->error; i++) {
		struct ir_block *b = f->blocks[i];

		for (which = 0; b->nr_succs == 2 && which < 2; which++) {
			if (b->succ[which]->nr_preds > 1)
				ir_split_edge(f, b, which);
		}
	}
}

static bool prepare(struct ir_function *f)
{
	struct ir_block *b;

	ir_order(f);
	split_critical_edges(f);
	ir_order(f);
	if (f->c->error)
		return false;
	rejit_lay_out_frame(f);
	ir_for_each_block(b, f)
		b->label = rejit_new_label(f->c);
	f->nr_values = REJIT_FIRST_VIRTUAL;
	f->max_values = REJIT_FIRST_VIRTUAL + 8 + f->nr_nodes;
	f->values = rejit_new(f->c, FUNCTION, struct rejit_value, f->max_values);
	return !f->c->error;
}

void rejit_pass_select(struct ir_function *f)
{
	struct rejit_emitter e = { .c = f->c, .f = f, .origin = f->subprog->start };
	struct ir_block *b;

	if (!prepare(f))
		return;
	ir_for_each_block(b, f) {
		seek_end(&e, b);
		select_block(&e);
	}
	ir_for_each_block(b, f) {
		if (b->nr_preds > 1 && !f->c->error)
			connect_phis(&e, b);
	}
	rejit_release(f->c, REJIT_POOL_NODES);
}
