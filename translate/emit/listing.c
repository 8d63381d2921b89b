// SPDX-License-Identifier: GPL-2.0
/* Machine instructions as text, in the syntax of the GNU assembler where they have one. */
#include "translate/emit/emit.h"

#define LINE_SIZE	192
#define append(t, ...)	rejit_append(t, LINE_SIZE, __VA_ARGS__)

static void append_register(char *t, const struct rejit_class *class,
			    const union rejit_operand *op)
{
	if (op->reg == REJIT_NO_REG)
		append(t, "v%u", op->value);
	else if (class->registers)
		append(t, "%s", class->registers[op->reg].name);
	else
		append(t, "%u", op->reg);
}

static void append_immediate(char *t, const struct rejit_immediate *kind, s64 value)
{
	if (kind->print)
		kind->print(t + strlen(t), LINE_SIZE - strlen(t), value);
	else
		append(t, "%lld", (long long)value);
}

/* Until layout, when there is a @base, a label's offset is just a number to know it by. */
static void append_operand(char *t, const struct rejit_insn *insn, unsigned int index,
			   const u64 *base)
{
	const struct rejit_operand_type *type = &insn->form->operands[index];
	const union rejit_operand *op = &insn->op[index];

	if (rejit_is_register(type))
		append_register(t, type->class, op);
	else if (type->role == REJIT_LABEL && base)
		append(t, ".%+d", (s32)op->label->offset - (s32)insn->offset);
	else if (type->role == REJIT_LABEL)
		append(t, op->label ? "L%u" : "-", op->label ? (u32)op->label->offset : 0);
	else if (type->role == REJIT_ADDRESS && base)
		append(t, ".%+lld", (long long)(op->imm - *base - insn->offset));
	else if (type->role == REJIT_ADDRESS)
		append(t, "%#llx", (unsigned long long)op->imm);
	else
		append_immediate(t, type->kind, op->imm);
}

static void append_insn(char *t, const struct rejit_insn *insn, const u64 *base)
{
	const struct rejit_form *form = insn->form;
	const char *s;
	unsigned int i;

	for (s = form->syntax ?: form->name; *s; s++) {
		if (s[0] == '%' && s[1] >= '0' && s[1] <= '9')
			append_operand(t, insn, *++s - '0', base);
		else
			append(t, "%c", *s);
	}
	for (i = 0; i < form->nr_operands && !form->syntax; i++) {
		if (rejit_is_register(&form->operands[i]) && insn->op[i].value == REJIT_NO_REG)
			continue;
		append(t, rejit_is_output(&form->operands[i]) ? " =" : " ");
		append_operand(t, insn, i, base);
	}
}

void rejit_format_insn(const struct rejit_insn *insn, u64 base, char *text, size_t size)
{
	char t[LINE_SIZE] = "";

	append_insn(t, insn, &base);
	snprintf(text, size, "%s", t);
}

static void flush(struct rejit_compiler *c, char *t, u32 origin)
{
	c->options->print(c->options->data, origin, t);
	*t = '\0';
	rejit_yield();
}

/* Say what the virtual registers are, since the syntax shows only their places. */
static void append_values(char *t, struct ir_function *f, const struct rejit_insn *insn)
{
	unsigned int i;

	for (i = 0; i < insn->form->nr_operands; i++) {
		const struct rejit_value *value;

		if (!rejit_is_register(&insn->form->operands[i]) ||
		    !rejit_is_virtual(insn->op[i].value))
			continue;
		value = &f->values[insn->op[i].value];
		if (value->kind != REJIT_COMPUTED)
			append(t, "  ; v%u is %s%#llx", insn->op[i].value,
			       value->kind == REJIT_FRAME_ADDRESS ? "sp + " : "",
			       (unsigned long long)value->constant);
		else if (insn->op[i].reg != REJIT_NO_REG)
			append(t, "  ; v%u", insn->op[i].value);
	}
}

static void print_block(struct ir_function *f, struct ir_block *b, char *t)
{
	struct rejit_insn *insn;
	struct rejit_phi *phi;
	u32 i;

	append(t, "L%u:  ; frequency %u, then", b->index, b->frequency);
	for (i = 0; i < b->nr_succs; i++)
		append(t, " L%u", b->succ[i]->index);
	flush(f->c, t, REJIT_NO_INSN);
	for (phi = b->phis; phi; phi = phi->next) {
		append(t, "    PHI =v%u", phi->value);
		for (i = 0; i < b->nr_preds; i++)
			append(t, " v%u", phi->args[i]);
		flush(f->c, t, REJIT_NO_INSN);
	}
	rejit_for_each_insn(insn, b->label) {
		append(t, "    ");
		append_insn(t, insn, NULL);
		append_values(t, f, insn);
		flush(f->c, t, insn->origin);
	}
}

/* Once the blocks are placed, the function is one list. */
static void print_placed(struct ir_function *f, char *t)
{
	struct rejit_insn *insn;
	u32 number = 0;

	rejit_for_each_insn(insn, f->subprog->label)
		insn->offset = rejit_is_label(insn) ? ++number : 0;
	rejit_for_each_insn(insn, f->subprog->label) {
		append(t, insn->offset ? "L%u:" : "    ", (u32)insn->offset);
		if (!insn->offset)
			append_insn(t, insn, NULL);
		flush(f->c, t, insn->origin);
	}
}

void rejit_print_function(struct ir_function *f)
{
	char t[LINE_SIZE] = "";
	struct ir_block *b;

	append(t, "function at instruction %u:", f->subprog->start);
	flush(f->c, t, REJIT_NO_INSN);
	if (f->subprog->label) {
		print_placed(f, t);
		return;
	}
	ir_for_each_block(b, f)
		b->label->offset = b->index;
	ir_for_each_block(b, f)
		print_block(f, b, t);
}

static void append_destination(char *t, const struct rejit_compiler *c,
			       const struct rejit_insn *insn)
{
	int index = rejit_find_role(insn->form, REJIT_ADDRESS);
	u32 i;

	if (rejit_label_of(insn))
		append(t, "  <%x>", (u32)rejit_label_of(insn)->offset);
	for (i = 0; index >= 0 && i < c->source->nr_helpers; i++) {
		const struct rejit_helper *helper = &c->source->helpers[i];

		if (helper->name && (helper->address & ~1ULL) == (u64)insn->op[index].imm) {
			append(t, "  <%s>", helper->name);
			break;
		}
	}
}

/* Each line is an offset, the bytes in the order of memory, and the instruction. */
void rejit_print_image(struct rejit_compiler *c)
{
	const struct rejit_table *table;
	char t[LINE_SIZE] = "";
	struct rejit_insn *insn;
	unsigned int i;

	rejit_for_each_insn(insn, c->code) {
		if (rejit_is_label(insn))
			continue;
		append(t, "%5x:  ", (u32)insn->offset);
		for (i = 0; i < rejit_size_of(insn); i++)
			append(t, "%02x", c->image->code[insn->offset + i]);
		append(t, "%*s", 14 - 2 * (int)i, "");
		append_insn(t, insn, &c->image->address);
		append_destination(t, c, insn);
		flush(c, t, insn->origin);
	}
	for (table = c->tables; table; table = table->next) {
		append(t, "%5x:  a table of %u words", rejit_tables_offset(c) + table->offset,
		       table->count);
		flush(c, t, REJIT_NO_INSN);
	}
}
