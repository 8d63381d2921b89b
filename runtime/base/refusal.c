// SPDX-License-Identifier: GPL-2.0
/* Reasons for refusals, and a memory of the latest ones that holds no program alive. */

#include "runtime/base/base.h"

#define NR_REMEMBERED	256

/* IDs are reused, so the time of loading goes with them. A classic filter has neither. */
struct identity {
	u32 id;
	u64 stamp;
};

static struct memo {
	struct identity identity;
	struct rejit_error error;
} memos[NR_REMEMBERED];
static unsigned int oldest_memo;
static DEFINE_MUTEX(memo_lock);

/* Returns @err, a negative errno. */
int rejit_fail_at(struct rejit_error *error, int err, u32 insn, const char *fmt, ...)
{
	va_list args;

	*error = (struct rejit_error) { .code = -err, .insn = insn };
	va_start(args, fmt);
	vsnprintf(error->reason, sizeof(error->reason), fmt, args);
	va_end(args);
	return err;
}

int rejit_no_memory(struct rejit_error *error)
{
	return rejit_fail(error, -ENOMEM, "out of memory");
}

int rejit_scarce_memory(struct rejit_error *error, size_t limit)
{
	return rejit_fail(error, -ENOMEM,
			  "translation needs over %zu KiB, a third of the memory that is available",
			  limit / SZ_1K);
}

static struct identity identify(const struct rejit_ref *ref)
{
	const struct bpf_prog_aux *aux = ref->prog->aux;

	return (struct identity) { aux->id, aux->id ? aux->load_time : ref->cookie };
}

static struct memo *find_memo(struct identity identity)
{
	struct memo *memo;

	for (memo = memos; memo < memos + NR_REMEMBERED; memo++)
		if (memo->error.code && memo->identity.id == identity.id &&
		    memo->identity.stamp == identity.stamp)
			return memo;
	return NULL;
}

/* An @error of 0 forgets the last refusal. */
void rejit_remember(const struct rejit_ref *ref, const struct rejit_error *error)
{
	struct identity identity = identify(ref);
	struct memo *memo;

	mutex_lock(&memo_lock);
	memo = find_memo(identity);
	if (!memo && error->code)
		memo = &memos[oldest_memo++ % NR_REMEMBERED];
	if (memo)
		*memo = (struct memo) { identity, *error };
	mutex_unlock(&memo_lock);
}

void rejit_recall(const struct rejit_ref *ref, struct rejit_error *error)
{
	const struct memo *memo;

	mutex_lock(&memo_lock);
	memo = find_memo(identify(ref));
	*error = memo ? memo->error : (struct rejit_error) { .insn = REJIT_INSN_NONE };
	mutex_unlock(&memo_lock);
}
