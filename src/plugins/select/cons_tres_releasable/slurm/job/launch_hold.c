/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/launch_hold.h"

extern void hold_place(job_record_t *job, bool was_held)
{
	if (!was_held)
		job->details->prolog_running++;

	job->time_last_active = time(NULL);
	/* Slurm's counts go wrong for a job that is both this and suspended. */
	if (IS_JOB_RUNNING(job))
		job_state_set_flag(job, JOB_CONFIGURING);
}

/* The job starts now, as after a node's boot: the hold costs it no time. */
static void _restart_clock(job_record_t *job)
{
	time_t now = time(NULL);

	job->time_last_active = now;
	job->pre_sus_time = job->suspend_time = job->tot_sus_time = 0;
	if (job->start_time == now)
		return;
	job->start_time = now;
	job_end_time_reset(job);
	jobacct_storage_g_job_start(acct_db_conn, job);
}

extern void hold_launch(job_record_t *job, bool was_held)
{
	if (!was_held)
		return;

	_restart_clock(job);
	prolog_running_decr(job);
}

extern void hold_drop(job_record_t *job, bool was_held)
{
	if (was_held && job->details && job->details->prolog_running)
		job->details->prolog_running--;
}

extern void hold_adopt(job_record_t *job, bool was_held)
{
	hold_drop(job, was_held);
	job_state_unset_flag(job, JOB_CONFIGURING);
	job->time_last_active = time(NULL);
	build_batch_step(job);
	info("releasable: %pJ was launched before the restart", job);
}
