# SPDX-License-Identifier: GPL-2.0
# Test modules, built against the kernel in KDIR and the symbols of rejit.ko.

TEST_PROGS := module_cases.sh module_refusals.sh test_bpf.sh
TEST_FILES = module_lib.sh

include ../paths.mk

# Outside a kernel tree, the top-level Makefile sets KDIR and SYMBOLS. If KDIR has only
# headers, the source of test_bpf is Debian's of that series, if there is one.
ifdef SYMBOLS
series := $(shell sed -En 's/.*"([0-9]+\.[0-9]+).*/\1/p' $(KDIR)/include/generated/utsrelease.h)
debian_source = $(shell $(REJIT)/scripts/kernel-source $(series) || \
			echo "No lib/test_bpf.c for Linux $(series): that test will be skipped." >&2)
find_test_bpf = $(firstword $(wildcard $(1:=/lib/test_bpf.c)))
TEST_BPF := $(or $(call find_test_bpf,$(KDIR) $(KDIR)/source),$(call find_test_bpf,$(debian_source)))
endif
KDIR ?= $(or $(O),$(KBUILD_OUTPUT),$(KSRC))
TEST_BPF ?= $(KSRC)/lib/test_bpf.c

TEST_GEN_FILES := rejit_cases.ko rejit_refusals.ko $(if $(TEST_BPF),rejit_test_bpf.ko)

include ../common.mk

MODULE_CROSS_COMPILE ?= $(CROSS_COMPILE)

interface := $(addprefix $(REJIT)/,translate/source.h runtime/testing/export.h runtime/import/policy.c \
			include/uapi/linux/rejit.h)
own := Kbuild cases.c kernel_suite.c refusals.c tuning.h $(wildcard $(REJIT)/tools/bytecode/*.c)
shared := $(filter-out %/command.c %/conformance.c,$(wildcard ../cases/* ../model/*))

# Before Linux 6.13 Kbuild writes beside the sources, so it gets a tree of links.
$(TEST_GEN_FILES) &: $(own) $(shared) $(SYMBOLS) $(interface) \
		     $(wildcard $(SYMBOLS:%/module/Module.symvers=%/module.inputs))
	@mkdir -p $(addprefix $(OUTPUT)/tree/,cases model)
	@ln -sf $(abspath $(own)) $(OUTPUT)/tree
	@for file in $(shared:../%=%); do ln -sf $(SELFTESTS)/$$file $(OUTPUT)/tree/$$file; done
	$(MAKE) -C $(KDIR) M=$(OUTPUT)/tree CROSS_COMPILE=$(MODULE_CROSS_COMPILE) \
		REJIT=$(abspath $(REJIT)) PROBED=$(dir $(or $(SYMBOLS),$(KDIR)/kernel/bpf/rejit/)) \
		TEST_BPF=$(abspath $(TEST_BPF)) \
		KBUILD_EXTRA_SYMBOLS=$(SYMBOLS) modules
	for module in $(notdir $(TEST_GEN_FILES)); do \
		$(CROSS_COMPILE)objcopy --strip-debug $(OUTPUT)/tree/$$module $(OUTPUT)/$$module; \
	done
