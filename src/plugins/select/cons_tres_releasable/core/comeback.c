/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RELEASED, WAITING and REACQUIRING: a victim's way back to running. */
#include "phases.h"

/* How long a victim stands back for a pending job that outranks it. */
#define YIELD_TIME 500

/* A count that takes longer than this shows as a wait for the server. */
#define SLOW_COUNT SECONDS(2)

static bool _cores_are_taken(const struct holder *holder)
{
	return holder->facts.cores >= CORES_CLEARING;
}

/* What keeps it from running, but for its tokens. */
static enum cause _obstacle_in_slurm(const struct holder *holder)
{
	if (holder_is_operator_held(holder))
		return CAUSE_OPERATOR;
	if (_cores_are_taken(holder))
		return CAUSE_CORES;
	return holder->facts.node_is_down ? CAUSE_NODE : CAUSE_NONE;
}

extern enum cause comeback_obstacle(struct ledger *ledger,
				    const struct holder *holder)
{
	enum cause obstacle = _obstacle_in_slurm(holder);

	if (!obstacle &&
	    (ledger->recovering || !supply_can_return(ledger, holder)))
		return CAUSE_TOKENS;
	return obstacle;
}

extern void comeback_begin(struct ledger *ledger, struct holder *holder)
{
	/* Keep the count of PreResume's refusals, which sets its back-off. */
	uint32_t refusals = holder->errand.failures;
	bool was_postponed = holder->errand.hook == HOOK_PRE_RESUME;

	errand_forget(holder);
	if (was_postponed) {
		holder->errand.hook = HOOK_PRE_RESUME;
		holder->errand.failures = refusals;
	}
	holder->deadline = 0;
	phase_set(ledger, holder, PHASE_REACQUIRING, holder->story.why);
	supply_charge(ledger, holder, true);
	phase_announce(ledger, holder, EVENT_REACQUIRE, 0);
}

static void _wait(struct ledger *ledger, struct holder *holder,
		  enum cause cause)
{
	if (holder->story.phase != PHASE_WAITING)
		phase_set(ledger, holder, PHASE_WAITING, cause);
	else if (holder->story.cause != cause)
		phase_set_cause(ledger, holder, cause);
	else
		return;
	phase_announce(ledger, holder, EVENT_WAIT, 0);
}

/* It has no claim for now, so others may use its tokens. */
static void _stay_released(struct ledger *ledger, struct holder *holder,
			   enum cause cause)
{
	if (holder->story.phase == PHASE_RELEASED) {
		phase_set_cause(ledger, holder, cause);
		return;
	}
	phase_set(ledger, holder, PHASE_RELEASED, cause);
	phase_announce(ledger, holder, EVENT_RELEASE, 0);
	phase_unblock_pending(ledger);
}

static void _stand_by(struct ledger *ledger, struct holder *holder,
		      enum cause obstacle)
{
	const struct holder *preemptor =
		ledger_find(ledger, holder->story.other);

	holder->yielded = false;
	holder->deadline = 0;
	if (obstacle == CAUSE_OPERATOR)
		_stay_released(ledger, holder, obstacle);
	else if (supply_is_borrowed(ledger, holder))
		_stay_released(ledger, holder, CAUSE_PREEMPTED);
	else if (holder->facts.cores == CORES_TAKEN)
		_stay_released(ledger, holder, CAUSE_CORES);
	else if (!preemptor || (preemptor->story.phase != PHASE_ENDED) ||
		 ledger_is_due(ledger, preemptor->story.since + SECONDS(1)))
		_wait(ledger, holder, obstacle); /* not over a brief epilog */
}

/* Resuming only to be suspended again a moment later helps nobody. */
static bool _yields(struct ledger *ledger, struct holder *holder)
{
	if (holder->contested && !holder->yielded) {
		holder->yielded = true;
		holder->act_at = most(holder->act_at, ledger->now + YIELD_TIME);
		ledger->schedule_at = ledger->now;
	}
	holder->contested = false;
	return !ledger_is_due(ledger, holder->act_at);
}

