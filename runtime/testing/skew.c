// SPDX-License-Identifier: GPL-2.0
/* Lets a test make one fact of a map's layout wrong, to show that the module finds that out. */

#include <linux/moduleparam.h>

#include "runtime/maps/maps.h"

/* The number of a fact, from 1, plus 256 times the bytes to add to it; for 0, a word. */
static int skew;
static atomic_t has_changed;

static int set_skew(const char *value, const struct kernel_param *param)
{
	int wanted;

	if (kstrtoint(value, 0, &wanted) || (u8)wanted > REJIT_NR_HASH_FACTS + REJIT_NR_TRIE_FACTS)
		return -EINVAL;
	WRITE_ONCE(skew, wanted);
	atomic_set(&has_changed, true);
	return 0;
}

static const struct kernel_param_ops skew_ops = { .set = set_skew, .get = param_get_int };
module_param_cb(skew_hash_layout, &skew_ops, &skew, 0600);
MODULE_PARM_DESC(skew_hash_layout, "For tests: makes the Nth offset in hash tables or tries wrong");

/* Whether it has been set since the last call. Another layout has to be confirmed afresh. */
bool rejit_skew_has_changed(void)
{
	return atomic_xchg(&has_changed, false);
}

/* The facts of tries are numbered after those of hash tables. */
void rejit_apply_skew(u32 *facts, u32 first, u32 count)
{
	int wanted = READ_ONCE(skew);
	u32 fact = (u8)wanted - 1 - first;

	if (fact < count)
		facts[fact] += wanted >> 8 ?: sizeof(long);
}
