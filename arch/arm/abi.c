// SPDX-License-Identifier: GPL-2.0
/*
 * Frames, calls and moves under the AAPCS.
 *
 * A frame is the saved registers, pushed with lr, and the locals below them. The
 * stack pointer stays a multiple of 8, as callees and LDREXD need.
 */
#include "arch/arm/backend.h"

static void move(struct rejit_emitter *e, u32 dst, u32 src)
{
	rejit_emit(e, MOV_R, dst, src);
}

/* The lowest bits of @value that one A32 immediate can hold. */
static u32 first_piece(u32 value)
{
	return value ? value & 0xffU << (__ffs64(value) & ~1) : 0;
}

static unsigned int count_pieces(u32 value)
{
	unsigned int count;

	for (count = 0; value; count++)
		value -= first_piece(value);
	return count;
}

/* ARMv6 builds a constant in up to four steps, which spares the code a literal pool. */
static void constant_in_pieces(struct rejit_emitter *e, u32 dst, u32 value)
{
	bool invert = count_pieces(~value) < count_pieces(value);
	u32 rest = invert ? ~value : value;

	rejit_emit(e, invert ? MVN_I : MOV_I, dst, first_piece(rest));
	while (rest -= first_piece(rest))
		rejit_emit(e, invert ? BIC_I : ORR_I, dst, dst, first_piece(rest));
}

static void constant(struct rejit_emitter *e, u32 dst, u64 value)
{
	if (rejit_fits(e, MOV_I, value)) {
		rejit_emit(e, MOV_I, dst, value);
	} else if (rejit_fits(e, MVN_I, (u32)~value)) {
		rejit_emit(e, MVN_I, dst, (u32)~value);
	} else if (rejit_available(e, MOVW)) {
		rejit_emit(e, MOVW, dst, (u16)value);
		if (value >> 16)
			rejit_emit(e, MOVT, dst, dst, value >> 16);
	} else {
		constant_in_pieces(e, dst, value);
	}
}

static void image_address(struct rejit_emitter *e, u32 dst, u64 address)
{
	unsigned int shift;

	if (rejit_available(e, MOVW)) {
		rejit_emit(e, MOVW, dst, (u16)address);
		rejit_emit(e, MOVT, dst, dst, address >> 16);
		return;
	}
	rejit_emit(e, MOV_I, dst, address & 0xff);
	for (shift = 8; shift < 32; shift += 8)
		rejit_emit(e, ORR_I, dst, dst, address & 0xffULL << shift);
}

static void frame_address(struct rejit_emitter *e, u32 dst, u32 offset)
{
	if (!offset) {
		move(e, dst, SP);
	} else if (rejit_fits(e, ADD_I, offset)) {
		rejit_emit(e, ADD_I, dst, SP, offset);
	} else if (rejit_fits(e, ADDW, offset)) {
		rejit_emit(e, ADDW, dst, SP, offset);
	} else {
		rejit_emit(e, ADD_I, dst, SP, first_piece(offset));
		rejit_emit(e, ADD_I, dst, dst, offset - first_piece(offset));
	}
}

static void load(struct rejit_emitter *e, u32 dst, u32 offset)
{
	rejit_emit(e, LDR_I, dst, SP, offset)->aligned = true;
}

static void store(struct rejit_emitter *e, u32 src, u32 offset)
{
	rejit_emit(e, STR_I, src, SP, offset)->aligned = true;
}

static void adjust_stack(struct rejit_emitter *e, enum arm_form row, u32 bytes)
{
	while (bytes) {
		u32 step = rejit_fits(e, row, bytes) ? bytes : first_piece(bytes);

		rejit_emit(e, row, step);
		bytes -= step;
	}
}

/* One more register keeps the stack aligned in fewer instructions than a subtraction. */
static u32 pushed_registers(const struct rejit_frame *frame)
{
	u32 list = frame->saved ? frame->saved | REG(LR) : 0;
	u32 spare = ARM_PRESERVED & ~list;

	if (hweight32(list) % 2)
		list |= spare & -spare;
	return list;
}

static void prologue(struct rejit_emitter *e, struct rejit_frame *frame)
{
	u32 list = pushed_registers(frame), pushed = 4 * hweight32(list);

	frame->size = round_up(pushed + frame->locals, 8);
	if (list)
		rejit_emit(e, PUSH, list);
	adjust_stack(e, SP_SUB, frame->size - pushed);
}

static void epilogue(struct rejit_emitter *e, const struct rejit_frame *frame, bool and_return)
{
	u32 list = pushed_registers(frame);

	adjust_stack(e, SP_ADD, frame->size - 4 * hweight32(list));
	if (list)
		rejit_emit(e, POP, and_return ? (list & ~REG(LR)) | REG(PC) : list);
	else if (and_return)
		rejit_emit(e, BX, LR);
}

static void jump_register(struct rejit_emitter *e, u32 reg)
{
	rejit_emit(e, BX, reg);
}

/* Bit 0 of a function pointer tells Thumb from A32; BLX changes to the other. */
static void call(struct rejit_emitter *e, u32 pointer)
{
	enum arm_form direct = (pointer & 1) == e->c->target->entry_bias ? BL : BLX_I;

	if (rejit_reaches(e, direct, pointer & ~1)) {
		rejit_emit(e, direct, pointer & ~1);
	} else {
		constant(e, IP, pointer);
		rejit_emit(e, BLX_R, IP);
	}
}

static void expand(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	if (rejit_row_id(e, insn) != CALL)
		rejit_arm_expand_atomic(e, insn);
	else if (rejit_label_of(insn))
		rejit_emit(e, BL_LOCAL, rejit_label_arg(rejit_label_of(insn)));
	else
		call(e, rejit_immediate_of(insn));
}

const struct rejit_target_ops rejit_arm_ops = {
	.select = rejit_arm_select,
	.move = move,
	.constant = constant,
	.image_address = image_address,
	.frame_address = frame_address,
	.load = load,
	.store = store,
	.prologue = prologue,
	.epilogue = epilogue,
	.jump_register = jump_register,
	.expand = expand,
	.peephole = rejit_arm_peephole,
	.widen = rejit_arm_widen,
};
