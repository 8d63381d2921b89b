#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Building and installing from a fresh clone, the packages' contents, and the manual.
# dkms.sh takes the packages on into a Debian guest.

# shellcheck source=selftests/tool/host_lib.sh
. selftests/tool/host_lib.sh
version=$(<VERSION)
stage="$work/a stage"
root=$work/root

commands()
{
	rejit --help | sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p'
}

# Each command, option and exit status has an entry.
man_page_is_whole()
{
	local word

	MANWIDTH=200 man --warnings -l "$root/usr/share/man/man8/rejit.8.gz" >page 2>warnings
	[[ ! -s warnings ]] || { cat warnings; return 1; }
	for word in $(commands) $(commands | xargs -I{} rejit {} --help | grep -o '^  --[a-z-]*') \
		$(sed -n 's/^\tEXIT_[A-Z_]*\s*= \([0-9]\).*/\1/p' "$top/tools/base/base.h"); do
		grep -Eq "^ {7}(-., )?$word( |$)" page || { echo "no $word"; return 1; }
	done
}

# complete_line WORD...: what Tab offers for the last word.
complete_line()
(
	# shellcheck source=/dev/null
	. /usr/share/bash-completion/bash_completion
	# shellcheck source=/dev/null
	. "$root/usr/share/bash-completion/completions/rejit"
	COMP_WORDS=(rejit "$@") COMP_CWORD=$# COMP_LINE="rejit $*" COMP_POINT=${#COMP_LINE}
	_rejit
	echo "${COMPREPLY[*]}"
)

test_clone()
{
	git clone -q "file://$top" clone
	case $(uname -m) in
	arm* | aarch64 | s390x)
		check "make" make -C clone -j2 CFLAGS=-O0 ;;
	*)
		expect "make builds the command, and says why no more" 0 'The module is for arm' \
			make -C clone -j2 CFLAGS=-O0 ;;
	esac
	check "make install" make -C clone CFLAGS=-O0 install DESTDIR="$stage"
	expect "the command is installed" 0 "^rejit $version$" "$stage/usr/local/bin/rejit" -V
	check "the unit runs it" grep -qx \
		"ExecStart=/usr/local/bin/rejit watch \$REJIT_WATCH_OPTIONS" \
		"$stage/usr/local/lib/systemd/system/rejit-watch.service"
	check "DKMS gets its configuration" \
		grep -qx "PACKAGE_VERSION=\"$version\"" "$stage/usr/src/rejit-$version/dkms.conf"
	check "make uninstall" make -C clone/tools uninstall DESTDIR="$stage"
	check "leaves no file" test -z "$(find "$stage" -type f)"
	check "make deb" env DEB_BUILD_OPTIONS=noopt make -C clone deb
	check "the clone is still clean" test -z "$(git -C clone status --porcelain)"
}

test_packages()
{
	local deb dir

	for deb in clone/build/host/tools/rejit-*.deb; do
		dpkg-deb --extract "$deb" "$root"
	done
	expect "the command's libraries are dependencies" 0 'libbpf1.*libjson-c.*libpcap' \
		dpkg-deb --field clone/build/host/tools/rejit-tools_*.deb Depends
	for dir in arch include runtime translate; do
		check "rejit-dkms has $dir/" \
			diff -r -x selftests "clone/$dir" "$root/usr/src/rejit-$version/$dir"
	done
	dpkg-deb --control clone/build/host/tools/rejit-dkms_*.deb control
	rm -rf clone
	PATH=$root/usr/bin:$PATH
	expect "the packaged command works alone" 0 'BPF instructions in [1-9]' \
		rejit translate --target thumb2 tcp
	check "the manual page" man_page_is_whole
}

# as_installed SCRIPT ARGUMENT...: run it in the unpacked package, with a dkms that cannot build.
as_installed()
{
	sed -Ei "s#([ \"\t])(/usr/src|/lib/modules|/etc/kernel)#\\1$root\\2#g; s|#/usr/src|#$root/usr/src|" \
		"$1" "$root"/etc/kernel/*/*rejit*
	PATH=$work/fake:$PATH "$@"
}

test_kernel_hooks()
{
	local hook

	mkdir -p fake "$root/lib/modules/9.9/build/include"
	cat >fake/dkms <<-'EOF'
		#!/bin/sh
		[ "$1 $4" != "status 8.8" ] || echo "$2, 8.8, aarch64: installed"
		echo "dkms $*" >&2
		exit 10
	EOF
	chmod +x fake/dkms
	# shellcheck disable=SC2016 # the inner shell expands it
	check "DKMS is not asked to build by itself" \
		bash -ec '. "$0"; [ -z "$AUTOINSTALL" ]' "$root/usr/src/rejit-$version/dkms.conf"
	for hook in /etc/kernel/{,header_}postinst.d/rejit; do
		expect "$hook survives a failed build" 0 "^dkms install rejit/$version -k 9.9$" \
			as_installed "$root$hook" 9.9
	done
	expect "so does kernel-install's hook" 0 "^dkms install rejit/$version -k 9.9$" \
		as_installed "$root/etc/kernel/install.d/40-rejit.install" add 9.9
	expect "a kernel that is replaced loses its module" 0 "^dkms remove rejit/$version -k 8.8$" \
		as_installed "$root/etc/kernel/preinst.d/rejit" 8.8
	expect "as does one that kernel-install removes" 0 "^dkms remove rejit/$version -k 8.8$" \
		as_installed "$root/etc/kernel/install.d/40-rejit.install" remove 8.8
	expect "the package's own installation survives a failed build" 0 'no module was built for 9.9' \
		as_installed "$work/control/postinst" configure
}

test_completion()
{
	expect "completes a command" 0 '^classes compare$' complete_line c
	expect "PROG" 0 '^id name tag pinned socket all$' complete_line --json accelerate ''
	expect "a command's own options" 0 '^--pcap --program$' complete_line compare --p
	expect "compare's maps" 0 '^--maps-from --map-size$' complete_line compare --m
	expect "and whose they are" 0 '^name$' complete_line compare x.o --maps-from nam
	expect "perf" 0 '^perf$' complete_line pe
	expect "the commands that take a PROG" 0 '^pinned$' complete_line measure p
	expect "after an exclusion too" 0 '^all$' complete_line accelerate --exclude id_check a
	expect "report's options" 0 '^--exact$' complete_line report --e
	expect "targets" 0 '^a32 arm64$' complete_line translate --target a
	expect "passes" 0 '^ssa$' complete_line dump id 1 --pass ss
	expect "a target's features" 0 '^lse$' complete_line translate --target arm64 --features l
}

test_manual()
{
	local packages

	check "Sphinx builds the manual without a warning" make -C "$top/Documentation" O="$work/html"
	packages=$(sed -n 's/^ *# apt-get install \([a-z0-9. -]*\)$/\1/p' "$top"/Documentation/*.rst)
	# shellcheck disable=SC2086 # a list of words
	check "the packages that it names exist" apt-cache show ${packages:?}
}

cd "$work" || exit
test_clone
test_packages
test_kernel_hooks
test_completion
test_manual
finish
