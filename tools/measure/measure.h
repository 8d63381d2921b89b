/* SPDX-License-Identifier: GPL-2.0 */
/* Timing loaded programs on both engines by turns, with the kernel's run-time statistics. */
#ifndef TOOLS_MEASURE_H
#define TOOLS_MEASURE_H

#include "tools/kernel/kernel.h"
#include "tools/measure/median.h"

/* estimate.c */

struct tally {
	u64 packets;
	u64 ns;
};

/* Both engines, over neighbouring slices of time. */
struct sample {
	struct tally engines[NR_SIDES];
};

/* On each engine, in a sample. */
#define MIN_PACKETS	10
/* With fewer, not even the lowest and the highest ratio bound the true one. */
#define MIN_SAMPLES	8

/* A ratio is the stock engine's time over ours. */
struct estimate {
	double ns[NR_SIDES];	/* for each packet */
	double low;
	double high;
	bool is_clear;		/* of the noise */
};

/* There are at least MIN_SAMPLES, none with a zero in it. Sorts them. */
struct estimate estimate_ratio(struct sample *samples, u32 count);

/* trial.c */

struct trial {
	struct handle program;
	char *label;
	json_object *report;		/* the caller's */
	struct rejit_tuning tuning;	/* of the translation that is measured */
	bool jited;
	bool is_extension;
	struct rejit_error error;	/* what has ended it early; ESRCH if not a refusal */
	struct tally totals[NR_SIDES];
	u64 counted_ns;			/* the time in which those were counted */
	struct sample *samples;
	u32 nr_samples;
	/* The rest is private. */
	enum side turn;			/* the engine that it would be timed on */
	enum side side;
	bool counting;
	struct tally start;
	u64 start_time;
	struct sample sample;
};

#define NS_PER_S	1000000000ULL

u64 monotonic_ns(void);

/* Accelerate @loaded for the time being, unless it is already. On failure, see @trial->error. */
void trial_begin(struct trial *trial, const struct loaded *loaded,
		 const struct rejit_tuning *tuning);
void trial_switch(struct trial *trial, enum side side);
void trial_start_slice(struct trial *trial);
void trial_end_slice(struct trial *trial);
/* After a slice on each engine. */
void trial_end_round(struct trial *trial);
/* Put the programs back, as far as nobody else has switched them. Return false if that fails. */
bool trials_end(struct trial *trials, u32 count);

/* turns.c: an extension comes before its target in @trials */

/* Give each program an engine by lot, and switch to those. */
void draw_turns(struct trial *trials, u32 count);
/* Give each the other engine. */
void swap_turns(struct trial *trials, u32 count);

#endif /* TOOLS_MEASURE_H */
