/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/borrowers.h"

#include <stdlib.h>

#include "core/policy/claims.h"
#include "core/policy/memory_room.h"
#include "core/policy/precedence.h"
#include "core/policy/select_victims.h"
#include "core/policy/turns.h"
#include "core/state/invariants.h"

/* One more suspended job costs more than any number of idle tokens. */
#define COST_OF_A_JOB (INT64_C(1) << 40)

/* What the newcomers have of one of a victim's pools or limits. */
struct debts {
	int64_t due;
	int64_t after_launch;
	int64_t if_need_be;
	int64_t waited_for;
	int64_t outranking; /* of those */
	int64_t draining; /* for this victim, and for long */
};

extern msec_t borrowers_earliest(struct ledger *ledger)
{
	msec_t earliest = NEVER;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_lent(ledger->moving[i]))
			earliest = min64(earliest,
					 ledger->moving[i]->saved.owed_since);
	return earliest;
}

static bool _is_being_reclaimed(const struct holder *holder)
{
	return (holder->saved.phase == PHASE_DRAINING) &&
	       (holder->saved.why == CAUSE_RECLAIMED);
}

static bool _is_newer(const struct holder *holder, msec_t moment)
{
	return (holder->running_since >= moment) ||
	       (holder->saved.phase == PHASE_REACQUIRING);
}

extern void borrowers_begin(struct ledger *ledger)
{
	struct holder_list *newcomers = &ledger->newcomers;
	msec_t earliest = borrowers_earliest(ledger);

	newcomers->count = 0;
	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];

		holder->is_counted_on = false;
		holder->slack_of_waiters = NEVER;
		if ((earliest != NEVER) &&
		    (_is_being_reclaimed(holder) ||
		     (holder->charged && (holder->saved.phase != PHASE_ENDED) &&
		      _is_newer(holder, earliest))))
			APPEND(newcomers->items, newcomers->count, holder);
	}
}

extern void borrowers_note_resume(struct ledger *ledger, struct holder *holder)
{
	APPEND(ledger->newcomers.items, ledger->newcomers.count, holder);
	ledger_count_shares(ledger);
	/*
	 * An equal that cannot suspend it takes over its claim on the jobs that
	 * it has left running. It would otherwise wait for both.
	 */
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		struct holder *victim = ledger->moving[i];

		if (!holder_is_lent(victim) || holder_is_unlaunched(holder) ||
		    (victim->saved.owed_since <= holder->saved.owed_since) ||
		    owners_compare(ledger, party_of(victim), holder)
			    .other_is_within ||
		    holder_is_reclaimed_by(victim, holder) ||
		    !holder_shares_a_pool(holder, victim) ||
		    precedence_outranks(ledger, holder->info.standing,
					victim->info.standing) ||
		    (precedence_may_reclaim(ledger, victim, holder) !=
		     DEBT_NONE))
			continue;
		victim->saved.owed_since = holder->saved.owed_since;
		ledger_do(ledger, EFFECT_SAVE, victim);
	}
}

static bool _is_newcomer_to(const struct holder *victim,
			    const struct holder *holder)
{
	return holder->charged && _is_newer(holder, victim->saved.owed_since);
}

/* An owner's borrower need not be a newcomer. */
static enum debt _debt(const struct ledger *ledger, const struct holder *victim,
		       const struct holder *holder)
{
	if (!_is_newcomer_to(victim, holder) &&
	    !(holder->charged &&
	      owners_compare(ledger, party_of(victim), holder).is_within))
		return DEBT_BAD;
	return holder->keeps_share ?
		       DEBT_NONE :
		       precedence_may_reclaim(ledger, victim, holder);
}

/* The most that the victim lacks of any pool of the resource. */
static int64_t _shortfall(const struct holder *victim,
			  const struct resource *resource)
{
	int64_t most = 0;

	for (size_t i = 0; i < victim->alloc_count; i++)
		if (victim->allocs[i].pool.resource == resource)
			most = max64(
				most,
				claims_shortfall(victim, &victim->allocs[i]) -
					usage_returning(
						victim->allocs[i].usage));
	return most;
}

static void _list_all_as_debtors(struct ledger *ledger)
{
	struct holder_list *debtors = &ledger->all_charged;

	debtors->count = 0;
	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];

		if (_is_being_reclaimed(holder) ||
		    (holder->charged && (holder->saved.phase != PHASE_ENDED)))
			APPEND(debtors->items, debtors->count, holder);
	}
	ledger->debtors = *debtors;
}

