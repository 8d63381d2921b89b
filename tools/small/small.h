/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The small build does without libbpf which, with libelf and zlib, is several times the size
 * of all the rest, even when it is linked statically. Each of its files includes this first,
 * so that libbpf's headers declare this directory's functions, with libbpf's types.
 */
#ifndef TOOLS_SMALL_H
#define TOOLS_SMALL_H

#define bpf_btf_get_fd_by_id		small_btf_get_fd_by_id
#define bpf_enable_stats		small_enable_stats
#define bpf_obj_get			small_obj_get
#define bpf_obj_get_info_by_fd		small_obj_get_info_by_fd
#define bpf_prog_get_fd_by_id		small_prog_get_fd_by_id
#define bpf_prog_get_next_id		small_prog_get_next_id
#define bpf_prog_query			small_prog_query
#define btf__find_by_name_kind		small_btf_find_by_name_kind
#define btf__free			small_btf_free
#define btf__load_from_kernel_by_id	small_btf_load_from_kernel_by_id
#define btf__name_by_offset		small_btf_name_by_offset
#define btf__type_by_id			small_btf_type_by_id
#define libbpf_bpf_attach_type_str	small_attach_type_str
#define libbpf_bpf_prog_type_str	small_prog_type_str

#endif /* TOOLS_SMALL_H */
