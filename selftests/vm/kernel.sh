# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2153
#
# A guest's kernel, as a cache entry that holds
#   image          what QEMU boots
#   build          the tree that modules are built against
#   modules.cpio   the stock modules below, for modprobe

GUEST_MODULES='
	virtio_mmio virtio_ccw virtio_console
	veth dummy tun ipip sch_ingress cls_bpf cls_matchall act_bpf act_gact
	xt_bpf ip_tables iptable_filter iptable_raw
'

pack_modules()
{
	local release name file

	if [[ -d root/usr/lib/modules ]]; then
		mkdir -p root/lib
		cp -al root/usr/lib/modules root/lib
		rm -rf root/usr/lib/modules
	fi
	release=$(basename root/lib/modules/*)
	depmod --basedir root "$release"
	mkdir -p "subset/lib/modules/$release"
	cp "root/lib/modules/$release"/modules.{builtin*,order} "subset/lib/modules/$release"
	for name in $GUEST_MODULES; do
		# Not every flavour has every module.
		modprobe --dirname root --set-version "$release" --config /dev/null \
			--show-depends "$name" || true
	done | awk '$1 == "insmod" { print $2 }' | sort -u | while read -r file; do
		xz --decompress --force --stdout "$file" \
			>"subset/lib/modules/$release/$(basename "$file" .xz)"
	done
	depmod --basedir subset "$release"
	pack subset >modules.cpio
	rm -rf subset root/lib/modules
}

# The Pi has no virtio, so the command's output takes its second UART.
make_pi_device_tree()
{
	cp root/usr/lib/linux-image-*/bcm2835-rpi-zero.dtb dtb
	fdtput --type s dtb /soc/serial@7e215040 status okay
}

fetch_stock_kernel()
{
	local host image headers common kbuild

	host=$(dpkg --print-architecture)
	debian_open "$SUITE" "$DEB_ARCH" "$host"
	# Versioned packages leave the archive, so go through the meta-packages.
	image=$(debian_depends "linux-image-$KERNEL" ^linux-image-)
	headers=$(debian_depends "linux-headers-$KERNEL" ^linux-headers-)
	common=$(debian_depends "$headers" '^linux-headers-.*-common$')
	kbuild=$(debian_depends "$headers" ^linux-kbuild-)
	debian_download "$image" "$headers" "$common" "$kbuild:$host"
	debian_unpack root

	ln -s root/boot/vmlinuz-* image
	ln -s "root/usr/src/$headers" build
	sed -i "s| /usr/src/| $PWD/root/usr/src/|" build/Makefile
	[[ $VIRTIO ]] || make_pi_device_tree
	pack_modules
}

# The headers of a later release need its compiler and C library, so a tree for
# modules is prepared from the source, with the kernel's configuration and symbols.
fetch_later_kernel()
{
	local source make release

	need kernel
	source=$("$TOP/scripts/kernel-source" "${KERNEL%%+*}")
	make=(make -C "$source" O="$PWD/build" ARCH="$ARCH" CROSS_COMPILE="$TRIPLET-")
	release=$("${make[@]}" -s kernelversion)+${KERNEL#*+}
	debian_open "$LATER_SUITE" "$DEB_ARCH"
	debian_download linux-{base,binary-unsigned,modules,headers}-"$release"
	debian_unpack root

	mv "root/usr/lib/modules/$release/vmlinuz.unsigned" image
	mkdir -p build
	cp "root/usr/src/linux-headers-$release"/{.config,Module.symvers} build
	"$source/scripts/config" --file build/.config --set-str LOCALVERSION "+${KERNEL#*+}" \
		--disable GENDWARFKSYMS --enable GENKSYMS
	"${make[@]}" -j"$(nproc)" olddefconfig modules_prepare
	pack_modules
}

# Everything is built in, so there are no modules to pack.
build_kernel()
{
	local source make

	need kernel
	source=$("$TOP/scripts/kernel-source" "$KERNEL")
	make=(make -C "$source" O="$PWD/build" ARCH="$ARCH" CROSS_COMPILE="$TRIPLET-")
	# With EXPERT, allnoconfig would also drop the system calls that all programs need.
	grep -v ^CONFIG_EXPERT= <<<"$1" >wanted.config
	"${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	echo "$1" >>build/.config
	"${make[@]}" olddefconfig
	"${make[@]}" -j"$(nproc)" "$IMAGE" modules
	find build -name '*.o' ! -path 'build/scripts/*' ! -path 'build/arch/*' -delete
	ln -s "build/arch/$ARCH/boot/$IMAGE" image
	touch modules.cpio
}

# Print the path of the selected target's kernel.
guest_kernel()
{
	local config

	if [[ $CONFIGS ]]; then
		config=$(for name in $CONFIGS; do
			grep ^CONFIG_ "$TOP/selftests/vm/configs/$name.config"
		done)
		cached "kernel-$TARGET" "$KERNEL $config" build_kernel "$config"
	elif [[ $KERNEL == *+* ]]; then
		cached "kernel-$TARGET" "$KERNEL $GUEST_MODULES" fetch_later_kernel
	else
		cached "kernel-$TARGET" "$KERNEL $GUEST_MODULES" fetch_stock_kernel
	fi
}
