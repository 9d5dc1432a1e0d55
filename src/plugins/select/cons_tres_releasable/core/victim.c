/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DRAINING: from the decision to suspend a job until its tokens are free. */
#include "phases.h"

static void _release(struct ledger *ledger, struct holder *holder)
{
	holder->release_failed = false;
	errand_forget(holder);
	phase_set(ledger, holder, PHASE_RELEASED, holder->story.why);
	phase_announce(ledger, holder, EVENT_RELEASE, 0);
	ledger->schedule_at = ledger->now;
}

extern void victim_drain(struct ledger *ledger, struct holder *holder,
			 enum cause why, uint32_t other)
{
	struct story *story = &holder->story;
	bool was_running = story->phase != PHASE_REACQUIRING;

	if (holder->charged) {
		for (size_t i = 0; i < holder->share_count; i++)
			holder->shares[i].kept =
				holder->shares[i].pool.resource->retired &&
				holder_can_release(holder);
		story->suspends++;
		if (was_running || (holder->facts.status == STATUS_RUNNING)) {
			holder->suspended_at = ledger->now;
			story->note[0] = '\0';
			story->flags &= ~FLAG_LET_GO;
		}
		/* A hold from before must not read as scontrol suspend. */
		if ((why != CAUSE_OPERATOR) && holder->facts.priority_is_zero &&
		    (holder->facts.status == STATUS_RUNNING))
			story->flags |= FLAG_HELD;
	}
	story->why = why;
	story->other = other;
	holder->drained = holder->release_failed = false;
	holder->contested = holder->yielded = holder->resuming = false;
	holder->stopped_at = holder->admitted_at = holder->deadline = 0;
	holder->leave_gang = true;

	errand_forget(holder);
	phase_set(ledger, holder, PHASE_DRAINING, why);
	supply_charge(ledger, holder, false);
	phase_announce(ledger, holder, EVENT_DRAIN, 0);
	if (holder_is_unlaunched(holder))
		_release(ledger, holder);
}

extern bool victim_drain_if_displaced(struct ledger *ledger,
				      struct holder *holder)
{
	bool by_operator = holder_is_operator_held(holder);

	/* A job that has not launched has no other way out of a suspension. */
	if (!holder_is_unlaunched(holder) &&
	    ((ledger->config.mode != MODE_ENFORCE) ||
	     !(by_operator || holder->facts.outranked_by) ||
	     !holder_can_release(holder)))
		return false;

	if (by_operator)
		victim_drain(ledger, holder, CAUSE_OPERATOR, 0);
	else
		victim_drain(ledger, holder, CAUSE_CORES,
			     holder->facts.outranked_by);
	return true;
}

/* Whether nobody wants it suspended any more, and it could run again. */
static bool _is_abandoned(struct ledger *ledger, const struct holder *holder)
{
	return !supply_is_borrowed(ledger, holder) &&
	       !comeback_obstacle(ledger, holder);
}

static msec_t _hook_deadline(const struct ledger *ledger,
			     const struct holder *holder)
{
	const struct holder *preemptor =
		ledger_find(ledger, holder->story.other);

	if (preemptor && (preemptor->story.phase == PHASE_HOLDING))
		return preemptor->deadline;
	return NEVER;
}

static void _advance_stopped(struct ledger *ledger, struct holder *holder)
{
	enum errand_status hook = ERRAND_PASSED;

	if (!holder->stopped_at)
		holder->stopped_at = ledger->now;
	if (holder->release_failed && (holder->errand.status != ERRAND_BUSY) &&
	    _is_abandoned(ledger, holder)) {
		comeback_begin(ledger, holder);
		return;
	}

	if (!holder->drained)
		hook = errand_run(ledger, holder, HOOK_POST_SUSPEND,
				  _hook_deadline(ledger, holder));
	if ((hook == ERRAND_FAILED) && !holder->release_failed) {
		holder->release_failed = true;
		ledger_wake(ledger, ledger->now);
	}
	if (hook != ERRAND_PASSED)
		return;

	holder->drained = true;
	holder->release_failed = false;
	if (ledger_is_due(ledger, holder->stopped_at +
					  holder_policy(holder).release_delay))
		_release(ledger, holder);
	else if (_is_abandoned(ledger, holder))
		comeback_begin(ledger, holder);
}

extern void victim_advance_draining(struct ledger *ledger,
				    struct holder *holder)
{
	const struct watch *watch = &holder->watch;

	if (holder->facts.status == STATUS_RUNNING) {
		if ((holder->story.why != CAUSE_RECOVERED) &&
		    _is_abandoned(ledger, holder))
			comeback_begin(ledger, holder);
		else if (!watch_awaits_resume(watch, ledger->now))
			phase_request(ledger, holder, EFFECT_SUSPEND);
	} else if (watch_is_stopped(watch)) {
		_advance_stopped(ledger, holder);
	} else {
		holder->drained = false;
		holder->stopped_at = 0;
		/* The stop may never come, and nobody needs it now. */
		if ((watch->seen & (SEEN_UNREACHABLE | SEEN_UNSTARTED)) &&
		    _is_abandoned(ledger, holder))
			comeback_begin(ledger, holder);
	}
}
