# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# All that a script needs to fetch a guest and to build for it.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
# shellcheck source=scripts/debian.sh
. "$TOP/scripts/debian.sh"
# shellcheck source=selftests/vm/targets.sh
. "$TOP/selftests/vm/targets.sh"
# shellcheck source=selftests/vm/kernel.sh
. "$TOP/selftests/vm/kernel.sh"
# shellcheck source=selftests/vm/userland.sh
. "$TOP/selftests/vm/userland.sh"
# shellcheck source=selftests/vm/toolchain.sh
. "$TOP/selftests/vm/toolchain.sh"

# fetch_userland NAME: select it, and set SYSROOT and CROSS, the prefix of its toolchain.
fetch_userland()
{
	select_target "$1"
	need guest "$DEB_ARCH"
	SYSROOT=$(guest_sysroot)
	CROSS=$(toolchain "$SYSROOT" "$TRIPLET")
	# Some of Debian's kernel headers ignore CROSS_COMPILE, and look for GCC 12 here.
	PATH=$PATH:${CROSS%/*}
}

# fetch_guest NAME: likewise, and set KERNEL_DIR and MAKE_VARIABLES.
fetch_guest()
{
	fetch_userland "$1"
	KERNEL_DIR=$(guest_kernel)
	MAKE_VARIABLES=(
		BUILD="$BUILD"
		USER_BUILD="$USER_BUILD"
		ARCH="$ARCH"
		KDIR="$KERNEL_DIR/build"
		CROSS_COMPILE="$CROSS"
		SYSROOT="$SYSROOT"
		KCFLAGS=-g1	# enough to read an oops, and quicker than Debian's -g
		CONFIG_REJIT_TEST_HOOKS=y
	)
}

# After fetch_guest: build the module as users do, in a directory of its own.
without_test_hooks()
{
	BUILD+=/no-test-hooks
	MAKE_VARIABLES+=(BUILD="$BUILD" CONFIG_REJIT_TEST_HOOKS=)
}

# Wait for exclusive use of build/TARGET, until descriptor 8 is closed.
lock_build()
{
	mkdir -p "$BUILD" "$USER_BUILD"
	exec 8>"$USER_BUILD/.lock"
	flock 8
}

# guest_make ARGUMENT...: run the top-level Makefile for the guest.
guest_make()
{
	make --no-print-directory -C "$TOP" -j"$(nproc)" "${MAKE_VARIABLES[@]}" "$@"
}
