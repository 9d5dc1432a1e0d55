/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/actions.h"

#include "core/handover/resume.h"
#include "slurm/bookkeeping.h"
#include "slurm/job/launch_hold.h"
#include "slurm/log/warnings.h"
#include "slurm/rpc/hooks.h"
#include "slurm/rpc/node_messages.h"
#include "slurm/rpc/server_query.h"
#include "slurm/rpc/step_query.h"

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
	/* Gang looks for jobs to resume only when one has left. */
	if (IS_JOB_SUSPENDED(job))
		gs_job_fini(&nobody);
}

static void _requeue(job_record_t *job)
{
	uint16_t may_requeue = job->details->requeue;
	int rc;

	/* --no-requeue keeps a script from running twice, and it has not run.
	 */
	job->details->requeue = 1;
	rc = REQUEUE_JOB(job);
	job->details->requeue = may_requeue;
	if (rc) {
		error("releasable: cannot requeue %pJ, and will suspend it: %s",
		      job, slurm_strerror(rc));
		return;
	}
	/* It has had no credential, so there is none to wait out. */
	job->details->begin_time = time(NULL) + 1;
	ledger_schedule(&ledger, ledger.now + SECONDS(2));
}

static void _preempt(job_record_t *job, job_record_t *lender)
{
	if (!lender || !(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)))
		return;
	info("releasable: %pJ takes its account's tokens back from %pJ", lender,
	     job);
	/* It fails while GraceTime runs, and Slurm then sees to the rest. */
	slurm_job_preempt(job, lender, slurm_job_preempt_mode(job), true);
}

/* As Slurm does when a node registers without one of its batch jobs. */
static void _end_lost_job(job_record_t *job)
{
	bool requeue = job->details && job->details->requeue;

	if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job))
		return;
	warnings_lost_job(job, requeue);
	xfree(job->failed_node);
	job->failed_node = xstrdup(job->batch_host);
	FAIL_JOB(job, requeue);
}

static void _act_on_node(const struct effect *effect,
			 const struct holder *holder)
{
	node_record_t *node = find_node_record2(effect->node);
	bitstr_t *nodes;

	if (effect->kind == EFFECT_ASK_NODE) {
		step_query_node(holder, effect);
		return;
	}
	if (!node)
		return;
	nodes = bit_alloc(node_record_count);
	bit_set(nodes, node->index);
	if (effect->kind == EFFECT_ABORT_STEPS)
		node_messages_abort_steps(holder->job_id, nodes);
	else
		node_messages_request_registration(nodes);
	FREE_NULL_BITMAP(nodes);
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
		resume_attempted(holder);
		break;
	case EFFECT_REQUEUE:
		_requeue(job);
		break;
	case EFFECT_PREEMPT:
		_preempt(job, find_job_record(effect->other));
		break;
	case EFFECT_END_LOST_JOB:
		_end_lost_job(job);
		break;
	case EFFECT_LEAVE_GANG:
		gs_job_fini(job);
		break;
	case EFFECT_TELL_NODES:
		node_messages_suspend_or_resume(job, IS_JOB_SUSPENDED(job));

		break;
	case EFFECT_REDO_STOP:
		info("releasable: %pJ was suspended as it started: continuing "
		     "it, to stop it anew",
		     job);
		node_messages_suspend_or_resume(job, false);
		break;
	case EFFECT_ASK_STEPS:
		step_query_job(job, holder, effect);
		break;
	default:
		break;
	}
}

extern void actions_flush(void)
{
	struct effect effect;

	bookkeeping_flush();
	/* Launches first: gang's answers to the rest must find them done. */
	for (size_t i = ledger.actions.taken; i < ledger.actions.count; i++) {
		const struct effect *launch = &ledger.actions.effects[i];
		job_record_t *job;

		if ((launch->kind == EFFECT_LAUNCH) &&
		    (job = find_job_record(launch->job_id)))
			hold_launch(job, launch->was_held);
	}

	while (effect_take(&ledger.actions, &effect)) {
		struct holder *holder = ledger_find_run(&ledger, effect.job_id,
							effect.past_run);
		job_record_t *job = find_job_record(effect.job_id);

		if (effect.kind == EFFECT_SCHEDULE)
			schedule(true);
		else if (effect.kind == EFFECT_ASK_SERVER)
			server_query_start(&effect);
		else if (effect.kind == EFFECT_RUN_HOOK)
			hooks_run(&effect, holder, job);
		else if (holder && effect.node)
			_act_on_node(&effect, holder);
		else if (job && (effect.kind == EFFECT_JOIN_GANG))
			_join_gang(job);
		else if (job && holder)
			_act_on_holder(&effect, holder, job);
		bookkeeping_flush();
	}
}
