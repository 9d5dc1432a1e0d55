/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/phase.h"

/* Slurm may refuse a request; it is not repeated sooner than this. */
#define REQUEST_INTERVAL SECONDS(1)

extern void phase_set(struct ledger *ledger, struct holder *holder,
		      enum phase phase, enum cause cause)
{
	holder->saved.phase = phase;
	holder->saved.since = ledger->now;
	holder->saved.cause = cause;
	holder->has_record = true;
	holder->act_at = 0;
	ledger->moving_is_stale = true;
	ledger_do(ledger, EFFECT_SAVE, holder);
	ledger_wake(ledger, ledger->now);
}

extern void phase_set_cause(struct ledger *ledger, struct holder *holder,
			    enum cause cause)
{
	if (holder->saved.cause == cause)
		return;
	holder->saved.cause = cause;
	ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void phase_announce(struct ledger *ledger, const struct holder *holder,
			   enum event event, msec_t duration)
{
	const struct saved_state *saved = &holder->saved;
	bool as_preemptor = (event == EVENT_HOLD) || (event == EVENT_LAUNCH) ||
			    (event == EVENT_ROLLBACK) ||
			    (saved->phase == PHASE_HOLDING);
	struct effect effect = {
		.kind = EFFECT_EVENT,
		.job_id = holder->job_id,
		.event = event,
		.phase = saved->phase,
		.cause = saved->cause,
		.other = saved->other,
		.duration = duration,
	};

	if (as_preemptor)
		effect.other = saved->victim_count ? saved->victims[0] : 0;
	ledger_push(ledger, effect);
}

/* RELEASED and WAITING say so by themselves. */
static bool _needs_stopped_flag(const struct holder *holder)
{
	const struct process *process = &holder->process;
	enum phase phase = holder->saved.phase;

	if ((phase != PHASE_DRAINING) && (phase != PHASE_REACQUIRING))
		return false;
	/* What an earlier controller saw holds until a node denies it. */
	return process_is_stopped(process) ||
	       ((holder->saved.flags & FLAG_STOPPED) &&
		process->wants_stopped && !process->first_told_at &&
		!(process->seen & SEEN_RUNNING));
}

extern void phase_note_process(struct ledger *ledger, struct holder *holder)
{
	unsigned flags = holder->saved.flags & ~(FLAG_UNSURE | FLAG_STOPPED);

	if (process_is_unsure(&holder->process, ledger->now))
		flags |= FLAG_UNSURE;
	if (_needs_stopped_flag(holder))
		flags |= FLAG_STOPPED;
	if (flags == holder->saved.flags)
		return;
	holder->saved.flags = flags;
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void phase_ask_nodes(struct ledger *ledger, struct holder *holder,
			    enum effect_kind kind)
{
	struct effect ask = { .kind = kind, .job_id = holder->job_id };

	if (holder->process.request_id ||
	    !ledger_is_due(ledger, holder->process.ask_at))
		return;
	ask.request_id = ledger_new_request_id(ledger);
	process_asked(&holder->process, ask.request_id, ledger->now,
		      ledger->recovering);
	ledger_push(ledger, ask);
}

extern bool phase_request(struct ledger *ledger, struct holder *holder,
			  enum effect_kind kind)
{
	bool repeats = (kind == EFFECT_SUSPEND) || (kind == EFFECT_RESUME) ||
		       (kind == EFFECT_REQUEUE) || (kind == EFFECT_CANCEL);

	if (repeats && !ledger_is_due(ledger, holder->act_at))
		return false;
	ledger_wake(ledger, ledger->now);
	if (ledger->requests_left <= 0)
		return false;
	ledger->requests_left--;
	if (repeats)
		holder->act_at = ledger->now + REQUEST_INTERVAL;
	ledger_do(ledger, kind, holder);
	return true;
}

extern void phase_unblock_pending(struct ledger *ledger)
{
	if (ledger->job_awaits_change)
		ledger->schedule_at = ledger->now;
	ledger_wake(ledger, ledger->schedule_at);
}
