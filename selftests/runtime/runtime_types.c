// SPDX-License-Identifier: GPL-2.0
/*
 * One program of each networking type, attached where that type belongs, on the
 * loopback of a private network. It counts its runs, and says no when told to.
 * runtime_tools.sh has the types that ip, tc and iptables attach.
 */
#include <poll.h>
#include <netinet/in.h>
#include <sys/syscall.h>
#include <linux/if_ether.h>
#include <linux/if_link.h>
#include <linux/if_packet.h>
#include <linux/netfilter.h>
#include <linux/pkt_cls.h>

#include "lib/harness.h"
#include "support.h"

#define LOOPBACK		1
/* How long to look for a byte that should have been dropped. */
#define DROPPED_MS		300

/* Newer than the headers of Linux 6.1. */
#define PROG_TYPE_NETFILTER	32
#define ATTACH_NETFILTER	45
#define ATTACH_TCX_INGRESS	46

struct control {
	__u32 runs;
	__u32 deny;
};

FIXTURE(hook) {
	bool drops;
	int prog, sender, receiver, cgroup;
	enum bpf_attach_type where;
	struct control *control;
	char cgroup_path[PATH_MAX];
};

FIXTURE_VARIANT(hook) {
	int type, where;
	int (*attach)(FIXTURE_DATA(hook) *self);
	/* Does what the program has a say in, and tells whether that worked. */
	bool (*try)(FIXTURE_DATA(hook) *self);
	int yes, no;	/* equal if the program has no say */
};

static int attach_xdp(FIXTURE_DATA(hook) *self)
{
	return bpf_xdp_attach(LOOPBACK, self->prog, XDP_FLAGS_SKB_MODE, NULL);
}

static int attach_tc(FIXTURE_DATA(hook) *self)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = LOOPBACK, .attach_point = BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, opts, .prog_fd = self->prog);

	return bpf_tc_hook_create(&hook) ?: bpf_tc_attach(&hook, &opts);
}

static int attach_tcx(FIXTURE_DATA(hook) *self)
{
	return bpf_link_create(self->prog, LOOPBACK, self->where, NULL);
}

static int attach_netfilter(FIXTURE_DATA(hook) *self)
{
	const struct {
		__u32 prog, target, where, flags;
		__u32 family, hook;
		__s32 priority;
	} link = { self->prog, 0, self->where, 0, NFPROTO_IPV4, NF_INET_LOCAL_IN, 1 };

	return syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link));
}

static int attach_filter(FIXTURE_DATA(hook) *self)
{
	return setsockopt(self->receiver, SOL_SOCKET, SO_ATTACH_BPF, &self->prog, sizeof(int));
}

static int attach_reuseport(FIXTURE_DATA(hook) *self)
{
	return setsockopt(self->receiver, SOL_SOCKET, SO_ATTACH_REUSEPORT_EBPF, &self->prog,
			  sizeof(int));
}

static int attach_to_network(FIXTURE_DATA(hook) *self)
{
	return bpf_link_create(self->prog, open("/proc/self/ns/net", O_RDONLY), self->where, NULL);
}

/* A fanout group hashes each packet, which takes the dissector. */
static int attach_dissector(FIXTURE_DATA(hook) *self)
{
	int fd = socket(AF_PACKET, SOCK_RAW, htons(ETH_P_IP)), fanout = PACKET_FANOUT_HASH << 16;

	return setsockopt(fd, SOL_PACKET, PACKET_FANOUT, &fanout, sizeof(fanout)) ?:
	       attach_to_network(self);
}

static int open_sockets(FIXTURE_DATA(hook) *self, int type)
{
	int server = bound_socket(type, true);

	self->sender = bound_socket(type, false);
	if (type == SOCK_STREAM)
		listen(server, 1);
	if (connect_to(self->sender, server))
		return -1;
	self->receiver = type == SOCK_STREAM ? accept(server, NULL, NULL) : server;
	return self->receiver;
}

static int attach_to_sockmap(FIXTURE_DATA(hook) *self)
{
	int map = bpf_map_create(BPF_MAP_TYPE_SOCKMAP, NULL, 4, 4, 1, NULL), slot = 0;

	if (open_sockets(self, SOCK_STREAM) < 0 || bpf_prog_attach(self->prog, map, self->where, 0))
		return -1;
	return bpf_map_update_elem(map, &slot, self->where == BPF_SK_MSG_VERDICT ?
				   &self->sender : &self->receiver, BPF_ANY);
}

static int attach_to_cgroup(FIXTURE_DATA(hook) *self)
{
	self->cgroup = private_cgroup(self->cgroup_path);
	return bpf_link_create(self->prog, self->cgroup, self->where, NULL);
}

static bool send_byte(FIXTURE_DATA(hook) *self)
{
	struct pollfd arrival = { self->receiver, POLLIN };
	char byte;

	return send(self->sender, "x", 1, MSG_NOSIGNAL) == 1 &&
	       poll(&arrival, 1, self->drops ? DROPPED_MS : RELEASE_MS) == 1 &&
	       recv(self->receiver, &byte, 1, MSG_DONTWAIT) == 1;
}

