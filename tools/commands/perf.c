// SPDX-License-Identifier: GPL-2.0
/* "rejit perf": give the translations their names in a profile. */
#include "tools/commands/commands.h"
#include "tools/profile/profile.h"

static void name_filter(const struct socket_place *place, void *process)
{
	struct rejit_info info;
	struct loaded loaded;

	if (socket_open(&loaded, place, &info))
		return;
	*(char **)process = xasprintf("%s", loaded.name);
	loaded_close(&loaded);
}

/* As the kernel names the stock JIT's code. perf keeps the code that is so named apart. */
static char *symbol_name(const struct rejit_info *info)
{
	u32 inode = info->socket_inode;
	char *name, *process = NULL;
	struct loaded loaded;

	if (info->id && loaded_open(&loaded, info->id)) {
		name = xasprintf("bpf_prog_%s%s%s", loaded.tag, *loaded.name ? "_" : "",
				 loaded.name);
		loaded_close(&loaded);
		return name;
	}
	if (info->id)
		return xasprintf("bpf_prog_%u_%s", info->id, info->name);
	find_sockets(&inode, 1, name_filter, &process);
	name = xasprintf("bpf_prog_classic_%s_%llu", process ?: "socket", info->socket_inode);
	free(process);
	/* A process chooses its own name, and perf would print it as it is. */
	for (char *at = name; *at; at++) {
		if (*at <= ' ' || *at > '~')
			*at = '_';
	}
	return name;
}

static void put_symbol(json_object *object, const struct rejit_info *info,
		       const struct kernel_symbol *symbol)
{
	char *address = xasprintf("%#llx", symbol->address);

	put_number(object, info->id ? "id" : "socket_inode", info->id ?: info->socket_inode);
	put_text(object, "symbol", symbol->name);
	put_text(object, "address", address);
	put_number(object, "native_bytes", symbol->size);
	free(address);
}

enum exit_status cmd_perf(const struct args *args)
{
	const char *path = args->nr_words ? args->words[0] : "perf.data";
	json_object *document = json_object_new_object(), *programs;
	const char *output = args->output ?: path;
	struct kernel_symbol *symbols;
	struct rejit_info *infos;
	u32 count;

	if (args->nr_words > 1)
		die(EXIT_USAGE, "perf takes one file, which \"perf record\" has written");
	device_status();
	infos = device_list(&count);
	if (count && !infos->address)
		die(EXIT_NO_MODULE, "no permission to see kernel addresses: %s",
		    "that needs CAP_SYSLOG, kernel.kptr_restrict below 2 and no lockdown");
	put_text(document, "file", output);
	programs = put_array(document, "programs");
	symbols = xcalloc(count, sizeof(*symbols));
	for (u32 i = 0; i < count; i++) {
		symbols[i] = (struct kernel_symbol){ infos[i].address, infos[i].size,
						     symbol_name(&infos[i]) };
		put_symbol(put_object(programs, NULL), &infos[i], &symbols[i]);
	}
	add_symbols(path, output, symbols, count);
	if (!count)
		complain("warning: nothing is accelerated now, so there are no names to add");
	print_line("named %u program%s in %s", count, count == 1 ? "" : "s", output);
	finish_json(document);
	for (u32 i = 0; i < count; i++)
		free(symbols[i].name);
	free(symbols);
	free(infos);
	return EXIT_DONE;
}
