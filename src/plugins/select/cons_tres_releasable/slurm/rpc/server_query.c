/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/server_query.h"

#include <unistd.h>

#include "common/trust.h"
#include "slurm/clock.h"
#include "slurm/replies.h"
#include "slurm/rpc/hook_task.h"
#include "slurm/rpc/thread_pool.h"

/* The reader gives up on the vendor's utility before this. */
#define TIME_LIMIT SECONDS(30)
#define READER "releasable"
#define LONGEST_PROBLEM 400

struct query {
	uint32_t request_id;
	char *reader; /* NULL: look for it */
	char *status_program;
	struct hook_call variables;
	msec_t to_wall;
	uid_t trusted_uid;
};

/* A server has one query at a time, so none waits behind one that hangs. */
static struct thread_pool threads = THREAD_POOL(CONFIG_MAX_RESOURCES, 0);

static char *_find_reader(void)
{
	char *folders = mem_copy_string(HOOKS_PATH), *rest = folders;
	struct text path = { 0 };

	do {
		path.length = 0;
		text_add(&path, "%s/" READER, strsep(&rest, ":"));
	} while (rest && access(path.chars, X_OK));
	free(folders);
	if (!access(path.chars, X_OK))
		return path.chars;
	free(path.chars);
	return NULL;
}

static char *_describe_failure(const char *reader,
			       const struct program_result *result)
{
	const char *last = result->err;
	struct text text = { 0 };

	/* What a program has to say of its failure comes last. */
	for (const char *c = result->err; *c; c++)
		if ((*c == '\n') && c[1])
			last = c + 1;
	last += xstrncmp(last, READER ": ", strlen(READER ": ")) ?
			0 :
			strlen(READER ": ");
	if (result->problem[0])
		text_add(&text, "%s %s", reader, result->problem);
	else if (*last)
		text_add(&text, "%.*s",
			 (int) min64(strcspn(last, "\n"), LONGEST_PROBLEM),
			 last);
	else
		text_add(&text, "%s exited with status %d", reader,
			 result->status);
	return text.chars;
}

static struct server_answer _ask(struct query *query)
{
	struct program program = { .time_limit = TIME_LIMIT,
				   .trusted_uid = query->trusted_uid };
	struct program_result result = { 0 };
	struct server_answer answer = { 0 };
	struct text command = { 0 }, output = { 0 };

	if (!query->reader && !(query->reader = _find_reader()))
		return (struct server_answer){
			.problem = mem_copy_string(
				"there is no `" READER "` on " HOOKS_PATH
				"; install it, or set ReaderProgram")
		};
	if (query->status_program &&
	    !trust_program(query->status_program, query->trusted_uid,
			   result.problem, sizeof(result.problem)))
		return (struct server_answer){ .problem = _describe_failure(
						       query->status_program,
						       &result) };

	text_add(&command, "%s license-server --for-plugin", query->reader);
	APPEND(query->variables.environment, query->variables.variable_count,
	       NULL);
	program.command = command.chars;
	program.environment = query->variables.environment;
	program_read(&program, &result, &output, ANSWER_MAX_BYTES);
	if (result.exited && !result.status)
		answer = answer_parse(output.chars ? output.chars : "",
				      query->to_wall);
	else
		answer.problem = _describe_failure(query->reader, &result);
	free(output.chars);
	free(command.chars);
	return answer;
}

static void _run(void *argument)
{
	struct query *query = argument;

	replies_post((struct reply){ .kind = REPLY_FROM_SERVER,
				     .request_id = query->request_id,
				     .answer = _ask(query) });
	hook_call_free(&query->variables);
	free(query->status_program);
	free(query->reader);
	free(query);
}

extern void server_query_start(const struct effect *ask)
{
	const struct server *server =
		servers_find(&ledger.servers, ask->resource)->server;
	struct query *query = mem_zeroed(1, sizeof(*query));
	struct text features = { 0 };

	for (size_t i = 0; i < ledger.servers.view_count; i++)
		if (ledger.servers.views[i].server == server)
			text_add(&features, "%s%s", features.length ? " " : "",
				 ledger.servers.views[i]
					 .resource->server.feature);
	*query = (struct query){
		.request_id = ask->request_id,
		.reader = mem_copy_string(ledger.config.reader_program),
		.status_program =
			mem_copy_string(server->settings->status_program),
		.to_wall = clock_to_wall(),
		.trusted_uid = slurm_conf.slurm_user_id,
	};
	hook_call_set(&query->variables, "PATH", HOOKS_PATH);
	hook_call_set(&query->variables, "RELEASABLE_SERVER",
		      server->settings->address);
	hook_call_set(&query->variables, "RELEASABLE_STATUS_PROGRAM",
		      query->status_program);
	hook_call_set(&query->variables, "RELEASABLE_FEATURES", features.chars);
	free(features.chars);
	thread_pool_submit(&threads, _run, query);
}
