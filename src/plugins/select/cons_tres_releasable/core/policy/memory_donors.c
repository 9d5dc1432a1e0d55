/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/memory_donors.h"

#include <stdlib.h>

extern enum swap donors_obstacle(const struct ledger *ledger,
				 const struct holder *holder)
{
	return ledger->site.can_swap ? holder->saved.swap : SWAP_NO_WRAPPER;
}

static bool _may_take(const struct token_request *request,
		      const struct holder *holder)
{
	const struct ledger *ledger = request->ledger;

	return request->taker.takes_memory && holder->settings.lends_memory &&
	       holder->info.is_suspendable && !holder->info.is_exempt &&
	       !holder_is_unlaunched(holder) && !holder->process.node_count &&
	       precedence_outranks(ledger, request->taker.standing,
				   holder->info.standing) &&
	       !owners_compare(ledger, request_party(request), holder)
			.other_is_within;
}

/*
 * It must have let go. Once suspended itself, the job could otherwise wait for
 * the donor's checkouts, and the donor for its memory.
 */
static bool _is_suspended_donor(const struct token_request *request,
				const struct holder *holder)
{
	return holder_is_lent(holder) &&
	       (holder->saved.phase != PHASE_DRAINING) &&
	       !holder_keeps_checkouts(holder) &&
	       (holder->outranked_in_request == request->number) &&
	       _may_take(request, holder);
}

/* Protections give way to an owner's claim on tokens, but not for memory. */
static bool _is_donor(const struct token_request *request,
		      const struct candidate *candidate)
{
	struct rival rival = { .mode = PREEMPT_SUSPEND };

	return !candidate->is_protected && !candidate->loses_work &&
	       _may_take(request, candidate->holder) &&
	       (!candidate->is_owed ||
		(precedence_may_take(request->ledger, &request->taker,
				     candidate->holder, rival, false)
			 .tokens == TAKE_NOW));
}

static struct holder_list _suspended(const struct token_request *request)
{
	struct ledger *ledger = request->ledger;
	struct holder_list donors = { 0 };

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (_is_suspended_donor(request, ledger->moving[i]))
			APPEND(donors.items, donors.count, ledger->moving[i]);
	return donors;
}

static struct holder_list _list(const struct token_request *request,
				bool only_chosen)
{
	struct holder_list donors = _suspended(request);

	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct candidate *candidate = &request->candidates[i];

		if ((candidate->chosen || !only_chosen) &&
		    _is_donor(request, candidate))
			APPEND(donors.items, donors.count, candidate->holder);
	}
	return donors;
}

extern struct holder_list donors_list(const struct token_request *request)
{
	return _list(request, false);
}

extern int64_t donors_give(const struct ledger *ledger,
			   const struct holder *donor, int32_t node)
{
	const struct memory_alloc *alloc = memory_find(&donor->memory, node);
	struct node_memory memory;
	int64_t residue;

	if (!alloc || memory_has_failed(alloc) ||
	    donors_obstacle(ledger, donor))
		return 0;
	memory = ledger->site.memory_of(node);
	residue = memory_residue(alloc);
	/* What never leaves may stay in its part of MemSpecLimit. */
	residue -= min64(min64(residue, memory_usual_residue(alloc)),
			 memory.spare * alloc->mb / max64(memory.size, 1));
	return alloc->mb - residue;
}

extern int64_t donors_candidate_gives(const struct token_request *request,
				      const struct candidate *candidate,
				      int32_t node)
{
	int64_t mb = donors_give(request->ledger, candidate->holder, node);

	return (mb && _is_donor(request, candidate)) ? mb : 0;
}

static int64_t _left_to_find(const struct ledger *ledger,
			     struct holder_list donors,
			     const struct memory_alloc *lack)
{
	int64_t left = lack->mb;

	for (size_t i = 0; (left > 0) && (i < donors.count); i++)
		left -= donors_give(ledger, donors.items[i], lack->node);
	return left;
}

extern int64_t donors_shortfall(const struct token_request *request,
				const struct memory_alloc *lack)
{
	struct holder_list donors = _suspended(request);
	int64_t left = _left_to_find(request->ledger, donors, lack);

	free(donors.items);
	return left;
}

extern bool donors_suffice(const struct token_request *request)
{
	struct holder_list donors = donors_list(request);
	bool suffice = true;

	for (size_t i = 0; suffice && (i < request->memory.count); i++)
		suffice = _left_to_find(request->ledger, donors,
					&request->memory.items[i]) <= 0;
	free(donors.items);
	return suffice;
}

/* Takes what the donor gives off `left`, if any of it is wanted. */
static bool _take(const struct token_request *request,
		  const struct holder *donor, int64_t *left)
{
	const struct memory_list *lacks = &request->memory;
	bool helps = false;

	for (size_t i = 0; i < lacks->count; i++) {
		int64_t mb = donors_give(request->ledger, donor,
					 lacks->items[i].node);

		helps |= mb && (left[i] > 0);
		left[i] -= mb;
	}
	return helps;
}

extern struct holder_list donors_choose(const struct token_request *request)
{
	struct holder_list donors = { 0 }, chosen = { 0 };
	int64_t *left = mem_zeroed(request->memory.count, sizeof(*left));

	if (request->memory.count)
		donors = _list(request, true);
	for (size_t i = 0; i < request->memory.count; i++)
		left[i] = request->memory.items[i].mb;
	/* Memory that is in swap already costs nothing. */
	for (int round = 0; round < 2; round++)
		for (size_t i = 0; i < donors.count; i++)
			if (((donors.items[i]->saved.flags & FLAG_SWAP) ==
			     (round ? 0 : FLAG_SWAP)) &&
			    _take(request, donors.items[i], left))
				APPEND(chosen.items, chosen.count,
				       donors.items[i]);
	free(donors.items);
	free(left);
	return chosen;
}
