/* SPDX-License-Identifier: GPL-2.0 */
/* The filters of this folder, as clang builds them for the machine itself. */
#ifndef BENCH_NATIVE_H
#define BENCH_NATIVE_H

struct native_context {
	void *data;
	void *data_end;
};

int native_acl(struct native_context *ctx);
int native_constant(struct native_context *ctx);
int native_cookie(struct native_context *ctx);
int native_dns(struct native_context *ctx);
int native_flowhash(struct native_context *ctx);
int native_nat(struct native_context *ctx);

#endif /* BENCH_NATIVE_H */
