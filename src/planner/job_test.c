/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/job_test.h"

#include <stdlib.h>

#include "core/handover/launch.h"
#include "core/policy/gres_offer.h"
#include "core/policy/verdict.h"
#include "planner/callbacks.h"
#include "planner/job_state.h"
#include "planner/lifecycle.h"
#include "planner/swap.h"

struct test {
	struct job *job;
	struct token_request request;
	bool has_candidates;
	struct placement placement;
	/* The changes to the counts of GRES that only this job is to see. */
	struct shown {
		int64_t *free;
		int64_t change;
	} *shown;
	size_t shown_count;
};

static bool _wants_releasable(const struct job *job, bool only_gres)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->tres->resource && (want->tres->is_gres || !only_gres))
			return true;
	return false;
}

static void _add_candidates(struct test *test)
{
	const struct ledger *ledger = &model.ledger;

	if (test->has_candidates)
		return;
	test->has_candidates = true;
	FOR_EACH(holder, ledger->holders,
		 (test->job->tier > 1) ? ledger->holder_count : 0)
		if (attempt_is_candidate(test->job,
					 model.jobs[(*holder)->job_id]))
			request_outranks(
				&test->request, *holder,
				(struct rival){ .mode = PREEMPT_SUSPEND });
	request_add_unlisted(&test->request);
}

static struct verdict _judge(struct test *test, const struct token_list *wants)
{
	struct verdict verdict = request_judge(&test->request, wants);

	if (!verdict.refusal || test->has_candidates)
		return verdict;
	_add_candidates(test);
	return request_judge(&test->request, wants);
}

static void _withhold(void *context, struct pool pool, int64_t count)
{
	struct test *test = context;

	FOR_EACH(want, test->job->kind->wants, test->job->kind->want_count)
		if (want->tres->is_gres &&
		    (want->tres->resource == pool.resource)) {
			want->tres->free[pool.node] -= count;
			APPEND(test->shown, test->shown_count,
			       (struct shown){ &want->tres->free[pool.node],
					       -count });
		}
}

static void _lend(void *context, const struct holder *holder,
		  const struct token_alloc *alloc)
{
	(void) holder;
	_withhold(context, alloc->pool, -alloc->count);
}

static void _reset(void *context)
{
	struct test *test = context;

	FOR_EACH(shown, test->shown, test->shown_count)
		*shown->free -= shown->change;
	test->shown_count = 0;
}

static bool _place(void *context)
{
	struct test *test = context;

	test->placement = placement_find_now(test->job);
	if (!test->placement.count && test->request.taker.takes_memory) {
		_add_candidates(test);
		test->placement = swap_place(test->job, &test->request);
	}
	return test->placement.count;
}

static struct verdict _judge_memory(struct test *test,
				    const struct token_list *wants)
{
	struct memory_list memory = swap_memory_of(test->job, test->placement);

	request_set_memory(&test->request, &memory);
	free(memory.items);
	return _judge(test, wants);
}

static bool _place_with_gres(struct test *test)
{
	const struct gres_view view = { test,	_withhold, _lend, _reset,
					_place, _place,	   _place };
	struct gres_offer offer = gres_offer_open(&test->request, &view);

	_add_candidates(test);
	gres_offer_withhold(&offer);
	gres_offer_place(&offer);
	_reset(test);
	free(test->shown);
	if (!test->placement.count)
		request_refused(&test->request, CAUSE_CLAIMED);
	return test->placement.count;
}

static bool _loses_cores(const struct holder *holder, void *context)
{
	const struct job *job = context;

	FOR_EACH(other, job->neighbors, job->neighbor_count)
		if ((*other)->holder == holder)
			return true;
	return false;
}

/* Which victims are best depends on the cores that the job has got. */
static void _start(struct test *test, const struct token_list *wants,
		   bool needs_victims)
{
	struct job *job = test->job;

	job_state_allocate(job, test->placement);
	if (needs_victims &&
	    request_choose(&test->request, wants, _loses_cores, job))
		launch_preempt(&test->request, job->id);
	callbacks_keep_books();
	lifecycle_begin(job);
}

static enum attempt _try_with_tokens(struct test *test,
				     struct token_list *wants)
{
	struct verdict verdict = _judge(test, wants);

	if (!verdict.refusal && _wants_releasable(test->job, true)) {
		if (!_place_with_gres(test))
			return ATTEMPT_NO_NODES;
		free(wants->items);
		*wants = callbacks_tokens(test->job, test->placement.parts,
					  test->placement.count);
		verdict = _judge(test, wants);
	} else if (!verdict.refusal && !_place(test)) {
		return ATTEMPT_NO_NODES;
	}
	if (!verdict.refusal && test->request.taker.takes_memory)
		verdict = _judge_memory(test, wants);
	if (verdict.refusal) {
		request_refused(&test->request, verdict.refusal);
		return ATTEMPT_NO_TOKENS;
	}
	_start(test, wants, verdict.needs_victims);
	return ATTEMPT_STARTED;
}

static enum attempt _ask_core(struct test *test)
{
	const struct job *job = test->job;
	struct token_list wants = callbacks_tokens(job, NULL, 0);
	enum attempt attempt;

	request_open(
		&test->request, &model.ledger,
		(struct taker){
			.standing.rank = job->tier,
			.time_limit = job->limit,
			.slack = NEVER,
			.takes_memory = (job->tier > 1) && swap_is_allowed(job),
			.account = job_account(job),
			.is_suspendable = !job->kind->partition->is_protected,
		});
	if ((attempt = _try_with_tokens(test, &wants)) != ATTEMPT_STARTED)
		model_schedule(test->request.protection_ends);
	request_close(&test->request);
	free(wants.items);
	return attempt;
}

extern enum attempt job_test_try(struct job *job)
{
	struct test test = { .job = job };

	if (!attempt_has_licenses(job->kind, false))
		return ATTEMPT_NO_TOKENS;
	if (_wants_releasable(job, false))
		return _ask_core(&test);
	if (!_place(&test))
		return ATTEMPT_NO_NODES;
	_start(&test, NULL, false);
	return ATTEMPT_STARTED;
}
