// SPDX-License-Identifier: GPL-2.0
/*
 * What running code on one emulated CPU cannot show: the order of memory accesses,
 * their number and size, and defences against speculation. Each check is a small
 * program and a regular expression, which its listing must match or must not.
 */
#include <err.h>
#include <regex.h>

#include "arch/arm/arm.h"
#include "arch/arm64/arm64.h"
#include "arch/s390/s390.h"
#include "compiler/compile_only.h"

/* Before each program, these hold unknown numbers and two pointers that may be the same. */
#define R0		BPF_REG_0
#define R1		BPF_REG_1
#define R2		BPF_REG_2
#define P		BPF_REG_6
#define Q		BPF_REG_7
#define FP		BPF_REG_10

#define INSN(...)		{ __VA_ARGS__ }
#define LOAD(size, reg, at, off)	INSN(BPF_LDX | BPF_MEM | BPF_##size, reg, at, off)
#define STORE(size, at, off, reg)	INSN(BPF_STX | BPF_MEM | BPF_##size, at, reg, off)
#define ATOMIC(size, op, a, b)	INSN(BPF_STX | BPF_ATOMIC | BPF_##size, a, b, 0, op)
#define OP(op, dst, src)	INSN(BPF_ALU64 | BPF_##op | BPF_X, dst, src)
#define OP_K(op, dst, imm)	INSN(BPF_ALU64 | BPF_##op | BPF_K, dst, 0, 0, imm)
#define SKIP_IF(op, reg, imm, n) INSN(BPF_JMP | BPF_##op | BPF_K, reg, 0, n, imm)
#define CALL(helper)		INSN(BPF_JMP | BPF_CALL, .imm = helper)
#define LOOKUP(map)		OP(MOV, R2, P), INSN(LD_IMM64, R1, BPF_PSEUDO_MAP_IDX, 0, map),	\
				INSN(0), CALL(HELPER_LOOKUP), OP(MOV, R1, R0)
#define COUNTED_LOOP		OP_K(MOV, R1, 0), SKIP_IF(JGE, R1, 9, 3), OP(MOV, R2, R1),	\
				OP_K(AND, R2, 15), STORE(DW, P, 64, R2), OP_K(ADD, R1, 1),	\
				SKIP_IF(JNE, R1, 9, -6)
#define NOSPEC			INSN(REJIT_NOSPEC)
#define LEAVE_IF(op, reg, imm)	SKIP_IF(op, reg, imm, 1), INSN(BPF_JMP | BPF_EXIT)

#define FAR		BIT_ULL(40)

/* The last IR before selection. */
#define IR		"sink"
#define LINE		"[^\n]*"
#define NEXT		LINE "\n" LINE
#define TWO_LOADS	"load.u8" LINE "\\+64.*load.u8" LINE "\\+64"

/**
 * struct check - what some listing must show
 * @name: for the report
 * @insns: the program
 * @pattern: must match, or with a leading '!' must not
 * @pass: whose listing is meant; NULL for the machine code
 * @targets: the names of those that it is for; NULL for all
 * @with: it is for sets of features that have all of these
 * @without: and none of these
 * @repeats: @insns is one rule, which comes so many times more. Its constants but 0 grow.
 * @nr_rules: in place of @insns, a list of so many hosts
 * @far: the code is out of direct reach of the helpers
 * @nested: %MAP_ARRAY is inside the maps of maps
 * @optimised: it is for optimised code only
 */
struct check {
	const char *name;
	struct bpf_insn insns[8];
	const char *pattern;
	const char *pass;
	const char *targets;
	u32 with, without, repeats, nr_rules;
	bool far, nested, optimised;
};

#define ON_ARM		.targets = "thumb2 a32"
#define ON_ARM64	.targets = "arm64"
#define ON_S390		.targets = "s390x"
#define ARM_BARRIER	"(dmb ish|c7, c10, 5)\n"

#define FULLY_ORDERED(name, size, op, lse, interlocked)						\
	{ name, { ATOMIC(size, op, P, R1) }, ARM_BARRIER ".*ldrex.*strex.*" ARM_BARRIER, ON_ARM },\
	{ name, { ATOMIC(size, op, P, R1) }, lse, ON_ARM64, .with = REJIT_ARM64_LSE },		\
	{ name, { ATOMIC(size, op, P, R1) }, "ldxr.*stlxr" NEXT "cbnz" NEXT "dmb ish\n",	\
	  ON_ARM64, .without = REJIT_ARM64_LSE },						\
	{ name, { ATOMIC(size, op, P, R1) }, interlocked, ON_S390, .with = REJIT_S390_Z196 },	\
	{ name, { ATOMIC(size, op, P, R1) }, " cs[yg] ", ON_S390, .without = REJIT_S390_Z196 }

