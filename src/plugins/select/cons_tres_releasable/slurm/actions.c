/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/actions.h"

#include "slurm/bookkeeping.h"
#include "slurm/job/cores.h"
#include "slurm/job/launch_hold.h"
#include "slurm/rpc/hooks.h"
#include "slurm/job/orphans.h"
#include "slurm/rpc/step_query.h"

static void _send_to_nodes(bitstr_t *nodes, uint16_t type, void *body)
{
	agent_arg_t *request = xmalloc(sizeof(*request));
	node_record_t *node;

	request->msg_type = type;
	request->msg_args = body;
	request->hostlist = bitmap2hostlist(nodes);
	request->node_count = hostlist_count(request->hostlist);
	request->protocol_version = SLURM_PROTOCOL_VERSION;
	for (int i = 0; (node = next_node_bitmap(nodes, &i)); i++) {
		if (node->protocol_version)
			request->protocol_version =
				MIN(request->protocol_version,
				    node->protocol_version);
		if (PACK_FANOUT_ADDRS(node))
			request->msg_flags |= SLURM_PACK_ADDRS;
	}
	set_agent_arg_r_uid(request, SLURM_AUTH_UID_ANY);
	agent_queue_request(request);
}

extern void actions_request_registration(bitstr_t *nodes)
{
	if (!nodes || (bit_ffs(nodes) < 0))
		return;
	ping_begin(); /* Slurm's agent counts every such request off as a ping
		       */
	_send_to_nodes(nodes, REQUEST_NODE_REGISTRATION_STATUS, NULL);
}

static void _tell_nodes(job_record_t *job, bool suspend)
{
	suspend_int_msg_t *message;

	if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) ||
	    !job->node_bitmap || (bit_ffs(job->node_bitmap) < 0))
		return;
	message = xmalloc(sizeof(*message));
	SET_MESSAGE_JOB(message, job);
	message->op = suspend ? SUSPEND_JOB : RESUME_JOB;
	verbose("releasable: telling the nodes of %pJ again to %s it", job,
		suspend ? "suspend" : "resume");
	_send_to_nodes(job->node_bitmap, REQUEST_SUSPEND_INT, message);
}

/* Slurm kills what is left of the job on a node when that node registers. */
static void _clear_down_nodes(const struct holder *holder)
{
	bitstr_t *nodes = orphans_nodes(holder);

	if (holder->process.seen & SEEN_RUNNING)
		actions_request_registration(nodes);
	FREE_NULL_BITMAP(nodes);
}

/* An aborted step reports no end, which would finish a requeued job. */
static void _abort_steps(const struct holder *holder, job_record_t *job)
{
	signal_tasks_msg_t *message;
	bitstr_t *nodes = NULL;

	if (!holder->last_nodes || IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job))
		return;
	node_name2bitmap(holder->last_nodes, true, &nodes, NULL);
	if (nodes)
		bit_and(nodes, up_node_bitmap);
	if (nodes && (bit_ffs(nodes) >= 0)) {
		message = xmalloc(sizeof(*message));
		message->step_id = ANY_RUN_OF(job);
		message->signal = SIG_ABORT;
		message->flags = KILL_FULL_JOB;
		_send_to_nodes(nodes, REQUEST_SIGNAL_TASKS, message);
	}
	FREE_NULL_BITMAP(nodes);
}

static void _ask_for_remains(const struct holder *holder, job_record_t *job,
			     uint32_t request_id)
{
	/* At a registration, Slurm spares a job that has only just ended. */
	if (!holder->info.kill_in_doubt)
		_clear_down_nodes(holder);
	else if (job)
		_abort_steps(holder, job);
	step_query_remains(holder, request_id);
}

static void _suspend_or_resume(job_record_t *job, uint16_t operation)
{
	suspend_msg_t message = { .op = operation };
	bool is_held = !job->priority;
	int rc;

	if ((operation == SUSPEND_JOB) ? !IS_JOB_RUNNING(job) :
					 !IS_JOB_SUSPENDED(job))
		return;
	SET_MESSAGE_JOB(&message, job);
	if ((rc = job_suspend(NULL, &message, 0, false, NO_VAL16)))
		error("releasable: cannot %s %pJ: %s",
		      (operation == SUSPEND_JOB) ? "suspend" : "resume", job,
		      slurm_strerror(rc));
	if (is_held)
		job->priority = 0;
	schedule_job_save();
}

