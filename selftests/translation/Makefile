# SPDX-License-Identifier: GPL-2.0
# Translated code against the running kernel's interpreter.

TEST_GEN_PROGS := translation

include ../common.mk

LOCAL_HDRS += $(wildcard ../cases/*.h)

$(OUTPUT)/translation: loaded.c $(wildcard ../cases/*.[ch] $(REJIT)/tools/bytecode/*.c)
