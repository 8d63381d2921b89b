/* SPDX-License-Identifier: GPL-2.0 */
/* All that the portable compiler knows of a back end. */
#ifndef REJIT_TARGET_H
#define REJIT_TARGET_H

#include "translate/target/form.h"

struct ir_node;
struct rejit_emitter;
struct rejit_insn;

/**
 * struct rejit_frame - a function's stack frame
 * @saved: the preserved registers that the function writes
 * @locals: bytes that it uses from the stack pointer up, a multiple of 8: the
 *	area that callees are owed, BPF stack, and spill slots
 * @calls: it calls other functions
 * @size: set by the prologue: all the bytes by which the stack grows
 */
struct rejit_frame {
	u32 saved;
	u32 locals;
	bool calls;
	u32 size;
};

/* No frame's locals are larger, so that one short offset reaches any of them. */
#define REJIT_MAX_LOCALS	4080

/**
 * struct rejit_abi - registers and calling convention
 * @order: the registers to allocate, best first
 * @nr_registers: their number
 * @reserved: those of them that are left alone,
 * @reserved_by: given these features
 * @preserved: those that a function must give back as it found them
 * @sp: the stack pointer
 * @nr_c_arguments: C passes this many words in registers, the rest on the stack
 * @call_area: bytes at the stack pointer that belong to any callee
 * @entry: defines each argument word, in order, in a class of one register
 * @call: result words, argument words, then an address and a label, of which
 *	the label is NULL for a C function. Subprograms use all the argument
 *	registers, so there must be enough for five 64-bit values.
 * @ret: reads the result words
 * @tail: reads two argument words, then has a register and a label, of which
 *	one says where to go once the frame is dropped
 *
 * The four rows are pseudo-instructions.
 */
struct rejit_abi {
	const u8 *order;
	unsigned int nr_registers;
	u32 reserved;
	u32 reserved_by;
	u32 preserved;
	u8 sp;
	u8 nr_c_arguments;
	u16 call_area;
	const struct rejit_form *entry;
	const struct rejit_form *call;
	const struct rejit_form *ret;
	const struct rejit_form *tail;
};

/**
 * struct rejit_convention - the C calling convention, said again for "rejit prove"
 * @sp: the stack pointer,
 * @stack_align: which is a multiple of this at a call
 * @call_area: bytes from there up that belong to the callee
 * @link: holds the address to return to
 * @zero: reads as 0; or %REJIT_NO_REG
 * @pc: jumps when it is loaded; or %REJIT_NO_REG
 * @first_argument: also holds the result
 * @nr_arguments: in registers; the rest are on the stack
 * @extends: an argument or a result of 32 bits fills its register
 * @preserved: by a callee
 *
 * The compiler does not read this, and the prover does not read &struct rejit_abi.
 */
struct rejit_convention {
	u8 sp;
	u8 stack_align;
	u8 call_area;
	u8 link;
	u8 zero;
	u8 pc;
	u8 first_argument;
	u8 nr_arguments;
	bool extends;
	u32 preserved;
};

/**
 * struct rejit_target_ops - the code that a back end supplies
 * @select: emit one IR node and return the value that holds its result; see
 *	machine/select.h for the nodes that reach it
 * @combine: optional. Improve one block's instructions before allocation, when
 *	dead ones are gone and each value's uses are counted.
 * @move: copy a whole register
 * @constant: set a whole register
 * @image_address: set it to an address in the image, in as many bytes whatever that is
 * @frame_address: set a register to the stack pointer plus an offset
 * @load: load a word from that address
 * @store: store one there. Before allocation, @src is a virtual register.
 * @prologue: build the frame
 * @epilogue: drop it, and if @and_return is set, return
 * @jump_register: leave for the function that a register points to
 * @expand: replace &rejit_abi.call, or a pseudo-instruction of the back end's own
 * @peephole: optional. Improve a whole function's final instructions.
 * @widen: optional. Replace a branch that is out of reach and has no longer
 *	form, or return false to have it inverted round a jump.
 * @landing: optional. Mark an entry of the image as a target of indirect calls.
 * @is_hazard: optional. Whether an erratum forbids that @second directly follow @first.
 *
 * The ops insert at the emitter's position; the caller removes what they replace.
 * Those from @move to @store must keep the flags and need no other register.
 */
