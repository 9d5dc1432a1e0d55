/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/suspend.h"

#include "core/handover/enter.h"
#include "core/policy/claims.h"
#include "core/state/invariants.h"
#include "core/state/job_record.h"
#include "core/verify/hook_run.h"
#include "core/verify/license_server.h"
#include "core/verify/stop_and_resume.h"
#include "core/handover/reclaim.h"

static bool _may_release(const struct ledger *ledger,
			 const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (!invariants_hold_for(ledger,
					 holder->allocs[i].pool.resource))
			return false;
	return (ledger->config.mode == MODE_ENFORCE) &&
	       holder_can_release(holder);
}

extern bool suspend_drain_if_displaced(struct ledger *ledger,
				       struct holder *holder)
{
	bool by_operator = holder_is_operator_held(holder);

	ASSERT(holder->info.status == STATUS_SUSPENDED);
	/* A job that has not launched has no other way out of a suspension. */
	if (!holder_is_unlaunched(holder) &&
	    (!(by_operator || holder->info.outranked_by) ||
	     !_may_release(ledger, holder)))
		return false;

	if (by_operator)
		enter_draining(ledger, holder, CAUSE_OPERATOR, 0);
	else if (holder->is_rolled_back && holder_is_unlaunched(holder))
		enter_draining(ledger, holder, CAUSE_BACKOFF, 0);
	else
		enter_draining(ledger, holder, CAUSE_CORES,
			       holder->info.outranked_by);
	return true;
}

extern void suspend_recover(struct ledger *ledger, struct holder *holder)
{
	enter_draining(ledger, holder,
		       holder_is_operator_held(holder) ? CAUSE_OPERATOR :
							 CAUSE_RECOVERED,
		       0);
}

extern bool suspend_must_wait(const struct ledger *ledger,
			      const struct holder *holder)
{
	return verify_awaits_resume(&holder->process, ledger->now) ||
	       verify_awaits_step(holder, ledger->now);
}

/* The hooks on the nodes read a job's tokens from its record. */
static void _record_suspension(struct ledger *ledger, struct holder *holder,
			       bool by_operator)
{
	struct saved_state *saved = &holder->saved;

	if (by_operator)
		saved->cause = CAUSE_OPERATOR;
	else
		saved->cause =
			holder->info.outranked_by ? CAUSE_CORES : CAUSE_SLICE;
	saved->why = saved->cause;
	saved->other = holder->info.outranked_by;
	holder->has_record = true;
	ledger_do(ledger, EFFECT_SAVE, holder);
}

static bool _refuses_gang(struct ledger *ledger, struct holder *holder)
{
	if (holder_is_lent(holder) ||
	    (holder->info.outranked_by && _may_release(ledger, holder)))
		verify_want_stop(&holder->process, ledger->now);
	return suspend_must_wait(ledger, holder) ||
	       ((holder->saved.phase == PHASE_HOLDING) &&
		!holder->info.outranked_by && !holder->is_rolled_back);
}

extern bool suspend_requested(struct ledger *ledger, struct holder *holder,
			      bool by_operator)
{
	ASSERT(holder->saved.phase != PHASE_ENDED);
	ledger_wake(ledger, ledger->now);
	if (!by_operator && _refuses_gang(ledger, holder)) {
		/* Gang believes that it is done, so have it decide again. */
		holder->rejoin_gang = true;
		return false;
	}

	holder_lap(holder, ledger->now);
	if (by_operator) {
		holder->saved.flags &= ~FLAG_HELD;
		holder->info.priority_is_zero = true;
	} else if (holder->info.priority_is_zero) {
		holder->saved.flags |= FLAG_HELD;
	}
	holder->process.hook_failed = false;
	if (!holder_is_unlaunched(holder))
		verify_stop(&holder->process, ledger->now);
	holder->act_at = 0;

	if (holder->saved.phase == PHASE_REACQUIRING)
		enter_running(ledger, holder);
	holder->info.status = STATUS_SUSPENDED;
	if (!holder_is_lent(holder) &&
	    !suspend_drain_if_displaced(ledger, holder) &&
	    (ledger->config.mode != MODE_OBSERVE))
		_record_suspension(ledger, holder, by_operator);
	job_record_update(ledger, holder);
	return true;
}

/* Whether nobody wants it suspended any more, and it could run again. */
static bool _is_abandoned(struct ledger *ledger, const struct holder *holder)
{
	return !claims_is_lent_out(ledger, holder) &&
	       !claims_obstacle(ledger, holder);
}

static const struct holder *_held_preemptor(const struct ledger *ledger,
					    const struct holder *holder)
{
	const struct holder *preemptor = ledger_find_other(ledger, holder);

	return (preemptor && (preemptor->saved.phase == PHASE_HOLDING)) ?
		       preemptor :
		       NULL;
}

