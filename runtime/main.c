// SPDX-License-Identifier: GPL-2.0
/* rejit: an optimising translator for BPF packet filters. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdebug.h>

#include "runtime/runtime.h"

static void __init study_kernel(void)
{
	char note[sizeof_field(struct rejit_status, kernel_note)];
	struct bpf_prog *probe = NULL;

	if (!REJIT_UNREVIEWED) {
		rejit_probe_kernel();
		probe = rejit_probe_identity(BPF_PROG_TYPE_XDP);
	}
	if (probe) {
		rejit_kernel.jit_refusal = rejit_arch_study(probe) ?: rejit_kernel.jit_refusal;
		bpf_prog_free(probe);
	} else if (IS_ENABLED(CONFIG_BPF_JIT)) {
		rejit_kernel.jit_refusal = "its JIT would not compile a probe";
	}
	rejit_describe_probes(note, sizeof(note));
	if (*note)
		pr_warn("%s\n", note);
}

static int __init rejit_init(void)
{
	const char *refusal = rejit_arch.refusal ? rejit_arch.refusal() : NULL;
	int err;

	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) != rejit_arch.isas->target->big_endian)
		refusal = "kernels of this byte order are not supported";
	if (refusal) {
		pr_err("%s\n", refusal);
		return -ENODEV;
	}

	study_kernel();
	err = rejit_arena_init();
	if (err)
		return err;
	err = rejit_device_init();
	if (err) {
		rejit_arena_exit();
		return err;
	}
	register_die_notifier(&rejit_oops_notifier);
	rejit_fallback_init();
	return 0;
}

static void __exit rejit_exit(void)
{
	rejit_fallback_exit();
	rejit_device_exit();
	rejit_install_exit();
	unregister_die_notifier(&rejit_oops_notifier);
	rejit_arena_exit();
	rejit_sysctl_exit();
	/* rejit_filter_put() may have left callbacks behind. */
	rcu_barrier();
	rejit_check_leaks();
}

module_init(rejit_init);
module_exit(rejit_exit);

MODULE_DESCRIPTION("Optimising translator for BPF packet filters");
MODULE_LICENSE("GPL");
MODULE_VERSION(REJIT_VERSION);
