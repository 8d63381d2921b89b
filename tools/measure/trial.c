// SPDX-License-Identifier: GPL-2.0
/*
 * One program's turns on the two engines. It is opened for each step and no longer, so its
 * owner can unload or replace it meanwhile.
 */
#include "tools/measure/measure.h"

static void give_up(struct trial *trial, int code, const char *reason)
{
	trial->obstacle = (struct rejit_error){ .code = code, .insn = REJIT_INSN_NONE };
	snprintf(trial->obstacle.reason, sizeof(trial->obstacle.reason), "%s", reason);
}

static bool open_program(struct trial *trial, struct loaded *loaded, struct rejit_info *info)
{
	if (trial->obstacle.code)
		return false;
	if (bookmark_open(&trial->program, loaded, info))
		return true;
	give_up(trial, ESRCH, "it was unloaded or replaced");
	return false;
}

/* The first character of a setting, or EOF. */
static int setting(const char *path)
{
	FILE *file = fopen(path, "re");
	int first = file ? fgetc(file) : EOF;

	if (file)
		fclose(file);
	return first;
}

/* Why the module might not take an accelerated program back as it is, or NULL. */
static const char *one_way(const struct rejit_info *info)
{
	const struct rejit_status *status = device_status();
	bool anyones = info->flags & REJIT_INFO_CLASSIC || info->type == BPF_PROG_TYPE_CGROUP_SKB ||
		       info->type == BPF_PROG_TYPE_SOCKET_FILTER;
	char harmless = anyones && !(info->flags & REJIT_INFO_JITED) ? '0' : '1';

	if (info->state == REJIT_STATE_HOOKED)
		return "once reverted, an attached fentry or freplace program would keep it so";
	if (setting("/proc/sys/net/core/bpf_jit_harden") > harmless)
		return "once reverted, net.core.bpf_jit_harden would keep it so";
	if ((info->isa == status->isa && info->features & ~status->features) ||
	    (!(info->tuning_flags & REJIT_F_NO_OPT) &&
	     setting("/sys/module/rejit/parameters/opt") == 'N'))
		return "once reverted, the module's parameters would give it other code";
	return NULL;
}

static void switch_to(struct trial *trial, const struct loaded *loaded, enum side side,
		      struct rejit_error *error)
{
	u32 count;

	*error = (struct rejit_error){};
	if (side == STOCK)
		refusal_complete(error, device_revert(loaded->subject, &count));
	else if (device_accelerate(loaded->subject, &trial->tuning, error) == -EALREADY)
		error->code = 0;
	if (!error->code)
		trial->side = side;
}

void trial_begin(struct trial *trial, const struct loaded *loaded,
		 const struct rejit_tuning *tuning)
{
	struct rejit_info info;
	int err = device_query(loaded->subject, &info);

	*trial = (struct trial){
		.program = bookmark_of(loaded, &info),
		.label = xasprintf("%s", loaded->label),
		.tuning = *tuning,
		.was_accelerated = is_accelerated(&info),
		.jited = info.flags & REJIT_INFO_JITED,
		.is_extension = info.type == BPF_PROG_TYPE_EXT,
		.side = is_accelerated(&info) ? REJIT : STOCK,
	};
	trial->members = loaded_members(loaded, &trial->nr_members);
	if (err)
		refusal_complete(&trial->obstacle, err);
	else if (!trial->was_accelerated)
		switch_to(trial, loaded, REJIT, &trial->obstacle);
	else if (one_way(&info))
		give_up(trial, EBUSY, one_way(&info));
	else
		trial->tuning = (struct rejit_tuning){ info.tuning_flags, info.isa,
						       .mask_features = ~info.features };
}

void trial_switch(struct trial *trial, enum side side)
{
	struct rejit_info info;
	struct loaded loaded;

	if (side == trial->side || !open_program(trial, &loaded, &info))
		return;
	if (trial->was_accelerated && is_accelerated(&info) && one_way(&info))
		give_up(trial, EBUSY, one_way(&info));
	else
		switch_to(trial, &loaded, side, &trial->obstacle);
	loaded_close(&loaded);
}

/* Return false if it has gone, or somebody else has switched it. */
static bool read_counters(struct trial *trial, struct tally *counters)
{
	struct rejit_info info;
	struct loaded loaded;

	if (!open_program(trial, &loaded, &info))
		return false;
	loaded_close(&loaded);
	*counters = (struct tally){ info.run_count, info.run_ns };
	return info.state != REJIT_STATE_HOOKED &&
	       trial->side == (is_accelerated(&info) ? REJIT : STOCK);
}

void trial_start_slice(struct trial *trial)
{
	trial->counting = read_counters(trial, &trial->start);
}

static void add(struct tally *sum, const struct tally *start, const struct tally *end)
{
	sum->packets += end->packets - start->packets;
	sum->ns += end->ns - start->ns;
}

void trial_end_slice(struct trial *trial)
{
	struct tally end;

	if (!read_counters(trial, &end) || !trial->counting)
		return;
	add(&trial->totals[trial->side], &trial->start, &end);
	add(&trial->sample.engines[trial->side], &trial->start, &end);
}

/* Where packets are rare, or the clock is coarse, a sample takes several rounds. */
void trial_end_round(struct trial *trial)
{
	for (enum side side = STOCK; side < NR_SIDES; side++) {
		if (trial->sample.engines[side].packets < MIN_PACKETS ||
		    !trial->sample.engines[side].ns)
			return;
	}
	append(trial->samples, trial->nr_samples) = trial->sample;
	trial->sample = (struct sample){};
}

bool trial_end(struct trial *trial)
{
	enum side found = trial->was_accelerated ? REJIT : STOCK;
	struct rejit_error error;
	struct rejit_info info;
	struct loaded loaded;

	if (trial->side == found || !bookmark_open(&trial->program, &loaded, &info))
		return true;
	switch_to(trial, &loaded, found, &error);
	if (error.code)
		complain("cannot %s %s again: %s", found == REJIT ? "accelerate" : "revert",
			 trial->label, error.reason);
	loaded_close(&loaded);
	return !error.code;
}
