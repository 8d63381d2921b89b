# SPDX-License-Identifier: GPL-2.0
# Tests of the compiler alone, which run on the build machine. The scripts drive this.

TOP := $(abspath ../..)
OUTPUT ?= $(TOP)/build/compiler
include $(TOP)/arch/machines.mk
COMPILER := translate/*.c translate/*/*.c translate/*/*/*.c tools/bytecode/*.c
PROVER := tools/prove/*.c tools/prove/*/*.c

CFLAGS := -std=gnu11 -O1 -g1 -Wall -Wmissing-prototypes -fno-strict-aliasing -D_GNU_SOURCE \
	  -MMD -MP -I$(TOP) -I$(TOP)/selftests -iquote $(CURDIR)

# A flavour is an architecture, whose programs run under qemu-user; or "plain" or "checked", whose
# programs only compile. Those lie below 4 GiB, so that their addresses suit every target.
CC_plain := $(CC) -fno-pie
CC_checked := clang-19 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-pie

# $(call objects,flavour,patterns relative to the top)
objects = $(patsubst $(TOP)/%,$(OUTPUT)/$(1)/%.o,$(wildcard $(addprefix $(TOP)/,$(2))))
here = $(call objects,$(1),$(addprefix selftests/compiler/,$(2)))
wrap = $(1:%=-Wl,--wrap=%)

# $(call flavour,name,architectures)
define flavour
$(OUTPUT)/$(1)/%.o: $(TOP)/%
	@mkdir -p $$(@D)
	$$(or $$(CC_$(1)),$$(CROSS_CC)) $$(CFLAGS) -c -o $$@ $$<

$(call here,$(1),targets.c): CFLAGS += $(2:%=-include arch/%/selftests/targets.h) \
				       -DTEST_TARGETS='$(2:%=TESTED_%)'

common_$(1) := $(call objects,$(1),$(COMPILER) $(2:%=arch/%/*.c) selftests/cases/*.c) \
	       $(call here,$(1),targets.c)
model_$(1) := $(call objects,$(1),selftests/model/*.c)
endef

define emulated
runner_$(1) := $(common_$(1)) $(model_$(1)) $(call here,$(1),runner.c native.c) \
	       $(call objects,$(1),arch/$(1)/selftests/call.S)

$(call here,$(1),native.c): CFLAGS += -DNATIVE_CPU='"arch/$(1)/selftests/cpu.h"'

$(OUTPUT)/$(1)/differential: LDFLAGS += $(call wrap,rejit_pass_check rejit_encode)
$(OUTPUT)/$(1)/differential: $$(runner_$(1))
$(OUTPUT)/$(1)/checker: LDFLAGS += $(call wrap,rejit_pass_check rejit_check_image)
$(OUTPUT)/$(1)/checker: $$(runner_$(1))
$(OUTPUT)/$(1)/forms: $(common_$(1))
$(call here,$(1),semantics.c): CFLAGS += -DNATIVE_REGISTERS='"arch/$(1)/selftests/registers.h"'
$(OUTPUT)/$(1)/semantics: $(common_$(1)) $(call objects,$(1),$(PROVER))
$(OUTPUT)/$(1)/proofs: LDFLAGS += $(call wrap,rejit_translate)
$(OUTPUT)/$(1)/proofs: $$(runner_$(1)) $(call objects,$(1),$(PROVER))

$(addprefix $(OUTPUT)/$(1)/,differential checker forms semantics proofs): \
		$(OUTPUT)/$(1)/%: $(OUTPUT)/$(1)/selftests/compiler/%.c.o
	$$(CROSS_CC) -static $$(LDFLAGS) -o $$@ $$^
endef

define compile_only
$(OUTPUT)/$(1)/fuzz: LDFLAGS += -fsanitize=fuzzer
$(OUTPUT)/$(1)/growth: LDFLAGS += $(call wrap,rejit_end_slice rejit_encode)
$(addprefix $(OUTPUT)/$(1)/,fuzz growth limits codegen prototypes): \
		$(OUTPUT)/$(1)/%: $(OUTPUT)/$(1)/selftests/compiler/%.c.o \
		$(common_$(1)) $(filter-out %/check.c.o,$(model_$(1))) $(call here,$(1),compile_only.c)
	$(CC_$(1)) -no-pie $(call wrap,rejit_alloc rejit_release calloc) $$(LDFLAGS) -o $$@ $$^
endef

$(foreach f,$(ARCHES),$(eval $(call flavour,$(f),$(f)))$(eval $(call emulated,$(f))))
$(foreach f,plain checked,$(eval $(call flavour,$(f),$(ARCHES)))$(eval $(call compile_only,$(f))))

# The rest is Thumb code, so that translated code calls both instruction sets.
$(OUTPUT)/arm/selftests/model/world.c.o: CFLAGS += -marm

-include $(shell find $(OUTPUT) -name '*.d' 2>/dev/null)
