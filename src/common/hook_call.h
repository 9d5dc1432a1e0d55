/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of a hook: what it is told, on the controller and on the nodes alike.
 */
#ifndef RELEASABLE_HOOK_CALL_H
#define RELEASABLE_HOOK_CALL_H

#include "common/program.h"

/* Every hook's PATH, after Slurm's own bin. */
#define HOOK_SYSTEM_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* Owns all its strings but `hook` and `cause`. Any but `hook` may be NULL. */
struct hook_call {
	const char *hook;
	char *command;
	msec_t time_limit;

	uint32_t job_id;
	uid_t uid;
	char *job_name;
	char *job_comment;
	char *nodes;
	char *node; /* on the controller, where a node hook has run */
	char *work_dir;
	char *resource;
	int64_t count;
	const char *cause;
	uint32_t other;
	char *note;

	char **environment;
	size_t variable_count;
};

/* Sets a variable, in place of any of that name. NULL sets it empty. */
extern void hook_call_set(struct hook_call *call, const char *name,
			  const char *value);

/* Fills `program` with the command, limit and variables, and runs it. */
extern void hook_call_run(struct hook_call *call, const char *user,
			  struct program *program,
			  struct program_result *result);

/* One line for a daemon's log; free() it. */
extern char *hook_call_summary(const struct hook_call *call,
			       const struct program_result *result);

extern void hook_call_free(struct hook_call *call);

#endif
