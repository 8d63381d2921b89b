# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := tool_control.sh tool_compare.sh tool_captures.sh tool_list.sh tool_manual.sh \
	      tool_measure.sh tool_report.sh tool_watch.sh tool_chains.sh tool_concurrent.sh \
	      tool_fallback.sh tool_maps.sh tool_sizes.sh
# The first locks the kernel down until the next boot, and the second needs perf.
TEST_PROGS_EXTENDED := tool_lockdown.sh tool_perf.sh
TEST_GEN_PROGS_EXTENDED := tool_fixture tool_capture
TEST_GEN_FILES := $(patsubst %.bpf.c,tool_%.o,$(wildcard *.bpf.c)) tool_preload.so \
		  tool_miscompile.so tool_manual.txt tool_perf.txt
TEST_FILES = tool_lib.sh

include ../common.mk

$(OUTPUT)/tool_flat_firewall.o: firewall.bpf.c
$(OUTPUT)/tool_live_rules.o: rules.bpf.c
$(patsubst %,$(OUTPUT)/tool_%.o,rules live_rules special large incomplete): maps.h

$(OUTPUT)/tool_%.so: %.c $(REJIT)/include/uapi/linux/rejit.h
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $<

# What these pages tell the reader to type, and the uses of the command on the other pages.
# The guests have no solver, so proofs.sh has the proofs, and tool_perf.sh has the profiles.
usage := $(patsubst %,$(REJIT)/Documentation/%.rst,usage compare inputs debugging)
pages := $(filter-out $(usage),$(wildcard $(REJIT)/Documentation/*.rst))

$(OUTPUT)/tool_manual.txt: $(usage) $(pages)
	sed -n 's/^\s\+[#$$] //p' $(usage) >$@
	sed -n 's/^\(\t\|\s\+[#$$] \)\(rejit [a-z]\)/\2/p' $(pages) >>$@
	sed -i '/^rejit prove/d; /^\(rejit \)\?perf/d' $@

$(OUTPUT)/tool_perf.txt: $(usage)
	sed -n 's/^\s\+# \(\(rejit \)\?perf\)/\1/p' $(usage) >$@
