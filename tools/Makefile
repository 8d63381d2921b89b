# SPDX-License-Identifier: GPL-2.0
# The rejit command, and how it and the module's sources are installed. All
# that is built goes under O.

root	:= $(abspath $(CURDIR)/..)
O	?= $(root)/build/host/tools
version	:= $(file < $(root)/VERSION)

include $(root)/arch/machines.mk
include options.mk

ifeq ($(origin CC),default)
CC	:= $(CROSS_COMPILE)gcc
endif

# The small build only drives the module: it has no compiler, and reads no file.
ifeq ($(SMALL),1)
CFLAGS	?= -Os -g
packages := json-c
small_flags := -DREJIT_SMALL=1 -include tools/small/small.h
sources	:= main.c base/output.c kernel/*.c measure/*.c report/*.c small/*.c \
	   $(patsubst %,commands/%.c,accelerate exclusion list measure report selection status \
				     tuning watch)
sources	:= $(sort $(wildcard $(sources:%=$(root)/tools/%)))
else
CFLAGS	?= -O2 -g
packages := libarchive libbpf libelf zlib libpcap json-c
small_flags := -DREJIT_SMALL=0
sources	:= $(sort $(shell find $(addprefix $(root)/,tools translate arch) -name '*.c'))
sources	:= $(filter-out $(root)/tools/small/%,$(sources))
endif
objects	:= $(sources:$(root)/%.c=$(O)/obj/%.o)

rejit_flags := -std=gnu11 -Wall -Wmissing-prototypes -fno-strict-aliasing -D_GNU_SOURCE \
	       -D_FILE_OFFSET_BITS=64 -DREJIT_VERSION='"$(version)"' \
	       -I$(root) -I$(root)/include/uapi $(small_flags)

ifeq ($(PKG_CONFIG),)
libs	:= $(addprefix -l,$(subst lib,,$(packages)))
else
# Even the small build takes its types from libbpf's headers.
rejit_flags += $(shell $(PKG_CONFIG) --cflags libbpf $(packages))
libs	:= $(shell $(PKG_CONFIG) --libs $(packages))
endif

# Debian's shared libarchive needs libxml2 and ICU, which guests and boards need not carry.
ifneq ($(SYSROOT),)
libs	:= $(patsubst -larchive,$(patsubst %,-l:lib%.a,archive bz2 lz4 lzma zstd),$(libs))
endif

compile	:= $(CC) $(rejit_flags) $(CPPFLAGS) $(CFLAGS)
link	:= $(CC) $(CFLAGS) $(LDFLAGS) -o $(O)/rejit $(objects) $(libs) $(LDLIBS)

$(O)/rejit: $(objects) $(O)/link.options
	$(link)

$(O)/obj/%.o: $(root)/%.c $(O)/compile.options
	@mkdir -p $(@D)
	$(compile) $(file_flags) -MMD -MP -c -o $@ $<

$(O)/compile.options $(O)/link.options: $(O)/%.options: FORCE
	$(call remember,$($*))

$(O)/obj/tools/commands/targets.o: file_flags = $(foreach a,$(ARCHES),-include arch/$a/$a.h) \
	-DOFFLINE_TARGETS='$(ARCHES:%=OFFLINE_%)' \
	-DOWN_TARGETS=$(addprefix OFFLINE_,$(call arch_of,$(shell $(CC) -dumpmachine | cut -d- -f1)))

-include $(objects:.o=.d)

prefix		?= /usr/local
bindir		?= $(prefix)/bin
mandir		?= $(prefix)/share/man
completiondir	?= $(prefix)/share/bash-completion/completions
unitdir		?= $(prefix)/lib/systemd/system
# DKMS looks nowhere else.
dkmsdir		:= /usr/src/rejit-$(version)
kernel_hooks	:= $(addprefix /etc/kernel/,postinst.d/rejit header_postinst.d/rejit preinst.d/rejit \
		   install.d/40-rejit.install)

installed := $(bindir)/rejit $(mandir)/man8/rejit.8 $(completiondir)/rejit \
	     $(unitdir)/rejit-watch.service $(kernel_hooks)
module_tree := COPYING Kbuild Kconfig VERSION arch include runtime translate

machines := $(subst $() ,|,$(subst %,.*,$(foreach a,$(ARCHES),$(call uname_of,$a))))
debian_arches := $(foreach a,$(ARCHES),$(wordlist 2,9,$(machine_$a)))

# $(call fill_in,TEMPLATE,DESTINATION)
fill_in = sed 's|@VERSION@|$(version)|g; s|@BINDIR@|$(bindir)|g; s/@MACHINES@/$(machines)/' \
	  packaging/$(1) | install -D -m 644 /dev/stdin "$(DESTDIR)$(2)"

# $(call copy_tree,PATHS,DESTINATION), without what a build in place has left there.
copy_tree = install -d "$(2)" && tar -C $(root) -c --exclude='*.o' --exclude='.*' \
	    --exclude=selftests $(1) | tar -C "$(2)" -x --no-same-owner

DKMS	?= 1
SYSTEMD	?= 1

# A staged tree gets the module's sources too. Otherwise they come with dkms-install.
install: install-tools $(if $(DESTDIR),$(if $(filter 1,$(DKMS)),install-sources))

install-tools: $(O)/rejit
	install -D $< "$(DESTDIR)$(bindir)/rejit"
ifneq ($(SMALL),1)
	$(call fill_in,rejit.8,$(mandir)/man8/rejit.8)
	$(call fill_in,rejit.bash,$(completiondir)/rejit)
endif
ifeq ($(SYSTEMD),1)
	$(call fill_in,rejit-watch.service,$(unitdir)/rejit-watch.service)
endif

install-sources:
	rm -rf "$(DESTDIR)$(dkmsdir)"
	$(call copy_tree,$(module_tree),$(DESTDIR)$(dkmsdir))
	$(call fill_in,dkms.conf,$(dkmsdir)/dkms.conf)
	for hook in $(kernel_hooks); do install -D packaging/kernel-hook "$(DESTDIR)$$hook"; done

dkms-remove:
	if [ -d /var/lib/dkms/rejit/$(version) ]; then dkms remove rejit/$(version) --all; fi

ifeq ($(HOST_ARCH),)
dkms-install:
	@echo "The module is for $(ARCHES), so only the command is installed here."
else
dkms-install: dkms-remove
	@command -v dkms >/dev/null || \
		{ echo "Install dkms and this kernel's headers, and try again." >&2; exit 1; }
	$(MAKE) install-sources
	MAKEFLAGS= dkms install rejit/$(version)
	@echo "Now run: modprobe rejit && rejit accelerate all"
endif

uninstall: $(if $(DESTDIR),,dkms-remove)
	rm -f $(foreach file,$(installed),"$(DESTDIR)$(file)")
	rm -rf "$(DESTDIR)$(dkmsdir)"

# debhelper wants debian/ at the top of a tree of its own.
deb_tree := $(O)/deb/rejit-$(version)

deb:
	@command -v dh >/dev/null || \
		{ echo "Install build-essential and debhelper, and try again." >&2; exit 1; }
	rm -rf $(O)/deb $(O)/rejit-*.deb
	$(call copy_tree,$(module_tree) tools,$(deb_tree))
	cp -r packaging/debian $(deb_tree)/
	sed -i "s/@VERSION@/$(version)/; s/@DATE@/$$(date -R)/; s/@ARCHES@/$(debian_arches)/" \
		$(addprefix $(deb_tree)/debian/,changelog control *.prerm)
	cd $(deb_tree) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign \
		$(if $(CROSS_COMPILE),--no-check-builddeps --host-type=$(shell $(CC) -dumpmachine))
	mv $(O)/deb/rejit-dkms_*.deb $(O)/deb/rejit-tools_*.deb $(O)/
	@ls $(O)/rejit-*.deb

.PHONY: install install-tools install-sources dkms-install dkms-remove uninstall deb FORCE