#define FETCHES(op, lse, interlocked)								\
	FULLY_ORDERED("32-bit " #op " is fully ordered", W, op, lse, interlocked),		\
	FULLY_ORDERED("64-bit " #op " is fully ordered", DW, op, lse, interlocked)

/* The instruction that uses SLOW's result must wait, so the scheduler would fill the gap. */
#define SLOW		INSN(BPF_ALU | BPF_MUL | BPF_X, R2, R2)
/* Without this, a load could be held back merely because it reuses a register. */
#define KEEP_REGISTERS	OP(ADD, R1, P), OP(MOV, R0, R2)
#define SCHEDULED	.targets = "thumb2 a32 arm64", .optimised = true
#define IN_ORDER(a, b)	"#" #a "].*#" #b "]"

#define SERIALISED	NEXT "bcr 14, 0"

static const struct check checks[] = {
	FETCHES(BPF_ADD | BPF_FETCH, "ldaddal ", "laag? " SERIALISED),
	FETCHES(BPF_AND | BPF_FETCH, "ldclral ", "lang? " SERIALISED),
	FETCHES(BPF_OR | BPF_FETCH, "ldsetal ", "laog? " SERIALISED),
	FETCHES(BPF_XOR | BPF_FETCH, "ldeoral ", "laxg? " SERIALISED),
	FETCHES(BPF_XCHG, "swpal ", " cs[yg] "),
	FETCHES(BPF_CMPXCHG, "casal ", " cs[yg] "),
	{ "a fetch whose value is unused stays ordered",
	  { ATOMIC(W, BPF_ADD | BPF_FETCH, P, R2) }, "fetch.add", IR },
	{ "an unused exchange does not target the zero register",
	  { ATOMIC(W, BPF_XCHG, P, R2) }, "!swpal [^,]*, wzr", ON_ARM64 },
	{ "an addition without a result is atomic", { ATOMIC(DW, BPF_ADD, P, R1) },
	  "strexd|stxr|stadd| laag | csg | agsi " },
	{ "an exclusive store is tried again", { ATOMIC(W, BPF_ADD, P, R1) },
	  "strex" NEXT "(cmp|teq)" NEXT "bne[.n]* \\.-", ON_ARM },
	{ "an exclusive store is tried again", { ATOMIC(W, BPF_ADD, P, R1) },
	  "stxr" NEXT "cbnz [^,]*, \\.-", ON_ARM64, .without = REJIT_ARM64_LSE },
	{ "compare and swap is tried again", { ATOMIC(W, BPF_XCHG, P, R1) },
	  " csy " NEXT "\\.-", ON_S390 },
	{ "acquire", { ATOMIC(W, BPF_LOAD_ACQ, R1, P) }, "ldr" NEXT ".*" ARM_BARRIER, ON_ARM },
	{ "acquire", { ATOMIC(W, BPF_LOAD_ACQ, R1, P) }, "ldar ", ON_ARM64 },
	{ "release", { ATOMIC(H, BPF_STORE_REL, P, R1) }, ARM_BARRIER ".*strh", ON_ARM },
	{ "release", { ATOMIC(H, BPF_STORE_REL, P, R1) }, "stlrh ", ON_ARM64 },

	{ "a load does not pass an atomic",
	  { LOAD(B, R1, P, 64), ATOMIC(W, BPF_XCHG, Q, R2) }, "load.u8.*fetch", IR },
	{ "a load is made again after an acquire",
	  { STORE(B, P, 64, R1), ATOMIC(W, BPF_LOAD_ACQ, R0, Q), LOAD(B, R1, P, 64) },
	  "acquire.*load.u8", IR },
	{ "stores do not merge across a release",
	  { STORE(B, P, 64, R1), ATOMIC(W, BPF_STORE_REL, Q, R0), OP_K(RSH, R1, 8),
	    STORE(B, P, 65, R1) }, "store.u8.*release.*store.u8", IR },
	{ "a load is not repeated after a call",
	  { LOAD(H, BPF_REG_8, P, 64), STORE(B, Q, 0, BPF_REG_8), CALL(HELPER_MIX0),
	    OP(MOV, R1, BPF_REG_8) }, "!(ldrh| llg?h).*(ldrh| llg?h)" },
	{ "a load that is tested and then used is made once",
	  { LOAD(B, R1, P, 64), SKIP_IF(JGT, R1, 7, 1), OP(ADD, R0, R1) },
	  "!(ldrb| llg?c | cliy? | tmy? ).*(ldrb| llg?c | cliy? | tmy? )" },
	{ "no byte between two loads is read",
	  { LOAD(B, R1, P, 64), LOAD(B, R2, P, 66), OP_K(LSH, R2, 16), OP(OR, R1, R2) },
	  "load.u8.*load.u8", IR },
	{ "three bytes are not read as four",
	  { LOAD(H, R1, P, 64), LOAD(B, R2, P, 66), OP_K(LSH, R2, 16), OP(OR, R1, R2) },
	  "!load.u32" LINE "\\+64", IR },
	{ "an address that may be unaligned is not given to LDRD or STRD",
	  { LOAD(DW, R1, P, 64) }, "!(ldrd" LINE "#64|strd" LINE "#128)", ON_ARM },
	{ "a load stays behind its dominating branch",
	  { SKIP_IF(JGT, R2, 7, 1), LOAD(B, R1, P, 64) }, "!load.u8.*(branch|select)", IR },
	{ "a store stays behind its dominating branch",
	  { SKIP_IF(JGT, R2, 7, 1), STORE(B, P, 64, R1) }, "branch.*store.u8", IR },
	{ "a load stays in its loop",
	  { LOAD(B, R1, P, 64), SKIP_IF(JEQ, R1, 0, -2) }, "in loop[^;]*load.u8", IR },

	{ "a load is scheduled above a store to its neighbour",
	  { SLOW, STORE(W, P, 64, R2), LOAD(B, R1, P, 68), KEEP_REGISTERS },
	  IN_ORDER(68, 64), SCHEDULED },
	{ "but not above a store to its own byte",
	  { SLOW, STORE(W, P, 64, R2), LOAD(B, R1, P, 67), KEEP_REGISTERS },
	  IN_ORDER(64, 67), SCHEDULED },
	{ "nor above a store through another pointer",
	  { SLOW, STORE(W, P, 64, R2), LOAD(B, R1, Q, 68) }, IN_ORDER(64, 68), SCHEDULED },
	{ "nor above a load that may be of the same byte",
	  { SLOW, LOAD(B, R0, R2, 64), LOAD(B, R1, P, 68) }, IN_ORDER(64, 68), SCHEDULED },
	{ "nor above a release", { SLOW, ATOMIC(W, BPF_STORE_REL, Q, R2), LOAD(B, R1, P, 68) },
	  "(stlr|dmb|c7, c10).*#68]", SCHEDULED },
	{ "nor above a branch", { SLOW, SKIP_IF(JGT, R2, 7, 1), LOAD(B, R1, P, 68) },
	  "\\.\\+[0-9]+ .*#68]", SCHEDULED },
	{ "nor above a speculation barrier",
	  { SLOW, STORE(W, P, 64, R2), NOSPEC, LOAD(B, R1, P, 68) },
	  "#64].*( sb|isb)\n.*#68]", ON_ARM64, .with = REJIT_ARM64_NOSPEC },
	{ "stores stay in order", { SLOW, STORE(W, P, 64, R2), STORE(B, P, 72, R0) },
	  IN_ORDER(64, 72), SCHEDULED },
	{ "the frame is dropped after its last use",
	  { STORE(DW, BPF_REG_10, -8, R0), SLOW, OP_K(AND, R2, 7), OP(ADD, R2, BPF_REG_10),
	    LOAD(B, R1, R2, -8) }, "#-8].*add[.nw]* sp", SCHEDULED },

	{ "a mask survives the test that makes it redundant",
	  { SKIP_IF(JGT, R1, 3, 3), OP_K(AND, R1, 3), OP(ADD, P, R1), LOAD(B, R1, P, 0) },
	  "and v[0-9]+, 3\n", IR },
	{ "a tested value is not replaced by its constant",
	  { SKIP_IF(JNE, R1, 77, 2), OP(ADD, P, R1), LOAD(B, R1, P, 0) },
	  "!load.u8" LINE "77", IR },
	{ "the verifier's mask does not become a branch",
	  { OP_K(MOV, R2, 99), OP(SUB, R2, R1), OP(OR, R2, R1), OP_K(NEG, R2, 0),
	    OP_K(ARSH, R2, 63), OP(AND, R1, R2) }, "!branch|select", IR },
	{ "an array lookup masks its index", { LOOKUP(MAP_ARRAY) }, "and v[0-9]+, 3\n", IR,
	  .optimised = true },
	{ "an inner array's lookup is inlined, with that array's mask",
	  { LOOKUP(MAP_ARRAY_OF_MAPS), OP(MOV, R2, Q), CALL(HELPER_LOOKUP) },
	  "load.u32" NEXT "and v[0-9]+, v[0-9]+\n", IR, .nested = true, .optimised = true },
	{ "a loop's bounds decide a test of its counter", { COUNTED_LOOP }, "!branch.*branch", IR,
	  .optimised = true },
	{ "the mask behind that test stays", { COUNTED_LOOP }, "and v[0-9]+, 15\n", IR },
	{ "a pointer that may lead to the stack keeps only its own bytes in memory",
	  { STORE(DW, FP, -16, R1), OP(MOV, R2, FP), OP_K(ADD, R2, -8), SKIP_IF(JEQ, R0, 0, 1),
	    OP(MOV, R2, P), LOAD(B, R0, R2, 0), LOAD(DW, R1, FP, -16) },
	  "!store" LINE "frame", IR, .optimised = true },
	{ "a hash search notices that it has strayed into another bucket", { LOOKUP(MAP_KEYED) },
	  "phi(" LINE ",){2}", IR, .optimised = true },
	{ "a table of rules masks its index", {}, "table.*load.*and v[0-9]+, 127\n.*load", IR,
	  .nr_rules = 100, .optimised = true },
	{ "the rules of a list load their field once",
	  { LOAD(B, R1, P, 64), LEAVE_IF(JNE, R1, 1) }, "!" TWO_LOADS, IR, .repeats = 15,
	  .optimised = true },
	{ "a few tests each load their field",
	  { LOAD(B, R1, P, 64), LEAVE_IF(JNE, R1, 1) }, TWO_LOADS, IR, .repeats = 3 },
	{ "rules load their field again after a store",
	  { LOAD(B, R1, P, 64), LEAVE_IF(JNE, R1, 1), STORE(B, Q, 0, R2) }, TWO_LOADS, IR,
	  .repeats = 15 },
	{ "rules load their field again after NOSPEC",
	  { LOAD(B, R1, P, 64), LEAVE_IF(JNE, R1, 1), NOSPEC }, TWO_LOADS, IR, .repeats = 15 },
	{ "a field that is compared with itself is loaded twice",
	  { LOAD(B, R1, P, 64), LOAD(B, R2, P, 64), INSN(BPF_JMP | BPF_JNE | BPF_X, R1, R2, 1),
	    INSN(BPF_JMP | BPF_EXIT) }, TWO_LOADS, IR, .repeats = 15 },
	{ "a list's load stays behind the test that each rule repeats",
	  { SKIP_IF(JEQ, R2, 0, 3), LOAD(B, R1, P, 64), LEAVE_IF(JNE, R1, 1) },
	  "branch.eq" LINE ", 0 ->.*load.u8", IR, .repeats = 15, .optimised = true },
	{ "no load passes NOSPEC", { STORE(B, P, 64, R1), NOSPEC, LOAD(B, R1, P, 64) },
	  "store.u8.*nospec.*load.u8", IR },
	{ "NOSPEC is SB", { NOSPEC }, " sb\n", ON_ARM64,
	  .with = REJIT_ARM64_NOSPEC | REJIT_ARM64_SB },
	{ "NOSPEC is DSB and ISB", { NOSPEC }, "dsb nsh" NEXT "isb", ON_ARM64,
	  .with = REJIT_ARM64_NOSPEC, .without = REJIT_ARM64_SB },
	{ "a far call goes through an expoline", { CALL(HELPER_MIX0), OP(MOV, R1, R0) },
	  "larl" LINE "14" NEXT "exrl" NEXT " j " NEXT " br " LINE "1\n", ON_S390,
	  .with = REJIT_S390_EXPOLINE, .far = true },
	{ "no indirect call is bare", { CALL(HELPER_MIX0), OP(MOV, R1, R0) }, "!basr", ON_S390,
	  .with = REJIT_S390_EXPOLINE, .far = true },
	{ "nor is a tail call or a return",
	  { INSN(LD_IMM64, R2, BPF_PSEUDO_MAP_IDX, 0, MAP_PROGRAMS), INSN(0),
	    OP(MOV, BPF_REG_3, R0), INSN(REJIT_TAIL_CALL) },
	  "![0-9a-f]  +[a-ik-z][a-z]* " NEXT " br ", ON_S390, .with = REJIT_S390_EXPOLINE },
	{ "no hint is used that the kernel does not", { CALL(HELPER_MIX0), OP(MOV, R1, R0) },
	  "!paciasp|autiasp|bti", ON_ARM64, .without = REJIT_ARM64_PAC | REJIT_ARM64_BTI },
	{ "erratum 835769: no multiply-accumulate follows an access",
	  { LOAD(DW, R0, P, 24), OP(MUL, R1, R2), OP(ADD, R1, R0) },
	  "ldr " NEXT "nop" NEXT "madd x", ON_ARM64, .optimised = true },
	{ "erratum 843419: nothing comes between ADRP and what overwrites its register",
	  { INSN(LD_IMM64, R1, 0, 0, ARENA_START + 8), INSN(.imm = FAR >> 32), STORE(DW, P, 24, R1),
	    LOAD(B, R1, P, 68), OP(MUL, R1, P) }, "adrp " NEXT " add ", ON_ARM64, .far = true },
	{ "the entry is a landing pad", { NOSPEC }, "^ *0:" LINE "(bti c|paciasp)", ON_ARM64,
	  .with = REJIT_ARM64_BTI },
	{ "a saved return address is signed", { CALL(HELPER_MIX0), OP(MOV, R1, R0) },
	  "paciasp.* bl.*autiasp" NEXT "ret", ON_ARM64, .with = REJIT_ARM64_PAC },
};

static char listing[1 << 16];

static void append_line(void *data, u32 insn, const char *line)
{
	size_t used = strlen(listing);

	snprintf(listing + used, sizeof(listing) - used, "%s\n", line);
}

static void link_program(const struct check *check)
{
	static struct test_case c;
	u32 count = ARRAY_SIZE(check->insns);

	case_init(&c, 0, ISA_V4 | MODEL);
	c.key_size = 4;
	c.exact = true;
	c.has_inner = check->nested;
	c.inner = MAP_ARRAY;
	if (check->nr_rules) {
		build_plain_list(&c, check->nr_rules, false);
		link_case(&c);
		return;
	}
	EMIT(&c, BPF_LDX_MEM(BPF_DW, P, R1, 0), BPF_LDX_MEM(BPF_DW, Q, R1, 8),
	     BPF_LDX_MEM(BPF_DW, R0, R1, 16), BPF_LDX_MEM(BPF_DW, R2, R1, 24),
	     BPF_LDX_MEM(BPF_DW, R1, R1, 32));
	while (!check->insns[count - 1].code)
		count--;
	for (u32 i = 0; i < count * (1 + check->repeats); i++) {
		struct bpf_insn insn = check->insns[i % count];

		if (BPF_CLASS(insn.code) == BPF_JMP && insn.imm)
			insn.imm += 3 * (i / count);
		append_insns(&c, &insn, 1);
	}
	EMIT(&c, BPF_STX_MEM(BPF_DW, Q, R1, 128), BPF_EXIT_INSN());
	link_case(&c);
}

static bool listing_matches(const char *pattern)
{
	regex_t regex;
	bool matches;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		errx(1, "not a regular expression: %s", pattern);
	matches = !regexec(&regex, listing, 0, NULL, 0);
	regfree(&regex);
	return matches;
}

static bool passes_in(const struct check *check, struct compilation *run)
{
	bool forbidden = *check->pattern == '!';
	char *line;

	*listing = '\0';
	run->options.dump = check->pass ?: "encode";
	run->options.print = append_line;
	if (check->far)
		run->options.arena_start += FAR;
	if (!compile_case(run) && *listing &&
	    listing_matches(check->pattern + forbidden) != forbidden)
		return true;
	test_log("%s -O%d -f%#x: %s", run->options.target->name, run->options.optimise,
		 run->options.features, run->refusal.reason);
	for (line = strtok(listing, "\n"); line; line = strtok(NULL, "\n"))
		test_log("%s", line);
	return false;
}

/* In every way to translate that it applies to, of which there must be one. */
static bool passes(const struct check *check)
{
	const struct test_target *target;
	u32 variant, nr_passed = 0;
	struct compilation run;

	link_program(check);
	for (target = test_targets; target->target; target++) {
		if (check->targets && !strstr(check->targets, target->target->name))
			continue;
		for (variant = 0; variant < 2 * target->nr_sets; variant++) {
			prepare_compilation(&run, target, variant);
			if (check->with & ~run.options.features ||
			    check->without & run.options.features ||
			    (check->optimised && !run.options.optimise))
				continue;
			if (!passes_in(check, &run))
				return false;
			nr_passed++;
		}
	}
	return nr_passed;
}

int main(void)
{
	const struct check *check;

	plan(ARRAY_SIZE(checks));
	for (check = checks; check < checks + ARRAY_SIZE(checks); check++)
		report(passes(check), check->targets ?: "all", check->name);
	finish_tests();
}
