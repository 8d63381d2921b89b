# SPDX-License-Identifier: GPL-2.0
#
# usage: awk -f count-tap.awk [-v run=SUITE:GUEST -v skips=FILE | -v any_skip=1] LOG
#
# Print "PASSED FAILED SKIPPED" for nested TAP, and after that a line for each failure
# that the log does not show by itself: a plan that is missing or not kept, or a skip
# that FILE does not expect of that run. A result that follows deeper ones sums them up, so
# it counts only if it is the first to report a failure.

function fail(why)
{
	failed++
	complaints = complaints why "\n"
}

# The programs at this depth and deeper have ended.
function close_from(top,	depth)
{
	for (depth = deepest; depth >= top; depth--) {
		if (depth in started && !(depth in plan))
			fail("line " started[depth] ": a test program ended without a plan")
		else if (depth in started && plan[depth] != results[depth] + 0)
			fail("line " started[depth] ": " results[depth] + 0 " results for a plan of " \
			     plan[depth])
		delete started[depth]
		delete plan[depth]
		delete results[depth]
	}
}

function open_at(depth)
{
	if (!(depth in started))
		started[depth] = NR
	if (depth > deepest)
		deepest = depth
}

function skip(text,	i)
{
	for (i = 1; i <= nr_expected; i++) {
		if (text ~ expected[i]) {
			skipped++
			return
		}
	}
	fail("line " NR ": an unexpected skip: " text)
}

BEGIN {
	deepest = 0
	if (any_skip)
		expected[++nr_expected] = "."
	while (skips && (getline <skips) > 0) {
		for (name in sets)
			gsub(name, sets[name])
		if ($2 == "=")
			sets[$1] = $3
		else if (split($0, fields, /\t+/) == 2 && run ~ "(^|:)(" fields[1] ")$")
			expected[++nr_expected] = fields[2]
	}
}

{
	match($0, /^[# ]*/)
	depth = RLENGTH
	text = substr($0, depth + 1)
}

text ~ /^K?TAP version/ {
	close_from(depth)
	open_at(depth)
}

text ~ /^1\.\.[0-9]+/ {
	open_at(depth)
	plan[depth] = substr(text, 4) + 0
	if (text ~ /# *SKIP/) {
		skip(text)
		previous = depth
	}
}

text ~ /^(not )?ok [0-9]/ {
	close_from(depth + 1)
	open_at(depth)
	results[depth]++
	bad = text ~ /^not/
	summary = depth < previous
	previous = depth

	if (bad && !(summary && failed > failed_before[depth]))
		failed++
	else if (!bad && !summary && text ~ /# *(SKIP|skip|XFAIL)/)
		skip(text)
	else if (!bad && !summary)
		passed++
	failed_before[depth] = failed
}

END {
	close_from(0)
	printf "%d %d %d\n%s", passed, failed, skipped, complaints
}
