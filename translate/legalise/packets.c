// SPDX-License-Identifier: GPL-2.0
/*
 * Legacy packet loads. The helper can serve any of them, but most lie in the skb's
 * linear area. In eBPF each load tests for that by itself.
 *
 * A classic filter is compiled twice. Its fast path calls no helper: one test
 * covers many loads, and if it fails the filter starts again in the second copy,
 * where every load is a call. A filter has no side effects, so that does no harm.
 */
#include "translate/legalise/legalise.h"

/* Offsets below this are not negative, and no sum of two overflows. */
#define MAX_OFFSET	BIT(30)
/* How many earlier tests a load looks at, to share one. */
#define MAX_SEARCH	16
/* A test is stretched to the end of an aligned piece of this size, or of a usual header. */
#define STRETCH		16

static struct ir_node *linear_data(struct ir_function *f, struct ir_node *skb)
{
	return ir_load(f, skb, f->c->source->layout.skb_data, f->c->target->word_size);
}

static struct ir_node *call_helper(struct ir_function *f, struct ir_node *n)
{
	struct ir_node *skb = n->arg[0], *offset = ir_unary(f, IR_SEXT, n->arg[1]);
	struct ir_node *args[REJIT_MAX_ARGS] = { skb, offset, offset, offset, offset };

	return ir_call(f, n->helper, args);
}

static struct ir_node *read_bytes(struct ir_function *f, struct ir_node *data,
				  struct ir_node *index, u32 offset, unsigned int size)
{
	struct ir_node *value = ir_load(f, ir_element(f, data, index, 1), offset, size);

	if (size > 1 && !f->c->target->big_endian)
		value = ir_swap_bytes(f, value, size);
	return ir_unary(f, IR_ZEXT, value);
}

static bool is_special(const struct ir_node *offset)
{
	return ir_is_const(offset) && offset->imm >= MAX_OFFSET;
}

/* Go to @outside unless the @size bytes at @index lie within @length. */
static void test_bounds(struct ir_function *f, struct ir_node *index, u32 size,
			struct ir_node *length, struct ir_block *outside)
{
	if (index->max >= MAX_OFFSET)
		ir_leave_if(f, REJIT_GEU, index, ir_const(f, IR_I32, MAX_OFFSET), outside);
	ir_leave_if(f, REJIT_LTU, length, ir_binary_imm(f, IR_ADD, index, size), outside);
}

static void expand_alone(struct ir_function *f, struct ir_node *n, void *data)
{
	struct ir_node *skb = n->arg[0], *offset = n->arg[1];
	struct ir_expansion x;
	struct ir_block *slow;

	if (!f->c->options->optimise || f->c->source->classic || is_special(offset)) {
		ir_replace(n, call_helper(f, n));
		return;
	}
	if (!ir_begin_expansion(&x, f, n))
		return;
	slow = ir_cold_block(f);
	test_bounds(f, offset, n->size, ir_linear_length(f, skb), slow);
	ir_end_path(&x, read_bytes(f, linear_data(f, skb), offset, 0, n->size));
	ir_seek_end(f, slow);
	ir_end_path(&x, call_helper(f, n));
	ir_end_expansion(&x);
}

/**
 * struct bounds_test - a test in a classic filter's fast path
 * @earlier: the closest test that dominates it
 * @next: in the list of all tests
 * @load: the first node of the load that it precedes
 * @skb: the context
 * @data: the linear area
 * @length: of that
 * @index: the variable part of the offsets that it covers, or the constant 0
 * @needed: how far past @index its own load reaches
 * @covered: how far the loads that share it do
 */
struct bounds_test {
	struct bounds_test *earlier;
	struct bounds_test *next;
	struct ir_node *load;
	struct ir_node *skb;
	struct ir_node *data;
	struct ir_node *length;
	struct ir_node *index;
	u32 needed;
	u32 covered;
};

/*
 * How far a test may be stretched for the sake of later loads. It must seldom fail
 * for a packet that the filter would have read without trouble: hardly any Ethernet
 * frame is shorter than ARP, nor one that is read past that than UDP over IPv6.
 */
static u32 furthest_cover(const struct bounds_test *test)
{
	static const u32 headers[] = { 42, 62 };
	unsigned int i;

	if (!ir_is_const(test->index))
		return test->needed + STRETCH / 2;
	for (i = 0; i < ARRAY_SIZE(headers); i++)
		if (test->needed <= headers[i])
			return headers[i];
	return round_up(test->needed, STRETCH);
}

