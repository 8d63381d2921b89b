// SPDX-License-Identifier: GPL-2.0
/* The rejit command: its command line and its help. */
#include <fcntl.h>
#include <getopt.h>
#include <locale.h>
#include <unistd.h>

#include "tools/commands/commands.h"

enum option_id {
	OPT_MEMBERS,
	OPT_NO_MEMBERS,
	OPT_EXCLUDE,
	OPT_SECONDS,
	OPT_TIMEOUT,
	OPT_WORK,
	OPT_EXACT,
	OPT_FROM_FILE,
	OPT_PCAP,
	OPT_PROGRAM,
	OPT_TYPE,
	OPT_MAPS_FROM,
	OPT_MAP_SIZE,
	OPT_TARGET,
	OPT_FEATURES,
	OPT_OPT,
	OPT_NO_INLINE,
	OPT_PASS,
	OPT_OUTPUT,
	OPT_JSON,
	OPT_HELP,
	OPT_VERSION,
	NR_OPTIONS
};

#define OPT(name)	BIT(OPT_##name)
#define COMMON_OPTIONS	(OPT(JSON) | OPT(HELP) | OPT(VERSION))
#define COMPILE_OPTIONS	(OPT(TARGET) | OPT(FEATURES) | OPT(OPT))
#define TUNING_OPTIONS	((REJIT_SMALL ? OPT(OPT) : COMPILE_OPTIONS) | OPT(NO_INLINE))
#define CHAIN_OPTIONS	(OPT(MEMBERS) | OPT(NO_MEMBERS))
#define FILTER_OPTIONS	(OPT(FROM_FILE) | OPT(PROGRAM))
#define MAP_OPTIONS	(OPT(MAPS_FROM) | OPT(MAP_SIZE))
#define LISTING_OPTIONS	(OPT(PASS) | OPT(OUTPUT))

static const struct {
	const char *name;
	const char *value;
	const char *help;
} options[NR_OPTIONS] = {
	[OPT_MEMBERS]	= { "members", NULL, "take its whole chain of tail calls" },
	[OPT_NO_MEMBERS] = { "no-members", NULL, "take the one program, not its chain" },
	[OPT_EXCLUDE]	= { "exclude", "NAME", "leave out this name or tag; may be repeated" },
	[OPT_SECONDS]	= { "seconds", "N", "how long to measure (10)" },
	[OPT_TIMEOUT]	= { "timeout", "N", "seconds that each proof may take (120)" },
	[OPT_WORK]	= { "work", "N", "limit each proof by counted work, the same on any host" },
	[OPT_EXACT]	= { "exact", NULL, "include kernel addresses, seeds and frozen data" },
	[OPT_FROM_FILE]	= { "file", "FILE", "or -F: read the filter from there, as tcpdump does" },
	[OPT_PCAP]	= { "pcap", "CAPTURE", "the packets: pcap or pcapng files, or -" },
	[OPT_PROGRAM]	= { "program", "NAME", "one program of an object that has several" },
	[OPT_TYPE]	= { "type", "TYPE", "xdp, tc, socket...: if its section does not say" },
	[OPT_MAPS_FROM]	= { "maps-from", "FROM", "a PROG, or a directory of pins, to copy" },
	[OPT_MAP_SIZE]	= { "map-size", "MAP=N", "give a map N entries; may be repeated" },
	[OPT_TARGET]	= { "target", "TARGET", NULL },
	[OPT_FEATURES]	= { "features", "LIST", "CPU features: none, NAME or -NAME, with commas" },
	[OPT_OPT]	= { "opt", "0|1", "0 skips the optimiser" },
	[OPT_NO_INLINE]	= { "no-inline-hash", NULL, "call the kernel for every hash lookup" },
	[OPT_PASS]	= { "pass", "PASS", "show the compiler's IR after this pass" },
	[OPT_OUTPUT]	= { "output", "FILE", "where to write the raw code, report or profile" },
	[OPT_JSON]	= { "json", NULL, "print JSON" },
	[OPT_HELP]	= { "help", NULL, "print this help" },
	[OPT_VERSION]	= { "version", NULL, "print the version" },
};

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	enum exit_status (*run)(const struct args *args);
	unsigned long options;
	const char *examples[4];
	bool takes_chains;	/* as if given --members, unless given --no-members */
};

