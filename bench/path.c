// SPDX-License-Identifier: GPL-2.0
/*
 * A packet's whole path: from send(), over a veth pair, through the program and the kernel's IPv4
 * forwarding, and out over a second pair. All of that runs before send() returns. path.sh makes
 * the interfaces.
 */
#include <err.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <net/if.h>
#include <sys/socket.h>
#include <linux/if_ether.h>
#include <linux/if_link.h>
#include <linux/if_packet.h>
#include <linux/ip.h>

#include "bench.h"

#define SENDER		"sender"
#define INGRESS		"ingress"
#define ARRIVALS	"/sys/class/net/receiver/statistics/rx_packets"

static int index_of(const char *interface)
{
	int index = if_nametoindex(interface);

	if (!index)
		err(1, "interface %s, which path.sh makes", interface);
	return index;
}

static unsigned long count_arrivals(void)
{
	FILE *file = fopen(ARRIVALS, "r");
	unsigned long count;

	if (!file || fscanf(file, "%lu", &count) != 1 || fclose(file))
		err(1, ARRIVALS);
	return count;
}

/* No workload checks it, but the kernel does. */
static void set_checksum(struct packet *packet)
{
	__u16 words[sizeof(struct iphdr) / 2];
	__u32 sum = 0;

	memcpy(words, packet->data + ETH_HLEN, sizeof(words));
	for (unsigned int i = 0; i < sizeof(words) / sizeof(*words); i++)
		sum += words[i];
	sum = (sum & 0xffff) + (sum >> 16);
	words[offsetof(struct iphdr, check) / 2] = ~(sum + (sum >> 16));
	memcpy(packet->data + ETH_HLEN, words, sizeof(words));
}

/* With an @fd of -1, detach. */
static void attach(const struct runner *runner, int fd)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = index_of(INGRESS),
		    .attach_point = fd < 0 ? BPF_TC_INGRESS | BPF_TC_EGRESS : BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, filter, .prog_fd = fd);
	int error;

	if (runner->info.type == BPF_PROG_TYPE_XDP)
		error = bpf_xdp_attach(hook.ifindex, fd, XDP_FLAGS_DRV_MODE, NULL);
	else if (runner->info.type != BPF_PROG_TYPE_SCHED_CLS)
		errx(2, "%s is a program for neither XDP nor tc", runner->workload->name);
	else if (fd < 0)
		error = bpf_tc_hook_destroy(&hook);
	else
		error = bpf_tc_hook_create(&hook) ?: bpf_tc_attach(&hook, &filter);
	if (error)
		errx(1, "attaching %s: %s", runner->workload->name, strerror(-error));
}

static double count_path(const struct runner *runner, int sender)
{
	struct sockaddr_ll to = { AF_PACKET, .sll_ifindex = index_of(SENDER) };
	double least = INFINITY, clock = INFINITY;
	unsigned long arrivals = count_arrivals();
	struct packet packet = { };

	runner->workload->build(&packet);
	set_checksum(&packet);
	attach(runner, instance_subject(&runner->instance).fd);
	for (int sample = 0; sample < NR_SAMPLES; sample++) {
		__u64 before = now(), start = now();

		if (sendto(sender, packet.data, packet.size, 0, (void *)&to, sizeof(to)) < 0)
			err(1, "sending to " SENDER);
		least = fmin(least, now() - start);
		clock = fmin(clock, start - before);
		if (count_arrivals() != ++arrivals)
			errx(1, "%s: the packet was not forwarded at once", runner->workload->name);
	}
	attach(runner, -1);
	return least - clock;
}

void measure_path(const struct workload *workload, struct result *result)
{
	int sender = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	struct runner runner;

	if (sender < 0)
		err(1, "opening a packet socket");
	for (enum engine engine = ENGINE_INTERPRETER; engine <= ENGINE_REJIT; engine++) {
		if (!runner_load(&runner, workload, engine))
			continue;
		if (runner.info.refusal.code)
			errx(1, "%s: %s", workload->name, runner.info.refusal.reason);
		result->cost[engine] = count_path(&runner, sender);
		instance_close(&runner.instance);
	}
	close(sender);
}