static void _join_gang(job_record_t *job)
{
	job_record_t nobody = { .magic = JOB_MAGIC, .part_ptr = job->part_ptr };

	if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) || !job->part_ptr)
		return;
	gs_job_fini(job);
	gs_job_start(job);
	/* Gang looks for jobs to resume only when it is told that one has left.
	 */
	if (IS_JOB_SUSPENDED(job))
		gs_job_fini(&nobody);
}

static void _cancel(const struct holder *holder, job_record_t *job)
{
	char *message =
		xstrdup_printf("Cancelled: its tokens were not released "
			       "(%s), and it cannot be requeued",
			       cause_names[holder->saved.cause]);

	srun_user_message(job, message);
	job_signal(job, SIGKILL, 0, 0, false);
	xfree(job->state_desc);
	job->state_desc = message;
}

static void _requeue(struct holder *holder, job_record_t *job)
{
	int rc = REQUEUE_JOB(job);

	if (rc) {
		error("releasable: cannot requeue %pJ: %s", job,
		      slurm_strerror(rc));
		_cancel(holder, job);
		return;
	}
	/* It has had no credential, so there is none to wait out. */
	job->details->begin_time = time(NULL) + 1;
	ledger.schedule_at = min64(ledger.schedule_at, ledger.now + SECONDS(2));
}

static void _act_on_holder(const struct effect *effect, struct holder *holder,
			   job_record_t *job)
{
	switch (effect->kind) {
	case EFFECT_SUSPEND:
		_suspend_or_resume(job, SUSPEND_JOB);
		break;
	case EFFECT_RESUME:
		/* An earlier action of this pass may have changed its mind. */
		if (holder->resuming)
			_suspend_or_resume(job, RESUME_JOB);
		holder->resuming = false;
		break;
	case EFFECT_REQUEUE:
		_requeue(holder, job);
		break;
	case EFFECT_CANCEL:
		_cancel(holder, job);
		break;
	case EFFECT_LEAVE_GANG:
		gs_job_fini(job);
		break;
	case EFFECT_TELL_NODES:
		_tell_nodes(job, IS_JOB_SUSPENDED(job));
		_clear_down_nodes(holder);
		break;
	case EFFECT_REDO_STOP:
		info("releasable: %pJ was suspended as it started: continuing "
		     "it, to stop it anew",
		     job);
		_tell_nodes(job, false);
		break;
	case EFFECT_REQUEST_REGISTRATION:
		actions_request_registration(job->node_bitmap);
		break;
	case EFFECT_ABORT_STEPS:
		_abort_steps(holder, job);
		break;
	case EFFECT_ASK_NODES:
		orphans_expire(holder);
		step_query_job(job, holder, effect->request_id);
		break;
	default:
		break;
	}
}

extern void actions_flush(void)
{
	struct effect effect;

	bookkeeping_flush();
	/* Launches first: what gang does in answer to the rest must find them
	 * done. */
	for (size_t i = ledger.actions.taken; i < ledger.actions.count; i++) {
		const struct effect *launch = &ledger.actions.effects[i];
		job_record_t *job;

		if ((launch->kind == EFFECT_LAUNCH) &&
		    (job = find_job_record(launch->job_id)))
			hold_launch(ledger_find(&ledger, job->job_id), job);
	}

	while (effect_take(&ledger.actions, &effect)) {
		struct holder *holder = ledger_find(&ledger, effect.job_id);
		job_record_t *job = find_job_record(effect.job_id);

		if (effect.kind == EFFECT_SCHEDULE)
			schedule(true);
		else if (effect.kind == EFFECT_RUN_HOOK)
			hooks_run(&effect, holder, job);
		else if (holder && (effect.kind == EFFECT_ASK_FOR_REMAINS))
			_ask_for_remains(holder, job, effect.request_id);
		else if (holder && (effect.kind == EFFECT_REPORT_ORPHAN))
			orphans_report(holder);
		else if (job && (effect.kind == EFFECT_JOIN_GANG))
			_join_gang(job);
		else if (job && holder)
			_act_on_holder(&effect, holder, job);
		bookkeeping_flush();
	}
}
