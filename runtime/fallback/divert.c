// SPDX-License-Identifier: GPL-2.0
/*
 * Diverts calls of a kernel function with a kprobe on its first instruction. The probe's handler
 * runs with interrupts off and only sets the PC, so the module's function then runs as the
 * kernel's would have: in the caller's context, with its arguments, and free to sleep.
 */

#include <linux/wait_bit.h>

#include "runtime/fallback/internal.h"

/* A pointer to Thumb code has this bit set, and the PC does not. */
#define THUMB_BIT	IS_ENABLED(CONFIG_THUMB2_KERNEL)

/* Thumb's 16-bit PUSH has a bit for each of r0 to r7, and then one for lr. */
#define NARROW_PUSH	0xb400
#define PUSHES_LR	BIT(8)
#define PUSH_LIST	GENMASK(8, 0)

/* A probe without this would be optimised into a jump, which ignores a change of the PC. */
static void keep_breakpoint(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static int jump(struct pt_regs *regs, unsigned long address)
{
	instruction_pointer_set(regs, address & ~THUMB_BIT);
	return 1;
}

static bool is_narrow(const struct kprobe *kprobe)
{
	return THUMB_BIT && kprobe->opcode <= U16_MAX;
}

/*
 * These three are for a probe's handler, which returns the result.
 *
 * The kernel's emulation of 16-bit instructions loads r7 without telling its compiler. If that has
 * put the pointer to @regs there, the results go to a wild address. So a PUSH is emulated here,
 * in the gap that the exception leaves on the stack for the purpose.
 */
int rejit_let_run(const struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned long *sp = (unsigned long *)regs->ARM_sp;
	int reg;

	if (!is_narrow(kprobe))
		return 0;
	if (kprobe->opcode & PUSHES_LR)
		*--sp = regs->ARM_lr;
	for (reg = 7; reg >= 0; reg--)
		if (kprobe->opcode & BIT(reg))
			*--sp = regs->uregs[reg];
	regs->ARM_sp = (unsigned long)sp;
	return jump(regs, instruction_pointer(regs) + sizeof(u16));
}

int rejit_divert(struct rejit_diversion *diversion, struct pt_regs *regs, void *to)
{
	if (within_module(regs->ARM_lr, THIS_MODULE))
		return rejit_let_run(&diversion->kprobe, regs);
	WRITE_ONCE(diversion->original, (void *)(instruction_pointer(regs) | THUMB_BIT));
	atomic_inc(&diversion->nr_callers);
	return jump(regs, (unsigned long)to);
}

int rejit_return_at_once(struct pt_regs *regs, unsigned long result)
{
	regs->ARM_r0 = result;
	return jump(regs, regs->ARM_lr);
}

/* The last thing that the module's function does before it returns. */
void rejit_diversion_leave(struct rejit_diversion *diversion)
{
	if (atomic_dec_and_test(&diversion->nr_callers))
		wake_up_var(&diversion->nr_callers);
}

/* Stop the diversion even if this fails. */
int rejit_diversion_start(struct rejit_diversion *diversion, const char *function,
			  kprobe_pre_handler_t handler)
{
	struct kprobe *kprobe = &diversion->kprobe;
	int err;

	*kprobe = (struct kprobe) {
		.symbol_name = function, .pre_handler = handler, .post_handler = keep_breakpoint,
		.flags = KPROBE_FLAG_DISABLED,
	};
	err = register_kprobe(kprobe);
	if (err) {
		kprobe->pre_handler = NULL;
		return err;
	}
	if (!diversion->never_runs && is_narrow(kprobe) &&
	    (kprobe->opcode & ~PUSH_LIST) != NARROW_PUSH)
		return -EOPNOTSUPP;
	return enable_kprobe(kprobe);
}

/* Returns when no task is in the module's function, not even in its last instructions. */
void rejit_diversion_stop(struct rejit_diversion *diversion)
{
	if (!diversion->kprobe.pre_handler)
		return;
	unregister_kprobe(&diversion->kprobe);
	diversion->kprobe.pre_handler = NULL;
	wait_var_event(&diversion->nr_callers, !atomic_read(&diversion->nr_callers));
	rejit_wait_for_runners();
}
