// SPDX-License-Identifier: GPL-2.0
/* What the models of all helpers have in common. */
#include "tools/prove/symex/symex.h"

struct call call_of(const struct rejit_helper *helper)
{
	struct call call = { helper };

	for (u32 i = 0; i < REJIT_MAX_ARGS; i++)
		call.args[i] = wide_const(0);
	return call;
}

struct wide fit_width(const struct state *s, struct wide value, enum rejit_width width)
{
	switch (width) {
	case REJIT_U32:
		return widen(value.lo);
	case REJIT_S32:
		return wide_sext(value, 32);
	case REJIT_POINTER:
		return as_word(s, value);
	default:
		return value;
	}
}

const struct rejit_map *map_at(const struct state *s, struct wide address)
{
	const struct rejit_source *source = source_of(s);

	address = as_word(s, address);
	for (u32 i = 0; i < source->nr_maps && wide_is_const(address); i++)
		if (source->maps[i].address == wide_value(address))
			return &source->maps[i];
	return NULL;
}

struct wide percpu_offset(struct state *s)
{
	u64 at = source_of(s)->layout.percpu_offset_at;
	struct wide offset = at ? load(s, wide_const(at), word_size(s)) :
				  symbol_word(s, IN_ALIGNED, SYM_PERCPU, 0);

	assume(s, term_eq(term_mask(offset.lo, 3), constant(0)), ASSUMES_MAPS);
	return offset;
}

void call_either(struct state *s, const struct call *call, struct term *condition,
		 helper_model *then, helper_model *otherwise)
{
	struct state *other = state_fork(s, condition);

	if (other)
		then(other, call);
	if (s->path)
		otherwise(s, call);
	state_join(s, other);
}