static const struct command commands[] = {
	{ "accelerate", "PROG", "switch programs to optimised native code",
	  cmd_accelerate, CHAIN_OPTIONS | OPT(EXCLUDE) | TUNING_OPTIONS,
	  { "all", "all --exclude xdp_firewall", "name xdp_firewall",
	    "socket $(pidof tcpdump)" }, .takes_chains = true },
	{ "revert", "PROG", "switch them back to the kernel's own engine",
	  cmd_revert, CHAIN_OPTIONS, { "id 42", "all" } },
	{ "watch", "", "accelerate all programs, now and as they are loaded",
	  cmd_watch, OPT(EXCLUDE) | TUNING_OPTIONS, { "--json", "--exclude xdp_firewall" } },
	{ "list", "[PROG]", "show each program, what runs it, and where",
	  cmd_list, 0, { "", "name xdp_firewall --json" } },
	{ "status", "", "show the kernel, target, CPU features, arena and limits",
	  cmd_status, 0, { "--json" } },
	{ "measure", "PROG", "time the stock engine and rejit on live traffic",
	  cmd_measure, OPT(SECONDS) | CHAIN_OPTIONS | OPT(EXCLUDE) | TUNING_OPTIONS,
	  { "name xdp_firewall", "all --seconds 60", "socket $(pidof tcpdump)" },
	  .takes_chains = true },
	{ "report", "PROG", "write a file from which translate gives the same code",
	  cmd_report, OPT(EXACT) | OPT(OUTPUT) | OPT(MEMBERS) | TUNING_OPTIONS,
	  { "name xdp_firewall", "id 42 --exact --output private.json" } },
#if !REJIT_SMALL
	{ "dump", "PROG", "list a loaded program's native code beside its BPF",
	  cmd_dump, TUNING_OPTIONS | LISTING_OPTIONS,
	  { "name xdp_firewall", "id 42 --pass ssa" } },
	{ "translate", "FILTER", "list the native code for any target, with no kernel",
	  cmd_translate, COMPILE_OPTIONS | LISTING_OPTIONS | FILTER_OPTIONS,
	  { "--target thumb2 firewall.o", "--target s390x --features none 'tcp port 22'",
	    "--target arm64 -F rules.txt", "rejit-report.json" } },
	{ "prove", "FILTER | PROG", "prove that the native code does what the bytecode does",
	  cmd_prove, COMPILE_OPTIONS | FILTER_OPTIONS | OPT(TIMEOUT) | OPT(WORK) | OPT(MEMBERS),
	  { "--target arm64 'tcp port 22'", "--target thumb2 firewall.o", "name xdp_firewall" } },
	{ "classes", "", "print a target's register classes and instruction forms",
	  cmd_classes, OPT(TARGET), { "--target thumb2" } },
	{ "compare", "FILTER", "replay a capture through the stock engine and rejit",
	  cmd_compare, FILTER_OPTIONS | OPT(PCAP) | OPT(TYPE) | MAP_OPTIONS | TUNING_OPTIONS,
	  { "firewall.o --pcap traffic.pcap",
	    "firewall.o --pcap traffic.pcap --maps-from name xdp_firewall",
	    "firewall.o --pcap traffic.pcap --map-size last_port=1024",
	    "'tcp port 22' --pcap traffic.pcap" } },
	{ "perf", "[FILE]", "put the programs' names into what \"perf record\" wrote",
	  cmd_perf, OPT(OUTPUT), { "", "perf.data --output named.data" } },
#endif
};

#define for_each_command(command) \
	for (const struct command *command = commands; \
	     command < commands + ARRAY_SIZE(commands); command++)

static const char prog_syntax[] =
	"PROG := id N | name NAME | tag TAG | pinned PATH | socket PID[:FD]... | all";
static const char filter_syntax[] =
	"FILTER := FILE.o | EXPRESSION or BYTECODE as of tcpdump, or a file of it | REPORT";
static const char small_note[] = "This is the small build, which has only these commands.";

static void print_example(const struct command *command, const char *example)
{
	printf("  rejit %s%s%s\n", command->name, *example ? " " : "", example);
}

static void print_overview(FILE *out)
{
	fputs("Usage: rejit COMMAND [--json] [--help]\n\n"
	      "Translate loaded BPF programs into optimised native code.\n\n", out);
	for_each_command(command) {
		fprintf(out, "  %s %-*s %s\n", command->name, 21 - (int)strlen(command->name),
			command->operands, command->summary);
	}
	fprintf(out, "\n  %s\n  %s\n", prog_syntax, REJIT_SMALL ? small_note : filter_syntax);
}

