# SPDX-License-Identifier: GPL-2.0
#
# make                 the module for the running kernel, and the rejit command
# make KDIR=... ARCH=... CROSS_COMPILE=...
#                      the module for another kernel
# make install         the command, and the module through DKMS
# make uninstall
# make deb             Debian packages of both
# make selftests-tar [TARGET=arm|armv6|arm64|s390]
#                      the tests and the benchmark, as one archive for a board
#
# These install what they need, with sudo unless run as root, and use QEMU:
#
# make demo [TARGET=arm|arm64|s390]
# make test [SUITES=...]
# make test-full
# make lint [CHECKS=...]
# make bench [TARGET=...] [WORKLOAD=...] [QUICK=1] [DUMP=1|all|PASS]
# make figures         measure again, and update the manual and its chart

MAKEFLAGS += --no-print-directory

include arch/machines.mk

ARCH	?= $(or $(HOST_ARCH),$(shell uname -m))
KDIR	?= /lib/modules/$(shell uname -r)/build
BUILD	:= build/$(if $(CROSS_COMPILE),cross-$(ARCH),host)
out	:= $(abspath $(BUILD))
# For what does not depend on the kernel, so that builds for several kernels can share it.
user	:= $(abspath $(or $(USER_BUILD),$(BUILD)))

# Fetched only if a goal needs it.
KSRC	?= $(shell scripts/kernel-source)

ifeq ($(filter $(ARCHES),$(ARCH)),)
all: tool
	@echo "Built $(BUILD)/tools/rejit. The module is for $(ARCHES), not $(ARCH):"
	@echo "try it under QEMU with 'make demo', or set KDIR, ARCH and CROSS_COMPILE."
else ifneq ($(CROSS_COMPILE),)
all: module
else
all: module tool
endif

# Before Linux 6.13 Kbuild writes beside the sources, so it gets a tree of links.
module_sources := $(wildcard Kbuild VERSION) \
		  $(shell find $(wildcard arch include runtime translate) -type f)
module_inputs := $(abspath $(KDIR)) $(CROSS_COMPILE) $(KCFLAGS) $(REJIT_NEWEST) \
		 $(sort $(module_sources))

module: $(out)/rejit.ko

$(out)/module.inputs: FORCE
	@test -f $(KDIR)/Module.symvers || \
		{ echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	@mkdir -p $(@D)
	@echo $(module_inputs) | cmp -s - $@ || echo $(module_inputs) >$@

$(out)/rejit.ko: $(module_sources) $(out)/module.inputs $(wildcard $(KDIR)/Module.symvers)
	@mkdir -p $(out)/module
	@find $(out)/module -type l -delete
	@cp -rs $(abspath $(wildcard Kbuild VERSION arch include runtime translate)) $(out)/module
	$(MAKE) -C $(KDIR) M=$(out)/module ARCH=$(ARCH) modules
	cp $(out)/module/rejit.ko $@

tool:
	$(MAKE) -C tools O=$(user)/tools

# The tree that runs on a board, and in the guests.
archive := $(out)/rejit-selftests

selftests: benchmark module
	$(MAKE) -C selftests KSRC=$(KSRC) OUTPUT=$(user)/selftests USERCFLAGS=-Werror \
		MODULE_OUTPUT=$(out)/selftests \
		KDIR=$(KDIR) ARCH=$(ARCH) SYMBOLS=$(out)/module/Module.symvers \
		USERLDFLAGS=-static INSTALL_PATH=$(archive) standalone

ifeq ($(TARGET),)
selftests-tar: selftests
	tar -czf $(archive).tar.gz --exclude=conformance/* -C $(out) $(notdir $(archive))
	@echo "Made $(archive).tar.gz"
else
selftests-tar:
	@selftests/vm/make $(TARGET) TARGET= $@
endif

benchmark:
	$(MAKE) -C bench KSRC=$(KSRC) OUTPUT=$(user)/bench INSTALL_PATH=$(archive)/bench

install:
	$(MAKE) -C tools O=$(user)/tools install $(if $(DESTDIR),,dkms-install)

uninstall deb:
	$(MAKE) -C tools O=$(user)/tools $@

demo:
	@bench/run $(or $(TARGET),arm) --demo

test test-full:
	@scripts/run-suites $(if $(filter test-full,$@),--full) $(SUITES)

ifeq ($(DUMP),)
bench_one = bench/run $(1) $(if $(QUICK),--quick)
else ifeq ($(DUMP),1)
bench_one = bench/profile $(1) --listing
else
bench_one = bench/run $(1) --dump$(filter-out =all,=$(DUMP))
endif

bench:
	@set -ef; for target in $(or $(TARGET),arm a32 arm64 s390-jit); do \
		$(call bench_one,$$target) $(WORKLOAD); \
		echo; \
		[ $$target$(WORKLOAD)$(DUMP) != arm64 ] || { bench/run arm64 --libxdp; echo; }; \
	done

figures:
	@bench/figures

lint:
	@scripts/lint $(CHECKS)

variables:
	@printf '%s\n' BUILD=$(out) USER_BUILD=$(user) ARCH=$(ARCH) KDIR=$(KDIR) \
		CROSS_COMPILE=$(CROSS_COMPILE) SYSROOT=$(SYSROOT) KSRC=$(KSRC)

help:
	@sed -n '3,/^$$/s/^# \?//p' Makefile

clean:
	rm -rf build

.PHONY: all module tool selftests selftests-tar benchmark install uninstall deb
.PHONY: demo test test-full bench figures lint variables help clean FORCE
