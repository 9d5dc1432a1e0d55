/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/claims.h"

#include <stdlib.h>

#include "core/policy/memory_room.h"
#include "core/policy/precedence.h"

/* A count can be short for a few seconds, while other jobs check out. */
#define SERVER_PATIENCE SECONDS(5)

extern enum claim claims_of(const struct ledger *ledger,
			    const struct holder *victim)
{
	/* A job that has never run waits as a pending one does. */
	if (!holder_is_lent(victim) || holder_is_operator_held(victim) ||
	    holder_is_unlaunched(victim))
		return CLAIM_NONE;
	/* A claim that can never be met would only block the others. */
	for (size_t i = 0; i < holder_need_count(victim); i++)
		if (holder_need(victim, i)->count >
		    holder_need(victim, i)->usage->total)
			return CLAIM_NONE;
	return ((ledger->config.mode == MODE_ENFORCE) &&
		victim->outlook.is_blocked &&
		(victim->outlook.as_of == ledger->releases)) ?
		       CLAIM_LATER :
		       CLAIM_NOW;
}

static const struct holder *_lender(const struct ledger *ledger,
				    const struct holder *victim)
{
	const struct holder *lender =
		(victim->saved.why == CAUSE_RECLAIMED) ?
			ledger_find_other(ledger, victim) :
			NULL;

	return (lender && holder_is_lent(lender)) ? lender : NULL;
}

/* With owners, lenders can form a circle, in which nobody waits for another. */
static const struct holder *_suspended_lender(const struct ledger *ledger,
					      const struct holder *victim)
{
	const struct holder *lender = _lender(ledger, victim), *next = lender;

	for (size_t i = 0;
	     next && ledger->shares.table_count && (i < ledger->holder_count);
	     i++)
		if ((next = _lender(ledger, next)) == victim)
			return NULL;
	return lender;
}

extern bool claims_awaits_lender(const struct ledger *ledger,
				 const struct holder *victim)
{
	/* Once it has begun to stop, other victims count on its tokens too. */
	enum claim least = (victim->saved.phase == PHASE_DRAINING) ?
				   CLAIM_LATER :
				   CLAIM_NOW;
	const struct holder *lender;

	if (victim->saved.spared_until > ledger->now)
		return false;
	lender = _suspended_lender(ledger, victim);
	/*
	 * A share can put it ahead of its lender. Each one's claim would then
	 * turn on the other's, and flip in every pass.
	 */
	if (lender && ledger->shares.table_count &&
	    (victim->saved.phase != PHASE_DRAINING) &&
	    (precedence_resume_order(victim, lender) < 0))
		return false;
	return lender && (claims_of(ledger, lender) >= least) &&
	       (lender->has_reclaimed ||
		(precedence_may_reclaim(ledger, lender, victim) != DEBT_NONE));
}

extern bool claims_is_lent_out(const struct ledger *ledger,
			       const struct holder *victim)
{
	const struct holder *other;

	if (victim->saved.why == CAUSE_HEADROOM)
		return victim->saved.phase == PHASE_DRAINING;
	if ((victim->saved.why != CAUSE_PREEMPTED) &&
	    (victim->saved.why != CAUSE_OWNER) &&
	    (victim->saved.why != CAUSE_RECLAIMED))
		return false;
	other = ledger_find_other(ledger, victim);
	return (other && other->charged &&
		(other->saved.phase != PHASE_ENDED)) ||
	       claims_awaits_lender(ledger, victim);
}

static int _compare(const void *a, const void *b)
{
	return precedence_resume_order(*(struct holder *const *) a,
				       *(struct holder *const *) b);
}

static bool _is_in_order(const struct holder_list *victims)
{
	for (size_t i = 1; i < victims->count; i++)
		if (precedence_resume_order(victims->items[i - 1],
					    victims->items[i]) > 0)
			return false;
	return true;
}

/* Its claim depends on its lender's, so that must be counted first. */
static void _stay_behind_lender(const struct ledger *ledger,
				struct holder *victim)
{
	const struct holder *lender = _suspended_lender(ledger, victim);

	if (lender)
		victim->in_line_since =
			max64(victim->in_line_since, lender->in_line_since + 1);
}

extern void claims_begin(struct ledger *ledger)
{
	struct holder_list *victims = &ledger->victims;

	if (ledger->victims_are_stale) {
		victims->count = 0;
		for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
			if ((ledger->moving[i]->saved.phase ==
			     PHASE_RELEASED) ||
			    (ledger->moving[i]->saved.phase == PHASE_WAITING))
				APPEND(victims->items, victims->count,
				       ledger->moving[i]);
		ledger->victims_are_stale = false;
	}
	ledger_count_shares(ledger);
	for (size_t i = 0; i < victims->count; i++) {
		struct holder *victim = victims->items[i];

		victim->is_within_share =
			owners_is_within(ledger, party_of(victim));
		_stay_behind_lender(ledger, victim);
	}
	if (!_is_in_order(victims))
		qsort(victims->items, victims->count, sizeof(*victims->items),
		      _compare);
	for (size_t i = 0; i < ledger->pools.count; i++)
		ledger->pools.all[i]->claimed_ahead =
			ledger->pools.all[i]->owed_ahead = 0;
}

