// SPDX-License-Identifier: GPL-2.0
/*
 * The settings of the kernel's JIT. The variables are not exported, so this goes through a
 * private mount of procfs. A worker does that: only the first network namespace has the files.
 *
 * The images that the arena borrows count towards net.core.bpf_jit_limit, past which the JIT
 * fails for unprivileged users, and without an interpreter so do their seccomp and socket
 * filters. So the limit is raised by as much as is borrowed, which leaves them what they had.
 */

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "runtime/kernel/kernel.h"

#define ENABLE	"sys/net/core/bpf_jit_enable"
#define HARDEN	"sys/net/core/bpf_jit_harden"
#define LIMIT	"sys/net/core/bpf_jit_limit"

static atomic_long_t borrowed;
/* Only the worker writes these. The limit is the administrator's, without what it has added. */
static struct vfsmount *proc;
static long enable = IS_ENABLED(CONFIG_BPF_JIT_ALWAYS_ON), harden, limit = LONG_MAX, added;

/* Writes @value, unless that is 0. Returns the setting, or a negative errno. */
static long access_setting(const char *path, long value)
{
	struct file *file;
	loff_t position = 0;
	ssize_t length;
	char text[24] = "";

	if (IS_ERR_OR_NULL(proc))
		proc = kern_mount(get_fs_type("proc"));
	if (IS_ERR(proc))
		return PTR_ERR(proc);
	file = file_open_root_mnt(proc, path, value ? O_WRONLY : O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	if (value)
		length = kernel_write(file, text, sprintf(text, "%ld", value), &position);
	else
		length = kernel_read(file, text, sizeof(text) - 1, &position);
	fput(file);
	return length < 0 ? length : kstrtol(text, 10, &value) ?: value;
}

static void update_settings(struct work_struct *unused)
{
	long now = access_setting(LIMIT, 0), wanted = atomic_long_read(&borrowed);

	WRITE_ONCE(enable, access_setting(ENABLE, 0));
	WRITE_ONCE(harden, access_setting(HARDEN, 0));
	if (now < 0)
		return;
	if (now != limit + added) {
		WRITE_ONCE(limit, now);
		added = 0;
	}
	/* A limit that is more than the machine's memory binds nobody. */
	if (limit >> PAGE_SHIFT > totalram_pages())
		wanted = 0;
	/* Nor does one near its maximum, the size of the space for images. There this fails. */
	if (wanted != added && access_setting(LIMIT, limit + wanted) > 0)
		added = wanted;
}

static DECLARE_DELAYED_WORK(update_work, update_settings);

/* The lock keeps another caller from requeueing the work that this one is about to wait for. */
static void update(unsigned long delay)
{
	static DEFINE_MUTEX(lock);

	if (!IS_ENABLED(CONFIG_BPF_JIT) || !IS_ENABLED(CONFIG_PROC_FS) ||
	    !IS_ENABLED(CONFIG_SYSCTL))
		return;
	mutex_lock(&lock);
	mod_delayed_work(system_long_wq, &update_work, delay);
	if (!delay)
		flush_delayed_work(&update_work);
	mutex_unlock(&lock);
}

/* These two may return a negative errno. */
long rejit_jit_enable(void)
{
	update(0);
	return READ_ONCE(enable);
}

long rejit_jit_harden(void)
{
	update(0);
	return READ_ONCE(harden);
}

long rejit_jit_limit(void)
{
	update(0);
	return READ_ONCE(limit);
}

/* Announces @bytes more of borrowed images, or fewer. The kernel frees those a little later. */
void rejit_jit_borrow(long bytes)
{
	atomic_long_add(bytes, &borrowed);
	update(bytes > 0 ? 0 : HZ / 10);
}

void rejit_sysctl_exit(void)
{
	flush_delayed_work(&update_work);
	if (!IS_ERR_OR_NULL(proc))
		kern_unmount(proc);
}
