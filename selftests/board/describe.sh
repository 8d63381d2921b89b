# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# What a result says of the board. It leaves out names, addresses and serial numbers.

# field KEY: a line for each different one of standard input.
field()
{
	tr '\0\t' '\n ' | sed 's/  */ /g; s/^ //; /^$/d' | sort -u | sed "s/^/$1: /"
}

# A line for each kind of core.
describe_cpus()
{
	awk -F '[ \t]*: ' '
		/^model name/ { name = $2 ", " }
		/^CPU (implementer|variant|part)/ { core = core substr($1, 5) " " $2 ", " }
		/^CPU revision/ { print name core "revision " $2; core = "" }
		/^processor [0-9].*machine = / { sub(/.*machine = /, ""); print "IBM Z, type " $0 }
	' /proc/cpuinfo
}

describe_board()
{
	cat /sys/firmware/devicetree/base/model /sys/class/dmi/id/product_name 2>/dev/null |
		field board
	describe_cpus | field cpu
	sed -n 's/^[Ff]eatures[[:space:]]*://p' /proc/cpuinfo | field cpu-features
	field cpus-online </sys/devices/system/cpu/online
	cat /sys/devices/system/cpu/cpufreq/*/scaling_governor 2>/dev/null | field governor
	cat /sys/devices/system/cpu/cpufreq/*/scaling_max_freq 2>/dev/null | field max-khz
	cat /sys/devices/system/clocksource/*/current_clocksource 2>/dev/null | field clock
	sed -n 's/^MemTotal://p' /proc/meminfo | field memory
	uname -srvm | field kernel
}
