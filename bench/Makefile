# SPDX-License-Identifier: GPL-2.0
# Called by the top-level Makefile, which sets OUTPUT, INSTALL_PATH and KSRC, and
# for another machine CROSS_COMPILE and SYSROOT.

CC	:= $(CROSS_COMPILE)gcc
CLANG	?= clang-19
TRIPLET	:= $(shell $(CC) -dumpmachine)
PROGS	:= $(KSRC)/tools/testing/selftests/bpf/progs
XDP_DIR	:= $(SYSROOT)/usr/lib/$(TRIPLET)/bpf

FILTERS := $(basename $(notdir $(wildcard filters/*.c)))
PROGRAMS := $(basename $(notdir $(wildcard programs/*.c)))
KERNEL_PROGRAMS := test_xdp test_l4lb test_xdp_noinline test_cls_redirect bpf_flow \
		   test_parse_tcp_hdr_opt

CLASSIC := port hosts syn http services many-hosts many-nets many-ports many-macs \
	   many-hosts6 many-flows
expression_port		:= tcp port 22
expression_hosts	:= host 192.0.2.1 or host 192.0.2.2 or net 203.0.113.0/24 or host 192.0.2.80
expression_syn		:= tcp[tcpflags] & (tcp-syn|tcp-ack) == tcp-syn and not src net 192.0.2.0/24
expression_http		:= tcp port 80 and ip[2:2] - ((ip[0] & 15) << 2) - ((tcp[12] & 240) >> 2) != 0
expression_services	:= arp or icmp or udp portrange 67-68 or udp port 123 or udp port 53

# $(call rules,COUNT,ARGUMENTS OF PRINTF), in which x is a number that differs for each.
rules = $(shell awk 'BEGIN { for (x = 1; n++ < $(1);) { x = x * 16807 % 2147483647; printf $(2) } }')
, := ,
octet = int(x / 256 ^ $(1)) % 256
expression_many-hosts	= $(call rules,99,"host 10.%d.%d.%d or "$(foreach i,0 1 2,$(,) \
			  $(call octet,$(i)))) host 192.0.2.80
expression_many-nets	= $(call rules,59,"net 10.%d.%d.0/%d or "$(,) $(call octet,0)$(,) \
			  $(call octet,1) - $(call octet,1) % 2 ^ (n % 8)$(,) 24 - n % 8) \
			  net 192.0.2.0/24
expression_many-ports	= $(call rules,79,"port %d or "$(,) 1024 + x % 40000) port 443
expression_many-macs	= $(call rules,79,"ether host 2:0:%x:%x:%x:%x or "$(foreach i,0 1 2 3,$(,) \
			  $(call octet,$(i)))) ether host 2:0:0:0:0:1
expression_many-hosts6	= $(call rules,79,"ip6 host 2001:db8:%x:%x::%x or "$(,) x % 65536$(,) \
			  int(x / 65536)$(,) n) ip6 host 2001:db8:0:2::80
expression_many-flows	= $(call rules,79,"(src host 10.%d.%d.%d and dst port %d) or "$(foreach \
			  i,0 1 2,$(,) $(call octet,$(i)))$(,) 1024 + x % 40000) \
			  (src host 198.51.100.7 and dst port 443)

# The C library's headers describe the machine, and need to be told which it is.
INCLUDES := -isystem $(SYSROOT)/usr/include/$(TRIPLET) -idirafter $(SYSROOT)/usr/include
bpf_arm-linux-gnueabihf	:= -D__ARM_PCS_VFP
bpf_s390x-linux-gnu	:= --target=bpfeb -D__s390__ -D__s390x__
BPF_CC := $(CLANG) --target=bpfel $(bpf_$(TRIPLET)) -nostdlibinc $(INCLUDES) -O2 -g

# As in the kernel: no vector or floating-point registers.
native_arm-linux-gnueabihf	:= -mthumb -mno-implicit-float
native_aarch64-linux-gnu	:= -mgeneral-regs-only
NATIVE_CC := $(CLANG) --target=$(TRIPLET) $(native_$(TRIPLET)) -nostdlibinc $(INCLUDES) -O2 \
	     -fno-vectorize -fno-slp-vectorize -fomit-frame-pointer

CFLAGS += -std=gnu11 -O2 -g -Wall -Wmissing-prototypes -Werror -D_GNU_SOURCE
CFLAGS += -I.. -I../include/uapi -I../selftests
CFLAGS += -I$(KSRC)/tools/testing/selftests -iquote $(KSRC)/tools/include

filter_headers := $(wildcard filters/*.h)
products := rejit-bench xdpfilt_alw_all.o $(CLASSIC:=.cbpf) $(KERNEL_PROGRAMS:=.bpf.o) \
	    $(PROGRAMS:=.bpf.o) $(FILTERS:=-v1.bpf.o) $(FILTERS:=-v3.bpf.o) callback.bpf.o

install: clock.sh demo.sh libxdp.sh path.sh $(addprefix $(OUTPUT)/,$(products))
	@install -pD -t $(INSTALL_PATH) $^

$(OUTPUT)/rejit-bench: $(wildcard *.[ch] ../selftests/lib/*.[ch] ../include/uapi/linux/*.h) \
		       $(wildcard ../tools/instance/*.[ch] ../tools/measure/median.[ch]) \
		       programs/deployed.h \
		       $(FILTERS:%=$(OUTPUT)/%.native.o)
	$(CC) $(CFLAGS) -static -s -o $@ $(filter-out %.h,$^) -lbpf -lelf -lz -lm

$(OUTPUT)/%.native.o: filters/%.c $(filter_headers) | $(OUTPUT)
	$(NATIVE_CC) -Wall -Werror -Wno-unaligned-access -fno-strict-aliasing -c -o $@ $<

$(OUTPUT)/%-v1.bpf.o: filters/%.c $(filter_headers) | $(OUTPUT)
	$(BPF_CC) -Wall -Werror -fno-strict-aliasing -mcpu=v1 -c -o $@ $<

$(OUTPUT)/%-v3.bpf.o: filters/%.c $(filter_headers) | $(OUTPUT)
	$(BPF_CC) -Wall -Werror -fno-strict-aliasing -mcpu=v3 -c -o $@ $<

$(OUTPUT)/%.bpf.o: programs/%.c $(filter_headers) $(wildcard programs/*.h) | $(OUTPUT)
	$(BPF_CC) -Wall -Werror -fno-strict-aliasing -mcpu=v3 -c -o $@ $<

$(OUTPUT)/%.bpf.o: $(PROGS)/%.c | $(OUTPUT)
	$(BPF_CC) -w -I$(PROGS)/.. -mcpu=v3 -c -o $@ $<

$(OUTPUT)/callback.bpf.o: ../selftests/tool/callback.bpf.c | $(OUTPUT)
	$(BPF_CC) -Wall -Werror -c -o $@ $<

$(OUTPUT)/bpf_flow.bpf.o: BPF_CC += -include whole-frame.h
$(OUTPUT)/bpf_flow.bpf.o: whole-frame.h

$(OUTPUT)/%.o: $(XDP_DIR)/%.o | $(OUTPUT)
	cp $< $@

$(OUTPUT)/%.cbpf: Makefile | $(OUTPUT)
	tcpdump -y EN10MB -ddd '$(expression_$*)' >$@

$(OUTPUT):
	mkdir -p $@

.PHONY: install
.DELETE_ON_ERROR:
