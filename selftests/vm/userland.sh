# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A guest's user space: a sysroot to build against, and the parts of it that are
# packed into the initramfs.

SYSROOT_PACKAGES='
	libbpf-dev libelf-dev zlib1g-dev libpcap0.8-dev libjson-c-dev libatomic1
	libarchive-dev libbz2-dev liblz4-dev liblzma-dev libzstd-dev
	busybox iproute2 tcpdump xdp-tools bpftool iptables jq
'
BASE_FILES='
	bin/busybox
	libbpf.so.1 libpcap.so.0.8 libjson-c.so.5 libm.so.6 libgcc_s.so.1 libatomic.so.1
'
TOOL_FILES='
	bin/ip sbin/tc usr/bin/tcpdump usr/bin/jq usr/sbin/bpftool
	usr/sbin/xdp-filter usr/sbin/xdp-loader usr/sbin/xdpdump usr/sbin/xtables-legacy-multi
	libxt_bpf.so libxt_standard.so libxt_udp.so libxt_tcp.so
'

# pack DIR: write it to standard output as an initramfs.
pack()
{
	(cd "$1" && find . | cpio --create --format=newc --owner=0:0 --quiet)
}

# fetch_sysroot SUITE PACKAGE...
fetch_sysroot()
{
	local link

	debian_open "$1" "$DEB_ARCH"
	debian get install --yes --download-only "${@:2}"
	debian_unpack .
	find . -lname '/*' | while read -r link; do
		ln -sfn "$PWD$(readlink "$link")" "$link"
	done
}

# libraries_of FILE: the names of those that it needs, and the path of its dynamic loader.
libraries_of()
{
	readelf --dynamic --program-headers "$1" |
		sed -n -e 's/.*(NEEDED).*\[\(.*\)\]/\1/p' -e 's/.*interpreter: \/\(.*\)\]/\1/p'
}

# copy_with_libraries SYSROOT DIR FILE...: a FILE is a path or a library's name.
# Those that are in ./base already are left out.
copy_with_libraries()
{
	local sysroot=$1 dir=$2 file needed

	for file in "${@:3}"; do
		if [[ $file != */* ]]; then
			file=$(cd "$sysroot" && find lib usr/lib -name "$file" | sort | sed -n 1p)
		fi
		[[ ! -e base/$file && ! -e $dir/$file ]] || continue
		install -D "$sysroot/$file" "$dir/$file"
		mapfile -t needed < <(libraries_of "$dir/$file")
		copy_with_libraries "$sysroot" "$dir" "${needed[@]}"
	done
}

# shellcheck disable=SC2086 # lists of words
pack_userland()
{
	local sysroot=$1

	mkdir -p base/{dev,etc,proc,root,run,sbin,sys,tmp,usr/bin,usr/sbin,var}
	copy_with_libraries "$sysroot" base $BASE_FILES
	ln -s busybox base/bin/sh
	ln -s ../run base/var/run
	printf '%s:x:%d:%d::/:/bin/sh\n' root 0 0 tcpdump 100 100 nobody 65534 65534 \
		>base/etc/passwd
	printf '%s:x:%d:\n' root 0 tcpdump 100 nogroup 65534 >base/etc/group

	copy_with_libraries "$sysroot" tools $TOOL_FILES
	cp -r "$sysroot/usr/lib/$TRIPLET/bpf" "tools/usr/lib/$TRIPLET"
	ln -s xtables-legacy-multi tools/usr/sbin/iptables

	pack base >base.cpio
	pack tools >tools.cpio
	rm -rf base tools
}

# It needs Perl's and Python's libraries, so it is kept apart from the other tools.
pack_perf()
{
	mkdir sysroot
	(cd sysroot && fetch_sysroot "$SUITE" linux-perf)
	copy_with_libraries "$PWD/sysroot" perf usr/bin/perf
	pack perf >perf.cpio
	rm -rf sysroot perf
}

# Print the directory of perf.cpio.
guest_perf()
{
	cached "perf-$DEB_ARCH" "$SUITE" pack_perf
}

# Print the path of the selected target's sysroot.
guest_sysroot()
{
	# shellcheck disable=SC2086 # a list of words
	cached "sysroot-$DEB_ARCH" "$SYSROOT_PACKAGES" fetch_sysroot "$SUITE" $SYSROOT_PACKAGES
}

# guest_userland SYSROOT: print the directory of base.cpio and tools.cpio.
guest_userland()
{
	cached "userland-$DEB_ARCH" "$1 $BASE_FILES $TOOL_FILES" pack_userland "$1"
}
