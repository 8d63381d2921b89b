// SPDX-License-Identifier: GPL-2.0
/*
 * The refusals that no guest can provoke. This is the module's own policy, given programs
 * that are made up. Loading this module fails if one of them gets through.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "runtime/import/policy.c"

struct rejit_kernel rejit_kernel = { .jit_refusal = "a failed probe" };

int rejit_fail_at(struct rejit_error *error, int err, u32 insn, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(error->reason, sizeof(error->reason), fmt, args);
	va_end(args);
	return err;
}

long rejit_jit_harden(void)
{
	return 0;
}

/* With @flag the other way round, the program must be refused in these @words. */
static bool refuses(struct bpf_prog *prog, bool *flag, const char *words)
{
	const struct rejit_ref ref = { .prog = prog };
	struct rejit_error error = { };
	bool right = !rejit_check_policy(&ref, 0, &error);

	*flag = !*flag;
	right &= rejit_check_policy(&ref, 0, &error) == -EOPNOTSUPP && strstr(error.reason, words);
	*flag = !*flag;
	pr_info("%s: %s\n", words, right ? "refused" : "FAILED");
	return right;
}

static int __init refusals_init(void)
{
	struct bpf_prog *prog = bpf_prog_alloc(bpf_prog_size(1), 0);
	struct rejit_error error;
	bool right;

	if (!prog)
		return -ENOMEM;
	prog->type = BPF_PROG_TYPE_XDP;
	right = refuses(prog, &prog->aux->offload_requested, "offloaded");
#if REJIT_HAS(PRIVATE_STACK)
	right &= refuses(prog, &prog->aux->jits_use_priv_stack, "private stack");
#endif
	prog->jited = true;
	right &= rejit_check_policy(&(struct rejit_ref){ .prog = prog }, 0, &error) == -EPROTO &&
		 strstr(error.reason, "a failed probe");
	prog->jited = false;
	bpf_prog_free(prog);
	return right ? 0 : -EDOM;
}
module_init(refusals_init);

static void __exit refusals_exit(void)
{
}
module_exit(refusals_exit);

MODULE_DESCRIPTION("Tests the refusals of rejit that need another kernel");
MODULE_LICENSE("GPL");
