// SPDX-License-Identifier: GPL-2.0
/*
 * Decides whether translated code may search a hash map or an LPM trie by itself. That
 * takes a probe for each kind of map, and a check of the map in hand unless that is only the
 * template of inner maps. One contradiction, and every later lookup keeps its call.
 */

#include <linux/moduleparam.h>

#include "runtime/maps/maps.h"

enum setting { SETTING_AUTO, SETTING_ON, SETTING_OFF };

static const char * const setting_names[] = { "auto", "on", "off" };

/* Guards all that follows. */
static DEFINE_MUTEX(hash_lock);
static enum setting setting;

/* From the first map. Until then its facts are 0. */
static struct rejit_hash_layout found;

/* What sets the kinds of hash map apart. Each kind is probed by itself. */
enum { PERCPU = BIT(0), LRU = BIT(1), NO_PREALLOC = BIT(2), NR_KINDS = BIT(3) };

/* By kind and key size: 1 + the traits that passed. */
static u8 probed[NR_KINDS][REJIT_MAX_HASH_KEY];
/* For tries, by the words in a key: 1 + the variant that passed. */
static u8 probed_tries[REJIT_MAX_TRIE_KEY / sizeof(u32)];
static const char *doubt;

static int set_setting(const char *value, const struct kernel_param *param)
{
	int index = sysfs_match_string(setting_names, value);

	if (index < 0)
		return index;
	mutex_lock(&hash_lock);
	setting = index;
	mutex_unlock(&hash_lock);
	return 0;
}

static int get_setting(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", setting_names[setting]);
}

static const struct kernel_param_ops setting_ops = { .set = set_setting, .get = get_setting };
module_param_cb(inline_hash, &setting_ops, NULL, 0644);
MODULE_PARM_DESC(inline_hash, "Hash and LPM lookups in new code: auto or on (inlined), or off");

static enum rejit_inline_hash judge(const char **note)
{
	lockdep_assert_held(&hash_lock);
	if (rejit_skew_has_changed()) {
		memset(probed, 0, sizeof(probed));
		memset(probed_tries, 0, sizeof(probed_tries));
		doubt = NULL;
	}
	if (setting == SETTING_OFF) {
		*note = "the parameter inline_hash is off";
		return REJIT_INLINE_HASH_OFF;
	}
	if (doubt) {
		*note = doubt;
		return REJIT_INLINE_HASH_DOUBTED;
	}
	*note = "each kind of map is probed before its first use";
	return REJIT_INLINE_HASH_ON;
}

void rejit_describe_inline_hash(struct rejit_status *status)
{
	const char *note;

	mutex_lock(&hash_lock);
	status->inline_hash = judge(&note);
	mutex_unlock(&hash_lock);
	strscpy(status->inline_hash_note, note, sizeof(status->inline_hash_note));
}

/* Sets @layout's traits to the first under which a probe agrees with the kernel. */
static int try_layout(struct rejit_hash_layout *layout, const struct bpf_map *map)
{
	int err = -EPROTO;
	u8 traits;

	for (traits = 0; traits < REJIT_NR_HASH_VARIANTS && err == -EPROTO; traits++) {
		layout->traits = traits;
		err = rejit_hash_test(layout, map);
	}
	return err;
}

static int confirm_table(const struct bpf_map *map, bool is_template, struct rejit_map *shape)
{
	u32 kind = (rejit_hash_is_percpu(map) ? PERCPU : 0) | (rejit_hash_is_lru(map) ? LRU : 0) |
		   (map->map_flags & BPF_F_NO_PREALLOC ? NO_PREALLOC : 0);
	u8 *passed = &probed[kind][map->key_size - 1];
	int err = found.facts[REJIT_ELEM_KEY] ? 0 : rejit_hash_layout_from_map(&found, map);
	struct rejit_hash_layout layout = found;

	rejit_apply_skew(layout.facts, 0, REJIT_NR_HASH_FACTS);
	layout.traits = *passed - 1;
	if (!err && !*passed)
		err = try_layout(&layout, map);
	if (err == -EPROTO)
		doubt = "a test map does not have the expected layout";
	if (err)
		return err;
	*passed = 1 + layout.traits;
	shape->members = (struct rejit_map_members) {
		.storage = layout.facts[REJIT_TABLE_BUCKETS],
		.size = layout.facts[REJIT_TABLE_NR_BUCKETS],
		.seed = layout.facts[REJIT_TABLE_SEED],
	};
	shape->table = rejit_hash_shape(&layout, map);
	err = is_template ? 0 : rejit_hash_read(&layout, map, &shape->table);
	if (err)
		doubt = "a program's map does not have the expected layout";
	return err;
}

static int describe_table(const struct bpf_map *map, bool is_template, struct rejit_map *shape)
{
	int err = confirm_table(map, is_template, shape);

	if (err)
		return err;
	shape->kind = rejit_hash_is_percpu(map) ? REJIT_MAP_PERCPU_HASH : REJIT_MAP_HASH;
	/* The allocator puts one word of its own in front of an element. */
	shape->value_align = map->map_flags & BPF_F_NO_PREALLOC ? sizeof(long) : sizeof(u64);
	return 0;
}

static int describe_trie(const struct bpf_map *map, struct rejit_map *shape)
{
	u8 *passed = &probed_tries[map->key_size / sizeof(u32) - 1], variant = *passed ?: 1;
	u32 facts[REJIT_NR_TRIE_FACTS];
	int err = -EPROTO;

	for (; variant <= REJIT_NR_TRIE_VARIANTS && err == -EPROTO; variant++) {
		rejit_trie_layout(facts, variant - 1);
		rejit_apply_skew(facts, REJIT_NR_HASH_FACTS, REJIT_NR_TRIE_FACTS);
		err = *passed ? 0 : rejit_trie_test(facts, map);
		if (!err)
			*passed = variant;
	}
	if (err == -EPROTO)
		doubt = "a test map does not have the expected layout";
	if (err)
		return err;
	shape->kind = REJIT_MAP_TRIE;
	shape->trie = rejit_trie_of(facts, map);
	shape->members.storage = facts[REJIT_TRIE_ROOT];
	return 0;
}

static bool is_searchable_table(const struct bpf_map *map)
{
	return map->key_size <= REJIT_MAX_HASH_KEY &&
	       (map->map_type == BPF_MAP_TYPE_HASH || rejit_hash_is_percpu(map) ||
		rejit_hash_is_lru(map));
}

static bool is_searchable_trie(const struct bpf_map *map)
{
	return map->map_type == BPF_MAP_TYPE_LPM_TRIE && map->key_size <= REJIT_MAX_TRIE_KEY &&
	       IS_ALIGNED(map->key_size, sizeof(u32));
}

/* Leaves @shape's kind alone unless @map is one whose lookups may be expanded. */
int rejit_describe_search(const struct bpf_map *map, bool is_template, struct rejit_map *shape)
{
	const char *note;
	int err = 0;

	/* A map that is offloaded to a device has the type, but none of the operations. */
	if (!map->ops->map_lookup_elem || !(is_searchable_table(map) || is_searchable_trie(map)))
		return 0;

	mutex_lock(&hash_lock);
	if (judge(&note) == REJIT_INLINE_HASH_ON)
		err = is_searchable_trie(map) ? describe_trie(map, shape) :
						describe_table(map, is_template, shape);
	mutex_unlock(&hash_lock);
	return err == -ENOMEM ? err : 0;
}
