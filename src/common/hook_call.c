/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/hook_call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

/* A user's long text must not make execve() fail. */
#define LONGEST_VALUE 32768
#define LOGGED_OUTPUT 1000

extern void hook_call_set(struct hook_call *call, const char *name,
			  const char *value)
{
	struct text variable = { 0 };
	size_t kept = 0;

	text_add(&variable, "%s=%.*s", name, LONGEST_VALUE, value ? value : "");
	for (size_t i = 0; i < call->variable_count; i++) {
		if (strncmp(call->environment[i], variable.chars,
			    strlen(name) + 1))
			call->environment[kept++] = call->environment[i];
		else
			free(call->environment[i]);
	}
	call->variable_count = kept;
	APPEND(call->environment, call->variable_count, variable.chars);
}

static void _set_number(struct hook_call *call, const char *name,
			int64_t number, bool is_known)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%" PRId64, number);
	hook_call_set(call, name, is_known ? digits : NULL);
}

extern void hook_call_run(struct hook_call *call, const char *user,
			  struct program *program,
			  struct program_result *result)
{
	hook_call_set(call, "RELEASABLE_HOOK", call->hook);
	_set_number(call, "RELEASABLE_JOB_ID", call->job_id, call->job_id);
	hook_call_set(call, "RELEASABLE_JOB_NAME", call->job_name);
	hook_call_set(call, "RELEASABLE_JOB_COMMENT", call->job_comment);
	hook_call_set(call, "RELEASABLE_USER", user);
	_set_number(call, "RELEASABLE_UID", call->uid, user);
	hook_call_set(call, "RELEASABLE_NODES", call->nodes);
	hook_call_set(call, "RELEASABLE_WORK_DIR", call->work_dir);
	hook_call_set(call, "RELEASABLE_RESOURCE", call->resource);
	_set_number(call, "RELEASABLE_COUNT", call->count, call->resource);
	hook_call_set(call, "RELEASABLE_CAUSE", call->cause);
	_set_number(call, "RELEASABLE_OTHER_JOB", call->other, call->other);
	hook_call_set(call, "RELEASABLE_NOTE", call->note);
	APPEND(call->environment, call->variable_count, NULL);
	call->variable_count--;

	program->command = call->command;
	program->time_limit = call->time_limit;
	program->environment = call->environment;
	program_run(program, result);
}

extern char *hook_call_summary(const struct hook_call *call,
			       const struct program_result *result)
{
	struct text line = { 0 }, output = { 0 };

	if (call->node)
		text_add(&line, "%s on %s", call->hook, call->node);
	else
		text_add(&line, "%s %s", call->hook, call->command);
	if (call->job_id)
		text_add(&line, " for JobId=%" PRIu32, call->job_id);
	if (result->problem[0])
		text_add(&line, " %s", result->problem);
	else
		text_add(&line, " exited with status %d", result->status);
	text_add(&line, " after %.3f s", result->duration / 1000.0);

	text_add(&output, "%.*s%.*s", LOGGED_OUTPUT, result->out, LOGGED_OUTPUT,
		 result->err);
	if (output.length) {
		/* Quoted, so that it cannot forge a line of the log. */
		text_add(&line, ": ");
		text_add_json(&line, output.chars);
	}
	free(output.chars);
	return line.chars;
}

extern void hook_call_free(struct hook_call *call)
{
	for (size_t i = 0; i < call->variable_count; i++)
		free(call->environment[i]);
	free(call->environment);
	free(call->command);
	free(call->job_name);
	free(call->job_comment);
	free(call->nodes);
	free(call->node);
	free(call->work_dir);
	free(call->resource);
	free(call->note);
	*call = (struct hook_call){ 0 };
}
