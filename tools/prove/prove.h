/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Translation validation: does this machine code do what this bytecode does?
 *
 * terms/ has the expressions that both are turned into, symex/ executes each of them, and
 * solve/ decides whether two expressions can differ. Of the compiler, only the tables and
 * the description of the program are used. Documentation/proofs.rst has the method.
 */
#ifndef TOOLS_PROVE_H
#define TOOLS_PROVE_H

#include "tools/prove/claim/claim.h"

extern const char *const assumption_texts[NR_ASSUMPTIONS];

/* Only one proof is under way at a time. */
struct proof prove(const struct claim *claim, struct limit limit);

#endif /* TOOLS_PROVE_H */
