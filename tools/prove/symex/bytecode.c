// SPDX-License-Identifier: GPL-2.0
/* What BPF instructions do, by RFC 9669 and translate/source.h. */
#include "tools/prove/symex/symex.h"

/* Between one frame and the next: all that a program may use, and what the verifier adds. */
#define FRAME_SIZE	640
#define MAX_FRAMES	16

static void step(struct activation *a, struct state *s);

static bool is_jump(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32;
}

static u32 successors(void *data, u32 at, u32 *next)
{
	const struct rejit_source *source = data;
	const struct bpf_insn *insn = &source->insns[at];
	u8 op = is_jump(insn) ? BPF_OP(insn->code) : BPF_CALL;
	bool is_long = insn->code == (BPF_JMP32 | BPF_JA);
	u32 count = 0;

	if (op == BPF_EXIT || insn->code == REJIT_THROW)
		return 0;
	if (op != BPF_CALL && insn->code != REJIT_TAIL_CALL)
		next[count++] = at + 1 + (is_long ? insn->imm : insn->off);
	next[count] = at + 1 + (insn->code == (BPF_LD | BPF_IMM | BPF_DW));
	return count + (op != BPF_JA && next[count] < source->nr_insns);
}

u32 access_size(const struct bpf_insn *insn)
{
	static const u8 sizes[] = { [BPF_W >> 3] = 4, [BPF_H >> 3] = 2, [BPF_B >> 3] = 1,
				    [BPF_DW >> 3] = 8 };

	return sizes[BPF_SIZE(insn->code) >> 3];
}

static struct wide operand(struct state *s, const struct bpf_insn *insn, u32 width)
{
	if (BPF_SRC(insn->code) == BPF_X)
		return read_register(s, insn->src_reg, width);
	return wide_zext(wide_const((s64)insn->imm), width);
}

static struct wide arithmetic(u8 op, struct wide a, struct wide b, u32 width, bool is_signed)
{
	struct wide count = wide_and(b, wide_const(width - 1)), quotient;

	switch (op) {
	case BPF_ADD:
		return wide_add(a, b);
	case BPF_SUB:
		return wide_sub(a, b);
	case BPF_MUL:
		return wide_mul(a, b);
	case BPF_DIV:
		return (is_signed ? wide_sdiv : wide_udiv)(a, b, width);
	case BPF_MOD:
		quotient = wide_zext(arithmetic(BPF_DIV, a, b, width, is_signed), width);
		quotient.lo->is_candidate = true;
		quotient.hi->is_candidate = true;
		return wide_sub(a, wide_mul(quotient, b));
	case BPF_AND:
		return wide_and(a, b);
	case BPF_OR:
		return wide_or(a, b);
	case BPF_XOR:
		return wide_xor(a, b);
	case BPF_LSH:
		return wide_shl(a, count);
	case BPF_RSH:
		return wide_lshr(a, count);
	case BPF_ARSH:
		return wide_ashr(a, count, width);
	default:
		return wide_sub(wide_const(0), a);
	}
}

static void run_alu(struct state *s, const struct bpf_insn *insn)
{
	u32 width = BPF_CLASS(insn->code) == BPF_ALU64 ? 64 : 32;
	u8 op = BPF_OP(insn->code);
	struct wide value;

	if (op == BPF_END) {
		value = read_register(s, insn->dst_reg, 64);
		if (width == 64 || (BPF_SRC(insn->code) == BPF_TO_BE) != target_of(s)->big_endian)
			value = wide_bswap(value, insn->imm);
		width = insn->imm;
	} else if (op != BPF_MOV) {
		value = read_register(s, insn->dst_reg, width);
		value = arithmetic(op, value, operand(s, insn, width), width, insn->off);
	} else if (insn->off == REJIT_MOV_PERCPU) {
		value = wide_add(operand(s, insn, width), percpu_offset(s));
		assume(s, term_not(wide_eq(value, wide_const(0))), ASSUMES_MAPS);
	} else {
		value = wide_sext(operand(s, insn, width), insn->off ?: 64);
	}
	s->regs[insn->dst_reg] = wide_zext(value, width);
}

