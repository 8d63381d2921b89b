/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of /dev/rejit; see Documentation/ioctl.rst. All need CAP_SYS_ADMIN.
 *
 * Structures grow at the end only, and their size travels in the ioctl number.
 * Zero a structure before filling it in: a module refuses nonzero bytes past the
 * fields that it knows with E2BIG, and unknown flags with EINVAL.
 */
#ifndef _UAPI_LINUX_REJIT_H
#define _UAPI_LINUX_REJIT_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define REJIT_DEVICE		"/dev/rejit"

/* Rises whenever something is added to this file. */
#define REJIT_INTERFACE		4

#define REJIT_NAME_LEN		16
#define REJIT_REASON_LEN	128
/* The most extensions that are translated as a part of one program. */
#define REJIT_MAX_MEMBERS	16

/* In place of an instruction index: no one instruction is concerned. */
#define REJIT_INSN_NONE		(~0U)

enum rejit_kind {
	REJIT_KIND_PROG		= 0,	/* an eBPF program */
	REJIT_KIND_SOCKET	= 1,	/* the filter of a socket, classic or eBPF */
	/* The rest are only for %REJIT_IOC_REVERT. */
	REJIT_KIND_ALL		= 2,	/* all that is accelerated */
	REJIT_KIND_TEMPORARY	= 3,	/* all that has %REJIT_INFO_TEMPORARY */
	REJIT_KIND_NONE		= 4,	/* nothing, so the request only waits */
};

/**
 * struct rejit_subject - which program is meant
 * @kind: see &enum rejit_kind
 * @fd: the caller's descriptor of the program or socket. For a socket it may be
 *	one that comes from opening /proc/PID/fd/N with O_PATH.
 */
struct rejit_subject {
	__u32 kind;
	__s32 fd;
};

enum rejit_isa {
	REJIT_ISA_DEFAULT	= 0,	/* the module's choice for this CPU */
	REJIT_ISA_THUMB2	= 1,
	REJIT_ISA_A32		= 2,
	REJIT_ISA_ARM64		= 3,
	REJIT_ISA_S390X		= 4,
};

/* Skip the optimiser. */
#define REJIT_F_NO_OPT		(1U << 0)
/* No person chose this program: refuse the filter of an unprivileged user's socket. */
#define REJIT_F_AUTOMATIC	(1U << 1)
/* Call the kernel for every lookup in a hash map or an LPM trie. */
#define REJIT_F_NO_INLINE_HASH	(1U << 2)
/* Accelerate only for a measurement. A later request without this flag makes it permanent. */
#define REJIT_F_TEMPORARY	(1U << 3)

/**
 * struct rejit_tuning - how to translate; all zero gives the best code
 * @flags: REJIT_F_*
 * @isa: see &enum rejit_isa
 * @mask_features: bits of &rejit_status.optional_features to do without; others
 *	are ignored
 * @reserved: must be 0
 */
struct rejit_tuning {
	__u32 flags;
	__u32 isa;
	__u32 mask_features;
	__u32 reserved;
};

/**
 * struct rejit_error - why a request failed
 * @code: the positive errno, or 0 if nothing failed
 * @insn: index in the verified ("xlated") program, or %REJIT_INSN_NONE
 * @reason: a NUL-terminated phrase for a person
 */
struct rejit_error {
	__u32 code;
	__u32 insn;
	char reason[REJIT_REASON_LEN];
};

enum rejit_state {
	REJIT_STATE_INTERPRETED	= 0,
	REJIT_STATE_STOCK_JIT	= 1,
	REJIT_STATE_ACCELERATED	= 2,
	REJIT_STATE_HOOKED	= 3,	/* accelerated, but a trampoline has come or gone since */
	REJIT_STATE_FALLBACK	= 4,	/* compiled at load time, so it has no other engine */
};

