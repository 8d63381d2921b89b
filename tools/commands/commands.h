/* SPDX-License-Identifier: GPL-2.0 */
/* The commands, one in each file, and the operands and options that they share. */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "tools/compare/compare.h"
#include "tools/offline/offline.h"
#include "translate/target/target.h"

/* A parsed command line. An option that was not given is NULL or false. */
struct args {
	const char *const *words;	/* what follows the command's name, less the options */
	int nr_words;
	bool members;
	bool no_opt;
	bool no_inline_hash;
	const char *target;
	const char *features;
	const char *pass;
	const char *program;
	const char *type;
	const char *output;
	const char *pcap;
};

/* From a table of the names in text and in JSON. A newer module may have more states. */
#define STATE_NAME(names, state) \
	((state) < ARRAY_SIZE(names) ? names[state][json_output] : "unknown")

enum exit_status cmd_accelerate(const struct args *args);
enum exit_status cmd_revert(const struct args *args);
enum exit_status cmd_watch(const struct args *args);
enum exit_status cmd_list(const struct args *args);
enum exit_status cmd_status(const struct args *args);
enum exit_status cmd_dump(const struct args *args);
enum exit_status cmd_translate(const struct args *args);
enum exit_status cmd_classes(const struct args *args);
enum exit_status cmd_compare(const struct args *args);

/* accelerate.c */
/* Say in a line or in @report what device_accelerate() did. Return false for a refusal. */
bool report_acceleration(const struct loaded *loaded, const struct rejit_error *error,
			 json_object *report);

/* selection.c: the PROG operand */

/* Ends the command unless the words of @args are a well-formed PROG. */
void check_selection(const struct args *args);
bool selects_all(const struct args *args);
/* Visit what PROG names. Ends the command if that is nothing, unless it is "all". */
void visit_selected(const struct args *args, visit_fn *visit, void *data);

/* expression.c: the FILE.o|EXPRESSION operand */

/* Ends the command if there is no operand. */
bool operand_is_file(const struct args *args);

/* Join the words as tcpdump does, and compile them. The caller frees both results. */
char *compile_operand(const struct args *args, struct sock_fprog *filter);

/* targets.c: the options that steer the compiler. A bad value ends the command. */

/* A back end, and the machine that "rejit translate" imagines for it. */
struct target {
	const struct rejit_target *backend;
	enum rejit_isa isa;
	u32 features;
	struct address_space addresses;
};

/* The names of all, which the caller frees. */
char *target_names(void);
/* From --target or, on a host that is one of the targets, that. */
const struct target *choose_target(const struct args *args);
/* Apply --features to @features. */
u32 choose_features(const struct args *args, const struct rejit_target *backend, u32 features);
void check_pass(const struct args *args);

/* What to ask of the module, if this machine can do it. */
struct rejit_tuning module_tuning(const struct args *args);

/* NULL for one that is newer than this command. */
const char *isa_name(enum rejit_isa isa);
/* Add the names of @features to the JSON @array, and return them as text to be freed. */
char *name_features(const struct rejit_target *backend, u32 features, json_object *array);

#endif /* TOOLS_COMMANDS_H */