static bool _server_agrees(struct ledger *ledger, struct holder *holder)
{
	struct policy policy = holder_policy(holder);
	enum errand_status status;

	if (!(holder->story.flags & FLAG_LET_GO))
		return true;
	if (!holder->deadline)
		holder->deadline = ledger->now + policy.release_timeout;
	status = errand_ask_server(ledger, holder);
	if ((status == ERRAND_FAILED) ||
	    ((status == ERRAND_BUSY) &&
	     ledger_is_due(ledger, holder->errand.started_at + SLOW_COUNT)))
		_wait(ledger, holder, CAUSE_SERVER);
	return (status == ERRAND_PASSED) ||
	       (policy.proceed && ledger_is_due(ledger, holder->deadline));
}

extern void comeback_advance_lent(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle = comeback_obstacle(ledger, holder);

	if (obstacle) {
		_stand_by(ledger, holder, obstacle);
		if (watch_is_stopped(&holder->watch))
			errand_observe_server(ledger, holder);
	} else if (!_yields(ledger, holder) && _server_agrees(ledger, holder)) {
		comeback_begin(ledger, holder);
	}
}

extern void comeback_finish(struct ledger *ledger, struct holder *holder)
{
	holder->running_since = holder->resumed_at = ledger->now;
	holder->resuming = false;
	holder->story.flags &= ~(FLAG_LET_GO | FLAG_CORELESS | FLAG_HELD);
	errand_forget(holder);
	phase_set(ledger, holder, PHASE_RUNNING, holder->story.why);
	phase_announce(ledger, holder, EVENT_RESUME,
		       ledger->now - holder->suspended_at);
	for (size_t i = 0; i < holder->share_count; i++)
		holder->shares[i].kept = holder->shares[i].seen_free = false;
	phase_unblock_pending(ledger);
	if (holder_is_unlaunched(holder))
		preemptor_hold(ledger, holder);
}

static void _give_back(struct ledger *ledger, struct holder *holder,
		       enum cause obstacle)
{
	holder->resuming = false;
	holder->admitted_at = 0;
	if (obstacle == CAUSE_HOOK) {
		_wait(ledger, holder, obstacle);
		holder->act_at = holder->errand.retry_at;
	} else if (holder_is_unlaunched(holder) ||
		   (holder->errand.status == ERRAND_IDLE)) {
		_stay_released(ledger, holder, obstacle);
	} else {
		/* PreResume may have taken tokens at the license server. */
		victim_drain(ledger, holder, obstacle,
			     holder->facts.outranked_by);
	}
	supply_charge(ledger, holder, false);
}

static void _advance_suspended(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle = _obstacle_in_slurm(holder);
	enum errand_status hook = ERRAND_PASSED;

	if (obstacle && (obstacle != CAUSE_NODE)) {
		_give_back(ledger, holder, obstacle);
		return;
	}
	if (obstacle || ledger->recovering)
		return;
	if (!holder_is_unlaunched(holder))
		hook = errand_run(ledger, holder, HOOK_PRE_RESUME, NEVER);

	if (hook == ERRAND_FAILED) {
		_give_back(ledger, holder, CAUSE_HOOK);
	} else if (hook != ERRAND_PASSED) {
		return;
	} else if ((holder->facts.cores == CORES_SHARED) &&
		   !holder_is_unlaunched(holder)) {
		/* Gang scheduling will give it its next turn. */
		holder->rejoin_gang = true;
		holder->leave_gang = false;
		comeback_finish(ledger, holder);
	} else if (phase_request(ledger, holder, EFFECT_RESUME)) {
		holder->resuming = true;
	}
}

extern void comeback_advance_reacquiring(struct ledger *ledger,
					 struct holder *holder)
{
	const struct watch *watch = &holder->watch;

	if (holder->facts.status == STATUS_SUSPENDED) {
		_advance_suspended(ledger, holder);
	} else if (watch->confirmed || holder_is_unlaunched(holder)) {
		holder->leave_gang = false;
		comeback_finish(ledger, holder);
	} else if (watch->seen & SEEN_UNREACHABLE) {
		phase_set_cause(ledger, holder, CAUSE_NODE);
	}
}
