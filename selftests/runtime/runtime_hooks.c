// SPDX-License-Identifier: GPL-2.0
/* A hook on a program either runs or fails to attach, whichever of it and rejit came first. */
#include "kselftest_harness.h"
#include "support.h"

#define VERDICT	66

struct hook {
	struct bpf_object *object;
	struct bpf_program *program;
};

FIXTURE(hooks) { int target; };

FIXTURE_VARIANT(hooks) { const char *program, *function; };
FIXTURE_VARIANT_ADD(hooks, freplace) { "replacement", "slot" };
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

	NEED(engine_missing(true));
	if (load_hook(&trial, variant, load_target()) || !bpf_program__attach(trial.program))
		SKIP(return, "this kernel cannot hook a BPF program so");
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

/* For the main function, the kernel then aims at our code, and will not patch that. */
TEST_F_TIMEOUT(hooks, loaded_after, 120)
{
	bool on_main = !strcmp(variant->function, "target");
	struct hook hook;

	ASSERT_OK(prog_accelerate(self->target, 0));
	ASSERT_EQ(0, load_hook(&hook, variant, self->target));
	EXPECT_EQ(on_main, !bpf_program__attach(hook.program));
	EXPECT_EQ(on_main ? 0 : 1, hook_runs(&hook, self->target));
	EXPECT_EQ(on_main, prog_is_translated(self->target));
}

TEST_HARNESS_MAIN
