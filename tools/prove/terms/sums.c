// SPDX-License-Identifier: GPL-2.0
/*
 * Linear forms, by which sums are recognised in any order and with any grouping.
 *
 * Read a form as a whole number F: its factors signed, and its atoms and its constant
 * unsigned. Its term is then F modulo 2^32, and the rest, floor(F / 2^32), is its overflow.
 * A carry, a borrow and the upper half of a product with a constant are all linear in
 * such overflows. So the upper halves of 64-bit sums get equal forms too.
 */
#include "tools/prove/terms/terms.h"

#define MAX_ADDENDS	96
#define NR_BUCKETS	(1 << 17)
#define OVERFLOW_KEY	BIT(31)

struct draft {
	u32 constant;
	u32 count;
	struct addend addends[2 * MAX_ADDENDS];
};

static struct sum **buckets;
static u32 nr_sums;

void sums_reset(void)
{
	buckets = new(struct sum *, NR_BUCKETS);
	nr_sums = 0;
}

static struct sum *intern(u32 constant, u32 count, const struct addend *addends)
{
	size_t size = count * sizeof(*addends);
	struct sum **bucket, *sum;
	u64 hash = mix(1, constant);

	if (count > MAX_ADDENDS)
		return NULL;
	for (u32 i = 0; i < count; i++)
		hash = mix(hash, (u64)addends[i].key << 32 | addends[i].factor);
	bucket = &buckets[(hash >> 32) % NR_BUCKETS];
	for (sum = *bucket; sum; sum = sum->next)
		if (sum->constant == constant && sum->count == count &&
		    !memcmp(sum->addends, addends, size))
			return sum;
	sum = pool_alloc(sizeof(*sum) + size);
	*sum = (struct sum){ nr_sums++, constant, count, NULL, *bucket };
	memcpy(sum->addends, addends, size);
	*bucket = sum;
	return sum;
}

static struct sum *intern_constant(u32 constant)
{
	return intern(constant, 0, &(struct addend){});
}

struct sum *sum_of(struct term *t)
{
	if (t->sum)
		return t->sum;
	t->sum = is_const(t) ? intern_constant(t->value) :
			       intern(0, 1, &(struct addend){ t->id, 1, t });
	t->sum->term = t;
	return t->sum;
}

static void add_to(struct draft *draft, struct addend addend, u32 factor)
{
	addend.factor = factor;
	if (factor)
		draft->addends[draft->count++] = addend;
}

/* As whole numbers, @m * @a + @n * @b is @low + 2^32 * @high. */
static void combine(u64 m, const struct sum *a, u64 n, const struct sum *b, struct draft *low,
		    struct draft *high)
{
	u64 total = m * a->constant + n * b->constant;
	u32 i = 0, j = 0;

	low->constant = total;
	high->constant = total >> 32;
	low->count = 0;
	high->count = 0;
	while (i < a->count || j < b->count) {
		u32 a_key = i < a->count ? a->addends[i].key : U32_MAX;
		u32 b_key = j < b->count ? b->addends[j].key : U32_MAX;
		struct addend addend = a_key < b_key ? a->addends[i] : b->addends[j];

		total = a_key <= b_key ? m * (s32)a->addends[i++].factor : 0;
		total += b_key <= a_key ? n * (s32)b->addends[j++].factor : 0;
		add_to(low, addend, total);
		add_to(high, addend, (total - (s32)total) >> 32);
	}
}

static struct sum *intern_draft(const struct draft *draft)
{
	return intern(draft->constant, draft->count, draft->addends);
}

struct sum *sum_combine(s64 m, const struct sum *a, s64 n, const struct sum *b)
{
	struct draft low, high;

	if (!a || !b)
		return NULL;
	combine(m, a, n, b, &low, &high);
	return intern_draft(&low);
}

/* Whether the form's overflow is the same for all inputs. If so, it lies between these. */
static bool find_ends(const struct sum *sum, s64 *least, s64 *most)
{
	*least = sum->constant;
	*most = sum->constant;
	for (u32 i = 0; i < sum->count; i++) {
		const struct term *atom = sum->addends[i].atom;
		s64 factor = (s32)sum->addends[i].factor, low, high;

		if (!atom)
			return false;
		low = factor * atom->range.min;
		high = factor * atom->range.max;
		if (__builtin_add_overflow(*least, min(low, high), least) ||
		    __builtin_add_overflow(*most, max(low, high), most))
			return false;
	}
	return *least >> 32 == *most >> 32;
}

static struct sum *overflow_of(const struct sum *sum)
{
	s64 least, most;

	if (!sum)
		return NULL;
	if (find_ends(sum, &least, &most))
		return intern_constant(least >> 32);
	if (sum->count == 1 && !sum->constant && sum->addends->factor == 1)
		return intern_constant(0);
	return intern(0, 1, &(struct addend){ OVERFLOW_KEY | sum->id, 1, NULL });
}

struct sum *sum_overflow(s64 m, struct term *a, s64 n, struct term *b)
{
	struct sum *theirs = sum_combine(m, overflow_of(sum_of(a)), n, overflow_of(sum_of(b)));
	struct draft low, high;

	combine(m, sum_of(a), n, sum_of(b), &low, &high);
	return sum_combine(1, sum_combine(1, overflow_of(intern_draft(&low)),
					  1, intern_draft(&high)), -1, theirs);
}

struct term *sum_find(const struct sum *sum)
{
	if (!sum)
		return NULL;
	return sum->count ? sum->term : constant(sum->constant);
}

struct term *sum_claim(struct sum *sum, struct term *t)
{
	s64 least, most;
	u32 low_bits;

	if (!sum || t->sum)
		return t;
	t->sum = sum;
	sum->term = t;
	low_bits = sum->constant;
	for (u32 i = 0; i < sum->count; i++) {
		const struct addend *addend = &sum->addends[i];
		u32 bits = addend->atom ? addend->atom->range.bits : U32_MAX;

		t->on_stack |= addend->atom && addend->atom->on_stack;
		low_bits |= (bits & -bits) * addend->factor;
	}
	if (!find_ends(sum, &least, &most)) {
		least = 0;
		most = U32_MAX;
	}
	return term_bound(t, low_bits | -low_bits, least, most);
}

bool term_distance(struct term *a, struct term *b, u32 *distance)
{
	const struct sum *x, *y;

	*distance = a->value - b->value;
	if (is_const(a) && is_const(b))
		return true;
	x = sum_of(a);
	y = sum_of(b);
	*distance = x->constant - y->constant;
	return x->count == y->count &&
	       !memcmp(x->addends, y->addends, x->count * sizeof(*x->addends));
}
