// SPDX-License-Identifier: GPL-2.0
/*
 * On s390x a call of a kfunc holds its ID, and the verifier keeps the address in a table
 * whose layout is private. There are no kfuncs without BTF, which has that layout.
 */

#include "runtime/arch/s390/btf.h"

#ifdef BTF_FMODEL_SIGNED_ARG

/* In bytes. @size is that of a descriptor, and 0 until the rest is known. */
static struct table_layout {
	u32 descs, nr_descs;
	u32 model, id, btf_index, address;
	u32 size;
} layout;

static int learn_layout(void)
{
	struct rejit_btf *btf = rejit_btf_open();
	const struct btf_type *table, *desc;

	if (IS_ERR(btf))
		return PTR_ERR(btf);
	table = rejit_btf_struct(btf, "bpf_kfunc_desc_tab");
	desc = rejit_btf_struct(btf, "bpf_kfunc_desc");
	layout = (struct table_layout) {
		.descs = rejit_btf_offset(btf, table, "descs"),
		.nr_descs = rejit_btf_offset(btf, table, "nr_descs"),
		.model = rejit_btf_offset(btf, desc, "func_model"),
		.id = rejit_btf_offset(btf, desc, "func_id"),
		.btf_index = rejit_btf_offset(btf, desc, "offset"),
		.address = rejit_btf_offset(btf, desc, "addr"),
	};
	if ((layout.descs | layout.nr_descs | layout.model | layout.id | layout.btf_index |
	     layout.address) != U32_MAX)
		layout.size = desc->size;
	rejit_btf_close(btf);
	return layout.size ? 0 : -EPROTO;
}

/* The ABI has the caller extend each narrow argument. */
static void describe_arguments(const struct btf_func_model *model, struct rejit_helper *helper)
{
	unsigned int i;

	for (i = 0; i < min_t(u8, model->nr_args, REJIT_MAX_ARGS); i++) {
		if (model->arg_size[i] < sizeof(u64))
			helper->args[i].low_bits = model->arg_size[i] * BITS_PER_BYTE;
		helper->args[i].is_signed = model->arg_flags[i] & BTF_FMODEL_SIGNED_ARG;
	}
}

int rejit_s390_find_kfunc(const struct bpf_prog *prog, const struct bpf_insn *call,
			  struct rejit_helper *helper)
{
	const void *table = prog->aux->kfunc_tab, *desc;
	int err = layout.size ? 0 : learn_layout();
	u32 i;

	lockdep_assert_held(&rejit_translate_lock);
	for (i = 0; !err && table && i < *(const u32 *)(table + layout.nr_descs); i++) {
		desc = table + layout.descs + i * layout.size;
		if (*(const u32 *)(desc + layout.id) == call->imm &&
		    *(const u16 *)(desc + layout.btf_index) == call->off) {
			helper->address = *(const unsigned long *)(desc + layout.address);
			describe_arguments(desc + layout.model, helper);
			return 0;
		}
	}
	return err ?: -EPROTO;
}

#else /* The JIT had no kfuncs before it had that flag. */

int rejit_s390_find_kfunc(const struct bpf_prog *prog, const struct bpf_insn *call,
			  struct rejit_helper *helper)
{
	return -EPROTO;
}

#endif
