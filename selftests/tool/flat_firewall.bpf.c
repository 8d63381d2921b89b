// SPDX-License-Identifier: GPL-2.0
/* The firewall without its subprogram, which 32-bit ARM can run only by interpreting it. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#undef __noinline
#define __noinline	__always_inline

#include "firewall.bpf.c"
