/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/phase.h"

#include "core/state/invariants.h"
#include "core/state/job_record.h"

/* Slurm may refuse a request; it is not repeated sooner than this. */
#define REQUEST_INTERVAL SECONDS(1)

#define FROM(phase) BIT(PHASE_##phase)
#define IF(state) BIT(PROCESS_##state)

#define IF_IDLE (IF(NOT_LAUNCHED) | IF(STOPPED))
#define IF_STILL_IDLE (IF_IDLE | IF(UNKNOWN)) /* as far as was saved */
#define IF_ALIVE (~(IF(KILL_SENT) | IF(GONE)))
#define FROM_ANY \
	(FROM(RUNNING) | FROM(HOLDING) | FROM(DRAINING) | FROM(RELEASED) | \
	 FROM(WAITING) | FROM(REACQUIRING))

const struct transition transitions[] = {
	{ FROM(PENDING), PHASE_RUNNING, IF(RUNNING), "its tokens are free" },
	{ FROM(PENDING), PHASE_HOLDING, IF(NOT_LAUNCHED),
	  "its tokens are still in use" },
	{ FROM(HOLDING), PHASE_RUNNING, IF(RUNNING) | IF(UNKNOWN), "launched" },
	{ FROM(RUNNING) | FROM(HOLDING) | FROM(REACQUIRING), PHASE_DRAINING,
	  IF_ALIVE, "preempted or suspended" },
	{ FROM(DRAINING), PHASE_RELEASED, IF_IDLE,
	  "stop confirmed, hooks done" },
	{ FROM(DRAINING), PHASE_REACQUIRING, IF_ALIVE,
	  "nobody needs its tokens" },
	{ FROM(RELEASED), PHASE_WAITING, IF_STILL_IDLE,
	  "its preemptor is gone" },
	{ FROM(WAITING), PHASE_RELEASED, IF_STILL_IDLE, "it loses its claim" },
	{ FROM(RELEASED) | FROM(WAITING), PHASE_DRAINING,
	  IF_ALIVE & ~IF(STOPPED), "found running" },
	{ FROM(RELEASED) | FROM(WAITING), PHASE_REACQUIRING, IF_STILL_IDLE,
	  "tokens and cores are free" },
	{ FROM(REACQUIRING), PHASE_WAITING, IF_IDLE, "PreResume postpones it" },
	{ FROM(REACQUIRING), PHASE_RELEASED, IF_IDLE,
	  "an operator or a job gets in first" },
	{ FROM(REACQUIRING), PHASE_RUNNING, IF_ALIVE,
	  "resume confirmed, or left to gang" },
	{ FROM(RUNNING), PHASE_HOLDING, IF(NOT_LAUNCHED) | IF(UNKNOWN),
	  "resumed before its launch" },
	{ FROM_ANY, PHASE_ENDED, IF(STOPPED) | IF(KILL_SENT) | IF(GONE),
	  "ends" },
};

const size_t transition_count = LENGTH(transitions);

static bool _is_allowed(const struct holder *holder, enum phase to)
{
	for (size_t i = 0; i < transition_count; i++)
		if ((transitions[i].from & BIT(holder->saved.phase)) &&
		    (transitions[i].to == to) &&
		    (transitions[i].states & BIT(holder->process.state)))
			return true;
	return false;
}

extern bool phase_set(struct ledger *ledger, struct holder *holder,
		      enum phase phase, enum cause cause)
{
	enum phase from = holder->saved.phase;

	if (!_is_allowed(holder, phase)) {
		invariants_report(ledger, holder,
				  "the table of transitions does not allow its "
				  "next phase");
		return false;
	}
	holder->saved.phase = phase;
	holder->saved.since = ledger->now;
	holder->saved.cause = cause;
	holder->act_at = 0;
	ledger_reorder(ledger, from, phase);
	job_record_update(ledger, holder);
	/* A job that starts in peace has no record, and needs no pass. */
	if ((from != PHASE_PENDING) || (phase != PHASE_RUNNING)) {
		holder->has_record |= phase != PHASE_ENDED;
		ledger_wake(ledger, ledger->now);
	}
	if (holder->has_record || (from == PHASE_PENDING))
		ledger_do(ledger, EFFECT_SAVE, holder);
	return true;
}

extern void phase_restore(struct ledger *ledger, struct holder *holder,
			  const struct saved_state *saved)
{
	ASSERT((holder->saved.phase == PHASE_PENDING) &&
	       (saved->phase != PHASE_PENDING));
	holder->saved = *saved;
	ledger_reorder(ledger, PHASE_PENDING, saved->phase);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].usage->excess_is_excused = true;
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
		.event = event,
		.phase = saved->phase,
		.cause = saved->cause,
		.other = saved->other,
		.duration = duration,
	};

	if (as_preemptor)
		effect.other = saved->victim_count ? saved->victims[0] : 0;
	ledger_push(ledger, holder, effect);
}

extern bool phase_request(struct ledger *ledger, struct holder *holder,
			  enum effect_kind kind)
{
	bool repeats = (kind == EFFECT_SUSPEND) || (kind == EFFECT_RESUME) ||
		       (kind == EFFECT_REQUEUE);

	ASSERT(kind >= FIRST_ACTION);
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
