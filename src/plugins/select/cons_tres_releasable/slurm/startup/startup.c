/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/startup.h"

#include "slurm/job/cores.h"
#include "slurm/log/events.h"
#include "slurm/job/job_info.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/tres/gres_recount.h"
#include "slurm/tres/license_pools.h"
#include "slurm/startup/recovery.h"
#include "slurm/startup/read_config.h"
#include "slurm/stock.h"
#include "slurm/worker.h"

/* Jobs that gang scheduling believes it has suspended or resumed. */
static uint32_t *refused;
static size_t refused_count;

extern void startup_begin(void)
{
	ledger_is_ready = false;
	refused_count = 0;
	read_config_load();
}

extern int startup_add_job(job_record_t *job)
{
	/* It may not fit; the reconfigure that follows adds every job anew. */
	if (IS_JOB_SUSPENDED(job) &&
	    (record_is_present(job->system_comment) ||
	     (ledger.config.resource_count && job->gres_list_alloc)))
		return SLURM_SUCCESS;
	return stock_nodeinfo_set(job);
}

extern int startup_suspend(job_record_t *job, bool indefinite)
{
	struct record record;

	record_parse(job->system_comment, &record);
	if (!(record.saved.flags & FLAG_UNLAUNCHED))
		return stock_job_suspend(job, indefinite);
	APPEND(refused, refused_count, job->job_id);
	return ESLURM_DISABLED;
}

extern int startup_resume(job_record_t *job, bool indefinite)
{
	if (!record_is_present(job->system_comment) &&
	    !(ledger.config.resource_count &&
	      (job->licenses || job->gres_list_alloc)))
		return stock_job_resume(job, indefinite);
	APPEND(refused, refused_count, job->job_id);
	return ESLURM_ALREADY_DONE; /* the one refusal that gang does not log */
}

static bool _is_unfinished(const struct saved_state *saved)
{
	if (saved->phase == PHASE_ENDED)
		return saved->flags & (FLAG_CLEANUP | FLAG_LENT);
	return (saved->phase != PHASE_RUNNING) &&
	       (saved->phase != PHASE_PENDING);
}

/* A resource that has left the file must still be taken back. */
static void _retire_forgotten_resources(void)
{
	struct record record;
	job_record_t *job;

	FOR_EACH(job, job_list) {
		record_parse(job->system_comment, &record);
		for (size_t i = 0;
		     _is_unfinished(&record.saved) && (i < record.token_count);
		     i++)
			config_find_or_retire(&ledger.config,
					      record.tokens[i].tres);
	}
	gres_pools_identify(&ledger.config);
}

/* For a job that is over, or whose resource Slurm no longer has. */
static void _add_recorded_shares(const struct record *record,
				 struct alloc_list *list)
{
	for (size_t i = 0; i < record->token_count; i++) {
		struct token_alloc alloc = {
			.pool.resource = config_find(&ledger.config,
						     record->tokens[i].tres),
			.pool.node = ANY_NODE,
			.count = record->tokens[i].count,
		};

		allocs_add(list, alloc);
	}
}

static void _restore_clock(struct holder *holder, const job_record_t *job)
{
	holder->time_run = SECONDS(job->pre_sus_time);
	holder->time_suspended = SECONDS(job->tot_sus_time);
	holder->lap_at = SECONDS(job->suspend_time ? job->suspend_time :
						     job->start_time);
	holder->suspended_at = holder->lap_at;
}

static void _restore_job(job_record_t *job)
{
	bool is_active = IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
	struct alloc_list held = { 0 };
	struct record record;
	enum record_result found = record_parse(job->system_comment, &record);
	struct holder *holder;

	if (is_active || IS_JOB_COMPLETING(job))
		held = allocs_of_job(job);
	if (!held.count && _is_unfinished(&record.saved) && !is_active)
		_add_recorded_shares(&record, &held);
	if (!held.count && !_is_unfinished(&record.saved))
		return;

	holder = ledger_add(&ledger, job->job_id, held.allocs, held.count);
	job_info_read_job(holder, job);
	_restore_clock(holder, job);
	handover_restore(&ledger, holder,
			 (found == RECORD_FOUND) ? &record : NULL);
	if (!holder->charged)
		license_pools_mark(holder, job, false);
	if (found == RECORD_DAMAGED)
		events_warning(job,
			       "the record of job %u is damaged, or from a "
			       "later release",
			       job->job_id);
}

