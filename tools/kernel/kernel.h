/* SPDX-License-Identifier: GPL-2.0 */
/* The programs that are in the kernel: choosing them, and what BPF tells of them. */
#ifndef TOOLS_LOADED_H
#define TOOLS_LOADED_H

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "tools/commands/commands.h"
#include "tools/kernel/device.h"

/* An open program or socket. Only sockets have a @pid, and only programs an @info. */
struct loaded {
	struct rejit_subject subject;
	char *label;		/* for messages */
	pid_t pid;
	int pid_fd;		/* the socket's number in that process */
	struct bpf_prog_info info;
	char *name;		/* in full where BTF has it; of a socket, its process's */
};

typedef void visit_fn(const struct loaded *loaded, void *data);

/* Return false if the program has gone since its @id was read. */
bool loaded_open(struct loaded *loaded, u32 id);
void loaded_close(struct loaded *loaded);

/* Step *@id to the next program's. Return false past the last. */
bool next_prog_id(u32 *id);

/* Ends the command unless the words of @args are a well-formed PROG. */
void check_selection(const struct args *args);
bool selects_all(const struct args *args);
/* Visit what PROG names. Ends the command if that is nothing, unless it is "all". */
void visit_selected(const struct args *args, visit_fn *visit, void *data);

/* The keys that say which program a JSON object is about. */
void put_identity(json_object *object, const struct loaded *loaded);

/* Each returns an array, which the caller frees. */
u32 *loaded_map_ids(const struct loaded *loaded, u32 *count);
/* The IDs of the programs that are in its program arrays now, each once. */
u32 *loaded_members(const struct loaded *loaded, u32 *count);

/* Fill in a program's or a map's description, or end the command. */
void read_bpf_info(int fd, void *info, u32 size);

/* Return an open map, or -1 if it has gone. */
int open_map(u32 id, struct bpf_map_info *info);

bool has_id(const u32 *ids, u32 count, u32 id);
/* Append @id unless it is there already, and return whether it was new. */
bool add_id(u32 **ids, u32 *count, u32 id);

#endif /* TOOLS_LOADED_H */
