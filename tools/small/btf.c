// SPDX-License-Identifier: GPL-2.0
/* Names in a loaded program's BTF. The kernel has checked it, so it is well formed. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <unistd.h>

#include "tools/base/base.h"

struct btf {
	struct btf_header *header;
	const struct btf_type **types;	/* from ID 1 on */
	u32 nr_types;
};

/* The words that follow a type of each kind: once, and for each of its members. */
static const struct {
	u8 once, each;
} tails[] = {
	[BTF_KIND_INT]		= { 1, 0 },
	[BTF_KIND_ARRAY]	= { 3, 0 },
	[BTF_KIND_STRUCT]	= { 0, 3 },
	[BTF_KIND_UNION]	= { 0, 3 },
	[BTF_KIND_ENUM]		= { 0, 2 },
	[BTF_KIND_FUNC_PROTO]	= { 0, 2 },
	[BTF_KIND_VAR]		= { 1, 0 },
	[BTF_KIND_DATASEC]	= { 0, 3 },
	[BTF_KIND_DECL_TAG]	= { 1, 0 },
	[BTF_KIND_ENUM64]	= { 0, 3 },
};

static const void *section(const struct btf *btf, u32 offset)
{
	return (const char *)btf->header + btf->header->hdr_len + offset;
}

/* Return false at a kind that is newer than the table. */
static bool index_types(struct btf *btf)
{
	const u32 *word = section(btf, btf->header->type_off);
	const u32 *end = word + btf->header->type_len / sizeof(u32);

	btf->types = xcalloc(btf->header->type_len / sizeof(**btf->types), sizeof(*btf->types));
	while (word < end) {
		const struct btf_type *type = (const void *)word;
		u16 kind = btf_kind(type);

		if (kind >= ARRAY_SIZE(tails))
			return false;
		btf->types[btf->nr_types++] = type;
		word = (const u32 *)(type + 1);
		word += tails[kind].once + tails[kind].each * btf_vlen(type);
	}
	return true;
}

static struct btf_header *read_btf(int fd)
{
	struct bpf_btf_info info = {};
	u32 size = sizeof(info);
	void *data;

	if (small_obj_get_info_by_fd(fd, &info, &size))
		return NULL;
	data = xcalloc(info.btf_size, 1);
	info = (struct bpf_btf_info){ .btf = (uintptr_t)data, .btf_size = info.btf_size };
	if (!small_obj_get_info_by_fd(fd, &info, &size))
		return data;
	free(data);
	return NULL;
}

struct btf *small_btf_load_from_kernel_by_id(u32 id)
{
	int fd = small_btf_get_fd_by_id(id);
	struct btf *btf;

	if (fd < 0)
		return NULL;
	btf = xcalloc(1, sizeof(*btf));
	btf->header = read_btf(fd);
	close(fd);
	if (btf->header && index_types(btf))
		return btf;
	small_btf_free(btf);
	return NULL;
}

void small_btf_free(struct btf *btf)
{
	if (!btf)
		return;
	free(btf->types);
	free(btf->header);
	free(btf);
}

const struct btf_type *small_btf_type_by_id(const struct btf *btf, u32 id)
{
	return id - 1 < btf->nr_types ? btf->types[id - 1] : NULL;
}

const char *small_btf_name_by_offset(const struct btf *btf, u32 offset)
{
	return section(btf, btf->header->str_off + offset);
}

s32 small_btf_find_by_name_kind(const struct btf *btf, const char *name, u32 kind)
{
	for (u32 i = 0; i < btf->nr_types; i++) {
		const struct btf_type *type = btf->types[i];

		if (btf_kind(type) == kind &&
		    !strcmp(small_btf_name_by_offset(btf, type->name_off), name))
			return i + 1;
	}
	return -ENOENT;
}
