/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Symbolic execution, of the bytecode and then of the machine's code. All paths run at
 * once: a branch forks a state, and states that meet are merged.
 */
#ifndef TOOLS_PROVE_SYMEX_H
#define TOOLS_PROVE_SYMEX_H

#include "tools/prove/claim/claim.h"
#include "tools/prove/terms/terms.h"

/* The machine's registers or BPF's, and then these. */
enum {
	REG_RESULT = 33,	/* of the latest call, or of the program */
	REG_COUNT,		/* of tail calls */
	REG_SCRUBBED,		/* the latest argument of &rejit_source.scrub, with 1 above it */
	NR_REGS
};

/* Half of the conditions are the inverses of the others. */
#define NR_FLAGS	(REJIT_NR_CONDS / 2)

#define ARE_PAIRED(even, odd)	(REJIT_##even % 2 == 0 && REJIT_##odd == REJIT_##even + 1)
_Static_assert(ARE_PAIRED(EQ, NE) && ARE_PAIRED(LTU, GEU) && ARE_PAIRED(LEU, GTU) &&
	       ARE_PAIRED(LT, GE) && ARE_PAIRED(LE, GT), "two conditions share each flag");

/* The conditions under which a state is reached: @all is @last and those of its @parent. */
struct path {
	struct term *last;
	struct term *all;
	struct path *parent;
	u32 depth;
};

/* A word of a stack, and those of its bits that nothing has written. Both start as NULL. */
struct cell {
	struct term *word;
	struct term *unwritten;
};

/**
 * struct state - a machine at one place in its program
 * @side: what it belongs to
 * @path: NULL once it is known that no input leads here
 * @regs: the registers
 * @flags: whether each even &enum rejit_cond holds; NULL where no row's semantics says
 * @memory: all but the stack
 * @history: the calls and atomics so far, with their arguments and the memory at each
 * @stack: may be another state's too,
 * @owns_stack: unless this is set
 * @at: the index of the next instruction, or its offset
 * @round: how often it has gone back in the loop that it is in
 * @unrolled: how many of those times depended on the inputs
 * @at_last_round: the path's condition when it last did
 */
struct state {
	struct side *side;
	struct path *path;
	struct wide regs[NR_REGS];
	struct term *flags[NR_FLAGS];
	struct memory *memory;
	struct term *history;
	struct cell *stack;
	bool owns_stack;
	u32 at;
	u32 round;
	u32 unrolled;
	struct term *at_last_round;
};

struct states {
	struct state **all;
	u32 count;
};

/* An access to memory that is not stack, which is made when @when holds. */
struct touch {
	struct wide address;
	u32 size;
	bool writes;
	struct term *when;
};

enum fault_kind {
	FAULT_DYNAMIC,		/* right code might do it too, in a state that cannot arise */
	FAULT_STATIC,		/* the code is wrong, however it got there */
	FAULT_UNSUPPORTED,	/* the prover cannot follow the code any further */
};

/* A rule that the machine's code breaks when @when holds. */
struct fault {
	struct term *when;
	enum fault_kind kind;
	char text[120];
};

/*
 * Only a run on known inputs keeps these. @unmodelled names a helper that the compiler may
 * have inlined, and that has no semantics here.
 */
struct event {
	struct term *history;
	struct memory *memory;
	const char *unmodelled;
	char text[160];
};

/* A byte that such a run has read, after so many calls. */
struct reading {
	u64 address;
	u32 epoch;
	u8 value;
};

/**
 * struct side - one run, of the bytecode or of the machine's code
 * @claim: what is being proved
 * @reference: for the machine's side, the bytecode's; otherwise NULL
 * @substitute: if set, may give a term of the bytecode's for one of the machine's that equals it
 * @is_infeasible: if set, says whether no input that matters leads along a path
 * @bound: how often a loop may go round, when that depends on the inputs
 * @stack_top: the stack pointer on entry
 * @stack_below: bytes that may be used under that
 * @stack_above: and from it on
 * @assumed: what is taken to be true
 * @assumptions: a bit for each &enum assumption
 * @cut_off: true for the inputs on which a loop goes past the bound
 * @most_rounds: of any loop
 * @ended: the states that have left the program
 * @end: those, merged; or NULL
 * @packet: the address of an skb's linear area, if one has been read
 * @compared: on known inputs, a hash of the values that the bytecode has compared
 */
