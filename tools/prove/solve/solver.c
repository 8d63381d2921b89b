// SPDX-License-Identifier: GPL-2.0
/*
 * The solver runs as a process of its own, from the first query on. So the command needs
 * no library of it, and a solver that overstays its time or its memory is simply ended.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/prove/solve/solve.h"

#define TACTIC	"(then simplify propagate-values solve-eqs bit-blast sat)"
#define DONE	"done"
#define POLL_MS	1000.0
/* What Z3 does not count: setting itself up for a query, and parsing it. */
#define STEPS_PER_QUERY	20000
#define BYTES_PER_STEP	8

u32 nr_queries;

static struct {
	pid_t pid;
	int socket;
	FILE *query;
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

static void drop_query(void)
{
	if (solver.query) {
		fclose(solver.query);
		free(solver.text);
	}
	solver.query = NULL;
}

void solver_stop(void)
{
	end_process();
	drop_query();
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
	drop_query();
	solver.query = open_memstream(&solver.text, &solver.size);
	if (!solver.query)
		give_up("it takes too much memory");
	return solver.query;
}

/* Send what has been written. Returns the reply, or NULL if the solver has gone. */
static char *exchange(size_t space)
{
	struct pollfd poller = { solver.socket };
	size_t sent = 0, received = 0;
	char *reply = pool_alloc(space + 1);
	ssize_t count = 0;

	fputs("(echo \"" DONE "\")\n", solver.query);
	if (fflush(solver.query))
		give_up("it takes too much memory");
	work.steps += solver.size / BYTES_PER_STEP;
	while (!strstr(reply, DONE "\n")) {
		poller.events = POLLIN | (sent < solver.size ? POLLOUT : 0);
		if (count < 0)
			return NULL;
		if (poll(&poller, 1, min(POLL_MS, 1 + 1000 * seconds_left())) < 1)
			continue;
		if (poller.revents == POLLOUT) {
			count = send(solver.socket, solver.text + sent, solver.size - sent,
				     MSG_NOSIGNAL | MSG_DONTWAIT);
			sent += count;
		} else {
			count = read(solver.socket, reply + received, space - received) ?: -1;
			received += count;
		}
		if (strstr(reply, "(error") && !strstr(reply, "memory") &&
		    !strstr(reply, "resource limit"))
			give_up("the solver says: %.*s", (int)strcspn(reply, "\n"), reply);
	}
	return reply;
}

static bool read_model(struct term *const *wanted, u32 count)
{
	FILE *out = solver_begin();
	char *reply;

	for (u32 i = 0; i < count; i++)
		fprintf(out, "(eval v%u :completion true)", wanted[i]->id);
	reply = exchange(16 * count + 256);
	for (u32 i = 0; i < count && reply; i++) {
		reply = strstr(reply, "#x");
		if (reply)
			wanted[i]->solution = strtoul(reply + 2, &reply, 16);
	}
	return reply;
}

/* In steps, so that a busy machine makes no query harder. 0 leaves it to the deadline. */
static u32 resource_limit(double seconds)
{
	if (!work.is_clock && seconds >= seconds_left())
		return 0;
	return min_t(double, 1 + min(seconds, seconds_left()) * STEPS_PER_SECOND, U32_MAX);
}

enum sat_result solver_ask(double seconds, struct term *const *wanted, u32 nr_wanted)
{
	u32 limit = resource_limit(seconds), steps = limit;
	char result[16] = "", *reply;

	if (!solver.pid)
		launch();
	nr_queries++;
	fprintf(solver.query, "(set-option :rlimit %u)(check-sat-using " TACTIC ")\n"
		"(set-option :rlimit 0)(get-info :rlimit)\n", limit);
	reply = exchange(256);
	if (!reply || sscanf(reply, "%15s (:rlimit %u)", result, &steps) != 2)
		*result = '\0';
	work.steps += STEPS_PER_QUERY + (u64)steps;
	if (!strcmp(result, "unsat"))
		return UNSAT;
	if (!strcmp(result, "sat") && read_model(wanted, nr_wanted))
		return SAT;
	end_process();
	seconds_left();
	return UNDECIDED;
}