static bool _is_overdrawn(const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		int64_t charged = 0;

		for (size_t j = 0; j < ledger.holder_count; j++)
			if (ledger.holders[j]->charged &&
			    (ledger.holders[j]->saved.phase != PHASE_ENDED))
				charged += holder_count(ledger.holders[j],
							holder->allocs[i].pool);
		if (charged > holder->allocs[i].total)
			return true;
	}
	return false;
}

/* Suspended holders that may or may not have lent their tokens. */
static void _recover_unexplained(void)
{
	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];
		job_record_t *job = find_job_record(holder->job_id);
		bool is_sliced;

		if ((holder->info.status != STATUS_SUSPENDED) ||
		    holder->has_record)
			continue;
		job_info_read_holder(holder, job);
		is_sliced = holder->info.cores == CORES_SHARED;
		if (!_is_overdrawn(holder) &&
		    (is_sliced || (ledger.config.mode != MODE_ENFORCE) ||
		     !holder_can_release(holder)))
			continue;
		events_warning(job,
			       "job %u is suspended with no usable record; it "
			       "will take its tokens anew before it resumes",
			       job->job_id);
		handover_recover(&ledger, holder);
	}
}

static void _rebuild_ledger(void)
{
	job_record_t *job;

	read_config_check();
	_retire_forgotten_resources();
	if (!ledger.config.resource_count)
		return;
	FOR_EACH(job, job_list)
		_restore_job(job);
	license_pools_recount();
}

/* Slurm goes by priority 0 to tell which suspended jobs have no cores. */
static int _rebuild_slurm_counts(void)
{
	size_t count = ledger_moving(&ledger);
	uint32_t *priorities = mem_zeroed(count, sizeof(*priorities));
	job_record_t **jobs = mem_zeroed(count, sizeof(*jobs));
	int rc;

	for (size_t i = 0; i < count; i++) {
		if (!(ledger.moving[i]->saved.flags & FLAG_CORELESS) ||
		    !(jobs[i] = find_job_record(ledger.moving[i]->job_id)))
			continue;
		priorities[i] = jobs[i]->priority;
		jobs[i]->priority = 0;
	}
	rc = gres_recount_around(stock_reconfigure);
	for (size_t i = 0; i < count; i++)
		if (jobs[i])
			jobs[i]->priority = priorities[i];
	free(jobs);
	free(priorities);
	return rc;
}

static void _make_up_with_gang(void)
{
	for (size_t i = 0; i < refused_count; i++) {
		struct holder *holder = ledger_find(&ledger, refused[i]);
		struct effect join = { EFFECT_JOIN_GANG, .job_id = refused[i] };

		if (holder)
			holder->rejoin_gang = true;
		else
			ledger_push(&ledger, join);
	}
	refused_count = 0;
}

extern int startup_reconfigure(void)
{
	bool is_start = !ledger_is_ready;
	int rc;

	ledger_enter();
	if (is_start)
		_rebuild_ledger();
	rc = _rebuild_slurm_counts();

	if (is_start) {
		ledger_is_ready = true;
		events_loaded();
		_recover_unexplained();
		_make_up_with_gang();
		recovery_begin();
		worker_start();
	} else {
		/* Gang scheduling has just taken every suspended job back in.
		 */
		for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++)
			ledger.moving[i]->leave_gang |=
				ledger.moving[i]->info.status ==
				STATUS_SUSPENDED;
	}
	job_info_outdate();
	ledger_leave();
	return rc;
}