#define REJIT_INFO_JITED	(1U << 0)	/* the stock engine is the kernel's JIT */
#define REJIT_INFO_CLASSIC	(1U << 1)	/* a classic filter, which has no ID */
#define REJIT_INFO_TEMPORARY	(1U << 2)	/* only accelerated with %REJIT_F_TEMPORARY */
#define REJIT_INFO_SUSPENDED	(1U << 3)	/* has a translation, but runs stock code */

/**
 * struct rejit_info - what the module knows of a program
 * @id: the kernel's program ID, or 0
 * @type: an &enum bpf_prog_type
 * @state: see &enum rejit_state
 * @flags: REJIT_INFO_*
 * @name: the program's name, NUL-terminated
 * @socket_inode: of the socket through which it was accelerated or asked for, or 0
 * @nr_insns: BPF instructions after verification
 * @stock_size: bytes of the kernel's JITed code, subprograms included
 * @size: bytes of our code; this and all up to @refusal are 0 without a translation
 * @stack: bytes that its deepest chain of calls takes
 * @address: of our code; 0 for a caller who may not see kernel addresses
 * @bpf_func: the code that a run of the program goes to: its function pointer, or
 *	the end of a detour from there; likewise, but given in every state
 * @peak_memory: the most bytes that the compiler held at one time
 * @translate_ns: how long translation took
 * @isa: the instruction set used
 * @features: the CPU features used
 * @tuning_flags: the REJIT_F_* given
 * @nr_guards: the number of the code's entry checks
 * @refusal: the last refusal to accelerate it, if that is still remembered
 * @cookie: tells a socket's classic filter from the one that replaces it, and an
 *	extension from all others that are loaded
 * @extensions: the cookies of those that have replaced its functions, and then zeros.
 *	Only a query gives these, and an extension's @cookie.
 * @run_count: how often it has run while the kernel kept run-time statistics; only
 *	a query gives this and the next
 * @run_ns: how long those runs took
 */
struct rejit_info {
	__u32 id;
	__u32 type;
	__u32 state;
	__u32 flags;
	char name[REJIT_NAME_LEN];
	__aligned_u64 socket_inode;
	__u32 nr_insns;
	__u32 stock_size;
	__u32 size;
	__u32 stack;
	__aligned_u64 address;
	__aligned_u64 bpf_func;
	__aligned_u64 peak_memory;
	__aligned_u64 translate_ns;
	__u32 isa;
	__u32 features;
	__u32 tuning_flags;
	__u32 nr_guards;
	struct rejit_error refusal;
	__aligned_u64 cookie;
	__aligned_u64 extensions[REJIT_MAX_MEMBERS];
	__aligned_u64 run_count;
	__aligned_u64 run_ns;
};

/* Whether new code searches hash maps by itself. */
enum rejit_inline_hash {
	REJIT_INLINE_HASH_OFF		= 0,	/* by the module's parameter */
	REJIT_INLINE_HASH_ON		= 2,
	REJIT_INLINE_HASH_DOUBTED	= 3,	/* a map contradicts the layout */
};

/* Whether the module compiles at load time what the kernel's JIT declines. */
enum rejit_fallback {
	REJIT_FALLBACK_ABSENT	= 0,	/* this build of it has no fallback JIT */
	REJIT_FALLBACK_OFF	= 1,	/* by the module's parameter */
	REJIT_FALLBACK_ON	= 2,
	REJIT_FALLBACK_BLOCKED	= 3,	/* it is switched on, but something is missing */
};

/**
 * struct rejit_status - the module and its limits; all fields are results
 * @interface: the module's %REJIT_INTERFACE
 * @isa: what %REJIT_ISA_DEFAULT stands for
 * @isas: bit N is set if this machine can run &enum rejit_isa N
 * @features: the back end's feature bits in use by default
 * @optional_features: those of them that may be masked
 * @nr_accelerated: programs now accelerated
 * @arena_size: bytes that the code arena has now
 * @arena_used: bytes of it that hold code
 * @max_insns: limit on a program's instructions
 * @max_stack: limit on the bytes of stack of a chain of calls
 * @max_tail_calls: limit on tail calls in a row in translated code
 * @reserved: 0
 * @max_memory: limit on a translation's memory, in bytes; it follows what is available
 * @version: the module's release, NUL-terminated like the next two
 * @target: the name of @isa: "thumb2", "a32", "arm64" or "s390x"
 * @feature_names: the names of @features, with a space between them
 * @reserved2: 0
 * @inline_hash: see &enum rejit_inline_hash
 * @inline_hash_note: a NUL-terminated phrase that says why
 * @kernel_note: what the module refuses because of this kernel, and why; or empty
 * @max_arena_size: bytes that the arena may grow to
 * @arena_note: a NUL-terminated phrase that names the limit which sets that size
 * @fallback_jit: see &enum rejit_fallback
 * @fallback_note: what the fallback JIT lacks here, even while it is off; or empty
 */
