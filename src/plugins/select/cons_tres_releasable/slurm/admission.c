/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "admission.h"

#include "bookkeeping.h"
#include "comment.h"
#include "events.h"
#include "facts.h"

static bool _has_preemptees(const struct job_test *test)
{
	return test->preemptees && *test->preemptees &&
	       list_count(*test->preemptees);
}

static int _refuse(const struct job_test *test, const struct bidder *bidder)
{
	free_job_resources(&test->job->job_resrcs);
	for (size_t i = 0; i < bidder->wants.count; i++)
		if (!bidder->wants.shares[i].pool.resource->is_gres)
			return ESLURM_LICENSES_UNAVAILABLE;
	return ESLURM_NODES_BUSY;
}

/* Slurm requeues or cancels these itself, and then tests the job again. */
static void _hand_kills_to_slurm(const struct job_test *test,
				 struct bidder *bidder)
{
	bidder_choose(bidder);
	for (size_t i = 0; i < bidder->bid.candidate_count; i++) {
		const struct candidate *candidate = &bidder->bid.candidates[i];
		job_record_t *job = find_job_record(candidate->holder->job_id);

		if (!candidate->chosen || !candidate->loses_work || !job)
			continue;
		if (!*test->preemptees)
			*test->preemptees = list_create(NULL);
		list_append(*test->preemptees, job);
	}
}

/* With reclaim_licenses, Slurm has a way of its own that we must not take away.
 */
static bool _stock_may_reclaim(const struct job_test *test, enum cause refusal)
{
	return test->candidates && (refusal != CAUSE_CLAIMED) &&
	       (refusal != CAUSE_BACKOFF) &&
	       xstrcasestr(slurm_conf.preempt_params, "reclaim_licenses");
}

/* Slurm picks among the choices later, and knows nothing of what we withhold.
 */
static struct verdict _judge_choice(struct bidder *bidder)
{
	struct verdict verdict = { 0 };

	bidder_enlist(bidder);
	for (size_t i = 0; i < bidder->wants.count; i++) {
		const struct share *want = &bidder->wants.shares[i];

		if ((want->count <= want->free) &&
		    (ledger.recovering ||
		     (want->count >
		      want->free - bid_withheld(&bidder->bid, want->pool))))
			verdict.refusal = CAUSE_CLAIMED;
	}
	if (!verdict.refusal)
		bidder->wants.count = 0;
	return verdict;
}

static struct placement _test_bidder(const struct job_test *test,
				     struct bidder *bidder)
{
	struct verdict verdict = bidder->is_choice ? _judge_choice(bidder) :
						     bidder_judge(bidder);
	struct placement placement = { .refusal = verdict.refusal };
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;

	if (is_for_now && verdict.refusal &&
	    !_stock_may_reclaim(test, verdict.refusal)) {
		placement.rc = _refuse(test, bidder);
		return placement;
	}

	placement = placement_try(test, bidder, verdict);
	if (placement.rc || !is_for_now || _has_preemptees(test))
		return placement;

	bidder_add_placed_gres(bidder, test->nodes);
	verdict = bidder_judge(bidder);
	placement.borrows = verdict.needs_victims;
	if ((placement.refusal = verdict.refusal))
		placement.rc = _refuse(test, bidder);
	else if (verdict.needs_victims && bidder->could_kill &&
		 test->preemptees)
		_hand_kills_to_slurm(test, bidder);
	return placement;
}

/* Tests the job again as Enforce would, and logs whom it would have suspended.
 */
static void _observe(const struct job_test *test, bitstr_t *nodes)
{
	struct job_test trial = *test;
	list_t *preemptees = NULL;
	struct placement placement;
	struct bidder bidder;

	trial.nodes = nodes;
	trial.preemptees = &preemptees;
	bidder_open(&bidder, test->job, test->candidates);
	bidder.bid.barred = CAUSE_NONE;
	placement = _test_bidder(&trial, &bidder);
	if (!placement.rc && placement.borrows && test->job->job_resrcs) {
		bidder_choose(&bidder);
		comment_observed(&bidder);
		events_observed(&bidder);
	}
	free_job_resources(&test->job->job_resrcs);
	FREE_NULL_LIST(preemptees);
	bidder_close(&bidder);
}

