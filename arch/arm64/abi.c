// SPDX-License-Identifier: GPL-2.0
/*
 * Frames, calls and moves under the AAPCS64.
 *
 * From the stack pointer up, a frame has the frame record if the function calls,
 * the other locals, and the saved registers. With the record lowest, storing it
 * can make the whole frame. The stack pointer stays a multiple of 16.
 */
#include "arch/arm64/backend.h"

#define PAIR_SIZE	16

static void move(struct rejit_emitter *e, u32 dst, u32 src)
{
	rejit_emit(e, MOV_X, dst, src);
}

static void frame_address(struct rejit_emitter *e, u32 dst, u32 offset)
{
	rejit_emit(e, ADD_I_X, dst, SP, offset);
}

static void load(struct rejit_emitter *e, u32 dst, u32 offset)
{
	rejit_emit(e, LDRX_I, dst, SP, offset);
}

static void store(struct rejit_emitter *e, u32 src, u32 offset)
{
	rejit_emit(e, STRX_I, src, SP, offset);
}

/**
 * struct frame_plan - how a frame is built and dropped
 * @saved: the registers to save, made up to an even number
 * @saved_size: their bytes
 * @locals: the bytes below them
 * @at_once: the record's store and load move the stack pointer all the way
 */
struct frame_plan {
	u32 saved;
	u32 saved_size;
	u32 locals;
	bool at_once;
};

static struct frame_plan plan_frame(struct rejit_emitter *e, const struct rejit_frame *frame)
{
	struct frame_plan plan = { frame->saved, .locals = round_up(frame->locals, PAIR_SIZE) };

	if (hweight32(plan.saved) % 2)
		plan.saved |= BIT(__ffs64(A64_PRESERVED & ~plan.saved));
	plan.saved_size = 8 * hweight32(plan.saved);
	plan.at_once = frame->calls && rejit_fits(e, POP, plan.locals + plan.saved_size);
	return plan;
}

static u32 take_lowest(u32 *registers)
{
	u32 reg = __ffs64(*registers);

	*registers &= *registers - 1;
	return reg;
}

/* Store or load @registers, two at a time, from @offset up. */
static void transfer(struct rejit_emitter *e, enum a64_form row, u32 registers, u32 offset)
{
	for (; registers; offset += PAIR_SIZE) {
		u32 first = take_lowest(&registers);

		rejit_emit(e, row, first, take_lowest(&registers), SP, offset);
	}
}

static void push(struct rejit_emitter *e, u32 registers, u32 size)
{
	u32 first = take_lowest(&registers);

	rejit_emit(e, PUSH, first, take_lowest(&registers), -(s64)size);
	transfer(e, STP_X, registers, PAIR_SIZE);
}

static void pop(struct rejit_emitter *e, u32 registers, u32 size)
{
	u32 first = take_lowest(&registers), second = take_lowest(&registers);

	transfer(e, LDP_X, registers, PAIR_SIZE);
	rejit_emit(e, POP, first, second, size);
}

static void prologue(struct rejit_emitter *e, struct rejit_frame *frame)
{
	struct frame_plan plan = plan_frame(e, frame);

	frame->size = plan.locals + plan.saved_size;
	if (frame->calls)
		emit_bare(e, PACIASP);
	if (plan.at_once) {
		push(e, REGS(FP, LR), frame->size);
		transfer(e, STP_X, plan.saved, plan.locals);
	} else {
		if (plan.saved)
			push(e, plan.saved, plan.saved_size);
		if (plan.locals)
			rejit_emit(e, SUB_I_X, SP, SP, plan.locals);
		if (frame->calls)
			transfer(e, STP_X, REGS(FP, LR), 0);
	}
	if (frame->calls)
		frame_address(e, FP, 0);
}

static void epilogue(struct rejit_emitter *e, const struct rejit_frame *frame, bool and_return)
{
	struct frame_plan plan = plan_frame(e, frame);

	if (plan.at_once) {
		transfer(e, LDP_X, plan.saved, plan.locals);
		pop(e, REGS(FP, LR), frame->size);
	} else {
		if (frame->calls)
			transfer(e, LDP_X, REGS(FP, LR), 0);
		if (plan.locals)
			rejit_emit(e, ADD_I_X, SP, SP, plan.locals);
		if (plan.saved)
			pop(e, plan.saved, plan.saved_size);
	}
	if (frame->calls)
		emit_bare(e, AUTIASP);
	if (and_return)
		emit_bare(e, RET);
}

static void jump_register(struct rejit_emitter *e, u32 reg)
{
	rejit_emit(e, BR, reg);
}

/* A module may be 2 GB from the kernel, far beyond the reach of BL. */
static void call(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	u64 address = rejit_immediate_of(insn);

	if (rejit_label_of(insn)) {
		rejit_emit(e, BL_LOCAL, rejit_label_arg(rejit_label_of(insn)));
	} else if (rejit_reaches(e, BL, address)) {
		rejit_emit(e, BL, address);
	} else {
		rejit_arm64_constant(e, X16, address);
		rejit_emit(e, BLR, X16);
	}
}

static void expand(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	if (rejit_row_id(e, insn) == CALL)
		call(e, insn);
	else if (rejit_row_id(e, insn) == LOAD_NEAR)
		rejit_arm64_load_near(e, insn->op[0].reg, rejit_immediate_of(insn));
	else
		rejit_arm64_expand_atomic(e, insn);
}

static void landing(struct rejit_emitter *e)
{
	emit_bare(e, BTI_C);
}

const struct rejit_target_ops rejit_arm64_ops = {
	.select = rejit_arm64_select,
	.combine = rejit_arm64_combine,
	.move = move,
	.constant = rejit_arm64_constant,
	.image_address = rejit_arm64_near_address,
	.frame_address = frame_address,
	.load = load,
	.store = store,
	.prologue = prologue,
	.epilogue = epilogue,
	.jump_register = jump_register,
	.expand = expand,
	.peephole = rejit_arm64_peephole,
	.landing = landing,
	.is_hazard = rejit_arm64_clash,
};
