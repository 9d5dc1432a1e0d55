/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/hooks.h"

#include "core/handover/answers.h"
#include "slurm/log/events.h"
#include "slurm/log/status_file.h"
#include "slurm/log/totals.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/replies.h"

#define NOTE_PREFIX "RELEASABLE_NOTE="
/* Well under what a variable is cut to: half a handle may be another job's. */
#define MOST_CHECKOUT_BYTES 24000

/* Apart, so that hooks that hang cannot keep a count from running. */
static struct thread_pool hook_threads = THREAD_POOL(64, 0);
static struct thread_pool count_threads = THREAD_POOL(8, 0);

static void _read_note(const char *output, char *note)
{
	for (const char *line = output; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (xstrncmp(line, NOTE_PREFIX, strlen(NOTE_PREFIX)))
			continue;
		line += strlen(NOTE_PREFIX);
		snprintf(note, RECORD_MAX_NOTE + 1, "%.*s",
			 (int) strcspn(line, "\r\n"), line);
	}
}

static bool _read_count(const char *output, int64_t *count)
{
	size_t length;

	output += strspn(output, " \t\r\n");
	length = strcspn(output, " \t\r\n");
	return text_to_number(output, length, INT64_MAX / 2, count) &&
	       !output[length + strspn(output + length, " \t\r\n")];
}

static void _run(void *argument)
{
	struct hook_task *run = argument;
	struct program_result *outcome = &run->outcome;
	struct hook_result *result = &run->result;

	hooks_execute(&run->call, outcome);
	if (!outcome->exited)
		result->outcome = HOOK_BROKE;
	else
		result->outcome =
			outcome->status ? HOOK_SAID_NO : HOOK_SUCCEEDED;

	if (run->hook == HOOK_POST_SUSPEND)
		_read_note(outcome->out, result->note);
	if ((run->hook == HOOK_COUNT_PROGRAM) && !result->outcome &&
	    !_read_count(outcome->out, &result->server_free)) {
		result->outcome = HOOK_BROKE;
		snprintf(outcome->problem, sizeof(outcome->problem),
			 "printed something other than one whole number");
	}
	replies_post((struct reply){ .kind = REPLY_FROM_HOOK, .hook = run });
}

static const char *_cause(const struct holder *holder, const job_record_t *job,
			  enum hook hook)
{
	if (hook != HOOK_POST_CANCEL)
		return cause_name_for_hooks(
			(holder->saved.phase == PHASE_HOLDING) ?
				CAUSE_PREEMPTED :
				holder->saved.why);
	if (!job || IS_JOB_CANCELLED(job))
		return "cancelled";
	return IS_JOB_PENDING(job) ? "requeued" : "killed";
}

static void _add_word(struct text *text, const char *word, const char *then)
{
	if (word && strcmp(word, "-"))
		text_add_word(text, word, strlen(word));
	else
		text_add(text, "%s", word ? "%2D" : "-");
	text_add(text, "%s", then);
}

/* Only the checkouts that are the job's for certain, by an answer that stands.
 */
static void _describe_checkouts(struct hook_call *call,
				const struct holder *holder, const char *tres)
{
	const struct resource *resource = config_find(&ledger.config, tres);
	const struct server_view *view =
		resource ? servers_find(&ledger.servers, resource) : NULL;
	struct text handles = { 0 }, lines = { 0 };

	if (!view)
		return;
	for (size_t i = 0;
	     !view->problem && (i < view->feature.checkout_count) &&
	     (lines.length < MOST_CHECKOUT_BYTES);
	     i++) {
		const struct checkout *checkout = &view->feature.checkouts[i];

		if ((checkout->job_id != holder->job_id) ||
		    !checkout->is_certain)
			continue;
		if (checkout->handle) {
			text_add(&handles, "%s", handles.length ? " " : "");
			_add_word(&handles, checkout->handle, "");
		}
		_add_word(&lines, checkout->handle, " ");
		_add_word(&lines, checkout->server, " ");
		text_add(&lines, "%" PRId64 " ", checkout->count);
		_add_word(&lines, checkout->user, " ");
		_add_word(&lines, checkout->host_name, "\n");
	}
	hook_call_set(call, "RELEASABLE_SERVER", resource->server.address);
	hook_call_set(call, "RELEASABLE_FEATURE", resource->server.feature);
	hook_call_set(call, "RELEASABLE_STATUS_PROGRAM",
		      resource->server.status_program);
	hook_call_set(call, "RELEASABLE_HANDLES", handles.chars);
	hook_call_set(call, "RELEASABLE_CHECKOUTS", lines.chars);
	free(handles.chars);
	free(lines.chars);
}

extern void hooks_run(const struct effect *effect, const struct holder *holder,
		      job_record_t *job)
{
	struct hook_task *run;
	const struct saved_state *saved;

	if (!holder)
		return;
	saved = &holder->saved;
	run = mem_zeroed(1, sizeof(*run));
	run->hook = effect->hook;
	run->result.job_id = effect->job_id;
	run->result.request_id = effect->request_id;
	run->call = (struct hook_call){
		.hook = hook_names[effect->hook],
		.command =
			mem_copy_string(effect->resource->hooks[effect->hook]),
		.time_limit = effect->duration,
		.job_id = effect->job_id,
		.resource = mem_copy_string(effect->resource->tres),
		.count = effect->count,
		.cause = _cause(holder, job, effect->hook),
		.other = (saved->phase == PHASE_HOLDING) ? saved->victims[0] :
							   saved->other,
		.note = mem_copy_string(saved->note),
	};
	hooks_describe_job(&run->call, job);
	_describe_checkouts(&run->call, holder, effect->resource->tres);
	/* A requeued job has lost its nodes by the time of PostCancel. */
	if (!run->call.nodes)
		run->call.nodes = mem_copy_string(holder->last_nodes);
	thread_pool_submit((effect->hook == HOOK_COUNT_PROGRAM) ?
				   &count_threads :
				   &hook_threads,
			   _run, run);
}

extern void hooks_finish(struct hook_task *run)
{
	events_hook(run);
	/* PreResume's exit status is a veto. */
	if (run->result.outcome && ((run->hook != HOOK_PRE_RESUME) ||
				    (run->result.outcome == HOOK_BROKE))) {
		totals_add_hook_failure(run->hook);
		status_file_outdate();
	}
	/* By name: a takeover may have replaced the configuration meanwhile. */
	if ((run->result.resource =
		     config_find(&ledger.config, run->call.resource)))
		answers_from_hook(&ledger, &run->result);
	hook_call_free(&run->call);
	free(run);
}
