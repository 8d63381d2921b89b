# SPDX-License-Identifier: GPL-2.0
# The documents' figures. The input is an array of the benchmark's reports, one a
# target, each with the JSON of bench/profile under "mca" and the table of the whole path under
# "path". $libxdp and $sizes are the output of those measurements.

def groups: "helper-free", "classic", "lists", "generated", "helpers", "real", "deployed";
def group_title: { "helper-free": "Helper-free filters", real: "Real programs",
		   classic: "Classic filters", lists: "Rule lists",
		   helpers: "LPM, NAT and tunnels", deployed: "Deployed shapes",
		   generated: "Generated lists" }[.];

def series:
	["#0072b2", "#b8d4e6", "#009e73", "#cc79a7", "#e69f00", "#d55e00", "#56b4e9", "#666666"] as $colours
	| [groups | { name: group_title, group: . },
	   (select(. == "helper-free") | { name: "The same C, by clang -O2", group: ., clang: true })]
	| [to_entries[] | .value + { colour: $colours[.key] }];
def mean_of($one): .means[$one.group] | if $one.clang then .jit_over_clang else .jit_over_rejit end;
def title: { thumb2: "Thumb-2", a32: "A32" }[.target] // .target;

def fixed($places):
	if . == null then "n/a"
	elif $places == 0 then round | tostring
	else pow(10; $places) as $scale | (. * $scale | round) as $n
		| "\($n / $scale | floor).\($n % $scale + $scale | tostring | .[1:])"
	end;

def geometric_mean: if length > 0 then map(log) | add / length | exp else null end;
def over($group; figure): [.workloads[] | select(.group == $group) | figure] | geometric_mean;

