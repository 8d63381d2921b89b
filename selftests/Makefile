# SPDX-License-Identifier: GPL-2.0
# One kselftest collection. Every directory with a Makefile that includes
# ../common.mk is a part of it, and all the parts install side by side.

include paths.mk

PARTS ?= $(patsubst %/Makefile,%,$(shell grep -ls '^include ../common.mk' */Makefile))
OUTPUT ?= $(CURDIR)
COLLECTION ?= rejit

# The test modules may go elsewhere, since they alone depend on the kernel.
MODULE_OUTPUT ?= $(OUTPUT)

define in_each_part
	@set -e; for part in $(PARTS); do \
		output=$(abspath $(OUTPUT))/$$part; \
		[ $$part != module ] || output=$(abspath $(MODULE_OUTPUT))/$$part; \
		mkdir -p $$output; \
		$(MAKE) --no-print-directory -C $$part OUTPUT=$$output $(1); \
	done
endef

all run_tests clean:
	+$(call in_each_part,$@)

emit_tests:
	+$(call in_each_part,-s COLLECTION=$(COLLECTION) $@)

install:
	+$(call in_each_part,INSTALL_PATH=$(abspath $(INSTALL_PATH)) $@)
	install -D -m 644 -t $(INSTALL_PATH) config settings lib/tap.sh

# The collection with the kernel's runner round it, as its own "make install" lays them out.
standalone:
	$(MAKE) install INSTALL_PATH=$(INSTALL_PATH)/$(COLLECTION)
	install -D -t $(INSTALL_PATH)/kselftest \
		$(addprefix $(KSELFTEST)/kselftest/,runner.sh prefix.pl ktap_helpers.sh)
	install $(KSELFTEST)/run_kselftest.sh $(INSTALL_PATH)/
	$(MAKE) -s --no-print-directory emit_tests > $(INSTALL_PATH)/kselftest-list.txt

.PHONY: all run_tests clean emit_tests install standalone
