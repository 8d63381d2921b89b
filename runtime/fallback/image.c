// SPDX-License-Identifier: GPL-2.0
/*
 * The images of the fallback JIT. The stock JIT allocates each, for a placeholder program that
 * never runs. It is then written over, and handed to the real program. So the kernel owns it,
 * names it in kallsyms and frees it with the program, whether or not the module is still there.
 *
 * An image holds a copy of glue.S, and then the translation. It calls nothing in the module.
 */

#include <linux/random.h>

#include "runtime/fallback/glue.h"
#include "runtime/fallback/internal.h"

/* Enough for nearly every program. */
#define LEAST_CAPACITY		1024
#define CAPACITY_PER_INSN	6

/* What a later instance of the module needs, to list the code or to make it again. */
struct header {
	u32 detour;
	u32 magic;
	u16 isa;
	u16 flags;
	u32 features;
	u32 size;
	u32 capacity;
	u32 stack;
	u32 secret;
};

static_assert(sizeof(struct header) <= GLUE_HEADER_SIZE);

/* The state of one compilation. */
struct build {
	struct header header;
	const void *image;
	struct bpf_prog **functions;
	int err;
};

struct rejit_diversion rejit_jit_diversion;

/* Newer kernels pass the verifier's state first, which ARM's JIT does not read. */
struct bpf_prog *rejit_stock_jit(void *env, struct bpf_prog *prog)
{
	typeof(bpf_int_jit_compile) *compile = rejit_jit_diversion.original;

#if REJIT_HAS(JIT_ENV)
	prog = compile(env, prog);
#else
	prog = compile(prog);
#endif
	/* No tail call: the probe tells the module's own calls by where they return to. */
	barrier();
	return prog;
}

/* Returns a program for bpf_prog_free(), with an image of at least @size bytes; or NULL. */
struct bpf_prog *rejit_placeholder_create(u32 size)
{
	struct bpf_prog *prog = rejit_alloc_tail_calls(size / rejit_kernel.tail_call_size + 1);

	if (!prog)
		return NULL;
	prog = rejit_stock_jit(NULL, prog);
	if (prog->jited && prog->jited_len >= size)
		return prog;
	bpf_prog_free(prog);
	return NULL;
}

/* Frees @placeholder, and with it any image that @prog had before. */
void rejit_take_image(struct bpf_prog *prog, struct bpf_prog *placeholder)
{
	placeholder->jited = prog->jited;
	prog->jited = true;
	prog->jited_len = placeholder->jited_len;
	swap(prog->bpf_func, placeholder->bpf_func);
	bpf_prog_free(placeholder);
}

/* Where a label of the glue is in its copy at @image. */
static unsigned long in_image(const void *image, const u8 *label)
{
	return (unsigned long)image + (label - rejit_glue);
}

static unsigned long code_of(const void *image)
{
	return in_image(image, rejit_glue_end);
}

static void set_dividers(u64 dividers[2], const void *image)
{
	dividers[false] = in_image(image, rejit_glue_divide_u32);
	dividers[true] = in_image(image, rejit_glue_divide_u64);
}

void rejit_link_to_image(struct rejit_source *source, const void *image, u32 secret)
{
	rejit_import_link(source, in_image(image, rejit_glue_find_entry),
			  in_image(image, rejit_glue_call_program));
	source->original = in_image(image, rejit_glue_tail_call);
	/* Only a failed entry check would use it, and 32-bit ARM has none. */
	source->original_insns = 0;
	source->secret = secret;
}

static int place(void *data, u32 size, u32 align, u64 *address)
{
	struct build *build = data;

	build->header.size = size;
	*address = code_of(build->image);
	return size <= build->header.capacity ? 0 : -EOVERFLOW;
}

/* Makes the stub of subprogram @index, whose address helpers are given, lead to @entry. */
static void link_callback(void *data, u32 index, u64 entry)
{
	struct build *build = data;
	const struct bpf_prog *function = build->functions[index];
	u32 words[GLUE_CALLBACK_SIZE / sizeof(u32)];

	memcpy(words, rejit_glue_callback, sizeof(words));
	words[ARRAY_SIZE(words) - 1] = entry;
	if (function->jited_len < sizeof(words) ||
	    rejit_text_write((unsigned long)function->bpf_func, (u8 *)words, sizeof(words)))
		build->err = -ENOMEM;
}

static int write_image(const struct build *build, const struct rejit_source *source,
		       const struct rejit_image *code)
{
	u32 glue_size = sizeof(u32) + (rejit_glue_end - rejit_glue);
	u32 *start = rejit_zalloc(glue_size), *glue = start + 1;
	struct rejit_glue_literals *literals = (void *)in_image(glue, rejit_glue_literals);
	bool tail_calls = source->count_in_result;
	int err;

	if (!start)
		return -ENOMEM;
	memcpy(glue, rejit_glue, glue_size - sizeof(u32));
	memcpy(glue, &build->header, sizeof(build->header));
	/* Where a detour has its target. */
	*start = tail_calls ? in_image(build->image, rejit_glue_root) : code->entry;
	literals->chained = tail_calls ? in_image(build->image, rejit_glue_linked) : code->entry;
	literals->code = code->entry + code->chain_offset;
	literals->func_offset = offsetof(struct bpf_prog, bpf_func);
	literals->insns_offset = offsetof(struct bpf_prog, insnsi);

	err = rejit_text_write((unsigned long)build->image - sizeof(u32), (u8 *)start, glue_size) ?:
	      rejit_text_write(code->address, code->code, code->size);
	rejit_free(start);
	return err;
}

