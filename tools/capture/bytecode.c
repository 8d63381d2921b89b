// SPDX-License-Identifier: GPL-2.0
/*
 * Classic bytecode as text. All forms but one are four numbers an instruction, perhaps
 * after their count, and differ only in punctuation. The other is the listing of
 * "tcpdump -d", which is read by finding the instruction that libpcap would print alike.
 */
#include <ctype.h>

#include "tools/capture/libpcap.h"

#define SPACES		" \t\r\n\f\v"
#define PUNCTUATION	SPACES ",;{}'\"\\"
#define NR_FIELDS	4

#define NAME_CHARACTERS	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* What tcpdump prints on its other stream. */
static const char *skip_chatter(const char *text)
{
	text += strspn(text, SPACES);
	while (starts_with(text, "Warning: ") || starts_with(text, "reading from file ") ||
	       starts_with(text, "tcpdump: ")) {
		text += strcspn(text, "\n");
		text += strspn(text, SPACES);
	}
	return text;
}

static bool is_listing(const char *text)
{
	return starts_with(text, "(000)");
}

/* No expression starts with a brace, or with two numbers in a row. */
static bool starts_as_bytecode(const char *text)
{
	char *end;

	if (is_listing(text) || *text == '{')
		return true;
	text += strspn(text, PUNCTUATION);
	if (!isdigit((u8)*text))
		return false;
	strtoull(text, &end, 0);
	return strspn(end, PUNCTUATION) && isdigit((u8)end[strspn(end, PUNCTUATION)]);
}

/* The first filter that is amid other text: in a rule of tc or iptables, or in an array of C. */
static const char *find_embedded(const char *text)
{
	for (const char *at; *text; text++) {
		if (*text != 'b' && *text != 'm' && *text != 's')
			continue;
		if (starts_with(text, "bytecode")) {
			at = text + strlen("bytecode");
		} else if (starts_with(text, "match bpf")) {
			at = text + strlen("match bpf");
		} else if (starts_with(text, "sock_filter") || starts_with(text, "bpf_insn")) {
			text += strspn(text, NAME_CHARACTERS SPACES) - 1;
			if (text[1] != '[')
				continue;
			at = text + 2 + strspn(text + 2, NAME_CHARACTERS SPACES "]");
		} else {
			continue;
		}
		at += strspn(at, SPACES "=");
		if (starts_as_bytecode(at))
			return at;
	}
	return NULL;
}

bool is_bytecode(const char *text)
{
	return starts_as_bytecode(skip_chatter(text)) || find_embedded(text);
}

/* Leading zeros do not mean octal, but bpf_asm pads 0 with them. */
static s64 read_number(const char *text, char **end)
{
	return strtoll(text, end, strncasecmp(text, "0x", 2) ? 10 : 16);
}

static char *add_insn(struct sock_fprog *filter, s64 code, s64 jt, s64 jf, s64 k)
{
	if ((u64)code > U16_MAX || (u64)jt > U8_MAX || (u64)jf > U8_MAX || k > U32_MAX ||
	    k < S32_MIN)
		return xasprintf("instruction %u has a number that is out of range", filter->len);
	if (filter->len <= BPF_MAXINSNS)
		append(filter->filter, filter->len) = (struct sock_filter){ code, jt, jf, k };
	return NULL;
}

#define SEVERAL		"it holds more than one filter: give one at a time"

/* A count stands alone, where an opcode has its operands beside it. */
static bool starts_with_count(const char *text)
{
	char *end;

	read_number(text + strspn(text, PUNCTUATION), &end);
	end += strspn(end, " \t\r");
	if (*end != ',' && *end != '\n')
		return false;
	read_number(end + strspn(end, PUNCTUATION), &end);
	return isdigit((u8)end[strspn(end, " \t")]);
}

/* Read up to @stop or, if that is NULL, to the end. */
static char *read_numbers(const char *text, const char *stop, struct sock_fprog *filter)
{
	bool counted = starts_with_count(text);
	size_t count = 0, first;
	s64 *numbers = NULL;
	char *reason = NULL, *end;

	for (text += strspn(text, PUNCTUATION); *text && (!stop || text < stop) && !reason &&
	     count <= NR_FIELDS * (BPF_MAXINSNS + 1); text = end + strspn(end, PUNCTUATION)) {
		append(numbers, count) = read_number(text, &end);
		if (end == text || (*end && !strchr(PUNCTUATION, *end)))
			reason = xasprintf("\"%.*s\" is not a number",
					   min_t(int, strcspn(text, PUNCTUATION), 20), text);
		else if (!counted && count % NR_FIELDS && end[strspn(end, SPACES ",")] == '}')
			reason = xasprintf("a row has other than four numbers");
	}
	first = count % NR_FIELDS;
	if (!reason && counted && first != 1 && (u64)*numbers < count / NR_FIELDS)
		reason = xasprintf(SEVERAL);
	else if (!reason && first > 1)
		reason = xasprintf("it has %zu numbers, and an instruction takes four", count);
	else if (!reason && first && count / NR_FIELDS <= BPF_MAXINSNS &&
		 numbers[0] != count / NR_FIELDS)
		reason = xasprintf("it announces %lld instructions, but has %zu", numbers[0],
				   count / NR_FIELDS);
	for (s64 *n = numbers + first; !reason && n < numbers + count; n += NR_FIELDS)
		reason = add_insn(filter, n[0], n[1], n[2], n[3]);
	free(numbers);
	return reason;
}

