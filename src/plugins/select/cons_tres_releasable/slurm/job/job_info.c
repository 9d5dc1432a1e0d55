/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/job_info.h"

#include "core/handover/answers.h"
#include "core/policy/borrowers.h"
#include "slurm/job/accounts.h"
#include "slurm/job/cores.h"
#include "slurm/job/job_nodes.h"
#include "slurm/job/job_places.h"
#include "slurm/job/job_steps.h"
#include "slurm/job/rank.h"
#include "slurm/job/time_limits.h"
#include "slurm/tres/allocs.h"
#include "slurm/tres/job_memory.h"

#include "src/slurmctld/acct_policy.h"

static bool outdated;

/* Slurm marks neither salloc nor srun --pty; the command line tells. */
extern bool job_info_is_interactive(const job_record_t *job)
{
	const char *line = job->details ? job->details->submit_line : NULL;
	size_t length = line ? strcspn(line, " ") : 0;

	if (job->batch_flag)
		return false;
	return (length < 4) || strncmp(line + length - 4, "srun", 4) ||
	       strstr(line, " --pty");
}

extern bool job_info_is_killable(const job_record_t *job, uint16_t mode)
{
	return !job->het_job_id && ((mode == PREEMPT_MODE_REQUEUE) ||
				    (mode == PREEMPT_MODE_CANCEL));
}

extern bool job_info_is_bound(const job_record_t *job)
{
	return job->resv_ptr && !(job->resv_ptr->flags & RESERVE_FLAG_FLEX);
}

static enum job_status _status(const struct holder *holder,
			       const job_record_t *job)
{
	/* The job may since have started again, with no tokens. */
	if (!job || (holder->info.status == STATUS_GONE))
		return STATUS_GONE;
	if (IS_JOB_COMPLETING(job))
		return STATUS_COMPLETING;
	if (holder->saved.phase == PHASE_ENDED)
		return STATUS_GONE;
	if (IS_JOB_RUNNING(job))
		return STATUS_RUNNING;
	return IS_JOB_SUSPENDED(job) ? STATUS_SUSPENDED : STATUS_GONE;
}

static bool _has_down_node(const job_record_t *job)
{
	node_record_t *node;

	for (int i = 0; job->node_bitmap &&
			(node = next_node_bitmap(job->node_bitmap, &i));
	     i++)
		if (IS_NODE_DOWN(node))
			return true;
	return false;
}

static void _read_run(struct holder_info *info, job_record_t *job)
{
	uint16_t mode = slurm_job_preempt_mode(job);

	/* Slurm counts a restart as it requeues the job. */
	info->restarts =
		job->restart_cnt - (job->restart_cnt && IS_JOB_PENDING(job));
	info->standing = rank_standing(job);
	info->cpus = job->total_cpus;
	info->license_reservation =
		(job->resv_ptr && job->resv_ptr->license_list) ?
			job->resv_ptr->resv_id :
			0;
	info->started_at = clock_from_slurm(job->start_time);
	info->time_left = time_limits_left(job);
	info->slack = time_limits_slack(job, job->node_bitmap);
	info->is_suspendable =
		!job->het_job_id && (mode == PREEMPT_MODE_SUSPEND);
	info->is_killable = job_info_is_killable(job, mode);
	info->is_preempted = job->preempt_time;
	info->is_bound = job_info_is_bound(job);
	info->account = accounts_of(job);
	info->is_exempt = acct_policy_is_job_preempt_exempt(job);
	info->priority_is_zero = !job->priority;
	info->is_batch = job->batch_flag;
	info->requeueable = job->details && job->details->requeue;
	info->interactive = job_info_is_interactive(job);
	info->indivisible = job->het_job_id;
	info->has_stepmgr = job_steps_have_stepmgr(job);
	info->hides_steps = job_steps_are_hidden(job);
	info->configuring = IS_JOB_CONFIGURING(job);
	info->is_booting =
		IS_JOB_CONFIGURING(job) && !test_job_nodes_ready(job);
	info->node_is_down = IS_JOB_SUSPENDED(job) && _has_down_node(job);
	info->coreless &= IS_JOB_SUSPENDED(job) != 0;
}

static msec_t _slurmd_started_at(const job_record_t *job)
{
	const node_record_t *host =
		job->batch_host ? find_node_record2(job->batch_host) : NULL;

	return host ? clock_from_slurm(host->slurmd_start_time) : 0;
}

