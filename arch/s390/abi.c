// SPDX-License-Identifier: GPL-2.0
/*
 * Frames, calls and moves, as in a kernel built with a packed stack and a back
 * chain. A function saves registers in the area that its caller owes it.
 */
#include "arch/s390/backend.h"

static void move(struct rejit_emitter *e, u32 dst, u32 src)
{
	rejit_emit(e, LGR, dst, src);
}

static void constant(struct rejit_emitter *e, u32 dst, u64 value)
{
	if (rejit_try_emit(e, LGHI, dst, value) || rejit_try_emit(e, LLILL, dst, value) ||
	    (!(u16)value && rejit_try_emit(e, LLILH, dst, value >> 16)) ||
	    rejit_try_emit(e, LLILF, dst, value) || rejit_try_emit(e, LGFI, dst, value))
		return;
	if (rejit_reaches(e, LARL, value)) {
		rejit_emit(e, LARL, dst, value);
		return;
	}
	rejit_emit(e, LLIHF, dst, upper_32_bits(value));
	if (lower_32_bits(value))
		rejit_emit(e, IILF, dst, dst, lower_32_bits(value));
}

static void image_address(struct rejit_emitter *e, u32 dst, u64 address)
{
	rejit_emit(e, LARL, dst, address);
}

static void frame_address(struct rejit_emitter *e, u32 dst, u32 offset)
{
	rejit_emit(e, LAY, dst, SP, offset, NONE);
}

static void load(struct rejit_emitter *e, u32 dst, u32 offset)
{
	rejit_emit(e, LG, dst, SP, offset, NONE);
}

static void store(struct rejit_emitter *e, u32 src, u32 offset)
{
	rejit_emit(e, STG, src, SP, offset, NONE);
}

static u32 save_slot(u32 reg)
{
	return S390_SAVE_AREA + 8 * (reg - R6);
}

/* With a frame, r14 is saved for the unwinder, and r15 so that one load drops the frame. */
static u32 saved_registers(const struct rejit_frame *frame)
{
	return frame->saved | (frame->size ? REGS(R14, SP) : 0);
}

static void transfer(struct rejit_emitter *e, enum s390_form single, enum s390_form multiple,
		     u32 registers, u32 above)
{
	u32 first = __ffs64(registers), last = fls64(registers) - 1;

	if (first == last)
		rejit_emit(e, single, first, SP, above + save_slot(first), NONE);
	else
		rejit_emit(e, multiple, first, last, SP, above + save_slot(first));
}

static void prologue(struct rejit_emitter *e, struct rejit_frame *frame)
{
	frame->size = frame->locals;
	if (saved_registers(frame))
		transfer(e, STG, STMG, saved_registers(frame), 0);
	if (frame->size) {
		move(e, R14, SP);
		rejit_emit(e, AGHI, SP, SP, -(s64)frame->size);
		store(e, R14, S390_BACK_CHAIN);
	}
}

/*
 * An expoline hides an indirect branch from the predictor by running it through
 * EXECUTE. What is predicted instead is the endless loop that follows.
 */
static void jump_register(struct rejit_emitter *e, u32 reg)
{
	if (rejit_has(e->c, REJIT_S390_EXPOLINE)) {
		struct rejit_insn *loop = rejit_new_label(e->c), *branch = rejit_new_label(e->c);

		rejit_emit(e, EXRL, rejit_label_arg(branch));
		rejit_splice(e->at, loop);
		rejit_emit(e, J, rejit_label_arg(loop));
		rejit_splice(e->at, branch);
	}
	rejit_emit(e, BR, reg);
}

static void epilogue(struct rejit_emitter *e, const struct rejit_frame *frame, bool and_return)
{
	if (saved_registers(frame))
		transfer(e, LG, LMG, saved_registers(frame), frame->size);
	if (and_return)
		jump_register(e, R14);
}

static void call(struct rejit_emitter *e, u64 address)
{
	struct rejit_insn *back;

	if (rejit_reaches(e, BRASL, address)) {
		rejit_emit(e, BRASL, address);
		return;
	}
	constant(e, R1, address);
	if (!rejit_has(e->c, REJIT_S390_EXPOLINE)) {
		rejit_emit(e, BASR, R1);
		return;
	}
	back = rejit_new_label(e->c);
	rejit_emit(e, LARL_LOCAL, R14, rejit_label_arg(back));
	jump_register(e, R1);
	rejit_splice(e->at, back);
}

static void expand(struct rejit_emitter *e, const struct rejit_insn *insn)
{
	enum s390_form row = rejit_row_id(e, insn);

	if (row == ON_ODD || row == ON_PAIR)
		rejit_s390_expand_pair(e, insn);
	else if (row != CALL)
		rejit_s390_expand_atomic(e, insn);
	else if (rejit_label_of(insn))
		rejit_emit(e, BRASL_LOCAL, rejit_label_arg(rejit_label_of(insn)));
	else
		call(e, rejit_immediate_of(insn));
}

const struct rejit_target_ops rejit_s390_ops = {
	.select = rejit_s390_select,
	.combine = rejit_s390_combine,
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
};
