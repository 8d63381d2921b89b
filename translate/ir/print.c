// SPDX-License-Identifier: GPL-2.0
/* The IR as text. */
#include "translate/ir/ir.h"

#define IR_NAME(name, properties) \
	[IR_##name] = #name,

static const char *const op_names[IR_NR_OPS] = { IR_OPS(IR_NAME) };

static const char *const cond_names[REJIT_NR_CONDS] = {
	[REJIT_EQ] = "eq", [REJIT_LTU] = "ltu", [REJIT_LEU] = "leu", [REJIT_LT] = "lt",
	[REJIT_NE] = "ne", [REJIT_GEU] = "geu", [REJIT_GTU] = "gtu", [REJIT_GE] = "ge",
	[REJIT_LE] = "le", [REJIT_GT] = "gt",
};

#define LINE_SIZE		160
#define append(line, ...)	rejit_append(line, LINE_SIZE, __VA_ARGS__)

static void append_op(char *line, enum ir_op op)
{
	const char *letter;

	for (letter = op_names[op]; *letter; letter++)
		append(line, "%c", *letter >= 'A' && *letter <= 'Z' ? *letter | ' ' : *letter);
}

static void append_value(char *line, struct ir_node *n)
{
	n = ir_resolve(n);
	if (n->op == IR_UNUSED)
		append(line, "_");
	else if (ir_is_const(n) && ir_signed(n) >= -4096 && ir_signed(n) <= 4096)
		append(line, "%lld", ir_signed(n));
	else if (ir_is_const(n))
		append(line, "0x%llx", n->imm);
	else if (n->op == IR_FRAME)
		append(line, "frame%u%+d", n->frame.area, n->frame.offset);
	else
		append(line, "v%u", n->id);
}

/* What stands between the operation and its arguments. */
static void append_detail(char *line, const struct ir_node *n)
{
	switch (n->op) {
	case IR_PARAM:
	case IR_TABLE:
	case IR_GET:
	case IR_SET:
		append(line, " #%llu", n->imm);
		break;
	case IR_SELECT:
	case IR_BRANCH:
		append(line, ".%s", cond_names[n->cond]);
		break;
	case IR_UPDATE:
	case IR_FETCH:
		append(line, ".");
		append_op(line, n->update);
		break;
	case IR_CALL:
		append(line, " %s", n->helper->name ?: "helper");
		break;
	case IR_LOCAL_CALL:
	case IR_LOCAL_TAIL:
		append(line, " @%u", n->subprog->start);
		break;
	default:
		break;
	}
	if (ir_has(n, IR_MEMORY) || n->op == IR_PACKET)
		append(line, ".%c%u", n->sign ? 's' : 'u', 8 * n->size);
}

static void print_node(struct ir_function *f, const struct ir_node *n)
{
	const struct ir_block *b = n->block;
	char line[LINE_SIZE] = "";
	u32 i;

	append(line, "  ");
	if (n->type != IR_VOID)
		append(line, "v%u:i%u = ", n->id, ir_width(n->type));
	append_op(line, n->op);
	append_detail(line, n);
	for (i = 0; i < n->nr_args; i++) {
		append(line, i ? ", " : " ");
		if (n->op == IR_PHI)
			append(line, "b%u:", b->preds[i]->index);
		append_value(line, n->arg[i]);
		if (!i && ir_has(n, IR_MEMORY) && n->imm)
			append(line, "%+lld", (s64)n->imm);
	}
	for (i = 0; ir_has(n, IR_ENDS) && i < b->nr_succs; i++)
		append(line, "%sb%u", i ? ", " : " -> ", b->succ[i]->index);
	f->c->options->print(f->c->options->data, n->origin, line);
}

static void print_label(struct ir_function *f, const struct ir_block *b)
{
	char line[LINE_SIZE] = "";

	append(line, "b%u: ; frequency %u", b->index, b->frequency);
	if (b->loop)
		append(line, ", in loop b%u", b->loop->index);
	f->c->options->print(f->c->options->data, REJIT_NO_INSN, line);
}

void ir_print(struct ir_function *f)
{
	char line[LINE_SIZE] = "";
	struct ir_block *b;
	struct ir_node *n;

	ir_order(f);
	append(line, "function @%u", f->subprog->start);
	f->c->options->print(f->c->options->data, REJIT_NO_INSN, line);
	for (b = f->entry; b && rejit_work(f->c, 1); b = b->next) {
		print_label(f, b);
		ir_for_each_node(n, b)
			if (n->op != IR_COPY && rejit_work(f->c, 1))
				print_node(f, n);
	}
}
