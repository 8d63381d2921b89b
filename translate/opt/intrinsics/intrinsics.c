// SPDX-License-Identifier: GPL-2.0
/* Expand the helpers whose meaning is known. Their constant arguments must have been folded. */
#include "translate/opt/intrinsics/intrinsics.h"

/* Expansions may double a function, and add this many nodes besides. */
#define EXTRA_NODES	4096

static void read_task(struct ir_function *f, struct ir_node *call)
{
	struct ir_node *value;

	if (!rejit_has(f->c, f->c->target->can.current_task))
		return;
	value = ir_node(f, IR_CURRENT_TASK, f->word, 0, NULL);
	if (call->helper->intrinsic == REJIT_CPU_ID)
		value = ir_load(f, value, f->c->source->layout.task_cpu, 4);
	ir_replace(call, ir_convert(f, call->type, value));
}

/* Those that make the function longer. */
static void (*const expansions[])(struct ir_function *f, struct ir_node *call) = {
	[REJIT_SKB_LOAD_BYTES]	= ir_expand_load_bytes,
	[REJIT_XDP_LOAD_BYTES]	= ir_expand_load_bytes,
	[REJIT_CSUM_DIFF]	= ir_expand_csum_diff,
	[REJIT_SKB_STORE_BYTES]	= ir_expand_store_bytes,
	[REJIT_L3_CSUM_REPLACE]	= ir_expand_csum_replace,
	[REJIT_L4_CSUM_REPLACE]	= ir_expand_csum_replace,
	[REJIT_XDP_ADJUST_HEAD]	= ir_expand_adjust_head,
	[REJIT_SKB_PULL_DATA]	= ir_expand_pull_data,
};

static void expand_call(struct ir_function *f, struct ir_node *call, void *data)
{
	enum rejit_intrinsic intrinsic = call->helper->intrinsic;
	const u32 *max_nodes = data;
	bool may_grow = f->nr_nodes < *max_nodes;

	switch (intrinsic) {
	case REJIT_MAP_LOOKUP:
	case REJIT_HASH_FIND:
		if (!may_grow || !ir_expand_lookup(f, call))
			ir_call_map_directly(f, call);
		break;
	case REJIT_CPU_ID:
	case REJIT_CURRENT_TASK:
		read_task(f, call);
		break;
	case REJIT_OPAQUE:
		break;
	default:
		if (may_grow && intrinsic < ARRAY_SIZE(expansions))
			expansions[intrinsic](f, call);
	}
}

void rejit_pass_intrinsics(struct ir_function *f)
{
	u32 max_nodes = 2 * f->nr_nodes + EXTRA_NODES;

	ir_unmerge_lookups(f);
	ir_expand_each(f, IR_CALL, expand_call, &max_nodes);
	if (!f->in_ssa)
		rejit_pass_ssa(f);
	ir_order(f);
}
