// SPDX-License-Identifier: GPL-2.0
/*
 * The model's CPU, in user space. Code runs on a stack of its own with known
 * values in the preserved registers, and the system registers that it may read
 * are supplied by the handler of the signal that reading them raises.
 */
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

#include "compiler/native.h"

#define CPU			5
#define PERCPU_OFFSET		(0x7abcde0012345000ULL & ULONG_MAX)
#define STACK_PAINT		0xcd
/* Painted beyond what the code says it needs. */
#define STACK_MARGIN		128
#define CPU_SECONDS		60

struct call {
	unsigned long args[4];
	unsigned long entry;
	u8 *stack;
	unsigned long preserved[12];
	u64 result;
};

u64 call_on_stack(struct call *call);

/* 32-bit ARM finds the task in the thread pointer, which user space may read too. */
static __thread u32 thread_cpu = CPU;
static const u32 task[64] = { [9] = CPU };
static const unsigned long percpu_offset = PERCPU_OFFSET;

static u8 stack[64 << 10] __attribute__((aligned(16)));
static struct rejit_image running;
static u32 features;
/* The compiler's routines for that use stack, as helpers do. */
static bool calls_division;
static sigjmp_buf escape;
static char last_signal[96];
static bool protected;
static u32 nr_protected;

unsigned long host_percpu_offset(void)
{
	return percpu_offset;
}

unsigned long host_task(void)
{
	return address_of(sizeof(long) == 4 ? __builtin_thread_pointer() : task);
}

u32 host_cpu(void)
{
	return CPU;
}

/*
 * This defines PC(), read_system_register(), PERCPU_OFFSET_AT for the layout, and
 * CALLER_FRAME, the bytes between the top of the stack and the stack pointer at entry.
 */
#include NATIVE_CPU

void host_describe(struct rejit_layout *layout)
{
	layout->task_cpu = address_of(sizeof(long) == 4 ? &thread_cpu : &task[9]) - host_task();
	layout->percpu_offset_at = PERCPU_OFFSET_AT;
}

/* The timer ticks slowly and all the time: two ticks in one call are too many. */
static bool overdue(void)
{
	static u32 at_last_tick;
	bool same_call = at_last_tick == nr_protected;

	at_last_tick = nr_protected;
	return protected && same_call;
}

static void on_signal(int number, siginfo_t *info, void *data)
{
	mcontext_t *context = &((ucontext_t *)data)->uc_mcontext;
	u64 offset = PC(context) - running.address;

	if (number == SIGILL && read_system_register(context)) {
		PC(context) += 4;
		return;
	}
	if (number == SIGVTALRM && !overdue())
		return;
	if (!protected) {
		signal(number, SIG_DFL);
		return;
	}
	snprintf(last_signal, sizeof(last_signal), "%s at %s%#llx, address %p", strsignal(number),
		 offset < running.size ? "offset " : "",
		 offset < running.size ? offset : (u64)PC(context), info->si_addr);
	siglongjmp(escape, 1);
}

void native_init(void)
{
	static const int signals[] = {
		SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP, SIGABRT, SIGVTALRM,
	};
	static u8 signal_stack[256 << 10];
	const struct itimerval period = { { CPU_SECONDS / 2 }, { CPU_SECONDS / 2 } };
	const struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART,
	};
	unsigned int i;

	sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL);
	for (i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	setitimer(ITIMER_VIRTUAL, &period, NULL);
}

const char *native_protect(void (*fn)(void *data), void *data)
{
	nr_protected++;
	if (sigsetjmp(escape, 0)) {
		protected = false;
		return last_signal;
	}
	protected = true;
	fn(data);
	protected = false;
	return NULL;
}

static bool divides(const struct bpf_insn *insn)
{
	return (BPF_CLASS(insn->code) == BPF_ALU || BPF_CLASS(insn->code) == BPF_ALU64) &&
	       (BPF_OP(insn->code) == BPF_DIV || BPF_OP(insn->code) == BPF_MOD);
}

void native_expect(const struct rejit_source *source, const struct rejit_options *options,
		   const struct rejit_image *image)
{
	u32 i;

	calls_division = false;
	for (i = 0; i < source->nr_insns && sizeof(long) == 4; i++)
		calls_division |= divides(&source->insns[i]);
	features = options->features;
	running = *image;
}

static void make_call(void *data)
{
	struct call *call = data;

	call->result = call_on_stack(call);
}

static unsigned long sentinel(u32 index)
{
	return 0x9182736455463720ULL * (index + 1);
}

static const char *broken_contract(const struct call *call, const u8 *margin)
{
	u32 i;

	for (i = 0; i < ARRAY_SIZE(call->preserved); i++)
		if (call->preserved[i] != sentinel(i))
			return "a preserved register has changed";
	for (i = 0; i < STACK_MARGIN && !world->called_out && !calls_division; i++)
		if (margin[i] != STACK_PAINT)
			return "it uses more stack than it says";
	return NULL;
}

enum outcome host_call(unsigned long entry, const unsigned long args[4], u64 *result,
		       struct trial *trial)
{
	struct call call = { .entry = entry, .stack = stack + sizeof(stack) };
	u8 *margin = call.stack - CALLER_FRAME - running.stack - STACK_MARGIN;
	const char *crash, *fault;
	u32 i;

	memcpy(call.args, args, sizeof(call.args));
	for (i = 0; i < ARRAY_SIZE(call.preserved); i++)
		call.preserved[i] = sentinel(i);
	memset(margin, STACK_PAINT, call.stack - margin);

	crash = native_protect(make_call, &call);
	fault = crash ?: broken_contract(&call, margin);
	*result = call.result;
	return fault ? conclude(trial, crash ? CRASHED : WRONG, "%s", fault) : PASSED;
}
