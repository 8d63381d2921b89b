// SPDX-License-Identifier: GPL-2.0
/* Which programs may be translated at all, whatever their instructions are, and who sees what. */

#include <linux/security.h>

#include "runtime/import/import.h"

/*
 * Networking programs never sleep, and are called through bpf_func each time.
 * Returns NULL for those, and a name for the others.
 */
static const char *foreign_type(unsigned int type)
{
	switch (type) {
	case BPF_PROG_TYPE_CGROUP_SKB:
	case BPF_PROG_TYPE_CGROUP_SOCK:
	case BPF_PROG_TYPE_CGROUP_SOCK_ADDR:
	case BPF_PROG_TYPE_CGROUP_SOCKOPT:
	case BPF_PROG_TYPE_FLOW_DISSECTOR:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_OUT:
	case BPF_PROG_TYPE_LWT_SEG6LOCAL:
	case BPF_PROG_TYPE_LWT_XMIT:
	case REJIT_PROG_TYPE_NETFILTER:
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SK_LOOKUP:
	case BPF_PROG_TYPE_SK_MSG:
	case BPF_PROG_TYPE_SK_REUSEPORT:
	case BPF_PROG_TYPE_SK_SKB:
	case BPF_PROG_TYPE_SOCK_OPS:
	case BPF_PROG_TYPE_SOCKET_FILTER:
	case BPF_PROG_TYPE_XDP:
		return NULL;
	case BPF_PROG_TYPE_CGROUP_DEVICE:		return "cgroup_device";
	case BPF_PROG_TYPE_CGROUP_SYSCTL:		return "cgroup_sysctl";
	case BPF_PROG_TYPE_KPROBE:			return "kprobe";
	case BPF_PROG_TYPE_LIRC_MODE2:			return "lirc_mode2";
	case BPF_PROG_TYPE_LSM:				return "lsm";
	case BPF_PROG_TYPE_PERF_EVENT:			return "perf_event";
	case BPF_PROG_TYPE_RAW_TRACEPOINT:		return "raw_tracepoint";
	case BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE:	return "raw_tracepoint_writable";
	case BPF_PROG_TYPE_STRUCT_OPS:			return "struct_ops";
	case REJIT_PROG_TYPE_SYSCALL:			return "syscall";
	case BPF_PROG_TYPE_TRACEPOINT:			return "tracepoint";
	case BPF_PROG_TYPE_TRACING:			return "tracing";
	default:					return "unknown";
	}
}

/* The kernel lets users without CAP_BPF load these, and does not record who did. */
static bool anyone_may_load(const struct bpf_prog *prog)
{
	return bpf_prog_was_classic(prog) || prog->type == BPF_PROG_TYPE_SOCKET_FILTER ||
	       prog->type == BPF_PROG_TYPE_CGROUP_SKB;
}

/* Only a JITed program shows whether the setting, if it is 1, applied to its loader. */
static int check_blinding(const struct bpf_prog *prog, bool privileged, struct rejit_error *error)
{
	int harden = rejit_jit_harden();

	if (harden < 0)
		return rejit_fail(error, harden == -ENOMEM ? harden : -EOPNOTSUPP,
				  "net.core.bpf_jit_harden cannot be read: error %d", -harden);
	if (rejit_wants_blinding(prog) || harden > 1 ||
	    (harden && !privileged && !prog->jited && anyone_may_load(prog)))
		return rejit_fail(error, -EOPNOTSUPP,
				  "net.core.bpf_jit_harden asks for constant blinding, which optimising undoes");
	return 0;
}

/* If @privileged, its loader is known to be. */
int rejit_check_program(const struct bpf_prog *prog, bool privileged, struct rejit_error *error)
{
	const char *what;

	if (REJIT_UNREVIEWED)
		return rejit_fail(error, -EOPNOTSUPP, "%s", REJIT_UNREVIEWED ?: "");

	what = bpf_prog_was_classic(prog) ? NULL : foreign_type(rejit_type_run_as(prog));
	if (what)
		return rejit_fail(error, -EOPNOTSUPP, "its %s is %s, not a networking type",
				  prog->type == BPF_PROG_TYPE_EXT ? "target's type" : "type", what);
	if (prog->aux->offload_requested)
		return rejit_fail(error, -EOPNOTSUPP, "it is offloaded to a device");
	if (rejit_is_detoured(prog) && rejit_kernel.jit_refusal)
		return rejit_fail(error, -EPROTO, "this kernel is not as expected: %s",
				  rejit_kernel.jit_refusal);
	what = rejit_hidden_dependency(prog);
	if (what)
		return rejit_fail(error, -EOPNOTSUPP, "it depends on %s", what);

	return check_blinding(prog, privileged, error);
}

/* @flags are those of &struct rejit_tuning. */
int rejit_check_policy(const struct rejit_ref *ref, u32 flags, struct rejit_error *error)
{
	/* Any user can attach a classic filter, and so choose code that runs in the kernel. */
	if (ref->filter && ref->unprivileged && flags & REJIT_F_AUTOMATIC)
		return rejit_fail(error, -EPERM,
				  "an unprivileged user's classic filter is accelerated only when named");
	return rejit_check_program(ref->prog, false, error);
}

/* The setting is not exported, but %pK prints zeros wherever it hides addresses. */
static bool kptr_is_restricted(void)
{
	char text[2 * sizeof(void *) + 1];

	snprintf(text, sizeof(text), "%pK", text);
	return !text[strspn(text, "0")];
}

/* Lockdown logs each denial, so this is asked only for a caller who wants addresses. */
bool rejit_may_see_addresses(void)
{
	return !kptr_is_restricted() && capable(CAP_SYSLOG) &&
	       !security_locked_down(LOCKDOWN_BPF_READ_KERNEL);
}
