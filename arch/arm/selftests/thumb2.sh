# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source=arch/arm/selftests/a32.sh

. "${BASH_SOURCE[0]%/*}/a32.sh"
preamble+='; .thumb' machine+=(-M force-thumb)
