/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/enter.h"

#include "core/policy/turns.h"
#include "core/state/earlier_hooks.h"
#include "core/verify/hook_run.h"
#include "core/handover/swapping.h"
#include "core/policy/borrowers.h"

extern void enter_holding(struct ledger *ledger, struct holder *holder)
{
	struct saved_state *saved = &holder->saved;

	saved->victim_count = 0;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (holder_is_victim_of(ledger->moving[i], holder) &&
		    (saved->victim_count < RECORD_MAX_VICTIMS))
			saved->victims[saved->victim_count++] =
				ledger->moving[i]->job_id;

	if (!phase_set(ledger, holder, PHASE_HOLDING, CAUSE_TOKENS))
		return;
	saved->flags |= FLAG_UNLAUNCHED;
	holder->is_rolled_back = false;
	holder->deadline = ledger->now + holder->settings.release_timeout;
	hook_run_forget(holder);
	ledger_do(ledger, EFFECT_HOLD, holder);
	holder->hold_placed = true;
	phase_announce(ledger, holder, EVENT_HOLD, 0);
}

static void _begin_suspension(struct ledger *ledger, struct holder *holder,
			      enum cause why, bool was_returning)
{
	struct saved_state *saved = &holder->saved;
	bool is_running = holder->info.status == STATUS_RUNNING;
	bool can_release = holder_can_release(holder);

	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].kept =
			holder->allocs[i].pool.resource->retired && can_release;
	holder_merge_settings(holder);
	saved->suspends++;
	if (!was_returning || is_running) {
		holder->suspended_at = saved->owed_since = ledger->now;
		saved->note[0] = '\0';
		saved->flags &= ~FLAG_LET_GO;
		swapping_end(holder);
	}
	/* Ahead of its lender, it would only take the tokens again. */
	if (!was_returning || is_running || (why == CAUSE_RECLAIMED))
		holder->in_line_since = ledger->now;
	/* A hold from before must not read as scontrol suspend. */
	if ((why != CAUSE_OPERATOR) && holder->info.priority_is_zero &&
	    is_running)
		saved->flags |= FLAG_HELD;
}

extern void enter_draining(struct ledger *ledger, struct holder *holder,
			   enum cause why, uint32_t other)
{
	bool was_returning = holder->saved.phase == PHASE_REACQUIRING;

	if (!phase_set(ledger, holder, PHASE_DRAINING, why))
		return;
	if (holder->charged)
		_begin_suspension(ledger, holder, why, was_returning);
	turns_note_suspension(holder, why, ledger_find(ledger, other));
	holder->saved.why = why;
	holder->saved.other = other;
	holder->drained = holder->release_failed = false;
	holder->contested = holder->yielded = holder->resuming = false;
	holder->stopped_at = holder->admitted_at = holder->deadline = 0;
	holder->defers_until = holder->reclaims_at = holder->room_since = 0;
	holder->leave_gang = true;
	hook_run_forget(holder);
	ledger_charge(ledger, holder, false);
	phase_announce(ledger, holder, EVENT_DRAIN, 0);
	if (holder->process.state == PROCESS_NOT_LAUNCHED)
		enter_released(ledger, holder, why);
}

extern void enter_released(struct ledger *ledger, struct holder *holder,
			   enum cause cause)
{
	bool was_draining = holder->saved.phase == PHASE_DRAINING;

	if (!phase_set(ledger, holder, PHASE_RELEASED, cause))
		return;
	ledger_charge(ledger, holder, false);
	phase_announce(ledger, holder, EVENT_RELEASE,
		       ledger->now - holder->suspended_at);
	ledger_unblock_pending(ledger);
	if (was_draining) {
		holder->release_failed = false;
		hook_run_forget(holder);
		ledger_schedule(ledger, ledger->now);
	}
}

extern void enter_waiting(struct ledger *ledger, struct holder *holder,
			  enum cause cause)
{
	if (holder->saved.phase != PHASE_WAITING) {
		if (!phase_set(ledger, holder, PHASE_WAITING, cause))
			return;
		ledger_charge(ledger, holder, false);
	} else if (holder->saved.cause != cause) {
		phase_set_cause(ledger, holder, cause);
	} else {
		return;
	}
	phase_announce(ledger, holder, EVENT_WAIT, 0);
}

extern void enter_reacquiring(struct ledger *ledger, struct holder *holder)
{
	/* Keep the count of PreResume's refusals, which sets its back-off. */
	uint32_t refusals = holder->hook_run.failures;
	bool was_postponed = holder->hook_run.hook == HOOK_PRE_RESUME;

	if (!phase_set(ledger, holder, PHASE_REACQUIRING, holder->saved.why))
		return;
	hook_run_forget(holder);
	if (was_postponed) {
		holder->hook_run.hook = HOOK_PRE_RESUME;
		holder->hook_run.failures = refusals;
	}
	holder->deadline = holder->room_since = 0;
	holder->has_reclaimed = false;
	ledger_charge(ledger, holder, true);
	borrowers_note_resume(ledger, holder);
	phase_announce(ledger, holder, EVENT_REACQUIRE, 0);
}

extern void enter_running(struct ledger *ledger, struct holder *holder)
{
	ASSERT(holder->saved.phase == PHASE_REACQUIRING);
	if (!phase_set(ledger, holder, PHASE_RUNNING, holder->saved.why))
		return;
	holder->running_since = holder->resumed_at = ledger->now;

	holder->resuming = false;
	holder->saved.flags &= ~(FLAG_LET_GO | FLAG_CORELESS | FLAG_HELD);
	swapping_end(holder);
	holder_set_pids(holder, (struct pid_list){ 0 });
	earlier_hooks_drop(ledger, holder);
	hook_run_forget(holder);
	phase_announce(ledger, holder, EVENT_RESUME,
		       ledger->now - holder->suspended_at);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].kept = holder->allocs[i].seen_free = false;
	holder_merge_settings(holder);
	ledger_unblock_pending(ledger);
	if (holder_is_unlaunched(holder))
		enter_holding(ledger, holder);
}
