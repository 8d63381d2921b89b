# SPDX-License-Identifier: GPL-2.0
# The first file has lines of "WORKLOAD ENGINE START END", the second is QEMU's
# log of in_asm and exec. Write the instructions that ran in each range to the
# file dir/WORKLOAD.ENGINE, as bytes for llvm-mc.

# QEMU prints an instruction as words or halfwords.
function bytes_of(line,    words, n, i, j, bytes)
{
	sub(/^[^ ]* +/, "", line)
	sub(/  .*/, "", line)
	n = split(line, words, " ")
	for (i = 1; i <= n; i++) {
		for (j = 1; j < length(words[i]); j += 2)
			bytes = bytes " 0x" substr(words[i], big_endian ? j : length(words[i]) - j, 2)
	}
	return bytes "\n"
}

# Addresses are too long for awk's numbers, and compare as padded strings.
function file_of(address,    i)
{
	address = "x" substr("0000000000000000", length(address) + 1) address
	for (i in start) {
		if (start[i] <= address && address < end[i])
			return file[i]
	}
	return ""
}

function flush()
{
	if (running in owner && owner[running])
		printf "%s", code[running] >owner[running]
	running = ""
}

NR == FNR {
	file[NR] = dir "/" $1 "." $2
	start[NR] = "x" $3
	end[NR] = "x" $4
	next
}

/^0x/ {
	translated = translated bytes_of($0)
}

# A block is listed once, just before it first runs, and then known by its host address.
/^Trace/ {
	flush()
	running = $3
	if (translated) {
		split($4, state, "/")
		owner[running] = file_of(state[2])
		code[running] = translated
		translated = ""
	}
}

# An interrupt came first; the block will be logged again.
/^Stopped execution/ {
	running = ""
}

END {
	flush()
}