struct rejit_status {
	__u32 interface;
	__u32 isa;
	__u32 isas;
	__u32 features;
	__u32 optional_features;
	__u32 nr_accelerated;
	__u32 arena_size;
	__u32 arena_used;
	__u32 max_insns;
	__u32 max_stack;
	__u32 max_tail_calls;
	__u32 reserved;
	__aligned_u64 max_memory;
	char version[32];
	char target[REJIT_NAME_LEN];
	char feature_names[128];
	__u32 reserved2;
	__u32 inline_hash;
	char inline_hash_note[96];
	char kernel_note[160];
	__aligned_u64 max_arena_size;
	char arena_note[96];
	__u32 fallback_jit;
	char fallback_note[100];
};

/**
 * struct rejit_accelerate - translate a program and switch to the result
 * @subject: the program. EALREADY if it is accelerated, unless its extensions have changed.
 * @tuning: how to translate
 * @error: set on failure; the program then runs as before
 */
struct rejit_accelerate {
	struct rejit_subject subject;
	struct rejit_tuning tuning;
	struct rejit_error error;
};

/* Return at once. The next revert without this flag also waits for this one's code. */
#define REJIT_REVERT_NO_WAIT	(1U << 0)

/**
 * struct rejit_revert - switch back, and wait until no CPU runs our code
 * @subject: the program; ENOENT if it is not accelerated, EOPNOTSUPP if it has no other engine
 * @flags: REJIT_REVERT_*
 * @count: set to the number of programs reverted
 */
struct rejit_revert {
	struct rejit_subject subject;
	__u32 flags;
	__u32 count;
};

/**
 * struct rejit_suspend - switch engines, but keep the translation
 * @subject: the program; ENOENT if it has no translation, as after a revert
 * @suspended: 1 for the stock engine, or 0 for the translation again
 */
struct rejit_suspend {
	struct rejit_subject subject;
	__u32 suspended;
};

/**
 * struct rejit_query - describe one program, accelerated or not
 * @subject: the program
 * @info: the result
 */
struct rejit_query {
	struct rejit_subject subject;
	struct rejit_info info;
};

/**
 * struct rejit_list - describe all accelerated programs, oldest first
 * @infos: address of an array of &struct rejit_info
 * @info_size: the size of one element
 * @count: elements that fit; set to how many there are, which may be more
 */
struct rejit_list {
	__aligned_u64 infos;
	__u32 info_size;
	__u32 count;
};

/**
 * struct rejit_object - a map or a program
 * @id: the kernel's ID of it
 * @type: an &enum bpf_map_type or an &enum bpf_prog_type
 * @name: its name, NUL-terminated
 * @slot: a tail-call target's index in its program array
 */
struct rejit_object {
	__u32 id;
	__u32 type;
	char name[REJIT_NAME_LEN];
	__u32 slot;
};

/**
 * struct rejit_maps - list a program's maps, or the tail-call targets in one of them
 * @subject: the program
 * @objects: address of an array of &struct rejit_object
 * @count: elements that fit; set to how many there are, which may be more
 * @prog_array: 0 for the maps. Or the ID of a program array among them, for the program in
 *	each of its filled slots.
 */
struct rejit_maps {
	struct rejit_subject subject;
	__aligned_u64 objects;
	__u32 count;
	__u32 prog_array;
};

