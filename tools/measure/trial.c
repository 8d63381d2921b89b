// SPDX-License-Identifier: GPL-2.0
/*
 * One program's turns on the two engines. It is opened for each step and no longer, so its
 * owner can unload or replace it meanwhile.
 *
 * A turn on the stock engine only suspends the translation, and one that is made for the
 * measurement is temporary. So a "rejit revert" or "rejit accelerate" meanwhile is not lost.
 */
#include <time.h>

#include "tools/measure/measure.h"

u64 monotonic_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static void give_up(struct trial *trial, int code, const char *reason)
{
	trial->error = (struct rejit_error){ .code = code, .insn = REJIT_INSN_NONE };
	snprintf(trial->error.reason, sizeof(trial->error.reason), "%s", reason);
}

static struct rejit_tuning tuning_of(const struct rejit_info *info)
{
	return (struct rejit_tuning){ info->tuning_flags, info->isa, ~info->features };
}

static bool has_translation(const struct rejit_info *info)
{
	return is_accelerated(info) || info->flags & REJIT_INFO_SUSPENDED;
}

/* Ends the trial if the program has gone, or has lost the translation that is measured. */
static bool open_program(struct trial *trial, struct loaded *loaded, struct rejit_info *info)
{
	struct rejit_tuning tuning;

	if (trial->error.code)
		return false;
	if (!handle_open(&trial->program, loaded, info)) {
		give_up(trial, ESRCH, "it was unloaded or replaced");
		return false;
	}
	tuning = tuning_of(info);
	if (has_translation(info) && !memcmp(&tuning, &trial->tuning, sizeof(tuning)))
		return true;
	give_up(trial, ESRCH,
		has_translation(info) ? "it was accelerated anew" : "it was reverted");
	loaded_close(loaded);
	return false;
}

void trial_begin(struct trial *trial, const struct loaded *loaded,
		 const struct rejit_tuning *tuning)
{
	struct rejit_tuning temporary = *tuning;
	struct rejit_info info;
	int err = device_query(loaded->subject, &info);

	*trial = (struct trial){
		.program = handle_of(loaded, &info),
		.label = xasprintf("%s", loaded->label),
		.jited = info.flags & REJIT_INFO_JITED,
		.is_extension = info.type == BPF_PROG_TYPE_EXT,
		.side = REJIT,
	};
	temporary.flags |= REJIT_F_TEMPORARY;
	if (err)
		refusal_complete(&trial->error, err);
	else if (info.state == REJIT_STATE_FALLBACK)
		trial->error = no_other_engine;
	else if (info.state == REJIT_STATE_HOOKED)
		give_up(trial, EBUSY, "fentry or freplace has come or gone, so stock code may run");
	else if (device_accelerate(loaded->subject, &temporary, &trial->error) == -EALREADY)
		trial->error.code = 0;
	device_query(loaded->subject, &info);
	trial->tuning = tuning_of(&info);
}

void trial_switch(struct trial *trial, enum side side)
{
	struct rejit_info info;
	struct loaded loaded;
	int err;

	if (side == trial->side || !open_program(trial, &loaded, &info))
		return;
	err = device_suspend(loaded.subject, side == STOCK);
	loaded_close(&loaded);
	if (err == -ENOENT)
		give_up(trial, ESRCH, "it was reverted");
	else
		refusal_complete(&trial->error, err);
	trial->side = side;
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
	trial->start_time = monotonic_ns();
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
	trial->counted_ns += monotonic_ns() - trial->start_time;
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

static bool resume(struct trial *trial)
{
	struct rejit_info info;
	struct loaded loaded;
	int err;

	if (!handle_open(&trial->program, &loaded, &info))
		return true;
	err = device_suspend(loaded.subject, false);
	loaded_close(&loaded);
	if (!err || err == -ENOENT || err == -ENXIO)
		return true;
	complain("cannot accelerate %s again: %s", trial->label, strerror(-err));
	return false;
}

/* One request reverts all that is temporary, and so waits for one grace period. */
bool trials_end(struct trial *trials, u32 count)
{
	bool done = true;
	u32 nr_reverted;

	device_revert((struct rejit_subject){ .kind = REJIT_KIND_TEMPORARY }, &nr_reverted);
	for (u32 i = 0; i < count; i++)
		done &= resume(&trials[i]);
	return done;
}