/* Only under PrologFlags=Alloc does the slurmd that ran it report its end. */
static bool _may_be_in_prolog(const struct holder *holder,
			      const job_record_t *job)
{
	uint16_t flags = slurm_conf.prolog_flags;
	msec_t launched_at =
		max64(holder->launched_at, clock_from_slurm(job->start_time));

	if (!job->batch_flag || job->next_step_id)
		return false;
	if ((flags & PROLOG_FLAG_ALLOC) && !(flags & PROLOG_FLAG_NOHOLD))
		return (job->state_reason == WAIT_PROLOG) &&
		       (_slurmd_started_at(job) <= launched_at);
	return slurm_conf.prolog_cnt && !holder->process.steps_seen_at &&
	       (ledger.now < launched_at + ledger.site.batch_start_timeout);
}

static void _read_steps(struct holder_info *info, const job_record_t *job)
{
	info->slurmd_started_at = _slurmd_started_at(job);
	job_steps_read(info, job);
}

static void _read_job(struct holder *holder, job_record_t *job, bool with_steps)
{
	struct holder_info info = holder->info;

	info.status = _status(holder, job);
	if ((info.status < STATUS_COMPLETING) ||
	    (holder->saved.phase == PHASE_PENDING)) {
		_read_run(&info, job);
		info.may_be_in_prolog = _may_be_in_prolog(holder, job);
		job_places_read(holder, job);
		job_memory_read(holder, job);
	}
	if ((info.status < STATUS_COMPLETING) && with_steps)
		_read_steps(&info, job);
	if (info.status == STATUS_COMPLETING)
		job_nodes_note_down(holder, job);
	else if ((info.status == STATUS_GONE) &&
		 (holder->info.status != STATUS_GONE))
		job_nodes_leave(holder, job);
	job_nodes_read(holder);
	answers_from_slurm(&ledger, holder, &info);
}

extern void job_info_read_job(struct holder *holder, job_record_t *job)
{
	_read_job(holder, job, true);
}

static void _read_surroundings(struct holder *holder, job_record_t *job,
			       struct occupants *occupants)
{
	struct holder_info info = holder->info;

	if (!occupants->jobs)
		*occupants = cores_occupants();
	cores_read(&info, job, occupants);
	answers_from_slurm(&ledger, holder, &info);
	allocs_read_pools(holder, job);
}

extern void job_info_read_holder(struct holder *holder, job_record_t *job)
{
	struct occupants occupants = { 0 };

	job_info_read_job(holder, job);
	if (holder->info.status == STATUS_RUNNING)
		allocs_follow_licenses(holder, job);
	if (holder->info.status < STATUS_COMPLETING)
		_read_surroundings(holder, job, &occupants);
	free(occupants.jobs);
}

extern void job_info_read_all(void)
{
	struct occupants occupants = { 0 };
	msec_t earliest;

	rank_forget();
	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];
		job_record_t *job = find_job_record(holder->job_id);

		/* Most holders just run, and nobody is asking their steps. */
		_read_job(holder, job,
			  (holder->saved.phase != PHASE_RUNNING) ||
				  holder->process.wish.since ||
				  (holder->process.inquiry.ask_at != NEVER) ||
				  holder->process.inquiry.request_id);
		if (holder->info.status == STATUS_RUNNING)
			allocs_follow_licenses(holder, job);
	}
	earliest = borrowers_earliest(&ledger);
	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];

		if ((holder->info.status == STATUS_SUSPENDED) ||
		    ((holder->info.status == STATUS_RUNNING) &&
		     (holder->saved.phase != PHASE_RUNNING)))
			_read_surroundings(holder,
					   find_job_record(holder->job_id),
					   &occupants);
		else if ((holder->info.status == STATUS_RUNNING) &&
			 (holder->running_since >= earliest))
			allocs_read_pools(holder,
					  find_job_record(holder->job_id));
	}
	free(occupants.jobs);
	outdated = false;
}

extern void job_info_outdate(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		if (ledger.moving[i]->saved.phase != PHASE_ENDED) {
			outdated = true;
			ledger_wake(&ledger, ledger.now);
			return;
		}
	}
}

extern void job_info_freshen(void)
{
	if (outdated) {
		job_info_read_all();
		return;
	}
	/* Slurm does not say when a job has finished completing. */
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		struct holder *holder = ledger.moving[i];

		if (holder->info.status == STATUS_COMPLETING)
			job_info_read_job(holder,
					  find_job_record(holder->job_id));
	}
}
