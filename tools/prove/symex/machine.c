// SPDX-License-Identifier: GPL-2.0
/* The machine's code: where its jumps lead, and what the calling convention asks of it. */
#include "tools/prove/symex/symex.h"

#define MAX_DEPTH	16

/* Each instruction is decoded when it is first reached. */
struct code {
	const struct claim *claim;
	struct decoded **insns;
};

static void step(struct activation *a, struct state *s);

static const struct decoded *insn_at(struct code *code, u32 at)
{
	if (!code->insns[at]) {
		code->insns[at] = new(struct decoded, 1);
		*code->insns[at] = decode(code->claim, at);
	}
	return code->insns[at];
}

/* This is only for the order of execution. A label that is merely named may be returned to. */
static u32 successors(void *data, u32 at, u32 *next)
{
	struct code *code = data;
	const struct rejit_image *image = code->claim->image;
	u8 pc = code->claim->options->target->convention.pc;
	const struct decoded *insn = insn_at(code, at);
	const struct rejit_form *form = insn->form;
	bool jumps, calls, never_falls_through;
	u32 count = 0;
	int label;

	if (!form)
		return 0;
	jumps = form->traits & REJIT_JUMPS;
	calls = jumps && form->clobbers;
	label = rejit_find_role(form, REJIT_LABEL);
	if (label >= 0 && !calls && insn->operands[label] - image->address < image->size)
		next[count++] = insn->operands[label] - image->address;
	if (jumps)
		never_falls_through = !calls && rejit_find_role(form, REJIT_COND) < 0;
	else	/* A pop into the program counter. */
		never_falls_through = form->clobbers && pc != REJIT_NO_REG &&
				      insn->operands[0] & BIT_ULL(pc);
	if (never_falls_through)
		return count;
	next[count] = at + form->format->size;
	return count + 1;
}

static struct wide at_entry(const struct state *s, u32 reg)
{
	return reg == target_of(s)->convention.sp ? s->side->stack_top :
	       symbol_word(s, IN_UNDEF, SYM_REGISTER, reg);
}

static void check_preserved(struct state *s, u64 more)
{
	const struct rejit_convention *convention = &target_of(s)->convention;

	for (u64 all = convention->preserved | BIT_ULL(convention->sp) | more; all; all &= all - 1)
		fault(s, term_not(wide_eq(s->regs[__ffs64(all)], at_entry(s, __ffs64(all)))),
		      "leaves register %d changed", __ffs64(all));
}

/* The words of the arguments, as they follow each other in registers and on the stack. */
static struct wide next_word(struct state *s, u32 *index, u32 width)
{
	const struct rejit_convention *convention = &target_of(s)->convention;
	u32 word = (*index)++;
	struct wide value;

	if (word < convention->nr_arguments)
		return read_register(s, convention->first_argument + word, width);
	value = load(s, plus(s->regs[convention->sp], (word - convention->nr_arguments) * 4), 4);
	return widen(simplest(s, value.lo));
}

/* Returns how many words of arguments the callee takes for its own. */
static u32 read_arguments(struct state *s, struct call *call)
{
	const struct rejit_helper *helper = call->helper;
	bool extends = helper->native && target_of(s)->convention.extends;
	u32 index = 0;

	for (u32 i = 0; i < helper->nr_args; i++) {
		enum rejit_width width = helper->args[i].width;
		bool is_pair = word_size(s) == 4 && (!helper->native || width == REJIT_U64);
		bool is_narrow = (width == REJIT_U32 || width == REJIT_S32) && !extends;
		struct wide value;

		if (is_pair)
			index = round_up(index, 2);
		value = next_word(s, &index, is_narrow ? 32 : 8 * word_size(s));
		if (is_pair && width == REJIT_U64)
			value.hi = next_word(s, &index, 32).lo;
		else if (is_pair)
			index++;
		call->args[i] = fit_width(s, value, width);
		if (extends)
			fault(s, term_not(wide_eq(value, call->args[i])),
			      "passes an argument that is not extended");
	}
	return helper->native || word_size(s) == 8 ? index : 2 * REJIT_MAX_ARGS;
}

