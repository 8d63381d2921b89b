// SPDX-License-Identifier: GPL-2.0
/* The interpreter of the rows' meanings. Documentation/tables.rst describes their language. */
#include <ctype.h>

#include "tools/prove/run/run.h"

#define MAX_LOCALS	4
#define MAX_ARGS	3

/* An instruction being performed. @width is that of its first register that is not EARLY. */
struct cursor {
	struct state *s;
	const struct decoded *insn;
	const char *text;
	u32 width;
	struct wide operands[REJIT_MAX_FIELDS];
	struct {
		const char *name;
		struct wide value;
	} locals[MAX_LOCALS];
	struct effect effect;
};

static struct wide expression(struct cursor *c, u32 level);

static noreturn void reject(const struct cursor *c)
{
	give_up("the meaning of %s is malformed at \"%s\"", c->insn->form->name, c->text);
}

static bool accept(struct cursor *c, const char *token)
{
	c->text += strspn(c->text, " ");
	if (strncmp(c->text, token, strlen(token)))
		return false;
	c->text += strlen(token);
	return true;
}

static void expect(struct cursor *c, const char *token)
{
	if (!accept(c, token))
		reject(c);
}

static size_t name_length(const char *text)
{
	return strspn(text, "abcdefghijklmnopqrstuvwxyzLTU");
}

static bool is_named(const char *text, const char *name)
{
	return name_length(text) == name_length(name) && !strncmp(text, name, name_length(name));
}

static u64 number_in(const struct cursor *c, struct wide value)
{
	if (!wide_is_const(value))
		reject(c);
	return wide_value(value);
}

static struct term *holds(struct cursor *c, enum rejit_cond cond)
{
	struct term *flag = c->s->flags[cond / 2];

	if (!flag)
		fault(c->s, constant(1), "reads a flag that no row defines")->kind = FAULT_UNSUPPORTED;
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
	if (type < 2)
		return (type ? wide_lshr : wide_shl)(value, count);
	return (type == 2 ? wide_ashr : wide_ror)(value, count, c->width);
}

/* Returns false if there is no such function. */
static bool call_function(struct cursor *c, const char *name, const struct wide *x, struct wide *y)
{
	struct state *s = c->s;

	if (is_named(name, "load"))
		*y = load(s, x[0], number_in(c, x[1]));
	else if (is_named(name, "claim"))
		*y = atomic_read(s, x[0], number_in(c, x[1]));
	else if (is_named(name, "zext"))
		*y = wide_zext(x[0], number_in(c, x[1]));
	else if (is_named(name, "sext"))
		*y = wide_sext(x[0], number_in(c, x[1]));
	else if (is_named(name, "extend"))
		*y = (number_in(c, x[2]) ? wide_sext : wide_zext)(x[0], number_in(c, x[1]));
	else if (is_named(name, "bswap"))
		*y = wide_bswap(x[0], number_in(c, x[1]));
	else if (is_named(name, "asr"))
		*y = wide_ashr(x[0], x[1], c->width);
	else if (is_named(name, "ror"))
		*y = wide_ror(x[0], x[1], c->width);
	else if (is_named(name, "shift"))
		*y = shift(c, x[0], number_in(c, x[1]), x[2]);
	else if (is_named(name, "lowest"))
		*y = wide_const(__ffs64(number_in(c, x[0])));
	else if (is_named(name, "count"))
		*y = wide_const(hweight64(number_in(c, x[0])));
	else if (is_named(name, "field"))
		*y = wide_lshr(wide_and(x[0], x[1]), wide_const(__ffs64(number_in(c, x[1]))));
	else if (is_named(name, "insert"))
		*y = wide_or(wide_and(x[0], wide_const(~number_in(c, x[2]))), wide_and(x[1], x[2]));
	else if (is_named(name, "umulh"))
		*y = wide_umulh(x[0], x[1]);
	else if (is_named(name, "udiv"))
		*y = wide_udiv(x[0], x[1], c->width);
	else if (is_named(name, "sdiv"))
		*y = wide_sdiv(x[0], x[1], c->width);
	else if (is_named(name, "test"))
		*y = widen(wide_test(number_in(c, x[0]), x[1], x[2], c->width));
	else if (is_named(name, "holds"))
		*y = widen(holds(c, number_in(c, x[0])));
	else if (is_named(name, "carry"))
		*y = widen(holds(c, REJIT_GEU));
	else if (is_named(name, "percpu"))
		*y = named_word(s, IN_ALIGNED, NAME_PERCPU, 0);
	else if (is_named(name, "task"))
		*y = named_word(s, IN_WORD, NAME_TASK, 0);
	else if (is_named(name, "seal"))
		*y = (struct wide){ constant(0),
				    term_input(IN_WORD, constant(NAME_SEAL), x->lo, x->hi) };
	else
		return false;
	return true;
}

