# SPDX-License-Identifier: GPL-2.0
# KSRC is a Linux source tree, 6.12 or later, of which only tools/ is read. REJIT
# is rejit's own. The defaults for both suit tools/testing/selftests/rejit.

SELFTESTS := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
KSRC ?= $(SELFTESTS)/../../../..
KSELFTEST := $(abspath $(KSRC))/tools/testing/selftests
REJIT ?= $(if $(wildcard $(SELFTESTS)/../translate),$(SELFTESTS)/..,$(KSRC)/kernel/bpf/rejit)

ifeq ($(wildcard $(KSELFTEST)/lib.mk),)
$(error no kselftest harness in $(KSELFTEST): set KSRC to a Linux source tree)
endif
