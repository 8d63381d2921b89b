#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# Process 1 of the guest of dkms.sh, in place of selftests/vm/init and with the
# same reports. It installs Debian, and becomes systemd, which runs dkms_guest.sh.

export PATH=/usr/sbin:/usr/bin:/sbin:/bin:/busybox DEBIAN_FRONTEND=noninteractive

unpack_root()
{
	mkdir /debian
	mount -t tmpfs -o size=90%,mode=755 tmpfs /debian
	tar -C /debian -xf /share/root.tar
	rm /share/root.tar
	cp -r /share /debian/share
	cd /debian
	mkdir -p proc sys dev
	mount -t proc proc proc
	mount -t sysfs sysfs sys
	mount -t devtmpfs devtmpfs dev
}

install_debian()
{
	mkdir -p var/lib/dpkg etc/dpkg/dpkg.cfg.d
	touch var/lib/dpkg/status
	printf 'force-unsafe-io\npath-exclude=/usr/share/locale/*\n' >etc/dpkg/dpkg.cfg.d/guest
	ln -s mawk usr/bin/awk
	chroot . sh -ec '
		dpkg --force-depends --install debs/base-passwd_* debs/base-files_*
		dpkg --force-depends --unpack debs/*.deb
		dpkg --configure --pending'
	rm -r debs
	cp -r /lib/modules/. lib/modules/
}

add_test_unit()
{
	cat >etc/systemd/system/test.service <<-'EOF'
		[Service]
		Type=oneshot
		ExecStart=/bin/bash /share/dkms_guest.sh
		ExecStopPost=/bin/sh -c 'echo "vm: exit $$EXIT_STATUS" >/dev/kmsg'
		ExecStopPost=/bin/systemctl reboot --force --force
		StandardOutput=file:/dev/vport0p1
	EOF
}

set -e
/bin/busybox mkdir /busybox
/bin/busybox --install -s /busybox
modprobe -qa virtio_mmio virtio_console || true
unpack_root
echo "vm: booted" >dev/kmsg
install_debian
add_test_unit
mount --move . /
exec chroot . /lib/systemd/systemd --unit=test.service
