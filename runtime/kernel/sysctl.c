// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the settings of the kernel's JIT. The variables are not exported, so this goes
 * through a private mount of procfs. A kernel thread does the reading: only the first
 * network namespace has the files.
 */

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "runtime/kernel/kernel.h"

/* Made at first use, under rejit_translate_lock like the rest of this file's state. */
static struct vfsmount *proc;
static const char *path;
static long setting;

static long read_setting(void)
{
	struct file *file;
	loff_t position = 0;
	ssize_t length;
	char text[24] = "";
	long value;

	if (IS_ERR_OR_NULL(proc))
		proc = kern_mount(get_fs_type("proc"));
	if (IS_ERR(proc))
		return PTR_ERR(proc);
	file = file_open_root_mnt(proc, path, O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	length = kernel_read(file, text, sizeof(text) - 1, &position);
	fput(file);
	if (length < 0)
		return length;
	return kstrtol(text, 10, &value) ?: value;
}

static void read_in_worker(struct work_struct *unused)
{
	setting = read_setting();
}

static DECLARE_WORK(read_work, read_in_worker);

/* Returns @otherwise in a kernel that has no such setting, or a negative errno. */
static long read_sysctl(const char *file, long otherwise)
{
	lockdep_assert_held(&rejit_translate_lock);
	if (!IS_ENABLED(CONFIG_BPF_JIT) || !IS_ENABLED(CONFIG_PROC_FS) ||
	    !IS_ENABLED(CONFIG_SYSCTL))
		return otherwise;
	path = file;
	queue_work(system_long_wq, &read_work);
	flush_work(&read_work);
	return setting;
}

long rejit_jit_harden(void)
{
	return read_sysctl("sys/net/core/bpf_jit_harden", 0);
}

long rejit_jit_limit(void)
{
	return read_sysctl("sys/net/core/bpf_jit_limit", SZ_64M);
}

void rejit_sysctl_exit(void)
{
	if (!IS_ERR_OR_NULL(proc))
		kern_unmount(proc);
}
