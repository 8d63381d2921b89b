/* SPDX-License-Identifier: GPL-2.0 */
/* The conditions of ARM and arm64, by their four flags. */

#define NR_FLAG_VALUES	16

static void flags_hold(u32 nzcv, bool *holds)
{
	bool n = nzcv & 8, z = nzcv & 4, c = nzcv & 2, v = nzcv & 1;

	holds[REJIT_EQ / 2] = z;
	holds[REJIT_LTU / 2] = !c;
	holds[REJIT_LEU / 2] = !c || z;
	holds[REJIT_LT / 2] = n != v;
	holds[REJIT_LE / 2] = z || n != v;
}
