// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into the command, this gives "rejit compare" a difference to find: an
 * accelerated program gets another type of service in the packet whose ID is ODD_PACKET.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <bpf/bpf.h>

#include "tools/ioctl/ioctl.h"

#define ODD_PACKET	150
#define TOS		15
#define ID_LOW		19

int bpf_prog_test_run_opts(int fd, struct bpf_test_run_opts *run)
{
	typeof(bpf_prog_test_run_opts) *real = dlsym(RTLD_NEXT, __func__);
	struct rejit_query query = { .subject = { REJIT_KIND_PROG, fd } };
	static __u8 frame[64];
	int err;

	memcpy(frame, run->data_in, sizeof(frame));
	if (frame[ID_LOW] == ODD_PACKET && !rejit_ioctl(REJIT_IOC_QUERY, &query) &&
	    query.info.state == REJIT_STATE_ACCELERATED) {
		frame[TOS] = 0x55;
		run->data_in = frame;
		err = real(fd, run);
		/* Only what the program has made of it may show. */
		((__u8 *)run->data_out)[TOS] = 0;
		return err;
	}
	return real(fd, run);
}