static struct wide address_in(struct state *s, u8 reg, s16 offset)
{
	return plus(read_register(s, reg, 8 * word_size(s)), offset);
}

/* Two pointers to the stack, or one and NULL, compare alike wherever the stack is. */
static struct term *compare(struct state *s, enum rejit_cond cond, struct wide a, struct wide b,
			    u32 width)
{
	bool is_null_test = (cond == REJIT_EQ || cond == REJIT_NE) && !wide_value(b);

	if (terms.oracle && !(is_on_stack(s, a) && (is_on_stack(s, b) || is_null_test)))
		s->side->compared = mix(mix(s->side->compared, wide_value(a)), wide_value(b));
	return wide_test(cond, a, b, width);
}

static void run_atomic(struct state *s, const struct bpf_insn *insn, u32 size)
{
	struct wide address = address_in(s, insn->dst_reg, insn->off);
	struct wide value = read_register(s, insn->src_reg, 64);
	struct wide old = atomic_read(s, address, size);
	struct state *equal;

	if (insn->imm == BPF_CMPXCHG) {
		equal = state_fork(s, compare(s, REJIT_EQ, old,
					       read_register(s, BPF_REG_0, 8 * size), 8 * size));
		if (equal)
			atomic_write(equal, address, size, value);
		state_join(s, equal);
		s->regs[BPF_REG_0] = old;
		return;
	}
	if (insn->imm != BPF_XCHG)
		value = arithmetic(insn->imm & ~BPF_FETCH, old, value, 64, false);
	atomic_write(s, address, size, value);
	if (insn->imm & BPF_FETCH)
		s->regs[insn->src_reg] = old;
}

static struct wide call_with(struct state *s, const struct rejit_helper *helper,
			     const struct wide *args)
{
	struct call call = call_of(helper);

	for (u32 i = 0; i < helper->nr_args; i++) {
		int bits = helper->args[i].low_bits;
		struct wide arg = bits < 0 ? wide_sext(args[i], -bits) :
					     wide_zext(args[i], bits ?: 64);

		call.args[i] = fit_width(s, arg, helper->args[i].width);
	}
	call_helper(s, &call);
	return s->regs[REG_RESULT];
}

/* Whether the order of an access is kept is outside the claim. */
static void run_access(struct state *s, const struct bpf_insn *insn)
{
	u8 mode = BPF_MODE(insn->code), class = BPF_CLASS(insn->code);
	bool is_atomic = mode == BPF_ATOMIC && class == BPF_STX;
	struct wide args[REJIT_MAX_ARGS], value;
	u32 size = access_size(insn);

	if (insn->code == REJIT_NOSPEC)
		return;
	if (class == BPF_LDX || (is_atomic && insn->imm == BPF_LOAD_ACQ)) {
		for (u32 i = 0; i < REJIT_MAX_ARGS; i++)
			args[i] = address_in(s, insn->src_reg, insn->off);
		value = rejit_may_fault(insn) ?
			call_with(s, &source_of(s)->helpers[insn->imm], args) :
			load(s, *args, size);
		s->regs[insn->dst_reg] = mode == BPF_MEMSX || mode == REJIT_FAULTING_SX ?
					 wide_sext(value, 8 * size) : value;
	} else if (is_atomic && insn->imm != BPF_STORE_REL) {
		run_atomic(s, insn, size);
	} else {
		value = class == BPF_ST ? wide_const((s64)insn->imm) :
					  read_register(s, insn->src_reg, size == 8 ? 64 : 32);
		store(s, address_in(s, insn->dst_reg, insn->off), size, value);
	}
}

static void return_from(struct activation *a, struct state *s, struct wide result)
{
	if (!s)
		return;
	for (u32 reg = 0; reg < REJIT_NR_BPF_REGS; reg++)
		s->regs[reg] = reg == BPF_REG_0 ? result : wide_const(0);
	stack_forget(s, S32_MIN, -FRAME_SIZE * a->depth);
	if (!a->depth && source_of(s)->count_in_result)
		result.hi = s->regs[REG_COUNT].lo;
	if (a->depth)
		states_add(&a->returned, s);
	else
		leave_with(s, result);
}

