/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/token_request.h"

#include <stdlib.h>
#include <string.h>

#include "core/policy/claims.h"
#include "core/policy/select_victims.h"
#include "core/state/invariants.h"

#define TRANSIT_RETRY SECONDS(30)

extern void request_open(struct token_request *request, struct ledger *ledger,
			 struct taker taker)
{
	*request = (struct token_request){
		.ledger = ledger,
		.taker = taker,
		.number = ++ledger->last_token_request,
		.protection_ends = NEVER,
	};
	if (ledger->config.mode != MODE_ENFORCE)
		request->barred = CAUSE_QUIESCED;
	else if (ledger->now < taker.retry_at)
		request->barred = CAUSE_BACKOFF;
}

extern void request_close(struct token_request *request)
{
	free(request->candidates);
	free(request->limits.items);
	*request = (struct token_request){ 0 };
}

extern void request_set_limits(struct token_request *request,
			       struct token_list *limits)
{
	free(request->limits.items);
	request->limits = *limits;
	*limits = (struct token_list){ 0 };
}

extern void request_set_slack(struct token_request *request, msec_t slack)
{
	request->taker.slack = slack;
}

extern void request_pretend_to_enforce(struct token_request *request)
{
	ASSERT(request->ledger->config.mode == MODE_OBSERVE);
	request->barred = CAUSE_NONE;
}

extern void request_outranks(struct token_request *request,
			     struct holder *holder, struct rival rival)
{
	struct permission permission = precedence_may_take(
		request->ledger, &request->taker, holder, rival);
	struct candidate candidate = {
		.holder = holder,
		.loses_work = rival.mode == PREEMPT_KILL,
		.is_protected = permission.tokens != TAKE_NOW,
		.is_reserved = permission.tokens == TAKE_RESERVED,
	};

	if (permission.overrides_claim)
		holder->outranked_in_request = request->number;
	if (permission.tokens == TAKE_AFTER_LAUNCH)
		request->ledger->job_awaits_change = request->awaits_launch =
			true;
	request->awaits_node |= permission.tokens == TAKE_AFTER_NODE;
	request->meets_reservation |=
		min64(holder->info.slack, holder->slack_of_waiters) != NEVER;
	if (permission.tokens < TAKE_RESERVED)
		return;
	request->protection_ends =
		min64(request->protection_ends, permission.protection_ends);
	request->open_count += !candidate.is_protected;
	APPEND(request->candidates, request->candidate_count, candidate);
}

extern bool request_is_reusable(const struct token_request *request)
{
	return !request->open_count && !request->awaits_launch &&
	       !request->meets_reservation && !request->awaits_node &&
	       !request->taker.is_choice && !request->taker.is_heterogeneous;
}

extern void request_copy_candidates(struct token_request *request,
				    const struct token_request *from)
{
	free(request->candidates);
	request->candidates =
		mem_zeroed(from->candidate_count, sizeof(*request->candidates));
	if (from->candidate_count)
		memcpy(request->candidates, from->candidates,
		       from->candidate_count * sizeof(*request->candidates));
	request->candidate_count = from->candidate_count;
	request->open_count = from->open_count;
	request->protection_ends = from->protection_ends;
	request->number = from->number;
}

/* The candidates' tokens that a victim counts on getting back. */
static int64_t _at_stake(const struct token_request *request, struct pool pool)
{
	int64_t count = 0;

	for (size_t i = 0;
	     request->open_count && (i < request->candidate_count); i++)
		if (!request->candidates[i].is_protected &&
		    request->candidates[i].holder->is_counted_on)
			count += holder_count(request->candidates[i].holder,
					      pool);
	return count;
}

extern int64_t request_withheld(struct token_request *request, struct pool pool)
{
	struct ledger *ledger = request->ledger;
	const struct pool_usage *usage = usage_find(&ledger->pools, pool);
	bool is_lent = usage->sums[USE_LENT] || pool_is_limit(pool);
	int64_t withheld = usage_unavailable(usage);
	/* For the victims that must still fit beside the job. */
	int64_t owed = 0, recoverable = INT64_MAX;

	for (size_t i = 0, end = is_lent ? ledger_moving(ledger) : 0; i < end;
	     i++) {
		const struct holder *victim = ledger->moving[i];
		const struct token_alloc *need = holder_find(victim, pool);
		enum claim claim;

		/* A draining job's tokens are unavailable already. */
		if (!need ||
		    ((victim->saved.phase == PHASE_DRAINING) &&
		     !pool_is_limit(pool)) ||

		    (!request->barred &&
		     (victim->outranked_in_request == request->number)))
			continue;
		if ((claim = claims_of(ledger, victim)) == CLAIM_NOW) {
			withheld += need->count;
		} else if (claim && !precedence_may_borrow(
					    ledger, &request->taker, victim)) {
			owed += need->count;
			recoverable = min64(recoverable, need->recoverable);
		}
	}
	if (owed)
		withheld += max64(
			0, owed - max64(0, recoverable -
						   _at_stake(request, pool)));
	return withheld;
}

