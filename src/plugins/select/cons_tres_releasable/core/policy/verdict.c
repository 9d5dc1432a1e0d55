/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/verdict.h"

#include "core/policy/memory_donors.h"
#include "core/state/invariants.h"

/* Why the candidates cannot give `shortfall` tokens, if they cannot. */
static enum cause _judge_victims(const struct token_request *request,
				 struct pool pool, int64_t shortfall,
				 int64_t withheld)
{
	int64_t open = 0, protected = 0, reserved = 0, owned = 0;

	for (size_t i = 0; (i < request->candidate_count) && (open < shortfall);
	     i++) {
		const struct candidate *candidate = &request->candidates[i];
		int64_t count = holder_count(candidate->holder, pool);

		if (candidate->keeps_share)
			owned += count;
		else if (candidate->is_reserved)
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
		return resource_is_verified(pool.resource) ? CAUSE_PROTECTED :
							     CAUSE_NO_SERVER;
	if (open + protected + reserved >= shortfall)
		return CAUSE_RESERVATION;
	if (open + protected + reserved + owned >= shortfall)
		return CAUSE_OWNED;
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

/* An owner must be able to get back what the job would borrow. */
static bool _would_pin_others(const struct token_request *request)
{
	const struct taker *taker = &request->taker;

	return !taker->is_killable &&
	       (!taker->is_suspendable || taker->is_bound) &&
	       !taker->license_reservation && !request_acts_as_stock(request) &&
	       owners_forbid_pinning(request->ledger, request_party(request));
}

/* What the servers have to say of a verdict. */
static enum cause _judge_servers(const struct token_request *request,
				 struct verdict verdict)
{
	for (size_t i = 0; i < request->at_servers.count; i++) {
		const struct server_view *view =
			usage_find(&request->ledger->pools,
				   request->at_servers.items[i].pool)
				->view;

		if (server_is_unheard(view) ||
		    (verdict.needs_victims && view->problem))
			return CAUSE_SERVER;
	}
	return CAUSE_NONE;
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
	if ((refusal == CAUSE_NO_VICTIMS) && usage->view &&
	    (usage->outside || usage->view->reserve ||
	     (want->count > usage->total)))
		refusal = CAUSE_SERVER;
	*needs_victims = true;
	return (refusal == CAUSE_CLAIMED) ? claimed : refusal;
}

static enum cause _judge_memory(const struct token_request *request,
				bool *needs_victims)
{
	if (!request->memory.count)
		return CAUSE_NONE;
	*needs_victims = true;
	for (size_t i = 0; i < request->wants->count; i++)
		if (!invariants_hold_for(
			    request->ledger,
			    request->wants->items[i].pool.resource))
			return CAUSE_INVARIANT;
	return donors_suffice(request) ? request->barred : CAUSE_MEMORY;
}

extern struct verdict request_judge(struct token_request *request,
				    const struct token_list *wants)
{
	struct verdict verdict = { 0 };

	request_set_wants(request, wants);
	if (request->candidate_count && request->ledger->shares.table_count)
		request_spare_shares(request);
	if (wants->count && request->ledger->recovering)
		verdict.refusal = CAUSE_CLAIMED;
	else if (_would_pin_others(request))
		verdict.refusal = CAUSE_OWNED;
	for (size_t i = 0;
	     (i < request_pool_count(request)) && !verdict.refusal; i++)
		verdict.refusal = _judge_want(request, request_need(request, i),
					      &verdict.needs_victims);
	if (!verdict.refusal)
		verdict.refusal =
			_judge_memory(request, &verdict.needs_victims);
	if (!verdict.refusal)
		verdict.refusal = _judge_servers(request, verdict);
	request->ledger->job_awaits_server |=
		verdict.refusal && request->at_servers.count;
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
	/* Any one that Slurm could pick must do. */
	for (size_t i = 0; (i < wants->count) && !verdict.refusal; i++) {
		if (wants->items[i].count <= wants->items[i].free)
			verdict = request_judge(
				request,
				&(struct token_list){ &wants->items[i], 1 });
	}
	request_set_wants(request, wants);
	if (verdict.refusal && (verdict.refusal != CAUSE_SERVER) &&
	    (verdict.refusal != CAUSE_OWNED))
		verdict.refusal = CAUSE_CLAIMED;
	return (struct verdict){ .refusal = verdict.refusal };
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
	       (refusal != CAUSE_BACKOFF) && (refusal != CAUSE_SERVER) &&
	       (refusal != CAUSE_OWNED);
}
