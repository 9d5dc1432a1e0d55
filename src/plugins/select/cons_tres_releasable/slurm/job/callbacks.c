/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/callbacks.h"

#include "core/handover/job_end.h"
#include "core/handover/launch.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "slurm/bookkeeping.h"
#include "slurm/job/accounts.h"
#include "slurm/job/comment.h"
#include "slurm/job/cores.h"
#include "slurm/job/job_nodes.h"
#include "slurm/startup/shutdown.h"
#include "slurm/tres/allocs.h"
#include "slurm/job/job_info.h"
#include "slurm/tres/job_memory.h"
#include "slurm/tres/license_pools.h"
#include "slurm/tres/limits.h"
#include "slurm/stock.h"

#define SCAN_INTERVAL SECONDS(1)

static msec_t next_scan;

static struct holder *_active_holder(const job_record_t *job)
{
	struct holder *holder = ledger_find(&ledger, job->job_id);

	return (holder && (holder->saved.phase != PHASE_ENDED)) ? holder : NULL;
}

static struct holder *_add_holder(job_record_t *job, bool is_starting)
{
	struct token_list held = allocs_of_job(job);
	struct holder *holder = NULL;

	/* Slurm charges for licenses only after it has told us of a start. */
	for (size_t i = 0; is_starting && (i < held.count); i++)
		if (!held.items[i].pool.resource->is_gres)
			held.items[i].free -= held.items[i].count;
	if (held.count) {
		holder = ledger_add(&ledger, job->job_id, &held);
		job_info_read_job(holder, job);
		if (is_starting)
			limits_read_start(holder, job, &held);
	}
	free(held.items);
	return holder;
}

static struct holder *_find_or_adopt(job_record_t *job)
{
	struct holder *holder = _active_holder(job);

	if (!holder && ledger.config.resource_count &&
	    (holder = _add_holder(job, false)))
		launch_found_running(&ledger, holder);
	return holder;
}

extern struct holder *adopt_for_checkouts(uint32_t job_id,
					  const struct token_list *tokens)
{
	job_record_t *job = find_job_record(job_id);
	struct holder *holder;

	if (!job || !IS_JOB_RUNNING(job))
		return NULL;
	holder = ledger_add(&ledger, job_id, tokens);
	job_info_read_job(holder, job);
	launch_found_running(&ledger, holder);
	return holder;
}

extern int on_job_start(job_record_t *job)
{
	int rc = job_memory_add_job(job);
	struct holder *holder;
	struct record earlier;

	if (!ledger.config.resource_count || !IS_JOB_RUNNING(job))
		return rc;

	ledger_enter();
	if ((holder = _add_holder(job, true))) {
		comment_read(job, &earlier);
		launch_allocated(&ledger, holder, &earlier.saved);
		/* Slurm would not save a start by backfill for minutes. */
		schedule_job_save();
	}
	/* Slurm has yet to pick the license. */
	if (license_pools_is_choice(job)) {
		next_scan = 0;
		ledger_wake(&ledger, ledger.now);
	}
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

	ledger_enter();
	job_nodes_lose(holder, job, node);
	allocs_before_resize(holder, job);
	rc = stock_job_resized(job, node);
	allocs_after_resize(holder, job);
	ledger_leave();
	return rc;
}

extern int on_job_suspend(job_record_t *job, bool by_operator)
{
	struct holder *holder;
	bool allowed = true;

	ledger_enter();
	if ((holder = _find_or_adopt(job))) {
		/* A victim's cores were read by the pass that suspends it. */
		if (holder_is_lent(holder))
			job_info_read_job(holder, job);
		else
			job_info_read_holder(holder, job);
		allowed = suspend_requested(&ledger, holder, by_operator);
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
		answer = resume_requested(&ledger, holder, by_operator);
	}
	job_info_outdate();
	ledger_leave();

	if (answer != RESUME_NOW)
		return refusals[answer];
	/* Slurm's flag says how it is resumed, not how it was suspended. */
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
	shutdown_defer_cleanup(job);
	if (holder) {
		allocs_before_end(holder, job);
		job_nodes_note_steps(holder, job);
		job_nodes_note_down(holder, job);
	}
	rc = stock_job_fini(job);
	if (holder)
		job_end_begin(&ledger, holder, _ending(job), job->nodes,
			      job->batch_host);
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

extern bool find_new_holders(void)
{
	list_t *found;
	job_record_t *job;

	allocs_freshen();
	if (ledger.now < next_scan)
		return false;
	next_scan = ledger.now + SCAN_INTERVAL;
	allocs_mend_tres();
	limits_read_for_retries();
	accounts_refresh();

	found = list_create(NULL);
	list_for_each_ro(job_list, _gather_licensed, found);
	while ((job = list_pop(found)))
		_find_or_adopt(job);
	FREE_NULL_LIST(found);

	for (size_t i = ledger.holder_count; i--;)
		if (!ledger.holders[i]->alloc_count &&
		    !ledger.holders[i]->process.node_count &&
		    (ledger.holders[i]->saved.phase == PHASE_RUNNING))
			ledger_remove(&ledger, ledger.holders[i]);
	return true;
}