static bool change_flags(struct cursor *c, const char *name, const struct wide *x)
{
	if (is_named(name, "compare")) {
		for (enum rejit_cond cond = REJIT_EQ; cond < REJIT_NR_CONDS; cond += 2)
			c->s->flags[cond / 2] = wide_test(cond, x[0], x[1], c->width);
	} else if (is_named(name, "order")) {
		set_flags(c, x[1].lo, x[0].lo, x[0].lo);
	} else if (is_named(name, "sum")) {
		set_flags_of_sum(c, x[0], x[1], x[2]);
	} else if (is_named(name, "equal")) {
		set_flags(c, wide_test(REJIT_EQ, x[0], x[1], c->width), NULL, NULL);
	} else if (is_named(name, "nzcv")) {
		u32 bits = number_in(c, x[0]);

		set_flags(c, constant(bits >> 2 & 1), constant(~bits >> 1 & 1),
			  constant((bits >> 3 ^ bits) & 1));
	} else if (is_named(name, "spoil")) {
		set_flags(c, NULL, NULL, NULL);
	} else {
		return false;
	}
	return true;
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
		fault(c->s, constant(1), "executes something other than a branch")->kind = FAULT_UNSUPPORTED;
}

static void act(struct cursor *c, const char *name, const struct wide *x)
{
	const struct rejit_target *target = target_of(c->s);
	struct state *s = c->s;

	if (is_named(name, "store")) {
		store(s, x[0], number_in(c, x[1]), x[2]);
	} else if (is_named(name, "commit")) {
		atomic_write(s, x[0], number_in(c, x[1]), x[2]);
	} else if (is_named(name, "bump")) {
		atomic_bump(s, x[0], number_in(c, x[1]), x[2]);
	} else if (is_named(name, "save") || is_named(name, "restore")) {
		transfer(c, x[0], number_in(c, x[1]) & U16_MAX, is_named(name, "restore"));
	} else if (is_named(name, "when")) {
		c->effect.skips = state_split(s, term_not(x->lo));
	} else if (is_named(name, "trap")) {
		fault(s, x->lo, "may trap");
	} else if (is_named(name, "jump")) {
		go(c, *x);
	} else if (is_named(name, "call")) {
		go(c, *x);
		c->effect.links = true;
		s->regs[target->convention.link] =
			wide_const((c->insn->address + c->insn->form->format->size) |
				   target->entry_bias);
	} else if (is_named(name, "execute")) {
		execute(c, number_in(c, *x));
	} else if (!change_flags(c, name, x)) {
		reject(c);
	}
}

/* The register that a name stands for, or -1. */
static int register_named(const struct cursor *c, const char *name)
{
	const struct rejit_convention *convention = &target_of(c->s)->convention;

	return is_named(name, "sp") ? convention->sp : is_named(name, "lr") ? convention->link : -1;
}

static u32 local_named(const struct cursor *c, const char *name)
{
	for (u32 i = 0; i < MAX_LOCALS; i++)
		if (!c->locals[i].name || is_named(name, c->locals[i].name))
			return i;
	reject(c);
}

static struct wide name_or_call(struct cursor *c)
{
	struct wide args[MAX_ARGS] = {}, value = wide_const(0);
	const char *name = c->text;

	c->text += name_length(name);
	if (accept(c, "(")) {
		for (u32 i = 0; !accept(c, ")"); i++, accept(c, ",")) {
			if (i == MAX_ARGS)
				reject(c);
			args[i] = expression(c, 0);
		}
		if (!call_function(c, name, args, &value))
			act(c, name, args);
		return value;
	}
	if (is_named(name, "n"))
		return wide_const(c->width);
	if (is_named(name, "LT") || is_named(name, "LTU"))
		return wide_const(is_named(name, "LT") ? REJIT_LT : REJIT_LTU);
	if (register_named(c, name) >= 0)
		return c->s->regs[register_named(c, name)];
	if (!c->locals[local_named(c, name)].name)
		reject(c);
	return c->locals[local_named(c, name)].value;
}

