/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job and its record back into a holder, after a restart. */
#include "core/handover/handover.h"
#include "core/handover/phase.h"

/* Time that the controller was away must not fail a handover at once. */
#define LEAST_TIME_LEFT SECONDS(30)

static bool _was_lent(const struct holder *holder)
{
	const struct saved_state *saved = &holder->saved;

	return holder_is_lent(holder) ||
	       ((saved->phase == PHASE_ENDED) && (saved->flags & FLAG_LENT));
}

/* Whether the record is from this run of the job. */
static bool _is_current(const struct holder *holder,
			const struct saved_state *saved)
{
	if (holder->info.status >= STATUS_COMPLETING)
		return saved->phase != PHASE_PENDING;
	return (saved->phase != PHASE_ENDED) && (saved->phase != PHASE_PENDING);
}

static void _restore_ended(struct ledger *ledger, struct holder *holder)
{
	bool was_mid_handover = (holder->saved.phase != PHASE_ENDED) &&
				(holder->saved.phase != PHASE_RUNNING);

	if (_was_lent(holder))
		holder->saved.flags |= FLAG_LENT;
	if (was_mid_handover)
		ledger_do(ledger, EFFECT_SAVE, holder);
	holder->saved.phase = PHASE_ENDED;
	holder->saved.since = ledger->now;
	holder->ended_live = !holder_is_unlaunched(holder);
	/* Slurm has dropped the hold itself. */
	holder->saved.flags &= ~FLAG_UNLAUNCHED;
}

static void _restore_active(struct ledger *ledger, struct holder *holder)
{
	struct saved_state *saved = &holder->saved;
	bool is_suspended = holder->info.status == STATUS_SUSPENDED;
	msec_t timeout = holder_settings(holder).release_timeout;

	holder->in_doubt = true;
	process_doubt(&holder->process, is_suspended, ledger->now);
	if (saved->flags & FLAG_UNSURE) {
		holder->process.trust_at = ledger->now + MESSAGE_SETTLE;
		holder->process.resume_unconfirmed = !is_suspended;
		holder->process.resume_may_be_queued = true;
	}
	holder->leave_gang = is_suspended && (saved->phase != PHASE_RUNNING);
	holder->stopped_at = (saved->phase == PHASE_DRAINING) ? 0 : ledger->now;
	/* Its stop was trusted, and its tokens may be in use. */
	if ((saved->phase == PHASE_RELEASED) ||
	    (saved->phase == PHASE_WAITING) ||
	    (is_suspended && (saved->flags & FLAG_STOPPED)))
		holder->steps_seen_at = ledger->now + SECONDS(1);
	if ((saved->phase == PHASE_RUNNING) && holder->has_record)
		holder->running_since =
			max64(holder->running_since, saved->since);

	if (saved->phase == PHASE_HOLDING) {
		saved->flags |= FLAG_UNLAUNCHED;
		holder->deadline =
			max64(saved->since + timeout,
			      ledger->now + min64(timeout, LEAST_TIME_LEFT));
	}
	if (holder_is_unlaunched(holder))
		ledger_do(ledger, EFFECT_HOLD, holder);
	/* The job cannot be stopped if Slurm has it running. */
	if (!is_suspended && _was_lent(holder))
		saved->phase = PHASE_DRAINING;
}

extern void handover_restore(struct ledger *ledger, struct holder *holder,
			     const struct record *record)
{
	struct saved_state *saved = &holder->saved;

	holder->running_since = holder->info.started_at;
	if (record && _is_current(holder, &record->saved)) {
		*saved = record->saved;
		holder->has_record = true;
	}
	if (_was_lent(holder))
		for (size_t i = 0; i < holder->alloc_count; i++)
			holder->allocs[i].kept = !record_tokens(
				record, holder->allocs[i].pool.resource->tres);

	if (holder->info.status >= STATUS_COMPLETING)
		_restore_ended(ledger, holder);
	else
		_restore_active(ledger, holder);

	ledger->moving_is_stale = true;
	holder->charged = !_was_lent(holder);
	if (holder->has_record && (saved->phase != PHASE_RUNNING))
		phase_announce(ledger, holder, EVENT_REBUILD, 0);
}
