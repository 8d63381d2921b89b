/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the fallback JIT share with their BPF programs. */
#ifndef SELFTESTS_FALLBACK_H
#define SELFTESTS_FALLBACK_H

enum call_kind {
	CALL_STATIC,
	CALL_GLOBAL,
	CALL_INLINED_LOOP,
	CALL_HELPER_LOOP,
	CALL_EACH_ELEMENT,
	CALL_ATOMICS,
	CALL_DIVISION,
	NR_CALL_KINDS
};

#define NR_CALLS	6
#define NR_ELEMENTS	3
#define HEADERS_SIZE	42

/* The programs of chains.bpf.c. Each tail-calls slot 2N of the array, and some also 2N + 1. */
enum link {
	LINK_STOCK,
	LINK_ACCELERATED,
	LINK_ATOMIC,		/* the stock JIT for 32-bit ARM declines this and the rest */
	LINK_CALLS_LAST,	/* from a subprogram, and returns its result */
	LINK_CALLS_TWICE,	/* from two subprograms, and goes on */
	LINK_END,		/* makes no tail call */
	NR_LINKS,
	LINK_DEEP = NR_LINKS,	/* like LINK_CALLS_TWICE, with a large frame */
};

/* The programs that have run, and a hash of their order. */
struct trace {
	__u32 runs;
	__u32 hash;
};

static __always_inline void trace_run(struct trace *trace, enum link link)
{
	trace->runs++;
	trace->hash = trace->hash * 31 + link + 1;
}

#endif /* SELFTESTS_FALLBACK_H */