/* A child joins the cgroup, and passes each of its hooks on the way to sending a byte. */
static bool send_from_cgroup(FIXTURE_DATA(hook) *self)
{
	int status;

	if (!fork())
		_exit(write_file(self->cgroup, "cgroup.procs", "0") ||
		      open_sockets(self, self->where == BPF_CGROUP_SOCK_OPS ? SOCK_STREAM :
									      SOCK_DGRAM) < 0 ||
		      !send_byte(self));
	return wait(&status) > 0 && !status;
}

#define HOOK(name, type, ...)	FIXTURE_VARIANT_ADD(hook, name) { type, __VA_ARGS__ }
#define CGROUP_HOOK(name, type, where, no) \
	HOOK(name, BPF_PROG_TYPE_##type, BPF_CGROUP_##where, attach_to_cgroup, \
	     send_from_cgroup, 1, no)

HOOK(xdp, BPF_PROG_TYPE_XDP, BPF_XDP, attach_xdp, send_byte, XDP_PASS, XDP_DROP);
HOOK(tc, BPF_PROG_TYPE_SCHED_CLS, 0, attach_tc, send_byte, TC_ACT_OK, TC_ACT_SHOT);
HOOK(tcx, BPF_PROG_TYPE_SCHED_CLS, ATTACH_TCX_INGRESS, attach_tcx, send_byte,
	TC_ACT_OK, TC_ACT_SHOT);
HOOK(netfilter, PROG_TYPE_NETFILTER, ATTACH_NETFILTER, attach_netfilter, send_byte,
	NF_ACCEPT, NF_DROP);
HOOK(socket_filter, BPF_PROG_TYPE_SOCKET_FILTER, 0, attach_filter, send_byte, 1000, 0);
HOOK(reuseport, BPF_PROG_TYPE_SK_REUSEPORT, BPF_SK_REUSEPORT_SELECT, attach_reuseport, send_byte,
	SK_PASS, SK_DROP);
HOOK(sk_lookup, BPF_PROG_TYPE_SK_LOOKUP, BPF_SK_LOOKUP, attach_to_network, send_byte,
	SK_PASS, SK_DROP);
HOOK(flow_dissector, BPF_PROG_TYPE_FLOW_DISSECTOR, BPF_FLOW_DISSECTOR, attach_dissector, send_byte,
	BPF_OK, BPF_OK);
HOOK(sk_skb, BPF_PROG_TYPE_SK_SKB, BPF_SK_SKB_STREAM_VERDICT, attach_to_sockmap, send_byte,
	SK_PASS, SK_DROP);
HOOK(sk_msg, BPF_PROG_TYPE_SK_MSG, BPF_SK_MSG_VERDICT, attach_to_sockmap, send_byte,
	SK_PASS, SK_DROP);
CGROUP_HOOK(cgroup_skb, CGROUP_SKB, INET_INGRESS, 0);
CGROUP_HOOK(cgroup_sock, CGROUP_SOCK, INET_SOCK_CREATE, 0);
CGROUP_HOOK(cgroup_sock_addr, CGROUP_SOCK_ADDR, INET4_CONNECT, 0);
CGROUP_HOOK(cgroup_sockopt, CGROUP_SOCKOPT, SETSOCKOPT, 0);
CGROUP_HOOK(sock_ops, SOCK_OPS, SOCK_OPS, 1);

static int load_counter(const FIXTURE_VARIANT(hook) *variant, int map)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = variant->where);
	const struct bpf_insn insns[] = {
		BPF_LD_MAP_VALUE(BPF_REG_1, map, 0),
		BPF_LDX_MEM(BPF_W, BPF_REG_2, BPF_REG_1, offsetof(struct control, runs)),
		BPF_ALU64_IMM(BPF_ADD, BPF_REG_2, 1),
		BPF_STX_MEM(BPF_W, BPF_REG_1, BPF_REG_2, offsetof(struct control, runs)),
		BPF_LDX_MEM(BPF_W, BPF_REG_2, BPF_REG_1, offsetof(struct control, deny)),
		BPF_JMP_IMM(BPF_JNE, BPF_REG_2, 0, 2),
		RETURN(variant->yes),
		RETURN(variant->no),
	};

	return prog_load_with(variant->type, insns, ARRAY_SIZE(insns), &opts);
}

FIXTURE_SETUP(hook)
{
	NEED(rejit_missing());
	ASSERT_EQ(0, private_network());
	ASSERT_LE(0, open_sockets(self, SOCK_DGRAM));
	self->where = variant->where;
	self->prog = load_counter(variant, shared_value(sizeof(*self->control), &self->control));
}

FIXTURE_TEARDOWN(hook)
{
	prog_revert(self->prog);
	if (*self->cgroup_path)
		rmdir(self->cgroup_path);
}

TEST_F(hook, decides)
{
	if (self->prog < 0 || variant->attach(self) < 0) {
		/* All but two are in the "config" file of every known kernel. */
		ASSERT_GE(variant->where, ATTACH_NETFILTER) TH_LOG("%m %s", prog_error());
		SKIP(return, "this kernel lacks the hook");
	}
	ASSERT_OK(prog_accelerate(self->prog, 0));
	self->control->runs = 0;
	EXPECT_TRUE(variant->try(self));
	EXPECT_LT(0, self->control->runs);

	*self->control = (struct control){ .deny = true };
	self->drops = variant->yes != variant->no;
	EXPECT_NE(self->drops, variant->try(self));
	EXPECT_TRUE(EVENTUALLY(self->control->runs));
	EXPECT_TRUE(prog_is_translated(self->prog));
}

TEST_HARNESS_MAIN