struct side {
	const struct claim *claim;
	const struct side *reference;
	struct term *(*substitute)(const struct state *s, struct term *t);
	bool (*is_infeasible)(const struct state *s);
	u32 bound;
	struct wide stack_top;
	u32 stack_below;
	u32 stack_above;
	struct term *assumed;
	u32 assumptions;
	struct term *cut_off;
	u32 most_rounds;
	struct states ended;
	struct state *end;
	struct wide packet;
	u64 compared;
	struct touch *touches;
	u32 nr_touches;
	struct fault *faults;
	u32 nr_faults;
	struct event *events;
	u32 nr_events;
	struct reading *readings;
	u32 nr_readings;
};

static inline const struct rejit_target *target_of(const struct state *s)
{
	return s->side->claim->options->target;
}

static inline const struct rejit_source *source_of(const struct state *s)
{
	return s->side->claim->source;
}

static inline u32 word_size(const struct state *s)
{
	return target_of(s)->word_size;
}

/* As much of @value as a pointer has. */
static inline struct wide as_word(const struct state *s, struct wide value)
{
	return word_size(s) == 4 ? widen(value.lo) : value;
}

static inline struct wide plus(struct wide address, s64 offset)
{
	return offset ? wide_add(address, wide_const(offset)) : address;
}

/* The inputs that have no arguments but their names. Both sides see the same. */
enum symbol {
	SYM_CONTEXT, SYM_SECOND, SYM_CHAINED, SYM_WITNESS, SYM_TASK, SYM_PERCPU, SYM_HISTORY,
	SYM_STACK, SYM_FRAME, SYM_SEAL, SYM_REGISTER, SYM_CELL, SYM_CLOBBERED,
};

/* facts.c */
struct term *symbol(enum input kind, enum symbol which, u32 index);
struct wide symbol_word(const struct state *s, enum input kind, enum symbol which, u32 index);
/* A term that equals @t in @s, and is likelier to be one that the other side has. */
struct term *simplest(const struct state *s, struct term *t);
struct wide read_register(struct state *s, u32 reg, u32 width);
void assume(struct state *s, struct term *condition, enum assumption why);
__printf(3, 4) void fault(struct state *s, struct term *condition, const char *fmt, ...);
void fault_of_kind(struct state *s, enum fault_kind kind, const char *text);

/* state.c */
struct state *state_new(struct side *side);
/* Returns the state in which @condition holds, or NULL. In @s it does not. */
struct state *state_fork(struct state *s, struct term *condition);
/* Returns NULL if there are none. Empties the list. */
struct state *states_merge(struct states *list);
/* Merge @other, which may be NULL, into @s, which may be dead. */
void state_join(struct state *s, struct state *other);

static inline void states_add(struct states *list, struct state *s)
{
	if (s && s->path)
		push(list->all, list->count) = s;
}

/* flow.c: running a function's states in such an order that they meet */

struct graph {
	void *data;
	/* Where control may go from @at, not counting calls. Returns how many places. */
	u32 (*successors)(void *data, u32 at, u32 *next);
	struct vertex *vertices;
	u32 *stack;
	u32 depth;
	u32 clock;
};

/* One call of a function. */
struct activation {
	struct graph *graph;
	struct states waiting;
	struct states returned;
	void (*step)(struct activation *a, struct state *s);
	u32 depth;
	/* For the machine: where to return to. For the bytecode: whether that only exits. */
	struct wide link;
	bool is_last;
};

void graph_init(struct graph *graph, u32 size, void *data,
		u32 (*successors)(void *data, u32 at, u32 *next));
/* Either takes NULL or a dead state, and ignores it. */
void enter_at(struct activation *a, struct state *s, u32 at);
void go_to(struct activation *a, struct state *s, u32 at);
/* Returns those that have returned, merged; or NULL. */
struct state *run_activation(struct activation *a);

