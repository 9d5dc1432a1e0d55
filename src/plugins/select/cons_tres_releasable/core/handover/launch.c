/* SPDX-License-Identifier: GPL-2.0-or-later */
/* HOLDING: from the allocation to the launch, or to the rollback. */
#include "core/handover/phase.h"

#define SHORTEST_BACKOFF SECONDS(30)
#define LONGEST_BACKOFF SECONDS(3600)
#define FIRST_LOOK SECONDS(2)

/* Whether it may be about to use tokens that a stopped solver still has. */
static bool _needs_server(struct ledger *ledger, const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		struct pool pool = holder->allocs[i].pool;

		if (pool.resource->hooks[HOOK_COUNT_PROGRAM] &&
		    usage_of(ledger, pool, holder).lent)
			return true;
	}
	return false;
}

extern bool launch_must_wait(struct ledger *ledger, struct holder *holder)
{
	if (ledger->recovering)
		return true;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_victim_of(ledger->moving[i], holder))
			return true;
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (usage_of(ledger, holder->allocs[i].pool, holder)
			    .in_transit &&
		    !usage_can_launch(ledger, holder))
			return true;
	return _needs_server(ledger, holder);
}

extern void launch_hold(struct ledger *ledger, struct holder *holder)
{
	struct saved_state *saved = &holder->saved;

	saved->victim_count = 0;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_victim_of(ledger->moving[i], holder) &&
		    (saved->victim_count < RECORD_MAX_VICTIMS))
			saved->victims[saved->victim_count++] =
				ledger->moving[i]->job_id;

	saved->flags |= FLAG_UNLAUNCHED;
	holder->deadline =
		ledger->now + holder_settings(holder).release_timeout;
	hook_run_forget(holder);
	phase_set(ledger, holder, PHASE_HOLDING, CAUSE_TOKENS);
	ledger_do(ledger, EFFECT_HOLD, holder);
	phase_announce(ledger, holder, EVENT_HOLD, 0);
}

extern void launch_verify(struct ledger *ledger, struct holder *holder)
{
	/* slurmd keeps a suspend for a job that it does not have yet. */
	if (holder->saved.suspends || holder->info.was_requeued) {
		process_doubt(&holder->process, false, ledger->now);
		ledger_wake(ledger, ledger->now);
	} else if (ledger->looks_at_starts) {
		process_look(&holder->process, ledger->now + FIRST_LOOK);
		ledger_wake(ledger, holder->process.ask_at);
	}
}

static void _end_hold(struct ledger *ledger, struct holder *holder)
{
	msec_t held = ledger->now - holder->saved.since;

	holder->saved.flags &= ~FLAG_UNLAUNCHED;
	holder->saved.rollbacks = 0;
	holder->saved.retry_at = 0;
	holder->running_since = holder->lap_at = ledger->now;
	holder->deadline = 0;
	hook_run_forget(holder);
	launch_verify(ledger, holder);
	phase_set(ledger, holder, PHASE_RUNNING, CAUSE_NONE);
	phase_announce(ledger, holder, EVENT_LAUNCH, held);
	phase_unblock_pending(ledger);
}

extern void launch_adopt(struct ledger *ledger, struct holder *holder)
{
	ledger_do(ledger, EFFECT_ADOPT, holder);
	if (holder->saved.phase == PHASE_HOLDING) {
		_end_hold(ledger, holder);
	} else {
		holder->saved.flags &= ~FLAG_UNLAUNCHED;
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
	process_doubt(&holder->process, holder->info.status == STATUS_SUSPENDED,
		      ledger->now);
}

static bool _shares_a_pool(const struct holder *a, const struct holder *b)
{
	for (size_t i = 0; i < a->alloc_count; i++)
		if (holder_count(b, a->allocs[i].pool))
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
				   (victim->saved.phase == PHASE_DRAINING));

		is_culprit |= (cause == CAUSE_SERVER) &&
			      holder_is_lent(victim) &&
			      !(victim->saved.flags & FLAG_LET_GO) &&
			      _shares_a_pool(victim, holder);
		if (is_culprit) {
			victim->saved.spared_until = until;
			ledger_do(ledger, EFFECT_SAVE, victim);
		}
	}
}

static void _roll_back(struct ledger *ledger, struct holder *holder,
		       enum cause cause)
{
	struct saved_state *saved = &holder->saved;
	msec_t first = max64(SHORTEST_BACKOFF,
			     holder_settings(holder).release_timeout);

	if (!phase_request(ledger, holder,
			   holder->info.requeueable ? EFFECT_REQUEUE :
						      EFFECT_CANCEL))
		return;
	saved->retry_at = ledger->now + backoff(first, saved->rollbacks++,
						max64(first, LONGEST_BACKOFF));
	saved->cause = cause;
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
		    (victim->saved.phase != PHASE_DRAINING))
			continue;
		*failed |= victim->release_failed;
		if (victim->process.seen & SEEN_UNREACHABLE)
			obstacle = CAUSE_NODE;
		else if (obstacle == CAUSE_NODE)
			continue;
		else if (!process_is_stopped(&victim->process) ||
			 victim->drained)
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
	if (ledger->recovering || !usage_can_launch(ledger, holder))
		return CAUSE_TOKENS;
	if (_needs_server(ledger, holder) &&
	    (license_server_admits(ledger, holder) != RUN_PASSED))
		return CAUSE_SERVER;
	return CAUSE_NONE;
}

extern void launch_advance(struct ledger *ledger, struct holder *holder)
{
	bool failed = false, proceed = holder_settings(holder).proceed;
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
