// SPDX-License-Identifier: GPL-2.0
/* "rejit status". */
#include <sys/utsname.h>

#include "tools/commands/commands.h"

/* In text, and in JSON. */
static const char *const inline_hash_names[][2] = {
	[REJIT_INLINE_HASH_OFF]		= { "off", "off" },
	[REJIT_INLINE_HASH_ON]		= { "on", "on" },
	[REJIT_INLINE_HASH_DOUBTED]	= { "in doubt", "doubted" },
};

static const char *const fallback_names[][2] = {
	[REJIT_FALLBACK_ABSENT]		= { "not in this module", "absent" },
	[REJIT_FALLBACK_OFF]		= { "off", "off" },
	[REJIT_FALLBACK_ON]		= { "on", "on" },
	[REJIT_FALLBACK_BLOCKED]	= { "switched on", "blocked" },
};

static struct utsname kernel_name(void)
{
	struct utsname kernel;

	uname(&kernel);
	return kernel;
}

static void put_kernel(json_object *object, const struct rejit_status *status)
{
	struct utsname kernel = kernel_name();

	put_text(object, "release", kernel.release);
	put_text(object, "note", *status->kernel_note ? status->kernel_note : NULL);
	put_text(object, "version", kernel.version);
	put_text(object, "machine", kernel.machine);
}

void put_status(json_object *document)
{
	const struct rejit_status *status = device_status();
	char *names = strdupa(status->feature_names), *name;
	json_object *features, *hash, *fallback, *arena, *limits;

	put_kernel(put_object(document, "kernel"), status);
	put_text(document, "version", status->version);
	put_number(document, "interface", status->interface);
	put_text(document, "target", status->target);
	features = put_array(document, "features");
	while ((name = strsep(&names, " ")) && *name)
		put_text(features, NULL, name);
	put_number(document, "accelerated", status->nr_accelerated);

	hash = put_object(document, "inline_hash");
	put_text(hash, "state", STATE_KEY(inline_hash_names, status->inline_hash));
	put_text(hash, "note", status->inline_hash_note);

	fallback = put_object(document, "fallback_jit");
	put_text(fallback, "state", STATE_KEY(fallback_names, status->fallback_jit));
	put_text(fallback, "missing", *status->fallback_note ? status->fallback_note : NULL);

	arena = put_object(document, "arena");
	put_number(arena, "bytes", status->arena_size);
	put_number(arena, "used_bytes", status->arena_used);

	limits = put_object(document, "limits");
	put_number(limits, "insns", status->max_insns);
	put_number(limits, "memory_bytes", status->max_memory);
	put_number(limits, "stack_bytes", status->max_stack);
	put_number(limits, "tail_calls", status->max_tail_calls);
	put_number(limits, "arena_bytes", status->max_arena_size);
	put_text(limits, "arena_note", status->arena_note);
}

enum exit_status cmd_status(const struct args *args)
{
	const struct rejit_status *status = device_status();
	json_object *document = json_object_new_object();

	print_line("module:       %s (interface %u)", status->version, status->interface);
	print_line("kernel:       %s", kernel_name().release);
	if (*status->kernel_note)
		print_line("%14s%s", "", status->kernel_note);
	print_line("target:       %s", status->target);
	print_line("features:     %s", *status->feature_names ? status->feature_names : "none");
	print_line("inline hash:  %s (%s)", STATE_NAME(inline_hash_names, status->inline_hash),
		   status->inline_hash_note);
	print_line("fallback JIT: %s%s%s", STATE_NAME(fallback_names, status->fallback_jit),
		   *status->fallback_note ? "; it cannot work here, since " : "",
		   status->fallback_note);
	print_line("accelerated:  %u", status->nr_accelerated);
	print_line("arena:        %u of %u bytes used", status->arena_used, status->arena_size);
	print_line("limits:       %u instructions in a program", status->max_insns);
	print_line("%14s%llu KiB of memory for a translation", "", status->max_memory >> 10);
	print_line("%14s%llu KiB of code in all (%s)", "", status->max_arena_size >> 10,
		   status->arena_note);
	print_line("%14s%u bytes of stack in a chain of calls", "", status->max_stack);
	print_line("%14s%u tail calls in a row", "", status->max_tail_calls);

	put_status(document);
	finish_json(document);
	return EXIT_DONE;
}
