# SPDX-License-Identifier: GPL-2.0
#
# make                 the module for the running kernel, and the rejit command
# make KDIR=... CROSS_COMPILE=... [SMALL=1]
#                      both for another machine; SMALL=1 suits a router
# make module, make tool
#                      just one of them
# make install [DESTDIR=...]
#                      the command, and the module: through DKMS, or as built for KDIR
# make uninstall
# make deb             Debian packages of both
# make check           the tests that need only what the command does; it installs nothing
#
# These need Debian 12 or 13, and install their packages, with sudo unless run as root:
#
# make selftests-tar KDIR=... ARCH=... CROSS_COMPILE=...
# make selftests-tar TARGET=arm|armv6|arm64|s390
#                      the module, the command and the tests, as one archive for a board
# make demo [TARGET=arm|arm64|s390]
# make test [SUITES=...]
#                      the quick suites, on each architecture; or those named
# make test-full       every suite, in all of its guests
# make lint [CHECKS=...]
# make bench [TARGET=...] [WORKLOAD=...] [QUICK=1] [DUMP=1|all|PASS]
# make figures         measure again, and update the manual and its chart

MAKEFLAGS += --no-print-directory

include arch/machines.mk
include tools/options.mk

# A compiler for another machine implies its binutils, and either implies ARCH.
ifneq ($(CROSS_COMPILE)$(filter-out default,$(origin CC)),)
compiler := $(if $(filter default,$(origin CC)),$(CROSS_COMPILE)gcc,$(CC))
triplet	:= $(shell $(compiler) -dumpmachine 2>/dev/null)
cc_arch	:= $(call arch_of,$(firstword $(subst -, ,$(triplet))))
ifneq ($(filter-out $(HOST_ARCH),$(cc_arch)),)
export CROSS_COMPILE ?= $(or $(patsubst %gcc,%,$(filter %-gcc,$(CC))),$(triplet)-)
endif
endif

ARCH	?= $(or $(cc_arch),$(HOST_ARCH),$(shell uname -m))
# DKMS and systemd are for this machine. For another they have to be asked for.
foreign	:= $(CROSS_COMPILE)$(KDIR)
DKMS	?= $(if $(foreign),0,1)
SYSTEMD	?= $(if $(foreign),0,1)
KDIR	?= /lib/modules/$(shell uname -r)/build
BUILD	:= build/$(if $(CROSS_COMPILE),cross-$(ARCH),host)
out	:= $(abspath $(BUILD))
# For what does not depend on the kernel, so that builds for several kernels can share it.
user	:= $(abspath $(or $(USER_BUILD),$(BUILD)))

# Fetched only if a goal needs it.
KSRC	?= $(shell scripts/kernel-source)

has_module := $(filter $(ARCHES),$(ARCH))

ifeq ($(has_module),)
all: tool
	@echo "Built $(BUILD)/tools/rejit. The module is for $(ARCHES), not $(ARCH):"
	@echo "try it under QEMU with 'make demo', or set KDIR, ARCH and CROSS_COMPILE."
else
all: module tool
endif

kernel_config := $(KDIR)/include/config/auto.conf

# $(call require,COMMAND,MESSAGE)
require = @$(1) || { echo $(call quote,$(2)) >&2; exit 1; }

check-compiler:
	$(call require,test -n '$(triplet)' -o -z '$(compiler)', \
		The compiler $(compiler) does not run: install it or correct its name.)

check-kernel: check-compiler
	$(call require,test -n '$(has_module)', \
		The module is for $(ARCHES) and not for $(ARCH): set KDIR and CROSS_COMPILE.)
	$(call require,test -f $(KDIR)/Module.symvers, \
		No kernel headers in $(KDIR): install them or set KDIR to a built kernel tree.)
	$(call require,grep -qx CONFIG_$$(echo $(ARCH) | tr a-z A-Z)=y $(kernel_config), \
		The kernel in $(KDIR) is not for $(ARCH): correct KDIR or ARCH.)

# Before Linux 6.13 Kbuild writes beside the sources, so it gets a tree of links.
module_sources := $(wildcard Kbuild VERSION) \
		  $(shell find $(wildcard arch include runtime translate) -type f)
