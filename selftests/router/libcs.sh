# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sysroots for 32-bit ARM with other C libraries. They need fetch_guest to have run.

MUSL=arm-linux-musleabihf
MUSL_LOADER=lib/ld-musl-armhf.so.1

# The headers of the command's other libraries suit any C library.
borrow_headers()
{
	cp -r "$SYSROOT"/usr/include/{archive.h,bpf,pcap,gelf.h,libelf.h,zconf.h,zlib.h} \
		"${@/#/$SYSROOT/}" usr/include
}

# musl_toolchain SYSROOT
musl_toolchain()
{
	toolchain "$1" $MUSL -static-libgcc -Wl,--dynamic-linker=/$MUSL_LOADER
}

# Debian builds no library for musl. This one goes where only pkg-config finds it.
build_json_c()
{
	cmake -S .json-c -B .json-c/build -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_BUILD_TYPE=MinSizeRel \
		-DCMAKE_C_COMPILER="$(musl_toolchain "$PWD")gcc" -DCMAKE_INSTALL_PREFIX=/opt \
		-DCMAKE_INSTALL_LIBDIR=/opt/lib -DBUILD_STATIC_LIBS=OFF -DBUILD_TESTING=OFF \
		-DDISABLE_WERROR=ON
	make -C .json-c/build install DESTDIR="$PWD"
	rm -rf .json-c
	cp "$SYSROOT/usr/lib/$TRIPLET"/pkgconfig/{libbpf,libelf,zlib}.pc opt/lib/pkgconfig
}

fetch_musl()
{
	debian_open "$SUITE" "$DEB_ARCH"
	debian_open_sources
	debian get source --download-only --tar-only json-c
	mkdir .json-c
	tar --extract --strip-components=1 --no-same-owner -C .json-c --file json-c_*.orig.tar.?z
	debian_download musl musl-dev isc-dhcp-client
	debian_unpack .
	ln -sf "../../../lib/$MUSL/libc.so" "usr/lib/$MUSL/libc.so"
	borrow_headers usr/include/{linux,asm-generic,"$TRIPLET/asm"}
	build_json_c
}

# Print the path of one with musl, json-c built for it, and Debian's dhclient.
musl_sysroot()
{
	need router
	cached "musl-$DEB_ARCH" "$(declare -f fetch_musl build_json_c borrow_headers)" fetch_musl
}

# Make the small build in build/router, with the sysroot $musl and the toolchain $musl_cross.
# The module is the guest's own, so it is not built again.
# shellcheck disable=SC2154
cross_make()
{
	CC=${musl_cross}gcc make -C "$TOP" -j"$(nproc)" BUILD="$BUILD" USER_BUILD=build/router \
		KDIR="$KERNEL_DIR/build" CROSS_COMPILE="$CROSS" KCFLAGS=-g1 SMALL=1 prefix=/usr \
		bindir=/usr/sbin CPPFLAGS=-Werror PKG_CONFIG="env PKG_CONFIG_SYSROOT_DIR=$musl \
		PKG_CONFIG_LIBDIR=$musl/opt/lib/pkgconfig pkg-config" "$@"
}

fetch_old_glibc()
{
	fetch_sysroot bullseye libc6-dev libjson-c-dev
	borrow_headers
}

# Print the path of one with Debian 11's glibc 2.31, json-c and kernel headers.
old_glibc_sysroot()
{
	cached "glibc-2.31-$DEB_ARCH" "$(declare -f fetch_old_glibc borrow_headers)" fetch_old_glibc
}
