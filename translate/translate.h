/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler's interface: a program and a target go in, machine code comes out. */
#ifndef REJIT_TRANSLATE_H
#define REJIT_TRANSLATE_H

#include "translate/source.h"

#define REJIT_MAX_INSNS		200000
#define REJIT_MAX_SUBPROGS	256
#define REJIT_NO_INSN		U32_MAX
/* A dump after this one is of machine code. */
#define REJIT_LAST_PASS		"encode"

struct rejit_target;

/**
 * struct rejit_options - how to translate, and for where
 * @target: the back end
 * @features: a mask of that back end's feature bits
 * @optimise: false skips the optimiser
 * @unbounded: keep optimised code even if it is much larger than it would be without
 * @skip: NULL, or the name of one pass of the optimiser to do without
 * @max_memory: bytes that the compiler may allocate
 * @max_stack: bytes of stack that the deepest chain of calls may take; a third of that
 *	if other programs run on top of it
 * @arena_start: the code will lie from here
 * @arena_size: for at most this many bytes. Without &rejit_source.find_entry or hops, the
 *	functions in that range, and no others, are taken for translated programs.
 * @dividers: for code that another machine would run, what rejit_divider() returns there
 * @skew: a multiple of 4; see @place
 * @place: called at most once, when the size is known, to choose an address
 *	that is @skew past a multiple of @align. Its negative errno fails the translation.
 *	The caller gives the space back if the translation fails afterwards.
 * @locate: if not NULL, is then told the entry of each callback, by its subprogram's index
 * @dump: NULL, or the name of the pass after which to print the program
 * @print: receives each line of that, without a newline, and the index of the
 *	BPF instruction that it comes from or %REJIT_NO_INSN
 * @data: passed to @place, @locate and @print
 */
struct rejit_options {
	const struct rejit_target *target;
	u32 features;
	bool optimise;
	bool unbounded;
	const char *skip;
	size_t max_memory;
	u32 max_stack;
	u64 arena_start;
	u32 arena_size;
	u64 dividers[2];
	u32 skew;
	int (*place)(void *data, u32 size, u32 align, u64 *address);
	void (*locate)(void *data, u32 index, u64 entry);
	const char *dump;
	void (*print)(void *data, u32 insn, const char *line);
	void *data;
};

/**
 * struct rejit_image - translated code
 * @code: in the target's byte order; the caller frees it with rejit_free()
 * @size: in bytes
 * @text_size: how many of those are instructions; read-only tables follow them
 * @address: where it must be copied to
 * @entry: the function pointer to call, with the Thumb bit if it needs one
 * @chain_offset: how far past @entry tail calls enter
 * @stack: bytes that its deepest chain of calls takes, helpers not counted
 * @peak_memory: the most that the compiler had allocated at one time
 */
struct rejit_image {
	u8 *code;
	u32 size;
	u32 text_size;
	u64 address;
	u64 entry;
	u32 chain_offset;
	u32 stack;
	size_t peak_memory;
};

/* Why a program was refused, and at which instruction (or REJIT_NO_INSN). */
struct rejit_refusal {
	u32 insn;
	bool past_max_memory;
	char reason[124];
};

/**
 * rejit_translate() - compile a program
 * @source: the program
 * @options: the target and the limits
 * @image: filled in on success
 * @refusal: filled in on failure
 *
 * Context: May sleep. Translations share no state.
 * Return: 0, or
 * * %-EINVAL		- the program is malformed
 * * %-EOPNOTSUPP	- it uses something that is not translated
 * * %-E2BIG		- it is past a limit on instructions, memory, work or stack
 * * %-ENOMEM		- an allocation failed
 * * %-EINTR		- the caller was killed
 * * %-EFAULT		- the compiler caught a fault of its own
 * * an error of &rejit_options.place
 */
int rejit_translate(const struct rejit_source *source, const struct rejit_options *options,
		    struct rejit_image *image, struct rejit_refusal *refusal);

/* The function that translated code calls to divide, in 32 bits or, if @wide, in 64. */
u64 rejit_divider(bool wide);

/* The name of pass @index, or NULL past the last. */
const char *rejit_pass_name(unsigned int index);
bool rejit_is_pass(const char *name);

#endif /* REJIT_TRANSLATE_H */