static void print_help(void)
{
	print_overview(stdout);
	puts("\nExamples:");
	for_each_command(command)
		print_example(command, command->examples[0]);
	puts("\nExit status: 0 done, 1 refused or failed, 2 bad usage, 3 module unavailable,\n"
	     "4 no such program or unusable input, 5 compare or prove found a difference,\n"
	     "6 proved only up to some iterations, 7 compare could not tell.\n\n"
	     "See \"rejit COMMAND --help\" and rejit(8).");
}

static void print_command_help(const struct command *command)
{
	char *targets = REJIT_SMALL ? NULL : target_names();

	printf("Usage: rejit %s%s%s [OPTION]...\n\n  %s\n", command->name,
	       *command->operands ? " " : "", command->operands, command->summary);
	if (strstr(command->operands, "PROG") || command->options & OPT(MAPS_FROM))
		printf("\n  %s\n", prog_syntax);
	if (strstr(command->operands, "FILTER"))
		printf("\n  %s\n", filter_syntax);
	puts("\nOptions:");
	for (int i = 0; i < NR_OPTIONS; i++) {
		if ((command->options | OPT(JSON)) & BIT(i))
			printf("  --%s %-*s %s\n", options[i].name,
			       15 - (int)strlen(options[i].name), options[i].value ?: "",
			       options[i].help ?: targets);
	}
	puts("\nExamples:");
	for (size_t i = 0; i < ARRAY_SIZE(command->examples) && command->examples[i]; i++)
		print_example(command, command->examples[i]);
	free(targets);
}

static void print_version(void)
{
	json_object *document = json_object_new_object();

	print_line("rejit %s", REJIT_VERSION);
	put_text(document, "version", REJIT_VERSION);
	finish_json(document);
}

/* As in PROG, the word "name" or "tag" may come first. Commas separate several. */
static void add_exclusions(struct args *args, char **argv)
{
	char *list = optarg, *word;
	u32 before = args->nr_exclusions;

	if ((!strcmp(list, "name") || !strcmp(list, "tag")) && argv[optind] && *argv[optind] != '-')
		list = argv[optind++];
	for (list = xasprintf("%s", list); (word = strsep(&list, ",\r\n"));) {
		if (*word)
			append(args->exclusions, args->nr_exclusions) = (struct exclusion){ word };
	}
	if (args->nr_exclusions == before)
		complain("warning: an empty --exclude matches no program");
}

/* A PROG's keyword has its value in the next argument, or after a space in the same one. */
static void set_maps_from(struct args *args, char **argv)
{
	const char **words = args->maps_from;
	const struct args first = { .words = words, .nr_words = 1 };
	size_t length = strcspn(optarg, " ");

	if (words[0])
		die(EXIT_USAGE, "give --maps-from only once");
	words[0] = xasprintf("%.*s", (int)length, optarg);
	if (!is_selection(&first))
		words[0] = optarg;
	else if (optarg[length])
		words[1] = optarg + length + 1;
	else if (strcmp(optarg, "all") && argv[optind] && *argv[optind] != '-')
		words[1] = argv[optind++];
}

/*
 * Return the mask of the options given. Arguments go to @values or, if they add up, to @args,
 * whose words then end with NULL. They are taken in order: C libraries permute them differently.
 */
static unsigned long parse_options(int argc, char **argv, const char **values, struct args *args)
{
	struct option table[NR_OPTIONS + 1] = {};
	const char **words = xcalloc(argc + 1, sizeof(*words));
	unsigned long given = 0;
	int id, long_id;

	for (int i = 0; i < NR_OPTIONS; i++) {
		table[i].name = options[i].name;
		table[i].has_arg = options[i].value ? required_argument : no_argument;
		table[i].flag = &long_id;
		table[i].val = i;
	}
	while ((id = getopt_long(argc, argv, "-F:hjV", table, NULL)) != -1) {
		switch (id) {
		case 0:
			id = long_id;
			break;
		case 1:
			words[args->nr_words++] = optarg;
			continue;
		case 'F':
			id = OPT_FROM_FILE;
			break;
		case 'h':
			id = OPT_HELP;
			break;
		case 'j':
			id = OPT_JSON;
			break;
		case 'V':
			id = OPT_VERSION;
			break;
		default:
			die(EXIT_USAGE, "see \"rejit --help\"");
		}
		if (id == OPT_EXCLUDE)
			add_exclusions(args, argv);
		if (id == OPT_PCAP)
			append(args->captures, args->nr_captures) = optarg;
		if (id == OPT_MAPS_FROM)
			set_maps_from(args, argv);
		if (id == OPT_MAP_SIZE)
			append(args->map_sizes, args->nr_map_sizes) = optarg;
		given |= BIT(id);
		values[id] = optarg;
		json_output = given & OPT(JSON);
	}
	while (optind < argc)
		words[args->nr_words++] = argv[optind++];
	args->words = words;
	return given;
}

