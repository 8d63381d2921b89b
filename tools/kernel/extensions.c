// SPDX-License-Identifier: GPL-2.0
/*
 * Which extensions have replaced functions of which programs: libxdp's programs and their
 * dispatchers. Links would tell, but to open one delays its owner's detaching. So the
 * module, which sees where the functions lead, is asked.
 */
#include "tools/kernel/kernel.h"

struct named {
	u32 id;
	u64 cookie;
};

bool has_family(const struct rejit_info *info)
{
	return info->type == BPF_PROG_TYPE_EXT || info->extensions[0];
}

struct extension *all_extensions(u32 *count)
{
	struct named *extensions = NULL, *targets = NULL;
	u32 nr_extensions = 0, nr_targets = 0;
	struct extension *found = NULL;
	struct rejit_info info;

	for (u32 id = 0; next_prog_id(&id);) {
		if (!query_id(id, &info))
			continue;
		if (info.type == BPF_PROG_TYPE_EXT)
			append(extensions, nr_extensions) = (struct named){ id, info.cookie };
		for (u32 i = 0; i < REJIT_MAX_MEMBERS && info.extensions[i]; i++)
			append(targets, nr_targets) = (struct named){ id, info.extensions[i] };
	}

	*count = 0;
	for (const struct named *target = targets; target < targets + nr_targets; target++) {
		for (u32 i = 0; i < nr_extensions; i++) {
			struct extension pair = { extensions[i].id, target->id };

			if (extensions[i].cookie == target->cookie)
				append(found, *count) = pair;
		}
	}
	free(extensions);
	free(targets);
	return found;
}

u32 *family_of(u32 id, const struct extension *extensions, u32 nr_extensions, u32 *count)
{
	const struct extension *end = extensions + nr_extensions;
	u32 *family = NULL;

	*count = 0;
	for (const struct extension *own = extensions; own < end; own++) {
		if (own->id != id && own->target != id)
			continue;
		for (const struct extension *other = extensions; other < end; other++) {
			if (other->target == own->target)
				add_id(&family, count, other->id);
		}
		add_id(&family, count, own->target);
	}
	add_id(&family, count, id);
	return family;
}
