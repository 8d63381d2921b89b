// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping the copies. An expression is compiled for each link type that the
 * captures have, as tcpdump would. Bytecode gets frames as they are, and an object as Ethernet.
 */
#include "tools/compare/copies.h"

#define LONGEST_BATCH	16384

static void accelerate(struct instance *copy, const struct rejit_tuning *tuning)
{
	instance_accelerate(copy, tuning);
	for (u32 i = 0; i < copy->nr_programs; i++) {
		const struct private_program *program = &copy->programs[i];
		struct rejit_info info;
		bool is_fallback;
		char *reason;

		if (!program->refusal.code)
			continue;
		is_fallback = !device_query(program->subject, &info) &&
			      info.state == REJIT_STATE_FALLBACK;
		reason = refusal_text(is_fallback ? &no_other_engine : &program->refusal);
		if (!i)
			die(EXIT_FAILED, "%s: refused: %s", program->name, reason);
		complain("warning: %s is the same in each copy: %s", program->name, reason);
		free(reason);
	}
}

static void hide_from_watchers(const struct instance *copy)
{
	int mark = bpf_map_create(BPF_MAP_TYPE_ARRAY, PRIVATE_COPY_MARK, sizeof(u32), 1, 1, NULL);

	for (u32 i = 0; i < copy->nr_programs; i++) {
		if (bpf_prog_bind_map(copy->programs[i].subject.fd, mark, NULL))
			die(EXIT_FAILED, "cannot mark a copy as private: %m");
	}
	close(mark);
	/* A watcher may have taken one while the others were being verified. */
	instance_revert(copy);
}

static bool loads_random(const struct sock_filter *insn)
{
	return BPF_CLASS(insn->code) == BPF_LD && BPF_MODE(insn->code) == BPF_ABS &&
	       insn->k == SKF_AD_OFF + SKF_AD_RANDOM;
}

/* The CPU's number replaces a random one, as in image.c. */
static void load_classic(struct copies *copies, const struct compare_spec *spec,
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
	for (int i = 0; i < NR_COPIES; i++) {
		int err = instance_load_filter(&copies->each[i], filter);

		if (err)
			die(EXIT_BAD_INPUT, "the kernel will not load the filter: %s",
			    err == -ENOMEM ? "it is larger than net.core.optmem_max" :
					     strerror(-err));
	}
}

/* "tcpdump -i any" cannot ask for an Ethernet address or a VLAN, but an Ethernet frame can. */
static void load_expression(struct copies *copies, const struct compare_spec *spec,
			    struct comparison *result)
{
	struct sock_fprog filter;
	char *reason = compile_expression(spec->expression, copies->link, &filter);

	copies->as_ethernet = reason;
	if (reason && (!has_ethernet_form(copies->link) ||
		       compile_expression(spec->expression, ETHERNET, &filter)))
		die(EXIT_BAD_INPUT, "\"%.200s\" is no usable expression for the link type %s: %s",
		    spec->name, link_name(copies->link), reason);
	if (reason)
		complain("warning: %s, so packets of the link type %s get an Ethernet header",
			 reason, link_name(copies->link));
	load_classic(copies, spec, &filter, result);
	free(filter.filter);
	free(reason);
}

void copies_load(struct copies *copies, const struct compare_spec *spec, const struct plan *plan,
		 struct link link, struct comparison *result)
{
	*copies = (struct copies){ link, .as_ethernet = spec->object, .batch_length = 1 };
	if (spec->object) {
		for (int i = 0; i < NR_COPIES; i++) {
			load_object(spec, plan, &copies->each[i], result->replaced);
			hide_from_watchers(&copies->each[i]);
			fill_maps(plan, &copies->each[i]);
		}
		copies->batch_length += min_t(u64, watch_maps(copies, plan) / ENTRIES_A_PACKET,
					      LONGEST_BATCH);
	} else if (spec->expression) {
		load_expression(copies, spec, result);
	} else {
		load_classic(copies, spec, &spec->bytecode, result);
	}
	accelerate(&copies->each[REJIT], &spec->tuning);
}

void copies_unload(struct copies *copies, struct comparison *result)
{
	struct rejit_info info;

	unwatch_maps(copies, result);
	for (int i = 0; i < NR_COPIES; i++) {
		struct instance *copy = &copies->each[i];
		bool wanted = i == REJIT;

		if (device_query(instance_subject(copy), &info) || is_accelerated(&info) != wanted)
			die(EXIT_FAILED, "another command switched a copy meanwhile: try again");
		instance_revert(copy);
		instance_close(copy);
	}
	free(copies->steps);
	result->jited = info.flags & REJIT_INFO_JITED;
}
