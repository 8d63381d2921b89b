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
	debian_open "$(debian_suite_of "$SERIES")" "$DEB_ARCH" "$host"
	# Versioned packages leave the archive, so go through the meta-packages.
	image=$(debian_depends "linux-image-$FLAVOUR" ^linux-image-)
	headers=$(debian_depends "linux-headers-$FLAVOUR" ^linux-headers-)
	common=$(debian_depends "$headers" '^linux-headers-.*-common(-rt)?$')
	kbuild=$(debian_depends "$headers" ^linux-kbuild-)
	debian_download "$image" "$headers" "$common" "$kbuild:$host"
	debian_unpack root

	ln -s root/boot/vmlinuz-* image
	ln -s "root/usr/src/$headers" build
	sed -i "s| /usr/src/| $PWD/root/usr/src/|" build/Makefile
	# Debian 11's headers ask for its own compiler.
	sed -i 's/gcc-10/gcc-12/' build/.kernelvariables
	[[ $VIRTIO ]] || make_pi_device_tree
	pack_modules
}

# Sets "source" to the tree of the selected series, and "make" to how it builds in ./build.
open_source()
{
	need kernel
	source=$("$TOP/scripts/kernel-source" "$SERIES")
	make=(make -C "$source" O="$PWD/build" ARCH="$ARCH" CROSS_COMPILE="$TRIPLET-")
}

# always VARIABLE=VALUE: for all that is built against ./build from now on.
always()
{
	sed -i "1i export $1" build/Makefile
}

# The headers of a later release need its compiler and C library, so a tree for modules is
# prepared from the source, with the kernel's configuration. Only the newest series still
# have their symbols' versions; for the others, insmod is the first to check symbols.
fetch_later_kernel()
{
	local source make version

	open_source
	version=$("${make[@]}" -s kernelversion)
	debian_open "$(debian_suite_of "$SERIES")" "$DEB_ARCH"
	# A signed image appears some time after its source, and the unsigned one at once.
	# shellcheck disable=SC2046 # a list of words
	debian_download $(debian cache pkgnames linux- |
		grep -Ex "linux-(base|binary-unsigned|image|modules|headers)-$version\+deb13-$FLAVOUR")
	debian_unpack root

	mv "$(find root -name 'vmlinuz*' -type f -print -quit)" image
	mkdir -p build
	cp "$(find root -type f \( -name .config -o -name 'config-*' \) -print -quit)" build/.config
	find root -name Module.symvers -exec cat {} + >build/Module.symvers
	"$source/scripts/config" --file build/.config --set-str LOCALVERSION "+deb13-$FLAVOUR" \
		--disable GENDWARFKSYMS --enable GENKSYMS
	"${make[@]}" -j"$(nproc)" olddefconfig modules_prepare
	[[ -s build/Module.symvers ]] || always KBUILD_MODPOST_WARN=1
	pack_modules
}

# configure OPTIONS
configure()
{
	# With EXPERT, allnoconfig would also drop the system calls that all programs need.
	grep -v ^CONFIG_EXPERT= <<<"$1" >wanted.config
	"${make[@]}" KCONFIG_ALLCONFIG="$PWD/wanted.config" allnoconfig
	echo "$1" >>build/.config
	"${make[@]}" olddefconfig
	if sed -n '/^CONFIG_CC_IS_CLANG=/,$p' <<<"$1" | grep -Fxvf build/.config; then
		die "Kconfig has dropped the options above"
	fi
}

# Everything is built in, so there are no modules to pack.
build_kernel()
{
	local source make

	open_source
	if [[ $CONFIGS == *clang* ]]; then
		need clang
		make+=(LLVM=-19)
	fi
	configure "$1"
	"${make[@]}" -j"$(nproc)" "$IMAGE" modules
	[[ $CONFIGS != *clang* ]] || always LLVM=-19
	find build -name '*.o' ! -path 'build/scripts/*' ! -path 'build/arch/*' -delete
	ln -s "build/arch/$ARCH/boot/$IMAGE" image
	touch modules.cpio
}

# options CONFIG...
options()
{
	local name

	for name; do
		grep ^CONFIG_ "$TOP/selftests/vm/configs/$name.config"
	done
}

# Print the path of the selected target's kernel.
guest_kernel()
{
	local config

	if [[ $CONFIGS ]]; then
		# shellcheck disable=SC2086 # a list of words
		config=$(options $CONFIGS)
		cached "kernel-$TARGET" "$SERIES $config" build_kernel "$config"
	elif [[ $(debian_suite_of "$SERIES") == *-backports ]]; then
		cached "kernel-$TARGET" "$SERIES+deb13-$FLAVOUR $GUEST_MODULES" fetch_later_kernel
	else
		cached "kernel-$TARGET" "$FLAVOUR $GUEST_MODULES" fetch_stock_kernel
	fi
}
