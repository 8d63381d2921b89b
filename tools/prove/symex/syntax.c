// SPDX-License-Identifier: GPL-2.0
/* The parser of the rows' semantics, by precedence climbing. */
#include <ctype.h>

#include "tools/prove/symex/syntax.h"

#define MAX_ROWS	512
#define MAX_NAME	16

/* @variables starts with the five predefined names, and each local is added when it is set. */
struct parser {
	const struct rejit_form *form;
	const char *text;
	struct semantics *out;
	struct variable {
		char name[MAX_NAME];
		enum opcode opcode;
		u32 value;
	} variables[5 + MAX_LOCALS];
	u32 nr_locals;
};

#define FUNCTION(name, nr_args)	{ #name, { OP_##name, nr_args } },
#define ACTION(name, nr_args)	{ #name, { OP_##name, nr_args, true } },

static const struct builtin {
	const char *name;
	struct operation operation;
} builtins[] = { FUNCTIONS(FUNCTION) ACTIONS(ACTION) { } };

/* With the precedence that they have in C. */
static const struct infix {
	const char *token;
	u32 precedence;
	enum opcode opcode;
} infixes[] = {
	{ "*", 8, OP_MUL },	{ "+", 7, OP_ADD },	{ "-", 7, OP_SUB },
	{ "<<", 6, OP_SHL },	{ ">>", 6, OP_SHR },	{ "<", 5, OP_LESS },
	{ "==", 4, OP_EQUAL },	{ "&", 3, OP_AND },	{ "^", 2, OP_XOR },
	{ "|", 1, OP_OR },	{ }
};

static void expression(struct parser *p, u32 precedence);

static void require(const struct parser *p, bool condition)
{
	if (!condition)
		give_up("the semantics of %s is malformed at \"%s\"", p->form->name, p->text);
}

static bool accept(struct parser *p, const char *token)
{
	p->text += strspn(p->text, " ");
	if (strncmp(p->text, token, strlen(token)))
		return false;
	p->text += strlen(token);
	return true;
}

static void emit(struct parser *p, struct operation operation)
{
	require(p, p->out->count < MAX_OPERATIONS);
	p->out->operations[p->out->count++] = operation;
}

static void read_name(struct parser *p, char name[MAX_NAME])
{
	int length = 0;

	require(p, sscanf(p->text, " %15[a-zA-Z]%n", name, &length) == 1);
	p->text += length;
}

static u32 read_operand(struct parser *p)
{
	u32 index = *p->text - '0';

	require(p, index < p->form->nr_operands);
	p->text++;
	return index;
}

/* Returns the first free entry if there is none of that name. */
static struct variable *find_variable(struct parser *p, const char *name)
{
	struct variable *variable = p->variables;

	while (*variable->name && strcmp(variable->name, name))
		require(p, ++variable < p->variables + ARRAY_SIZE(p->variables));
	return variable;
}

/* What follows the opening parenthesis. */
static void call(struct parser *p, const char *name, bool is_action)
{
	const struct builtin *builtin = builtins;

	while (builtin->name && strcmp(builtin->name, name))
		builtin++;
	require(p, builtin->name && builtin->operation.is_action == is_action);
	for (u32 i = 0; i < builtin->operation.nr_args; i++) {
		require(p, !i || accept(p, ","));
		expression(p, 0);
	}
	require(p, accept(p, ")"));
	emit(p, builtin->operation);
}

static void variable_or_call(struct parser *p)
{
	const struct variable *variable;
	char name[MAX_NAME];

	read_name(p, name);
	if (accept(p, "(")) {
		call(p, name, false);
		return;
	}
	variable = find_variable(p, name);
	require(p, *variable->name);
	emit(p, (struct operation){ variable->opcode, .value = variable->value });
}

static void primary(struct parser *p)
{
	if (accept(p, "-")) {
		primary(p);
		emit(p, (struct operation){ OP_NEG, 1 });
	} else if (accept(p, "~")) {
		primary(p);
		emit(p, (struct operation){ OP_NOT, 1 });
	} else if (accept(p, "%")) {
		emit(p, (struct operation){ OP_OPERAND, .value = read_operand(p) });
	} else if (accept(p, "#")) {
		emit(p, (struct operation){ OP_NUMBER, .value = read_operand(p) });
	} else if (accept(p, "(")) {
		expression(p, 0);
		require(p, accept(p, ")"));
	} else if (isdigit(*p->text)) {
		u64 value = strtoull(p->text, (char **)&p->text, 0);

		emit(p, (struct operation){ OP_CONSTANT, .value = value });
	} else {
		variable_or_call(p);
	}
}

static const struct infix *next_infix(struct parser *p, u32 above)
{
	for (const struct infix *infix = infixes; infix->token; infix++)
		if (infix->precedence > above && accept(p, infix->token))
			return infix;
	return NULL;
}

static void expression(struct parser *p, u32 precedence)
{
	const struct infix *infix;

	primary(p);
	while ((infix = next_infix(p, precedence))) {
		expression(p, infix->precedence);
		emit(p, (struct operation){ infix->opcode, 2 });
	}
	if (precedence || !accept(p, "?"))
		return;
	expression(p, 0);
	require(p, accept(p, ":"));
	expression(p, 0);
	emit(p, (struct operation){ OP_CHOICE, 3 });
}

static void assignment(struct parser *p, enum opcode setter, u32 destination)
{
	require(p, accept(p, "="));
	expression(p, 0);
	emit(p, (struct operation){ setter, 1, true, destination });
}

static void statement(struct parser *p)
{
	struct variable *variable;
	char name[MAX_NAME];
	u32 index;

	if (accept(p, "%")) {
		index = read_operand(p);
		require(p, rejit_is_output(&p->form->operands[index]));
		assignment(p, OP_SET_OPERAND, index);
		return;
	}
	read_name(p, name);
	if (accept(p, "(")) {
		call(p, name, true);
		return;
	}
	variable = find_variable(p, name);
	if (*variable->name) {
		require(p, variable->opcode == OP_REGISTER || variable->opcode == OP_LOCAL);
		assignment(p, variable->opcode == OP_LOCAL ? OP_SET_LOCAL : OP_SET_REGISTER,
			   variable->value);
		return;
	}
	assignment(p, OP_SET_LOCAL, p->nr_locals);
	*variable = (struct variable){ "", OP_LOCAL, p->nr_locals++ };
	strcpy(variable->name, name);
}

const struct semantics *semantics_of(const struct rejit_target *target,
				     const struct rejit_form *form)
{
	static struct semantics cache[MAX_ROWS];
	struct semantics *semantics = &cache[(form - target->forms) % MAX_ROWS];
	struct parser p;

	if (semantics->form == form)
		return semantics;
	if (!form->meaning)
		give_up("the row %s has no semantics", form->name);
	*semantics = (struct semantics){};
	p = (struct parser){ form, form->meaning, semantics, {
		{ "n", OP_WIDTH },
		{ "LT", OP_CONSTANT, REJIT_LT },
		{ "LTU", OP_CONSTANT, REJIT_LTU },
		{ "sp", OP_REGISTER, target->convention.sp },
		{ "lr", OP_REGISTER, target->convention.link },
	} };
	while (*p.text) {
		statement(&p);
		require(&p, !*p.text || accept(&p, ";"));
	}
	semantics->form = form;
	return semantics;
}
