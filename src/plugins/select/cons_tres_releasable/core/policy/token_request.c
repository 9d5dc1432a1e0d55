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
	free(request->at_servers.items);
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

static struct party _party(const struct token_request *request)
{
	static const struct token_list nothing;

	return (struct party){ request->taker.account,
			       .wants = request->wants ? request->wants :
							 &nothing };
}

static bool _is_owed_by(const struct token_request *request,
			const struct holder *holder)
{
	struct ownership ownership =
		owners_compare(request->ledger, _party(request), holder);

	return ownership.is_within && !ownership.other_is_within;
}

static bool _lacks_server(const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (!resource_is_verified(holder->allocs[i].pool.resource))
			return true;
	return false;
}

extern void request_outranks(struct token_request *request,
			     struct holder *holder, struct rival rival)
{
	bool is_owed = _is_owed_by(request, holder);
	struct permission permission = precedence_may_take(
		request->ledger, &request->taker, holder, rival, is_owed);
	struct candidate candidate = {
		.holder = holder,
		.loses_work = rival.mode == PREEMPT_KILL,
		.is_protected = permission.tokens != TAKE_NOW,
		.is_reserved = permission.tokens == TAKE_RESERVED,
		.is_owed = is_owed,
	};

	holder->listed_in_request = request->number;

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
	request->lacks_server |=
		candidate.is_protected && _lacks_server(holder);
	request->open_count += !candidate.is_protected;
	APPEND(request->candidates, request->candidate_count, candidate);
}

/* Only Slurm requeues or cancels a victim, and so only for a pending job. */
static void _add_from_ledger(struct token_request *request,
			     struct holder *holder)
{
	const struct holder_info *info = &holder->info;
	struct rival rival = {
		.mode = info->is_suspendable ? PREEMPT_SUSPEND : PREEMPT_OFF,
		.is_configuring = info->configuring,
		.in_other_reservation = info->license_reservation &&
					(info->license_reservation !=
					 request->taker.license_reservation),
	};

	if (info->is_killable && !request->taker.is_allocated)
		rival.mode = PREEMPT_KILL;
	request_outranks(request, holder, rival);
}

static bool _outranks(const struct token_request *request,
		      const struct holder *holder)
{
	return !holder->info.is_exempt &&
	       precedence_outranks(request->ledger, request->taker.standing,
				   holder->info.standing);
}

static bool _is_unlisted(const struct token_request *request,
			 const struct holder *holder)
{
	return (holder->listed_in_request != request->number) &&
	       (holder->info.status < STATUS_COMPLETING);
}

extern void request_add_outranked(struct token_request *request)
{
	for (size_t i = 0; i < request->ledger->holder_count; i++) {
		struct holder *holder = request->ledger->holders[i];

		if (_is_unlisted(request, holder) && _outranks(request, holder))
			_add_from_ledger(request, holder);
	}
}

extern void request_add_unlisted(struct token_request *request)
{
	struct ledger *ledger = request->ledger;
	bool is_within = owners_is_within(ledger, _party(request));
	const struct holder_list *unasked = ledger_unasked(ledger);

	for (size_t i = 0; is_within && (i < ledger->holder_count); i++)
		if (_is_unlisted(request, ledger->holders[i]) &&
		    _is_owed_by(request, ledger->holders[i]))
			_add_from_ledger(request, ledger->holders[i]);
	for (size_t i = 0; i < unasked->count; i++)
		if (_is_unlisted(request, unasked->items[i]) &&
		    _outranks(request, unasked->items[i]))
			_add_from_ledger(request, unasked->items[i]);
}

extern void request_drop_candidates(struct token_request *request)
{
	request->candidate_count = request->open_count = 0;
}