/* A line of a listing, without its spaces, and with its numbers taken out. */
struct shape {
	char text[40];
	s64 numbers[5];		/* the first is the instruction's own */
	u32 count;
};

static struct shape shape_of(const char *line)
{
	struct shape shape = {};
	char *end;

	for (size_t length = 0; *line && *line != '\n' && length < sizeof(shape.text) - 1;) {
		if (isspace((u8)*line)) {
			line++;
		} else if (isdigit((u8)line[*line == '-']) &&
			   shape.count < ARRAY_SIZE(shape.numbers)) {
			shape.numbers[shape.count++] = read_number(line, &end);
			shape.text[length++] = '0';
			line = end;
		} else {
			shape.text[length++] = tolower((u8)*line++);
		}
	}
	return shape;
}

/* Every opcode, and then the loads of Linux's extensions, which libpcap prints by name. */
#define NR_OPCODES	256
#define NR_PATTERNS	(NR_OPCODES + 3 * SKF_AD_MAX / 4)

static struct pcap_insn pattern(u32 index)
{
	static const u8 sizes[] = { BPF_W, BPF_H, BPF_B };

	if (index < NR_OPCODES)
		return (struct pcap_insn){ .code = index };
	index -= NR_OPCODES;
	return (struct pcap_insn){ .code = BPF_LD | BPF_ABS | sizes[index % 3],
				   .k = SKF_AD_OFF + index / 3 * 4 };
}

static char *add_line(struct sock_fprog *filter, const struct shape *line, struct pcap_insn insn)
{
	const s64 *operands = line->numbers + 1, *last = line->numbers + line->count - 1;
	s64 next = filter->len + 1;

	if (!line->numbers[0] && filter->len)
		return xasprintf(SEVERAL);
	if (line->numbers[0] != filter->len)
		return xasprintf("instruction %u is missing", filter->len);
	if (insn.code == (BPF_JMP | BPF_JA))
		return add_insn(filter, insn.code, 0, 0, *operands - next);
	if (BPF_CLASS(insn.code) == BPF_JMP)
		return add_insn(filter, insn.code, last[-1] - next, *last - next,
				BPF_SRC(insn.code) == BPF_K ? *operands : 0);
	/* That one is printed as 4*([k]&0xf). */
	if (insn.code == (BPF_LDX | BPF_B | BPF_MSH))
		operands++;
	return add_insn(filter, insn.code, 0, 0, line->count > 1 ? *operands : insn.k);
}

static char *read_listing(const char *text, struct sock_fprog *filter)
{
	struct shape *shapes = xcalloc(NR_PATTERNS, sizeof(*shapes));
	char *reason = NULL;
	u32 i;

	for (i = 0; i < NR_PATTERNS; i++) {
		struct pcap_insn insn = pattern(i);

		shapes[i] = shape_of(bpf_image(&insn, 0));
	}
	for (; *text && !reason && filter->len <= BPF_MAXINSNS; text = skip_chatter(text)) {
		struct shape line = shape_of(text);

		for (i = 0; i < NR_PATTERNS && strcmp(shapes[i].text, line.text);)
			i++;
		if (i == NR_PATTERNS || strstr(line.text, "unimp"))
			reason = xasprintf("\"%.*s\" is not an instruction",
					   min_t(int, strcspn(text, "\r\n"), 60), text);
		else
			reason = add_line(filter, &line, pattern(i));
		text += strcspn(text, "\n");
	}
	free(shapes);
	return reason;
}

char *read_bytecode(const char *text, struct sock_fprog *filter)
{
	const char *embedded = find_embedded(text), *stop = NULL;

	*filter = (struct sock_fprog){};
	text = skip_chatter(text);
	if (embedded && (starts_as_bytecode(text) || find_embedded(embedded)))
		return xasprintf(SEVERAL);
	/* A rule goes on after its closing quote, and C after its semicolon. */
	if (embedded && strchr("'\"{", *embedded))
		stop = strchr(embedded + 1, *embedded == '{' ? ';' : *embedded);
	text = embedded ?: text;
	return is_listing(text) ? read_listing(text, filter) : read_numbers(text, stop, filter);
}
