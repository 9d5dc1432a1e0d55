/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns Slurm's preemption candidates into those of a bid. */
#include "bidder.h"

/*
 * The last bidder that found every candidate protected. A queue is full of its
 * likes, and looking at each holder for each of them would slow every cycle.
 */
static struct {
	uint64_t revision; /* of the ledger; 0 if there is none */
	const slurmctld_resv_t *reservation;
	job_record_t **outranked; /* only ever compared */
	size_t outranked_count;
	struct bid bid;
	bool could_kill;
} last;

/* Slurm's candidates mostly come in the ledger's order, which spares a search.
 */
static struct holder *_find_holder(struct bidder *bidder, uint32_t job_id)
{
	size_t *passed = &bidder->holders_passed;

	if (*passed && (ledger.holders[*passed - 1]->job_id >= job_id))
		return ledger_find(&ledger, job_id);
	while ((*passed < ledger.holder_count) &&
	       (ledger.holders[*passed]->job_id <= job_id))
		if (ledger.holders[(*passed)++]->job_id == job_id)
			return ledger.holders[*passed - 1];
	return NULL;
}

/* The parts of a heterogeneous job cannot be held as one. */
static bool _may_preempt(const struct bidder *bidder)
{
	return !bidder->is_choice && !bidder->job->het_job_id;
}

static int _enlist_one(void *item, void *argument)
{
	struct bidder *bidder = argument;
	job_record_t *job = item;
	struct holder *holder = _find_holder(bidder, job->job_id);
	uint16_t mode = slurm_job_preempt_mode(job);
	bool loses_work =
		(mode == PREEMPT_MODE_REQUEUE) || (mode == PREEMPT_MODE_CANCEL);
	bool is_reserved = job->resv_ptr && job->resv_ptr->license_list &&
			   (job->resv_ptr != bidder->job->resv_ptr);

	bidder->could_kill |= loses_work;
	if (!holder)
		return 0;
	holder->facts.configuring = IS_JOB_CONFIGURING(job);
	bid_outranks(&bidder->bid, holder,
		     (loses_work || (mode == PREEMPT_MODE_SUSPEND)) &&
			     !is_reserved && _may_preempt(bidder),
		     loses_work);
	return 0;
}

static int _differs(void *job, void *next)
{
	return job != *(*(job_record_t ***) next)++;
}

static bool _is_like_last(const struct bidder *bidder)
{
	job_record_t **next = last.outranked;

	return (last.revision == ledger_revision(&ledger)) &&
	       (ledger.now < last.bid.protection_ends) &&
	       _may_preempt(bidder) &&
	       (last.reservation == bidder->job->resv_ptr) &&
	       (last.outranked_count ==
		(size_t) list_count(bidder->outranked)) &&
	       !list_find_first_ro(bidder->outranked, _differs, &next);
}

static void _remember(const struct bidder *bidder)
{
	job_record_t *job;

	last.revision = last.outranked_count = 0;
	if (bidder->bid.open_count || bidder->bid.awaits_launch ||
	    !_may_preempt(bidder))
		return;
	last.revision = ledger_revision(&ledger);
	last.reservation = bidder->job->resv_ptr;
	last.could_kill = bidder->could_kill;
	bid_copy_candidates(&last.bid, &bidder->bid);
	FOR_EACH(job, bidder->outranked)
		APPEND(last.outranked, last.outranked_count, job);
}

extern void bidder_enlist(struct bidder *bidder)
{
	if (bidder->enlisted || !bidder->outranked) {
		/* There is nobody to add. */
	} else if (_is_like_last(bidder)) {
		bid_copy_candidates(&bidder->bid, &last.bid);
		bidder->could_kill = last.could_kill;
	} else {
		list_for_each_ro(bidder->outranked, _enlist_one, bidder);
		_remember(bidder);
	}
	bidder->enlisted = true;
}
