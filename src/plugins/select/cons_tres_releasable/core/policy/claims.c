/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/claims.h"

#include <stdlib.h>

#include "core/policy/precedence.h"

extern bool claims_is_borrowed(const struct ledger *ledger,
			       const struct holder *victim)
{
	const struct holder *preemptor;

	if (victim->saved.why != CAUSE_PREEMPTED)
		return false;
	preemptor = ledger_find(ledger, victim->saved.other);
	return preemptor && preemptor->charged &&
	       (preemptor->saved.phase != PHASE_ENDED);
}

extern bool claims_has_claim(const struct ledger *ledger,
			     const struct holder *victim)
{
	if (!holder_is_lent(victim) || holder_is_operator_held(victim))
		return false;
	/* A claim that can never be met would only block the others. */
	for (size_t i = 0; i < victim->alloc_count; i++)
		if (victim->allocs[i].count > victim->allocs[i].usage->total)
			return false;
	if (ledger->config.mode != MODE_ENFORCE)
		return true;
	return (victim->info.cores != CORES_TAKEN) &&
	       !claims_is_borrowed(ledger, victim);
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
	if (!_is_in_order(victims))
		qsort(victims->items, victims->count, sizeof(*victims->items),
		      _compare);
	for (size_t i = 0; i < ledger->pools.count; i++)
		ledger->pools.all[i]->claimed_ahead = 0;
}

extern void claims_add(const struct ledger *ledger, const struct holder *victim)
{
	/* What the server lacks may be the checkout of a job behind it. */
	if ((victim->saved.cause == CAUSE_SERVER) ||
	    (victim->saved.phase == PHASE_DRAINING) ||
	    (victim->info.cores == CORES_TAKEN) ||
	    !claims_has_claim(ledger, victim))
		return;
	for (size_t i = 0; i < victim->alloc_count; i++)
		if (!victim->allocs[i].kept)
			victim->allocs[i].usage->claimed_ahead +=
				victim->allocs[i].count;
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

static bool _fits(const struct holder *victim, bool nodes_answer)
{
	for (size_t i = 0; i < victim->alloc_count; i++) {
		const struct token_alloc *alloc = &victim->allocs[i];
		int64_t room = alloc->usage->free;
		int64_t in_transit =
			usage_of_others(alloc, USE_IN_TRANSIT) -
			(nodes_answer ? usage_of_others(alloc, USE_SILENT) : 0);

		/* A reservation that leaves it no room would strand it. */
		if (alloc->count <= alloc->usage->total - alloc->reserved)
			room -= alloc->reserved;
		room -= max64(0, in_transit - usage_of_others(alloc, USE_HELD));
		/* Nobody else can use tokens that it has never let go of. */
		if (victim->saved.phase != PHASE_DRAINING)
			room -= alloc->usage->claimed_ahead;
		if (!alloc->kept && (room < alloc->count))
			return false;
	}
	return true;
}

extern bool claims_can_return(const struct holder *victim)
{
	return _fits(victim, false);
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
	if (ledger->recovering)
		return CAUSE_TOKENS;
	if (_fits(victim, false))
		return CAUSE_NONE;
	return (ledger->silent_holders && _fits(victim, true)) ? CAUSE_NODE :
								 CAUSE_TOKENS;
}
