# SPDX-License-Identifier: GPL-2.0
# The first file has lines of "range WORKLOAD ENGINE START END", the second is
# QEMU's log of in_asm and exec. Write the instructions that ran in each range to
# dir/WORKLOAD.ENGINE.trace, as lines of "ADDRESS<tab>BYTES<tab>TEXT".

# Addresses are too long for awk's numbers, and compare as padded strings.
function padded(address)
{
	return "x" substr("0000000000000000", length(address) + 1) address
}

# QEMU prints an instruction as words or halfwords, and llvm-mc wants bytes.
function bytes_of(code,    words, n, i, j, bytes)
{
	n = split(code, words, " ")
	for (i = 1; i <= n; i++) {
		for (j = 1; j < length(words[i]); j += 2)
			bytes = bytes " 0x" substr(words[i], big_endian ? j : length(words[i]) - j, 2)
	}
	return bytes
}

function convert(line,    address, text)
{
	address = padded(substr(line, 3, index(line, ":") - 3))
	sub(/^[^ ]* +/, "", line)
	text = substr(line, index(line, "  "))
	sub(/^ +/, "", text)
	gsub(/\t/, " ", text)
	return address "\t" bytes_of(substr(line, 1, index(line, "  "))) "\t" text "\n"
}

# The files of all the ranges that hold an address.
function files_of(address,    i, files)
{
	for (i in start) {
		if (start[i] <= address && address < end[i])
			files = files " " file[i]
	}
	return files
}

function flush(    files, n)
{
	for (n = split(owners[running], files, " "); n; n--)
		printf "%s", code[running] >(dir "/" files[n])
	running = ""
}

NR == FNR {
	file[NR] = $2 "." $3 ".trace"
	start[NR] = padded($4)
	end[NR] = padded($5)
	next
}

/^0x/ {
	translated = translated convert($0)
}

# A block is listed once, just before it first runs, and then known by its host address.
/^Trace/ {
	flush()
	running = $3
	if (translated) {
		split($4, state, "/")
		owners[running] = files_of(padded(state[2]))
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
