// SPDX-License-Identifier: GPL-2.0
/* Requests to the module, and its reasons for refusing them. */
#include "tools/kernel/kernel.h"

#define UPGRADE_ADVICE \
	"install both from one release, then run \"rmmod rejit; modprobe rejit\""

/* Enough for most dumps, whose programs then need not be translated twice. */
#define FIRST_GUESS	(1 << 20)
#define LARGEST_DUMP	(1 << 30)
#define USUAL_MAPS	64

bool device_may_vanish;

const struct rejit_error no_other_engine = {
	EOPNOTSUPP, REJIT_INSN_NONE,
	"the fallback JIT compiled it at load time, so there is no other engine",
};

static noreturn void die_unreachable(int err)
{
	switch (err) {
	case ENXIO:
		if (!access("/sys/module/rejit", F_OK))
			die(EXIT_NO_MODULE, "the module is loaded but %s is missing: %s",
			    REJIT_DEVICE, "mount devtmpfs, or pass the device into this container");
		die(EXIT_NO_MODULE,
		    "the module is not loaded: run \"modprobe rejit\" or \"insmod rejit.ko\"");
	case EACCES:
	case EPERM:
		die(EXIT_NO_MODULE, "no permission to use %s: run as root, with CAP_SYS_ADMIN",
		    REJIT_DEVICE);
	case ENOTTY:
		die(EXIT_NO_MODULE, "the module does not know a request of rejit %s: %s",
		    REJIT_VERSION, UPGRADE_ADVICE);
	default:
		die(EXIT_NO_MODULE, "cannot use %s: %s", REJIT_DEVICE, strerror(err));
	}
}

int device_request(unsigned long request, void *argument)
{
	int err = rejit_ioctl(request, argument);

	if (err == -ENOTTY)
		die_unreachable(ENOTTY);
	if (err != -ENXIO)
		return err;
	err = errno == ENOENT || errno == ENODEV ? ENXIO : errno;
	if (err != ENXIO || !device_may_vanish)
		die_unreachable(err);
	return -ENXIO;
}

const struct rejit_status *device_status(void)
{
	static struct rejit_status status;
	int err;

	if (status.interface)
		return &status;
	err = device_request(REJIT_IOC_STATUS, &status);
	if (err)
		die_unreachable(-err);

	/* The interface only grows, so any module that is new enough will do. */
	if (status.interface < REJIT_INTERFACE)
		die(EXIT_NO_MODULE, "the module (version %s) is too old for rejit %s: %s",
		    status.version, REJIT_VERSION, UPGRADE_ADVICE);
	if (strcmp(status.version, REJIT_VERSION))
		complain("warning: the module is version %s and this command %s: %s",
			 status.version, REJIT_VERSION, UPGRADE_ADVICE);
	return &status;
}

int device_accelerate(struct rejit_subject subject, const struct rejit_tuning *tuning,
		      struct rejit_error *error)
{
	struct rejit_accelerate request = { .subject = subject, .tuning = *tuning };
	int err = device_request(REJIT_IOC_ACCELERATE, &request);

	*error = request.error;
	refusal_complete(error, err);
	return err;
}

static int revert(struct rejit_subject subject, u32 flags, u32 *count)
{
	struct rejit_revert request = { .subject = subject, .flags = flags };
	int err = device_request(REJIT_IOC_REVERT, &request);

	*count = err ? 0 : request.count;
	return err == -ENOENT ? 0 : err;
}

int device_revert(struct rejit_subject subject, u32 *count)
{
	return revert(subject, 0, count);
}

int device_start_revert(struct rejit_subject subject, u32 *count)
{
	return revert(subject, REJIT_REVERT_NO_WAIT, count);
}

void device_await_reverts(void)
{
	u32 none;

	revert((struct rejit_subject){ .kind = REJIT_KIND_NONE }, 0, &none);
}

int device_suspend(struct rejit_subject subject, bool suspended)
{
	return device_request(REJIT_IOC_SUSPEND, &(struct rejit_suspend){ subject, suspended });
}

