/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the machine does when Slurm, a node or a hook reports something. */
#include "machine.h"

#include "phases.h"

#define DOUBT_POLL 100
#define ROLL_CALL_INTERVAL SECONDS(3)
#define ROLL_CALL_PATIENCE SECONDS(120)

/* Call before the job's status changes. */
static void _lap(const struct ledger *ledger, struct holder *holder)
{
	if (holder_is_unlaunched(holder))
		return;
	if (holder->facts.status == STATUS_SUSPENDED)
		holder->time_suspended += ledger->now - holder->lap_at;
	else
		holder->time_run += ledger->now - holder->lap_at;
	holder->lap_at = ledger->now;
}

extern void machine_preempt(struct bid *bid, uint32_t preemptor)
{
	for (size_t i = 0; i < bid->candidate_count; i++)
		if (bid->candidates[i].chosen)
			victim_drain(bid->ledger, bid->candidates[i].holder,
				     CAUSE_PREEMPTED, preemptor);
}

extern void machine_started(struct ledger *ledger, struct holder *holder,
			    const struct story *earlier)
{
	holder->running_since = holder->lap_at = ledger->now;
	phase_announce(ledger, holder, EVENT_START, 0);
	if (preemptor_must_wait(ledger, holder)) {
		holder->story.rollbacks = earlier->rollbacks;
		preemptor_hold(ledger, holder);
	} else {
		preemptor_watch_launch(ledger, holder);
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
}

extern void machine_adopt(struct ledger *ledger, struct holder *holder)
{
	holder->running_since = holder->lap_at = holder->facts.started_at;
	phase_announce(ledger, holder, EVENT_START, 0);
	ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void machine_recover(struct ledger *ledger, struct holder *holder)
{
	victim_drain(ledger, holder,
		     holder_is_operator_held(holder) ? CAUSE_OPERATOR :
						       CAUSE_RECOVERED,
		     0);
}

extern bool machine_suspending(struct ledger *ledger, struct holder *holder,
			       bool by_operator)
{
	enum phase phase = holder->story.phase;
	bool is_held = phase == PHASE_HOLDING;

	ledger_wake(ledger, ledger->now);
	if (!by_operator && (watch_awaits_resume(&holder->watch, ledger->now) ||
			     (is_held && !holder->facts.outranked_by))) {
		/* Gang believes that it is done, so have it decide again. */
		holder->rejoin_gang = true;
		return false;
	}

	_lap(ledger, holder);
	if (by_operator) {
		holder->story.flags &= ~FLAG_HELD;
		holder->facts.priority_is_zero = true;
	} else if (holder->facts.priority_is_zero) {
		holder->story.flags |= FLAG_HELD;
	}
	if (!holder_is_unlaunched(holder))
		watch_expect(&holder->watch, true, ledger->now);
	holder->act_at = 0;
	if (holder_is_lent(holder)) {
		holder->facts.status = STATUS_SUSPENDED;
		return true;
	}

	if (phase == PHASE_REACQUIRING)
		comeback_finish(ledger, holder);
	holder->facts.status = STATUS_SUSPENDED;
	if (!victim_drain_if_displaced(ledger, holder) &&
	    (ledger->config.mode != MODE_OBSERVE)) {
		/* The hooks on the nodes read its tokens from the record. */
		holder->story.cause = by_operator ? CAUSE_OPERATOR :
				      holder->facts.outranked_by ? CAUSE_CORES :
								   CAUSE_SLICE;
		holder->story.why = holder->story.cause;
		holder->story.other = holder->facts.outranked_by;
		holder->has_record = true;
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
	return true;
}

static enum resume_answer _operator_resumes(struct ledger *ledger,
					    struct holder *holder)
{
	struct policy policy = holder_policy(holder);
	bool was_held = holder_is_operator_held(holder);
	enum cause obstacle;

	holder->facts.priority_is_zero &= !was_held;
	obstacle = holder->charged ? CAUSE_NONE :
				     comeback_obstacle(ledger, holder);
	if (!obstacle && !holder->charged && !holder_is_unlaunched(holder) &&
	    (holder->facts.cores == CORES_FREE) &&
	    (holder->errand.status != ERRAND_BUSY) &&
	    !policy.has_hook[HOOK_PRE_RESUME] &&
	    !(holder->story.flags & FLAG_LET_GO)) {
		comeback_begin(ledger, holder);
		return RESUME_NOW;
	}

	if (was_held)
		ledger_do(ledger, EFFECT_UNHOLD_PRIORITY, holder);
	if (obstacle == CAUSE_TOKENS)
		return RESUME_NO_TOKENS;
	if (!obstacle)
		return RESUME_SHORTLY;
	return supply_can_return(ledger, holder) ? RESUME_NO_CORES :
						   RESUME_NO_TOKENS;
}

extern enum resume_answer
machine_resuming(struct ledger *ledger, struct holder *holder, bool by_operator)
{
	bool is_ours = holder->resuming && !by_operator;
	bool in_handover = holder->story.phase != PHASE_RUNNING;
	enum resume_answer answer = RESUME_NOW;

	ledger_wake(ledger, ledger->now);
	if (in_handover && by_operator) {
		answer = _operator_resumes(ledger, holder);
	} else if (in_handover && !is_ours) {
		holder->leave_gang = true;
		answer = RESUME_NO_TOKENS;
	} else if (ledger->recovering) {
		holder->rejoin_gang = true;
		if (holder_is_operator_held(holder))
			ledger_do(ledger, EFFECT_UNHOLD_PRIORITY, holder);
		answer = RESUME_SHORTLY;
	}
	if (answer != RESUME_NOW)
		return answer;

	/* Gang takes a job that an operator resumes for a suspended one. */
	holder->rejoin_gang |= in_handover || by_operator;
	holder->leave_gang = holder->resuming = false;
	_lap(ledger, holder);
	holder->facts.status = STATUS_RUNNING;
	if (!in_handover)
		holder->story.flags &= ~FLAG_HELD;
	if (!holder_is_unlaunched(holder))
		watch_expect(&holder->watch, false, ledger->now);
	phase_note_watch(ledger, holder);
	return RESUME_NOW;
}

extern void machine_ended(struct ledger *ledger, struct holder *holder,
			  enum ending ending)
{
	struct story *story = &holder->story;
	bool mid_handover = story->phase != PHASE_RUNNING;
	bool cleanup = (ending != ENDING_BY_ITSELF) &&
		       !holder_is_unlaunched(holder) &&
		       holder_policy(holder).has_hook[HOOK_POST_CANCEL];

	if (story->phase == PHASE_ENDED)
		return;
	_lap(ledger, holder);
	holder->ended_live =
		!watch_is_stopped(&holder->watch) &&
		(!holder_is_unlaunched(holder) || holder->in_doubt);
	holder->ended_while_stopping =
		holder->watch.wants_stopped && holder->ended_live;
	holder->ended_by_preemption = ending == ENDING_PREEMPTED;
	holder->deadline = 0;
	holder->facts.status = STATUS_COMPLETING;
	watch_rest(&holder->watch);
	errand_forget(holder);

	story->flags &= FLAG_UNLAUNCHED;
	story->flags |= (holder->charged ? 0 : FLAG_LENT) |
			(cleanup ? FLAG_CLEANUP : 0);
	story->phase = PHASE_ENDED;
	story->since = ledger->now;
	ledger->moving_is_stale = true;
	/* A job that ends in peace keeps the summary that it has. */
	if ((holder->has_record = mid_handover || cleanup))
		ledger_do(ledger, EFFECT_SAVE, holder);
	phase_announce(ledger, holder, EVENT_END, 0);
	ledger_wake(ledger, ledger->now);
}

extern void machine_settle(struct ledger *ledger, struct holder *holder)
{
	if (holder->facts.status != STATUS_GONE)
		return;
	ledger_do(ledger, EFFECT_SETTLE, holder);
	holder->story.flags &= ~(FLAG_UNLAUNCHED | FLAG_LENT);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

/* Found stopped, it may have let go, and so must come back as a victim does. */
static bool _may_be_a_lost_victim(const struct holder *holder)
{
	return holder->in_doubt && (holder->facts.status == STATUS_RUNNING) &&
	       (holder->story.phase == PHASE_RUNNING) &&
	       holder_can_release(holder);
}

/* The first word from the nodes since this controller took over. */
static void _resolve_doubt(struct ledger *ledger, struct holder *holder)
{
	struct watch *watch = &holder->watch;

	if (holder_is_unlaunched(holder)) {
		if (watch->seen & (SEEN_RUNNING | SEEN_STOPPED)) {
			preemptor_adopt(ledger, holder);
		} else if (!(watch->seen & (SEEN_BUSY | SEEN_UNREACHABLE))) {
			holder->in_doubt = false;
			watch_rest(watch);
			phase_unblock_pending(ledger);
		}
	} else if ((watch->contradictions >= 2) &&
		   _may_be_a_lost_victim(holder)) {
		holder->in_doubt = false;
		machine_recover(ledger, holder);
	} else if ((watch->seen == SEEN_UNSTARTED) &&
		   (ledger->now < watch->told_at + ROLL_CALL_PATIENCE)) {
		/* It may have ended unsaved; Slurm finds out at a registration.
		 */
		ledger_do(ledger, EFFECT_ROLL_CALL, holder);
		watch->ask_at = ledger->now + ROLL_CALL_INTERVAL;
	} else if (watch->confirmed) {
		holder->in_doubt = false;
		phase_unblock_pending(ledger);
	}
}

/* Whether a job counts against a pool that may turn out to use no tokens. */
static bool _has_doubtful_charges(struct ledger *ledger)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *other = ledger->moving[i];

		if ((other->facts.status == STATUS_COMPLETING) ||
		    ((other->story.phase != PHASE_DRAINING) && other->in_doubt))
			return true;
	}
	return false;
}

/*
 * proctrack/linuxproc does not signal a task between its fork and its exec, and
 * slurmstepd refuses a second suspend. So the job is continued and stopped
 * anew.
 */
static void _redo_stop(struct ledger *ledger, struct holder *holder)
{
	/* An earlier controller may have trusted the stop, and lent the tokens.
	 */
	bool is_inherited = !holder->watch.first_told_at;

	if ((ledger->config.mode == MODE_OBSERVE) ||
	    holder_is_unlaunched(holder))
		return;
	if (!is_inherited || supply_is_untouched(ledger, holder)) {
		watch_redo(&holder->watch, ledger->now);
		ledger_do(ledger, EFFECT_REDO_STOP, holder);
	} else if (_has_doubtful_charges(ledger)) {
		watch_doubt(&holder->watch, true, ledger->now);
		holder->watch.ask_at += DOUBT_POLL;
	}
}

/* Returns true if the nodes must be told again. */
static bool _take_answer(struct ledger *ledger, struct holder *holder,
			 unsigned seen)
{
	struct watch *watch = &holder->watch;
	bool was_stopped = watch_is_stopped(watch);
	bool tell = watch_answer(watch, seen & ~SEEN_UNPROVEN, ledger->now);

	if (!(seen & ~(SEEN_RUNNING | SEEN_STOPPED)))
		holder->steps_seen_at = watch->asked_at;
	else if ((seen & SEEN_UNPROVEN) && !was_stopped &&
		 watch_is_stopped(watch))
		_redo_stop(ledger, holder);
	return tell;
}

extern void machine_nodes_answered(struct ledger *ledger, uint32_t job_id,
				   uint32_t ticket, unsigned seen)
{
	struct holder *holder = ledger_find(ledger, job_id);
	struct watch *watch = holder ? &holder->watch : NULL;
	bool tell;

	if (!holder || (watch->ticket != ticket))
		return;

	if (holder->story.phase == PHASE_ENDED) {
		ended_nodes_answered(ledger, holder, seen);
		return;
	}

	/* Never continue a job whose tokens another may be using. */
	if (!watch->wants_stopped && (ledger->recovering || !holder->charged ||
				      _may_be_a_lost_victim(holder)))
		watch->told_at = ledger->now;
	tell = _take_answer(ledger, holder, seen);
	phase_note_watch(ledger, holder);
	if (holder->in_doubt)
		_resolve_doubt(ledger, holder);
	if (tell && !holder_is_unlaunched(holder))
		ledger_do(ledger, EFFECT_TELL_NODES, holder);

	if (holder_is_lent(holder) && (seen & SEEN_RUNNING) &&
	    !holder_is_unlaunched(holder) &&
	    (holder->story.phase != PHASE_DRAINING))
		victim_drain(ledger, holder, holder->story.why,
			     holder->story.other);
}

extern void machine_hook_ended(struct ledger *ledger,
			       const struct hook_result *result)
{
	struct holder *holder = ledger_find(ledger, result->job_id);

	if (holder)
		errand_ended(ledger, holder, result);
}