static struct bounds_test *share_test(struct bounds_test *test, const struct ir_node *index,
				      u32 needed)
{
	unsigned int i;

	for (i = 0; test && i < MAX_SEARCH; i++, test = test->earlier) {
		if (test->index == index && needed <= furthest_cover(test)) {
			test->covered = max(test->covered, needed);
			return test;
		}
	}
	return NULL;
}

/* Returns the constant part of a load's offset, and leaves the rest in *@index. */
static u32 split_offset(struct ir_function *f, struct ir_node *offset, struct ir_node **index)
{
	*index = offset;
	if (ir_is_const(offset)) {
		*index = ir_const(f, IR_I32, 0);
		return offset->imm;
	}
	if (!ir_is_imm(offset, IR_ADD) || offset->arg[1]->imm >= MAX_OFFSET / 2)
		return 0;
	*index = ir_resolve(offset->arg[0]);
	return offset->arg[1]->imm;
}

/* The tests are only listed here: each can be made once all that share it are known. */
static void read_on_fast_path(struct ir_function *f, struct ir_node *n,
			      struct bounds_test **closest, struct bounds_test **all)
{
	struct ir_node *skb = n->arg[0], *index, *before;
	u32 offset = split_offset(f, n->arg[1], &index), needed = offset + n->size;
	struct bounds_test *test = share_test(*closest, index, needed), *earlier = *closest;

	if (!test) {
		test = rejit_new(f->c, PASS, struct bounds_test, 1);
		if (!test)
			return;
		*test = (struct bounds_test){
			.earlier = earlier, .next = *all, .skb = skb, .index = index,
			.needed = needed, .covered = needed,
		};
		test->length = earlier ? earlier->length : ir_linear_length(f, skb);
		test->data = earlier ? earlier->data : linear_data(f, skb);
		*closest = test;
		*all = test;
	}
	before = n->prev;
	ir_replace(n, read_bytes(f, test->data, index, offset, n->size));
	if (!test->load)
		test->load = before ? before->next : n->block->first;
}

static void start_again(struct ir_function *f, struct ir_node *skb)
{
	ir_make(f, IR_LOCAL_TAIL, IR_VOID, skb)->subprog = f->subprog->slow_path;
}

/*
 * A filter that looks into the payload meets many packets that have too little of
 * it. Those are rejected here, since not even the slow path could find the bytes.
 */
static struct ir_block *reject_if_short(struct ir_function *f, const struct bounds_test *test,
					struct ir_block *again, struct ir_block *reject)
{
	struct ir_block *b = ir_cold_block(f), *resume = f->at;
	struct ir_node *length;

	ir_seek_end(f, b);
	length = ir_load(f, test->skb, f->c->source->layout.skb_len, 4);
	ir_branch(f, REJIT_LTU, length, ir_binary_imm(f, IR_ADD, test->index, test->needed), reject,
		  again);
	ir_seek_end(f, resume);
	return b;
}

static void make_tests(struct ir_function *f, const struct bounds_test *test)
{
	struct ir_block *again = ir_cold_block(f), *reject = ir_cold_block(f);

	ir_seek_end(f, again);
	start_again(f, test->skb);
	ir_seek_end(f, reject);
	ir_return(f, ir_const(f, IR_I64, 0));
	for (; test && rejit_work(f->c, 16); test = test->next) {
		struct ir_block *rest = ir_split_block(f, test->load), *outside = again;
		u64 reach = test->index->max + test->needed;

		if (reach > 64 && test->index->max < MAX_OFFSET)
			outside = reject_if_short(f, test, again, reject);
		test_bounds(f, test->index, test->covered, test->length, outside);
		ir_jump(f, rest);
	}
}

static void build_fast_path(struct ir_function *f)
{
	struct bounds_test **closest, *all = NULL;
	struct ir_block *b;
	struct ir_node *n;

	rejit_pass_sweep(f);
	closest = rejit_new(f->c, PASS, struct bounds_test *, f->nr_blocks);
	for (b = f->entry; b && !f->c->error; b = b->next) {
		closest[b->index] = b->idom ? closest[b->idom->index] : NULL;
		ir_for_each_node(n, b) {
			if (n->op != IR_PACKET || !rejit_work(f->c, 16))
				continue;
			ir_seek(f, n);
			ir_resolve_args(n);
			if (ir_is_context(f, n->arg[0]) && !is_special(n->arg[1]))
				read_on_fast_path(f, n, &closest[b->index], &all);
		}
	}
	if (all && !f->c->error)
		make_tests(f, all);
}

void rejit_pass_packets(struct ir_function *f)
{
	if (f->subprog->slow_path)
		build_fast_path(f);
	if (f->c->has_packet_loads)
		ir_expand_each(f, IR_PACKET, expand_alone, NULL);
}