static msec_t _hook_deadline(const struct ledger *ledger,
			     const struct holder *holder)
{
	const struct holder *preemptor = _held_preemptor(ledger, holder);

	if (preemptor)
		return preemptor->deadline;
	return holder->defers_until ? holder->defers_until : NEVER;
}

static bool _awaits_boot(const struct ledger *ledger,
			 const struct holder *holder)
{
	const struct holder *preemptor = _held_preemptor(ledger, holder);

	return preemptor && preemptor->info.is_booting &&
	       holder_is_victim_of(holder, preemptor);
}

/* The solver may still have its checkout, whatever PostSuspend would say. */
static bool _node_hook_failed(const struct holder *holder)
{
	return holder->process.hook_failed && !holder->settings.proceed;
}

/* Whether the server has shown its checkouts gone, or need not be waited for.
 */
static bool _has_let_go(struct ledger *ledger, struct holder *holder)
{
	msec_t deadline = holder->stopped_at + holder->settings.release_timeout;

	if (!holder_awaits_answer(holder))
		return true;
	if (license_server_saw_stop(holder))
		phase_set_cause(ledger, holder, CAUSE_SERVER);
	if (holder->settings.proceed)
		deadline = min64(deadline, _hook_deadline(ledger, holder));
	else if (_held_preemptor(ledger, holder))
		return false; /* that job has a deadline of its own */
	if (!ledger_is_due(ledger, deadline))
		return false;

	/* It goes on if it can. If not, it need keep no more than its checkouts
	 * from others. */
	if (!holder->settings.proceed && !holder->release_failed) {
		license_server_blame(ledger, holder);
		holder->release_failed = true;
		ledger_wake(ledger, ledger->now);
		return false;
	}
	/* Proceed launches a preemptor, but gives a lender or desktop nothing.
	 */
	if (holder->settings.proceed &&
	    ((holder->saved.why == CAUSE_RECLAIMED) ||
	     (holder->saved.why == CAUSE_HEADROOM)))
		license_server_blame(ledger, holder);
	license_server_give_up(ledger, holder);
	return true;
}

static void _advance_stopped(struct ledger *ledger, struct holder *holder)
{
	enum run_status hook = RUN_PASSED;

	if (!holder->stopped_at)
		holder->stopped_at = ledger->now;
	/* Its tokens are of no use to anyone else. */
	if (holder->release_failed && (holder->hook_run.status != RUN_BUSY) &&
	    !claims_obstacle(ledger, holder)) {
		enter_reacquiring(ledger, holder);
		return;
	}

	if (_node_hook_failed(holder))
		hook = RUN_FAILED;
	else if (!holder->drained &&
		 holder->settings.has_hook[HOOK_POST_SUSPEND] &&
		 (holder->hook_run.status != RUN_BUSY) &&
		 !license_server_saw_stop(holder))
		hook = RUN_BUSY; /* the hook is told the job's checkouts */
	else if (!holder->drained)
		hook = hook_run_advance(ledger, holder, HOOK_POST_SUSPEND,
					_hook_deadline(ledger, holder));
	if ((hook == RUN_FAILED) && !holder->release_failed) {
		holder->release_failed = true;
		ledger_wake(ledger, ledger->now);
	}
	if (hook != RUN_PASSED)
		return;

	if (!holder->drained)
		holder->release_failed = false;
	holder->drained = true;
	if (_has_let_go(ledger, holder) &&
	    ledger_is_due(ledger,
			  holder->stopped_at + holder->settings.release_delay))
		enter_released(ledger, holder, holder->saved.why);
	else if (_is_abandoned(ledger, holder))
		enter_reacquiring(ledger, holder);
}

extern void suspend_advance(struct ledger *ledger, struct holder *holder)
{
	struct process *process = &holder->process;

	ASSERT((holder->saved.phase == PHASE_DRAINING) && !holder->charged);
	reclaim_watch_lender(ledger, holder);
	if ((holder->info.status == STATUS_RUNNING) &&
	    _awaits_boot(ledger, holder)) {
		holder->suspended_at = ledger->now;
	} else if (holder->info.status == STATUS_RUNNING) {
		verify_want_stop(process, ledger->now);
		if ((holder->saved.why != CAUSE_RECOVERED) &&
		    _is_abandoned(ledger, holder))
			enter_reacquiring(ledger, holder);
		else if (!suspend_must_wait(ledger, holder))
			phase_request(ledger, holder, EFFECT_SUSPEND);
	} else if (process->state == PROCESS_NOT_LAUNCHED) {
		enter_released(ledger, holder, holder->saved.why);
	} else if (process->state == PROCESS_STOPPED) {
		_advance_stopped(ledger, holder);
	} else {
		holder->drained = false;
		holder->stopped_at = 0;
		/* The stop may never come, and nobody needs it now. */
		if ((process->inquiry.seen &
		     (SEEN_UNREACHABLE | SEEN_UNSTARTED)) &&
		    _is_abandoned(ledger, holder))
			enter_reacquiring(ledger, holder);
	}
}