/* Marks the debtors that it could take only from an account within its share.
 */
static void _spare_shares(struct ledger *ledger, const struct holder *victim,
			  const struct resource *resource)
{
	const struct holder_list *debtors = &ledger->debtors;
	struct donor *donors = NULL;
	size_t count = 0;

	for (size_t i = 0; i < debtors->count; i++) {
		struct holder *holder = debtors->items[i];

		if (_debt(ledger, victim, holder) >= DEBT_AFTER_LAUNCH)
			APPEND(donors, count,
			       (struct donor){ holder,
					       !holder->info.is_suspendable,
					       true });
	}
	if (count)
		owners_admit(ledger, party_of(victim), resource,
			     _shortfall(victim, resource), donors, count);
	for (size_t i = 0; i < count; i++)
		donors[i].holder->keeps_share = !donors[i].is_admitted;
	free(donors);
}

/* Sets the ledger's `debtors` for this victim. */
static void _list_debtors(struct ledger *ledger, const struct holder *victim)
{
	const struct share_list *shares = &ledger->shares;
	struct holder_list *debtors = &ledger->debtors;

	ledger_count_shares(ledger);
	if (owners_is_within(ledger, party_of(victim)) &&
	    !claims_can_return(victim))
		_list_all_as_debtors(ledger);
	else
		*debtors = ledger->newcomers;

	for (size_t i = 0; shares->table_count && (i < debtors->count); i++)
		debtors->items[i]->keeps_share =
			turns_spare(ledger, victim, debtors->items[i]);
	for (size_t i = 0; i < shares->table_count; i++)
		if (_shortfall(victim, shares->tables[i].resource))
			_spare_shares(ledger, victim,
				      shares->tables[i].resource);
}

/* Suspending `holder` would keep the victim waiting that much longer. */
static void _pass_slack_on(const struct holder *victim, struct holder *holder)
{
	msec_t left = holder->info.time_left;

	if (victim->info.slack != NEVER)
		holder->slack_of_waiters = min64(
			holder->slack_of_waiters,
			(left == NEVER) ? 0 : (victim->info.slack - left));
}

static struct debts _add_up(const struct ledger *ledger,
			    const struct holder *victim, struct pool pool)
{
	struct debts debts = { 0 };

	for (size_t i = 0; i < ledger->debtors.count; i++) {
		struct holder *holder = ledger->debtors.items[i];
		const struct token_alloc *alloc = holder_find(holder, pool);
		enum debt debt;

		if (!alloc)
			continue;
		if (_is_being_reclaimed(holder) &&
		    (holder->saved.other == victim->job_id) &&
		    (alloc->uses & BIT(USE_OVERDUE)) &&
		    (holder->saved.spared_until <= ledger->now))
			debts.draining += alloc->count;
		if ((debt = _debt(ledger, victim, holder)) == DEBT_BAD)
			continue;
		if (holder->info.is_preempted) {
			debts.draining += alloc->count;
			continue;
		}
		holder->is_counted_on = true;
		if (debt == DEBT_DUE) {
			debts.due += alloc->count;
		} else if (debt == DEBT_IF_NEED_BE) {
			debts.if_need_be += alloc->count;
		} else if (debt == DEBT_AFTER_LAUNCH) {
			debts.after_launch += alloc->count;
		} else {
			debts.waited_for += alloc->count;
			if (precedence_outranks(ledger, holder->info.standing,
						victim->info.standing))
				debts.outranking += alloc->count;
			_pass_slack_on(victim, holder);
		}
	}
	return debts;
}

/* What the victim will still lack once the tokens on their way have come. */
static int64_t _lack(const struct holder *victim,
		     const struct token_alloc *need, struct debts debts)
{
	return claims_shortfall(victim, need) - usage_returning(need->usage) -
	       debts.draining;
}

/* Whether the end of the jobs that outrank it would still leave it short. */
static bool _is_short_without_equals(const struct holder *victim,
				     const struct token_alloc *need,
				     struct debts debts)
{
	return _lack(victim, need, debts) >
	       debts.due + debts.after_launch + debts.outranking;
}

/* For any of its needs but `except`. */
static bool _needs_equals(const struct ledger *ledger,
			  const struct holder *victim,
			  const struct token_alloc *except)
{
	for (size_t i = 0; i < holder_need_count(victim); i++) {
		const struct token_alloc *need = holder_need(victim, i);

		if ((need != except) &&
		    _is_short_without_equals(
			    victim, need, _add_up(ledger, victim, need->pool)))
			return true;
	}
	return false;
}

