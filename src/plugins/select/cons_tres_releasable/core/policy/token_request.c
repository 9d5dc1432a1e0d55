/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/token_request.h"

#include <stdlib.h>

#include "core/policy/claims.h"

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
	free(request->at_servers.items);
	free(request->limits.items);
	free(request->memory.items);
	*request = (struct token_request){ 0 };
}

extern void request_set_limits(struct token_request *request,
			       struct token_list *limits)
{
	free(request->limits.items);
	request->limits = *limits;
	*limits = (struct token_list){ 0 };
}

extern void request_set_memory(struct token_request *request,
			       const struct memory_list *allocs)
{
	struct memory_list *lacks = &request->memory;

	lacks->count = 0;
	for (size_t i = 0; i < allocs->count; i++) {
		struct memory_alloc lack = allocs->items[i];

		lack.mb = (request->taker.is_allocated ? 0 : lack.mb) -
			  request->ledger->site.memory_of(lack.node).free;
		if (lack.mb > 0)
			APPEND(lacks->items, lacks->count, lack);
	}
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

extern struct party request_party(const struct token_request *request)
{
	static const struct token_list nothing;

	return (struct party){ request->taker.account,
			       .wants = request->wants ? request->wants :
							 &nothing };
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
		struct ownership ownership;
		enum claim claim;

		/* A draining job's tokens are unavailable already. */
		if (!need || ((victim->saved.phase == PHASE_DRAINING) &&
			      !pool_is_limit(pool)))
			continue;
		ownership =
			owners_compare(ledger, request_party(request), victim);
		if (!request->barred && !ownership.other_is_within &&
		    (victim->outranked_in_request == request->number))
			continue;
		if ((claim = claims_of(ledger, victim)) == CLAIM_NOW) {
			withheld += need->count;
		} else if (claim &&
			   !(ownership.is_within &&
			     ownership.other_is_within) &&
			   !precedence_may_borrow(ledger, &request->taker,
						  victim, ownership)) {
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

extern int64_t request_shortfall(struct token_request *request,
				 const struct tokens *want)
{
	return want->count - want->free + request_withheld(request, want->pool);
}

extern const struct tokens *request_need(const struct token_request *request,
					 size_t i)
{
	if (i < request->wants->count)
		return &request->wants->items[i];
	i -= request->wants->count;
	return (i < request->at_servers.count) ?
		       &request->at_servers.items[i] :
		       &request->limits.items[i - request->at_servers.count];
}

extern size_t request_pool_count(const struct token_request *request)
{
	return request->wants->count + request->at_servers.count;
}

extern bool request_acts_as_stock(const struct token_request *request)
{
	return (request->ledger->config.mode == MODE_OBSERVE) &&
	       request->barred;
}

extern void request_set_wants(struct token_request *request,
			      const struct token_list *wants)
{
	struct ledger *ledger = request->ledger;

	request->wants = wants;
	request->at_servers.count = 0;
	for (size_t i = 0;
	     (i < wants->count) && !request_acts_as_stock(request); i++) {
		const struct tokens *want = &wants->items[i];
		const struct server_view *view =
			servers_find(&ledger->servers, want->pool.resource);
		struct tokens there = { pool_at_server(want->pool.resource),
					.count = want->count };

		if (!view)
			continue;
		there.total = view->total;
		there.free = usage_find(&ledger->pools, there.pool)->free -
			     view->reserve;
		tokens_add(&request->at_servers, there);
	}
	ledger_count_shares(ledger);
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
		/* An ended job's server is asked sooner if somebody waits. */
		if (!ledger->job_awaits_change && request->at_servers.count)
			ledger_wake(ledger, ledger->now);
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
