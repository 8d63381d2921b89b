// SPDX-License-Identifier: GPL-2.0
/*
 * Listings. None is kept: the program is translated again for the same address,
 * and the result must equal the code that runs.
 */

#include "runtime/output.h"

static void print_line(void *data, u32 insn, const char *line)
{
	if (insn == REJIT_NO_INSN)
		rejit_put_text(data, "-\t");
	else
		rejit_put_text(data, "%u\t", insn);
	rejit_put(data, line, strlen(line));
	rejit_put(data, "\n", 1);
}

static int place_again(void *data, u32 size, u32 align, u64 *address)
{
	const struct rejit_output *out = data;

	*address = out->address;
	return 0;
}

static int translate(struct rejit_output *out, const struct rejit_source *source,
		     const struct rejit_snapshot *snapshot)
{
	struct rejit_options options = {
		.dividers = { snapshot->dividers[false] ?: rejit_divider(false),
			      snapshot->dividers[true] ?: rejit_divider(true) },
		.place = place_again,
		.print = print_line,
		.data = out,
	};
	struct rejit_dump *request = out->request;
	struct rejit_image image;
	int err;

	if (request->format == REJIT_DUMP_TEXT) {
		options.dump = *request->pass ? request->pass : REJIT_LAST_PASS;
		if (!rejit_is_pass(options.dump))
			return rejit_fail(&request->error, -EINVAL, "no pass has that name");
	}
	rejit_set_place(&options, snapshot->address, snapshot->capacity);
	err = rejit_compile(source, &snapshot->choice, &options, &image, &request->error);
	if (err)
		image = (struct rejit_image) { };
	else if (snapshot->code &&
		 (image.size != snapshot->size || memcmp(image.code, snapshot->code, image.size)))
		err = rejit_fail(&request->error, -ESTALE,
				 "its maps, its trampolines or inline_hash have changed since it was accelerated");

	if (request->format == REJIT_DUMP_CODE)
		rejit_put(out, image.code, image.size);
	/* A fault of the compiler is just what a report is for. */
	if (request->format == REJIT_DUMP_INPUTS) {
		rejit_put_inputs(out, source, &options, snapshot->code ?: image.code,
				 snapshot->size ?: image.size);
		err = 0;
	}
	rejit_free(image.code);
	return err;
}

/* A program that is not accelerated is shown as it would be in an empty arena. */
static int take_snapshot(const struct rejit_ref *ref, struct rejit_dump *request,
			 struct rejit_snapshot *snapshot)
{
	int err = rejit_is_fallback(ref->prog) ? rejit_fallback_snapshot(ref->prog, snapshot) :
						  rejit_snapshot(ref->prog, snapshot);

	if (err != -ENOENT)
		return err ? rejit_no_memory(&request->error) : 0;
	snapshot->original = ref->prog->bpf_func;
	snapshot->address = (unsigned long)rejit_arena;
	snapshot->capacity = REJIT_OWN_TEXT_SIZE;
	return rejit_choose_target(&request->tuning, &snapshot->choice, &request->error) ?:
	       rejit_check_policy(ref, request->tuning.flags, &request->error);
}

static int show(struct rejit_output *out, const struct rejit_snapshot *snapshot)
{
	struct rejit_dump *request = out->request;
	struct rejit_source *source;
	int err = 0;

	out->address = snapshot->address;
	if (request->format == REJIT_DUMP_CODE && snapshot->code) {
		rejit_put(out, snapshot->code, snapshot->size);
		return 0;
	}

	if (rejit_is_fallback(out->prog))
		source = rejit_fallback_source(out->prog, &request->error);
	else
		source = rejit_import(out->prog, snapshot->original, snapshot->choice.flags,
				      &request->error);
	if (IS_ERR(source))
		return PTR_ERR(source);
	if (request->format == REJIT_DUMP_INSNS)
		rejit_put(out, source->insns, source->nr_insns * sizeof(*source->insns));
	else
		err = translate(out, source, snapshot);
	rejit_import_free(source);
	return err;
}

int rejit_dump(const struct rejit_ref *ref, struct rejit_dump *request)
{
	struct rejit_error *error = &request->error;
	struct rejit_output out = { .request = request, .prog = ref->prog };
	struct rejit_snapshot snapshot = { };
	int err;

	if (!rejit_may_see_addresses())
		return rejit_fail(error, -EPERM,
				  "code shows kernel addresses: that needs CAP_SYSLOG, kernel.kptr_restrict below 2, and no lockdown");
	if (request->format > REJIT_DUMP_INPUTS || request->pass[sizeof(request->pass) - 1])
		return rejit_fail(error, -EINVAL, "unknown format or pass");
	if (mutex_lock_killable(&rejit_translate_lock))
		return rejit_fail(error, -EINTR, "killed");
	err = take_snapshot(ref, request, &snapshot) ?: show(&out, &snapshot);
	mutex_unlock(&rejit_translate_lock);
	rejit_free(snapshot.code);

	request->size = out.length;
	request->address = out.address;
	if (!err && out.faulted)
		return rejit_fail(error, -EFAULT, "the buffer is not writable");
	return err;
}