int device_query(struct rejit_subject subject, struct rejit_info *info)
{
	struct rejit_query request = { .subject = subject };
	int err = device_request(REJIT_IOC_STATE, &request);

	*info = request.info;
	return err;
}

/* One request for all the addresses: under lockdown, the kernel logs each such request. */
struct rejit_info *device_list(u32 *count)
{
	struct rejit_list request = { .info_size = sizeof(struct rejit_info) };
	struct rejit_info *infos = NULL;
	u32 capacity;

	do {
		int err;

		capacity = request.count;
		infos = xreallocarray(infos, capacity, sizeof(*infos));
		request.infos = (uintptr_t)infos;
		err = device_request(REJIT_IOC_LIST, &request);
		if (err)
			die(EXIT_FAILED, "cannot list the module's programs: %s", strerror(-err));
	} while (request.count > capacity);
	*count = request.count;
	return infos;
}

struct rejit_object *device_maps(struct rejit_subject subject, u32 prog_array, u32 *count)
{
	struct rejit_maps request = { subject, .count = USUAL_MAPS, .prog_array = prog_array };
	struct rejit_object *objects = NULL;
	u32 capacity;

	do {
		capacity = request.count;
		objects = xreallocarray(objects, capacity, sizeof(*objects));
		request.objects = (uintptr_t)objects;
		if (device_request(REJIT_IOC_MAPS, &request))
			request.count = 0;
	} while (request.count > capacity);
	*count = request.count;
	return objects;
}

void *device_dump(struct rejit_dump *request, enum rejit_dump_format format)
{
	char *buffer = NULL;
	u32 capacity;

	request->format = format;
	request->size = FIRST_GUESS;
	do {
		int err;

		capacity = request->size;
		buffer = xreallocarray(buffer, (size_t)capacity + 1, 1);
		request->buffer = (uintptr_t)buffer;
		err = device_request(REJIT_IOC_DUMP, request);
		if (err || request->size > LARGEST_DUMP) {
			refusal_complete(&request->error, err ?: -ENOMEM);
			free(buffer);
			return NULL;
		}
	} while (request->size > capacity);
	buffer[request->size] = '\0';
	return buffer;
}

void refusal_complete(struct rejit_error *error, int err)
{
	if (!err || error->code)
		return;
	error->code = -err;
	error->insn = REJIT_INSN_NONE;
	snprintf(error->reason, sizeof(error->reason), "%s", strerror(-err));
}

char *refusal_text(const struct rejit_error *error)
{
	if (error->insn == REJIT_INSN_NONE)
		return xasprintf("%s", error->reason);
	return xasprintf("%s (instruction %u)", error->reason, error->insn);
}

#define ERRNO(name)	{ name, #name }

/* Those of ioctl.rst. Only glibc has a function for this. */
static const char *errno_name(u32 code)
{
	static const struct {
		u32 code;
		const char *name;
	} names[] = {
		ERRNO(E2BIG), ERRNO(EALREADY), ERRNO(EBADF), ERRNO(EBUSY), ERRNO(EFAULT),
		ERRNO(EINTR), ERRNO(EINVAL), ERRNO(ENODATA), ERRNO(ENODEV), ERRNO(ENOENT),
		ERRNO(ENOMEM), ERRNO(ENOSPC), ERRNO(ENOTSOCK), ERRNO(ENXIO), ERRNO(EOPNOTSUPP),
		ERRNO(EPERM), ERRNO(EPROTO), ERRNO(ESTALE),
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].code == code)
			return names[i].name;
	}
	return NULL;
}

void put_refusal(json_object *parent, const struct rejit_error *error)
{
	json_object *refusal = put_object(parent, "refusal");

	put_text(refusal, "reason", error->reason);
	put_text(refusal, "errno", errno_name(error->code));
	if (error->insn != REJIT_INSN_NONE)
		put_number(refusal, "insn", error->insn);
}

void report_refusal(json_object *parent, const char *label, const struct rejit_error *error)
{
	char *reason = refusal_text(error);

	put_refusal(parent, error);
	if (!json_output)
		complain("%s: refused: %s", label, reason);
	free(reason);
}
