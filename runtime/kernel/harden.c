// SPDX-License-Identifier: GPL-2.0
/*
 * Reads net.core.bpf_jit_harden. The variable is not exported, and new programs show
 * it only while the JIT is on, so this goes through a private mount of procfs. A
 * kernel thread does the reading: only the first network namespace has the file.
 */

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "runtime/kernel/kernel.h"

/* Made at first use, under rejit_translate_lock like the rest of this file's state. */
static struct vfsmount *proc;
static int setting;

static int read_setting(void)
{
	struct file *file;
	loff_t position = 0;
	ssize_t length;
	char digit;

	if (IS_ERR_OR_NULL(proc))
		proc = kern_mount(get_fs_type("proc"));
	if (IS_ERR(proc))
		return PTR_ERR(proc);
	file = file_open_root_mnt(proc, "sys/net/core/bpf_jit_harden", O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	length = kernel_read(file, &digit, sizeof(digit), &position);
	fput(file);
	if (length < 0)
		return length;
	return length && digit >= '0' ? digit - '0' : -EIO;
}

static void read_in_worker(struct work_struct *unused)
{
	setting = read_setting();
}

static DECLARE_WORK(read_work, read_in_worker);

/* Returns the setting, which is 0 in a kernel that cannot have another, or a negative errno. */
int rejit_jit_harden(void)
{
	lockdep_assert_held(&rejit_translate_lock);
	if (!IS_ENABLED(CONFIG_BPF_JIT) || !IS_ENABLED(CONFIG_PROC_FS) ||
	    !IS_ENABLED(CONFIG_SYSCTL))
		return 0;
	queue_work(system_long_wq, &read_work);
	flush_work(&read_work);
	return setting;
}

void rejit_harden_exit(void)
{
	if (!IS_ERR_OR_NULL(proc))
		kern_unmount(proc);
}
