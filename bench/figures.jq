# SPDX-License-Identifier: GPL-2.0
# The documents' figures. The input is an array of the benchmark's reports, one a
# target, each with the output of bench/cycles under "mca".

def groups: "helper-free", "real", "classic";
def group_title: { "helper-free": "Helper-free filters", real: "Real programs",
		   classic: "Classic filters" }[.];
def title: { thumb2: "Thumb-2", a32: "A32" }[.target] // .target;

def fixed($places):
	if . == null then "n/a"
	elif $places == 0 then round | tostring
	else pow(10; $places) as $scale | (. * $scale | round) as $n
		| "\($n / $scale | floor).\($n % $scale + $scale | tostring | .[1:])"
	end;

def geometric_mean: map(log) | add / length | exp;

# A reST table of an array of rows of strings, the first of which is the heading.
def table:
	(transpose | map(map(length) | max)) as $widths
	| def line: [to_entries[] | ((" " * ($widths[.key] - (.value | length))) // "") as $pad
		| if .key == 0 then .value + $pad else $pad + .value end] | join("  ");
	($widths | map("=" * .) | join("  ")) as $rule
	| "", $rule, (.[0] | line), $rule, (.[1:][] | line), $rule, "";

def row($name; cell): [$name] + map(cell);

def headline:
	"",
	"| In-tree JIT's instructions ÷ rejit's | \(map(title) | join(" | ")) |",
	"|---|\(map("---:|") | add)",
	(groups as $group | row($group | group_title; .means[$group].jit_over_rejit | fixed(2))
		| "| \(join(" | ")) |"),
	"";

def means: [
	row("Geometric mean"; title),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), JIT / rejit"; .means[$group].jit_over_rejit | fixed(2))),
	row("Helper-free filters, JIT / clang"; .means["helper-free"].jit_over_clang | fixed(2)),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), interpreter / rejit";
		      .means[$group].interpreter_over_rejit | fixed(1))),
	(groups as $group | ($group | group_title) as $name
		| row("\($name), code bytes, rejit / JIT";
		      .means[$group].rejit_bytes_over_jit | fixed(2)))
] | table;

def counts: .[] |
	"", "\(title), in Linux \(.kernel):",
	([["Workload", "Interpreter", "JIT", "rejit", "clang", "JIT bytes", "rejit bytes"],
	  (.workloads[] | [.name] + ([.interpreter, .jit, .rejit, .clang, .jit_bytes, .rejit_bytes]
		| map(fixed(0))))] | table);

def translation:
	def large: [.workloads[] | select(.bpf_insns > 500 and .load)];
	def range_of(figure; $places): large | map(figure)
		| "\(min | fixed($places))-\(max | fixed($places))";
	[row("Above 500 BPF instructions"; title),
	 row("Instructions per BPF instruction"; range_of(.translation / .bpf_insns; 0)),
	 row("Translation / load and verification"; range_of(.translation / .load; 2)),
	 row("Peak bytes per BPF instruction"; range_of(.peak_memory / .bpf_insns; 0))] | table;

def cycles:
	def gains($group): [.workloads[] | select(.group == $group) | .name] as $names
		| [.mca.workloads[] | select(.name | IN($names[])) | .jit.cycles / .rejit.cycles];
	[row("Cycles, JIT / rejit"; title),
	 row("Model"; .mca.core),
	 (groups as $group | row($group | group_title; gains($group) | geometric_mean | fixed(2))),
	 row("Worst workload"; [gains(groups)[]] | min | fixed(2))] | table;

# Horizontal bars, a block of them for each target, with the in-tree JIT at 1.
def chart:
	(map(.means[].jit_over_rejit, .means[].jit_over_clang) | max | ceil) as $limit
	| def x: 100 + . * 560 / $limit | round;
	def bar($y; $colour): "<rect x='100' y='\($y)' width='\(x - 100)' height='13' fill='\($colour)'/>",
		"<text x='\(x + 5)' y='\($y + 11)'>\(fixed(2))</text>";
	[{ name: "rejit, helper-free", colour: "#0072b2", group: "helper-free" },
	 { name: "clang -O2, helper-free", colour: "#b8d4e6", group: "helper-free", clang: true },
	 { name: "rejit, real programs", colour: "#d55e00", group: "real" },
	 { name: "rejit, classic filters", colour: "#009e73", group: "classic" }] as $series
	| (length * 76 + 56) as $bottom
	| "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='\($bottom + 28)'"
		+ " font-family='sans-serif' font-size='12' fill='#222'>",
	  "<rect width='100%' height='100%' fill='white'/>",
	  "<text x='10' y='20' font-size='14' font-weight='bold'>Times fewer instructions per"
		+ " packet than the in-tree JIT (geometric mean, QEMU)</text>",
	  ($series | to_entries[] | (10 + .key * 176) as $x | .value
		| "<rect x='\($x)' y='33' width='12' height='12' fill='\(.colour)'/>",
		  "<text x='\($x + 17)' y='43'>\(.name)</text>"),
	  (to_entries[] | (60 + .key * 76) as $top | .value as $report
		| "<text x='10' y='\($top + 35)' font-size='14'>\($report | title)</text>",
		  ($series | to_entries[] | ($top + .key * 15) as $y | .value as $one
			| $report.means[$one.group]
			| if $one.clang then .jit_over_clang else .jit_over_rejit end
			| bar($y; $one.colour))),
	  "<path d='M\(1 | x) 54V\($bottom)' stroke='#222' stroke-dasharray='4 3'/>",
	  "<text x='\(1 | x)' y='\($bottom + 16)' text-anchor='middle'>in-tree JIT = 1</text>",
	  "</svg>";