static enum prospect _prospect(struct ledger *ledger, struct holder *victim)
{
	bool may_suspend =
		(ledger->config.mode == MODE_ENFORCE) && !ledger->recovering;
	bool is_blocked = false, lacks = false, awaits_launch = false,
	     awaits_tokens = false;

	for (size_t i = 0; i < holder_need_count(victim); i++) {
		struct token_alloc *need = holder_need(victim, i);
		struct debts debts = _add_up(ledger, victim, need->pool);
		int64_t lack = _lack(victim, need, debts);

		need->recoverable = debts.due + debts.after_launch +
				    debts.if_need_be + debts.waited_for;
		if (debts.if_need_be &&
		    (_is_short_without_equals(victim, need, debts) ||
		     _needs_equals(ledger, victim, need)))
			debts.due += debts.if_need_be;
		is_blocked |= lack > debts.due + debts.after_launch;
		awaits_launch |= lack > debts.due;
		awaits_tokens |= lack < claims_shortfall(victim, need);
		lacks |= lack > 0;
		may_suspend &=
			invariants_hold_for(ledger, need->pool.resource) &&
			(!need->usage->view ||
			 server_answers(need->usage->view));
	}
	if (is_blocked || (victim->info.cores == CORES_TAKEN) ||
	    victim->info.node_is_down || holder_is_operator_held(victim) ||
	    claims_awaits_lender(ledger, victim) ||
	    memory_is_taken(ledger, victim))
		return PROSPECT_BLOCKED;
	if (!lacks || awaits_launch || !may_suspend ||
	    (victim->info.cores == CORES_CLEARING))
		return PROSPECT_SOON;
	return awaits_tokens ? PROSPECT_RECLAIM_LATER : PROSPECT_RECLAIM;
}

extern enum prospect borrowers_survey(struct ledger *ledger,
				      struct holder *victim)
{
	enum claim before = claims_of(ledger, victim);
	enum prospect prospect;

	_list_debtors(ledger, victim);
	prospect = _prospect(ledger, victim);

	victim->outlook = (struct outlook){ ledger->releases,
					    prospect == PROSPECT_BLOCKED };
	if ((before == CLAIM_NOW) &&
	    (claims_of(ledger, victim) == CLAIM_LATER)) {
		ledger_unblock_pending(ledger);
		ledger_wake(ledger, ledger->now);
	}
	return prospect;
}

extern struct holder_list borrowers_choose(const struct ledger *ledger,
					   const struct holder *victim)
{
	const struct holder_list *debtors = &ledger->debtors;
	size_t need_count = holder_need_count(victim), count = 0;
	int64_t *lack = mem_zeroed(need_count, sizeof(*lack));
	int64_t *gives =
		mem_zeroed(debtors->count * need_count, sizeof(*gives));
	struct option *options = mem_zeroed(debtors->count, sizeof(*options));
	enum debt least = _needs_equals(ledger, victim, NULL) ?
				  DEBT_IF_NEED_BE :
				  DEBT_DUE;
	struct holder_list chosen = { 0 };

	for (size_t n = 0; n < need_count; n++) {
		const struct token_alloc *need = holder_need(victim, n);

		lack[n] = _lack(victim, need,
				_add_up(ledger, victim, need->pool));
	}
	for (size_t i = 0; i < debtors->count; i++) {
		const struct holder *holder = debtors->items[i];
		int64_t *row = &gives[i * need_count];
		bool helps = false;

		for (size_t n = 0; n < need_count; n++)
			if (lack[n] > 0)
				helps |= (row[n] = holder_count(
						  holder, holder_need(victim, n)
								  ->pool)) > 0;
		if (!helps || holder->info.is_preempted ||
		    (_debt(ledger, victim, holder) < least))
			continue;
		options[count] = select_option(&ledger->site, holder, row);
		options[count].loses_work = !holder->info.is_suspendable;
		options[count++].idles += COST_OF_A_JOB;
	}
	select_victims(options, count, lack, need_count);
	for (size_t i = 0; i < count; i++)
		if (options[i].chosen)
			APPEND(chosen.items, chosen.count,
			       debtors->items[(options[i].gives - gives) /
					      need_count]);
	free(options);
	free(gives);
	free(lack);
	return chosen;
}
