// SPDX-License-Identifier: GPL-2.0
/*
 * Runs one suite of the model inside the kernel, from rejit's own arena and with
 * the real system registers. No verifier stands in the way. Loading the module
 * fails if a case does.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "model/model.h"
#include "tuning.h"

#ifndef __nocfi
#define __nocfi
#endif

static char *suite_name = "faults";
static struct selection selection = { .step = 1, .count = U32_MAX };

module_param_named(suite, suite_name, charp, 0);
module_param_named(first, selection.first, uint, 0);
module_param_named(step, selection.step, uint, 0);
module_param_named(count, selection.count, uint, 0);

static struct rejit_code *code;

void test_log(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	pr_info("%pV\n", &(struct va_format){ format, &args });
	va_end(args);
}

void *rejit_zalloc(size_t size)
{
	return kvzalloc(size, GFP_KERNEL);
}

void rejit_free(const void *ptr)
{
	kvfree(ptr);
}

bool rejit_yield(void)
{
	cond_resched();
	return true;
}

/* Without the optimiser, and with it. */
u32 host_variants(const struct test_case *c)
{
	return BIT(0) | BIT(1);
}

enum outcome host_translate(const struct linked *linked, const struct test_case *c, u32 variant,
			    struct trial *trial, unsigned long *entry)
{
	struct rejit_tuning chosen = tuning;
	struct rejit_error error;

	snprintf(trial->how, sizeof(trial->how), "-O%u", variant);
	chosen.flags |= variant ? 0 : REJIT_F_NO_OPT;
	code = rejit_code_create(&linked->source, &chosen, &error);
	if (IS_ERR(code))
		return conclude(trial, PTR_ERR(code) == -EFAULT ? CRASHED : REFUSED,
				"at instruction %d: %s", error.insn, error.reason);
	*entry = (unsigned long)rejit_code_entry(code);
	world->chain_offset = linked->source.detoured ? REJIT_CHAIN_OFFSET : 0;
	return PASSED;
}

/* The code has the type hash of a program, which takes fewer arguments. */
__nocfi enum outcome host_call(unsigned long entry, const unsigned long args[4], u64 *result,
			       struct trial *trial)
{
	u64 (*function)(unsigned long a, unsigned long b, unsigned long c, unsigned long d);

	function = (void *)entry;
	*result = function(args[0], args[1], args[2], args[3]);
	cond_resched();
	return PASSED;
}

void host_release(void)
{
	rejit_code_destroy(code);
}

u64 host_return(u64 value)
{
	return value;
}

void host_describe(struct rejit_layout *layout)
{
	struct rejit_layout real;

	rejit_describe_kernel(&real);
	layout->task_cpu = real.task_cpu;
	layout->percpu_offset_at = real.percpu_offset_at;
}

unsigned long host_percpu_offset(void)
{
	return (unsigned long)raw_cpu_ptr((void __percpu *)NULL);
}

unsigned long host_task(void)
{
	return (unsigned long)current;
}

u32 host_cpu(void)
{
	return raw_smp_processor_id();
}

static long run_suite(void *suite)
{
	return suite_run(suite, &model_engine, &selection) ? 0 : -EDOM;
}

static int __init cases_init(void)
{
	const struct suite * const *suite = builtin_suites;
	int err;

	while (*suite && strcmp((*suite)->name, suite_name))
		suite++;
	if (!*suite || !selection.step)
		return -EINVAL;
	world = vzalloc(sizeof(*world));
	if (!world)
		return -ENOMEM;
	/* The last CPU, because a fault could easily give the first one's number. */
	err = work_on_cpu(cpumask_last(cpu_online_mask), run_suite, (void *)*suite);
	vfree(world);
	return err;
}
module_init(cases_init);

static void __exit cases_exit(void)
{
}
module_exit(cases_exit);

MODULE_DESCRIPTION("Runs rejit's test cases without the verifier");
MODULE_LICENSE("GPL");
