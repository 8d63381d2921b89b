#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Run the commands that Documentation/install.rst gives to root, in order, and
# look at what each has done. See dkms.sh.

# shellcheck source=selftests/tool/tool_lib.sh
. "$(dirname "$0")/tool_lib.sh"
cd "$here/rejit" || exit
echo 'APT::Get::Assume-Yes "true";' >/etc/apt/apt.conf.d/yes

is_accelerated()
{
	rejit list name xdp_firewall --json | grep '"state":"accelerated"'
}

attach()
{
	ip link set lo xdpgeneric off && ip link set lo xdpgeneric obj "$here/firewall.o" sec xdp
}

# The whole module would take an hour here. One file shows that nothing is missing for it.
cat >/etc/dkms/rejit.conf <<-'EOF'
	MAKE[0]="make -C $kernel_source_dir M=$dkms_tree/rejit/$PACKAGE_VERSION/build "
	MAKE[0]+="runtime/main.o && cp /share/built.ko rejit.ko"
EOF

check_effect()
{
	case $1 in
	'apt-get install ./'*)
		expect "DKMS built the module" 0 '^rejit/.*: installed' dkms status
		expect "the unit is off" 1 disabled systemctl is-enabled rejit-watch
		cp -r "/usr/src/rejit-$(<VERSION)" "$work/sources"
		;;
	'rejit status')
		check "ip attaches a filter" attach
		check "rejit accelerates it" rejit accelerate name xdp_firewall
		check "and lists it so" is_accelerated
		rmmod rejit
		modprobe rejit
		;;
	'systemctl enable'*)
		check "the unit takes the filter" eventually is_accelerated
		;;
	'systemctl restart'*)
		check "the unit reverts what it is told to exclude" eventually eval '! is_accelerated'
		;;
	journalctl*)
		also "and logs it" 'xdp_firewall.*accelerated'
		;;
	modinfo*)
		also "DKMS signed the module" DKMS
		;;
	'make install')
		check "the sources are the package's" \
			diff -r -x COPYING "$work/sources" "/usr/src/rejit-$(<VERSION)"
		;;
	'apt-get remove'* | *uninstall)
		hash -r
		check "nothing is left" test -z "$(dkms status; type -P rejit; modinfo rejit 2>/dev/null)"
		;;
	esac
}

# This root lacks what only compiling the command needs, so keep make from doing that again.
find build/host/tools/obj -name "*.d" -delete
find build/host/tools/obj build/host/tools/rejit -exec touch -d tomorrow {} +
touch -d '2 days' build/host/tools/rejit

while read -r line; do
	[[ $line =~ ^apt-get\ install\ [a-z0-9.\ -]*$ ]] && continue
	check "$line" eval "$line" </dev/null
	check_effect "$line" </dev/null
done < <(sed -n 's/^ \+# //p' Documentation/install.rst)
finish