/**
 * struct rejit_scan - skip the entries of an array that hold only zeros
 * @subject: a program
 * @array: the ID of an array or a per-CPU array among its maps
 * @index: where to start; set to the first other entry, or to the array's size
 */
struct rejit_scan {
	struct rejit_subject subject;
	__u32 array;
	__u32 index;
};

enum rejit_dump_format {
	/*
	 * Lines of "INDEX\tTEXT\n" with no final NUL, where INDEX is that of a BPF
	 * instruction in decimal, or "-".
	 */
	REJIT_DUMP_TEXT		= 0,
	/* Machine code. Of an accelerated program it is read back from the arena. */
	REJIT_DUMP_CODE		= 1,
	/* The &struct bpf_insn array that the compiler is given. */
	REJIT_DUMP_INSNS	= 2,
	/*
	 * All that the compiler is given, and the code, as lines of "NAME\tKIND\tVALUE\n".
	 * The request succeeds even if the compiler fails, and its error then says why.
	 */
	REJIT_DUMP_INPUTS	= 3,
};

/**
 * struct rejit_dump - show a translation, and change nothing
 * @subject: the program
 * @tuning: ignored for an accelerated program, which is shown as it runs
 * @format: see &enum rejit_dump_format
 * @size: bytes that fit in @buffer; set to the whole size, which may be more
 * @buffer: address of the output
 * @pass: the pass after which to print text; empty for the final listing
 * @address: set to where the code is or would be
 * @error: set on failure
 */
struct rejit_dump {
	struct rejit_subject subject;
	struct rejit_tuning tuning;
	__u32 format;
	__u32 size;
	__aligned_u64 buffer;
	char pass[32];
	__aligned_u64 address;
	struct rejit_error error;
};

/**
 * struct rejit_run - run a classic filter on an Ethernet frame, as a packet socket would
 * @subject: a socket with a classic filter, which BPF_PROG_TEST_RUN cannot take
 * @data: address of the frame
 * @size: its bytes, at most 65535
 * @paged: how many of the last of them lie outside the skb's linear area
 * @repeat: how often to run it; 0 means once
 * @verdict: set to the filter's result
 * @duration_ns: set to the time of all the runs together
 */
struct rejit_run {
	struct rejit_subject subject;
	__aligned_u64 data;
	__u32 size;
	__u32 paged;
	__u32 repeat;
	__u32 verdict;
	__aligned_u64 duration_ns;
};

#define REJIT_IOC_MAGIC		0xBF

#define REJIT_IOC_STATUS	_IOR(REJIT_IOC_MAGIC, 0, struct rejit_status)
#define REJIT_IOC_ACCELERATE	_IOWR(REJIT_IOC_MAGIC, 1, struct rejit_accelerate)
#define REJIT_IOC_REVERT	_IOWR(REJIT_IOC_MAGIC, 2, struct rejit_revert)
#define REJIT_IOC_QUERY		_IOWR(REJIT_IOC_MAGIC, 3, struct rejit_query)
#define REJIT_IOC_LIST		_IOWR(REJIT_IOC_MAGIC, 4, struct rejit_list)
#define REJIT_IOC_DUMP		_IOWR(REJIT_IOC_MAGIC, 5, struct rejit_dump)
#define REJIT_IOC_RUN		_IOWR(REJIT_IOC_MAGIC, 6, struct rejit_run)
/* As %REJIT_IOC_QUERY, but with no addresses, so no security module is asked about those. */
#define REJIT_IOC_STATE		_IOWR(REJIT_IOC_MAGIC, 7, struct rejit_query)
#define REJIT_IOC_SUSPEND	_IOWR(REJIT_IOC_MAGIC, 8, struct rejit_suspend)
#define REJIT_IOC_MAPS		_IOWR(REJIT_IOC_MAGIC, 9, struct rejit_maps)
#define REJIT_IOC_SCAN		_IOWR(REJIT_IOC_MAGIC, 10, struct rejit_scan)

#endif /* _UAPI_LINUX_REJIT_H */
