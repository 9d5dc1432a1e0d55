/* SPDX-License-Identifier: GPL-2.0-or-later */
/* HOLDING: from the allocation to the launch, or to the rollback. */
#include "phases.h"

#define SHORTEST_BACKOFF SECONDS(30)
#define LONGEST_BACKOFF SECONDS(3600)
#define FIRST_LOOK SECONDS(2)

/* Whether it may be about to use tokens that a stopped solver still has. */
static bool _needs_server(struct ledger *ledger, const struct holder *holder)
{
	for (size_t i = 0; i < holder->share_count; i++) {
		struct pool pool = holder->shares[i].pool;

		if (pool.resource->hooks[HOOK_COUNT_PROGRAM] &&
		    supply_of(ledger, pool, holder).lent)
			return true;
	}
	return false;
}

extern bool preemptor_must_wait(struct ledger *ledger, struct holder *holder)
{
	if (ledger->recovering)
		return true;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_victim_of(ledger->moving[i], holder))
			return true;
	for (size_t i = 0; i < holder->share_count; i++)
		if (supply_of(ledger, holder->shares[i].pool, holder)
			    .in_transit &&
		    !supply_can_launch(ledger, holder))
			return true;
	return _needs_server(ledger, holder);
}

extern void preemptor_hold(struct ledger *ledger, struct holder *holder)
{
	struct story *story = &holder->story;

	story->victim_count = 0;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_victim_of(ledger->moving[i], holder) &&
		    (story->victim_count < RECORD_MAX_VICTIMS))
			story->victims[story->victim_count++] =
				ledger->moving[i]->job_id;

	story->flags |= FLAG_UNLAUNCHED;
	holder->deadline = ledger->now + holder_policy(holder).release_timeout;
	errand_forget(holder);
	phase_set(ledger, holder, PHASE_HOLDING, CAUSE_TOKENS);
	ledger_do(ledger, EFFECT_HOLD, holder);
	phase_announce(ledger, holder, EVENT_HOLD, 0);
}

extern void preemptor_watch_launch(struct ledger *ledger, struct holder *holder)
{
	/* slurmd keeps a suspend for a job that it does not have yet. */
	if (holder->story.suspends || holder->facts.was_requeued) {
		watch_doubt(&holder->watch, false, ledger->now);
		ledger_wake(ledger, ledger->now);
	} else if (ledger->looks_at_starts) {
		watch_look(&holder->watch, ledger->now + FIRST_LOOK);
		ledger_wake(ledger, holder->watch.ask_at);
	}
}

static void _end_hold(struct ledger *ledger, struct holder *holder)
{
	msec_t held = ledger->now - holder->story.since;

	holder->story.flags &= ~FLAG_UNLAUNCHED;
	holder->story.rollbacks = 0;
	holder->story.retry_at = 0;
	holder->running_since = holder->lap_at = ledger->now;
	holder->deadline = 0;
	errand_forget(holder);
	preemptor_watch_launch(ledger, holder);
	phase_set(ledger, holder, PHASE_RUNNING, CAUSE_NONE);
	phase_announce(ledger, holder, EVENT_LAUNCH, held);
	phase_unblock_pending(ledger);
}

extern void preemptor_adopt(struct ledger *ledger, struct holder *holder)
{
	ledger_do(ledger, EFFECT_ADOPT, holder);
	if (holder->story.phase == PHASE_HOLDING) {
		_end_hold(ledger, holder);
	} else {
		holder->story.flags &= ~FLAG_UNLAUNCHED;
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
	watch_doubt(&holder->watch, holder->facts.status == STATUS_SUSPENDED,
		    ledger->now);
}

static bool _shares_a_pool(const struct holder *a, const struct holder *b)
{
	for (size_t i = 0; i < a->share_count; i++)
		if (holder_count(b, a->shares[i].pool))
			return true;
	return false;
}

/* Or one urgent job after another would keep them suspended, all in vain. */
static void _spare_culprits(struct ledger *ledger, const struct holder *holder,
			    enum cause cause, msec_t until)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		struct holder *victim = ledger->moving[i];
		bool is_culprit = holder_is_victim_of(victim, holder) &&
				  ((cause == CAUSE_SERVER) ||
				   (victim->story.phase == PHASE_DRAINING));

		is_culprit |= (cause == CAUSE_SERVER) &&
			      holder_is_lent(victim) &&
			      !(victim->story.flags & FLAG_LET_GO) &&
			      _shares_a_pool(victim, holder);
		if (is_culprit) {
			victim->story.spared_until = until;
			ledger_do(ledger, EFFECT_SAVE, victim);
		}
	}
}

