// SPDX-License-Identifier: GPL-2.0
/*
 * The solver runs as a process of its own, from the first question on. So the command needs
 * no library of it, and a solver that overstays its time or its memory is simply ended.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/prove/solve/solve.h"

#define TACTIC	"(then simplify propagate-values solve-eqs bit-blast sat)"
#define DONE	"done"
#define POLL_MS	50.0

u32 nr_queries;

static struct {
	pid_t pid;
	int socket;
	FILE *question;
	char *text;
	size_t size;
} solver;

static void end_process(void)
{
	if (!solver.pid)
		return;
	kill(solver.pid, SIGKILL);
	waitpid(solver.pid, NULL, 0);
	close(solver.socket);
	solver.pid = 0;
}

static void drop_question(void)
{
	if (solver.question) {
		fclose(solver.question);
		free(solver.text);
	}
	solver.question = NULL;
}

void solver_stop(void)
{
	end_process();
	drop_question();
}

static void launch(void)
{
	static char *const argv[] = { "z3", "-in", "-smt2", "-memory:2048", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		give_up("cannot start the solver: %m");
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_adddup2(&actions, ends[1], fd);
	err = posix_spawnp(&solver.pid, *argv, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	solver.socket = ends[0];
	if (!err)
		return;
	solver.pid = 0;
	close(ends[0]);
	give_up("it takes the solver \"%s\", which is in a package of that name: %s", *argv,
		strerror(err));
}

FILE *solver_begin(void)
{
	drop_question();
	solver.question = open_memstream(&solver.text, &solver.size);
	if (!solver.question)
		give_up("it takes too much memory");
	return solver.question;
}

/* The time that it has run, so that a busy machine makes no question harder. */
static double time_used(void)
{
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(solver.pid, &clock) || clock_gettime(clock, &time))
		give_up("the solver has gone");
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Send what has been written. Returns the reply, or NULL if none is complete by @deadline. */
static char *exchange(double deadline, size_t room)
{
	struct pollfd poller = { solver.socket };
	size_t sent = 0, received = 0;
	char *reply = allot(room + 1);
	ssize_t count = 0;

	fputs("(echo \"" DONE "\")\n", solver.question);
	if (fflush(solver.question))
		give_up("it takes too much memory");
	while (!strstr(reply, DONE "\n")) {
		poller.events = POLLIN | (sent < solver.size ? POLLOUT : 0);
		if (count < 0 || time_used() >= deadline)
			return NULL;
		if (poll(&poller, 1, min(POLL_MS, 1 + 1000 * seconds_left())) < 1)
			continue;
		if (poller.revents == POLLOUT) {
			count = send(solver.socket, solver.text + sent, solver.size - sent,
				     MSG_NOSIGNAL | MSG_DONTWAIT);
			sent += count;
		} else {
			count = read(solver.socket, reply + received, room - received) ?: -1;
			received += count;
		}
		if (strstr(reply, "(error") && !strstr(reply, "memory"))
			give_up("the solver says: %.*s", (int)strcspn(reply, "\n"), reply);
	}
	return reply;
}

static bool read_model(struct term *const *wanted, u32 count, double deadline)
{
	FILE *out = solver_begin();
	char *reply;

	for (u32 i = 0; i < count; i++)
		fprintf(out, "(eval v%u :completion true)", wanted[i]->id);
	reply = exchange(deadline, 16 * count + 256);
	for (u32 i = 0; i < count && reply; i++) {
		reply = strstr(reply, "#x");
		if (reply)
			wanted[i]->mark = strtoul(reply + 2, &reply, 16);
	}
	return reply;
}

enum verdict solver_ask(double seconds, struct term *const *wanted, u32 nr_wanted)
{
	double deadline;
	char *reply;

	if (!solver.pid)
		launch();
	deadline = time_used() + seconds;
	nr_queries++;
	fputs("(check-sat-using " TACTIC ")\n", solver.question);
	reply = exchange(deadline, 256);
	if (reply && !strcmp(reply, "unsat\n" DONE "\n"))
		return IMPOSSIBLE;
	if (reply && !strcmp(reply, "sat\n" DONE "\n") &&
	    read_model(wanted, nr_wanted, deadline + 1))
		return POSSIBLE;
	end_process();
	seconds_left();
	return UNDECIDED;
}
