// SPDX-License-Identifier: GPL-2.0
/* Expand the helpers whose meaning is known. Their constant arguments must have been folded. */
#include "translate/opt/intrinsics/intrinsics.h"
#include "translate/opt/memory/memory.h"

/* Expansions may double a function, and add this many nodes besides. */
#define EXTRA_NODES	4096

static void read_task(struct ir_function *f, struct ir_node *call)
{
	struct ir_node *value;

	if (!ir_has_current_task(f))
		return;
	value = ir_current_task(f);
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
	[REJIT_SKB_GET_HASH]	= ir_expand_get_hash,
	[REJIT_SKB_REDIRECT]	= ir_expand_redirect,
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

static bool has_inner_maps(const struct rejit_source *source)
{
	u32 i;

	for (i = 0; i < source->nr_maps; i++)
		if (source->maps[i].inner)
			return true;
	return false;
}

void rejit_pass_intrinsics(struct ir_function *f)
{
	u32 max_nodes = 2 * f->nr_nodes + EXTRA_NODES;

	/* Clang may have spilled the pointer to an inner map, which has to be traced. */
	if (has_inner_maps(f->c->source))
		rejit_pass_promote(f);
	ir_unmerge_lookups(f);
	ir_expand_each(f, IR_CALL, expand_call, &max_nodes);
	if (!f->in_ssa)
		rejit_pass_ssa(f);
	ir_order(f);
}
