/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/job_test.h"

#include "core/handover/launch.h"
#include "slurm/bookkeeping.h"
#include "slurm/schedule/limit_test.h"
#include "slurm/schedule/memory_placement.h"
#include "slurm/schedule/preempt_candidates.h"
#include "slurm/job/comment.h"
#include "slurm/log/events.h"
#include "slurm/job/job_info.h"
#include "slurm/tres/allocs.h"
#include "slurm/tres/limit_usage.h"

static bool _has_preemptees(const struct job_test *test)
{
	return test->preemptees && *test->preemptees &&
	       list_count(*test->preemptees);
}

static int _refuse(const struct job_test *test,
		   const struct pending_job *pending)
{
	free_job_resources(&test->job->job_resrcs);
	for (size_t i = 0; i < pending->wants.count; i++)
		if (!pending->wants.items[i].pool.resource->is_gres)
			return ESLURM_LICENSES_UNAVAILABLE;
	return ESLURM_NODES_BUSY;
}

/* Slurm requeues or cancels these itself, and then tests the job again. */
static void _hand_kills_to_slurm(const struct job_test *test,
				 struct pending_job *pending)
{
	for (size_t i = 0; i < pending->request.candidate_count; i++) {
		const struct candidate *candidate =
			&pending->request.candidates[i];
		job_record_t *job = find_job_record(candidate->holder->job_id);

		if (!candidate->chosen || !candidate->loses_work || !job)
			continue;
		if (!*test->preemptees)
			*test->preemptees = list_create(NULL);
		list_append(*test->preemptees, job);
	}
}

/* job_begin chooses again; this is for what Slurm does before that. */
static int _prepare_victims(const struct job_test *test,
			    struct pending_job *pending)
{
	bool lacks_room = limit_test_lacks_room(pending);
	bool may_kill = pending->could_kill && test->preemptees;

	if (!lacks_room && !may_kill)
		return SLURM_SUCCESS;
	if (!pending_choose(pending)) {
		/* Slurm then names the limit as the job's reason. */
		free_job_resources(&test->job->job_resrcs);
		return ESLURM_NODES_BUSY;
	}
	if (lacks_room)
		limit_usage_lift(&pending->request);
	if (may_kill)
		_hand_kills_to_slurm(test, pending);
	return SLURM_SUCCESS;
}

static struct verdict _judge_on(struct pending_job *pending, bitstr_t *nodes)
{
	if (nodes)
		pending_add_placed_gres(pending, nodes);
	limit_test_read(pending);
	memory_placement_note(pending);
	return pending_judge(pending);
}

/* Slurm requeues jobs for their cores only if the job passes its limits. */
static void _prepare_for_requeues(const struct job_test *test,
				  struct pending_job *pending)
{
	struct verdict verdict = _judge_on(pending, test->nodes);

	if (!verdict.refusal && verdict.needs_victims &&
	    limit_test_lacks_room(pending) && pending_choose(pending))
		limit_usage_lift(&pending->request);
}

static struct verdict _judge_choice(struct pending_job *pending)
{
	struct verdict verdict;

	pending_add_candidates(pending);
	verdict = request_judge_choice(&pending->request, &pending->wants);
	if (!verdict.refusal)
		pending->wants.count = 0;
	return verdict;
}

static struct placement _test_pending(const struct job_test *test,
				      struct pending_job *pending)
{
	struct verdict verdict = pending->request.taker.is_choice ?
					 _judge_choice(pending) :
					 pending_judge(pending);
	struct placement placement = { .refusal = verdict.refusal };
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;

	if (is_for_now && verdict.refusal &&
	    !(test->candidates &&
	      request_leaves_it_to_slurm(&pending->request, verdict.refusal))) {
		placement.rc = _refuse(test, pending);
		return placement;
	}

	placement = memory_placement_try(test, pending, verdict);
	if (placement.rc || !is_for_now)
		return placement;
	if (_has_preemptees(test)) {
		_prepare_for_requeues(test, pending);
		return placement;
	}

	verdict = _judge_on(pending, test->nodes);
	placement.borrows = verdict.needs_victims;
	if ((placement.refusal = verdict.refusal))
		placement.rc = _refuse(test, pending);
	else if (verdict.needs_victims)
		placement.rc = _prepare_victims(test, pending);
	return placement;
}

/* Tests the job again as Enforce would, and logs whom that would suspend. */
static void _observe(const struct job_test *test, bitstr_t *nodes)
{
	struct job_test trial = *test;
	list_t *preemptees = NULL;
	struct placement placement;
	struct pending_job pending;

	trial.nodes = nodes;
	trial.preemptees = &preemptees;
	pending_open(&pending, test->job, test->candidates, nodes);
	request_pretend_to_enforce(&pending.request);
	request_set_wants(&pending.request, &pending.wants);
	placement = _test_pending(&trial, &pending);
	limit_usage_freshen();
	if (!placement.rc && placement.borrows && test->job->job_resrcs) {
		pending_choose(&pending);
		comment_observed(&pending);
		events_observed(&pending);
	}
	free_job_resources(&test->job->job_resrcs);
	FREE_NULL_LIST(preemptees);
	pending_close(&pending);
}

