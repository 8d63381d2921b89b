# SPDX-License-Identifier: GPL-2.0
# The OpenWrt packages kmod-rejit and rejit. The directory above this one is a feed, and
# the sources are the tree that it is in; see Documentation/routers.rst.

include $(TOPDIR)/rules.mk
include $(INCLUDE_DIR)/kernel.mk

REJIT_ROOT := $(realpath $(CURDIR)/../../../..)
REJIT_TREE := $(addprefix $(REJIT_ROOT)/,COPYING Kbuild VERSION arch include runtime tools translate)

PKG_NAME := rejit
PKG_VERSION := $(shell cat $(REJIT_ROOT)/VERSION)
PKG_RELEASE := 1
PKG_LICENSE := GPL-2.0-only
PKG_LICENSE_FILES := COPYING

PKG_FILE_DEPENDS := $(REJIT_TREE)
# For its headers alone.
PKG_BUILD_DEPENDS := libbpf
PKG_BUILD_PARALLEL := 1

include $(INCLUDE_DIR)/package.mk

define KernelPackage/rejit
  SUBMENU:=Network Support
  TITLE:=Optimising translator for BPF packet filters
  DEPENDS:=@(arm||aarch64)
  FILES:=$(PKG_BUILD_DIR)/rejit.ko
  AUTOLOAD:=$(call AutoProbe,rejit)
endef

define KernelPackage/rejit/description
  Translates loaded eBPF and classic BPF programs into optimised native code, on
  ARMv6K and later. Loading the module changes no program.
endef

define Package/rejit
  SECTION:=net
  CATEGORY:=Network
  TITLE:=Command and service for kmod-rejit
  DEPENDS:=@(arm||aarch64) +kmod-rejit +libjson-c
endef

define Package/rejit/description
  The small build of the rejit command, and a service, off by default, that
  accelerates programs as they are loaded.
endef

define Package/rejit/conffiles
/etc/config/rejit
endef

define Build/Prepare
	$(CP) $(REJIT_TREE) $(PKG_BUILD_DIR)/
endef

define Build/Compile
	+$(KERNEL_MAKE) $(PKG_JOBS) M="$(PKG_BUILD_DIR)" modules
	+$(MAKE) $(PKG_JOBS) -C $(PKG_BUILD_DIR)/tools O="$(PKG_BUILD_DIR)/command" SMALL=1 \
		CC="$(TARGET_CC)" CFLAGS="$(TARGET_CFLAGS)" CPPFLAGS="$(TARGET_CPPFLAGS)" \
		LDFLAGS="$(TARGET_LDFLAGS)" PKG_CONFIG=
endef

define Package/rejit/install
	$(INSTALL_DIR) $(1)/usr/sbin $(1)/etc/init.d $(1)/etc/config
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/command/rejit $(1)/usr/sbin/
	$(INSTALL_BIN) ./files/rejit.init $(1)/etc/init.d/rejit
	$(INSTALL_CONF) ./files/rejit.config $(1)/etc/config/rejit
endef

$(eval $(call KernelPackage,rejit))
$(eval $(call BuildPackage,rejit))