struct rejit_target_ops {
	u32 (*select)(struct rejit_emitter *e, struct ir_node *node);
	void (*combine)(struct rejit_emitter *e, struct rejit_insn *head);
	void (*move)(struct rejit_emitter *e, u32 dst, u32 src);
	void (*constant)(struct rejit_emitter *e, u32 dst, u64 value);
	void (*image_address)(struct rejit_emitter *e, u32 dst, u64 address);
	void (*frame_address)(struct rejit_emitter *e, u32 dst, u32 offset);
	void (*load)(struct rejit_emitter *e, u32 dst, u32 offset);
	void (*store)(struct rejit_emitter *e, u32 src, u32 offset);
	void (*prologue)(struct rejit_emitter *e, struct rejit_frame *frame);
	void (*epilogue)(struct rejit_emitter *e, const struct rejit_frame *frame, bool and_return);
	void (*jump_register)(struct rejit_emitter *e, u32 reg);
	void (*expand)(struct rejit_emitter *e, const struct rejit_insn *insn);
	void (*peephole)(struct rejit_emitter *e, struct rejit_insn *head);
	bool (*widen)(struct rejit_emitter *e, const struct rejit_insn *insn);
	void (*landing)(struct rejit_emitter *e);
	bool (*is_hazard)(const struct rejit_emitter *e, const struct rejit_insn *first,
			  const struct rejit_insn *second);
};

/* A capability that every CPU of a target has, or that none has. */
#define REJIT_ALWAYS	0
#define REJIT_NEVER	BIT(31)

/**
 * struct rejit_abilities - what the IR may ask of a back end
 * @divide: features needed to divide words; otherwise a function is called
 * @select: features that make a select no dearer than a branch
 * @percpu: features needed for %IR_PERCPU_OFFSET
 * @current_task: features needed for %IR_CURRENT_TASK
 * @divide_traps: division by zero, or of the least number by -1, must not run
 * @free_zext: a 32-bit result is zero-extended at no cost
 * @fast_branches: to compare and branch takes one cycle rather than two, if it is predicted
 * @scaled_offsets: if not 0, an offset may be this many times the size of the access
 * @speculate: how many operations are worth running in vain to save a branch
 * @reuse_distance: how many instructions a register had best be idle between two values,
 *	which the scheduler can then overlap; 0 if registers are too few for that
 */
struct rejit_abilities {
	u32 divide;
	u32 select;
	u32 percpu;
	u32 current_task;
	bool divide_traps;
	bool free_zext;
	bool fast_branches;
	u16 scaled_offsets;
	u8 speculate;
	u8 reuse_distance;
};

/**
 * struct rejit_target - a back end
 * @name: as a user spells it
 * @word_size: of a register and a pointer: 4 or 8
 * @big_endian: the order of data, and of the bytes in a @code_unit
 * @code_unit: instructions are stored in pieces this large, the highest first
 * @bytes_per_insn: a low estimate of the unoptimised code for one BPF instruction
 * @entry_bias: added to an address to make a function pointer
 * @branch_boundary: if not 0, no branch may straddle a multiple of this
 * @feature_names: by bit number, and then NULL
 * @baseline: those that every CPU with this instruction set has
 * @classes: all register classes
 * @nr_classes: their number
 * @forms: the table of forms, which emitters index
 * @nr_forms: their number
 * @jump: the shortest unconditional branch; its one operand is a label
 * @nop: one @code_unit that does nothing; needed only with @branch_boundary
 *	or &rejit_target_ops.is_hazard
 * @abi: see &struct rejit_abi
 * @convention: see &struct rejit_convention
 * @can: see &struct rejit_abilities
 * @ops: see &struct rejit_target_ops
 */
struct rejit_target {
	const char *name;
	u8 word_size;
	bool big_endian;
	u8 code_unit;
	u8 bytes_per_insn;
	u8 entry_bias;
	u32 branch_boundary;
	const char *const *feature_names;
	u32 baseline;
	const struct rejit_class *classes;
	unsigned int nr_classes;
	const struct rejit_form *forms;
	unsigned int nr_forms;
	const struct rejit_form *jump;
	const struct rejit_form *nop;
	struct rejit_abi abi;

	REJIT_PROOF_FIELD(struct rejit_convention, convention);
	struct rejit_abilities can;
	const struct rejit_target_ops *ops;
};

#endif /* REJIT_TARGET_H */
