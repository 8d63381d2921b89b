/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of other processes' sockets. A classic filter has no ID, nor any other name. */
#ifndef TOOLS_SOCKETS_H
#define TOOLS_SOCKETS_H

#include "tools/loaded.h"

#define EVERY_FD	(-1)

/* Visit the filter of descriptor @number in a process. Ends the command if there is none. */
void visit_process_sockets(pid_t pid, int number, visit_fn *visit, void *data);

/* The inodes of this network namespace's packet sockets, which the caller frees. */
u32 *packet_socket_inodes(u32 *count);

/* Visit those of the sockets that have a classic filter and are within reach. Wipes @inodes. */
void visit_classic_sockets(u32 *inodes, u32 count, visit_fn *visit, void *data);

#endif /* TOOLS_SOCKETS_H */
