/* SPDX-License-Identifier: GPL-2.0 */
/* The FILE.o|EXPRESSION operand. */
#ifndef TOOLS_EXPRESSION_H
#define TOOLS_EXPRESSION_H

#include "tools/capture/capture.h"
#include "tools/commands/commands.h"

/* Ends the command if there is no operand. */
bool operand_is_file(const struct args *args);

/* Join the words as tcpdump does, and compile them. The caller frees both results. */
char *compile_operand(const struct args *args, struct sock_fprog *filter);

#endif /* TOOLS_EXPRESSION_H */
