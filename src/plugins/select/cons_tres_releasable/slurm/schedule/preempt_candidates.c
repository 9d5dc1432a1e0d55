/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns Slurm's preemption candidates into those of a bid. */
#include "slurm/schedule/pending_job.h"

/*
 * The last bidder that found every candidate protected. A queue is full of its
 * likes, and looking at each holder for each of them would slow every cycle.
 */
static struct {
	uint64_t revision; /* of the ledger; 0 if there is none */
	const slurmctld_resv_t *reservation;
	job_record_t **outranked; /* only ever compared */
	size_t outranked_count;
	struct token_request request;
	bool could_kill;
} last;

/* Slurm's candidates mostly come in the ledger's order, which spares a search.
 */
static struct holder *_find_holder(struct pending_job *pending, uint32_t job_id)
{
	size_t *passed = &pending->holders_passed;

	if (*passed && (ledger.holders[*passed - 1]->job_id >= job_id))
		return ledger_find(&ledger, job_id);
	while ((*passed < ledger.holder_count) &&
	       (ledger.holders[*passed]->job_id <= job_id))
		if (ledger.holders[(*passed)++]->job_id == job_id)
			return ledger.holders[*passed - 1];
	return NULL;
}

/* The parts of a heterogeneous job cannot be held as one. */
static bool _may_preempt(const struct pending_job *pending)
{
	return !pending->is_choice && !pending->job->het_job_id;
}

static int _add_candidate(void *item, void *argument)
{
	struct pending_job *pending = argument;
	job_record_t *job = item;
	struct holder *holder = _find_holder(pending, job->job_id);
	uint16_t mode = slurm_job_preempt_mode(job);
	bool loses_work =
		(mode == PREEMPT_MODE_REQUEUE) || (mode == PREEMPT_MODE_CANCEL);
	bool is_reserved = job->resv_ptr && job->resv_ptr->license_list &&
			   (job->resv_ptr != pending->job->resv_ptr);

	pending->could_kill |= loses_work;
	if (!holder)
		return 0;
	holder->info.configuring = IS_JOB_CONFIGURING(job);
	request_outranks(&pending->request, holder,
			 (loses_work || (mode == PREEMPT_MODE_SUSPEND)) &&
				 !is_reserved && _may_preempt(pending),
			 loses_work);
	return 0;
}

static int _differs(void *job, void *next)
{
	return job != *(*(job_record_t ***) next)++;
}

static bool _is_like_last(const struct pending_job *pending)
{
	job_record_t **next = last.outranked;

	return (last.revision == ledger_revision(&ledger)) &&
	       (ledger.now < last.request.protection_ends) &&
	       _may_preempt(pending) &&
	       (last.reservation == pending->job->resv_ptr) &&
	       (last.outranked_count ==
		(size_t) list_count(pending->outranked)) &&
	       !list_find_first_ro(pending->outranked, _differs, &next);
}

static void _remember(const struct pending_job *pending)
{
	job_record_t *job;

	last.revision = last.outranked_count = 0;
	if (pending->request.open_count || pending->request.awaits_launch ||
	    !_may_preempt(pending))
		return;
	last.revision = ledger_revision(&ledger);
	last.reservation = pending->job->resv_ptr;
	last.could_kill = pending->could_kill;
	request_copy_candidates(&last.request, &pending->request);
	FOR_EACH(job, pending->outranked)
		APPEND(last.outranked, last.outranked_count, job);
}

extern void pending_add_candidates(struct pending_job *pending)
{
	if (pending->has_candidates || !pending->outranked) {
		/* There is nobody to add. */
	} else if (_is_like_last(pending)) {
		request_copy_candidates(&pending->request, &last.request);
		pending->could_kill = last.could_kill;
	} else {
		list_for_each_ro(pending->outranked, _add_candidate, pending);
		_remember(pending);
	}
	pending->has_candidates = true;
}
