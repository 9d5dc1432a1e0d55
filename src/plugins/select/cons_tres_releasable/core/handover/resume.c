/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RELEASED, WAITING and REACQUIRING: a victim's way back to running. */
#include "core/handover/phase.h"

/* How long a victim stands back for a pending job that outranks it. */
#define YIELD_TIME 500

/* A count that takes longer than this shows as a wait for the server. */
#define SLOW_COUNT SECONDS(2)

static bool _cores_are_taken(const struct holder *holder)
{
	return holder->info.cores >= CORES_CLEARING;
}

/* What keeps it from running, but for its tokens. */
static enum cause _obstacle_in_slurm(const struct holder *holder)
{
	if (holder_is_operator_held(holder))
		return CAUSE_OPERATOR;
	if (_cores_are_taken(holder))
		return CAUSE_CORES;
	return holder->info.node_is_down ? CAUSE_NODE : CAUSE_NONE;
}

extern enum cause resume_obstacle(struct ledger *ledger,
				  const struct holder *holder)
{
	enum cause obstacle = _obstacle_in_slurm(holder);

	if (!obstacle &&
	    (ledger->recovering || !usage_can_return(ledger, holder)))
		return CAUSE_TOKENS;
	return obstacle;
}

extern void resume_begin(struct ledger *ledger, struct holder *holder)
{
	/* Keep the count of PreResume's refusals, which sets its back-off. */
	uint32_t refusals = holder->hook_run.failures;
	bool was_postponed = holder->hook_run.hook == HOOK_PRE_RESUME;

	hook_run_forget(holder);
	if (was_postponed) {
		holder->hook_run.hook = HOOK_PRE_RESUME;
		holder->hook_run.failures = refusals;
	}
	holder->deadline = 0;
	phase_set(ledger, holder, PHASE_REACQUIRING, holder->saved.why);
	usage_charge(ledger, holder, true);
	phase_announce(ledger, holder, EVENT_REACQUIRE, 0);
}

static void _wait(struct ledger *ledger, struct holder *holder,
		  enum cause cause)
{
	if (holder->saved.phase != PHASE_WAITING)
		phase_set(ledger, holder, PHASE_WAITING, cause);
	else if (holder->saved.cause != cause)
		phase_set_cause(ledger, holder, cause);
	else
		return;
	phase_announce(ledger, holder, EVENT_WAIT, 0);
}

