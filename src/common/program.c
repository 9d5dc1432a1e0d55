/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/program.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/trust.h"

#define LONGEST_NAP 100
#define TIME_TO_DIE SECONDS(2)

struct output {
	struct pollfd pipes[2];
	char *kept[2];
	struct text *whole; /* all of the first, or NULL */
	size_t total;
};

static msec_t _now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return SECONDS(now.tv_sec) + (now.tv_nsec / 1000000);
}

static void _keep(char *kept, const char *chunk, size_t length)
{
	size_t end = strlen(kept);

	for (size_t i = 0; (i < length) && (end < PROGRAM_KEPT_OUTPUT); i++)
		kept[end++] = chunk[i] ? chunk[i] : '?';
	kept[end] = '\0';
}

/* Returns whether there was anything to read, the end of a pipe included. */
static bool _read_output(struct output *output, msec_t patience)
{
	char chunk[16384];

	if (poll(output->pipes, LENGTH(output->pipes), patience) <= 0)
		return false;
	for (size_t i = 0; i < LENGTH(output->pipes); i++) {
		ssize_t got;

		if (!output->pipes[i].revents)
			continue;
		if ((got = read(output->pipes[i].fd, chunk, sizeof(chunk))) <=
		    0) {
			output->pipes[i].fd = -1;
			continue;
		}
		_keep(output->kept[i], chunk, got);
		if (!i && output->whole)
			text_append(output->whole, chunk, got);
		output->total += got;
	}
	return true;
}

static void _kill(struct child *child)
{
	msec_t patience = _now() + TIME_TO_DIE;
	int status;

	kill(-child->pid, SIGKILL);
	/* A process that is stuck in the kernel is left behind. */
	while (!spawn_has_ended(child, &status) && (_now() < patience))
		poll(NULL, 0, 2);
}

static void _read_status(int status, struct program_result *result)
{
	if ((result->exited = (status != -1) && WIFEXITED(status)))
		result->status = WEXITSTATUS(status);
	else
		snprintf(result->problem, sizeof(result->problem),
			 "was killed by signal %d",
			 (status == -1) ? SIGKILL : WTERMSIG(status));
}

static void _follow(struct child *child, msec_t time_limit,
		    struct program_result *result, struct text *whole,
		    size_t limit)
{
	struct output output = {
		.whole = whole,

		.pipes = { { child->out, POLLIN, 0 },
			   { child->err, POLLIN, 0 } },
		.kept = { result->out, result->err },
	};
	msec_t deadline = _now() + time_limit, nap = 1;
	int status;

	/* Its end counts, not its pipes': it may leave a process that has them.
	 */
	while (!spawn_has_ended(child, &status)) {
		if (output.total > limit)
			snprintf(result->problem, sizeof(result->problem),
				 "was killed: it printed more than %zu bytes",
				 limit);
		else if (_now() >= deadline)
			snprintf(result->problem, sizeof(result->problem),
				 "was killed: it timed out");
		if (result->problem[0]) {
			_kill(child);
			return;
		}
		nap = _read_output(&output, nap) ? 1 :
						   min64(2 * nap, LONGEST_NAP);
	}
	while ((output.total <= limit) && _read_output(&output, 0))
		;
	_read_status(status, result);
}

extern void program_read(const struct program *program,
			 struct program_result *result, struct text *out,
			 size_t limit)
{
	char *line = mem_copy_string(program->command), *rest = line, *word;
	char **arguments = NULL;
	msec_t began = _now();
	size_t count = 0;
	struct child child;

	memset(result, 0, sizeof(*result));
	while ((word = strsep(&rest, " \t")))
		if (*word || !count)
			APPEND(arguments, count, word);
	APPEND(arguments, count, NULL);

	if (!trust_program(arguments[0], program->trusted_uid, result->problem,
			   sizeof(result->problem))) {
		/* Refused. */
	} else if (!spawn_start(program, arguments, &child)) {
		snprintf(result->problem, sizeof(result->problem),
			 "could not be started: %s", strerror(errno));
	} else {
		_follow(&child, program->time_limit, result, out, limit);
		spawn_close(&child);
	}
	result->duration = _now() - began;
	free(arguments);
	free(line);
}

extern void program_run(const struct program *program,
			struct program_result *result)
{
	program_read(program, result, NULL, PROGRAM_MAX_OUTPUT);
}
