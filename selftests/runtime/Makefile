# SPDX-License-Identifier: GPL-2.0
# The module's dealings with the kernel. The scripts use ../tool/tool_lib.sh.

TEST_GEN_PROGS_EXTENDED := runtime_soak runtime_extensions_soak runtime_unload fallback_soak
TEST_GEN_PROGS := $(filter-out $(TEST_GEN_PROGS_EXTENDED),$(basename $(wildcard runtime_*.c)))
TEST_GEN_PROGS += $(basename $(wildcard silicon_*.c))
TEST_GEN_PROGS += fallback_results fallback_policy
TEST_PROGS := runtime_tools.sh runtime_libxdp.sh
TEST_FILES := network_lib.sh
TEST_GEN_FILES := $(patsubst %.bpf.c,runtime_%.o,$(wildcard *.bpf.c))

include ../common.mk

CFLAGS += -D_GNU_SOURCE= -pthread
# The harness's macros cause these warnings, and would keep the optimiser long.
CFLAGS += -Wno-missing-prototypes -Wno-pointer-to-int-cast -O0 -g0

EXTRA_CLEAN += $(OUTPUT)/support.o

$(OUTPUT)/runtime_faulting.o: BPF_FLAGS := -mcpu=v4
$(patsubst %,$(OUTPUT)/runtime_%.o,call_shapes chains timers): BPF_FLAGS := -mcpu=v3
$(patsubst %,$(OUTPUT)/runtime_%.o,call_shapes chains): call_shapes.h fallback.h

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(OUTPUT)/support.o
$(OUTPUT)/support.o: support.c $(LOCAL_HDRS)
	$(COMPILE.c) -o $@ $<
