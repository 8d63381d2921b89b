// SPDX-License-Identifier: GPL-2.0
/*
 * usage: checker TARGET
 *
 * Corrupt the allocator's work just before it is checked. The checker must refuse
 * the program. Some damage can be harmless, to a value that is dead or is in two
 * places; what the checker lets through is then run, and must be right.
 */
#include <err.h>

#include "compiler/runner.h"
#include "translate/check/check.h"

#define NR_CASES	60

typeof(rejit_pass_check) __real_rejit_pass_check, __wrap_rejit_pass_check;
typeof(rejit_check_image) __real_rejit_check_image, __wrap_rejit_check_image;

/* Returns whether the instruction lends itself to this, and corrupts it if @really. */
typedef bool corrupt_fn(struct rejit_insn *insn, bool really);

struct corruption {
	const char *name;
	corrupt_fn *apply;
	enum { MAYBE_HARMLESS, ALWAYS_WRONG, IN_FINAL_CODE } kind;
};

static const struct rejit_target *target;
static const struct corruption *corruption;
static bool applied, refused;
static u64 seed;

static u8 other_register(u64 members, u8 reg)
{
	u32 count = target->abi.nr_registers, start = random_below(&seed, count), i;

	for (i = 0; i < count; i++) {
		u8 other = target->abi.order[(start + i) % count];

		if (other != reg && members & BIT_ULL(other))
			return other;
	}
	return reg;
}

/* The first operand in that role that holds a virtual register and has a choice of real ones. */
static int find_operand(const struct rejit_insn *insn, enum rejit_role role, enum rejit_tie tie)
{
	int i;

	for (i = 0; i < insn->form->nr_operands; i++) {
		const struct rejit_operand_type *type = &insn->form->operands[i];

		if (type->role == role && type->tie == tie && rejit_is_virtual(insn->op[i].value) &&
		    hweight64(type->class->mask) > 2)
			return i;
	}
	return -1;
}

static bool move_operand(struct rejit_insn *insn, int index, bool really)
{
	if (index >= 0 && really)
		insn->op[index].reg = other_register(insn->form->operands[index].class->mask,
						     insn->op[index].reg);
	return index >= 0;
}

static bool wrong_input(struct rejit_insn *insn, bool really)
{
	return move_operand(insn, find_operand(insn, REJIT_IN, REJIT_UNTIED), really);
}

static bool wrong_output(struct rejit_insn *insn, bool really)
{
	return move_operand(insn, find_operand(insn, REJIT_OUT, REJIT_UNTIED), really);
}

static bool broken_tie(struct rejit_insn *insn, bool really)
{
	return move_operand(insn, find_operand(insn, REJIT_IN, REJIT_SAME), really);
}

static bool stack_pointer_written(struct rejit_insn *insn, bool really)
{
	int index = find_operand(insn, REJIT_OUT, REJIT_UNTIED);

	if (index >= 0 && really)
		insn->op[index].reg = target->abi.sp;
	return index >= 0;
}

static bool immediate_too_large(struct rejit_insn *insn, bool really)
{
	int index = insn->form->format ? rejit_find_role(insn->form, REJIT_IMM) : -1;

	if (index < 0 || insn->form->operands[index].kind->max > U32_MAX)
		return false;
	if (really)
		insn->op[index].imm = insn->form->operands[index].kind->max + 1;
	return true;
}

static bool remove_if(struct rejit_insn *insn, bool suitable, bool really)
{
	if (suitable && really)
		rejit_remove(insn);
	return suitable;
}

static bool moves(const struct rejit_insn *insn, bool to_slot, bool from_slot)
{
	return insn->form == &rejit_move_form && (insn->op[0].imm >= REJIT_FIRST_SLOT) == to_slot &&
	       (insn->op[1].imm >= REJIT_FIRST_SLOT) == from_slot;
}

static bool lost_copy(struct rejit_insn *insn, bool really)
{
	return remove_if(insn, moves(insn, false, false), really);
}

static bool lost_spill(struct rejit_insn *insn, bool really)
{
	return remove_if(insn, moves(insn, true, false), really);
}

static bool lost_reload(struct rejit_insn *insn, bool really)
{
	return remove_if(insn, moves(insn, false, true), really);
}

static bool lost_constant(struct rejit_insn *insn, bool really)
{
	return remove_if(insn, insn->form == &rejit_make_form, really);
}

static bool wrong_slot(struct rejit_insn *insn, bool really)
{
	if (!moves(insn, true, false))
		return false;
	insn->op[0].imm ^= really;
	return true;
}

