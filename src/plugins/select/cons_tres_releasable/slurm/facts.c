/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "facts.h"

#include "cores.h"
#include "license_pools.h"
#include "orphans.h"

static bool outdated;

extern uint32_t facts_rank(const job_record_t *job)
{
	const slurmdb_qos_rec_t *qos = job->qos_ptr;
	int64_t preempts;

	if (!preempt_by_qos)
		return job->part_ptr ? job->part_ptr->priority_tier : 0;
	if (!qos)
		return 0;
	/* Sites often leave Priority equal, and order QOS by Preempt alone. */
	preempts = qos->preempt_bitstr ? bit_set_count(qos->preempt_bitstr) : 0;
	return (least(preempts, 0x7fff) << 16) | least(qos->priority, 0xffff);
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
	if (holder->story.phase == PHASE_ENDED)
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

extern void facts_read_job(struct holder *holder, job_record_t *job)
{
	struct facts *facts = &holder->facts;
	bool was_gone = facts->status == STATUS_GONE;

	facts->status = _status(holder, job);
	if (facts->status == STATUS_COMPLETING) {
		orphans_remember(holder, job);
	} else if ((facts->status == STATUS_GONE) && !was_gone) {
		facts->node_is_down = orphans_find_down_nodes(holder);
		facts->kill_in_doubt =
			holder->ended_live && orphans_doubt_kill(holder, job);
	}
	if (facts->status >= STATUS_COMPLETING)
		return;
	facts->rank = facts_rank(job);
	facts->cpus = job->total_cpus;
	facts->started_at = SECONDS(job->start_time);
	facts->priority_is_zero = !job->priority;
	facts->interactive = _is_interactive(job);
	facts->indivisible = job->het_job_id;
	facts->configuring = IS_JOB_CONFIGURING(job);
	facts->requeueable =
		job->batch_flag && job->details && job->details->requeue;
	facts->was_requeued = job->restart_cnt;
	facts->node_is_down = IS_JOB_SUSPENDED(job) && _has_down_node(job);
}

static void _read_surroundings(struct holder *holder, job_record_t *job,
			       struct occupants *occupants)
{
	unsigned flags = holder->story.flags & ~FLAG_CORELESS;

	if (!occupants->jobs)
		*occupants = cores_occupants();
	cores_read(&holder->facts, job, occupants);
	shares_read_counts(holder->shares, holder->share_count);

	if (holder_is_lent(holder))
		license_pools_read_reserved(holder, job);

	if (holder->facts.coreless)
		flags |= FLAG_CORELESS;
	if (flags != holder->story.flags) {
		holder->story.flags = flags;
		if (holder->has_record)
			ledger_do(&ledger, EFFECT_SAVE, holder);
	}
}

extern void facts_read_holder(struct holder *holder, job_record_t *job)
{
	struct occupants occupants = { 0 };

	facts_read_job(holder, job);
	if (holder->facts.status == STATUS_RUNNING)
		shares_follow_licenses(holder, job);
	if (holder->facts.status < STATUS_COMPLETING)
		_read_surroundings(holder, job, &occupants);
	free(occupants.jobs);
}

extern void facts_read_all(void)
{
	struct occupants occupants = { 0 };

	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];
		job_record_t *job = find_job_record(holder->job_id);

		facts_read_job(holder, job);
		if (holder->facts.status == STATUS_RUNNING)
			shares_follow_licenses(holder, job);
	}
	for (size_t i = 0; i < ledger.holder_count; i++) {
		struct holder *holder = ledger.holders[i];

		if ((holder->facts.status == STATUS_SUSPENDED) ||
		    ((holder->facts.status == STATUS_RUNNING) &&
		     (holder->story.phase != PHASE_RUNNING)))
			_read_surroundings(holder,
					   find_job_record(holder->job_id),
					   &occupants);
	}
	free(occupants.jobs);
	outdated = false;
}

extern void facts_outdate(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		if (ledger.moving[i]->story.phase != PHASE_ENDED) {
			outdated = true;
			ledger.wake_at = 0;
			return;
		}
	}
}

extern void facts_freshen(void)
{
	if (outdated) {
		facts_read_all();
		return;
	}
	/* Slurm does not say when a job has finished completing. */
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		struct holder *holder = ledger.moving[i];

		if (holder->facts.status == STATUS_COMPLETING)
			facts_read_job(holder, find_job_record(holder->job_id));
	}
}