extern bool request_is_reusable(const struct token_request *request)
{
	return !request->open_count && !request->awaits_launch &&
	       !request->ledger->shares.table_count &&
	       !request->ledger->unasked.count && !request->meets_reservation &&
	       !request->awaits_node && !request->taker.is_choice &&
	       !request->taker.is_heterogeneous;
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
	request->lacks_server = from->lacks_server;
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
		struct ownership ownership;
		enum claim claim;

		/* A draining job's tokens are unavailable already. */
		if (!need || ((victim->saved.phase == PHASE_DRAINING) &&
			      !pool_is_limit(pool)))
			continue;
		ownership = owners_compare(ledger, _party(request), victim);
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

static int64_t _shortfall(struct token_request *request,
			  const struct tokens *want)
{
	return want->count - want->free + request_withheld(request, want->pool);
}

/* The tokens that it asks for, the same at the servers, and then its limits. */
static const struct tokens *_need(const struct token_request *request, size_t i)
{
	if (i < request->wants->count)
		return &request->wants->items[i];
	i -= request->wants->count;
	return (i < request->at_servers.count) ?
		       &request->at_servers.items[i] :
		       &request->limits.items[i - request->at_servers.count];
}

static size_t _pool_count(const struct token_request *request)
{
	return request->wants->count + request->at_servers.count;
}

/* Under Mode=Observe only a trial goes by servers and owners. */
static bool _acts_as_stock(const struct token_request *request)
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
	for (size_t i = 0; (i < wants->count) && !_acts_as_stock(request);
	     i++) {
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

/* Protects the candidates that it could take only from an account within its
 * share. */
static void _spare_shares(struct token_request *request)
{
	struct ledger *ledger = request->ledger;
	size_t count = request->candidate_count;
	struct donor *donors = mem_zeroed(count, sizeof(*donors));

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];

		request->open_count += candidate->keeps_share;
		candidate->is_protected &= !candidate->keeps_share;
		donors[i] = (struct donor){ candidate->holder,
					    candidate->loses_work,
					    !candidate->is_protected };
	}
	for (size_t i = 0; i < ledger->shares.table_count; i++) {
		const struct resource *resource =
			ledger->shares.tables[i].resource;
		int64_t need = 0;

		for (size_t n = 0; n < _pool_count(request); n++)
			if (_need(request, n)->pool.resource == resource)
				need = max64(
					need,
					_shortfall(request, _need(request, n)));
		if (need)
			owners_admit(ledger, _party(request), resource, need,
				     donors, count);
	}
	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];

		candidate->keeps_share =
			!candidate->is_protected && !donors[i].is_admitted;
		candidate->is_protected |= candidate->keeps_share;
		request->open_count -= candidate->keeps_share;
	}
	free(donors);
}

/* An owner must be able to get back what the job would borrow. */
static bool _would_pin_others(const struct token_request *request)
{
	const struct taker *taker = &request->taker;

	return !taker->is_killable &&
	       (!taker->is_suspendable || taker->is_bound) &&
	       !taker->license_reservation && !_acts_as_stock(request) &&
	       owners_forbid_pinning(request->ledger, _party(request));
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

extern struct verdict request_judge(struct token_request *request,
				    const struct token_list *wants)
{
	struct verdict verdict = { 0 };

	request_set_wants(request, wants);
	if (request->candidate_count && request->ledger->shares.table_count)
		_spare_shares(request);
	if (wants->count && request->ledger->recovering)
		verdict.refusal = CAUSE_CLAIMED;
	else if (_would_pin_others(request))
		verdict.refusal = CAUSE_OWNED;
	for (size_t i = 0; (i < _pool_count(request)) && !verdict.refusal; i++)
		verdict.refusal = _judge_want(request, _need(request, i),
					      &verdict.needs_victims);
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

extern bool request_choose(struct token_request *request,
			   const struct token_list *wants,
			   loses_cores_t *loses_cores, void *context)
{
	size_t option_count = 0, count = request->candidate_count,
	       want_count = _pool_count(request) + request->limits.count;
	int64_t *shortfall = mem_zeroed(want_count, sizeof(*shortfall));
	int64_t *gives = mem_zeroed(count * want_count, sizeof(*gives));
	bool *is_short = mem_zeroed(want_count, sizeof(*is_short));
	struct option *options = mem_zeroed(count, sizeof(*options));
	bool is_covered;

	ASSERT((wants == request->wants) && wants->count && !request->barred);
	for (size_t w = 0; w < want_count; w++) {
		shortfall[w] = _shortfall(request, _need(request, w));
		is_short[w] = shortfall[w] > 0;
	}

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];
		int64_t *row = &gives[i * want_count];
		bool helps = false;

		for (size_t w = 0; w < want_count; w++) {
			if (is_short[w])
				row[w] = holder_count(candidate->holder,
						      _need(request, w)->pool);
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
