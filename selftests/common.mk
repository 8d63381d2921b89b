# SPDX-License-Identifier: GPL-2.0
# A part of the collection sets lib.mk's TEST_* variables and then includes this
# file. Its programs are linked with lib/ and libbpf.

include $(dir $(lastword $(MAKEFILE_LIST)))paths.mk

CFLAGS += -std=gnu11 -O2 -g -Wall -Wmissing-prototypes
CFLAGS += -I$(REJIT) -I$(REJIT)/include/uapi -I$(SELFTESTS) -I$(KSELFTEST)
# For "linux/filter.h", without shadowing the system's <linux/...>.
CFLAGS += -iquote $(abspath $(KSRC))/tools/include
LDLIBS += -lbpf -lelf -lz
LOCAL_HDRS += $(wildcard *.h $(SELFTESTS)/lib/*.h $(REJIT)/include/uapi/linux/*.h)
LOCAL_HDRS += $(wildcard $(REJIT)/tools/instance/*.h)

include $(KSELFTEST)/lib.mk

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): $(wildcard $(SELFTESTS)/lib/*.c $(REJIT)/tools/instance/*.c)

# NAME.bpf.c becomes PART_NAME.o, in the byte order of the machine under test.
BPF_CLANG ?= clang-19
bpf_target = $(if $(shell $(CC) -dM -E - </dev/null | grep 'BYTE_ORDER__.*BIG'),bpfeb,bpfel)

$(OUTPUT)/$(notdir $(CURDIR))_%.o: %.bpf.c
	$(BPF_CLANG) --target=$(bpf_target) -O2 -g -Wall -Werror $(BPF_FLAGS) \
		-idirafter /usr/include/$(shell gcc -print-multiarch) -c -o $@ $<