static const struct command *find_command(const char *name)
{
	for_each_command(command) {
		if (!strcmp(command->name, name))
			return command;
	}
	die(EXIT_USAGE, "\"%s\" is not a command%s; see \"rejit --help\"", name,
	    REJIT_SMALL ? " of the small build" : "");
}

static enum exit_status run(const struct command *command, const char *const *words, int nr_words,
			    unsigned long given, const char **values, const struct args *lists)
{
	unsigned long misplaced = given & ~(command->options | COMMON_OPTIONS);
	const char *level = values[OPT_OPT] ?: "1";
	struct args args = {
		.words		= words,
		.nr_words	= nr_words,
		.whole_chains	= given & OPT(MEMBERS) ||
				  (command->takes_chains && !(given & OPT(NO_MEMBERS))),
		.exact		= given & OPT(EXACT),
		.level		= values[OPT_OPT],
		.no_opt		= !strcmp(level, "0"),
		.no_inline_hash	= given & OPT(NO_INLINE),
		.target		= values[OPT_TARGET],
		.features	= values[OPT_FEATURES],
		.pass		= values[OPT_PASS],
		.program	= values[OPT_PROGRAM],
		.type		= values[OPT_TYPE],
		.output		= values[OPT_OUTPUT],
		.file		= values[OPT_FROM_FILE],
		.seconds	= values[OPT_SECONDS],
		.timeout	= values[OPT_TIMEOUT],
		.work		= values[OPT_WORK],
		.maps_from	= { lists->maps_from[0], lists->maps_from[1] },
		.map_sizes	= lists->map_sizes,
		.nr_map_sizes	= lists->nr_map_sizes,
		.captures	= lists->captures,
		.nr_captures	= lists->nr_captures,
		.exclusions	= lists->exclusions,
		.nr_exclusions	= lists->nr_exclusions,
	};

	if (misplaced)
		die(EXIT_USAGE, "%s has no option --%s; see \"rejit %s --help\"", command->name,
		    options[__ffs64(misplaced)].name, command->name);
	if (nr_words && !*command->operands)
		die(EXIT_USAGE, "%s takes no \"%s\"; see \"rejit %s --help\"", command->name,
		    words[0], command->name);
	if ((given & CHAIN_OPTIONS) == CHAIN_OPTIONS)
		die(EXIT_USAGE, "--members and --no-members contradict each other");
	if (!args.no_opt && strcmp(level, "1"))
		die(EXIT_USAGE, "--opt takes 0 or 1, not \"%s\"", level);
	return command->run(&args);
}

static enum exit_status dispatch(int argc, char **argv)
{
	const char *values[NR_OPTIONS] = {};
	static struct args lists;
	unsigned long given = parse_options(argc, argv, values, &lists);
	const char *const *words = lists.words;

	/* As with bpftool, "help" and "version" are also words, before or after a command. */
	if (words[0] && !strcmp(words[0], "help")) {
		given |= OPT(HELP);
		words++;
	} else if (words[0] && words[1] && !strcmp(words[1], "help")) {
		given |= OPT(HELP);
	}

	if ((given & OPT(VERSION)) || (words[0] && !strcmp(words[0], "version"))) {
		print_version();
		return EXIT_DONE;
	}
	if (given & OPT(HELP)) {
		if (words[0])
			print_command_help(find_command(words[0]));
		else
			print_help();
		return EXIT_DONE;
	}
	if (!words[0]) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	return run(find_command(words[0]), words + 1, lists.nr_words - 1, given, values, &lists);
}

/* Otherwise a message could go to whatever is opened next. Writes to these still fail. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH) != fd)
			exit(EXIT_FAILED);
	}
}

int main(int argc, char **argv)
{
	enum exit_status status;

	fill_closed_streams();
	/* JSON is UTF-8 whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
	status = dispatch(argc, argv);
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the output: %m");
		return EXIT_FAILED;
	}
	return status;
}
