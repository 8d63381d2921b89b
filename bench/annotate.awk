# SPDX-License-Identifier: GPL-2.0
# The first file is a trace from split-trace.awk. The second has a "range" line
# and then the output of "rejit dump" for each program. Print the instructions of
# the given workload and engine that ran, under their headings, with their counts.

# An image is far smaller than what seven digits span.
function low_bits(hex,    i, value)
{
	for (i = length(hex) > 7 ? length(hex) - 6 : 1; i <= length(hex); i++)
		value = value * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
	return value
}

NR == FNR {
	count[low_bits($1)]++
	next
}

$1 == "range" {
	wanted = $2 == workload && $3 == engine
	base = low_bits($4)
	next
}

!wanted {
	next
}

/^\t/ && $1 ~ /^[0-9a-f]+:$/ {
	runs = count[(base + low_bits(substr($1, 1, length($1) - 1))) % 16 ^ 7]
	sub(/^\t+/, "")
	if (runs)
		printf "%s%s%5dx  %s\n", source, insn, runs, $0
	if (runs)
		source = ""
	insn = ""
	next
}

/^;/ {
	source = "\t\t\t\t" $0 "\n"
}

/^ *[0-9]+: / {
	insn = "\t\t\t\t" $0 "\n"
}
