/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "tools/base/base.h"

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

enum exit_status cmd_accelerate(const struct args *args);
enum exit_status cmd_revert(const struct args *args);
enum exit_status cmd_watch(const struct args *args);
enum exit_status cmd_list(const struct args *args);
enum exit_status cmd_status(const struct args *args);
enum exit_status cmd_dump(const struct args *args);
enum exit_status cmd_translate(const struct args *args);
enum exit_status cmd_classes(const struct args *args);
enum exit_status cmd_compare(const struct args *args);

#endif /* TOOLS_COMMANDS_H */
