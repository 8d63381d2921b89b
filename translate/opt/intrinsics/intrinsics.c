// SPDX-License-Identifier: GPL-2.0
/* Expand the helpers whose meaning is known. Their constant arguments must have been folded. */
#include "translate/opt/intrinsics/intrinsics.h"

/* Expansions may double a function, and add this many nodes besides. */
#define SPARE_NODES	4096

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

static void expand_call(struct ir_function *f, struct ir_node *call, void *data)
{
	const u32 *max_nodes = data;
	bool may_grow = f->nr_nodes < *max_nodes;

	switch (call->helper->intrinsic) {
	case REJIT_MAP_LOOKUP:
	case REJIT_HASH_FIND:
		if (!may_grow || !ir_expand_lookup(f, call))
			ir_call_map_directly(f, call);
		break;
	case REJIT_SKB_LOAD_BYTES:
	case REJIT_XDP_LOAD_BYTES:
		if (may_grow)
			ir_expand_load_bytes(f, call);
		break;
	case REJIT_CPU_ID:
	case REJIT_CURRENT_TASK:
		read_task(f, call);
		break;
	case REJIT_OPAQUE:
		break;
	}
}

void rejit_pass_intrinsics(struct ir_function *f)
{
	u32 max_nodes = 2 * f->nr_nodes + SPARE_NODES;

	ir_expand_each(f, IR_CALL, expand_call, &max_nodes);
	ir_order(f);
}