static void return_to_caller(struct state *s, const struct rejit_helper *helper, u32 nr_words)
{
	const struct rejit_convention *convention = &target_of(s)->convention;
	s32 sp = term_sub(s->regs[convention->sp].lo, s->side->stack_top.lo)->value;
	s32 end = sp + convention->call_area +
		  4 * (nr_words - min_t(u32, nr_words, convention->nr_arguments));
	u64 kept = convention->preserved | BIT_ULL(convention->sp) | BIT_ULL(convention->zero);
	struct wide result = s->regs[REG_RESULT], *first = &s->regs[convention->first_argument];
	bool is_whole = !helper->native || helper->result == REJIT_U64 || convention->extends ||
			(helper->result == REJIT_POINTER && word_size(s) == 8);

	fault(s, constant(sp % convention->stack_align || -sp > (s32)s->side->stack_below),
	      "makes a call with a wrong stack pointer");
	fault(s, constant(end > 0), "leaves a callee no space for its arguments");
	stack_forget(s, S32_MIN, end);
	memset(s->flags, 0, sizeof(s->flags));
	for (u32 reg = 0; reg < REG_RESULT; reg++)
		if (!(kept >> reg & 1))
			s->regs[reg] = symbol_word(s, IN_UNDEF, SYM_CLOBBERED,
						   s->at * NR_REGS + reg);
	first->lo = result.lo;
	if (is_whole && word_size(s) == 4)
		first[1].lo = result.hi;
	else if (is_whole)
		first->hi = result.hi;
	s->regs[REG_RESULT] = wide_const(0);
}

/* A function outside the image, and what it does. */
struct callee {
	struct rejit_helper helper;
	helper_model *model;
};

static void divide(struct state *s, const struct call *call)
{
	s->regs[REG_RESULT] = wide_udiv(call->args[0], call->args[1], 64);
}

static void scrub(struct state *s, const struct call *call)
{
	s->regs[REG_RESULT] = call->args[0];
	s->regs[REG_SCRUBBED] = (struct wide){ call->args[0].lo, constant(1) };
}

/* The size of the legacy packet loads that fall back on @helper, or 0 if none does. */
static u32 size_fetched(const struct rejit_source *source, const struct rejit_helper *helper)
{
	for (u32 i = 0; i < source->nr_insns; i++) {
		const struct bpf_insn *insn = &source->insns[i];

		if (BPF_CLASS(insn->code) == BPF_LD && BPF_MODE(insn->code) != BPF_IMM &&
		    source->helpers[insn->off].address == helper->address)
			return access_size(insn);
	}
	return 0;
}

static void fetch(struct state *s, const struct call *call)
{
	struct wide value;
	struct term *fails = load_packet(s, call->args[0], call->args[1].lo,
					 size_fetched(source_of(s), call->helper), &value);

	s->regs[REG_RESULT] = wide_choice(fails, wide_const(-EFAULT), value);
	/* A branch on the sign follows, which leaves only the bytecode's own term. */
	s->regs[REG_RESULT].lo->novel = false;
	s->regs[REG_RESULT].hi->novel = false;
}

static struct callee find_helper(const struct rejit_source *source, u32 index)
{
	struct rejit_helper helper = source->helpers[index];

	if (!size_fetched(source, &helper))
		return (struct callee){ helper, call_helper };
	helper.nr_args = 2;
	return (struct callee){ helper, fetch };
}

/* Leaves the model NULL if the program's description has no function there. */
static struct callee find_callee(const struct claim *claim, u64 address)
{
	const struct rejit_source *source = claim->source;
	struct callee lookup = {};

	for (u32 i = 0; i < source->nr_helpers; i++) {
		if (source->helpers[i].address == address)
			return find_helper(source, i);
		if (source->helpers[i].intrinsic == REJIT_MAP_LOOKUP && !lookup.model)
			lookup = (struct callee){ source->helpers[i], call_helper };
	}
	lookup.helper.address = address;
	lookup.helper.native = true;
	for (u32 i = 0; i < source->nr_maps && address; i++)
		if (source->maps[i].lookup == address)
			return lookup;
	for (u32 wide = 0; wide < 2 && address; wide++) {
		const struct rejit_arg arg = { wide ? REJIT_U64 : REJIT_U32 };

		if (claim->options->dividers[wide] == address)
			return (struct callee){ { "", address, 2, { arg, arg }, arg.width, true },
						divide };
	}
	if (source->scrub && source->scrub->address == address)
		return (struct callee){ *source->scrub, scrub };
	if (source->find_entry && source->find_entry->address == address)
		return (struct callee){ *source->find_entry, call_opaque };
	return (struct callee){};
}

static bool call_outside(struct state *s, const struct callee *callee)
{
	struct call call = call_of(&callee->helper);
	u32 nr_words, offset;

	if (!term_distance(s->regs[target_of(s)->convention.sp].lo, s->side->stack_top.lo,
			   &offset)) {
		fault(s, constant(1), "makes a call with a wrong stack pointer");
		return false;
	}
	nr_words = read_arguments(s, &call);
	callee->model(s, &call);
	if (s->path)
		return_to_caller(s, call.helper, nr_words);
	return s->path;
}

static void call_inside(struct activation *a, struct state *s, u32 at)
{
	const struct rejit_target *target = target_of(s);
	struct activation callee = { a->graph, .step = step, .depth = a->depth + 1,
				     .link = s->regs[target->convention.link] };
	const struct state caller = *s;

	if (callee.depth == MAX_DEPTH) {
		fault(s, constant(1), "nests its calls too deeply");
		return;
	}
	enter_at(&callee, s, at);
	s = run_activation(&callee);
	if (!s)
		return;
	s->at = caller.at;
	s->round = caller.round;
	go_to(a, s, wide_value(callee.link) - target->entry_bias - s->side->claim->image->address);
}

