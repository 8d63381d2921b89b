# SPDX-License-Identifier: GPL-2.0
#
# usage: SKIPS=REGEX awk [-v status=N] -f count-tap.awk LOG
#
# Print "PASSED FAILED SKIPPED" for nested TAP, and after that a line for each failure
# that the log does not show by itself: a plan that is missing or not kept, a skip that
# does not match SKIPS, and, if the run's exit status is given, a run that ended with an
# error or passed nothing. A result that follows deeper ones sums them up, so it counts
# only if it is the first to report a failure.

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

function skip(text)
{
	if (ENVIRON["SKIPS"] != "" && text ~ ENVIRON["SKIPS"])
		skipped++
	else
		fail("line " NR ": an unexpected skip: " text)
}

BEGIN {
	deepest = 0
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
	if (status != "" && !failed && (status + 0 || !passed))
		fail("it passed " passed + 0 ", and its status was " status)
	printf "%d %d %d\n%s", passed, failed, skipped, complaints
}