static void _roll_back(struct ledger *ledger, struct holder *holder,
		       enum cause cause)
{
	struct story *story = &holder->story;
	msec_t first =
		most(SHORTEST_BACKOFF, holder_policy(holder).release_timeout);

	if (!phase_request(ledger, holder,
			   holder->facts.requeueable ? EFFECT_REQUEUE :
						       EFFECT_CANCEL))
		return;
	story->retry_at = ledger->now + backoff(first, story->rollbacks++,
						most(first, LONGEST_BACKOFF));
	story->cause = cause;
	_spare_culprits(ledger, holder, cause, ledger->now + first);
	ledger_do(ledger, EFFECT_SAVE, holder);
	phase_announce(ledger, holder, EVENT_ROLLBACK, 0);
}

/* What its victims still owe it: a stop outweighs a hook, and that a delay. */
static enum cause _victims_obstacle(struct ledger *ledger,
				    const struct holder *holder, bool *failed)
{
	enum cause obstacle = CAUSE_NONE;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *victim = ledger->moving[i];

		if (!holder_is_victim_of(victim, holder) ||
		    (victim->story.phase != PHASE_DRAINING))
			continue;
		*failed |= victim->release_failed;
		if (victim->watch.seen & SEEN_UNREACHABLE)
			obstacle = CAUSE_NODE;
		else if (obstacle == CAUSE_NODE)
			continue;
		else if (!watch_is_stopped(&victim->watch) || victim->drained)
			obstacle = CAUSE_TOKENS;
		else if (!obstacle)
			obstacle = CAUSE_HOOK;
	}
	return obstacle;
}

static enum cause _obstacle(struct ledger *ledger, struct holder *holder,
			    bool *failed)
{
	enum cause obstacle = _victims_obstacle(ledger, holder, failed);

	if (obstacle)
		return obstacle;
	if (holder->in_doubt)
		return CAUSE_NODE;
	if (ledger->recovering || !supply_can_launch(ledger, holder))
		return CAUSE_TOKENS;
	if (_needs_server(ledger, holder) &&
	    (errand_ask_server(ledger, holder) != ERRAND_PASSED))
		return CAUSE_SERVER;
	return CAUSE_NONE;
}

extern void preemptor_advance(struct ledger *ledger, struct holder *holder)
{
	bool failed = false, proceed = holder_policy(holder).proceed;
	enum cause obstacle = _obstacle(ledger, holder, &failed);
	bool overdue = ledger_is_due(ledger, holder->deadline);

	if (!obstacle || (overdue && proceed && (obstacle == CAUSE_SERVER))) {
		if (phase_request(ledger, holder, EFFECT_LAUNCH))
			_end_hold(ledger, holder);
	} else if (failed) {
		_roll_back(ledger, holder, CAUSE_HOOK);
	} else if (!overdue) {
		phase_set_cause(ledger, holder, obstacle);
	} else if (proceed && (obstacle == CAUSE_HOOK) &&
		   !ledger_is_due(ledger, holder->deadline + SECONDS(2))) {
		/* The hook is being killed, and will then be forgiven. */
	} else {
		_roll_back(ledger, holder,
			   ((obstacle == CAUSE_SERVER) ||
			    (obstacle == CAUSE_NODE)) ?
				   obstacle :
				   CAUSE_TIMEOUT);
	}
}