static void run_packet_load(struct activation *a, struct state *s, const struct bpf_insn *insn)
{
	struct wide skb = read_register(s, BPF_REG_6, 8 * word_size(s)), value;
	struct term *offset = constant(insn->imm), *fails;

	if (BPF_MODE(insn->code) == BPF_IND)
		offset = term_add(offset, read_register(s, insn->src_reg, 32).lo);
	fails = load_packet(s, skb, offset, access_size(insn), &value);
	return_from(a, state_fork(s, fails), wide_const(0));
	s->regs[BPF_REG_0] = value;
}

/* The verifier lets nothing read a register that a call has clobbered. It may as well be 0. */
static void run_helper(struct state *s, const struct rejit_helper *helper)
{
	struct wide args[REJIT_MAX_ARGS];

	if (helper->linkage == REJIT_LINK_AX)
		give_up("%s is given stack, and the table of helpers does not say how much",
			helper->name);
	for (u32 i = 0; i < helper->nr_args; i++)
		args[i] = read_register(s, BPF_REG_1 + i, 64);
	s->regs[BPF_REG_0] = call_with(s, helper, args);
	for (u32 reg = BPF_REG_1; reg <= BPF_REG_5 && helper->linkage == REJIT_LINK_BPF; reg++)
		s->regs[reg] = wide_const(0);
}

static struct state *run_subprog(struct activation *a, struct state *s, u32 start)
{
	const struct bpf_insn *next = &source_of(s)->insns[s->at + 1];
	struct activation callee = { a->graph, .step = step, .depth = a->depth + 1 };
	struct state caller = *s;

	if (FRAME_SIZE * callee.depth >= s->side->stack_below)
		give_up("its calls nest too deeply");
	callee.is_last = a->is_last && s->at + 1 < source_of(s)->nr_insns &&
			 next->code == (BPF_JMP | BPF_EXIT);
	for (u32 i = 0; i < source_of(s)->nr_subprogs; i++)
		if (source_of(s)->subprogs[i].start == start &&
		    source_of(s)->subprogs[i].is_extension)
			callee.is_last = false;
	s->regs[BPF_REG_10] = plus(s->side->stack_top, -(s64)FRAME_SIZE * callee.depth);
	enter_at(&callee, s, start);
	s = run_activation(&callee);
	if (!s)
		return NULL;
	memcpy(&s->regs[BPF_REG_6], &caller.regs[BPF_REG_6], 5 * sizeof(*s->regs));
	s->at = caller.at;
	s->round = caller.round;
	s->unrolled = caller.unrolled;
	return s;
}

static void resume_original(struct state *s, struct wide context, struct wide insns)
{
	if (s && s->path)
		leave_for(s, wide_const(source_of(s)->original), context,
			  wide_add(insns, s->regs[REG_COUNT]));
}

/* Where the program's detour leads, on the paths on which it has one. */
static struct wide follow_hops(struct state *s, struct wide program, struct wide context)
{
	const struct rejit_source *source = source_of(s);
	struct wide at = load(s, plus(program, source->layout.prog_func), word_size(s)), word;
	struct term *matches;

	for (const struct rejit_hop *hop = source->hops;
	     hop < source->hops + source->nr_hops && s->path; hop++) {
		at = plus(at, hop->offset);
		word = load(s, at, hop->size);
		matches = wide_eq(wide_and(word, wide_const(hop->mask)), wide_const(hop->value));
		resume_original(state_fork(s, term_not(matches)), context,
				plus(program, source->layout.prog_insns));
		if (hop->is_pointer)
			at = word;
		word = wide_lshr(word, wide_const(hop->first_bit));
		if (!hop->is_pointer && hop->nr_bits)
			at = wide_add(at, wide_shl(wide_sext(word, hop->nr_bits),
						   wide_const(hop->shift)));
	}
	return as_word(s, plus(at, source->chain_offset));
}