# Kbuild heeds CC and LD only from the command line.
module_options := ARCH CROSS_COMPILE LLVM KCFLAGS KCPPFLAGS KAFLAGS REJIT_NEWEST \
		  CONFIG_REJIT_ARENA_KB CONFIG_REJIT_FALLBACK_JIT CONFIG_REJIT_TEST_HOOKS \
		  $(foreach tool,CC LD,$(if $(filter command,$(origin $(tool))),$(tool)))
kbuild	= $(MAKE) -C $(KDIR) M=$(out)/module ARCH=$(ARCH)

module: $(out)/rejit.ko

$(out)/module.inputs: check-kernel
	$(call remember,$(realpath $(KDIR)) $(foreach name,$(module_options),$(name)=$($(name))) \
			$(sort $(module_sources)))

$(out)/rejit.ko: $(module_sources) $(out)/module.inputs \
		 $(wildcard $(KDIR)/Module.symvers $(kernel_config))
	@mkdir -p $(out)/module
	@find $(out)/module -type l -delete
	@cp -rs $(abspath $(wildcard Kbuild VERSION arch include runtime translate)) $(out)/module
	+$(kbuild) modules
	cp $(out)/module/rejit.ko $@

# The programs of an archive may have a toolchain of their own, which has their libraries.
user_cross := $(or $(USER_CROSS_COMPILE),$(CROSS_COMPILE))
tools	= $(MAKE) -C tools O=$(user)/tools CROSS_COMPILE=$(user_cross) \
	  DKMS=$(DKMS) SYSTEMD=$(SYSTEMD)

tool: check-compiler
	+$(tools)

# The tree that runs in the guests. A board's archive adds the module and the command.
archive := $(out)/rejit-selftests

# PARTS, if it is set, chooses from the directories of selftests/ and "bench".
selftests: module $(if $(filter bench,$(or $(PARTS),bench)),benchmark)
	$(MAKE) -C selftests KSRC=$(KSRC) OUTPUT=$(user)/selftests USERCFLAGS=-Werror \
		$(if $(PARTS),PARTS='$(filter-out bench,$(PARTS))') \
		CROSS_COMPILE=$(user_cross) MODULE_CROSS_COMPILE=$(CROSS_COMPILE) \
		REJIT=$(CURDIR) MODULE_OUTPUT=$(out)/selftests \
		KDIR=$(abspath $(KDIR)) ARCH=$(ARCH) SYMBOLS=$(out)/module/Module.symvers \
		USERLDFLAGS=-static INSTALL_PATH=$(archive) standalone

selftests-tar: $(if $(TARGET),,check-kernel)
	@selftests/board/make-archive $(or $(TARGET),$(abspath $(KDIR)) $(out) '$(CROSS_COMPILE)')

benchmark:
	$(MAKE) -C bench KSRC=$(KSRC) OUTPUT=$(user)/bench INSTALL_PATH=$(archive)/bench \
		CROSS_COMPILE=$(user_cross)

check-destination:
	$(call require,test -z '$(CROSS_COMPILE)' -o -n "$(DESTDIR)", \
		This build is for another machine: set DESTDIR to where it is to be staged.)

INSTALL_MOD_STRIP ?= 1
stages_module := $(if $(filter 1,$(DKMS)),$(foreign),1)

install: check-destination check-compiler $(if $(has_module),$(if $(stages_module),install-module))
	+$(tools) install $(if $(DESTDIR),,$(if $(filter 1,$(DKMS)),dkms-install))

install-module: check-destination module
	+$(kbuild) INSTALL_MOD_PATH="$(abspath $(DESTDIR))" INSTALL_MOD_DIR=updates \
		INSTALL_MOD_STRIP=$(INSTALL_MOD_STRIP) modules_install

uninstall: check-destination
	+$(tools) $@
	rm -f "$(DESTDIR)"/lib/modules/*/updates/rejit.ko*

deb:
	+$(tools) $@

demo:
	@bench/run $(or $(TARGET),arm) --demo

check:
	@scripts/run-suites --levels=check

test:
	$(if $(SUITES)$(LEVELS),,@echo "On 2 cores this takes about 7 minutes at first, and 2 after that.")
	@scripts/run-suites $(LEVELS:%=--levels=%) $(SUITES)

test-full:
	@scripts/run-suites --levels=check,test,ci,full $(SUITES)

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
		[ -n "$(WORKLOAD)$(DUMP)" ] || { bench/run $$target --path; echo; }; \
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
.PHONY: check-compiler check-kernel check-destination install-module
.PHONY: demo check test test-full bench figures lint variables help clean