/* It has no claim for now, so others may use its tokens. */
static void _stay_released(struct ledger *ledger, struct holder *holder,
			   enum cause cause)
{
	if (holder->saved.phase == PHASE_RELEASED) {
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
		ledger_find(ledger, holder->saved.other);

	holder->yielded = false;
	holder->deadline = 0;
	if (obstacle == CAUSE_OPERATOR)
		_stay_released(ledger, holder, obstacle);
	else if (usage_is_borrowed(ledger, holder))
		_stay_released(ledger, holder, CAUSE_PREEMPTED);
	else if (holder->info.cores == CORES_TAKEN)
		_stay_released(ledger, holder, CAUSE_CORES);
	else if (!preemptor || (preemptor->saved.phase != PHASE_ENDED) ||
		 ledger_is_due(ledger, preemptor->saved.since + SECONDS(1)))
		_wait(ledger, holder, obstacle); /* not over a brief epilog */
}

/* Resuming only to be suspended again a moment later helps nobody. */
static bool _yields(struct ledger *ledger, struct holder *holder)
{
	if (holder->contested && !holder->yielded) {
		holder->yielded = true;
		holder->act_at =
			max64(holder->act_at, ledger->now + YIELD_TIME);
		ledger->schedule_at = ledger->now;
	}
	holder->contested = false;
	return !ledger_is_due(ledger, holder->act_at);
}

static bool _server_agrees(struct ledger *ledger, struct holder *holder)
{
	struct job_settings settings = holder_settings(holder);
	enum run_status status;

	if (!(holder->saved.flags & FLAG_LET_GO))
		return true;
	if (!holder->deadline)
		holder->deadline = ledger->now + settings.release_timeout;
	status = license_server_admits(ledger, holder);
	if ((status == RUN_FAILED) ||
	    ((status == RUN_BUSY) &&
	     ledger_is_due(ledger, holder->hook_run.started_at + SLOW_COUNT)))
		_wait(ledger, holder, CAUSE_SERVER);
	return (status == RUN_PASSED) ||
	       (settings.proceed && ledger_is_due(ledger, holder->deadline));
}

extern void resume_advance_lent(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle = resume_obstacle(ledger, holder);

	if (obstacle) {
		_stand_by(ledger, holder, obstacle);
		if (process_is_stopped(&holder->process))
			license_server_observe(ledger, holder);
	} else if (!_yields(ledger, holder) && _server_agrees(ledger, holder)) {
		resume_begin(ledger, holder);
	}
}

extern void resume_finish(struct ledger *ledger, struct holder *holder)
{
	holder->running_since = holder->resumed_at = ledger->now;
	holder->resuming = false;
	holder->saved.flags &= ~(FLAG_LET_GO | FLAG_CORELESS | FLAG_HELD);
	hook_run_forget(holder);
	phase_set(ledger, holder, PHASE_RUNNING, holder->saved.why);
	phase_announce(ledger, holder, EVENT_RESUME,
		       ledger->now - holder->suspended_at);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].kept = holder->allocs[i].seen_free = false;
	phase_unblock_pending(ledger);
	if (holder_is_unlaunched(holder))
		launch_hold(ledger, holder);
}

static void _give_back(struct ledger *ledger, struct holder *holder,
		       enum cause obstacle)
{
	holder->resuming = false;
	holder->admitted_at = 0;
	if (obstacle == CAUSE_HOOK) {
		_wait(ledger, holder, obstacle);
		holder->act_at = holder->hook_run.retry_at;
	} else if (holder_is_unlaunched(holder) ||
		   (holder->hook_run.status == RUN_IDLE)) {
		_stay_released(ledger, holder, obstacle);
	} else {
		/* PreResume may have taken tokens at the license server. */
		suspend_drain(ledger, holder, obstacle,
			      holder->info.outranked_by);
	}
	usage_charge(ledger, holder, false);
}

static void _advance_suspended(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle = _obstacle_in_slurm(holder);
	enum run_status hook = RUN_PASSED;

	if (obstacle && (obstacle != CAUSE_NODE)) {
		_give_back(ledger, holder, obstacle);
		return;
	}
	if (obstacle || ledger->recovering)
		return;
	if (!holder_is_unlaunched(holder))
		hook = hook_run_advance(ledger, holder, HOOK_PRE_RESUME, NEVER);

	if (hook == RUN_FAILED) {
		_give_back(ledger, holder, CAUSE_HOOK);
	} else if (hook != RUN_PASSED) {
		return;
	} else if ((holder->info.cores == CORES_SHARED) &&
		   !holder_is_unlaunched(holder)) {
		/* Gang scheduling will give it its next turn. */
		holder->rejoin_gang = true;
		holder->leave_gang = false;
		resume_finish(ledger, holder);
	} else if (phase_request(ledger, holder, EFFECT_RESUME)) {
		holder->resuming = true;
	}
}

extern void resume_advance_reacquiring(struct ledger *ledger,
				       struct holder *holder)
{
	const struct process *process = &holder->process;

	if (holder->info.status == STATUS_SUSPENDED) {
		_advance_suspended(ledger, holder);
	} else if (process->confirmed || holder_is_unlaunched(holder)) {
		holder->leave_gang = false;
		resume_finish(ledger, holder);
	} else if (process->seen & SEEN_UNREACHABLE) {
		phase_set_cause(ledger, holder, CAUSE_NODE);
	}
}
