// SPDX-License-Identifier: GPL-2.0
/*
 * Spectre-BHB. Any user can attach a classic filter, and so choose the branches that
 * the kernel has just taken. Where that matters, the kernel's JIT ends such a filter by
 * scrubbing the branch history, in a way that depends on the CPU and the firmware.
 *
 * None of that knowledge is exported. So the JIT is given a filter that returns its
 * argument, as if by an unprivileged user, and translated filters call a copy of the
 * result on their way out. The copy is near enough for a direct call, which no history
 * can steer.
 */

#include <linux/cred.h>

#include "runtime/import/importer.h"

/* Under rejit_translate_lock. */
static enum { SCRUB_UNKNOWN, SCRUB_NEEDLESS, SCRUB_COPIED } state;

static struct bpf_prog *probe_unprivileged(void)
{
	struct cred *cred = prepare_creds();
	const struct cred *own;
	struct bpf_prog *probe;

	if (!cred)
		return NULL;
	cap_lower(cred->cap_effective, CAP_SYS_ADMIN);
	own = override_creds(cred);
	probe = rejit_probe_identity(BPF_PROG_TYPE_UNSPEC);
	revert_creds(own);
	put_cred(cred);
	return probe;
}

static int copy_scrub(struct rejit_importer *im)
{
	struct bpf_prog *probe;
	int err = 0;

	if (!IS_ENABLED(CONFIG_BPF_JIT))
		return rejit_fail(im->error, -EOPNOTSUPP,
				  "only the kernel's JIT knows how to check a filter against Spectre-BHB");
	probe = probe_unprivileged();
	if (!probe)
		return rejit_no_memory(im->error);

	if (!rejit_arch.scrubs(probe->bpf_func, probe->jited_len))
		state = SCRUB_NEEDLESS;
	else if (probe->jited_len > REJIT_SHARED_SIZE)
		err = rejit_unexpected(im, REJIT_INSN_NONE, "its Spectre-BHB sequence is too long");
	else if (rejit_text_write((unsigned long)rejit_shared_text, (const u8 *)probe->bpf_func,
				  probe->jited_len))
		err = rejit_no_memory(im->error);
	else
		state = SCRUB_COPIED;
	bpf_prog_free(probe);
	return err;
}

/* A JITed filter shows whether its user was exempt. Of an interpreted one we assume not. */
int rejit_import_scrub(struct rejit_importer *im)
{
	const struct bpf_prog *prog = im->prog;
	int err;

	lockdep_assert_held(&rejit_translate_lock);
	if (!rejit_arch.scrubs || !bpf_prog_was_classic(prog) ||
	    (prog->jited && !rejit_arch.scrubs(im->original, prog->jited_len)))
		return 0;
	err = state == SCRUB_UNKNOWN ? copy_scrub(im) : 0;
	if (err)
		return err;
	if (state == SCRUB_NEEDLESS && prog->jited)
		return rejit_unexpected(im, REJIT_INSN_NONE, "it scrubs some filters but not ours");

	im->scrub = (struct rejit_helper) {
		.name = "scrub_branch_history", .address = (unsigned long)rejit_shared_text,
		.nr_args = 1, .args = { { REJIT_U32, REJIT_ACCESS_NONE } }, .result = REJIT_U32,
		.native = true,
	};
	im->source.scrub = state == SCRUB_COPIED ? &im->scrub : NULL;
	return 0;
}
