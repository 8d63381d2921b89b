# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Faults of the compiler's that a prover misses if it treats both sides alike, or takes the
# compiler's word. "rejit prove" must refute each. compiler.sh describes the format.

mutant "a lookup that calls the first map's function" translate/opt/intrinsics/lookup.c \
	'direct->address = map->lookup;' 'direct->address = f->c->source->maps->lookup;' \
	'suite prove' "two_maps: counterexample: the code calls another map's lookup function"
mutant 'stores that are dropped before a helper that may fail' \
	translate/opt/intrinsics/load_bytes.c 'args[i] = ir_call_argument(f, call, i);' \
	'args[i] = ir_call_argument(f, call, i);
	for (struct ir_node *n = call->prev, *prev; n; n = prev) {
		prev = n->prev;
		if (n->op == IR_STORE && n->arg[0]->op == IR_FRAME)
			ir_delete(f, n);
	}' 'suite prove' 'large_buffer: counterexample: the bytecode returns 0, and the code 0x'
mutant 'a result that is not extended on s390x' translate/ir/make.c \
	'else if (f->c->target->can.free_zext)' 'else if (true)' \
	'suite prove' 'narrow: counterexample: the bytecode returns 0x'
mutant 'a result that skips the mitigation' translate/ir/make.c \
	'if (f->subprog->is_entry && f->c->source->scrub)' 'if (false)' \
	'suite prove' 'counterexample: the code returns without a call of scrub'