/* Why the candidates cannot give `shortfall` tokens, if they cannot. */
static enum cause _judge_victims(const struct token_request *request,
				 struct pool pool, int64_t shortfall,
				 int64_t withheld)
{
	int64_t open = 0, protected = 0, reserved = 0;

	for (size_t i = 0; (i < request->candidate_count) && (open < shortfall);
	     i++) {
		const struct candidate *candidate = &request->candidates[i];
		int64_t count = holder_count(candidate->holder, pool);

		if (candidate->is_reserved)
			reserved += count;
		else if (candidate->is_protected)
			protected += count;
		else if (!pool.resource->retired)
			open += count;
		if (!request->open_count && (protected >= shortfall))
			break;
	}
	if (open >= shortfall)
		return invariants_hold_for(request->ledger, pool.resource) ?
			       request->barred :
			       CAUSE_INVARIANT;
	if (open + withheld >= shortfall)
		return CAUSE_CLAIMED;
	if (open + protected >= shortfall)
		return CAUSE_PROTECTED;
	if (open + protected + reserved >= shortfall)
		return CAUSE_RESERVATION;
	return request->awaits_node ? CAUSE_NODE : CAUSE_NO_VICTIMS;
}

/* Slurm itself stops a job that is over a limit; this keeps a victim's room. */
static bool _takes_claimed_room(struct token_request *request)
{
	for (size_t i = 0; i < request->limits.count; i++) {
		const struct tokens *limit = &request->limits.items[i];

		if ((limit->count <= limit->free) &&
		    (limit->count >
		     limit->free - request_withheld(request, limit->pool)))
			return true;
	}
	return false;
}

static enum cause _judge_want(struct token_request *request,
			      const struct tokens *want, bool *needs_victims)
{
	const struct pool_usage *usage =
		usage_find(&request->ledger->pools, want->pool);
	int64_t withheld = request_withheld(request, want->pool);
	int64_t shortfall = want->count - (want->free - withheld);
	int64_t returning = usage_returning(usage);
	enum cause claimed =
		usage->sums[USE_SILENT] ? CAUSE_NODE : CAUSE_CLAIMED;
	enum cause refusal;

	if (shortfall <= 0) {
		/* It would be held for the license server, and fail again. */
		bool gated = usage->sums[USE_LENT] &&
			     want->pool.resource->hooks[HOOK_COUNT_PROGRAM];

		return (gated && (request->barred == CAUSE_BACKOFF)) ?
			       CAUSE_BACKOFF :
			       CAUSE_NONE;
	}
	if (returning >= shortfall)
		return claimed;

	refusal = _judge_victims(request, want->pool, shortfall,
				 withheld + returning);
	if (refusal && (refusal != CAUSE_NO_VICTIMS) &&
	    (request->barred == CAUSE_BACKOFF))
		return CAUSE_BACKOFF;
	if (!refusal && usage->sums[USE_KILLED])
		return CAUSE_CLAIMED;
	*needs_victims = true;
	return (refusal == CAUSE_CLAIMED) ? claimed : refusal;
}

extern struct verdict request_judge(struct token_request *request,
				    const struct token_list *wants)
{
	struct verdict verdict = { 0 };

	if (wants->count && request->ledger->recovering)
		verdict.refusal = CAUSE_CLAIMED;
	for (size_t i = 0; (i < wants->count) && !verdict.refusal; i++)
		verdict.refusal = _judge_want(request, &wants->items[i],
					      &verdict.needs_victims);
	if (!verdict.refusal && !verdict.needs_victims &&
	    _takes_claimed_room(request))
		verdict.refusal = CAUSE_CLAIMED;
	return verdict;
}

extern struct verdict request_judge_choice(struct token_request *request,
					   const struct token_list *wants)
{
	struct verdict verdict = { 0 };

	ASSERT(request->taker.is_choice);
	for (size_t i = 0; i < wants->count; i++) {
		const struct tokens *want = &wants->items[i];

		if ((want->count <= want->free) &&
		    (request->ledger->recovering ||
		     (want->count >
		      want->free - request_withheld(request, want->pool))))
			verdict.refusal = CAUSE_CLAIMED;
	}
	return verdict;
}

extern int64_t request_count_to_show(struct token_request *request,
				     const struct tokens *want,
				     struct verdict verdict)
{
	int64_t withheld = request_withheld(request, want->pool);

