/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/startup.h"

#include "core/handover/pass.h"
#include "slurm/bookkeeping.h"
#include "slurm/log/status_file.h"
#include "slurm/startup/restore_jobs.h"
#include "slurm/startup/shutdown.h"
#include "slurm/log/events.h"
#include "slurm/job/job_info.h"
#include "slurm/rpc/node_files.h"

#include "slurm/tres/gres_recount.h"
#include "slurm/tres/job_memory.h"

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
	shutdown_forget();
	clock_start();
	read_config_load();
	job_memory_note_config();
}

extern int startup_add_job(job_record_t *job)
{
	/* It may not fit; the reconfigure that follows adds every job anew. */
	if (IS_JOB_SUSPENDED(job) &&
	    (record_is_present(job->system_comment) ||
	     (ledger.config.resource_count && job->gres_list_alloc)))
		return SLURM_SUCCESS;
	return job_memory_add_job(job);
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
	rc = gres_recount_around(job_memory_reconfigure);
	for (size_t i = 0; i < count; i++)
		if (jobs[i])
			jobs[i]->priority = priorities[i];
	free(jobs);
	free(priorities);
	return rc;
}

extern int startup_reconfigure(void)
{
	bool is_start = !ledger_is_ready;
	int rc;

	ledger_enter();
	if (is_start) {
		read_config_check();
		node_files_offer_config();
		recovery_begin();
		restore_jobs_read();
		job_memory_note_config();
	}
	rc = _rebuild_slurm_counts();

	if (is_start) {
		ledger_is_ready = true;
		events_loaded();
		status_file_outdate();
		restore_jobs_finish();
		for (size_t i = 0; i < refused_count; i++)
			pass_gang_was_refused(&ledger, refused[i]);

		worker_start();
	} else {
		pass_gang_was_rebuilt(&ledger);
	}
	job_info_outdate();
	ledger_leave();
	return rc;
}
