/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts a program from a daemon that has many threads. For program.c. */
#ifndef RELEASABLE_SPAWN_H
#define RELEASABLE_SPAWN_H

#include <sys/types.h>

#include "common/util.h"

struct identity {
	uid_t uid;
	gid_t gid;
	const gid_t *groups;
	int group_count;
};

struct program {
	const char *command; /* a path, and arguments after spaces */
	char *const *environment;
	msec_t time_limit;
	uid_t trusted_uid; /* who, besides root, may own it */
	const struct identity *user; /* NULL: the daemon's own */
	const char *folder; /* NULL: "/"; as for a task, /tmp if it is gone */

	/* With a `user` only: runs after the fork, still as the daemon's. */
	bool (*prepare)(const void *context);
	const void *context;
};

struct child {
	pid_t pid; /* also of its process group */
	int out;
	int err;
	int status_pipe; /* -1 if waitpid() gives the status */
};

extern bool spawn_start(const struct program *program, char *const *arguments,
			struct child *child);

/* Never blocks. Sets a status as waitpid() does, or -1 if that was lost. */
extern bool spawn_has_ended(struct child *child, int *status);

extern void spawn_close(struct child *child);

#endif
