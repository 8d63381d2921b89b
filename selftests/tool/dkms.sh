#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Follow Documentation/install.rst in an arm64 guest whose root is Debian's own,
# set up by dpkg and run by systemd. The package's sources are compiled here, and
# DKMS compiles only one of them again under emulation.

# shellcheck source=selftests/vm/guest.sh
. "$(dirname "$0")/../vm/guest.sh"

PACKAGES='apt base-files dkms gcc make mawk openssl systemd usr-is-merged iproute2
	libarchive13 libbpf1 libjson-c5 libpcap0.8'

# The kernel comes from outside the root, so an empty package stands for it.
make_kernel_package()
{
	mkdir -p kernel/DEBIAN
	cat >kernel/DEBIAN/control <<-EOF
		Package: linux-image-$release
		Version: $(debian cache show "linux-headers-$release" | sed -n '0,/^Version: /s///p')
		Architecture: $DEB_ARCH
		Maintainer: The rejit project <root@localhost>
		Description: the kernel that QEMU boots
	EOF
	dpkg-deb --root-owner-group --build kernel kernel.deb
}

# Emulation is slow at xz, so take it off the packages' contents here.
decompress()
{
	dpkg-deb --fsys-tarfile "$1" >data.tar
	ar d "$1" "$(ar t "$1" | grep ^data.tar)"
	ar qS "$1" data.tar
	rm data.tar
}

# Write root.tar: the essential packages unpacked, and all of them in /debs.
fetch_root()
{
	local deb dir

	debian_open "$SUITE" "$DEB_ARCH"
	make_kernel_package
	mkdir -p root/debs
	for dir in bin sbin lib; do
		mkdir -p root/usr/$dir
		ln -s usr/$dir root/$dir
	done

	debian get install --yes --download-only '?essential' mawk usr-is-merged
	for deb in .apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -C root -x --keep-directory-symlink
	done
	# shellcheck disable=SC2086 # a list of words
	debian get install --yes --download-only '?essential' $PACKAGES "linux-headers-$release" \
		./kernel.deb
	mv .apt/archives/*.deb kernel.deb root/debs
	for deb in root/debs/*.deb; do
		decompress "$deb"
	done
	tar -C root --owner=0 --group=0 -cf root.tar .
	rm -rf .apt kernel root
}

fetch_guest arm64
release=$(sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' \
	"$KERNEL_DIR/build/include/generated/utsrelease.h")
root=$(cached debian-root "$release $PACKAGES $(declare -f fetch_root make_kernel_package)" \
	fetch_root)
share=$(mktemp -d)
trap 'rm -rf "$share"' EXIT

# The commands after "$" compile, so they run here, with the cross compiler.
git clone -q "file://$TOP" "$share/rejit"
quietly "$share/log" make -C "$share/rejit" -j"$(nproc)" BUILD=build/host \
	CROSS_COMPILE="$CROSS" SYSROOT="$SYSROOT" tool deb
dpkg-deb --extract "$share"/rejit/build/host/tools/rejit-dkms_*.deb "$share/package"
sources=$share/package/usr/src/rejit-$(<"$TOP/VERSION")
quietly "$share/log" make -C "$KERNEL_DIR/build" -j"$(nproc)" M="$sources" ARCH="$ARCH" \
	CROSS_COMPILE="$CROSS" KCFLAGS=-g1 modules
mv "$sources/rejit.ko" "$share/built.ko"
rm -rf "$share/package" "$share/rejit/.git" "$share/rejit/build/host/tools/deb"
clang-19 --target=bpfel -O2 -g -idirafter "$SYSROOT/usr/include/$TRIPLET" \
	-c "$TOP/selftests/tool/firewall.bpf.c" -o "$share/firewall.o"
cp "$TOP"/selftests/{tool/{dkms_boot.sh,dkms_guest.sh,tool_lib.sh},lib/tap.sh} "$share"
ln -s "$root/root.tar" "$share"

"$TOP/selftests/vm/run" arm64 --bare --share "$share" --memory 3072 --cpus "$(nproc)" \
	--cold --timeout 5400 --append rdinit=/share/dkms_boot.sh "$@" -- true
