# SPDX-License-Identifier: GPL-2.0

rejit-root := $(dir $(lastword $(MAKEFILE_LIST)))
rejit-objects = $(sort $(patsubst $(rejit-root)%.c,%.o,$(wildcard $(rejit-root)$(1)/*.c)))

ifneq ($(KBUILD_EXTMOD),)
CONFIG_REJIT := m
endif
CONFIG_REJIT_ARENA_KB ?= 4096

ccflags-y := -I$(rejit-root) -DREJIT_ARENA_KB=$(CONFIG_REJIT_ARENA_KB)
CFLAGS_runtime/main.o := -DREJIT_VERSION='"$(strip $(shell cat $(rejit-root)VERSION))"'

rejit-y := $(call rejit-objects,runtime) $(addprefix runtime/arch/$(SRCARCH),.o _jit.o _frame.o)
rejit-y += $(call rejit-objects,translate) $(call rejit-objects,arch/$(SRCARCH))

ifneq ($(call rejit-objects,arch/$(SRCARCH)),)
obj-$(CONFIG_REJIT) += rejit.o
endif
