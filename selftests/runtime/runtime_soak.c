// SPDX-License-Identifier: GPL-2.0
/*
 * usage: runtime_soak MODULE.ko CYCLES RELOADS [SEED]
 *
 * One CPU sends datagrams through an XDP chain of tail calls, a tc program and a
 * classic filter, each of which drops one kind. The other accelerates and reverts
 * them, replaces them, closes sockets and reloads the module. It must have the
 * module to itself.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <linux/if_link.h>
#include <linux/pkt_cls.h>

#include "kselftest.h"
#include "support.h"

#define LOOPBACK	1
#define PAYLOAD_AT	42
#define TAINT_WARN	(1 << 9)
#define KMEMLEAK	"/sys/kernel/debug/kmemleak"

enum kind { WANTED, FOR_XDP, FOR_TC, FOR_SOCKET, NR_KINDS };
enum subject { ROOT, MIDDLE, LEAF, TC, SOCKET, NR_SUBJECTS };

struct datagram {
	__u8 kind;
	__u32 number;
} __attribute__((packed));

static struct {
	const char *module;
	unsigned int cycles, reloads;
} goal;

static struct {
	unsigned int cycles, reloads, replacements, closes, datagrams, wrong, lost;
} done;

static int subjects[NR_SUBJECTS], sender, array, denied;
static atomic_bool finished;

static void check(int result, const char *what)
{
	if (result < 0)
		ksft_exit_fail_msg("%s: %d, %m, %s\n", what, result, prog_error());
}

static int load_jump(int slot)
{
	return LOAD(BPF_PROG_TYPE_XDP, WHOLE_FRAME, TAIL_CALL(array, slot), RETURN(XDP_DROP));
}

static int load_leaf(void)
{
	return LOAD(BPF_PROG_TYPE_XDP,
		    BPF_MOV64_IMM(BPF_REG_2, PAYLOAD_AT),
		    BPF_MOV64_REG(BPF_REG_3, BPF_REG_10),
		    BPF_ALU64_IMM(BPF_ADD, BPF_REG_3, -1),
		    BPF_MOV64_REG(BPF_REG_6, BPF_REG_3),
		    BPF_MOV64_IMM(BPF_REG_4, 1),
		    CALL(xdp_load_bytes),
		    BPF_LD_MAP_FD(BPF_REG_1, denied),
		    BPF_MOV64_REG(BPF_REG_2, BPF_REG_6),
		    CALL(map_lookup_elem),
		    BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0, 2),
		    RETURN(XDP_PASS),
		    RETURN(XDP_DROP));
}

static int load_classifier(void)
{
	return LOAD(BPF_PROG_TYPE_SCHED_CLS,
		    BPF_MOV64_REG(BPF_REG_6, BPF_REG_1),
		    BPF_LD_ABS(BPF_B, PAYLOAD_AT),
		    BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, FOR_TC, 2),
		    RETURN(TC_ACT_OK),
		    RETURN(TC_ACT_SHOT));
}

/* The old program is closed as it is, accelerated or not. */
static void replace(enum subject which)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = LOOPBACK, .attach_point = BPF_TC_INGRESS);
	LIBBPF_OPTS(bpf_tc_opts, tc, .handle = 1, .priority = 1, .flags = BPF_TC_F_REPLACE);
	int slot = which, prog;

	done.replacements++;
	if (which == SOCKET)
		return check(attach_classic(subjects[SOCKET], FOR_SOCKET), "attach a filter");

	prog = which == TC ? load_classifier() : which == LEAF ? load_leaf() : load_jump(which + 1);
	check(prog, "load");
	tc.prog_fd = prog;
	if (which == ROOT)
		check(bpf_xdp_attach(LOOPBACK, prog, XDP_FLAGS_SKB_MODE, NULL), "attach to XDP");
	else if (which == TC)
		check(bpf_tc_attach(&hook, &tc), "attach to tc");
	else
		check(bpf_map_update_elem(array, &slot, &prog, BPF_ANY), "update the array");
	if (subjects[which])
		close(subjects[which]);
	subjects[which] = prog;
}

static void set_up(void)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = LOOPBACK, .attach_point = BPF_TC_INGRESS);
	__u8 kind = FOR_XDP;

	check(private_network(), "make a network");
	check(bpf_tc_hook_create(&hook), "add a qdisc");
	check(setting_change(PARAMETER("inline_hash"), "on"), "set inline_hash");
	array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, LEAF + 1, NULL);
	denied = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, sizeof(kind), sizeof(kind), 4, NULL);
	check(bpf_map_update_elem(denied, &kind, &kind, BPF_ANY), "fill a map");
	sender = bound_socket(SOCK_DGRAM, false);
	subjects[SOCKET] = bound_socket(SOCK_DGRAM, false);
	check(connect_to(sender, subjects[SOCKET]), "connect");
	for (enum subject which = 0; which < NR_SUBJECTS; which++)
		replace(which);
}

static void send_traffic(void)
{
	for (__u32 number = 0; !finished; number++) {
		struct datagram datagram;

		for (int kind = NR_KINDS - 1; kind >= WANTED; kind--, done.datagrams++)
			check(send(sender, &(struct datagram){ kind, number }, sizeof(datagram), 0),
			      "send");
		if (recv(subjects[SOCKET], &datagram, sizeof(datagram), 0) < 0)
			done.lost++;
		else if (datagram.kind != WANTED || datagram.number != number)
			done.wrong++;
	}
}

