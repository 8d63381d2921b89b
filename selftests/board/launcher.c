// SPDX-License-Identifier: GPL-2.0
/*
 * bin/rejit in the archive. It starts the command with the archive's own dynamic loader and
 * libraries, so the board's do not matter. The command is not static, since libpcap cannot be
 * linked so; and this is not a script, since tests preload libraries into it.
 */
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NR_OWN_WORDS	3

int main(int argc, char **argv)
{
	char **words = calloc(NR_OWN_WORDS + argc + 1, sizeof(*words));
	char *self = realpath("/proc/self/exe", NULL), *bin = self ? dirname(self) : NULL;

	if (!words || !bin || asprintf(&words[2], "%s/../lib", bin) < 0 ||
	    asprintf(&words[0], "%s/loader/rejit", words[2]) < 0 ||
	    asprintf(&words[NR_OWN_WORDS], "%s/rejit", words[2]) < 0)
		err(1, "finding the command");
	words[1] = "--library-path";
	memcpy(words + NR_OWN_WORDS + 1, argv + 1, (argc - 1) * sizeof(*words));
	execv(words[0], words);
	err(1, "%s", words[0]);
}
