/* SPDX-License-Identifier: GPL-2.0 */
/* Where runtime/testing reaches into the module. In the module that users build, these vanish. */
#ifndef REJIT_TEST_HOOKS_H
#define REJIT_TEST_HOOKS_H

#ifdef CONFIG_REJIT_TEST_HOOKS
bool rejit_must_fail(void);
void rejit_count_allocation(const void *allocation, int change);
void rejit_check_leaks(void);
bool rejit_skew_has_changed(void);
void rejit_apply_skew(u32 *facts, u32 first, u32 count);
#else
static inline bool rejit_must_fail(void) { return false; }
static inline void rejit_count_allocation(const void *allocation, int change) { }
static inline void rejit_check_leaks(void) { }
static inline bool rejit_skew_has_changed(void) { return false; }
static inline void rejit_apply_skew(u32 *facts, u32 first, u32 count) { }
#endif

#endif /* REJIT_TEST_HOOKS_H */
