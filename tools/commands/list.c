// SPDX-License-Identifier: GPL-2.0
/* "rejit list". */
#include <bpf/libbpf.h>

#include "tools/commands/commands.h"

#define ROW	"%6s  %-15s %-12s %6s %9s %11s  %s"

/* In text, and in JSON. */
static const char *const state_names[][2] = {
	[REJIT_STATE_INTERPRETED]	= { "interpreted", "interpreted" },
	[REJIT_STATE_STOCK_JIT]		= { "stock JIT", "stock_jit" },
	[REJIT_STATE_ACCELERATED]	= { "accelerated", "accelerated" },
	[REJIT_STATE_HOOKED]		= { "hooked", "hooked" },
	[REJIT_STATE_FALLBACK]		= { "fallback JIT", "fallback_jit" },
};

static const char *type_name(const struct rejit_info *info)
{
	if (info->flags & REJIT_INFO_CLASSIC)
		return "classic";
	return libbpf_bpf_prog_type_str(info->type) ?: "other";
}

struct cell {
	char text[12];
};

static struct cell cell(u32 number)
{
	struct cell cell = { "-" };

	if (number)
		snprintf(cell.text, sizeof(cell.text), "%u", number);
	return cell;
}

static void print_row(const struct rejit_info *info, const char *name, const char *tag)
{
	print_line(ROW, cell(info->id).text, type_name(info), STATE_NAME(state_names, info->state),
		   cell(info->nr_insns).text, cell(info->stock_size).text, cell(info->size).text,
		   *name ? name : "-");
	if (*tag && info->address)
		print_line("%8stag %s, code at address %#llx", "", tag, info->address);
	else if (*tag)
		print_line("%8stag %s", "", tag);
	else if (info->address)
		print_line("%8scode at address %#llx", "", info->address);
	if (info->state == REJIT_STATE_HOOKED)
		print_line("%8sfentry or freplace has come or gone, so stock code may run", "");
	if (info->flags & REJIT_INFO_SUSPENDED)
		print_line("%8s\"rejit measure\" has suspended its translation", "");
	if (info->refusal.code) {
		char *reason = refusal_text(&info->refusal);

		print_line("%8srefused: %s", "", reason);
		free(reason);
	}
}

void put_description(json_object *row, const struct loaded *loaded, const struct rejit_info *info)
{
	put_text(row, "type", type_name(info));
	put_text(row, "state", STATE_KEY(state_names, info->state));
	put_number(row, "insns", info->nr_insns);
	put_number(row, "stock_bytes", info->stock_size);
	if (*loaded->tag)
		put_text(row, "tag", loaded->tag);
	if (info->socket_inode)
		put_number(row, "socket_inode", info->socket_inode);
	if (info->refusal.code)
		put_refusal(row, &info->refusal);
	if (!is_translated(info))
		return;
	put_number(row, "native_bytes", info->size);
	put_number(row, "stack_bytes", info->stack);
	put_text(row, "target", isa_name(info->isa));
	put_bool(row, "optimised", !(info->tuning_flags & REJIT_F_NO_OPT));
	put_number(row, "translate_ns", info->translate_ns);
	put_number(row, "translate_bytes", info->peak_memory);
}

struct table {
	json_object *rows;
	u32 *inodes;		/* of the sockets shown */
	u32 nr_inodes;
	const struct attachment *attachments;
	u32 nr_attachments;
	struct extension *extensions;
	u32 nr_extensions;
	struct rejit_info *accelerated;		/* only these have addresses */
	u32 nr_accelerated;
	u32 *unreached;		/* the IDs of those that are behind stock code */
	u32 nr_unreached;
};

static void show_attachment(json_object *list, const struct attachment *attachment)
{
	json_object *object = put_object(list, NULL);

	put_text(object, "hook", attachment->point);
	if (!attachment->key) {
		print_line("%8sattached: %s", "", attachment->point);
		return;
	}
	put_text(object, attachment->key, attachment->place);
	print_line("%8sattached: %s, %s %s", "", attachment->point, attachment->key,
		   attachment->place);
}

static void show_attachments(const struct table *table, const struct rejit_info *info,
			     json_object *list)
{
	u32 nr_arrays, *arrays = arrays_holding(info->id, &nr_arrays);
	struct attachment socket;

	for (u32 i = 0; i < table->nr_attachments && info->id; i++) {
		if (table->attachments[i].id == info->id)
			show_attachment(list, &table->attachments[i]);
	}
	if (!info->id && socket_attachment(info->socket_inode, &socket))
		show_attachment(list, &socket);
	for (u32 i = 0; i < nr_arrays; i++)
		show_attachment(list, &(struct attachment){ info->id, "tail call", "map",
							    cell(arrays[i]).text });
	free(arrays);
}

