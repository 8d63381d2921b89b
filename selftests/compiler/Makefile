# SPDX-License-Identifier: GPL-2.0
# Tests of the compiler alone, which run on the build machine. ./run drives this.

include ../paths.mk

TOP := $(abspath $(REJIT))
OUTPUT ?= $(TOP)/build/compiler
ARCHES := $(patsubst $(TOP)/arch/%/,%,$(sort $(dir $(wildcard $(TOP)/arch/*/*.c))))

CFLAGS := -std=gnu11 -O1 -g1 -Wall -Wmissing-prototypes -fno-strict-aliasing -D_GNU_SOURCE \
	  -MMD -MP -I$(TOP) -I$(SELFTESTS) -I$(KSELFTEST) -iquote $(abspath $(KSRC))/tools/include

CC_arm := arm-linux-gnueabihf-gcc
CC_arm64 := aarch64-linux-gnu-gcc -ffixed-x18
CC_s390 := s390x-linux-gnu-gcc
CC_host := gcc

# $(call objects,flavour,patterns relative to the top)
objects = $(patsubst $(TOP)/%,$(OUTPUT)/$(1)/%.o,$(wildcard $(addprefix $(TOP)/,$(2))))
compiler = translate/*.c $(1:%=arch/%/*.c) selftests/compiler/targets.c
MODEL := selftests/cases/*.c selftests/model/*.c

# $(call flavour,name,architectures)
define flavour
$(OUTPUT)/$(1)/%.o: $(TOP)/%
	@mkdir -p $$(@D)
	$$(CC_$(1)) $$(CFLAGS) $(2:%=-DWITH_%) -c -o $$@ $$<
endef

define emulated
$(call flavour,$(1),$(1))

$(OUTPUT)/$(1)/differential: $(call objects,$(1),$(call compiler,$(1)) $(MODEL) \
		$(addprefix selftests/compiler/,differential.c native.c call.S))
	$$(CC_$(1)) -static -o $$@ $$^
endef

$(foreach arch,arm arm64 s390,$(eval $(call emulated,$(arch))))

-include $(shell find $(OUTPUT) -name '*.d' 2>/dev/null)