# A reST table of an array of rows of strings, the first of which is the heading.
def table:
	(transpose | map(map(length) | max)) as $widths
	| def line: [to_entries[] | ((" " * ($widths[.key] - (.value | length))) // "") as $pad
		| if .key == 0 then .value + $pad else $pad + .value end] | join("  ");
	($widths | map("=" * .) | join("  ")) as $rule
	| "", $rule, (.[0] | line), $rule, (.[1:][] | line), $rule, "";

def row($name; cell): [$name] + map(cell);

# The same in Markdown.
def markdown:
	def line: "| \(join(" | ")) |";
	"", (.[0] | line, "|---|\(.[1:] | map("---:|") | add)"), (.[1:][] | line), "";

def headline: . as $reports | [
	row("In-tree JIT's instructions ÷ rejit's"; title),
	(series[] | select(.clang | not) as $one
		| $reports | row($one.name; mean_of($one) | fixed(2)))
] | markdown;

# The rows of a printed table, after its $headings lines. Two spaces part its columns.
def parse($headings): [split("\n")[$headings:][] | select(. != "") | [splits("  +|\t")]];

def paths: .path | gsub(" +"; "  ") | parse(2)
	| map({ name: .[0], interpreter: .[1], jit: .[2], rejit: .[3] });
def saved($engine): if .[$engine] == "-" then "n/a"
	else "\(100 - 100 * (.rejit | tonumber) / (.[$engine] | tonumber) | fixed(0))%" end;

def whole_path: [
	["Whole path", "Interpreter", "JIT", "rejit", "Saving over interpreter", "Saving over JIT"],
	(.[] | title as $title | paths[]
		| ["\($title), \(.name)", .interpreter, .jit, .rejit, saved("interpreter"), saved("jit")])
] | table;

def savings:
	def in($target; $name; $engine): .[] | select(.target == $target)
		| [$name] + (paths | map(saved($engine)));
	[["Instructions saved on the whole path"] + (.[0] | paths | map("`\(.name)`")),
	 in("thumb2"; "32-bit ARM, from the interpreter"; "interpreter"),
	 in("thumb2"; "32-bit ARM, from the JIT"; "jit"),
	 in("arm64"; "arm64, from the JIT"; "jit"),
	 in("s390x"; "s390x, from the JIT"; "jit")] | markdown;

def libxdp: [["In the dispatcher", "JIT", "rejit", "Ratio"]] + ($libxdp | parse(1)) | table;

def sizes:
	def thousands: tonumber / 1000 | ceil | tostring | sub("(?<a>.)(?<b>...)$"; "\(.a),\(.b)");
	[["What", "Bytes"], ($sizes | parse(0)[] | [.[0], "\(.[1] | thousands),000"])] | table;

def means: [
	row("Geometric mean"; title),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), JIT / rejit"; .means[$group].jit_over_rejit | fixed(2))),
	row("Rule lists in C, JIT / clang"; .means.lists.jit_over_clang | fixed(2)),
	row("Helper-free filters, JIT / clang"; .means["helper-free"].jit_over_clang | fixed(2)),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), interpreter / rejit";
		      over($group; (.interpreter // empty) / .rejit) | fixed(1))),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), code bytes, rejit / JIT";
		      over($group; .rejit_bytes / (.jit_bytes // empty)) | fixed(2)))
] | table;

# The whole of bench/counts.tsv.
def counts:
	["interpreter", "jit", "rejit", "rejit_calls", "clang", "jit_bytes", "rejit_bytes"] as $keys
	| ["target", "kernel", "workload"] + $keys,
	  (.[] | [.target, .kernel] + (.workloads[] | [.name, (.[$keys[]] | fixed(0))]))
	| @tsv;

def translation:
	def large: [.workloads[] | select(.bpf_insns > 500 and .load)];
	def range_of(figure; $places): large | map(figure)
		| "\(min | fixed($places))-\(max | fixed($places))";
	[row("Above 500 BPF instructions"; title),
	 row("Instructions per BPF instruction"; range_of(.translation / .bpf_insns; 0)),
	 row("Translation / load and verification"; range_of(.translation / .load; 2)),
	 row("Peak bytes per BPF instruction"; range_of(.peak_memory / .bpf_insns; 0))
	] | table;

# A helper would count for one cycle as a call, and for all of them if inlined.
def cycles_on($core; $key):
	def modelled: groups | select(. != "helpers");
	def ratios($group; ratio): [.workloads[] | select(.group == $group) | .name] as $names
		| [.mca.workloads[] | select(.name | IN($names[])) | ratio];
	def gains($group): ratios($group; select(.jit) | .jit[$key] / (.rejit_calls // .rejit)[$key]);
	map(select(.mca[$core])) |
	[row("Cycles"; title),
	 row("Model"; .mca[$core]),
	 (modelled as $group
		| row("\($group | group_title), JIT / rejit"; gains($group) | geometric_mean | fixed(2))),
	 row("Worst workload, JIT / rejit"; [gains(modelled)[]] | min | fixed(2)),
	 row("Helper-free filters, rejit / clang";
	     ratios("helper-free"; .rejit[$key] / .clang[$key]) | geometric_mean | fixed(2))] | table;
def cycles: cycles_on("core"; "cycles");
def small_cycles: cycles_on("small_core"; "small_cycles");

# Of the program's own code, as the JIT's and then rejit's.
def branches:
	. as $reports | [row("Branches, JIT / rejit"; title),
	 (.[0].workloads[] | select(.group == "lists") | .name as $name | $reports
		| row($name; .mca.workloads[] | select(.name == $name)
		      | "\(.jit.branches) / \(.rejit.branches)"))] | table;

# Horizontal bars, a block of them for each target, with the in-tree JIT at 1.
def chart:
	([series[] as $one | .[] | mean_of($one)] | max | ceil) as $limit
	| def x: 100 + . * 560 / $limit | round;
	def bar($y; $colour): "<rect x='100' y='\($y)' width='\(x - 100)' height='13' fill='\($colour)'/>",
		"<text x='\(x + 5)' y='\($y + 11)'>\(fixed(2))</text>";
	(series | length * 15 + 17) as $block | (series | (length / 3 | ceil) * 17 + 38) as $start
	| (length * $block + $start) as $bottom
	| "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='\($bottom + 28)'"
		+ " font-family='sans-serif' font-size='12' fill='#222'>",
	  "<rect width='100%' height='100%' fill='white'/>",
	  "<text x='10' y='20' font-size='14' font-weight='bold'>In-tree JIT's instructions per"
		+ " packet ÷ rejit's (geometric mean, counted in QEMU)</text>",
	  (series | to_entries[] | (10 + .key % 3 * 220) as $x
		| (33 + (.key / 3 | floor) * 17) as $y | .value
		| "<rect x='\($x)' y='\($y)' width='12' height='12' fill='\(.colour)'/>",
		  "<text x='\($x + 17)' y='\($y + 10)'>\(.name)</text>"),
	  (to_entries[] | ($start + 6 + .key * $block) as $top | .value as $report
		| "<text x='10' y='\($top + $block / 2 - 4 | floor)' font-size='14'>\($report | title)</text>",
		  (series | to_entries[] | ($top + .key * 15) as $y | .value as $one
			| $report | mean_of($one) | values | bar($y; $one.colour))),
	  "<path d='M\(1 | x) \($start)V\($bottom)' stroke='#222' stroke-dasharray='4 3'/>",
	  "<text x='\(1 | x)' y='\($bottom + 16)' text-anchor='middle'>in-tree JIT = 1</text>",
	  "</svg>";
