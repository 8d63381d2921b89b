/* SPDX-License-Identifier: GPL-2.0 */
/* The module, and the programs and filters that are in the kernel. */
#ifndef TOOLS_KERNEL_H
#define TOOLS_KERNEL_H

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "tools/base/base.h"
#include "tools/ioctl/ioctl.h"

/* The two engines that can run a program. */
enum side { STOCK, REJIT, NR_SIDES };

/* device.c: requests to the module. Each ends the command if that cannot be reached. */

/* Once this is set, a request to a module that is not loaded fails with -ENXIO instead. */
extern bool device_may_vanish;

/* Return 0 or a negative errno. */
int device_request(unsigned long request, void *argument);

/* Read once, and checked against this command's version. */
const struct rejit_status *device_status(void);

/* Return 0, or a negative errno and, always, a reason in @error. */
int device_accelerate(struct rejit_subject subject, const struct rejit_tuning *tuning,
		      struct rejit_error *error);
int device_revert(struct rejit_subject subject, u32 *count);
/* The same, but a CPU may run the code until device_await_reverts(), which many can share. */
int device_start_revert(struct rejit_subject subject, u32 *count);
void device_await_reverts(void);
int device_suspend(struct rejit_subject subject, bool suspended);
/* This gives no addresses. */
int device_query(struct rejit_subject subject, struct rejit_info *info);
/* All that is accelerated, with addresses if they may be seen. The caller frees them. */
struct rejit_info *device_list(u32 *count);
/* A program's maps or, given one's ID, the targets in that array. The caller frees them. */
struct rejit_object *device_maps(struct rejit_subject subject, u32 prog_array, u32 *count);
/* Return @request->size bytes and a NUL, which the caller frees, or NULL and @request->error. */
void *device_dump(struct rejit_dump *request, enum rejit_dump_format format);

/* Complete @error after a request that failed with @err before it could give a reason. */
void refusal_complete(struct rejit_error *error, int err);
/* The reason and the instruction as one phrase, which the caller frees. */
char *refusal_text(const struct rejit_error *error);
void put_refusal(json_object *parent, const struct rejit_error *error);
/* That, and without --json a line on stderr. */
void report_refusal(json_object *parent, const char *label, const struct rejit_error *error);

static inline struct rejit_subject prog_subject(int fd)
{
	return (struct rejit_subject){ .kind = REJIT_KIND_PROG, .fd = fd };
}

static inline struct rejit_subject socket_subject(int fd)
{
	return (struct rejit_subject){ .kind = REJIT_KIND_SOCKET, .fd = fd };
}

static inline bool is_accelerated(const struct rejit_info *info)
{
	return info->state == REJIT_STATE_ACCELERATED || info->state == REJIT_STATE_HOOKED;
}

/* Whether it runs rejit's code, even if there is no other. */
static inline bool is_translated(const struct rejit_info *info)
{
	return is_accelerated(info) || info->state == REJIT_STATE_FALLBACK;
}

/* Why such a program cannot be reverted, measured or compared. */
extern const struct rejit_error no_other_engine;

/* loaded.c: programs, and what BPF tells of them */

/* An open program or socket. Only sockets have a @pid, and only programs an @info or a @tag. */
struct loaded {
	struct rejit_subject subject;
	char *label;		/* for messages */
	pid_t pid;
	int pid_fd;		/* the socket's number in that process */
	u32 inode;
	struct bpf_prog_info info;
	char tag[2 * BPF_TAG_SIZE + 1];
	char *name;		/* in full where BTF has it; of a socket, its process's */
};

typedef void visit_fn(const struct loaded *loaded, void *data);

void loaded_init(struct loaded *loaded, int fd);
/* Return false if the program has gone since its @id was read, or cannot be opened. */
bool loaded_open(struct loaded *loaded, u32 id);
void loaded_close(struct loaded *loaded);

/* Step *@id to the next program's. Return false past the last. */
bool next_prog_id(u32 *id);

/* The keys that say which program a JSON object is about. */
void put_identity(json_object *object, const struct loaded *loaded);