/* memory.c and stack.c. Values are zero-extended. */

struct wide load(struct state *s, struct wide address, u32 size);
void store(struct state *s, struct wide address, u32 size, struct wide value);
/* A load that does not count as touching anything, and the other way round. */
struct wide read_memory(struct state *s, struct wide address, u32 size);
void touch(struct state *s, struct wide address, u32 size, bool writes, struct term *when);
struct memory *memory_after(struct term *history);
struct memory *memory_choice(struct term *condition, struct memory *then, struct memory *otherwise);
struct term *memory_byte(struct side *side, struct memory *memory, struct wide address);
/* Whether both were made by the very same steps. */
bool has_same_stores(const struct memory *a, const struct memory *b);
/* The byte at an address that could be any. Memories are equal if that always is. */
struct term *memory_witness(const struct state *s);
struct term *same_address(struct wide a, struct wide b);

bool is_on_stack(const struct state *s, struct wide address);
/* With no @value, a load. With @unwritten, of which bits nothing has written. */
struct wide stack_access(struct state *s, struct wide address, u32 size, const struct wide *value,
			 struct term *when, bool unwritten);
/* Make it as if nothing had written the words in this range of offsets from the top. */
void stack_forget(struct state *s, s32 from, s32 to);
void stack_merge(struct state *s, struct term *is_first, const struct state *other);

/* tables.c: memory that cannot change. Returns false for any other. */
bool load_constant(struct state *s, struct wide address, u32 size, struct wide *value);

/* history.c: what others can observe, in order */

struct wide atomic_read(struct state *s, struct wide address, u32 size);
void atomic_write(struct state *s, struct wide address, u32 size, struct wide value);
/* An addition that is atomic, in code that may or may not need it to be. */
void atomic_bump(struct state *s, struct wide address, u32 size, struct wide amount);
/* End @s with a result, or by going on to another program. */
void leave_with(struct state *s, struct wide result);
void leave_for(struct state *s, struct wide function, struct wide context, struct wide second);

/* A call, with each argument cut to its width. The result goes to %REG_RESULT. */
struct call {
	const struct rejit_helper *helper;
	struct wide args[REJIT_MAX_ARGS];
};

/* Of a helper that may do anything that its description allows. */
void call_opaque(struct state *s, const struct call *call);

/* calls.c, helpers.c and lookups.c: the helpers whose semantics is known */

typedef void helper_model(struct state *s, const struct call *call);

/* With every argument 0. */
struct call call_of(const struct rejit_helper *helper);
struct wide fit_width(const struct state *s, struct wide value, enum rejit_width width);
const struct rejit_map *map_at(const struct state *s, struct wide address);
struct wide percpu_offset(struct state *s);
void call_either(struct state *s, const struct call *call, struct term *condition,
		 helper_model *then, helper_model *otherwise);
void call_helper(struct state *s, const struct call *call);
/* Returns the condition under which a legacy load fails. */
struct term *load_packet(struct state *s, struct wide skb, struct term *offset, u32 size,
			 struct wide *value);
void look_up(struct state *s, const struct call *call);

/* decode.c */

/* Each operand is a register's number, an immediate or an address. */
struct decoded {
	const struct rejit_form *form;
	u64 address;
	s64 operands[REJIT_MAX_FIELDS];
};

/* Sets the operands, given the form and the address, if @word is an instruction of that form. */
bool decode_operands(struct decoded *insn, u64 word);
/* Leaves the form NULL if no row that the CPU has is at @offset. */
struct decoded decode(const struct claim *claim, u64 offset);

/* semantics.c */

/* Besides @s itself, an instruction may leave a state that @skips some of its effects. */
struct effect {
	struct state *skips;
	bool jumps;
	bool links;
	struct wide target;
};

struct effect perform(struct state *s, const struct decoded *insn);

/* bytecode.c and machine.c */
u32 access_size(const struct bpf_insn *insn);
/* Run a side, and set its end. */
void run_bytecode(struct side *side);
void run_machine(struct side *side);

#endif /* TOOLS_PROVE_SYMEX_H */
