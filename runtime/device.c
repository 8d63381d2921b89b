// SPDX-License-Identifier: GPL-2.0
/* /dev/rejit and its ioctls. */

#include <linux/capability.h>
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "runtime/runtime.h"

union request {
	struct rejit_subject subject;	/* comes first in those that have one */
	struct rejit_status status;
	struct rejit_accelerate accelerate;
	struct rejit_revert revert;
	struct rejit_query query;
	struct rejit_list list;
	struct rejit_dump dump;
	struct rejit_run run;
	struct rejit_suspend suspend;
	struct rejit_maps maps;
	struct rejit_scan scan;
};

static void hide_addresses(struct rejit_info *infos, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		infos[i].address = 0;
		infos[i].bpf_func = 0;
	}
}

/* The caller's structure may be shorter or longer than ours. */
static int copy_out(void __user *to, size_t user_size, const void *from, size_t size)
{
	if (copy_to_user(to, from, min(size, user_size)))
		return -EFAULT;
	return user_size > size && clear_user(to + size, user_size - size) ? -EFAULT : 0;
}

static int do_status(union request *request, const struct rejit_ref *ref)
{
	struct rejit_status *status = &request->status;

	status->interface = REJIT_INTERFACE;
	status->nr_accelerated = rejit_nr_accelerated();
	status->max_insns = REJIT_MAX_INSNS;
	status->max_stack = REJIT_MAX_STACK;
	status->max_tail_calls = REJIT_MAX_TAIL_CALLS;
	status->max_memory = rejit_memory_limit();
	strscpy(status->version, REJIT_VERSION, sizeof(status->version));
	rejit_describe_arena(status);
	rejit_describe_target(status);
	rejit_describe_inline_hash(status);
	rejit_describe_fallback(status);
	rejit_describe_probes(status->kernel_note, sizeof(status->kernel_note));
	return 0;
}

static int do_accelerate(union request *request, const struct rejit_ref *ref)
{
	return rejit_accelerate(ref, &request->accelerate.tuning, &request->accelerate.error);
}

static int do_revert(union request *request, const struct rejit_ref *ref)
{
	struct rejit_revert *revert = &request->revert;

	if (revert->flags & ~REJIT_REVERT_NO_WAIT)
		return -EINVAL;
	if (ref && rejit_is_fallback(ref->prog))
		return -EOPNOTSUPP;
	revert->count = rejit_retire(revert->subject.kind, ref ? ref->prog : NULL);
	if (!(revert->flags & REJIT_REVERT_NO_WAIT))
		rejit_free_retired();
	return ref && !revert->count ? -ENOENT : 0;
}

static int do_suspend(union request *request, const struct rejit_ref *ref)
{
	struct rejit_error unused;

	if (request->suspend.suspended > 1)
		return -EINVAL;
	return request->suspend.suspended ? rejit_suspend(ref->prog) :
					    rejit_resume(ref->prog, false, &unused);
}

static void query(const struct rejit_ref *ref, struct rejit_info *info)
{
	rejit_query(ref, info);
	if (rejit_is_fallback(ref->prog))
		rejit_fallback_query(ref->prog, info);
}

static int do_query(union request *request, const struct rejit_ref *ref)
{
	query(ref, &request->query.info);
	if (!rejit_may_see_addresses())
		hide_addresses(&request->query.info, 1);
	return 0;
}

static int do_state(union request *request, const struct rejit_ref *ref)
{
	query(ref, &request->query.info);
	hide_addresses(&request->query.info, 1);
	return 0;
}

static int do_maps(union request *request, const struct rejit_ref *ref)
{
	return rejit_list_maps(ref->prog, &request->maps);
}

static int do_scan(union request *request, const struct rejit_ref *ref)
{
	return rejit_scan_array(ref->prog, &request->scan);
}

static int do_list(union request *request, const struct rejit_ref *ref)
{
	struct rejit_list *list = &request->list;
	u8 __user *to = u64_to_user_ptr(list->infos);
	u32 capacity = list->count, i;
	struct rejit_info *infos;
	int err = 0;

	if (capacity && list->info_size < offsetofend(struct rejit_info, refusal))
		return -EINVAL;
	infos = rejit_query_all(&list->count);
	if (!infos)
		return -ENOMEM;
	if (capacity && !rejit_may_see_addresses())
		hide_addresses(infos, list->count);
	for (i = 0; i < min(capacity, list->count) && !err; i++, to += list->info_size)
		err = copy_out(to, list->info_size, &infos[i], sizeof(*infos));
	rejit_free(infos);
	return err;
}

