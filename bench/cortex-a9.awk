# SPDX-License-Identifier: GPL-2.0
# llvm-mca's Cortex-A9 has no timing for IT, nor for a transfer of several registers. The core
# folds the first away, and moves two registers in a cycle. Rewrite a listing to say that.

$1 ~ /^it[te]*$/ {
	next
}

$1 ~ /^(push|pop|ldm|stm)/ {
	base = $1 ~ /^p/ ? "sp" : $2
	gsub(/[!,]/, "", base)
	list = substr($0, index($0, "{") + 1)
	count = split(list, registers, /[,} ]+/) - 1
	returns = sub(/pc/, "lr", registers[count])
	for (i = 1; i <= count; i += 2)
		printf "\t%s %s, [%s]\n", $1 ~ /^(pop|ldm)/ ? "ldr" : "str", registers[i], base
	if (returns)
		print "\tbx lr"
	next
}

{
	print
}
