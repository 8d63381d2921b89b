// SPDX-License-Identifier: GPL-2.0
/*
 * From a file descriptor to a program that stays alive. Freeing a JITed program
 * finds its image through bpf_func, so none may be freed while it is swapped.
 */

#include <linux/file.h>
#include <linux/net.h>
#include <net/sock.h>

#include "runtime/runtime.h"

/* The exported way to get a program wants its type, so each is tried. */
static int hold_prog(struct rejit_hold *hold, int fd, struct rejit_error *error)
{
	enum bpf_prog_type type;

	for (type = BPF_PROG_TYPE_SOCKET_FILTER; type <= REJIT_PROG_TYPE_NETFILTER; type++) {
		struct bpf_prog *prog = bpf_prog_get_type_dev(fd, type, true);

		if (PTR_ERR(prog) == -EBADF)
			return rejit_reject(error, -EBADF, REJIT_INSN_NONE,
					    "descriptor %d is not open", fd);
		if (!IS_ERR(prog)) {
			*hold = (struct rejit_hold) { .kind = REJIT_HOLD_PROG, .prog = prog };
			return 0;
		}
	}
	return rejit_reject(error, -EINVAL, REJIT_INSN_NONE,
			    "descriptor %d is not a BPF program", fd);
}

/* A classic program has no count of its own: it dies with its sk_filter. */
static bool hold_filter(struct rejit_hold *hold, struct sk_filter *filter)
{
	hold->prog = filter->prog;
	if (bpf_prog_was_classic(filter->prog)) {
		hold->kind = REJIT_HOLD_FILTER;
		hold->filter = filter;
		return refcount_inc_not_zero(&filter->refcnt);
	}
	/* The filter's own reference outlasts this RCU section. */
	hold->kind = REJIT_HOLD_PROG;
	bpf_prog_inc(filter->prog);
	return true;
}

static int hold_socket(struct rejit_hold *hold, int fd, struct rejit_error *error)
{
	struct sk_filter *filter;
	struct socket *sock;
	bool held;
	int err;

	sock = sockfd_lookup(fd, &err);
	if (!sock)
		return rejit_reject(error, err, REJIT_INSN_NONE, "descriptor %d is not %s", fd,
				    err == -EBADF ? "open" : "a socket");
	*hold = (struct rejit_hold) {
		.socket_inode = file_inode(sock->file)->i_ino,
		.unprivileged = !file_ns_capable(sock->file, &init_user_ns, CAP_SYS_ADMIN),
	};

	rcu_read_lock();
	filter = sock->sk ? rcu_dereference(sock->sk->sk_filter) : NULL;
	held = filter && hold_filter(hold, filter);
	rcu_read_unlock();
	sockfd_put(sock);

	if (!held)
		return rejit_reject(error, -ENODATA, REJIT_INSN_NONE, "the socket has no filter");
	return 0;
}

int rejit_hold_get(struct rejit_hold *hold, const struct rejit_subject *subject,
		   struct rejit_error *error)
{
	switch (subject->kind) {
	case REJIT_KIND_PROG:
		return hold_prog(hold, subject->fd, error);
	case REJIT_KIND_SOCKET:
		return hold_socket(hold, subject->fd, error);
	default:
		return rejit_reject(error, -EINVAL, REJIT_INSN_NONE,
				    "the subject is neither a program nor a socket");
	}
}

void rejit_hold_copy(struct rejit_hold *copy, const struct rejit_hold *hold)
{
	*copy = *hold;
	if (hold->kind == REJIT_HOLD_PROG)
		bpf_prog_inc(hold->prog);
	else if (hold->kind == REJIT_HOLD_FILTER)
		refcount_inc(&hold->filter->refcnt);
}

static void free_filter(struct rcu_head *rcu)
{
	struct sk_filter *filter = container_of(rcu, struct sk_filter, rcu);

	bpf_prog_destroy(filter->prog);
	kfree(filter);
}

/* The network core's way to put a filter is not exported, so the last put is ours to do. */
void rejit_hold_put(struct rejit_hold *hold)
{
	if (hold->kind == REJIT_HOLD_PROG)
		bpf_prog_put(hold->prog);
	else if (hold->kind == REJIT_HOLD_FILTER && refcount_dec_and_test(&hold->filter->refcnt))
		call_rcu(&hold->filter->rcu, free_filter);
}

/* Someone may yet find the program by its ID. They then get the stock code. */
bool rejit_hold_is_last(const struct rejit_hold *hold)
{
	if (hold->kind == REJIT_HOLD_PROG)
		return atomic64_read(&hold->prog->aux->refcnt) == 1;
	return hold->kind == REJIT_HOLD_FILTER && refcount_read(&hold->filter->refcnt) == 1;
}