static int do_dump(union request *request, const struct rejit_ref *ref)
{
	request->dump.error = (struct rejit_error) { .insn = REJIT_INSN_NONE };
	return rejit_dump(ref, &request->dump);
}

static int do_run(union request *request, const struct rejit_ref *ref)
{
	return rejit_run(ref, &request->run);
}

/* @last is the last member that the structure had when the command was added. */
#define COMMAND(number, handler, type, last, ...) \
	[_IOC_NR(number)] = { number, offsetofend(struct type, last), handler, __VA_ARGS__ }

static const struct command {
	unsigned int number;
	size_t min_size;
	int (*handle)(union request *request, const struct rejit_ref *ref);
	bool has_subject;
	size_t error;		/* the offset of its &struct rejit_error, if it has one */
} commands[] = {
	COMMAND(REJIT_IOC_STATUS, do_status, rejit_status, inline_hash_note),
	COMMAND(REJIT_IOC_ACCELERATE, do_accelerate, rejit_accelerate, error, true,
		offsetof(struct rejit_accelerate, error)),
	COMMAND(REJIT_IOC_REVERT, do_revert, rejit_revert, count, true),
	COMMAND(REJIT_IOC_QUERY, do_query, rejit_query, info.refusal, true),
	COMMAND(REJIT_IOC_LIST, do_list, rejit_list, count),
	COMMAND(REJIT_IOC_DUMP, do_dump, rejit_dump, error, true,
		offsetof(struct rejit_dump, error)),
	COMMAND(REJIT_IOC_RUN, do_run, rejit_run, duration_ns, true),
	COMMAND(REJIT_IOC_STATE, do_state, rejit_query, info.run_ns, true),
	COMMAND(REJIT_IOC_SUSPEND, do_suspend, rejit_suspend, suspended, true),
	COMMAND(REJIT_IOC_MAPS, do_maps, rejit_maps, prog_array, true),
	COMMAND(REJIT_IOC_SCAN, do_scan, rejit_scan, index, true),
};

static bool names_one_program(const struct command *command, enum rejit_kind kind)
{
	if (command->number == REJIT_IOC_REVERT)
		return kind != REJIT_KIND_ALL && kind != REJIT_KIND_TEMPORARY &&
		       kind != REJIT_KIND_NONE;
	return command->has_subject;
}

static int handle(const struct command *command, union request *request)
{
	struct rejit_error unused;
	struct rejit_ref ref;
	int err;

	if (!names_one_program(command, request->subject.kind))
		return command->handle(request, NULL);
	err = rejit_ref_get(&ref, &request->subject,
			    command->error ? (void *)request + command->error : &unused);
	if (err)
		return err;
	err = command->handle(request, &ref);
	rejit_ref_put(&ref);
	return err;
}

static const struct command *find_command(unsigned int number)
{
	const struct command *command;

	if (_IOC_NR(number) >= ARRAY_SIZE(commands))
		return NULL;
	command = &commands[array_index_nospec(_IOC_NR(number), ARRAY_SIZE(commands))];
	return (number ^ command->number) & ~IOCSIZE_MASK ? NULL : command;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long arg)
{
	const struct command *command = find_command(number);
	size_t user_size = _IOC_SIZE(number), size;
	void __user *user = (void __user *)arg;
	union request request;
	int err;

	/* The descriptor may have been handed on. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (!command)
		return -ENOTTY;
	if (user_size < command->min_size)
		return -EINVAL;

	size = _IOC_SIZE(command->number);
	memset(&request, 0, sizeof(request));
	if (_IOC_DIR(number) & _IOC_WRITE) {
		err = copy_struct_from_user(&request, size, user, user_size);
		if (err)
			return err;
	}
	/* A failed request goes back too: it holds the reason. */
	err = handle(command, &request);
	return copy_out(user, user_size, &request, size) ?: err;
}

static int device_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_ADMIN) ? nonseekable_open(inode, file) : -EPERM;
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_ops,
	.mode = 0600,
};

int rejit_device_init(void)
{
	return misc_register(&device);
}

void rejit_device_exit(void)
{
	misc_deregister(&device);
}
