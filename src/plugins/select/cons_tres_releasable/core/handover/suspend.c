/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DRAINING: from the decision to suspend a job until its tokens are free. */
#include "core/handover/phase.h"

static void _release(struct ledger *ledger, struct holder *holder)
{
	holder->release_failed = false;
	hook_run_forget(holder);
	phase_set(ledger, holder, PHASE_RELEASED, holder->saved.why);
	phase_announce(ledger, holder, EVENT_RELEASE, 0);
	ledger->schedule_at = ledger->now;
}

extern void suspend_drain(struct ledger *ledger, struct holder *holder,
			  enum cause why, uint32_t other)
{
	struct saved_state *saved = &holder->saved;
	bool was_running = saved->phase != PHASE_REACQUIRING;

	if (holder->charged) {
		for (size_t i = 0; i < holder->alloc_count; i++)
			holder->allocs[i].kept =
				holder->allocs[i].pool.resource->retired &&
				holder_can_release(holder);
		saved->suspends++;
		if (was_running || (holder->info.status == STATUS_RUNNING)) {
			holder->suspended_at = ledger->now;
			saved->note[0] = '\0';
			saved->flags &= ~FLAG_LET_GO;
		}
		/* A hold from before must not read as scontrol suspend. */
		if ((why != CAUSE_OPERATOR) && holder->info.priority_is_zero &&
		    (holder->info.status == STATUS_RUNNING))
			saved->flags |= FLAG_HELD;
	}
	saved->why = why;
	saved->other = other;
	holder->drained = holder->release_failed = false;
	holder->contested = holder->yielded = holder->resuming = false;
	holder->stopped_at = holder->admitted_at = holder->deadline = 0;
	holder->leave_gang = true;

	hook_run_forget(holder);
	phase_set(ledger, holder, PHASE_DRAINING, why);
	usage_charge(ledger, holder, false);
	phase_announce(ledger, holder, EVENT_DRAIN, 0);
	if (holder_is_unlaunched(holder))
		_release(ledger, holder);
}

extern bool suspend_drain_if_displaced(struct ledger *ledger,
				       struct holder *holder)
{
	bool by_operator = holder_is_operator_held(holder);

	/* A job that has not launched has no other way out of a suspension. */
	if (!holder_is_unlaunched(holder) &&
	    ((ledger->config.mode != MODE_ENFORCE) ||
	     !(by_operator || holder->info.outranked_by) ||
	     !holder_can_release(holder)))
		return false;

	if (by_operator)
		suspend_drain(ledger, holder, CAUSE_OPERATOR, 0);
	else
		suspend_drain(ledger, holder, CAUSE_CORES,
			      holder->info.outranked_by);
	return true;
}

/* Whether nobody wants it suspended any more, and it could run again. */
static bool _is_abandoned(struct ledger *ledger, const struct holder *holder)
{
	return !usage_is_borrowed(ledger, holder) &&
	       !resume_obstacle(ledger, holder);
}

static msec_t _hook_deadline(const struct ledger *ledger,
			     const struct holder *holder)
{
	const struct holder *preemptor =
		ledger_find(ledger, holder->saved.other);

	if (preemptor && (preemptor->saved.phase == PHASE_HOLDING))
		return preemptor->deadline;
	return NEVER;
}

static void _advance_stopped(struct ledger *ledger, struct holder *holder)
{
	enum run_status hook = RUN_PASSED;

	if (!holder->stopped_at)
		holder->stopped_at = ledger->now;
	if (holder->release_failed && (holder->hook_run.status != RUN_BUSY) &&
	    _is_abandoned(ledger, holder)) {
		resume_begin(ledger, holder);
		return;
	}

	if (!holder->drained)
		hook = hook_run_advance(ledger, holder, HOOK_POST_SUSPEND,
					_hook_deadline(ledger, holder));
	if ((hook == RUN_FAILED) && !holder->release_failed) {
		holder->release_failed = true;
		ledger_wake(ledger, ledger->now);
	}
	if (hook != RUN_PASSED)
		return;

	holder->drained = true;
	holder->release_failed = false;
	if (ledger_is_due(ledger,
			  holder->stopped_at +
				  holder_settings(holder).release_delay))
		_release(ledger, holder);
	else if (_is_abandoned(ledger, holder))
		resume_begin(ledger, holder);
}

extern void suspend_advance(struct ledger *ledger, struct holder *holder)
{
	const struct process *process = &holder->process;

	if (holder->info.status == STATUS_RUNNING) {
		if ((holder->saved.why != CAUSE_RECOVERED) &&
		    _is_abandoned(ledger, holder))
			resume_begin(ledger, holder);
		else if (!process_awaits_resume(process, ledger->now))
			phase_request(ledger, holder, EFFECT_SUSPEND);
	} else if (process_is_stopped(process)) {
		_advance_stopped(ledger, holder);
	} else {
		holder->drained = false;
		holder->stopped_at = 0;
		/* The stop may never come, and nobody needs it now. */
		if ((process->seen & (SEEN_UNREACHABLE | SEEN_UNSTARTED)) &&
		    _is_abandoned(ledger, holder))
			resume_begin(ledger, holder);
	}
}
