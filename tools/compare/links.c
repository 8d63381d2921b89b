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

/* The CPU's number replaces a random one, as in image.c. */
static void load_classic(struct link_copies *group, const struct compare_spec *spec,
			 const struct sock_fprog *filter, struct comparison *result)
{
	char *reason = check_classic(filter);

	if (reason)
		die(EXIT_BAD_INPUT, "%.200s: %s", spec->name, reason);
	for (u32 i = 0; i < filter->len; i++) {
		struct sock_filter *insn = &filter->filter[i];

		result->shifts_by_x |= insn->code == (BPF_ALU | BPF_LSH | BPF_X) ||
				       insn->code == (BPF_ALU | BPF_RSH | BPF_X);
		if (!loads_random(insn))
			continue;
		insn->k = SKF_AD_OFF + SKF_AD_CPU;
		put_text_once(result->replaced, "ld rand");
	}
	copies_load(group->copies, spec, filter, NULL);
}

/* "tcpdump -i any" cannot ask for an Ethernet address or a VLAN, but an Ethernet frame can. */
static void load_expression(struct link_copies *group, const struct compare_spec *spec,
			    struct comparison *result)
{
	struct sock_fprog filter;
	char *reason = compile_expression(spec->expression, group->link, &filter);

	group->as_ethernet = reason;
	if (reason && (!has_ethernet_form(group->link) ||
		       compile_expression(spec->expression, ETHERNET, &filter)))
		die(EXIT_BAD_INPUT, "\"%.200s\" is no usable expression for the link type %s: %s",
		    spec->name, link_name(group->link), reason);
	if (reason)
		complain("warning: %s, so packets of the link type %s get an Ethernet header",
			 reason, link_name(group->link));
	load_classic(group, spec, &filter, result);
	free(filter.filter);
	free(reason);
}

struct link_copies *copies_for_link(struct links *links, const struct compare_spec *spec, struct link link,
		       struct comparison *result)
{
	struct link_copies *group;

	for (u32 i = 0; i < links->count; i++) {
		group = &links->all[i];
		if (!spec->expression ||
		    (group->link.type == link.type && group->link.swapped == link.swapped))
			return group;
	}
	group = &append(links->all, links->count);
	*group = (struct link_copies){ link, .as_ethernet = spec->object };
	if (spec->object)
		copies_load(group->copies, spec, NULL, result->replaced);
	else if (spec->expression)
		load_expression(group, spec, result);
	else
		load_classic(group, spec, &spec->bytecode, result);
	return group;
}