static void return_from(struct activation *a, struct state *s)
{
	struct wide result;
	u32 first;

	if (!s || a->depth) {
		states_add(&a->returned, s);
		return;
	}
	first = target_of(s)->convention.first_argument;
	result = s->regs[first];
	if (word_size(s) == 4)
		result.hi = s->regs[first + 1].lo;
	check_preserved(s, 0);
	if (source_of(s)->scrub)
		fault(s, term_not(wide_eq(s->regs[REG_SCRUBBED],
					  (struct wide){ result.lo, constant(1) })),
		      "returns without a call of %s", source_of(s)->scrub->name);
	leave_with(s, result);
}

static void go_elsewhere(struct activation *a, struct state *s, struct wide target)
{
	const struct rejit_convention *convention = &target_of(s)->convention;
	struct wide context;

	/* A function that happens to lie at the return address is not returned to. */
	if (is_const(a->link.lo) || target.lo->tainted)
		return_from(a, state_fork(s, wide_eq(target, a->link)));
	if (!s->path)
		return;
	check_preserved(s, BIT_ULL(convention->link));
	context = read_register(s, convention->first_argument, 64);
	leave_for(s, target, context, read_register(s, convention->first_argument + 1, 64));
}

static void jump(struct activation *a, struct state *s, struct wide target, bool links)
{
	const struct claim *claim = s->side->claim;
	u64 at = wide_value(target) - target_of(s)->entry_bias - claim->image->address;
	struct wide link = s->regs[target_of(s)->convention.link];
	bool is_known = wide_is_const(target);
	struct callee callee = {};

	if (is_known)
		callee = find_callee(claim, wide_value(target));
	if (is_known && !links && wide_is_const(a->link) &&
	    wide_value(target) == wide_value(a->link)) {
		return_from(a, s);
	} else if (is_known && at < claim->image->size) {
		(links ? call_inside : go_to)(a, s, at);
	} else if (callee.model) {
		if (call_outside(s, &callee))
			jump(a, s, link, false);
	} else if (links) {
		fault(s, constant(1), "calls a function that the bytecode does not");
	} else {
		go_elsewhere(a, s, target);
	}
}

static void step(struct activation *a, struct state *s)
{
	const struct decoded *insn = insn_at(a->graph->data, s->at);
	struct effect effect;
	u32 next;

	if (!insn->form) {
		fault_of_kind(s, FAULT_UNSUPPORTED, "runs bytes that no row describes");
		return;
	}
	next = s->at + insn->form->format->size;
	effect = perform(s, insn);
	go_to(a, effect.skips, next);
	if (effect.jumps)
		jump(a, s, effect.target, effect.links);
	else
		go_to(a, s, next);
}

void run_machine(struct side *side)
{
	const struct claim *claim = side->claim;
	const struct rejit_target *target = claim->options->target;
	const struct rejit_convention *convention = &target->convention;
	const struct rejit_image *image = claim->image;
	u64 entry = image->entry - target->entry_bias - image->address;
	struct code code = { claim, new(struct decoded *, image->size + 1) };
	struct graph graph;
	struct activation main = { &graph, .step = step };
	struct state *s, *chained = NULL;

	if (entry + image->chain_offset >= image->size || image->stack > STACK_MARGIN / 2)
		give_up("the description of the code is damaged");
	side->stack_below = round_up(image->stack, 8);
	side->stack_above = convention->call_area;
	s = state_new(side);
	side->stack_top = symbol_word(s, convention->stack_align == 16 ? IN_STACK16 : IN_STACK8,
				     SYM_STACK, 0);
	for (u32 reg = 0; reg < REG_RESULT; reg++)
		if (reg != convention->zero)
			s->regs[reg] = at_entry(s, reg);
	s->regs[convention->first_argument] = symbol_word(s, IN_WORD, SYM_CONTEXT, 0);
	s->regs[convention->first_argument + 1] = symbol_word(s, IN_WORD, SYM_SECOND, 0);
	main.link = s->regs[convention->link];

	if (claim->source->detoured)
		chained = state_fork(s, symbol(IN_FLAG, SYM_CHAINED, 0));
	if (chained)
		chained->regs[convention->first_argument + 1] =
			widen(symbol(IN_COUNT, SYM_SECOND, 0));
	graph_init(&graph, image->size + 1, &code, successors);
	enter_at(&main, s, entry);
	enter_at(&main, chained, entry + image->chain_offset);
	run_activation(&main);
	side->end = states_merge(&side->ended);
}