/* What the server lacks for long may be the checkout of a job behind it. */
static bool _lets_others_by(const struct ledger *ledger,
			    const struct holder *victim)
{
	msec_t first_asked_at =
		victim->deadline - victim->settings.release_timeout;

	return (victim->saved.cause == CAUSE_SERVER) && victim->deadline &&
	       (ledger->now >= first_asked_at + SERVER_PATIENCE);
}

extern void claims_add(const struct ledger *ledger, const struct holder *victim)
{
	enum claim claim = claims_of(ledger, victim);

	if (!claim || (victim->saved.phase == PHASE_DRAINING) ||
	    claims_awaits_lender(ledger, victim) ||
	    _lets_others_by(ledger, victim))
		return;
	for (size_t i = 0; i < holder_need_count(victim); i++) {
		const struct token_alloc *need = holder_need(victim, i);

		if (need->kept)
			continue;
		if ((claim == CLAIM_NOW) && (victim->info.cores != CORES_TAKEN))
			need->usage->claimed_ahead += need->count;
		else
			need->usage->owed_ahead += need->count;
	}
}

extern void claims_count_ahead_of(struct ledger *ledger,
				  const struct holder *victim)
{
	claims_begin(ledger);
	for (size_t i = 0; i < ledger->victims.count; i++)
		if (precedence_resume_order(ledger->victims.items[i], victim) <
		    0)
			claims_add(ledger, ledger->victims.items[i]);
}

/*
 * A checkout that is likelier another job's is not its own to run on. But until
 * its hooks have passed, a resume is its only way out.
 */
static bool _has_not_let_go(const struct holder *victim,
			    const struct token_alloc *need)
{
	const struct at_server *at_server = &need->at_server;

	return (victim->saved.phase == PHASE_DRAINING) &&
	       at_server->awaits_answer &&
	       (at_server->checked_out || !at_server->is_in_doubt ||
		!victim->drained);
}

extern int64_t claims_shortfall(const struct holder *victim,
				const struct token_alloc *need)
{
	const struct pool_usage *usage = need->usage;
	/* It never waits for its own checkouts. */
	int64_t room = usage->free + need->own_outside;
	int64_t reserved = need->reserved;

	if (need->kept || _has_not_let_go(victim, need))
		return 0;
	if (usage->view && (victim->saved.why == CAUSE_HEADROOM))
		reserved = usage->view->reserve;

	/* A reservation that leaves it no room would strand it. */
	if (need->count <= usage->total - reserved)
		room -= reserved;
	room -= max64(0, usage_of_others(need, USE_IN_TRANSIT) -
				 usage_of_others(need, USE_HELD));
	/*
	 * Nobody else can use tokens that it has never let go of. It may borrow
	 * from those ahead that cannot resume yet, if they can suspend it, or
	 * may be waiting for the checkouts that it keeps until it ends.
	 */
	if (victim->saved.phase != PHASE_DRAINING)
		room -= usage->claimed_ahead +
			((victim->info.is_suspendable ||
			  holder_keeps_checkouts(victim)) ?
				 0 :
				 usage->owed_ahead);
	return need->count - room;
}

static bool _fits(const struct holder *victim, size_t end, bool nodes_answer)
{
	for (size_t i = 0; i < end; i++) {
		const struct token_alloc *alloc = &victim->allocs[i];

		if (claims_shortfall(victim, alloc) >
		    (nodes_answer ? usage_of_others(alloc, USE_SILENT) : 0))
			return false;
	}
	return true;
}

static bool _is_within_limits(const struct holder *victim)
{
	for (size_t i = 0; i < victim->limit_count; i++)
		if (claims_shortfall(victim, &victim->limits[i]) > 0)
			return false;
	return true;
}

extern bool claims_can_return(const struct holder *victim)
{
	return _fits(victim, victim->alloc_count, false);
}

/* Why it does not fit at a server, though it does in Slurm. */
static enum cause _cause_at_server(const struct holder *victim)
{
	for (size_t i = victim->slurm_count; i < victim->alloc_count; i++) {
		const struct token_alloc *need = &victim->allocs[i];

		if (claims_shortfall(victim, need) <=
		    usage_returning(need->usage))
			continue;
		if (victim->saved.why == CAUSE_HEADROOM)
			return CAUSE_HEADROOM;
		if (need->usage->outside)
			return CAUSE_SERVER;
	}
	return CAUSE_TOKENS;
}

extern enum cause claims_obstacle_in_slurm(const struct holder *victim)
{
	if (holder_is_operator_held(victim))
		return CAUSE_OPERATOR;
	if (victim->info.cores >= CORES_CLEARING)
		return CAUSE_CORES;
	return victim->info.node_is_down ? CAUSE_NODE : CAUSE_NONE;
}

extern enum cause claims_obstacle(const struct ledger *ledger,
				  const struct holder *victim)
{
	enum cause obstacle = claims_obstacle_in_slurm(victim);

	ASSERT(holder_is_lent(victim));
	if (obstacle)
		return obstacle;
	if (ledger->recovering || claims_awaits_lender(ledger, victim))
		return CAUSE_TOKENS;
	if (memory_is_taken(ledger, victim))
		return CAUSE_MEMORY;
	if (claims_can_return(victim))
		return _is_within_limits(victim) ? CAUSE_NONE : CAUSE_LIMIT;
	if (ledger->silent_holders && _fits(victim, victim->alloc_count, true))
		return CAUSE_NODE;
	return _fits(victim, victim->slurm_count, false) ?
		       _cause_at_server(victim) :
		       CAUSE_TOKENS;
}
