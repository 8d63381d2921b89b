# SPDX-License-Identifier: GPL-2.0
# Reads the compiler's messages about probes.in, and then that file. Prints probed.h.

FILENAME == "-" {
	messages = messages $0 "\n"
	if (match($0, /probes\.in:[0-9]+:[0-9]+: /))
		failed[substr($0, RSTART + 10) + 0] = 1
	next
}

$1 == "void" && !failed[FNR] {
	sub(/\(.*/, "", $2)
	have[$2] = 1
	print "#define REJIT_HAVE_" $2 " 1"
}

END {
	if (!have["HEADERS"] || have["NOTHING"]) {
		printf "%srejit: this kernel's headers cannot be probed\n", messages >"/dev/stderr"
		exit 1
	}
}
