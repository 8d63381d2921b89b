/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of rejit_pass_build() share. */
#ifndef REJIT_BUILD_H
#define REJIT_BUILD_H

#include "translate/bpf/bpf.h"

/**
 * struct ir_instance - a copy of a subprogram in the function
 * @subprog: the subprogram
 * @caller: the instance that it is inlined into, or NULL
 * @depth: how many callers it has
 * @area: its BPF frame
 * @at: its next instruction
 * @blocks: for each of its instructions that is jumped to, once that is known
 * @after: where its caller goes on
 * @is_last: its result is the program's, so a tail call from it need not come back
 * @count: if not NULL, the count of tail calls that its caller goes on with
 */
struct ir_instance {
	const struct rejit_subprog_info *subprog;
	struct ir_instance *caller;
	u32 depth;
	u32 area;
	u32 at;
	struct ir_block **blocks;
	struct ir_block *after;
	bool is_last;
	struct ir_node *count;
};

/**
 * struct ir_builder - the state of rejit_pass_build()
 * @f: the function; its cursor is NULL where no control flows
 * @instance: the one being built
 * @value: of each register, by type, as far as it is at hand in this block. If
 *	only the i32 is, the register holds its zero extension.
 * @unsaved: the registers whose variables are out of date
 */
struct ir_builder {
	struct ir_function *f;
	struct ir_instance *instance;
	struct ir_node *value[REJIT_NR_BPF_REGS][IR_I64 + 1];
	u32 unsaved;
};

/* The SSA variables. The count is of the tail calls made so far. */
enum ir_variable {
	IR_VARIABLE_COUNT,
	IR_VARIABLE_AX,
	IR_VARIABLE_R0,
};

/* R6-R9 */
#define IR_NR_PRESERVED	4

/* registers.c */
u32 ir_variable_of(const struct ir_builder *b, unsigned int reg);
void ir_save_registers(struct ir_builder *b);
void ir_resume_in(struct ir_builder *b, struct ir_block *block);
struct ir_node *ir_read(struct ir_builder *b, unsigned int reg, enum ir_type type);
void ir_write(struct ir_builder *b, unsigned int reg, struct ir_node *value);

/* data.c */
struct ir_node *ir_read_operand(struct ir_builder *b, const struct bpf_insn *insn,
				enum ir_type type);
void ir_build_alu(struct ir_builder *b, const struct bpf_insn *insn);
void ir_build_access(struct ir_builder *b, const struct bpf_insn *insn);

/* entry.c, calls.c and tail_calls.c */
void ir_build_entry(struct ir_builder *b);
void ir_build_helper_call(struct ir_builder *b, const struct rejit_helper *helper);
void ir_build_local_call(struct ir_builder *b, struct rejit_subprog_info *callee);
void ir_resume_original(struct ir_function *f, struct ir_node *context, struct ir_node *insns,
			struct ir_node *count);
struct ir_node *ir_build_tail_call(struct ir_builder *b, struct ir_block *failed);

#endif /* REJIT_BUILD_H */