static void go_to_program(struct state *s, struct wide program)
{
	const struct rejit_options *options = s->side->claim->options;
	const struct rejit_source *source = source_of(s);
	struct wide context = read_register(s, BPF_REG_1, 64), function, args[REJIT_MAX_ARGS];
	struct wide insns = plus(program, source->layout.prog_insns);
	struct term *is_ours;

	if (source->nr_hops) {
		function = follow_hops(s, program, context);
		is_ours = constant(1);
	} else if (source->find_entry) {
		for (u32 i = 0; i < REJIT_MAX_ARGS; i++)
			args[i] = program;
		function = call_with(s, source->find_entry, args);
		resume_original(state_fork(s, wide_eq(function, wide_const(0))), context, insns);
		is_ours = constant(1);
	} else {
		function = load(s, plus(program, source->layout.prog_func), word_size(s));
		is_ours = wide_test(REJIT_LTU, plus(function, -options->arena_start),
				    wide_const(options->arena_size), 8 * word_size(s));
	}
	if (s->path)
		leave_for(s, function, context, wide_choice(is_ours, s->regs[REG_COUNT], insns));
}

static void run_tail_call(struct activation *a, struct state *s)
{
	const struct rejit_source *source = source_of(s);
	struct wide array = read_register(s, BPF_REG_2, 8 * word_size(s)), program;
	struct wide size = load(s, plus(array, source->layout.array_max_entries), 4);
	struct wide index = read_register(s, BPF_REG_3, 32), count = s->regs[REG_COUNT];
	const struct rejit_map *map = map_at(s, array);
	struct state *allowed, *found;

	if (!a->is_last)
		give_up("it has a tail call that comes back");
	if (map)
		assume(s, term_eq(size.lo, constant(map->max_entries)), ASSUMES_MAPS);
	allowed = state_fork(s, term_and(wide_test(REJIT_LTU, index, size, 32),
					  term_ltu(count.lo, constant(REJIT_MAX_TAIL_CALLS))));
	if (!allowed)
		return;
	program = wide_add(array, wide_mul(index, wide_const(word_size(s))));
	program = load(allowed, plus(program, source->layout.array_programs), word_size(s));
	found = state_fork(allowed, term_not(wide_eq(program, wide_const(0))));
	if (source->counts_empty_slots)
		allowed->regs[REG_COUNT] = plus(count, 1);
	state_join(s, allowed);
	if (found) {
		found->regs[REG_COUNT] = plus(count, 1);
		go_to_program(found, program);
	}
}

static struct term *condition_of(struct state *s, const struct bpf_insn *insn)
{
	static const enum rejit_cond conds[16] = {
		[BPF_JEQ >> 4] = REJIT_EQ,	[BPF_JNE >> 4] = REJIT_NE,
		[BPF_JGT >> 4] = REJIT_GTU,	[BPF_JGE >> 4] = REJIT_GEU,
		[BPF_JLT >> 4] = REJIT_LTU,	[BPF_JLE >> 4] = REJIT_LEU,
		[BPF_JSGT >> 4] = REJIT_GT,	[BPF_JSGE >> 4] = REJIT_GE,
		[BPF_JSLT >> 4] = REJIT_LT,	[BPF_JSLE >> 4] = REJIT_LE,
	};
	u32 width = BPF_CLASS(insn->code) == BPF_JMP ? 64 : 32;
	struct wide a = read_register(s, insn->dst_reg, width), b = operand(s, insn, width);

	if (BPF_OP(insn->code) == BPF_JSET)
		return compare(s, REJIT_NE, wide_and(a, b), wide_const(0), width);
	return compare(s, conds[insn->code >> 4], a, b, width);
}

static void run_throw(struct state *s)
{
	for (u32 i = 1; i < source_of(s)->nr_subprogs; i++)
		if (source_of(s)->subprogs[i].is_extension)
			give_up("it has both an extension and an exception");
	leave_with(s, read_register(s, BPF_REG_1, 64));
}