/* Ask the module about a program that is not open. Return false if it has gone. */
bool query_id(u32 id, struct rejit_info *info);

/* After a bpf() call has failed to do @action. */
noreturn void die_bpf(const char *action);
/* Fill in a program's or a map's description, or end the command. */
void read_bpf_info(int fd, void *info, u32 size);

/* Whether @fd is of a "prog" or of a "map", as @kind says. */
bool is_bpf_object(int fd, const char *kind);

bool has_id(const u32 *ids, u32 count, u32 id);
/* Append @id unless it is there already, and return whether it was new. */
bool add_id(u32 **ids, u32 *count, u32 id);

/* extensions.c: what freplace has attached, as libxdp does to its dispatcher */

struct extension {
	u32 id;
	u32 target;
};

/* Whether the program is an extension, or has any. */
bool has_family(const struct rejit_info *info);
/* Each returns an array, which the caller frees. Call the first with no program open. */
struct extension *all_extensions(u32 *count);
/* The IDs of all that run as one with program @id: each target comes after its extensions. */
u32 *family_of(u32 id, const struct extension *extensions, u32 nr_extensions, u32 *count);

/* tail_calls.c: which programs can tail-call which. Each array that is returned is to be freed. */

/* Call this first, with no program open. The others answer from what it has found. */
void read_tail_calls(void);

/* The IDs of the programs in @from, and of all that their tail calls lead to in the end. */
u32 *targets_of(const u32 *from, u32 nr_from, u32 *count);
/* The roots of the programs in @from, and all the targets of those. */
u32 *chains_of(const u32 *from, u32 nr_from, u32 *count);
/* The IDs of the program arrays that hold program @id. */
u32 *arrays_holding(u32 id, u32 *count);
/* The accelerated programs that tail calls reach only through stock code, less the @attached. */
u32 *behind_stock_code(const u32 *attached, u32 nr_attached, u32 *count);

/* sockets.c: the filters of other processes' sockets. A classic one has no other name. */

#define EVERY_FD	(-1)

/* Visit the filter of descriptor @number in a process. If there is none, say why, to be freed. */
char *visit_process_sockets(pid_t pid, int number, visit_fn *visit, void *data);

/* The inodes of this network namespace's packet sockets, which the caller frees. */
u32 *packet_socket_inodes(u32 *count);
/* The interface that one is bound to, 0 for all, or -1 if it is none of them. */
int packet_socket_ifindex(u32 inode);

/* Where a process has a socket. */
struct socket_place {
	u32 inode;
	pid_t pid;
	int fd;
};

/* Report one place for each of the sockets that is within reach. Wipes @inodes. */
void find_sockets(u32 *inodes, u32 count,
		  void (*found)(const struct socket_place *place, void *data), void *data);

/* Return 0, -ESTALE if the socket has left @place, or the error of querying its filter. */
int socket_open(struct loaded *loaded, const struct socket_place *place, struct rejit_info *info);

/* Visit the classic filters of this network namespace's packet sockets. */
void visit_packet_filters(visit_fn *visit, void *data);

/* handle.c: finding a program or a filter again, without keeping it alive meanwhile */

struct handle {
	u32 id;				/* 0 for a classic filter, which has the other two */
	struct socket_place place;
	u64 cookie;
};

struct handle handle_of(const struct loaded *loaded, const struct rejit_info *info);
/* Return false if it has gone. */
bool handle_open(struct handle *handle, struct loaded *loaded, struct rejit_info *info);

/* attachments.c */

struct attachment {
	u32 id;			/* of the program; 0 for a classic filter */
	const char *point;
	const char *key;	/* what @place is: "interface", "cgroup"...; or NULL */
	const char *place;
};

/* Those of eBPF programs, and of tc's classic filters. Call it once, with no program open. */
const struct attachment *all_attachments(u32 *count);
/* Return false unless it is a packet socket. @attachment lasts until the next call. */
bool socket_attachment(u32 inode, struct attachment *attachment);

#endif /* TOOLS_KERNEL_H */
