/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/placement.h"

#include "core/policy/gres_offer.h"
#include "slurm/schedule/limit_test.h"
#include "slurm/schedule/overlay.h"
#include "slurm/schedule/preempt_candidates.h"
#include "slurm/schedule/gres_shortage.h"
#include "slurm/stock.h"

struct attempt {
	struct job_test test;
	struct pending_job *pending;
	struct overlay overlay;
	bitstr_t *nodes; /* as they were before any test; only for GRES */
	uint64_t memory; /* likewise */
	bool was_tested;
	int rc;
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

		for (size_t j = 0; j < holder->slurm_count; j++)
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
		const struct tokens *want = &pending->wants.items[i];
		int64_t count =
			request_count_to_show(&pending->request, want, verdict);

		if (count != want->count)
			overlay_license_request(&attempt->overlay, pending->job,
						want->pool, count);
	}
}

static void _withhold(void *context, struct pool pool, int64_t count)
{
	overlay_gres_used(&((struct attempt *) context)->overlay, pool, count);
}

/* A suspended job keeps its memory, so no victim would make room there. */
static bool _lacks_memory(const job_record_t *job, int32_t node)
{
	uint64_t need = job->details->pn_min_memory & ~MEM_PER_CPU;
	const node_record_t *record =
		((node >= 0) && (node < node_record_count)) ?
			node_record_table_ptr[node] :
			NULL;

	return record && (select_node_usage[node].alloc_memory + need >
			  record->real_memory);
}

static void _lend(void *context, const struct holder *holder,
		  const struct token_alloc *alloc)
{
	struct attempt *attempt = context;

	/* Backfill need not say why a job waits, and tests it in every cycle.
	 */
	if ((attempt->test.job->bit_flags & BACKFILL_TEST) &&
	    !attempt->pending->could_kill &&
	    _lacks_memory(attempt->test.job, alloc->pool.node))
		return;
	if (!pending_gres_need(attempt->pending, alloc->pool))
		return;
	overlay_gres_used(&attempt->overlay, alloc->pool, -alloc->count);
	if (_simulates_ends(&attempt->test))
		overlay_hide_gres(&attempt->overlay, holder, alloc->pool);
}

static void _reset(void *context)
{
	overlay_lift(&((struct attempt *) context)->overlay);
}

static bool _fits(void *context)
{
	const struct attempt *attempt = context;

	return pending_gres_fits(attempt->pending, attempt->nodes);
}

static bool _fits_unchanged(void *context)
{
	const struct attempt *attempt = context;

	return !gres_shortage_stops(attempt->pending, attempt->nodes);
}

static bool _place(void *context)
{
	struct attempt *attempt = context;

	/* A failed test leaves its traces in both. */
	if (attempt->was_tested) {
		bit_copybits(attempt->test.nodes, attempt->nodes);
		attempt->test.job->details->pn_min_memory = attempt->memory;
	}
	attempt->was_tested = true;
	return !(attempt->rc = _stock(&attempt->test));
}

extern struct placement placement_try(const struct job_test *test,
				      struct pending_job *pending,
				      struct verdict licenses)
{
	struct attempt attempt = { *test, pending,
				   .memory =
					   test->job->details->pn_min_memory };
	const struct gres_view view = { &attempt, _withhold, _lend,
					_reset,	  _fits,     _fits_unchanged,
					_place };
	struct gres_offer offer = gres_offer_open(&pending->request, &view);
	struct placement placement = { .refusal = licenses.refusal };
	bool is_for_now = test->mode == SELECT_MODE_RUN_NOW;
	bool is_backfill = test->job->bit_flags & BACKFILL_TEST;
	bool may_borrow = (licenses.needs_victims && !licenses.refusal) ||
			  (pending->gres_count && test->candidates);

	/* Slurm would throw the placement away, in every cycle. */
	if ((is_for_now || is_backfill) && may_borrow &&
	    limit_test_is_hopeless(pending)) {
		if (!is_for_now)
			return (struct placement){ .rc = placement_plain(
							   test) };
		free_job_resources(&test->job->job_resrcs);
		return (struct placement){ .rc = ESLURM_NODES_BUSY };
	}

	attempt.nodes = pending->gres_count ? bit_copy(test->nodes) : NULL;
	if (pending->gres_count ||
	    (ledger_moving(&ledger) && pending_takes_whole_nodes(pending))) {
		pending_add_candidates(pending);
		gres_offer_withhold(&offer);
	}
	/* Slurm would copy all its counts, only to find nobody to remove. */
	if (is_for_now && pending->has_candidates && !pending->could_kill &&
	    !preempt_by_qos)
		attempt.test.candidates = NULL;
	if (_simulates_ends(&attempt.test))
		_hide_released_gres(&attempt.overlay);
	_adjust_licenses(&attempt, licenses);

	if (pending->gres_count)
		gres_offer_place(&offer);
	else
		_place(&attempt);
	placement.rc = attempt.rc;
	placement.borrows = gres_offer_lends(&offer) ||
			    (licenses.needs_victims && !licenses.refusal);
	if (placement.rc && is_for_now && !placement.refusal) {
		if (pending->gres_count)
			placement.refusal = gres_offer_explain(
				&offer, test->job->system_comment);
		if (!placement.refusal && licenses.needs_victims)
			placement.refusal = CAUSE_RESOURCES;
	}
	overlay_lift(&attempt.overlay);
	FREE_NULL_BITMAP(attempt.nodes);
	return placement;
}
