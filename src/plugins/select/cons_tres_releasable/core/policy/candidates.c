/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "core/policy/memory_donors.h"
#include "core/policy/select_victims.h"

static bool _is_owed_by(const struct token_request *request,
			const struct holder *holder)
{
	struct ownership ownership =
		owners_compare(request->ledger, request_party(request), holder);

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
	bool is_within = owners_is_within(ledger, request_party(request));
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

extern void request_spare_shares(struct token_request *request)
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

		for (size_t n = 0; n < request_pool_count(request); n++)
			if (request_need(request, n)->pool.resource == resource)
				need = max64(need,
					     request_shortfall(
						     request,
						     request_need(request, n)));
		if (need)
			owners_admit(ledger, request_party(request), resource,
				     need, donors, count);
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

/* Its needs are those of request_need(), and then its memory. */
static size_t _token_need_count(const struct token_request *request)
{
	return request_pool_count(request) + request->limits.count;
}

static int64_t _shortfall(struct token_request *request, size_t need)
{
	size_t first_node = _token_need_count(request);

	if (need < first_node)
		return request_shortfall(request, request_need(request, need));
	return donors_shortfall(request,
				&request->memory.items[need - first_node]);
}

static int64_t _gives(const struct token_request *request,
		      const struct candidate *candidate, size_t need)
{
	size_t first_node = _token_need_count(request);

	if (need < first_node)
		return holder_count(candidate->holder,
				    request_need(request, need)->pool);
	return donors_candidate_gives(
		request, candidate,
		request->memory.items[need - first_node].node);
}

extern bool request_choose(struct token_request *request,
			   const struct token_list *wants,
			   loses_cores_t *loses_cores, void *context)
{
	size_t option_count = 0, count = request->candidate_count,
	       want_count = _token_need_count(request) + request->memory.count;
	int64_t *shortfall = mem_zeroed(want_count, sizeof(*shortfall));
	int64_t *gives = mem_zeroed(count * want_count, sizeof(*gives));
	bool *is_short = mem_zeroed(want_count, sizeof(*is_short));
	struct option *options = mem_zeroed(count, sizeof(*options));
	bool is_covered;

	ASSERT((wants == request->wants) && wants->count && !request->barred);
	for (size_t w = 0; w < want_count; w++) {
		shortfall[w] = _shortfall(request, w);
		is_short[w] = shortfall[w] > 0;
	}

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];
		int64_t *row = &gives[i * want_count];
		bool helps = false;

		for (size_t w = 0; w < want_count; w++) {
			if (is_short[w])
				row[w] = _gives(request, candidate, w);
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
