# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian packages of any architecture, without root and without touching dpkg's
# state: apt runs on a private directory, .apt, under the working directory.

# Of the guests, whichever release the build machine runs.
SUITE=bookworm

# debian_suite_of SERIES: where that series of Linux is.
debian_suite_of()
{
	case $1 in
	5.10)		echo bullseye ;;
	6.1 | 6.12)	echo $SUITE ;;
	*)		echo trixie-backports ;;
	esac
}

# debian_mirror SUFFIX: where this machine gets its own release plus SUFFIX.
debian_mirror()
{
	local release

	release=$(os_release VERSION_CODENAME)$1
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v release="$release" '$1 == release && !found++ { print $2 }'
}

# debian_open SUITE ARCH...: fetch the package lists. The first ARCH is native.
debian_open()
{
	local suite=$1 key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	local apt=$PWD/.apt mirror security

	shift
	mirror=$(debian_mirror "")
	security=$(debian_mirror -security)
	[[ $mirror ]] || die "apt has no source for this Debian release"

	mkdir -p "$apt"/{lists,archives}/partial "$apt/empty"
	touch "$apt/status"
	echo "deb $key $mirror $suite main" >"$apt/sources.list"
	if [[ $security && $suite == "$SUITE" ]]; then
		echo "deb $key $security $suite-security main" >>"$apt/sources.list"
	fi
	cat >"$apt/apt.conf" <<-EOF
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear APT::Update;
		APT::Architecture "$1";
		APT::Architectures { $(printf '"%s"; ' "$@")};
		APT::Install-Recommends "false";
		Acquire::GzipIndexes "false";
		Acquire::Retries "3";
		Dir::Cache "$apt";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::PreferencesParts "$apt/empty";
		Dir::Etc::SourceList "$apt/sources.list";
		Dir::Etc::SourceParts "$apt/empty";
		Dir::State "$apt";
		Dir::State::status "$apt/status";
	EOF
	debian get update --error-on=any
}

# After debian_open: fetch the lists of source packages too.
debian_open_sources()
{
	sed -i 'p; s/^deb /deb-src /' .apt/sources.list
	debian get update --error-on=any
}

# debian get|cache ARGUMENT...
debian()
{
	"apt-$1" -q -c "$PWD/.apt/apt.conf" "${@:2}"
}

# debian_depends PACKAGE REGEX: its direct dependencies that match.
debian_depends()
{
	debian cache depends "$1" | sed -n 's/^ *Depends: <\?\([^:>]*\).*/\1/p' | grep -E "$2"
}

# debian_download PACKAGE...: just these, without their dependencies.
debian_download()
{
	local conf=$PWD/.apt/apt.conf

	(cd .apt/archives && apt-get -q -c "$conf" download "$@")
}

# debian_unpack DIR: extract all that was downloaded, and forget the lists.
debian_unpack()
{
	local deb

	for deb in .apt/archives/*.deb; do
		dpkg-deb --extract "$deb" "$1"
		echo "${deb##*/}"
	done >packages
	rm -rf .apt
}
