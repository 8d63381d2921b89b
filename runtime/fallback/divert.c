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

/* A probe without this would be optimised into a jump, which ignores a change of the PC. */
static void keep_breakpoint(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static int jump(struct pt_regs *regs, unsigned long address)
{
	instruction_pointer_set(regs, address & ~THUMB_BIT);
	return 1;
}

/* These two are for a probe's handler, which returns their result. */
int rejit_divert(struct rejit_diversion *diversion, struct pt_regs *regs, void *to)
{
	if (within_module(regs->ARM_lr, THIS_MODULE))
		return 0;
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

int rejit_diversion_start(struct rejit_diversion *diversion, const char *function,
			  kprobe_pre_handler_t handler)
{
	int err;

	diversion->kprobe = (struct kprobe) {
		.symbol_name = function, .pre_handler = handler, .post_handler = keep_breakpoint,
	};
	err = register_kprobe(&diversion->kprobe);
	if (err)
		diversion->kprobe.pre_handler = NULL;
	return err;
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
