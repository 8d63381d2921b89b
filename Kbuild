# SPDX-License-Identifier: GPL-2.0

rejit-root := $(dir $(lastword $(MAKEFILE_LIST)))
rejit-sources = $(sort $(wildcard $(addprefix $(rejit-root),$(1:=/*.[cS]))))
rejit-objects = $(patsubst $(rejit-root)%,%.o,$(basename $(rejit-sources)))

ifneq ($(KBUILD_EXTMOD),)
CONFIG_REJIT := m
CONFIG_REJIT_FALLBACK_JIT ?= y
override CONFIG_REJIT_FALLBACK_JIT := $(if $(CONFIG_ARM),$(CONFIG_REJIT_FALLBACK_JIT))
endif
CONFIG_REJIT_ARENA_KB ?= 256

# No probe finds a new meaning of an old instruction; see Documentation/kernels.rst.
REJIT_NEWEST := 7.3
rejit-series := $(VERSION).$(PATCHLEVEL)
rejit-order := $(shell printf '%s\n' 5.10 $(REJIT_NEWEST) $(rejit-series) | sort -V)
rejit-reviewed := $(if $(filter $(rejit-series),$(word 2,$(rejit-order))),1,0)
rejit-refusal := this module knows Linux 5.10 to $(REJIT_NEWEST), but not $(rejit-series)

ccflags-y := -std=gnu11 -Wno-declaration-after-statement -I$(rejit-root) -I$(obj)
ccflags-y += -DREJIT_ARENA_KB=$(CONFIG_REJIT_ARENA_KB)
ccflags-y += -DREJIT_VERSION='"$(strip $(shell cat $(rejit-root)VERSION))"'
asflags-y := -I$(rejit-root)
ccflags-$(CONFIG_REJIT_FALLBACK_JIT) += -DCONFIG_REJIT_FALLBACK_JIT
ccflags-$(CONFIG_REJIT_TEST_HOOKS) += -DCONFIG_REJIT_TEST_HOOKS

rejit-y := $(call rejit-objects,runtime $(addprefix runtime/,base kernel maps install import))
rejit-y += $(call rejit-objects,runtime/arch/$(SRCARCH) arch/$(SRCARCH))
rejit-y += $(filter-out %/verify.o,$(call rejit-objects,translate translate/* translate/*/*))
rejit-$(CONFIG_REJIT_FALLBACK_JIT) += $(call rejit-objects,runtime/fallback)
rejit-$(CONFIG_REJIT_TEST_HOOKS) += $(call rejit-objects,runtime/testing)

ifneq ($(call rejit-objects,arch/$(SRCARCH)),)
obj-$(CONFIG_REJIT) += rejit.o
endif

define filechk_probed
	$(CC) $(c_flags) -w -fsyntax-only $(call cc-option,-ferror-limit=0) -x c $< 2>&1 | \
		awk -f $(<:.in=.awk) - $<; \
	if [ $(rejit-reviewed) = 0 ]; then \
		echo "warning: $(rejit-refusal): it will refuse every program" >&2; \
		echo '#define REJIT_UNREVIEWED "$(rejit-refusal)"'; \
	fi
endef

$(obj)/probed.h: $(rejit-root)runtime/kernel/probes.in FORCE
	$(call filechk,probed)

$(addprefix $(obj)/,$(filter runtime/%,$(rejit-y))): $(obj)/probed.h
clean-files := probed.h
