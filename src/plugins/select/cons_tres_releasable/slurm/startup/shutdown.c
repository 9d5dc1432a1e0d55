/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/shutdown.h"

#include <stdatomic.h>

static atomic_bool has_begun;
static uint32_t *deferred;
static size_t deferred_count;

extern bool shutdown_has_begun(void)
{
	return has_begun;
}

extern void shutdown_defer_cleanup(job_record_t *job)
{
	if (!has_begun || !ledger.site.has_gang || job->epilog_running)
		return;
	job->epilog_running = true;
	APPEND(deferred, deferred_count, job->job_id);
}

extern void shutdown_begin(void)
{
	job_record_t *job;

	has_begun = true;
	FOR_EACH(job, job_list)
		if (IS_JOB_COMPLETING(job))
			shutdown_defer_cleanup(job);
}

extern void shutdown_undo(void)
{
	has_begun = false;
	for (size_t i = 0; i < deferred_count; i++) {
		job_record_t *job = find_job_record(deferred[i]);

		/* A real EpilogSlurmctld will finish it. */
		if (!job || job->prep_epilog_cnt)
			continue;
		job->epilog_running = false;
		if (IS_JOB_COMPLETING(job) && !job->node_cnt)
			FINISH_COMPLETING(job);
	}
	deferred_count = 0;
}

extern void shutdown_forget(void)
{
	has_begun = false;
	deferred_count = 0;
}
