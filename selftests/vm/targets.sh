# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The guests. A kernel is either the flavour of one of Debian's linux-image-*
# packages, a series and flavour from the next release's backports (SERIES+...),
# or a source series and the files in configs/ that it is built from.

#	name		machine	kernel
TARGETS='
	arm		armhf	6.12-armmp
	arm64		arm64	6.12-arm64
	s390		s390x	s390x
	arm-6.1		armhf	armmp
	arm64-6.1	arm64	arm64
	armv6		armel	rpi
	arm64-7.3	arm64	7.3+deb13-arm64
	s390-jit	s390x	6.12	common s390
	kasan		arm64	6.12	common arm64 debug small
	thumb2		armhf	7.3	common arm thumb2 small
	s390-7.3	s390x	7.3	common s390 small
'

# select_target NAME: describe it in global variables.
select_target()
{
	read -r TARGET DEB_ARCH KERNEL CONFIGS < <(awk -v name="$1" '$1 == name' <<<"$TARGETS") ||
		die "no target '$1'; choose from $(awk '{ print $1 }' <<<"$TARGETS" | xargs)"
	BUILD=$TOP/build/$TARGET

	case $DEB_ARCH in
	armhf)
		ARCH=arm TRIPLET=arm-linux-gnueabihf IMAGE=zImage
		QEMU=qemu-system-arm MACHINE=virt,highmem=off CPU=cortex-a15
		CONSOLE=ttyAMA0 VIRTIO=device
		;;
	armel)
		ARCH=arm TRIPLET=arm-linux-gnueabi IMAGE=zImage
		QEMU=qemu-system-arm MACHINE=raspi0 CPU=arm1176
		CONSOLE=ttyAMA0 VIRTIO=
		;;
	arm64)
		ARCH=arm64 TRIPLET=aarch64-linux-gnu IMAGE=Image
		QEMU=qemu-system-aarch64 MACHINE=virt CPU=cortex-a72
		CONSOLE=ttyAMA0 VIRTIO=device
		;;
	s390x)
		ARCH=s390 TRIPLET=s390x-linux-gnu IMAGE=bzImage
		QEMU=qemu-system-s390x MACHINE=s390-ccw-virtio CPU=max
		CONSOLE=ttysclp0 VIRTIO=ccw
		# QEMU 7.2 gets the vector checksums of newer kernels wrong.
		[[ -z $CONFIGS ]] || CPU+=,vx=off,vxeh=off,vxeh2=off
		;;
	esac
}
