/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/job_info.h"

#include "slurm/job/cores.h"
#include "slurm/tres/license_pools.h"
#include "slurm/job/orphans.h"

static bool outdated;

extern uint32_t job_info_rank(const job_record_t *job)
{
	const slurmdb_qos_rec_t *qos = job->qos_ptr;
	int64_t preempts;

	if (!preempt_by_qos)
		return job->part_ptr ? job->part_ptr->priority_tier : 0;
	if (!qos)
		return 0;
	/* Sites often leave Priority equal, and order QOS by Preempt alone. */
	preempts = qos->preempt_bitstr ? bit_set_count(qos->preempt_bitstr) : 0;
	return (min64(preempts, 0x7fff) << 16) | min64(qos->priority, 0xffff);
}

/* Slurm marks neither salloc nor srun --pty; the command line tells. */
static bool _is_interactive(const job_record_t *job)
{
	const char *line = job->details ? job->details->submit_line : NULL;
	size_t length = line ? strcspn(line, " ") : 0;

	if (job->batch_flag)
		return false;
	return (length < 4) || strncmp(line + length - 4, "srun", 4) ||
	       strstr(line, " --pty");
}

static enum job_status _status(const struct holder *holder,
			       const job_record_t *job)
{
	if (!job)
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

extern void job_info_read_job(struct holder *holder, job_record_t *job)
{
	struct holder_info *info = &holder->info;
	bool was_gone = info->status == STATUS_GONE;

	info->status = _status(holder, job);
	if (info->status == STATUS_COMPLETING) {
		orphans_remember(holder, job);
	} else if ((info->status == STATUS_GONE) && !was_gone) {
		info->node_is_down = orphans_find_down_nodes(holder);
		info->kill_in_doubt =
			holder->ended_live && orphans_doubt_kill(holder, job);
	}
	if (info->status >= STATUS_COMPLETING)
		return;
	info->rank = job_info_rank(job);
	info->cpus = job->total_cpus;
	info->started_at = SECONDS(job->start_time);
	info->priority_is_zero = !job->priority;
	info->interactive = _is_interactive(job);
	info->indivisible = job->het_job_id;
	info->configuring = IS_JOB_CONFIGURING(job);
	info->requeueable =
		job->batch_flag && job->details && job->details->requeue;
	info->was_requeued = job->restart_cnt;
	info->node_is_down = IS_JOB_SUSPENDED(job) && _has_down_node(job);
}

static void _read_surroundings(struct holder *holder, job_record_t *job,
			       struct occupants *occupants)
{
	unsigned flags = holder->saved.flags & ~FLAG_CORELESS;

	if (!occupants->jobs)
		*occupants = cores_occupants();
	cores_read(&holder->info, job, occupants);
	allocs_read_counts(holder->allocs, holder->alloc_count);

	if (holder_is_lent(holder))
		license_pools_read_reserved(holder, job);

	if (holder->info.coreless)
		flags |= FLAG_CORELESS;
	if (flags != holder->saved.flags) {
		holder->saved.flags = flags;
		if (holder->has_record)
			ledger_do(&ledger, EFFECT_SAVE, holder);
	}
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

	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];
		job_record_t *job = find_job_record(holder->job_id);

		job_info_read_job(holder, job);
		if (holder->info.status == STATUS_RUNNING)
			allocs_follow_licenses(holder, job);
	}
	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];

		if ((holder->info.status == STATUS_SUSPENDED) ||
		    ((holder->info.status == STATUS_RUNNING) &&
		     (holder->saved.phase != PHASE_RUNNING)))
			_read_surroundings(holder,
					   find_job_record(holder->job_id),
					   &occupants);
	}
	free(occupants.jobs);
	outdated = false;
}

extern void job_info_outdate(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		if (ledger.moving[i]->saved.phase != PHASE_ENDED) {
			outdated = true;
			ledger.wake_at = 0;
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
