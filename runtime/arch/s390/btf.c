// SPDX-License-Identifier: GPL-2.0
/* Reads the kernel's BTF from sysfs, since its parsed form is not exported. */

#include <linux/fs.h>

#include "runtime/arch/s390/btf.h"

struct rejit_btf {
	void *file;
	const char *strings;
	u32 strings_size;
	const struct btf_type **types;	/* by ID; void has none */
	u32 nr_types;
};

/* Older headers lack these. */
#define KIND_DECL_TAG		17
#define KIND_ENUM64		19
#define kind_of(type)		BTF_INFO_KIND((type)->info)
#define members_of(type)	((const struct btf_member *)((type) + 1))
#define bit_offset_of(type, member) \
	(BTF_INFO_KFLAG((type)->info) ? BTF_MEMBER_BIT_OFFSET((member)->offset) : (member)->offset)

/* What follows a type of each kind: once, and for each of its vlen items. */
static const struct {
	u8 fixed;
	u8 each;
} trailers[KIND_ENUM64 + 1] = {
	[BTF_KIND_INT]		= { .fixed = sizeof(u32) },
	[BTF_KIND_ARRAY]	= { .fixed = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT]	= { .each = sizeof(struct btf_member) },
	[BTF_KIND_UNION]	= { .each = sizeof(struct btf_member) },
	[BTF_KIND_ENUM]		= { .each = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO]	= { .each = sizeof(struct btf_param) },
	[BTF_KIND_VAR]		= { .fixed = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC]	= { .each = sizeof(struct btf_var_secinfo) },
	[KIND_DECL_TAG]		= { .fixed = sizeof(u32) },
	[KIND_ENUM64]		= { .each = 3 * sizeof(u32) },
};

/* Stops at the first type that is cut short, or whose length is not known. */
static int index_types(struct rejit_btf *btf, const void *next, u32 left)
{
	btf->types = rejit_zalloc((left / sizeof(struct btf_type) + 1) * sizeof(*btf->types));
	if (!btf->types)
		return -ENOMEM;

	for (btf->nr_types = 1; left >= sizeof(struct btf_type); btf->nr_types++) {
		const struct btf_type *type = next;
		u32 kind = kind_of(type), size;

		if (kind >= ARRAY_SIZE(trailers))
			break;
		size = sizeof(*type) + trailers[kind].fixed +
		       trailers[kind].each * btf_type_vlen(type);
		if (size > left)
			break;
		btf->types[btf->nr_types] = type;
		next += size;
		left -= size;
	}
	return 0;
}

static int parse(struct rejit_btf *btf, size_t size)
{
	const struct btf_header *header = btf->file;
	const void *body;

	if (size < sizeof(*header) || header->magic != BTF_MAGIC || !header->str_len ||
	    (u64)header->hdr_len + header->type_off + header->type_len > size ||
	    (u64)header->hdr_len + header->str_off + header->str_len > size)
		return -EPROTO;
	body = btf->file + header->hdr_len;
	btf->strings = body + header->str_off;
	btf->strings_size = header->str_len;
	if (btf->strings[btf->strings_size - 1])
		return -EPROTO;
	return index_types(btf, body + header->type_off, header->type_len);
}

/*
 * Returns the size. kernel_read_file() would do, but it wants to be told a kind of
 * file, and security modules warn of one that they do not know.
 */
static ssize_t read_all(struct rejit_btf *btf)
{
	struct file *file = filp_open("/sys/kernel/btf/vmlinux", O_RDONLY, 0);
	loff_t size, at = 0;
	ssize_t got;

	if (IS_ERR(file))
		return PTR_ERR(file);
	size = i_size_read(file_inode(file));
	btf->file = rejit_zalloc(size);
	got = btf->file ? 1 : -ENOMEM;
	while (got > 0 && at < size)
		got = kernel_read(file, btf->file + at, size - at, &at);
	filp_close(file, NULL);
	return got < 0 ? got : at;
}

struct rejit_btf *rejit_btf_open(void)
{
	struct rejit_btf *btf;
	ssize_t size;
	int err;

	if (!IS_ENABLED(CONFIG_DEBUG_INFO_BTF))
		return ERR_PTR(-ENOENT);
	btf = rejit_zalloc(sizeof(*btf));
	if (!btf)
		return ERR_PTR(-ENOMEM);
	size = read_all(btf);
	err = size < 0 ? size : parse(btf, size);
	if (err) {
		rejit_btf_close(btf);
		return ERR_PTR(err);
	}
	return btf;
}

void rejit_btf_close(struct rejit_btf *btf)
{
	rejit_free(btf->types);
	rejit_free(btf->file);
	rejit_free(btf);
}

static bool is_named(const struct rejit_btf *btf, u32 name_offset, const char *name)
{
	return name_offset < btf->strings_size && !strcmp(btf->strings + name_offset, name);
}

const struct btf_type *rejit_btf_struct(const struct rejit_btf *btf, const char *name)
{
	u32 id;

	for (id = 1; id < btf->nr_types; id++)
		if (kind_of(btf->types[id]) == BTF_KIND_STRUCT &&
		    is_named(btf, btf->types[id]->name_off, name))
			return btf->types[id];
	return NULL;
}

u32 rejit_btf_offset(const struct rejit_btf *btf, const struct btf_type *type, const char *member)
{
	u32 i;

	for (i = 0; type && i < btf_type_vlen(type); i++)
		if (is_named(btf, members_of(type)[i].name_off, member))
			return bit_offset_of(type, &members_of(type)[i]) / BITS_PER_BYTE;
	return U32_MAX;
}
