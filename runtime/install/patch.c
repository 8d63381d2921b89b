// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to a program's read-only memory, through a mapping that lasts for the write.
 *
 * The architectures allow only a few instructions to be changed while another CPU may
 * be fetching them, so text is changed with all CPUs stopped, and each then discards
 * what it has fetched.
 *
 * A patch holds its pages, but not the program. By the time it is undone the kernel
 * may have freed the program, and even have packed another image into the same place.
 * So it is undone only if every word still holds what the patch wrote. Those include
 * the address of a translation, which no other image has.
 */

#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/stop_machine.h>

#include "runtime/install/install.h"

#define RETRY_MS	20

struct edit {
	const struct rejit_patch *patch;
	bool undo;
	void *aliases[REJIT_PATCH_WORDS];
	atomic_t nr_stopped;
	bool done;
};

static unsigned long load(const struct rejit_patch *patch, const void *address)
{
	return patch->is_text ? *(const u32 *)address : *(const unsigned long *)address;
}

static void store(const struct rejit_patch *patch, void *address, unsigned long value)
{
	if (patch->is_text)
		WRITE_ONCE(*(u32 *)address, value);
	else
		WRITE_ONCE(*(unsigned long *)address, value);
}

static void store_words(const struct edit *edit)
{
	const struct rejit_patch *patch = edit->patch;
	unsigned int i;

	for (i = 0; edit->undo && i < patch->nr_words; i++)
		if (load(patch, edit->aliases[i]) != patch->words[i].value)
			return;
	for (i = edit->undo ? patch->nr_lasting : 0; i < patch->nr_words; i++)
		store(patch, edit->aliases[i],
		      edit->undo ? patch->words[i].before : patch->words[i].value);
}

/* Runs on every CPU. The last to arrive does the writing. */
static int edit_text(void *data)
{
	struct edit *edit = data;
	unsigned int i;

	if (atomic_inc_return(&edit->nr_stopped) == num_online_cpus()) {
		store_words(edit);
		/* Pairs with the acquire below: the words are written before any CPU goes on. */
		smp_store_release(&edit->done, true);
	}
	smp_cond_load_acquire(&edit->done, VAL);
	for (i = 0; i < edit->patch->nr_words; i++)
		rejit_arch_sync_word(edit->patch->words[i].address, edit->aliases[i]);
	return 0;
}

/* Returns the index of @page in @pages, to which it is added if it is new. */
static unsigned int add_page(struct page **pages, unsigned int *count, struct page *page)
{
	unsigned int i;

	for (i = 0; i < *count; i++)
		if (pages[i] == page)
			return i;
	pages[i] = page;
	return (*count)++;
}

/* A page is mapped only once, because a data cache may hold two aliases of a line apart. */
static int edit_words(const struct rejit_patch *patch, bool undo)
{
	unsigned int slots[REJIT_PATCH_WORDS], nr_pages = 0, i;
	struct edit edit = { .patch = patch, .undo = undo };
	struct page *pages[REJIT_PATCH_WORDS];
	void *alias;

	for (i = 0; i < patch->nr_words; i++)
		slots[i] = add_page(pages, &nr_pages, patch->words[i].page);
	alias = rejit_map_writable(pages, nr_pages);
	if (!alias)
		return -ENOMEM;
	for (i = 0; i < patch->nr_words; i++)
		edit.aliases[i] = alias + slots[i] * PAGE_SIZE +
				  offset_in_page(patch->words[i].address);

	if (patch->is_text)
		stop_machine(edit_text, &edit, cpu_online_mask);
	else
		store_words(&edit);
	rejit_unmap_writable(alias);
	return 0;
}

/* The caller holds the program meanwhile. If this succeeds, it must release the patch. */
int rejit_patch_apply(struct rejit_patch *patch)
{
	struct rejit_word *word;
	int err;

	for (word = patch->words; word < patch->words + patch->nr_words; word++) {
		word->before = load(patch, word->address);
		word->page = rejit_get_page(word->address);
	}
	err = edit_words(patch, false);
	if (err)
		rejit_patch_release(patch);
	return err;
}

/* This must not fail, so it waits for the few bytes that a mapping needs. */
void rejit_patch_undo(const struct rejit_patch *patch)
{
	while (edit_words(patch, true))
		msleep(RETRY_MS);
}

void rejit_patch_release(const struct rejit_patch *patch)
{
	unsigned int i;

	for (i = 0; i < patch->nr_words; i++)
		rejit_put_page(patch->words[i].page);
}
