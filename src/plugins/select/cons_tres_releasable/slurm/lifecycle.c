/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lifecycle.h"

#include "cores.h"
#include "facts.h"
#include "gres_pools.h"
#include "license_pools.h"
#include "orphans.h"
#include "stock.h"
#include "worker.h"

static struct holder *_active_holder(const job_record_t *job)
{
	struct holder *holder = ledger_find(&ledger, job->job_id);

	return (holder && (holder->story.phase != PHASE_ENDED)) ? holder : NULL;
}

static struct holder *_add_holder(job_record_t *job)
{
	struct share_list held = shares_of_job(job);
	struct holder *holder;

	if (!held.count)
		return NULL;
	holder = ledger_add(&ledger, job->job_id, held.shares, held.count);
	facts_read_job(holder, job);
	shares_read_counts(holder->shares, holder->share_count);
	return holder;
}

static struct holder *_find_or_adopt(job_record_t *job)
{
	struct holder *holder = _active_holder(job);

	if (!holder && ledger.config.resource_count &&
	    (holder = _add_holder(job)))
		machine_adopt(&ledger, holder);
	return holder;
}

extern int lifecycle_start(job_record_t *job)
{
	int rc = stock_nodeinfo_set(job);
	struct holder *holder;
	struct record earlier;

	if (!ledger.config.resource_count || !IS_JOB_RUNNING(job))
		return rc;

	ledger_enter();
	if ((holder = _add_holder(job))) {
		/* Slurm charges for licenses only after this call. */
		for (size_t i = 0; i < holder->share_count; i++)
			if (!holder->shares[i].pool.resource->is_gres)
				holder->shares[i].free -=
					holder->shares[i].count;
		record_parse(job->system_comment, &earlier);
		machine_started(&ledger, holder, &earlier.story);
		/* Slurm would not save a start by backfill for minutes. */
		schedule_job_save();
	}
	if (license_pools_is_choice(job))
		worker_scan_soon();
	facts_outdate();
	ledger_leave();
	return rc;
}

extern int lifecycle_resize(job_record_t *job, node_record_t *node)
{
	struct holder *holder = _active_holder(job);
	int rc;

	if (!holder)
		return stock_job_resized(job, node);

	orphans_lose_node(holder, job, node);
	if (!holder->charged)
		shares_move(holder, job, true);
	rc = stock_job_resized(job, node);
	shares_replace(holder, job);
	if (!holder->charged)
		shares_move(holder, job, false);
	return rc;
}

extern int lifecycle_suspend(job_record_t *job, bool by_operator)
{
	struct holder *holder;
	bool allowed = true;

	ledger_enter();
	if ((holder = _find_or_adopt(job))) {
		if (holder_is_lent(holder))
			facts_read_job(holder, job);
		else
			facts_read_holder(holder, job);
		allowed = machine_suspending(&ledger, holder, by_operator);
	}
	facts_outdate();
	ledger_leave();

	/* Gang scheduling kills a job over any other refusal. */
	return allowed ? stock_job_suspend(job, by_operator) : ESLURM_DISABLED;
}

extern int lifecycle_resume(job_record_t *job, bool by_operator)
{
	static const int refusals[] = {
		[RESUME_NO_TOKENS] = ESLURM_LICENSES_UNAVAILABLE,
		[RESUME_NO_CORES] = ESLURM_NODES_BUSY,
		[RESUME_SHORTLY] = EINPROGRESS,
	};
	struct holder *holder = _active_holder(job);
	enum resume_answer answer = RESUME_NOW;

	ledger_enter();
	if (holder) {
		if (by_operator)
			facts_read_all();
		answer = machine_resuming(&ledger, holder, by_operator);
	}
	facts_outdate();
	ledger_leave();

	if (answer != RESUME_NOW)
		return refusals[answer];
	/* Slurm's flag says how the job is resumed, not how it was suspended.
	 */
	return stock_job_resume(job, holder ? !cores_are_allocated(job) :
					      by_operator);
}

static enum ending _ending(const job_record_t *job)
{
	switch (job->job_state & JOB_STATE_BASE) {
	case JOB_COMPLETE:
		return ENDING_BY_ITSELF;
	case JOB_FAILED:
		return WIFSIGNALED(job->exit_code) ? ENDING_KILLED :
						     ENDING_BY_ITSELF;
	case JOB_NODE_FAIL:
		return ENDING_KILLED;
	case JOB_PREEMPTED:
		return ENDING_PREEMPTED;
	default:
		return job->preempt_time ? ENDING_PREEMPTED : ENDING_KILLED;
	}
}

extern int lifecycle_end(job_record_t *job)
{
	struct holder *holder = _active_holder(job);
	int rc;

	ledger_enter();
	if (holder) {
		if (holder->facts.status == STATUS_RUNNING)
			shares_follow_licenses(holder, job);
		if (!holder->charged)
			gres_pools_move(holder, true);
		orphans_expire(holder);
		orphans_remember(holder, job);
		if (_ending(job) != ENDING_BY_ITSELF)
			orphans_note_kill(holder, job);
	}
	rc = stock_job_fini(job);
	if (holder)
		machine_ended(&ledger, holder, _ending(job));
	facts_outdate();
	ledger_leave();
	return rc;
}

static int _gather_licensed(void *item, void *found)
{
	job_record_t *job = item;

	if (job->license_list && IS_JOB_RUNNING(job) && !_active_holder(job))
		list_append(found, job);
	return 0;
}

extern void lifecycle_find_new_holders(void)
{
	list_t *found = list_create(NULL);
	job_record_t *job;

	list_for_each_ro(job_list, _gather_licensed, found);
	while ((job = list_pop(found)))
		_find_or_adopt(job);
	FREE_NULL_LIST(found);

	for (size_t i = ledger.holder_count; i--;)
		if (!ledger.holders[i]->share_count &&
		    (ledger.holders[i]->story.phase == PHASE_RUNNING))
			ledger_remove(&ledger, ledger.holders[i]);
}
