// SPDX-License-Identifier: GPL-2.0
/* Names as libbpf gives them. They go by number, since the headers may be older. */
#include <bpf/libbpf.h>

#include "tools/base/base.h"

const char *small_prog_type_str(enum bpf_prog_type type)
{
	static const char *const names[] = {
		"unspec", "socket_filter", "kprobe", "sched_cls", "sched_act", "tracepoint", "xdp",
		"perf_event", "cgroup_skb", "cgroup_sock", "lwt_in", "lwt_out", "lwt_xmit",
		"sock_ops", "sk_skb", "cgroup_device", "sk_msg", "raw_tracepoint",
		"cgroup_sock_addr", "lwt_seg6local", "lirc_mode2", "sk_reuseport", "flow_dissector",
		"cgroup_sysctl", "raw_tracepoint_writable", "cgroup_sockopt", "tracing",
		"struct_ops", "ext", "lsm", "sk_lookup", "syscall", "netfilter",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

/* Only the attach points of cgroups and of network namespaces are asked for. */
const char *small_attach_type_str(enum bpf_attach_type type)
{
	static const char *const names[] = {
		[0]	= "cgroup_inet_ingress", "cgroup_inet_egress", "cgroup_inet_sock_create",
			  "cgroup_sock_ops",
		[6]	= "cgroup_device",
		[8]	= "cgroup_inet4_bind", "cgroup_inet6_bind", "cgroup_inet4_connect",
			  "cgroup_inet6_connect", "cgroup_inet4_post_bind",
			  "cgroup_inet6_post_bind", "cgroup_udp4_sendmsg", "cgroup_udp6_sendmsg",
		[17]	= "flow_dissector", "cgroup_sysctl", "cgroup_udp4_recvmsg",
			  "cgroup_udp6_recvmsg", "cgroup_getsockopt", "cgroup_setsockopt",
		[29]	= "cgroup_inet4_getpeername", "cgroup_inet6_getpeername",
			  "cgroup_inet4_getsockname", "cgroup_inet6_getsockname",
		[34]	= "cgroup_inet_sock_release",
		[36]	= "sk_lookup",
		[49]	= "cgroup_unix_connect", "cgroup_unix_sendmsg", "cgroup_unix_recvmsg",
			  "cgroup_unix_getpeername", "cgroup_unix_getsockname",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}