	if ((want->count <= want->free - withheld) ||
	    (want->count > want->total))
		return want->count;
	if (verdict.refusal)
		return min64(want->count + withheld, want->total);
	return max64(0, min64(want->free, want->count));
}

extern bool request_leaves_it_to_slurm(const struct token_request *request,
				       enum cause refusal)
{
	return request->ledger->site.reclaims_licenses &&
	       (refusal != CAUSE_CLAIMED) && (refusal != CAUSE_NODE) &&
	       (refusal != CAUSE_BACKOFF);
}

/* The tokens that it asks for, and then its limits. */
static const struct tokens *_need(const struct token_request *request,
				  const struct token_list *wants, size_t i)
{
	return (i < wants->count) ? &wants->items[i] :
				    &request->limits.items[i - wants->count];
}

extern bool request_choose(struct token_request *request,
			   const struct token_list *wants,
			   loses_cores_t *loses_cores, void *context)
{
	size_t option_count = 0, count = request->candidate_count,
	       want_count = wants->count + request->limits.count;
	int64_t *shortfall = mem_zeroed(want_count, sizeof(*shortfall));
	int64_t *gives = mem_zeroed(count * want_count, sizeof(*gives));
	bool *is_short = mem_zeroed(want_count, sizeof(*is_short));
	struct option *options = mem_zeroed(count, sizeof(*options));
	bool is_covered;

	ASSERT(wants->count && !request->barred);
	for (size_t w = 0; w < want_count; w++) {
		const struct tokens *want = _need(request, wants, w);

		shortfall[w] = want->count - want->free +
			       request_withheld(request, want->pool);
		is_short[w] = shortfall[w] > 0;
	}

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];
		int64_t *row = &gives[i * want_count];
		bool helps = false;

		for (size_t w = 0; w < want_count; w++) {
			if (is_short[w])
				row[w] = holder_count(
					candidate->holder,
					_need(request, wants, w)->pool);
			helps |= row[w] > 0;
		}
		candidate->chosen = false;
		if (!helps || candidate->is_protected)
			continue;
		if (!candidate->loses_work &&
		    loses_cores(candidate->holder, context)) {
			candidate->chosen = true;
			for (size_t w = 0; w < want_count; w++)
				shortfall[w] -= row[w];
		} else {
			options[option_count] = select_option(
				&request->ledger->site, candidate->holder, row);
			options[option_count++].loses_work =
				candidate->loses_work;
		}
	}

	is_covered =
		select_victims(options, option_count, shortfall, want_count);
	for (size_t i = 0; i < option_count; i++)
		request->candidates[(options[i].gives - gives) / want_count]
			.chosen = options[i].chosen;
	for (size_t i = 0; !is_covered && (i < count); i++)
		request->candidates[i].chosen = false;

	free(options);
	free(is_short);
	free(gives);
	free(shortfall);
	return is_covered;
}

extern void request_refused(struct token_request *request, enum cause cause)
{
	struct ledger *ledger = request->ledger;

	ASSERT(cause);
	if (cause == CAUSE_BACKOFF) {
		ledger_schedule(ledger, request->taker.retry_at);
	} else if (cause == CAUSE_PROTECTED) {
		ledger_schedule(ledger, request->protection_ends);
	} else if ((cause == CAUSE_CLAIMED) || (cause == CAUSE_NODE)) {
		ledger_schedule(ledger, ledger->now + TRANSIT_RETRY);
		ledger->job_awaits_change = true;
	}

	if (request->barred || (cause == CAUSE_RESOURCES))
		return;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (ledger->moving[i]->outranked_in_request == request->number)
			ledger->moving[i]->contested = true;
}

static bool _meets_run_of(const struct ledger *ledger, uint32_t job_id,
			  may_use_t *may_use, void *context)
{
	for (size_t at = ledger_position(ledger, job_id);
	     (at < ledger->holder_count) &&
	     (ledger->holders[at]->job_id == job_id);
	     at++) {
		const struct process *process = &ledger->holders[at]->process;

		for (size_t i = 0; i < process->node_count; i++)
			if (!process->nodes[i].status.is_deleted &&
			    may_use(process->nodes[i].status.index, context))
				return true;
	}
	return false;
}

extern bool request_meets_last_run(const struct ledger *ledger, uint32_t job_id,
				   bool was_requeued, may_use_t *may_use,
				   void *context)
{
	/* A lost state file, which is job 0, may have listed it. */
	return _meets_run_of(ledger, job_id, may_use, context) ||
	       (was_requeued && _meets_run_of(ledger, 0, may_use, context));
}