static void step(struct activation *a, struct state *s)
{
	const struct bpf_insn *insn = &source_of(s)->insns[s->at];
	u8 class = BPF_CLASS(insn->code), op = BPF_OP(insn->code);
	u32 next[2], count = successors(a->graph->data, s->at, next);

	if (class == BPF_ALU || class == BPF_ALU64)
		run_alu(s, insn);
	else if (insn->code == (BPF_LD | BPF_IMM | BPF_DW))
		s->regs[insn->dst_reg] = wide_const((u64)insn[1].imm << 32 | (u32)insn->imm);
	else if (class == BPF_LD)
		run_packet_load(a, s, insn);
	else if (!is_jump(insn))
		run_access(s, insn);
	else if (insn->code == REJIT_TAIL_CALL)
		run_tail_call(a, s);
	else if (insn->code == REJIT_THROW)
		run_throw(s);
	else if (op == BPF_EXIT)
		return_from(a, s, read_register(s, BPF_REG_0, 64));
	else if (op == BPF_CALL && insn->src_reg)
		s = run_subprog(a, s, s->at + 1 + insn->imm);
	else if (op == BPF_CALL)
		run_helper(s, &source_of(s)->helpers[insn->imm]);
	else if (op != BPF_JA)
		go_to(a, state_fork(s, condition_of(s, insn)), next[0]);
	if (count)
		go_to(a, s, next[count - 1]);
}

static struct wide count_on_entry(const struct state *s)
{
	struct wide second = symbol_word(s, IN_WORD, SYM_SECOND, 0), none = wide_const(0);

	if (source_of(s)->detoured)
		return wide_choice(symbol(IN_FLAG, SYM_CHAINED, 0),
				   widen(symbol(IN_COUNT, SYM_SECOND, 0)), none);
	return wide_choice(wide_test(REJIT_LEU, second, wide_const(REJIT_MAX_TAIL_CALLS), 64),
			   second, none);
}

static void run_entry_checks(struct state *s)
{
	const struct rejit_source *source = source_of(s);
	struct term *changed = constant(0), *word;

	for (u32 i = 0; i < source->nr_checks; i++) {
		const struct rejit_entry_check *check = &source->checks[i];

		assume(s, constant(1), ASSUMES_ENTRY_CHECKS);
		word = term_xor(load(s, wide_const(check->address), 4).lo, constant(check->value));
		word = term_mask(word, check->marker ?: U32_MAX);
		changed = term_or(changed, term_not(term_eq(word, constant(0))));
	}
	resume_original(state_fork(s, changed), s->regs[BPF_REG_1],
			wide_const(source->original_insns));
}

void run_bytecode(struct side *side)
{
	const struct rejit_source *source = side->claim->source;
	u32 callback = side->claim->callback;
	struct graph graph;
	struct activation main = { &graph, .step = step,
				   .is_last = !callback && !source->subprogs->is_extension };
	struct state *s;

	side->stack_below = FRAME_SIZE * min_t(u32, source->nr_subprogs, MAX_FRAMES);
	s = state_new(side);
	side->stack_top = symbol_word(s, IN_FRAME, SYM_FRAME, 0);
	s->regs[BPF_REG_1] = symbol_word(s, IN_WORD, SYM_CONTEXT, 0);
	for (u32 reg = callback ? BPF_REG_5 : BPF_REG_0; reg >= BPF_REG_1; reg--)
		s->regs[reg] = load(s, plus(s->regs[BPF_REG_1], 8 * (reg - BPF_REG_1)),
				    word_size(s));
	s->regs[BPF_REG_10] = side->stack_top;
	s->regs[REG_COUNT] = count_on_entry(s);
	run_entry_checks(s);
	graph_init(&graph, source->nr_insns, (void *)source, successors);
	enter_at(&main, s, source->subprogs[callback].start);
	run_activation(&main);
	side->end = states_merge(&side->ended);
}
