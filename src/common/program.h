/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a site's program with no shell, for a bounded time and with bounded
 * output. */
#ifndef RELEASABLE_PROGRAM_H
#define RELEASABLE_PROGRAM_H

#include <sys/types.h>

#include "common/util.h"

#define PROGRAM_KEPT_OUTPUT 4096
#define PROGRAM_MAX_OUTPUT (1024 * 1024)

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
	const char *folder; /* NULL: "/" */
};

struct program_result {
	bool exited;
	int status;
	msec_t duration;
	char problem[256]; /* why it did not exit */
	char out[PROGRAM_KEPT_OUTPUT + 1];
	char err[PROGRAM_KEPT_OUTPUT + 1];
};

/* Blocks. At a limit, kills the program's whole process group. */
extern void program_run(const struct program *program,
			struct program_result *result);

#endif