static int _test_with_tokens(const struct job_test *test, struct bidder *bidder)
{
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;
	bool observes = is_for_now && (ledger.config.mode == MODE_OBSERVE) &&
			!comment_is_observed(test->job);
	bitstr_t *nodes = observes ? bit_copy(test->nodes) : NULL;
	struct placement placement = _test_bidder(test, bidder);

	if (is_for_now && placement.rc) {
		if (placement.refusal)
			bid_refused(&bidder->bid, placement.refusal,
				    bidder->retry_at);
		comment_pending(bidder, placement.refusal);
		if (observes && (placement.refusal == CAUSE_QUIESCED))
			_observe(test, nodes);
	}
	FREE_NULL_BITMAP(nodes);
	return placement.rc;
}

/* A requeued job can be tested before the worker has seen it leave its nodes.
 */
static void _settle_last_run(job_record_t *job)
{
	struct holder *holder = ledger_find(&ledger, job->job_id);

	if (holder && (holder->story.phase == PHASE_ENDED) &&
	    !holder->settled) {
		facts_read_job(holder, job);
		machine_settle(&ledger, holder);
		bookkeeping_flush();
	}
}

extern int admission_test(const struct job_test *test)
{
	job_record_t *job = test->job;
	struct bidder bidder;
	int rc;

	if (!ledger_is_ready || !ledger.config.resource_count || !job->job_id ||
	    !job->details || (test->mode == SELECT_MODE_TEST_ONLY))
		return placement_plain(test);
	/* Slurm has skipped its own test of them; the next pass will not. */
	if (RESTORE_LOST_LICENSES(job))
		return ESLURM_LICENSES_UNAVAILABLE;

	ledger_enter();
	_settle_last_run(job);
	if (job->license_list || job->gres_list_req ||
	    (job->details->whole_node & WHOLE_NODE_REQUIRED))
		facts_freshen();
	bidder_open(&bidder, job, test->candidates);
	if (bidder.wants.count || bidder.gres_count ||
	    bidder_takes_whole_nodes(&bidder))
		rc = _test_with_tokens(test, &bidder);
	else
		rc = placement_plain(test);
	bidder_close(&bidder);
	ledger_leave();
	return rc;
}

static struct verdict _judge_placed(struct bidder *bidder, job_record_t *job,
				    list_t *outranked)
{
	bidder_open(bidder, job, outranked);
	if (bidder->is_choice)
		bidder->wants.count = 0;
	if (job->node_bitmap)
		bidder_add_placed_gres(bidder, job->node_bitmap);
	return bidder_judge(bidder);
}

static bool _would_kill(const struct bid *bid)
{
	for (size_t i = 0; i < bid->candidate_count; i++)
		if (bid->candidates[i].chosen && bid->candidates[i].loses_work)
			return true;
	return false;
}

extern int admission_begin(job_record_t *job)
{
	list_t *outranked = NULL;
	struct verdict verdict;
	struct bidder bidder;

	if (!ledger_is_ready || !ledger.config.resource_count)
		return SLURM_SUCCESS;

	ledger_enter();
	verdict = _judge_placed(&bidder, job, NULL);
	if (verdict.refusal) {
		bidder_close(&bidder);
		facts_read_all();
		outranked = slurm_find_preemptable_jobs(job);
		verdict = _judge_placed(&bidder, job, outranked);
	}
	if (!verdict.refusal && verdict.needs_victims) {
		bidder_choose(&bidder);
		if (_would_kill(&bidder.bid))
			verdict.refusal = CAUSE_CLAIMED;
		else
			machine_preempt(&bidder.bid, job->job_id);
	}
	if (verdict.refusal)
		bid_refused(&bidder.bid, verdict.refusal, bidder.retry_at);
	bidder_close(&bidder);
	FREE_NULL_LIST(outranked);
	ledger_leave();

	if (!verdict.refusal)
		return SLURM_SUCCESS;
	errno = ESLURM_LICENSES_UNAVAILABLE; /* Slurm logs this one */
	return SLURM_ERROR;
}