static int _test_with_tokens(const struct job_test *test,
			     struct pending_job *pending)
{
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;
	bool observes = is_for_now && (ledger.config.mode == MODE_OBSERVE) &&
			!comment_is_observed(test->job);
	bitstr_t *nodes = observes ? bit_copy(test->nodes) : NULL;
	struct placement placement = _test_pending(test, pending);

	if (is_for_now && placement.rc) {
		if (placement.refusal)
			request_refused(&pending->request, placement.refusal);
		comment_pending(pending, placement.refusal);
		if (observes && (placement.refusal == CAUSE_QUIESCED))
			_observe(test, nodes);
	}
	FREE_NULL_BITMAP(nodes);
	return placement.rc;
}

/* A requeued job can be tested before the worker has seen it leave. */
static void _settle_last_run(job_record_t *job)
{
	struct holder *holder = ledger_find(&ledger, job->job_id);

	if (holder && (holder->saved.phase == PHASE_ENDED) &&
	    !holder->settled) {
		job_info_read_job(holder, job);

		bookkeeping_flush();
	}
}

extern int job_test_run(const struct job_test *test)
{
	job_record_t *job = test->job;
	struct pending_job pending;
	int rc;

	if (!ledger_is_ready || !ledger.config.resource_count || !job->job_id ||
	    !job->details || (test->mode == SELECT_MODE_TEST_ONLY))
		return placement_plain(test);
	/* Slurm has skipped its own test of them; the next pass will not. */
	if (RESTORE_LOST_LICENSES(job))
		return ESLURM_LICENSES_UNAVAILABLE;

	ledger_enter();
	_settle_last_run(job);
	allocs_freshen();
	if (job->license_list || job->gres_list_req ||
	    (job->details->whole_node & WHOLE_NODE_REQUIRED))
		job_info_freshen();
	pending_open(&pending, job, test->candidates, test->nodes);
	if (pending.wants.count || pending.gres_count ||
	    pending_takes_whole_nodes(&pending))
		rc = _test_with_tokens(test, &pending);
	else
		rc = placement_plain(test);
	pending_close(&pending);
	ledger_leave();
	return rc;
}

static struct verdict _judge_placed(struct pending_job *pending,
				    job_record_t *job, list_t *outranked)
{
	pending_open(pending, job, outranked, job->node_bitmap);
	if (pending->request.taker.is_choice)
		pending->wants.count = 0;
	return _judge_on(pending, job->node_bitmap);
}

static bool _would_kill(const struct token_request *request)
{
	for (size_t i = 0; i < request->candidate_count; i++)
		if (request->candidates[i].chosen &&
		    request->candidates[i].loses_work)
			return true;
	return false;
}

static enum cause _preempt(struct pending_job *pending)
{
	limit_test_lacks_room(pending);
	if (!pending_choose(pending) || _would_kill(&pending->request))
		return CAUSE_CLAIMED;
	launch_preempt(&pending->request, pending->job->job_id);
	return CAUSE_NONE;
}

extern int job_test_begin(job_record_t *job)
{
	bool counts_on_victims = limit_usage_is_lifted();
	list_t *outranked = NULL;
	struct verdict verdict;
	struct pending_job pending;

	if (!ledger_is_ready || !ledger.config.resource_count)
		return SLURM_SUCCESS;

	ledger_enter();
	allocs_freshen();
	verdict = _judge_placed(&pending, job, NULL);
	/* Victims must be chosen from all that Slurm offers too. */
	if (verdict.refusal || verdict.needs_victims) {
		pending_close(&pending);
		job_info_read_all();
		outranked = slurm_find_preemptable_jobs(job);
		verdict = _judge_placed(&pending, job, outranked);
	}
	if (!verdict.refusal && verdict.needs_victims)
		verdict.refusal = _preempt(&pending);
	else if (!verdict.refusal && counts_on_victims)
		verdict.refusal = CAUSE_CLAIMED;
	if (verdict.refusal)
		request_refused(&pending.request, verdict.refusal);
	pending_close(&pending);
	FREE_NULL_LIST(outranked);
	/* The victims leave the limits' usage before the job enters it. */
	bookkeeping_flush();
	limit_usage_freshen();
	ledger_leave();

	if (!verdict.refusal)
		return SLURM_SUCCESS;
	errno = ESLURM_LICENSES_UNAVAILABLE; /* Slurm logs this one */
	return SLURM_ERROR;
}
