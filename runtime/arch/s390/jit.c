// SPDX-License-Identifier: GPL-2.0
/*
 * The images of the stock JIT for s390x. After any site for trampolines, six bytes clear the
 * count of tail calls, or are skipped if there are none. A detour takes their place,
 * and tail calls enter just after them.
 */

#include "runtime/arch/arch.h"
#include "runtime/arch/s390/opcodes.h"

/* The last byte of LG and of LMG. */
#define S390_LOAD_TAIL		0x04

/* One bit of the condition mask, in the first word of a BRCL. */
#define S390_BRCL_IF_OVERFLOW	BIT(20)

struct brcl {
	u16 opcode;
	s32 halfwords;
} __packed;

static bool has_hooks __ro_after_init;
bool rejit_s390_branches_bare __ro_after_init;

#define DETOUR_SITE		(has_hooks ? sizeof(struct brcl) : 0)

/* xc 64(4,%r15),64(%r15), where rejit_s390_enter() puts the count too. */
static const u16 clear_count[] = { 0xd703, 0xf040, 0xf040 };

/* One load takes the whole BRCL, which may be gone by the time of a second. */
static struct rejit_hop way __ro_after_init = {
	.size = 8, .mask = GENMASK_ULL(63, 48), .value = (u64)S390_BRCL_ALWAYS << 48,
	.first_bit = 16, .nr_bits = 32, .shift = 1,
};

asmlinkage u64 rejit_s390_enter(const void *ctx, unsigned long *count, const void *entry);

static bool is_site(const u16 *site)
{
	return !memcmp(site, clear_count, sizeof(clear_count)) ||
	       (!has_hooks && *site == S390_BRC_ALWAYS);
}

/* With no expoline, the return comes straight after the load of the saved registers. */
const char *rejit_arch_study(const struct bpf_prog *probe)
{
	const u16 *code = (const u16 *)probe->bpf_func;
	u32 i;

	for (i = 1; i < probe->jited_len / sizeof(*code); i++)
		if (code[i] == S390_BR_R14 && (u8)code[i - 1] == S390_LOAD_TAIL)
			rejit_s390_branches_bare = true;
	has_hooks = *code == S390_BRCL_NEVER;
	way.offset = DETOUR_SITE;
	return is_site((const void *)code + DETOUR_SITE) ? NULL : "its JIT emits another prologue";
}

bool rejit_arch_has_patch_sites(void)
{
	return has_hooks;
}

const char *rejit_arch_plan_detour(const struct bpf_prog *prog, unsigned long target,
				   struct rejit_patch *patch)
{
	const u16 *site = (const void *)prog->bpf_func + DETOUR_SITE;
	const u32 *first = (const u32 *)round_down((unsigned long)site, sizeof(u32));
	long halfwords = (long)(target - (unsigned long)site) / 2;
	const struct brcl detour = { S390_BRCL_ALWAYS, halfwords };
	u32 words[2];

	if (!is_site(site))
		return "its JIT emits another prologue";
	if (detour.halfwords != halfwords)
		return "its JIT's code is out of the module's reach";

	/* The other two bytes of these words are ones that no trampoline changes. */
	memcpy(words, first, sizeof(words));
	memcpy((void *)words + ((const void *)site - (const void *)first), &detour, sizeof(detour));
	rejit_patch_add(patch, first, words[0]);
	rejit_patch_add(patch, first + 1, words[1]);
	return NULL;
}

u32 rejit_arch_hops(const struct rejit_hop **hops)
{
	*hops = &way;
	return 1;
}

u64 rejit_arch_resume(const void *ctx, unsigned long *count, const void *image)
{
	return rejit_s390_enter(ctx, count, image + DETOUR_SITE + sizeof(clear_count));
}

/* Such a JIT follows each call of a subprogram with mvc N(4,%r15),64(%r15). */
bool rejit_arch_count_returns(const struct bpf_prog *prog)
{
	const u16 *code = (const u16 *)prog->bpf_func;
	u32 length = prog->aux->func_cnt ? prog->aux->func[0]->jited_len / sizeof(*code) : 0, i;

	for (i = 2; i < length; i++)
		if (code[i - 2] == S390_MVC_WORD && code[i - 1] >> 12 == 15 &&
		    code[i] == clear_count[2])
			return true;
	return false;
}

/* A trampoline changes only the condition of the branch that starts the function. */
bool rejit_arch_check_site(const void *image, struct rejit_entry_check *check)
{
	if (!IS_ALIGNED((unsigned long)image, sizeof(u32)))
		return false;
	check->address = (unsigned long)image;
	check->value = READ_ONCE(*(const u32 *)image);
	check->marker = S390_BRCL_IF_OVERFLOW;
	return check->value >> 16 == S390_BRCL_NEVER;
}
