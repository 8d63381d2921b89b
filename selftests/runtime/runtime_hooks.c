// SPDX-License-Identifier: GPL-2.0
/* A hook attaches, and runs as often as with stock code, whichever of it and rejit came first. */
#include <stdatomic.h>

#include "lib/harness.h"
#include "support.h"

#define VERDICT		66
#define NR_RACES	8

struct hook {
	struct bpf_object *object;
	struct bpf_program *program;
};

FIXTURE(hooks) { int target; };

FIXTURE_VARIANT(hooks) { const char *program, *function; };
FIXTURE_VARIANT_ADD(hooks, freplace) { "replacement", "slot" };
FIXTURE_VARIANT_ADD(hooks, freplace_on_main) { "new_target", "target" };
FIXTURE_VARIANT_ADD(hooks, fentry_on_subprogram) { "on_entry", "slot" };
FIXTURE_VARIANT_ADD(hooks, fentry_on_main) { "on_entry", "target" };
FIXTURE_VARIANT_ADD(hooks, fexit_on_main) { "on_exit", "target" };

static int load_target(void)
{
	struct bpf_object *object = object_open("hooked", "target");

	return object_load(object) ?: object_prog(object, "target");
}

static int load_hook(struct hook *hook, const FIXTURE_VARIANT(hooks) *variant, int target)
{
	hook->object = object_open("hooked", variant->program);
	hook->program = bpf_object__find_program_by_name(hook->object, variant->program);
	libbpf_set_print(NULL);
	return bpf_program__set_attach_target(hook->program, target, variant->function) ?:
	       object_load(hook->object);
}

/* Runs the target once, and returns how often the hook has run by now. */
static int hook_runs(const struct hook *hook, int target)
{
	int map = bpf_object__find_map_fd_by_name(hook->object, ".bss"), key = 0, runs;

	if (verdict_of(target) != VERDICT)
		return -1;
	return bpf_map_lookup_elem(map, &key, &runs) ?: runs;
}

FIXTURE_SETUP(hooks)
{
	struct hook trial;
	int err;

	NEED(engine_missing(true));
	if (access("/sys/kernel/btf/vmlinux", R_OK))
		SKIP(return, "this kernel has no BTF");
	err = load_hook(&trial, variant, load_target());
	if (!err && !bpf_program__attach(trial.program))
		err = -errno;
	if (err == -ENOTSUPP)
		SKIP(return, "this kernel's JIT has no trampolines");
	ASSERT_EQ(0, err);
	self->target = load_target();
}

FIXTURE_TEARDOWN(hooks)
{
	prog_revert(self->target);
}

TEST_F_TIMEOUT(hooks, attached_before, 120)
{
	struct bpf_link *link;
	struct hook hook;

	ASSERT_EQ(0, load_hook(&hook, variant, self->target));
	link = bpf_program__attach(hook.program);
	ASSERT_NE(NULL, link);
	ASSERT_REFUSED(self->target, 0, EBUSY, "is attached to it");
	if (bpf_program__type(hook.program) != BPF_PROG_TYPE_EXT)
		ASSERT_REFUSED(bpf_program__fd(hook.program), 0, EOPNOTSUPP, "its type is");
	EXPECT_EQ(1, hook_runs(&hook, self->target));

	bpf_link__destroy(link);
	ASSERT_OK(prog_accelerate(self->target, 0));
	EXPECT_EQ(1, hook_runs(&hook, self->target));
}

TEST_F_TIMEOUT(hooks, loaded_before_and_attached_after, 120)
{
	struct bpf_link *link;
	struct hook hook;

	ASSERT_EQ(0, load_hook(&hook, variant, self->target));
	ASSERT_OK(prog_accelerate(self->target, 0));
	link = bpf_program__attach(hook.program);
	ASSERT_NE(NULL, link);
	EXPECT_EQ(REJIT_STATE_HOOKED, prog_info(self->target).state);
	EXPECT_EQ(1, hook_runs(&hook, self->target));

	bpf_link__destroy(link);
	EXPECT_TRUE(prog_is_translated(self->target));
	EXPECT_EQ(1, hook_runs(&hook, self->target));
}

TEST_F_TIMEOUT(hooks, loaded_after, 120)
{
	struct hook hook;

	ASSERT_OK(prog_accelerate(self->target, 0));
	ASSERT_EQ(0, load_hook(&hook, variant, self->target));
	ASSERT_NE(NULL, bpf_program__attach(hook.program));
	EXPECT_EQ(REJIT_STATE_HOOKED, prog_info(self->target).state);
	EXPECT_EQ(1, hook_runs(&hook, self->target));

	ASSERT_EQ(0, prog_revert(self->target));
	EXPECT_EQ(2, hook_runs(&hook, self->target));
}

/* A tail call skips the site in its target's main function, but not those in subprograms. */
TEST_F_TIMEOUT(hooks, on_the_target_of_a_tail_call, 120)
{
	int array = bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, NULL, 4, 4, 1, NULL), slot = 0, each;
	int root = LOAD(BPF_PROG_TYPE_SCHED_CLS, TAIL_CALL(array, slot), RETURN(0));
	struct hook hook;

	if (strncmp(variant->program, "on_", 3))
		SKIP(return, "freplace is not for the members of an array");
	ASSERT_EQ(0, bpf_map_update_elem(array, &slot, &self->target, BPF_ANY));
	ASSERT_OK(prog_accelerate(self->target, 0));
	ASSERT_EQ(0, load_hook(&hook, variant, self->target));
	ASSERT_NE(NULL, bpf_program__attach(hook.program));
	each = hook_runs(&hook, root);
	ASSERT_EQ(!strcmp(variant->function, "slot"), each);

	ASSERT_OK(prog_accelerate(root, 0));
	EXPECT_EQ(2 * each, hook_runs(&hook, root));
	ASSERT_EQ(0, prog_revert(self->target));
	EXPECT_EQ(3 * each, hook_runs(&hook, root));
}

struct race {
	const FIXTURE_VARIANT(hooks) *variant;
	int target;
	atomic_int nr_switches;
	atomic_bool finished;
};

/* Returns the number of things that went wrong. */
static long switch_or_hook(void *data, int which)
{
	struct race *race = data;
	long faults = 0;

	while (which && !race->finished) {
		prog_accelerate(race->target, 0);
		race->nr_switches += !prog_revert(race->target);
	}
	/* A switch takes far longer where grace periods are never expedited. */
	for (int i = 0; !which && i < (race->nr_switches > 1 ? 1 : 20) * NR_RACES; i++) {
		struct bpf_link *link = NULL;
		struct hook hook;

		if (!load_hook(&hook, race->variant, race->target))
			link = bpf_program__attach(hook.program);
		faults += !link || hook_runs(&hook, race->target) != 1;
		bpf_link__destroy(link);
		faults += hook_runs(&hook, race->target) != 1;
		bpf_object__close(hook.object);
	}
	race->finished = true;
	return faults;
}

TEST_F_TIMEOUT(hooks, while_the_engine_changes, 300)
{
	struct race race = { variant, self->target };

	NEED(second_cpu_missing());
	EXPECT_EQ(0, on_two_cpus(switch_or_hook, &race));
	EXPECT_LT(1, race.nr_switches);
}

TEST_HARNESS_MAIN