static int fill(struct build *build, struct rejit_source *source, const struct rejit_choice *choice,
		struct rejit_error *error)
{
	struct rejit_options options = { .place = place, .locate = link_callback, .data = build };
	struct rejit_image code;
	int err;

	rejit_link_to_image(source, build->image, build->header.secret);
	set_dividers(options.dividers, build->image);
	rejit_set_place(&options, code_of(build->image), build->header.capacity);
	err = rejit_compile(source, choice, &options, &code, error);
	if (err)
		return err;

	build->header.stack = code.stack;
	if (code.chain_offset != REJIT_CHAIN_OFFSET)
		err = rejit_fail(error, -EFAULT, "internal error: the code has another header");
	else if (build->err || write_image(build, source, &code))
		err = rejit_no_memory(error);
	rejit_free(code.code);
	return err;
}

/*
 * The stock JIT has chosen a random place in the first page, and that is kept. The kernel finds
 * its own header at the start of that page, and the image needs the word before it too.
 */
static struct bpf_prog *create_image(u32 size)
{
	const u32 lead = sizeof(struct bpf_binary_header) + sizeof(u32);
	struct bpf_prog *placeholder = rejit_placeholder_create(lead + size);
	unsigned long start;

	if (!placeholder)
		return NULL;
	start = (unsigned long)placeholder->bpf_func;
	if (rejit_text_write(start, NULL, placeholder->jited_len)) {
		bpf_prog_free(placeholder);
		return NULL;
	}
	placeholder->bpf_func = (void *)max(start, (start & PAGE_MASK) + lead);
	return placeholder;
}

/*
 * Compiles @source, and leads the stubs of its callbacks, which are among @functions, to their
 * code. Returns a placeholder that has the image, or NULL. The first attempt guesses at the size.
 */
struct bpf_prog *rejit_image_build(struct rejit_source *source, struct bpf_prog **functions,
				   const struct rejit_choice *choice, struct rejit_error *error)
{
	const u32 glue_size = rejit_glue_end - rejit_glue;
	struct build build = {
		.header = {
			.detour = GLUE_DETOUR, .magic = GLUE_MAGIC, .isa = choice->isa,
			.flags = choice->flags, .features = choice->features,
			.size = LEAST_CAPACITY + source->nr_insns * CAPACITY_PER_INSN,
			.secret = get_random_u32() ?: 1,
		},
		.functions = functions,
	};
	struct bpf_prog *placeholder;
	int err;

	do {
		build.header.capacity = build.header.size;
		placeholder = create_image(glue_size + build.header.capacity);
		if (!placeholder) {
			rejit_no_memory(error);
			return NULL;
		}
		build.image = placeholder->bpf_func;
		err = fill(&build, source, choice, error);
		if (err)
			bpf_prog_free(placeholder);
	} while (err == -EOVERFLOW);
	if (err)
		return NULL;
	placeholder->jited_len = glue_size + build.header.size;
	return placeholder;
}

/* The second word of a stock image is a part of its prologue, with or without a detour. */
bool rejit_is_fallback(const struct bpf_prog *prog)
{
	const struct header *header = (const void *)prog->bpf_func;

	return rejit_is_detoured(prog) && !prog->aux->offload_requested &&
	       header->magic == GLUE_MAGIC;
}

u32 rejit_image_secret(const void *image)
{
	return ((const struct header *)image)->secret;
}

/* Another release may have had glue of another size, so this counts from the end. */
static unsigned long code_of_program(const struct bpf_prog *prog)
{
	const struct header *header = (const void *)prog->bpf_func;

	return (unsigned long)header + prog->jited_len - header->size;
}

void rejit_fallback_query(const struct bpf_prog *prog, struct rejit_info *info)
{
	const struct header *header = (const void *)prog->bpf_func;

	info->state = REJIT_STATE_FALLBACK;
	info->stock_size = 0;
	info->size = header->size;
	info->stack = header->stack;
	info->address = code_of_program(prog);
	info->isa = header->isa;
	info->features = header->features;
	info->tuning_flags = header->flags;
}

int rejit_fallback_snapshot(const struct bpf_prog *prog, struct rejit_snapshot *snapshot)
{
	const struct header *header = (const void *)prog->bpf_func;
	const struct rejit_isa_desc *isa = rejit_arch.isas;

	while (isa[1].target && isa->isa != header->isa)
		isa++;
	*snapshot = (struct rejit_snapshot) {
		.choice = { isa->target, isa->isa, header->features, header->flags },
		.address = code_of_program(prog),
		.size = header->size,
		.capacity = header->capacity,
		.code = rejit_zalloc(header->size),
	};
	if (!snapshot->code)
		return -ENOMEM;
	set_dividers(snapshot->dividers, header);
	memcpy(snapshot->code, (const void *)snapshot->address, snapshot->size);
	return 0;
}