static void accelerate(int fd)
{
	if (!prog_is_translated(fd))
		check(prog_accelerate(fd, random() % 8 ? 0 : REJIT_F_NO_OPT), "accelerate");
}

static void close_accelerated_socket(void)
{
	int fd = bound_socket(SOCK_DGRAM, false);

	check(attach_classic(fd, FOR_SOCKET), "attach a filter");
	accelerate(fd);
	close(fd);
	done.closes++;
}

static void reload_module(void)
{
	for (enum subject which = 0; which < NR_SUBJECTS; which++)
		accelerate(subjects[which]);
	check(module_unload(), "rmmod");
	check(module_load(goal.module, "inline_hash=on"), "insmod");
	done.reloads++;
}

/* Only a revert that is asked for, of a program that traffic runs through, ends a cycle. */
static void revert_all(void)
{
	struct rejit_revert all = { .subject.kind = REJIT_KIND_ALL };

	for (enum subject which = 0; which < NR_SUBJECTS; which++)
		done.cycles += prog_is_translated(subjects[which]);
	check(rejit_ioctl(REJIT_IOC_REVERT, &all), "revert all");
}

static void take_step(void)
{
	enum subject which = random() % NR_SUBJECTS;
	unsigned int die = random() % 32;

	if (die == 0) {
		close_accelerated_socket();
	} else if (die <= 2) {
		replace(which);
	} else if (die <= 5) {
		revert_all();
	} else if (die <= 8 && prog_is_translated(subjects[which])) {
		check(prog_revert(subjects[which]), "revert");
		done.cycles++;
	} else {
		accelerate(subjects[which]);
	}
}

static long play(void *unused, int cpu)
{
	if (cpu) {
		send_traffic();
		return 0;
	}
	while (done.cycles < goal.cycles || done.reloads < goal.reloads) {
		if (done.reloads < goal.reloads &&
		    (__u64)done.cycles * goal.reloads >= (__u64)done.reloads * goal.cycles)
			reload_module();
		take_step();
	}
	finished = true;
	return 0;
}

static unsigned int count_programs(void)
{
	unsigned int count = 0;

	for (__u32 id = 0; !bpf_prog_get_next_id(id, &id);)
		count++;
	return count;
}

/* Classic filters have no ID, but like all programs they are in vmalloc space. */
static unsigned int count_areas(void)
{
	return count_lines("/proc/vmallocinfo", "bpf_prog_alloc") +
	       count_lines("/proc/vmallocinfo", "bpf_prog_realloc");
}

static bool programs_return_to(unsigned int nr_ids, unsigned int nr_areas)
{
	return EVENTUALLY(count_programs() <= nr_ids && count_areas() <= nr_areas);
}

static void tear_down(void)
{
	LIBBPF_OPTS(bpf_tc_hook, hook, .ifindex = LOOPBACK,
		    .attach_point = BPF_TC_INGRESS | BPF_TC_EGRESS);

	for (enum subject which = 0; which < NR_SUBJECTS; which++) {
		accelerate(subjects[which]);
		close(subjects[which]);
	}
	check(bpf_xdp_attach(LOOPBACK, -1, XDP_FLAGS_SKB_MODE, NULL), "detach from XDP");
	check(bpf_tc_hook_destroy(&hook), "remove the qdisc");
	close(array);
	settings_restore();
}

static bool kernel_has_warned(void)
{
	FILE *file = fopen("/proc/sys/kernel/tainted", "r");
	unsigned long taint;

	return !file || fscanf(file, "%lu", &taint) != 1 || taint & TAINT_WARN;
}

/* An object is reported once it is five seconds old, and unchanged between two scans. */
static void report_kmemleak(void)
{
	int fd = open(KMEMLEAK, O_WRONLY);

	if (fd < 0)
		return;
	for (int scan = 0; scan < 2; scan++) {
		sleep(5);
		check(write(fd, "scan", 4), "scan for leaks");
	}
	ksft_test_result(!count_lines(KMEMLEAK, "unreferenced object"), "kmemleak finds nothing\n");
}

int main(int argc, char **argv)
{
	const char *missing = idle_module_missing() ?: second_cpu_missing();
	unsigned int nr_ids = count_programs(), seed = argc > 4 ? atoi(argv[4]) : 1;
	unsigned int nr_areas = count_areas();

	ksft_print_header();
	if (argc < 4)
		ksft_exit_fail_msg("usage: %s MODULE.ko CYCLES RELOADS [SEED]\n", argv[0]);
	if (missing)
		ksft_exit_skip("%s\n", missing);
	goal = (typeof(goal)){ argv[1], atoi(argv[2]), atoi(argv[3]) };
	ksft_set_plan(5 + !access(KMEMLEAK, W_OK));
	srandom(seed);

	set_up();
	check(on_two_cpus(play, NULL), "start a thread");
	tear_down();

	ksft_print_msg("%u cycles, %u reloads, %u replacements, %u sockets closed, %u datagrams\n",
		       done.cycles, done.reloads, done.replacements, done.closes, done.datagrams);
	ksft_print_msg("%u wrong, %u lost\n", done.wrong, done.lost);
	ksft_test_result(!done.wrong && done.datagrams > done.cycles, "no wrong verdict\n");
	ksft_test_result(!done.lost, "no lost packet\n");
	ksft_test_result(module_becomes_idle(RELEASE_MS), "the module holds nothing\n");
	ksft_test_result(programs_return_to(nr_ids, nr_areas), "every program is freed\n");
	ksft_test_result(!kernel_has_warned(), "no kernel warning\n");
	report_kmemleak();
	ksft_finished();
}
