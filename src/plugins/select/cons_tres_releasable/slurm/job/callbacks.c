/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/callbacks.h"

#include "slurm/job/cores.h"
#include "slurm/job/job_info.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"
#include "slurm/job/orphans.h"
#include "slurm/stock.h"
#include "slurm/worker.h"

static struct holder *_active_holder(const job_record_t *job)
{
	struct holder *holder = ledger_find(&ledger, job->job_id);

	return (holder && (holder->saved.phase != PHASE_ENDED)) ? holder : NULL;
}

static struct holder *_add_holder(job_record_t *job)
{
	struct alloc_list held = allocs_of_job(job);
	struct holder *holder;

	if (!held.count)
		return NULL;
	holder = ledger_add(&ledger, job->job_id, held.allocs, held.count);
	job_info_read_job(holder, job);
	allocs_read_counts(holder->allocs, holder->alloc_count);
	return holder;
}

static struct holder *_find_or_adopt(job_record_t *job)
{
	struct holder *holder = _active_holder(job);

	if (!holder && ledger.config.resource_count &&
	    (holder = _add_holder(job)))
		handover_adopt(&ledger, holder);
	return holder;
}

extern int on_job_start(job_record_t *job)
{
	int rc = stock_nodeinfo_set(job);
	struct holder *holder;
	struct record earlier;

	if (!ledger.config.resource_count || !IS_JOB_RUNNING(job))
		return rc;

	ledger_enter();
	if ((holder = _add_holder(job))) {
		/* Slurm charges for licenses only after this call. */
		for (size_t i = 0; i < holder->alloc_count; i++)
			if (!holder->allocs[i].pool.resource->is_gres)
				holder->allocs[i].free -=
					holder->allocs[i].count;
		record_parse(job->system_comment, &earlier);
		handover_started(&ledger, holder, &earlier.saved);
		/* Slurm would not save a start by backfill for minutes. */
		schedule_job_save();
	}
	if (license_pools_is_choice(job))
		worker_scan_soon();
	job_info_outdate();
	ledger_leave();
	return rc;
}

extern int on_job_resize(job_record_t *job, node_record_t *node)
{
	struct holder *holder = _active_holder(job);
	int rc;

	if (!holder)
		return stock_job_resized(job, node);

	orphans_lose_node(holder, job, node);
	if (!holder->charged)
		allocs_move(holder, job, true);
	rc = stock_job_resized(job, node);
	allocs_replace(holder, job);
	if (!holder->charged)
		allocs_move(holder, job, false);
	return rc;
}

extern int on_job_suspend(job_record_t *job, bool by_operator)
{
	struct holder *holder;
	bool allowed = true;

	ledger_enter();
	if ((holder = _find_or_adopt(job))) {
		if (holder_is_lent(holder))
			job_info_read_job(holder, job);
		else
			job_info_read_holder(holder, job);
		allowed = handover_suspending(&ledger, holder, by_operator);
	}
	job_info_outdate();
	ledger_leave();

	/* Gang scheduling kills a job over any other refusal. */
	return allowed ? stock_job_suspend(job, by_operator) : ESLURM_DISABLED;
}

extern int on_job_resume(job_record_t *job, bool by_operator)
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
			job_info_read_all();
		answer = handover_resuming(&ledger, holder, by_operator);
	}
	job_info_outdate();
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

extern int on_job_end(job_record_t *job)
{
	struct holder *holder = _active_holder(job);
	int rc;

	ledger_enter();
	if (holder) {
		if (holder->info.status == STATUS_RUNNING)
			allocs_follow_licenses(holder, job);
		if (!holder->charged)
			gres_pools_move(holder, true);
		orphans_expire(holder);
		orphans_remember(holder, job);
		if (_ending(job) != ENDING_BY_ITSELF)
			orphans_note_kill(holder, job);
	}
	rc = stock_job_fini(job);
	if (holder)
		handover_ended(&ledger, holder, _ending(job));
	job_info_outdate();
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

extern void find_new_holders(void)
{
	list_t *found = list_create(NULL);
	job_record_t *job;

	list_for_each_ro(job_list, _gather_licensed, found);
	while ((job = list_pop(found)))
		_find_or_adopt(job);
	FREE_NULL_LIST(found);

	for (size_t i = ledger.holder_count; i--;)
		if (!ledger.holders[i]->alloc_count &&
		    (ledger.holders[i]->saved.phase == PHASE_RUNNING))
			ledger_remove(&ledger, ledger.holders[i]);
}
