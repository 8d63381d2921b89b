// SPDX-License-Identifier: GPL-2.0
/* What an instruction does: the interpreter of its row's semantics. */
#include "tools/prove/symex/syntax.h"

/* An instruction being performed. @width is that of its first register that is not EARLY. */
struct cursor {
	struct state *s;
	const struct decoded *insn;
	u32 width;
	struct wide operands[REJIT_MAX_FIELDS];
	struct wide locals[MAX_LOCALS];
	struct effect effect;
};

static u64 number_in(const struct cursor *c, struct wide value)
{
	if (!wide_is_const(value))
		give_up("the semantics of %s needs a constant", c->insn->form->name);
	return wide_value(value);
}

static struct term *holds(struct cursor *c, enum rejit_cond cond)
{
	struct term *flag = c->s->flags[cond / 2];

	if (!flag)
		unsupported(c->s, "reads a flag that no row defines");
	return term_xor(flag ?: constant(0), constant(cond & 1));
}

static void set_flags(struct cursor *c, struct term *equal, struct term *below, struct term *less)
{
	struct term **flags = c->s->flags;

	flags[REJIT_EQ / 2] = equal;
	flags[REJIT_LTU / 2] = below;
	flags[REJIT_LEU / 2] = below ? term_or(below, equal) : NULL;
	flags[REJIT_LT / 2] = less;
	flags[REJIT_LE / 2] = less ? term_or(less, equal) : NULL;
}

static struct term *top_bit(const struct cursor *c, struct wide value)
{
	return term_rotate(c->width == 32 ? value.lo : value.hi, 1, 1);
}

static void set_flags_of_sum(struct cursor *c, struct wide a, struct wide b, struct wide carry)
{
	struct wide sum = wide_add(wide_add(wide_zext(a, c->width), wide_zext(b, c->width)), carry);
	struct term *overflow = top_bit(c, wide_and(wide_xor(sum, a), wide_xor(sum, b)));

	carry.lo = c->width == 32 ? term_bound(sum.hi, 1, 0, 1) :
		   term_choice(carry.lo, wide_test(REJIT_LEU, sum, a, 64),
			       wide_test(REJIT_LTU, sum, a, 64));
	set_flags(c, wide_test(REJIT_EQ, sum, wide_const(0), c->width), term_not(carry.lo),
		  term_xor(top_bit(c, sum), overflow));
}

static void go(struct cursor *c, struct wide target)
{
	c->effect.jumps = true;
	c->effect.target = as_word(c->s, target);
}

static void set_register(struct cursor *c, u32 reg, struct wide value)
{
	const struct rejit_convention *convention = &target_of(c->s)->convention;

	if (reg == convention->pc)
		go(c, value);
	else if (reg != convention->zero)
		c->s->regs[reg] = as_word(c->s, value);
}

static void transfer(struct cursor *c, struct wide address, u64 list, bool loads)
{
	for (u32 size = word_size(c->s); list; list &= list - 1, address = plus(address, size)) {
		if (loads)
			set_register(c, __ffs64(list), load(c->s, address, size));
		else
			store(c->s, address, size, c->s->regs[__ffs64(list)]);
	}
}

static struct wide shift(const struct cursor *c, struct wide value, u32 type, struct wide count)
{
	enum { LSL, LSR, ASR, ROR };

	if (type == LSL || type == LSR)
		return (type == LSL ? wide_shl : wide_lshr)(value, count);
	return (type == ASR ? wide_ashr : wide_ror)(value, count, c->width);
}

static struct wide value_of(struct cursor *c, const struct operation *op, const struct wide *x)
{
	static struct wide (*const binary[])(struct wide a, struct wide b) = {
		[OP_MUL] = wide_mul, [OP_ADD] = wide_add,  [OP_SUB] = wide_sub,
		[OP_SHL] = wide_shl, [OP_SHR] = wide_lshr, [OP_AND] = wide_and,
		[OP_XOR] = wide_xor, [OP_OR]  = wide_or,   [OP_umulh] = wide_umulh,
	};

