/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a job and its record back into a holder, after a restart. */
#include "machine.h"
#include "phases.h"

/* Time that the controller was away must not fail a handover at once. */
#define LEAST_TIME_LEFT SECONDS(30)

static bool _was_lent(const struct holder *holder)
{
	const struct story *story = &holder->story;

	return holder_is_lent(holder) ||
	       ((story->phase == PHASE_ENDED) && (story->flags & FLAG_LENT));
}

/* Whether the record is from this run of the job. */
static bool _is_current(const struct holder *holder, const struct story *story)
{
	if (holder->facts.status >= STATUS_COMPLETING)
		return story->phase != PHASE_PENDING;
	return (story->phase != PHASE_ENDED) && (story->phase != PHASE_PENDING);
}

static void _restore_ended(struct ledger *ledger, struct holder *holder)
{
	bool was_mid_handover = (holder->story.phase != PHASE_ENDED) &&
				(holder->story.phase != PHASE_RUNNING);

	if (_was_lent(holder))
		holder->story.flags |= FLAG_LENT;
	if (was_mid_handover)
		ledger_do(ledger, EFFECT_SAVE, holder);
	holder->story.phase = PHASE_ENDED;
	holder->story.since = ledger->now;
	holder->ended_live = !holder_is_unlaunched(holder);
	/* Slurm has dropped the hold itself. */
	holder->story.flags &= ~FLAG_UNLAUNCHED;
}

static void _restore_active(struct ledger *ledger, struct holder *holder)
{
	struct story *story = &holder->story;
	bool is_suspended = holder->facts.status == STATUS_SUSPENDED;
	msec_t timeout = holder_policy(holder).release_timeout;

	holder->in_doubt = true;
	watch_doubt(&holder->watch, is_suspended, ledger->now);
	if (story->flags & FLAG_UNSURE) {
		holder->watch.trust_at = ledger->now + WATCH_SETTLE;
		holder->watch.resume_unconfirmed = !is_suspended;
		holder->watch.resume_may_be_queued = true;
	}
	holder->leave_gang = is_suspended && (story->phase != PHASE_RUNNING);
	holder->stopped_at = (story->phase == PHASE_DRAINING) ? 0 : ledger->now;
	/* Its stop was trusted, and its tokens may be in use. */
	if ((story->phase == PHASE_RELEASED) ||
	    (story->phase == PHASE_WAITING) ||
	    (is_suspended && (story->flags & FLAG_STOPPED)))
		holder->steps_seen_at = ledger->now + SECONDS(1);
	if ((story->phase == PHASE_RUNNING) && holder->has_record)
		holder->running_since =
			most(holder->running_since, story->since);

	if (story->phase == PHASE_HOLDING) {
		story->flags |= FLAG_UNLAUNCHED;
		holder->deadline =
			most(story->since + timeout,
			     ledger->now + least(timeout, LEAST_TIME_LEFT));
	}
	if (holder_is_unlaunched(holder))
		ledger_do(ledger, EFFECT_HOLD, holder);
	/* The job cannot be stopped if Slurm has it running. */
	if (!is_suspended && _was_lent(holder))
		story->phase = PHASE_DRAINING;
}

extern void machine_restore(struct ledger *ledger, struct holder *holder,
			    const struct record *record)
{
	struct story *story = &holder->story;

	holder->running_since = holder->facts.started_at;
	if (record && _is_current(holder, &record->story)) {
		*story = record->story;
		holder->has_record = true;
	}
	if (_was_lent(holder))
		for (size_t i = 0; i < holder->share_count; i++)
			holder->shares[i].kept = !record_tokens(
				record, holder->shares[i].pool.resource->tres);

	if (holder->facts.status >= STATUS_COMPLETING)
		_restore_ended(ledger, holder);
	else
		_restore_active(ledger, holder);

	ledger->moving_is_stale = true;
	holder->charged = !_was_lent(holder);
	if (holder->has_record && (story->phase != PHASE_RUNNING))
		phase_announce(ledger, holder, EVENT_REBUILD, 0);
}
