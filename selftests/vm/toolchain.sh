# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Toolchains whose compiler knows a sysroot, so that a Makefile needs nothing but
# CROSS_COMPILE. Debian's cross compilers prefer their own C library to a sysroot's, and
# theirs may be newer than the guest's. So the search paths are spelt out.

# make_toolchain SYSROOT MULTIARCH [FLAG...]
make_toolchain()
{
	local root=$1 libraries=("$1/lib/$2" "$1/usr/lib/$2") tool flags

	for tool in ar as ld nm objcopy objdump ranlib readelf size strip; do
		ln -s "$(command -v "$TRIPLET-$tool")" .
	done
	# From Debian 13 on, the compilers for 32-bit ARM choose another ABI for time.
	flags=(-nostdinc -isystem "$("$TRIPLET-gcc" -print-file-name=include)"
		-idirafter "$root/usr/include/$2" -idirafter "$root/usr/include" -U_TIME_BITS
		"${libraries[@]/#/-B}" "${libraries[@]/#/-L}" "${@:3}")
	cat >"$TRIPLET-gcc" <<-EOF
		#!/bin/sh
		# The kernel brings its own headers.
		case " \$* " in
		*" -nostdinc "*) ;;
		*) set -- ${flags[*]@Q} "\$@" ;;
		esac
		exec $TRIPLET-gcc --sysroot=${root@Q} \\
			-Wl,-rpath-link,${libraries[0]@Q}:${libraries[1]@Q} "\$@"
	EOF
	chmod +x "$TRIPLET-gcc"
	# The headers of Debian 12's kernels ask for it by its version.
	ln -s "$TRIPLET-gcc" "$TRIPLET-gcc-12"
}

# toolchain SYSROOT MULTIARCH [FLAG...]: print its CROSS_COMPILE.
toolchain()
{
	local recipe dir

	recipe="$* $("$TRIPLET-gcc" -dumpversion) $(declare -f make_toolchain)"
	dir=$(cached "toolchain-$2" "$recipe" make_toolchain "$@")
	echo "$dir/$TRIPLET-"
}