	switch (op->opcode) {
	case OP_CONSTANT:
		return wide_const(op->value);
	case OP_OPERAND:
		return c->operands[op->value];
	case OP_NUMBER:
		return wide_const(c->insn->operands[op->value]);
	case OP_REGISTER:
		return c->s->regs[op->value];
	case OP_LOCAL:
		return c->locals[op->value];
	case OP_WIDTH:
		return wide_const(c->width);
	case OP_NEG:
		return wide_sub(wide_const(0), x[0]);
	case OP_NOT:
		return wide_xor(wide_const(U64_MAX), x[0]);
	case OP_LESS:
		return widen(wide_test(REJIT_LTU, x[0], x[1], 64));
	case OP_EQUAL:
		return widen(wide_eq(x[0], x[1]));
	case OP_CHOICE:
		return wide_choice(path_value(c->s->path, x[0].lo), x[1], x[2]);
	case OP_zext:
		return wide_zext(x[0], number_in(c, x[1]));
	case OP_sext:
		return wide_sext(x[0], number_in(c, x[1]));
	case OP_extend:
		return (number_in(c, x[2]) ? wide_sext : wide_zext)(x[0], number_in(c, x[1]));
	case OP_bswap:
		return wide_bswap(x[0], number_in(c, x[1]));
	case OP_asr:
		return wide_ashr(x[0], x[1], c->width);
	case OP_ror:
		return wide_ror(x[0], x[1], c->width);
	case OP_shift:
		return shift(c, x[0], number_in(c, x[1]), x[2]);
	case OP_udiv:
		return wide_udiv(x[0], x[1], c->width);
	case OP_sdiv:
		return wide_sdiv(x[0], x[1], c->width);
	case OP_field:
		return wide_lshr(wide_and(x[0], x[1]), wide_const(__ffs64(number_in(c, x[1]))));
	case OP_insert:
		return wide_or(wide_and(x[0], wide_const(~number_in(c, x[2]))),
			       wide_and(x[1], x[2]));
	case OP_lowest:
		return wide_const(__ffs64(number_in(c, x[0])));
	case OP_count:
		return wide_const(hweight64(number_in(c, x[0])));
	case OP_test:
		return widen(wide_test(number_in(c, x[0]), x[1], x[2], c->width));
	case OP_holds:
		return widen(holds(c, number_in(c, x[0])));
	case OP_carry:
		return widen(holds(c, REJIT_GEU));
	case OP_load:
		return load(c->s, x[0], number_in(c, x[1]));
	case OP_claim:
		return atomic_read(c->s, x[0], number_in(c, x[1]));
	case OP_percpu:
		return symbol_word(c->s, IN_ALIGNED, SYM_PERCPU, 0);
	case OP_task:
		return symbol_word(c->s, IN_WORD, SYM_TASK, 0);
	case OP_seal:
		return (struct wide){ constant(0),
				      term_input(IN_WORD, constant(SYM_SEAL), x->lo, x->hi) };
	default:
		return binary[op->opcode](x[0], x[1]);
	}
}

static void set_nzcv(struct cursor *c, u32 bits)
{
	bool negative = bits & 8, zero = bits & 4, carry = bits & 2, overflow = bits & 1;

	set_flags(c, constant(zero), constant(!carry), constant(negative != overflow));
}

/* s390x's EXECUTE. Only a branch to a register is wanted there. */
static void execute(struct cursor *c, u64 address)
{
	const struct claim *claim = c->s->side->claim;
	struct decoded other = decode(claim, address - claim->image->address);

	if (other.form && !strcmp(other.form->meaning, "jump(%0)") &&
	    rejit_is_register(other.form->operands))
		c->effect = perform(c->s, &other);
	else
		unsupported(c->s, "executes what is not a branch");
}