/* As if a value had been left in a register that the callee may change. */
static bool copy_before_call(struct rejit_insn *insn, bool really)
{
	struct rejit_insn *next = insn->next;

	if (insn->form != target->abi.call || next->form != &rejit_move_form)
		return false;
	if (really) {
		rejit_remove(next);
		next->prev = next;
		next->next = next;
		rejit_splice(insn, next);
	}
	return true;
}

/* As if the last to set the flags were not the instruction that was meant to. */
static bool flags_overwritten(struct rejit_insn *insn, bool really)
{
	if (!insn->feeds_flags || !(insn->next->form->traits & REJIT_READS_FLAGS))
		return false;
	insn->feeds_flags = !really;
	return true;
}

static bool missing_feature(struct rejit_insn *insn, bool really)
{
	static struct rejit_form newer;

	if (rejit_is_label(insn))
		return false;
	if (really) {
		newer = *insn->form;
		newer.needs |= REJIT_NEVER >> 1;
		insn->form = &newer;
	}
	return true;
}

/* Each suitable instruction of all the lists that are offered is as likely as any other. */
static void choose(struct rejit_insn *head, struct rejit_insn **chosen, u32 *count)
{
	struct rejit_insn *insn;

	rejit_for_each_insn(insn, head)
		if (!applied && corruption->apply(insn, false) && !random_below(&seed, ++*count))
			*chosen = insn;
}

void __wrap_rejit_pass_check(struct ir_function *f)
{
	struct rejit_insn *chosen = NULL;
	struct ir_block *b;
	u32 count = 0;

	for (b = f->entry; b && corruption->kind != IN_FINAL_CODE; b = b->next)
		choose(b->label, &chosen, &count);
	applied |= chosen && corruption->apply(chosen, true);
	__real_rejit_pass_check(f);
	refused |= chosen && f->c->error == -EFAULT;
}

void __wrap_rejit_check_image(struct rejit_compiler *c)
{
	struct rejit_insn *chosen = NULL;
	u32 count = 0;

	if (corruption->kind == IN_FINAL_CODE)
		choose(c->code, &chosen, &count);
	applied |= chosen && corruption->apply(chosen, true);
	__real_rejit_check_image(c);
	refused |= chosen && c->error == -EFAULT;
}

void host_release(void)
{
}

static bool is_caught(void)
{
	static struct test_case c;
	u32 nr_refused = 0, nr_harmless = 0, number;

	for (number = 0; number < NR_CASES; number++) {
		struct trial trial = { .variants = ALL_VARIANTS };
		enum outcome outcome;

		choices.variants = number & 1 ? OPTIMISED_VARIANTS : ~OPTIMISED_VARIANTS;
		suite_build(&random_suite, number, model_engine.abilities, &c);
		applied = false;
		refused = false;
		outcome = model_engine.check(&c, &trial);
		if (!refused && (outcome != PASSED || (applied && corruption->kind))) {
			test_log("random:%u %s got past the checker: %s", number, trial.how,
				 trial.why);
			return false;
		}
		nr_refused += refused;
		nr_harmless += applied && !refused;
	}
	test_log("%u refused, %u harmless", nr_refused, nr_harmless);
	return nr_refused;
}

#define CORRUPTION(fn, kind)	{ #fn, fn, kind }

int main(int argc, char **argv)
{
	static const struct corruption all[] = {
		CORRUPTION(wrong_input, MAYBE_HARMLESS),
		CORRUPTION(wrong_output, MAYBE_HARMLESS),
		CORRUPTION(wrong_slot, MAYBE_HARMLESS),
		CORRUPTION(lost_copy, MAYBE_HARMLESS),
		CORRUPTION(lost_spill, MAYBE_HARMLESS),
		CORRUPTION(lost_reload, MAYBE_HARMLESS),
		CORRUPTION(lost_constant, MAYBE_HARMLESS),
		CORRUPTION(copy_before_call, MAYBE_HARMLESS),
		CORRUPTION(broken_tie, ALWAYS_WRONG),
		CORRUPTION(stack_pointer_written, ALWAYS_WRONG),
		CORRUPTION(immediate_too_large, ALWAYS_WRONG),
		CORRUPTION(flags_overwritten, IN_FINAL_CODE),
		CORRUPTION(missing_feature, IN_FINAL_CODE),
	};

	if (argc != 2)
		errx(2, "usage: checker TARGET");
	target = runner_init(argv[1]);
	plan(ARRAY_SIZE(all));
	for (corruption = all; corruption < all + ARRAY_SIZE(all); corruption++)
		report(is_caught(), target->name, corruption->name);
	finish_tests();
}
