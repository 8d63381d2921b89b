# SPDX-License-Identifier: GPL-2.0
# Print "PASSED FAILED SKIPPED" for nested TAP. A result that follows deeper ones
# sums them up, so it counts only if it is the first to report a failure.

match($0, /^[# ]*(not )?ok [0-9]/) {
	match($0, /^[# ]*/)
	depth = RLENGTH
	bad = substr($0, depth + 1, 3) == "not"
	summary = depth < previous
	previous = depth

	if (bad && !(summary && failed > failed_before[depth]))
		failed++
	else if (!bad && !summary && substr($0, depth + 1) ~ /# *(SKIP|skip|XFAIL)/)
		skipped++
	else if (!bad && !summary)
		passed++
	failed_before[depth] = failed
}

END {
	print passed + 0, failed + 0, skipped + 0
}