static void set_operand(struct cursor *c, u32 index, struct wide value)
{
	const struct rejit_form *form = c->insn->form;
	u32 reg = c->insn->operands[index];

	if (form->traits & REJIT_KEEPS_UPPER)
		value.hi = c->s->regs[reg].hi;
	else if (form->operands[index].class->narrow)
		value.hi = constant(0);
	set_register(c, reg, value);
}

static void call(struct cursor *c, struct wide function)
{
	const struct rejit_target *target = target_of(c->s);
	u64 next = c->insn->address + c->insn->form->format->size;

	go(c, function);
	c->effect.links = true;
	c->s->regs[target->convention.link] = wide_const(next | target->entry_bias);
}

static void act(struct cursor *c, const struct operation *op, const struct wide *x)
{
	switch (op->opcode) {
	case OP_SET_OPERAND:
		set_operand(c, op->value, x[0]);
		break;
	case OP_SET_REGISTER:
		set_register(c, op->value, x[0]);
		break;
	case OP_SET_LOCAL:
		c->locals[op->value] = x[0];
		break;
	case OP_compare:
		for (enum rejit_cond cond = REJIT_EQ; cond < REJIT_NR_CONDS; cond += 2)
			c->s->flags[cond / 2] = wide_test(cond, x[0], x[1], c->width);
		break;
	case OP_sum:
		set_flags_of_sum(c, x[0], x[1], x[2]);
		break;
	case OP_equal:
		set_flags(c, wide_test(REJIT_EQ, x[0], x[1], c->width), NULL, NULL);
		break;
	case OP_order:
		set_flags(c, x[1].lo, x[0].lo, x[0].lo);
		break;
	case OP_nzcv:
		set_nzcv(c, number_in(c, x[0]));
		break;
	case OP_spoil:
		set_flags(c, NULL, NULL, NULL);
		break;
	case OP_store:
		store(c->s, x[0], number_in(c, x[1]), x[2]);
		break;
	case OP_save:
	case OP_restore:
		transfer(c, x[0], number_in(c, x[1]) & U16_MAX, op->opcode == OP_restore);
		break;
	case OP_commit:
		atomic_write(c->s, x[0], number_in(c, x[1]), x[2]);
		break;
	case OP_bump:
		atomic_bump(c->s, x[0], number_in(c, x[1]), x[2]);
		break;
	case OP_jump:
		go(c, x[0]);
		break;
	case OP_call:
		call(c, x[0]);
		break;
	case OP_execute:
		execute(c, number_in(c, x[0]));
		break;
	case OP_when:
		c->effect.skips = state_fork(c->s, term_not(x[0].lo));
		break;
	case OP_trap:
		fault(c->s, x[0].lo, "may trap");
		break;
	default:
		give_up("a fault of the prover's own: action %d", op->opcode);
	}
}

struct effect perform(struct state *s, const struct decoded *insn)
{
	const struct rejit_form *form = insn->form;
	const struct semantics *semantics = semantics_of(target_of(s), form);
	struct wide stack[MAX_OPERATIONS], *top = stack;
	struct cursor c = { s, insn, 8 * word_size(s) };

	for (u32 i = form->nr_operands; i--;) {
		const struct rejit_operand_type *type = &form->operands[i];

		c.operands[i] = wide_const(insn->operands[i]);
		if (type->role == REJIT_IN || type->role == REJIT_OUT)
			c.width = type->class->narrow ? 32 : 64;
		if (type->role == REJIT_IN)
			c.operands[i] = read_register(s, insn->operands[i], c.width);
	}
	for (u32 i = 0; i < semantics->count && s->path; i++) {
		const struct operation *op = &semantics->operations[i];

		top -= op->nr_args;
		if (op->is_action)
			act(&c, op, top);
		else
			*top = value_of(&c, op, top);
		top += !op->is_action;
	}
	return c.effect;
}
