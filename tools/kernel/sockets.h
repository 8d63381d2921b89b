/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of other processes' sockets. A classic filter has no ID, nor any other name. */
#ifndef TOOLS_SOCKETS_H
#define TOOLS_SOCKETS_H

#include "tools/kernel/kernel.h"

#define EVERY_FD	(-1)

/* Visit the filter of descriptor @number in a process. Ends the command if there is none. */
void visit_process_sockets(pid_t pid, int number, visit_fn *visit, void *data);

/* The inodes of this network namespace's packet sockets, which the caller frees. */
u32 *packet_socket_inodes(u32 *count);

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

#endif /* TOOLS_SOCKETS_H */
