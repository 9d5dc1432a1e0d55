/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/placement.h"

#include "slurm/schedule/overlay.h"
#include "slurm/schedule/gres_shortage.h"
#include "slurm/stock.h"

#define NO_RANK INT64_MAX

struct attempt {
	struct job_test test;
	struct pending_job *pending;
	struct overlay overlay;
	int64_t lent_up_to; /* the highest rank whose GRES are shown as free */
};

/* Whether Slurm will try what happens if other jobs end. */
static bool _simulates_ends(const struct job_test *test)
{
	return (test->mode == SELECT_MODE_WILL_RUN) || test->candidates;
}

static int _stock(const struct job_test *test)
{
	return stock_job_test(test->job, test->nodes, test->min_nodes,
			      test->max_nodes, test->req_nodes, test->mode,
			      test->candidates, test->preemptees,
			      test->excluded, test->will_run);
}

static void _hide_released_gres(struct overlay *overlay)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];

		for (size_t j = 0; j < holder->alloc_count; j++)
			if (holder_is_lent(holder) && !holder->allocs[j].kept)
				overlay_hide_gres(overlay, holder,
						  holder->allocs[j].pool);
	}
}

extern int placement_plain(const struct job_test *test)
{
	struct overlay overlay = { 0 };
	int rc;

	/* Reservations are tested as job 0, and without the job write lock. */
	if (ledger_is_ready && test->job->job_id && _simulates_ends(test) &&
	    (test->mode != SELECT_MODE_TEST_ONLY))
		_hide_released_gres(&overlay);
	rc = _stock(test);
	overlay_lift(&overlay);
	return rc;
}

static void _adjust_licenses(struct attempt *attempt, struct verdict verdict)
{
	struct pending_job *pending = attempt->pending;

	for (size_t i = 0; i < pending->wants.count; i++) {
		const struct token_alloc *want = &pending->wants.allocs[i];
		int64_t withheld =
			request_withheld(&pending->request, want->pool);

		if ((want->count <= want->free - withheld) ||
		    (want->count > want->total))
			continue;
		overlay_license_request(
			&attempt->overlay, pending->job, want->pool,
			verdict.refusal ?
				min64(want->count + withheld, want->total) :
				max64(0, min64(want->free, want->count)));
	}
}

/* Returns whether there was anything to withhold. */
static bool _withhold_gres(struct attempt *attempt)
{
	struct alloc_list pools = { 0 };
	bool any = false;

	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++)
		for (size_t j = 0; j < ledger.moving[i]->alloc_count; j++)
			if (ledger.moving[i]->allocs[j].pool.resource->is_gres)
				allocs_add(&pools, ledger.moving[i]->allocs[j]);
	for (size_t i = 0; i < pools.count; i++) {
		struct pool pool = pools.allocs[i].pool;
		int64_t withheld =
			request_withheld(&attempt->pending->request, pool);

		overlay_gres_used(&attempt->overlay, pool, withheld);
		any |= withheld > 0;
	}
	free(pools.allocs);
	return any;
}

static bool _has_gres(const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (holder->allocs[i].pool.resource->is_gres)
			return true;
	return false;
}

/* The next rank whose GRES the job could take. */
static int64_t _next_rank(const struct attempt *attempt, bool protected)
{
	const struct token_request *request = &attempt->pending->request;
	int64_t next = NO_RANK;

	if (!protected && !request->open_count)
		return NO_RANK;
	for (size_t i = 0;
	     attempt->pending->gres_count && (i < request->candidate_count);
	     i++) {
		const struct holder *holder = request->candidates[i].holder;

		if ((request->candidates[i].is_protected == protected) &&
		    (holder->info.rank > attempt->lent_up_to) &&
		    _has_gres(holder))
			next = min64(next, holder->info.rank);
	}
	return next;
}

static void _lend_rank(struct attempt *attempt, int64_t rank, bool protected)
{
	const struct token_request *request = &attempt->pending->request;

	attempt->lent_up_to = rank;
	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct holder *holder = request->candidates[i].holder;

		if ((request->candidates[i].is_protected != protected) ||
		    (holder->info.rank != rank))
			continue;
		for (size_t j = 0; j < holder->alloc_count; j++) {
			const struct token_alloc *alloc = &holder->allocs[j];

			if (alloc->pool.resource->retired ||
			    !pending_gres_need(attempt->pending, alloc->pool))
				continue;
			overlay_gres_used(&attempt->overlay, alloc->pool,
					  -alloc->count);
			if (_simulates_ends(&attempt->test))
				overlay_hide_gres(&attempt->overlay, holder,
						  alloc->pool);
		}
	}
}

/* Shows all the GRES of such candidates as free; false if there are none. */
static bool _lend_all(struct attempt *attempt, bool protected)
{
	bool any = false;
	int64_t rank;

	for (attempt->lent_up_to = -1;
	     (rank = _next_rank(attempt, protected)) != NO_RANK; any = true)
		_lend_rank(attempt, rank, protected);
	return any;
}

