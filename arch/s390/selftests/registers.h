/* SPDX-License-Identifier: GPL-2.0 */
/* For selftests/compiler/meanings.c. */

#define NR_REGISTERS	16
/* No row's meaning defines the conditions of order and leaves code 3. */
#define NR_FLAG_VALUES	3
#define CC_SHIFT	44

static void flags_hold(u32 code, bool *holds)
{
	holds[REJIT_EQ / 2] = code == 0;
	holds[REJIT_LTU / 2] = code == 1;
	holds[REJIT_LEU / 2] = code <= 1;
	holds[REJIT_LT / 2] = code == 1;
	holds[REJIT_LE / 2] = code <= 1;
}

static void read_cpu(const mcontext_t *context, struct cpu *cpu)
{
	memcpy(cpu->regs, context->gregs, sizeof(context->gregs));
	cpu->pc = context->psw.addr;
	cpu->flags = context->psw.mask >> CC_SHIFT & 3;
}

static void write_cpu(mcontext_t *context, const struct cpu *cpu)
{
	memcpy(context->gregs, cpu->regs, sizeof(context->gregs));
	context->psw.addr = cpu->pc;
	context->psw.mask = (context->psw.mask & ~(3UL << CC_SHIFT)) | (u64)cpu->flags << CC_SHIFT;
}