static void show_relatives(const struct table *table, const struct rejit_info *info,
			   json_object *row)
{
	bool extends = info->type == BPF_PROG_TYPE_EXT;
	json_object *ids = put_array(row, extends ? "dispatchers" : "extensions");

	for (u32 i = 0; i < table->nr_extensions; i++) {
		const struct extension *extension = &table->extensions[i];
		u32 other = extends ? extension->target : extension->id;

		if (info->id != (extends ? extension->id : extension->target))
			continue;
		put_number(ids, NULL, other);
		print_line("%8s%s program %u", "", !extends ? "dispatches to" :
			   is_accelerated(info) ? "accelerated through its dispatcher," :
						  "runs through its dispatcher,", other);
	}
}

/* @loaded has no @name if it is only known from the module's list. */
static void add_row(struct table *table, const struct loaded *loaded, const struct rejit_info *info)
{
	char address[sizeof("0x") + 2 * sizeof(u64)];
	json_object *row;

	if (!json_object_array_length(table->rows))
		print_line(ROW, "ID", "TYPE", "STATE", "INSNS", "JIT BYTES", "REJIT BYTES", "NAME");
	row = put_object(table->rows, NULL);
	if (loaded->name)
		put_identity(row, loaded);
	put_description(row, loaded, info);
	snprintf(address, sizeof(address), "%#llx", info->address);
	if (info->address)
		put_text(row, "address", address);
	print_row(info, loaded->info.id ? loaded->name : loaded->label, loaded->tag);
	show_attachments(table, info, put_array(row, "attached"));
	if (has_family(info))
		show_relatives(table, info, row);
	if (has_id(table->unreached, table->nr_unreached, info->id)) {
		put_bool(row, "behind_stock_code", true);
		print_line("%8sreachable only through stock code, so %s", "",
			   "no tail call runs its translation");
		print_line("%8sto take its chain: rejit accelerate id %u", "", info->id);
	}
}

static void list_loaded(const struct loaded *loaded, void *data)
{
	struct rejit_query query = { loaded->subject };
	struct table *table = data;
	struct rejit_info info;
	int err = device_query(loaded->subject, &info);

	if (err) {
		complain("%s is out of the module's reach: %s", loaded->label, strerror(-err));
		return;
	}
	if (loaded->pid)
		add_id(&table->inodes, &table->nr_inodes, info.socket_inode);
	for (u32 i = 0; i < table->nr_accelerated; i++) {
		const struct rejit_info *known = &table->accelerated[i];

		if (known->id == info.id && (info.id || known->cookie == info.cookie))
			info.address = known->address;
	}
	/* The module keeps no list of these. */
	if (info.state == REJIT_STATE_FALLBACK && !device_request(REJIT_IOC_QUERY, &query))
		info.address = query.info.address;
	add_row(table, loaded, &info);
}

static void find_unreached(struct table *table)
{
	u32 *attached = xcalloc(table->nr_attachments, sizeof(*attached));

	for (u32 i = 0; i < table->nr_attachments; i++)
		attached[i] = table->attachments[i].id;
	read_tail_calls();
	table->unreached = behind_stock_code(attached, table->nr_attachments, &table->nr_unreached);
	free(attached);
}

/* The module also holds classic filters that "all" does not find. */
static void list_classic(struct table *table)
{
	const struct rejit_info *infos = table->accelerated;

	for (u32 i = 0; i < table->nr_accelerated; i++) {
		char name[32];

		if (!(infos[i].flags & REJIT_INFO_CLASSIC) ||
		    has_id(table->inodes, table->nr_inodes, infos[i].socket_inode))
			continue;
		snprintf(name, sizeof(name), "socket:[%llu]", infos[i].socket_inode);
		add_row(table, &(struct loaded){ .label = name }, &infos[i]);
	}
}

static void mention_unreachable(const struct table *table)
{
	for (u32 i = 0; i < table->nr_attachments; i++) {
		const struct attachment *attachment = &table->attachments[i];

		if (!attachment->id)
			print_line("a classic filter at %s, interface %s, is out of reach",
				   attachment->point, attachment->place);
	}
}

enum exit_status cmd_list(const struct args *args)
{
	static const char *const all[] = { "all", NULL };
	struct args everything = { .words = all, .nr_words = 1 };
	struct table table = {};

	if (!args->nr_words)
		args = &everything;
	check_selection(args);
	device_status();

	table.rows = json_object_new_array();
	table.attachments = all_attachments(&table.nr_attachments);
	table.extensions = all_extensions(&table.nr_extensions);
	table.accelerated = device_list(&table.nr_accelerated);
	find_unreached(&table);
	visit_selected(args, NO_RELATIVES, list_loaded, &table);
	if (selects_all(args))
		list_classic(&table);
	if (!json_object_array_length(table.rows))
		print_line("%s", NOTHING_LOADED);
	if (selects_all(args))
		mention_unreachable(&table);
	finish_json(table.rows);
	free(table.unreached);
	free(table.accelerated);
	free(table.extensions);
	free(table.inodes);
	return EXIT_DONE;
}