static u32 operand_index(struct cursor *c)
{
	u32 index = *c->text++ - '0';

	if (index >= c->insn->form->nr_operands)
		reject(c);
	return index;
}

static struct wide primary(struct cursor *c)
{
	struct wide value;

	if (accept(c, "-"))
		return wide_sub(wide_const(0), primary(c));
	if (accept(c, "~"))
		return wide_xor(wide_const(U64_MAX), primary(c));
	if (accept(c, "%"))
		return c->operands[operand_index(c)];
	if (accept(c, "#"))
		return wide_const(c->insn->operands[operand_index(c)]);
	if (isdigit(*c->text))
		return wide_const(strtoull(c->text, (char **)&c->text, 0));
	if (!accept(c, "("))
		return name_or_call(c);
	value = expression(c, 0);
	expect(c, ")");
	return value;
}

static struct wide equals(struct wide a, struct wide b)
{
	return widen(wide_eq(a, b));
}

static struct wide is_below(struct wide a, struct wide b)
{
	return widen(wide_test(REJIT_LTU, a, b, 64));
}

/* With the precedence that they have in C. */
static const struct operator {
	const char *token;
	u32 level;
	struct wide (*apply)(struct wide a, struct wide b);
} operators[] = {
	{ "*", 8, wide_mul },	{ "+", 7, wide_add },	{ "-", 7, wide_sub },
	{ "<<", 6, wide_shl },	{ ">>", 6, wide_lshr },	{ "<", 5, is_below },
	{ "==", 4, equals },	{ "&", 3, wide_and },	{ "^", 2, wide_xor },
	{ "|", 1, wide_or },
};

static const struct operator *next_operator(struct cursor *c, u32 above)
{
	for (const struct operator *op = operators; op < operators + ARRAY_SIZE(operators); op++)
		if (op->level > above && accept(c, op->token))
			return op;
	return NULL;
}

static struct wide expression(struct cursor *c, u32 level)
{
	struct wide value = primary(c), then;
	const struct operator *op;

	while ((op = next_operator(c, level)))
		value = op->apply(value, expression(c, op->level));
	if (level || !accept(c, "?"))
		return value;
	then = expression(c, 0);
	expect(c, ":");
	return wide_choice(value.lo, then, expression(c, 0));
}

static void set_operand(struct cursor *c, u32 index, struct wide value)
{
	const struct rejit_form *form = c->insn->form;
	u32 reg = c->insn->operands[index];

	if (!rejit_is_output(&form->operands[index]))
		reject(c);
	if (form->traits & REJIT_KEEPS_UPPER)
		value.hi = c->s->regs[reg].hi;
	else if (form->operands[index].class->narrow)
		value.hi = constant(0);
	set_register(c, reg, value);
}

static void statement(struct cursor *c)
{
	const char *name;
	struct wide value;
	u32 index;

	if (accept(c, "%")) {
		index = operand_index(c);
		expect(c, "=");
		set_operand(c, index, expression(c, 0));
		return;
	}
	name = c->text;
	if (name[name_length(name)] == '(') {
		name_or_call(c);
		return;
	}
	c->text += name_length(name);
	expect(c, "=");
	value = expression(c, 0);
	if (register_named(c, name) >= 0) {
		set_register(c, register_named(c, name), value);
	} else {
		index = local_named(c, name);
		c->locals[index].name = name;
		c->locals[index].value = value;
	}
}

struct effect perform(struct state *s, const struct decoded *insn)
{
	const struct rejit_form *form = insn->form;
	struct cursor c = { s, insn, form->meaning, 8 * word_size(s) };

	if (!c.text)
		give_up("the row %s has no meaning", form->name);
	for (u32 i = form->nr_operands; i--;) {
		const struct rejit_operand_type *type = &form->operands[i];

		c.operands[i] = wide_const(insn->operands[i]);
		if (type->role == REJIT_IN || type->role == REJIT_OUT)
			c.width = type->class->narrow ? 32 : 64;
		if (type->role == REJIT_IN)
			c.operands[i] = read_register(s, insn->operands[i], c.width);
	}
	while (*c.text && s->path) {
		statement(&c);
		if (*c.text)
			expect(&c, ";");
	}
	return c.effect;
}
