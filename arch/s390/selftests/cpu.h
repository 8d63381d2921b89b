/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/native.c. */

#define CALLER_FRAME		176
#define PERCPU_OFFSET_AT	address_of(&percpu_offset)
#define PC(context)		((context)->psw.addr)

static bool read_system_register(mcontext_t *context)
{
	return false;
}
