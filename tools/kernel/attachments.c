// SPDX-License-Identifier: GPL-2.0
/*
 * Where programs are attached. A program does not know, so each kind of attach point is asked what
 * it runs. Interfaces are those of this network namespace.
 */
#include <ftw.h>
#include <mntent.h>
#include <net/if.h>
#include <bpf/libbpf.h>
#include <linux/pkt_cls.h>
#include <linux/pkt_sched.h>
#include <linux/tc_act/tc_bpf.h>

#include "tools/kernel/netlink.h"

/* Newer than the headers of Linux 6.1. */
#define ATTACH_TCX_INGRESS	46
#define ATTACH_TCX_EGRESS	47
#define ATTACH_NETKIT_PRIMARY	54
#define ATTACH_NETKIT_PEER	55
/* Past all that Linux 7.3 has. */
#define NR_ATTACH_TYPES		64
/* The most that any attach point takes. */
#define MAX_PROGRAMS		64

/* Static, since nftw() passes nothing on. */
static struct attachment *found;
static u32 nr_found;

static void add(u32 id, const char *point, const char *key, const char *place)
{
	for (u32 i = 0; i < nr_found; i++) {
		if (found[i].id == id && !strcmp(found[i].point, point) &&
		    !strcmp(found[i].place, place))
			return;
	}
	append(found, nr_found) =
		(struct attachment){ id, xasprintf("%s", point), key, xasprintf("%s", place) };
}

static void add_interface(u32 id, const char *point, u32 ifindex)
{
	char name[IF_NAMESIZE];

	add(id, point, "interface", if_indextoname(ifindex, name) ?: "any");
}

static void add_queried(int target, enum bpf_attach_type type, const char *point, const char *key,
			const char *place)
{
	u32 ids[MAX_PROGRAMS], count = MAX_PROGRAMS, flags;
	char unnamed[24];

	snprintf(unnamed, sizeof(unnamed), "attach type %u", type);
	if (bpf_prog_query(target, type, 0, &flags, ids, &count))
		return;
	for (u32 i = 0; i < count; i++)
		add(ids[i], point ?: libbpf_bpf_attach_type_str(type) ?: unnamed, key, place);
}

static void see_interface(const struct nlmsghdr *message, void *data)
{
	const struct ifinfomsg *link = NLMSG_DATA(message);
	struct attributes all = attributes_of(message, sizeof(*link));
	struct attributes xdp = find_attribute(all, IFLA_XDP);
	const char *name = attribute_text(all, IFLA_IFNAME);
	static const struct {
		u32 type;
		const char *name;
	} modes[] = {
		{ IFLA_XDP_DRV_PROG_ID, "xdp" },
		{ IFLA_XDP_SKB_PROG_ID, "xdpgeneric" },
		{ IFLA_XDP_HW_PROG_ID, "xdpoffload" },
	}, points[] = {
		{ ATTACH_TCX_INGRESS, "tcx ingress" },
		{ ATTACH_TCX_EGRESS, "tcx egress" },
		{ ATTACH_NETKIT_PRIMARY, "netkit primary" },
		{ ATTACH_NETKIT_PEER, "netkit peer" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (attribute_number(xdp, modes[i].type))
			add(attribute_number(xdp, modes[i].type), modes[i].name, "interface", name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		add_queried(link->ifi_index, points[i].type, points[i].name, "interface", name);
}

/* Where a dump of tc's filters looks. */
struct tc_parent {
	u32 ifindex;
	const char *point;
};

static void see_actions(struct attributes actions, const struct tc_parent *parent)
{
	char *point = xasprintf("%s action", parent->point);

	for (u16 order = 0; order <= TCA_ACT_MAX_PRIO; order++) {
		struct attributes action = find_attribute(actions, order);
		struct attributes options = find_attribute(action, TCA_ACT_OPTIONS);

		if (!strcmp(attribute_text(action, TCA_ACT_KIND), "bpf"))
			add_interface(attribute_number(options, TCA_ACT_BPF_ID), point,
				      parent->ifindex);
	}
	free(point);
}

static void see_filter(const struct nlmsghdr *message, void *data)
{
	static const struct {
		const char *kind;
		u16 actions;
	} classifiers[] = {
		{ "basic", TCA_BASIC_ACT }, { "bpf", TCA_BPF_ACT }, { "cgroup", TCA_CGROUP_ACT },
		{ "flow", TCA_FLOW_ACT }, { "flower", TCA_FLOWER_ACT }, { "fw", TCA_FW_ACT },
		{ "matchall", TCA_MATCHALL_ACT }, { "route", TCA_ROUTE4_ACT },
		{ "u32", TCA_U32_ACT },
	};
	struct attributes all = attributes_of(message, sizeof(struct tcmsg));
	struct attributes options = find_attribute(all, TCA_OPTIONS);
	const char *kind = attribute_text(all, TCA_KIND);
	const struct tc_parent *parent = data;

	if (options.size && !strcmp(kind, "bpf"))
		add_interface(attribute_number(options, TCA_BPF_ID), parent->point,
			      parent->ifindex);
	for (size_t i = 0; i < ARRAY_SIZE(classifiers); i++) {
		if (!strcmp(kind, classifiers[i].kind))
			see_actions(find_attribute(options, classifiers[i].actions), parent);
	}
}

static void list_filters(u32 ifindex, u32 handle, const char *point)
{
	struct tcmsg request = { .tcm_ifindex = ifindex, .tcm_parent = handle };

	netlink_dump(RTM_GETTFILTER, &request, sizeof(request), see_filter,
		     &(struct tc_parent){ ifindex, point });
}

static void see_class(const struct nlmsghdr *message, void *data)
{
	const struct tcmsg *class = NLMSG_DATA(message);

	list_filters(class->tcm_ifindex, class->tcm_handle, "tc class");
}

static void see_qdisc(const struct nlmsghdr *message, void *data)
{
	const struct tcmsg *qdisc = NLMSG_DATA(message);
	struct tcmsg classes = {
		.tcm_ifindex = qdisc->tcm_ifindex,
		.tcm_parent = qdisc->tcm_handle,
	};
	const char *kind = attribute_text(attributes_of(message, sizeof(*qdisc)), TCA_KIND);

	if (qdisc->tcm_parent == TC_H_INGRESS) {
		list_filters(qdisc->tcm_ifindex, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_INGRESS),
			     "tc ingress");
		if (!strcmp(kind, "clsact"))
			list_filters(qdisc->tcm_ifindex, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS),
				     "tc egress");
	} else if (qdisc->tcm_handle) {
		list_filters(qdisc->tcm_ifindex, qdisc->tcm_handle, "tc qdisc");
		netlink_dump(RTM_GETTCLASS, &classes, sizeof(classes), see_class, NULL);
	}
}

static int see_cgroup(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	int fd = kind == FTW_D ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return 0;
	/* The others would take the descriptor for an interface's index, or for something else. */
	for (enum bpf_attach_type type = 0; type < NR_ATTACH_TYPES; type++) {
		const char *name = libbpf_bpf_attach_type_str(type);

		if (name ? starts_with(name, "cgroup_") :
			   type > ATTACH_TCX_EGRESS && type < ATTACH_NETKIT_PRIMARY)
			add_queried(fd, type, NULL, "cgroup", path);
	}
	close(fd);
	return 0;
}

static void find_in_cgroups(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *mount;

	if (!mounts)
		return;
	while ((mount = getmntent(mounts)) && strcmp(mount->mnt_type, "cgroup2"))
		;
	if (mount)
		nftw(mount->mnt_dir, see_cgroup, 16, FTW_MOUNT | FTW_PHYS);
	endmntent(mounts);
}

static void find_in_namespace(void)
{
	int fd = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);

	add_queried(fd, BPF_FLOW_DISSECTOR, NULL, NULL, "");
	add_queried(fd, BPF_SK_LOOKUP, NULL, NULL, "");
	close(fd);
}

