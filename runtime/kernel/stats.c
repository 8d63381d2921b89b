// SPDX-License-Identifier: GPL-2.0
/* The kernel keeps run-time statistics of classic filters too, but shows only those of eBPF. */

#include "runtime/kernel/kernel.h"

/* Older kernels declare a plain u64, which is laid out alike. */
#define READ_COUNTER(counter)	u64_stats_read((const u64_stats_t *)&(counter))

void rejit_read_stats(const struct bpf_prog *prog, struct rejit_info *info)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct bpf_prog_stats *stats = per_cpu_ptr(rejit_stats_of(prog), cpu);
		unsigned int sequence;
		u64 count, ns;

		/* Where there is one CPU, those kernels have no sequence either. */
		local_bh_disable();
		do {
			sequence = u64_stats_fetch_begin(&stats->syncp);
			count = READ_COUNTER(stats->cnt);
			ns = READ_COUNTER(stats->nsecs);
		} while (u64_stats_fetch_retry(&stats->syncp, sequence));
		local_bh_enable();
		info->run_count += count;
		info->run_ns += ns;
	}
}
