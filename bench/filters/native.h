/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of this folder, as clang builds them for the machine itself. */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

struct native_context {
	void *data;
	void *data_end;
};

/* Each has a section to itself, so that the linker tells where its code is. */
struct native_filter {
	int (*run)(struct native_context *ctx);
	const char *start, *end;
};

#define NATIVE_FILTER(name)	{ native_##name, __start_filter_##name, __stop_filter_##name }

#define DECLARE_NATIVE_FILTER(name)						\
	extern const char __start_filter_##name[], __stop_filter_##name[];	\
	int native_##name(struct native_context *ctx)

DECLARE_NATIVE_FILTER(acl);
DECLARE_NATIVE_FILTER(constant);
DECLARE_NATIVE_FILTER(cookie);
DECLARE_NATIVE_FILTER(dns);
DECLARE_NATIVE_FILTER(flowhash);
DECLARE_NATIVE_FILTER(hostlist);
DECLARE_NATIVE_FILTER(nat);
DECLARE_NATIVE_FILTER(netlist);
DECLARE_NATIVE_FILTER(options);
DECLARE_NATIVE_FILTER(portlist);
DECLARE_NATIVE_FILTER(reflect);
DECLARE_NATIVE_FILTER(shard);
DECLARE_NATIVE_FILTER(spread);

#endif /* BENCH_NATIVE_H */
