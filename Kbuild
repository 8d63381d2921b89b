# SPDX-License-Identifier: GPL-2.0

rejit-root := $(dir $(lastword $(MAKEFILE_LIST)))
rejit-sources = $(sort $(wildcard $(addprefix $(rejit-root),$(1:=/*.[cS]))))
rejit-objects = $(patsubst $(rejit-root)%,%.o,$(basename $(rejit-sources)))

ifneq ($(KBUILD_EXTMOD),)
CONFIG_REJIT := m
endif
CONFIG_REJIT_ARENA_KB ?= 4096

ccflags-y := -I$(rejit-root) -DREJIT_ARENA_KB=$(CONFIG_REJIT_ARENA_KB)
ccflags-y += -DREJIT_VERSION='"$(strip $(shell cat $(rejit-root)VERSION))"'

rejit-y := $(call rejit-objects,runtime runtime/* runtime/arch/$(SRCARCH) arch/$(SRCARCH))
rejit-y += $(filter-out %/verify.o,$(call rejit-objects,translate translate/* translate/*/*))

ifneq ($(call rejit-objects,arch/$(SRCARCH)),)
obj-$(CONFIG_REJIT) += rejit.o
endif
