# SPDX-License-Identifier: GPL-2.0
# The rejit command, and how it and the module's sources are installed. All
# that is built goes under O.

root	:= $(abspath $(CURDIR)/..)
O	?= $(root)/build/host/tools
version	:= $(file < $(root)/VERSION)

ifeq ($(origin CC),default)
CC	:= $(CROSS_COMPILE)gcc
endif
CFLAGS	?= -O2 -g

rejit_flags := -std=gnu11 -Wall -Wmissing-prototypes -fno-strict-aliasing -D_GNU_SOURCE \
	       -D_FILE_OFFSET_BITS=64 -DREJIT_VERSION='"$(version)"' \
	       -I$(root) -I$(root)/include/uapi
libs	:= -lbpf -lelf -lz -lpcap -ljson-c

sources	:= $(wildcard $(addprefix $(root)/,tools/*.c translate/*.c arch/*/*.c runtime/helpers.c))
objects	:= $(sources:$(root)/%.c=$(O)/obj/%.o)

$(O)/rejit: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs) $(LDLIBS)

$(O)/obj/%.o: $(root)/%.c $(root)/VERSION
	@mkdir -p $(@D)
	$(CC) $(rejit_flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(objects:.o=.d)