/*
 * Free tokens first, then one rank after another, so that Slurm does not pick
 * a node with a victim over one without. A test that cannot succeed is skipped.
 */
static int _place_by_rank(struct attempt *attempt, bitstr_t *nodes)
{
	job_details_t *details = attempt->test.job->details;
	uint64_t memory = details->pn_min_memory;
	int64_t rank;

	while (!attempt->pending->request.barred &&
	       ((rank = _next_rank(attempt, false)) != NO_RANK)) {
		if (pending_gres_fits(attempt->pending, nodes)) {
			if (_stock(&attempt->test) == SLURM_SUCCESS)
				return SLURM_SUCCESS;
			bit_copybits(attempt->test.nodes, nodes);
			details->pn_min_memory = memory;
		}
		_lend_rank(attempt, rank, false);
	}
	return _stock(&attempt->test);
}

/* Why no node had the GRES, if that is why the job failed. Lifts the overlay.
 */
static enum cause _explain_gres(struct attempt *attempt, bitstr_t *nodes,
				bool withheld)
{
	struct pending_job *pending = attempt->pending;
	const struct token_request *request = &pending->request;
	bool lent = attempt->lent_up_to >= 0;
	bool nobody_lends = !request->candidate_count ||
			    (!request->barred && !request->open_count);
	enum cause standing =
		request->candidate_count ? CAUSE_PROTECTED : CAUSE_NO_VICTIMS;

	/* Showing every holder's GRES as free is too slow for each cycle. */
	if (!withheld && nobody_lends &&
	    record_is_pending(pending->job->system_comment, standing))
		return gres_shortage_stops(pending, nodes) ? standing :
							     CAUSE_NONE;
	if (pending_gres_fits(pending, nodes))
		return lent ? CAUSE_RESOURCES : CAUSE_NONE;
	if (request->barred && _lend_all(attempt, false) &&
	    pending_gres_fits(pending, nodes))
		return request->barred;
	if (_lend_all(attempt, true) && pending_gres_fits(pending, nodes))
		return (request->barred == CAUSE_BACKOFF) ? CAUSE_BACKOFF :
							    CAUSE_PROTECTED;
	if (!withheld)
		return CAUSE_NO_VICTIMS;

	overlay_lift(&attempt->overlay);
	_lend_all(attempt, false);
	if (!pending_gres_fits(pending, nodes))
		return CAUSE_NO_VICTIMS;
	return (request->barred == CAUSE_BACKOFF) ? CAUSE_BACKOFF :
						    CAUSE_CLAIMED;
}

extern struct placement placement_try(const struct job_test *test,
				      struct pending_job *pending,
				      struct verdict licenses)
{
	struct attempt attempt = { *test, pending, .lent_up_to = -1 };
	struct placement placement = { .refusal = licenses.refusal };
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;
	bool is_backfill = test->job->bit_flags & BACKFILL_TEST;
	bool may_borrow = (licenses.needs_victims && !licenses.refusal) ||
			  (pending->gres_count && test->candidates);
	bitstr_t *nodes;
	bool withheld = false;

	/* Slurm would throw the placement away, in every cycle. */
	if ((is_for_now || is_backfill) && may_borrow &&
	    pending_is_over_a_limit(pending)) {
		if (!is_for_now)
			return (struct placement){ .rc = placement_plain(
							   test) };
		free_job_resources(&test->job->job_resrcs);
		return (struct placement){ .rc = ESLURM_NODES_BUSY };
	}

	nodes = pending->gres_count ? bit_copy(test->nodes) : NULL;
	if (pending->gres_count ||
	    (ledger_moving(&ledger) && pending_takes_whole_nodes(pending))) {
		pending_add_candidates(pending);
		withheld = _withhold_gres(&attempt);
	}
	/* Slurm would copy all its counts, only to find nobody to remove. */
	if (is_for_now && pending->has_candidates && !pending->could_kill &&
	    !preempt_by_qos)
		attempt.test.candidates = NULL;
	if (_simulates_ends(&attempt.test))
		_hide_released_gres(&attempt.overlay);
	_adjust_licenses(&attempt, licenses);

	placement.rc = _place_by_rank(&attempt, nodes);
	placement.borrows = (attempt.lent_up_to >= 0) ||
			    (licenses.needs_victims && !licenses.refusal);
	if (placement.rc && is_for_now && !placement.refusal) {
		if (nodes)
			placement.refusal =
				_explain_gres(&attempt, nodes, withheld);
		if (!placement.refusal && licenses.needs_victims)
			placement.refusal = CAUSE_RESOURCES;
	}
	overlay_lift(&attempt.overlay);
	FREE_NULL_BITMAP(nodes);
	return placement;
}
