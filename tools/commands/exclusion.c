// SPDX-License-Identifier: GPL-2.0
/* The option --exclude. */
#include "tools/commands/commands.h"

/* Without BTF only the start of a long name is known, and the doubt goes to excluding it. */
static bool may_have_name(const struct loaded *loaded, const char *name)
{
	if (strlen(loaded->name) == BPF_OBJ_NAME_LEN - 1 && !loaded->info.nr_func_info)
		return starts_with(name, loaded->name);
	return !strcmp(name, loaded->name);
}

bool is_excluded(const struct args *args, const struct loaded *loaded)
{
	bool excluded = false;

	for (u32 i = 0; i < args->nr_exclusions; i++) {
		struct exclusion *exclusion = &args->exclusions[i];

		if (may_have_name(loaded, exclusion->word) ||
		    (!loaded->pid && !strcasecmp(exclusion->word, loaded->tag))) {
			exclusion->matched = true;
			excluded = true;
		}
	}
	return excluded;
}

void warn_of_idle_exclusions(const struct args *args)
{
	for (u32 i = 0; i < args->nr_exclusions; i++) {
		if (!args->exclusions[i].matched)
			complain("warning: --exclude %s matches no program; see \"rejit list\"",
				 args->exclusions[i].word);
	}
}

void keep_stock(const struct loaded *loaded, json_object *report)
{
	u32 count;
	int err = device_start_revert(loaded->subject, &count);

	if (err && err != -ENXIO && err != -ENODATA)
		complain("cannot revert %s: %s", loaded->label,
			 err == -EOPNOTSUPP ? no_other_engine.reason : strerror(-err));
	put_identity(report, loaded);
	put_text(report, "result", "excluded");
	put_bool(report, "reverted", count);
	print_line("%s: excluded%s", loaded->label, count ? ", and so reverted" : "");
}