/* A bit for each. */
static u64 loaded_types(void)
{
	struct rejit_info info;
	u64 types = 0;

	for (u32 id = 0; next_prog_id(&id);) {
		if (query_id(id, &info))
			types |= BIT_ULL(info.type % 64);
	}
	return types;
}

static void see_socket(const struct socket_place *place, void *data)
{
	struct rejit_info info;
	struct loaded loaded;

	if (socket_open(&loaded, place, &info))
		return;
	loaded_close(&loaded);
	if (info.id)
		add_interface(info.id, "packet socket", packet_socket_ifindex(place->inode));
}

static void find_in_sockets(void)
{
	u32 count, *inodes = packet_socket_inodes(&count);

	find_sockets(inodes, count, see_socket, NULL);
	free(inodes);
}

#define TYPE(name)	BIT_ULL(BPF_PROG_TYPE_##name)
#define CGROUP_TYPES	(TYPE(CGROUP_SKB) | TYPE(CGROUP_SOCK) | TYPE(CGROUP_SOCK_ADDR) | \
			 TYPE(CGROUP_SOCKOPT) | TYPE(CGROUP_DEVICE) | TYPE(CGROUP_SYSCTL) | \
			 TYPE(SOCK_OPS))

const struct attachment *all_attachments(u32 *count)
{
	u64 types = loaded_types();

	netlink_dump(RTM_GETLINK, &(struct ifinfomsg){}, sizeof(struct ifinfomsg), see_interface,
		     NULL);
	netlink_dump(RTM_GETQDISC, &(struct tcmsg){}, sizeof(struct tcmsg), see_qdisc, NULL);
	find_in_namespace();
	if (types & CGROUP_TYPES)
		find_in_cgroups();
	if (types & TYPE(SOCKET_FILTER))
		find_in_sockets();
	*count = nr_found;
	return found;
}

bool socket_attachment(u32 inode, struct attachment *attachment)
{
	static char name[IF_NAMESIZE];
	int ifindex = packet_socket_ifindex(inode);

	if (ifindex < 0)
		return false;
	*attachment = (struct attachment){ 0, "packet socket", "interface",
					   if_indextoname(ifindex, name) ?: "any" };
	return true;
}
