// SPDX-License-Identifier: GPL-2.0
/* The parameter fallback_jit, and whether this kernel has what the fallback JIT needs. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>
#include <linux/security.h>

#include "runtime/fallback/internal.h"

/* The lock on the module's parameters guards all of these. */
static bool fallback_jit;
static bool module_is_ready, intercepting;
static char failure[sizeof_field(struct rejit_status, fallback_note)];

/* What the kernel lacks for good, or NULL. */
static const char *missing_feature(void)
{
	if (!IS_ENABLED(CONFIG_BPF_JIT))
		return "the kernel is built without CONFIG_BPF_JIT";
	if (!IS_ENABLED(CONFIG_KPROBES))
		return "the kernel is built without CONFIG_KPROBES";
	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return "the kernel is built without CONFIG_KALLSYMS, which kprobes need";
	if (REJIT_UNREVIEWED || rejit_kernel.jit_refusal)
		return REJIT_UNREVIEWED ?: rejit_kernel.jit_refusal;
	return rejit_kernel.tail_call_size ? NULL : "its JIT would not compile a probe";
}

/* Lockdown keeps kprobes only from user space, but the administrator's intent is the same. */
static bool start(void)
{
	const char *function;
	int err;

	if (missing_feature()) {
		strscpy(failure, missing_feature(), sizeof(failure));
		return false;
	}
	if (security_locked_down(LOCKDOWN_KPROBES)) {
		strscpy(failure, "the kernel's lockdown forbids kprobes", sizeof(failure));
		return false;
	}
	err = rejit_intercept_loads(&function);
	if (err)
		snprintf(failure, sizeof(failure), "cannot probe %s: error %d", function, -err);
	return !err;
}

/* Where it cannot work the parameter is still accepted, so that insmod does not fail. */
static void update(void)
{
	bool wanted = fallback_jit && module_is_ready;

	*failure = '\0';
	if (intercepting && !wanted)
		rejit_release_loads();
	intercepting = wanted && (intercepting || start());
	if (*failure)
		pr_warn("the fallback JIT cannot work: %s\n", failure);
}

static int set_fallback_jit(const char *value, const struct kernel_param *param)
{
	int err = param_set_bool(value, param);

	if (!err)
		update();
	return err;
}

static const struct kernel_param_ops fallback_jit_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_fallback_jit,
	.get = param_get_bool,
};

module_param_cb(fallback_jit, &fallback_jit_ops, &fallback_jit, 0644);
MODULE_PARM_DESC(fallback_jit, "Compile at load time what the kernel's JIT declines (default off)");

static void set_ready(bool ready)
{
	kernel_param_lock(THIS_MODULE);
	module_is_ready = ready;
	update();
	kernel_param_unlock(THIS_MODULE);
}

void rejit_fallback_init(void)
{
	set_ready(true);
}

void rejit_fallback_exit(void)
{
	set_ready(false);
}

void rejit_describe_fallback(struct rejit_status *status)
{
	const char *note = missing_feature();

	if (!note && !rejit_jit_enable())
		note = "net.core.bpf_jit_enable is 0";
	if (!note && rejit_jit_harden() > 1)
		note = "net.core.bpf_jit_harden is 2";

	kernel_param_lock(THIS_MODULE);
	strscpy(status->fallback_note, *failure ? failure : note ?: "", sizeof(failure));
	if (!fallback_jit)
		status->fallback_jit = REJIT_FALLBACK_OFF;
	else
		status->fallback_jit = *status->fallback_note ? REJIT_FALLBACK_BLOCKED :
								REJIT_FALLBACK_ON;
	kernel_param_unlock(THIS_MODULE);
}
