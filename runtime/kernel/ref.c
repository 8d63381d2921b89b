// SPDX-License-Identifier: GPL-2.0
/* From a file descriptor to a program that stays alive for the length of a request. */

#include <linux/file.h>
#include <linux/magic.h>
#include <linux/net.h>
#include <linux/once.h>
#include <linux/siphash.h>
#include <net/sock.h>

#include "runtime/kernel/kernel.h"

/* The exported way to get a program wants its type, so each is tried. */
static int get_prog(struct rejit_ref *ref, int fd, struct rejit_error *error)
{
	enum bpf_prog_type type;

	for (type = BPF_PROG_TYPE_SOCKET_FILTER; type <= REJIT_PROG_TYPE_NETFILTER; type++) {
		struct bpf_prog *prog = bpf_prog_get_type_dev(fd, type, true);

		if (PTR_ERR(prog) == -EBADF)
			return rejit_fail(error, -EBADF, "descriptor %d is not open", fd);
		if (!IS_ERR(prog)) {
			*ref = (struct rejit_ref) { .prog = prog };
			return 0;
		}
	}
	return rejit_fail(error, -EINVAL, "descriptor %d is not a BPF program", fd);
}

/* A classic program has no count of its own: it dies with its sk_filter. */
static bool get_filter(struct rejit_ref *ref, struct sk_filter *filter)
{
	ref->prog = filter->prog;
	if (bpf_prog_was_classic(filter->prog)) {
		ref->filter = filter;
		return refcount_inc_not_zero(&filter->refcnt);
	}
	/* The filter's own reference outlasts this RCU section. */
	bpf_prog_inc(filter->prog);
	return true;
}

/*
 * Nothing records who attached a filter, so whoever opened the socket answers for it.
 * That task is not asking for anything, so the security modules are not asked either.
 */
static bool opened_by_administrator(const struct file *file)
{
	return file->f_cred->user_ns == &init_user_ns &&
	       cap_raised(file->f_cred->cap_effective, CAP_SYS_ADMIN);
}

/* An O_PATH descriptor holds only the inode, whose lock keeps the socket from being closed. */
static bool get_socket_inode(struct rejit_ref *ref, struct inode *inode)
{
	struct socket *sock = SOCKET_I(inode);
	struct sk_filter *filter;
	bool held;

	*ref = (struct rejit_ref) { .socket_inode = inode->i_ino };
	inode_lock_shared(inode);
	rcu_read_lock();
	filter = sock->sk ? rcu_dereference(sock->sk->sk_filter) : NULL;
	held = filter && get_filter(ref, filter);
	rcu_read_unlock();
	ref->unprivileged = !held || !opened_by_administrator(sock->file);
	inode_unlock_shared(inode);
	return held;
}

/* The key hides the address. */
u64 rejit_cookie(const void *address, const void *bytes, size_t size)
{
	static siphash_key_t key;

	get_random_once(&key, sizeof(key));
	return siphash_2u64((unsigned long)address, siphash(bytes, size, &key), &key);
}

/* A filter's address may come again, so its instructions count too. */
static u64 filter_cookie(const struct bpf_prog *prog)
{
	return rejit_cookie(prog, prog->insnsi, bpf_prog_insn_size(prog)) ^
	       rejit_cookie(prog->aux, NULL, 0);
}

static int get_socket(struct rejit_ref *ref, int fd, struct rejit_error *error)
{
	struct file *file = fget_raw(fd);
	struct inode *inode;
	int err = 0;

	if (!file)
		return rejit_fail(error, -EBADF, "descriptor %d is not open", fd);
	inode = file_inode(file);
	if (inode->i_sb->s_magic != SOCKFS_MAGIC || !S_ISSOCK(inode->i_mode))
		err = rejit_fail(error, -ENOTSOCK, "descriptor %d is not a socket", fd);
	else if (!get_socket_inode(ref, inode))
		err = rejit_fail(error, -ENODATA, "the socket has no filter");
	else if (ref->filter)
		ref->cookie = filter_cookie(ref->prog);
	fput(file);
	return err;
}

int rejit_ref_get(struct rejit_ref *ref, const struct rejit_subject *subject,
		  struct rejit_error *error)
{
	switch (subject->kind) {
	case REJIT_KIND_PROG:
		return get_prog(ref, subject->fd, error);
	case REJIT_KIND_SOCKET:
		return get_socket(ref, subject->fd, error);
	default:
		return rejit_fail(error, -EINVAL, "the subject is neither a program nor a socket");
	}
}

static void free_filter(struct rcu_head *rcu)
{
	struct sk_filter *filter = container_of(rcu, struct sk_filter, rcu);

	bpf_prog_destroy(filter->prog);
	kfree(filter);
}

/* The network core's way to put a filter is not exported, so the last put is ours to do. */
void rejit_filter_put(struct sk_filter *filter)
{
	if (refcount_dec_and_test(&filter->refcnt))
		call_rcu(&filter->rcu, free_filter);
}

void rejit_ref_put(struct rejit_ref *ref)
{
	if (ref->filter)
		rejit_filter_put(ref->filter);
	else
		bpf_prog_put(ref->prog);
}
