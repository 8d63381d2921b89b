# SPDX-License-Identifier: GPL-2.0
# Translated code against an interpreter, in the running kernel.

TEST_GEN_PROGS := translation

include ../common.mk

LOCAL_HDRS += $(wildcard ../cases/*.h ../model/*.h)
model := $(filter-out %/check.c,$(wildcard ../model/*.c))

$(OUTPUT)/translation: LDFLAGS += -Wl,--wrap=mock_sum
$(OUTPUT)/translation: loaded.c reference.c $(model) \
		       $(wildcard ../cases/*.[ch] $(REJIT)/tools/bytecode/*.c)
