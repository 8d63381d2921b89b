// SPDX-License-Identifier: GPL-2.0
/*
 * Which copies a frame goes to. An expression is compiled for each link that the captures
 * have, as tcpdump would. Bytecode gets frames as they are, and an object as Ethernet.
 */
#include "tools/compare/copies.h"

static bool loads_random(const struct sock_filter *insn)
{
	return BPF_CLASS(insn->code) == BPF_LD && BPF_MODE(insn->code) == BPF_ABS &&
	       insn->k == SKF_AD_OFF + SKF_AD_RANDOM;
}

/* The CPU's number stands in for a random one, as in image.c. */
static void load_classic(struct lane *lane, const struct contender *contender,
			 const struct sock_fprog *filter, struct comparison *result)
{
	char *reason = check_classic(filter);

	if (reason)
		die(EXIT_BAD_INPUT, "%.200s: %s", contender->name, reason);
	for (u32 i = 0; i < filter->len; i++) {
		struct sock_filter *insn = &filter->filter[i];

		result->shifts_by_x |= insn->code == (BPF_ALU | BPF_LSH | BPF_X) ||
				       insn->code == (BPF_ALU | BPF_RSH | BPF_X);
		if (!loads_random(insn))
			continue;
		insn->k = SKF_AD_OFF + SKF_AD_CPU;
		put_text_once(result->steadied, "ld rand");
	}
	copies_load(lane->copies, contender, filter, NULL);
}

/* "tcpdump -i any" cannot ask for an Ethernet address or a VLAN, but an Ethernet frame can. */
static void load_expression(struct lane *lane, const struct contender *contender,
			    struct comparison *result)
{
	struct sock_fprog filter;
	char *reason = compile_expression(contender->expression, lane->link, &filter);

	lane->as_ethernet = reason;
	if (reason && (!has_ethernet_form(lane->link) ||
		       compile_expression(contender->expression, ETHERNET, &filter)))
		die(EXIT_BAD_INPUT, "\"%.200s\" is no usable expression for the link type %s: %s",
		    contender->name, link_name(lane->link), reason);
	if (reason)
		complain("warning: %s, so packets of the link type %s get an Ethernet header",
			 reason, link_name(lane->link));
	load_classic(lane, contender, &filter, result);
	free(filter.filter);
	free(reason);
}

struct lane *find_lane(struct lanes *lanes, const struct contender *contender, struct link link,
		       struct comparison *result)
{
	struct lane *lane;

	for (u32 i = 0; i < lanes->count; i++) {
		lane = &lanes->all[i];
		if (!contender->expression ||
		    (lane->link.type == link.type && lane->link.swapped == link.swapped))
			return lane;
	}
	lane = &append(lanes->all, lanes->count);
	*lane = (struct lane){ link, .as_ethernet = contender->object };
	if (contender->object)
		copies_load(lane->copies, contender, NULL, result->steadied);
	else if (contender->expression)
		load_expression(lane, contender, result);
	else
		load_classic(lane, contender, &contender->bytecode, result);
	return lane;
}
