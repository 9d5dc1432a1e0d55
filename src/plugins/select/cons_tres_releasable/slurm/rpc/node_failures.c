/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/node_failures.h"

#include "slurm/replies.h"
#include "slurm/rpc/hook_task.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* A report is read only for seconds, so the latest failures are enough. */
static struct logged {
	uint32_t job_id;
	uint32_t serial;
	enum hook hook;
	char *node;
} logged[1024];
static size_t logged_count;

static bool _is_new(uint32_t job_id, const char *node,
		    const struct node_hook_failure *failure)
{
	bool is_new = true;

	pthread_mutex_lock(&mutex);
	for (size_t i = 0; is_new && (i < LENGTH(logged)); i++)
		is_new = (logged[i].job_id != job_id) ||
			 (logged[i].serial != failure->serial) ||
			 (logged[i].hook != failure->hook) ||
			 xstrcmp(logged[i].node, node);
	if (is_new) {
		struct logged *slot = &logged[logged_count++ % LENGTH(logged)];

		free(slot->node);
		*slot = (struct logged){ job_id, failure->serial, failure->hook,
					 mem_copy_string(node) };
	}
	pthread_mutex_unlock(&mutex);
	return is_new;
}

/* As the result of a hook that nobody waits for. */
static void _post(uint32_t job_id, const char *node,
		  const struct node_hook_failure *failure)
{
	struct hook_task *run = mem_zeroed(1, sizeof(*run));

	run->hook = failure->hook;
	run->call = (struct hook_call){
		.hook = hook_names[failure->hook],
		.job_id = job_id,
		.node = mem_copy_string(node),
		.resource = mem_copy_string(failure->tres),
		.count = -1,
	};
	run->result.job_id = job_id;
	run->result.outcome = failure->status ? HOOK_SAID_NO : HOOK_BROKE;
	run->outcome.exited = failure->status;
	run->outcome.status = failure->status;
	run->outcome.duration = failure->duration;
	snprintf(run->outcome.problem, sizeof(run->outcome.problem), "%s",
		 failure->problem);
	replies_post((struct reply){ .kind = REPLY_FROM_HOOK, .hook = run });
}

extern void node_failures_log(uint32_t job_id, const char *node,
			      const struct step_report *report)
{
	for (size_t i = 0; i < report->failure_count; i++)
		if (_is_new(job_id, node, &report->failures[i]))
			_post(job_id, node, &report->failures[i]);
}
