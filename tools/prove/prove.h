/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Translation validation: does this machine code do what this bytecode does?
 *
 * terms/ has the expressions that both are turned into, and solve/ decides whether two can
 * differ. symex/ executes an instruction of either, and lockstep/ runs the two side by side.
 * Of the compiler, only the tables and the description of the program are trusted.
 * Documentation/proofs.rst has the method.
 */
#ifndef TOOLS_PROVE_H
#define TOOLS_PROVE_H

#include "tools/prove/claim/claim.h"

extern const char *const assumption_texts[NR_ASSUMPTIONS];

/*
 * Compile as rejit_translate() does, and set *@origins to the hints for &struct claim. The caller
 * frees those too.
 */
int translate_with_hints(const struct rejit_source *source, const struct rejit_options *options,
			 struct rejit_image *image, struct rejit_refusal *refusal, u32 **origins);
/* The hints of @ours, moved to fit @image; or NULL if the two codes have too little in common. */
u32 *carry_hints(const struct claim *ours, const struct rejit_image *image);

bool has_contract(enum rejit_intrinsic intrinsic);

/* Only one proof is under way at a time. */
struct proof prove(const struct claim *claim, struct limit limit);

#endif /* TOOLS_PROVE_H */
