/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the machine does when Slurm, a node or a hook reports something. */
#include "core/handover/handover.h"

#include "core/handover/phase.h"

#define DOUBT_POLL 100
#define REGISTRATION_INTERVAL SECONDS(3)
#define REGISTRATION_PATIENCE SECONDS(120)

/* Call before the job's status changes. */
static void _lap(const struct ledger *ledger, struct holder *holder)
{
	if (holder_is_unlaunched(holder))
		return;
	if (holder->info.status == STATUS_SUSPENDED)
		holder->time_suspended += ledger->now - holder->lap_at;
	else
		holder->time_run += ledger->now - holder->lap_at;
	holder->lap_at = ledger->now;
}

extern void handover_preempt(struct token_request *request, uint32_t preemptor)
{
	for (size_t i = 0; i < request->candidate_count; i++)
		if (request->candidates[i].chosen)
			suspend_drain(request->ledger,
				      request->candidates[i].holder,
				      CAUSE_PREEMPTED, preemptor);
}

extern void handover_started(struct ledger *ledger, struct holder *holder,
			     const struct saved_state *earlier)
{
	holder->running_since = holder->lap_at = ledger->now;
	phase_announce(ledger, holder, EVENT_START, 0);
	if (launch_must_wait(ledger, holder)) {
		holder->saved.rollbacks = earlier->rollbacks;
		launch_hold(ledger, holder);
	} else {
		launch_verify(ledger, holder);
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
}

extern void handover_adopt(struct ledger *ledger, struct holder *holder)
{
	holder->running_since = holder->lap_at = holder->info.started_at;
	phase_announce(ledger, holder, EVENT_START, 0);
	ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void handover_recover(struct ledger *ledger, struct holder *holder)
{
	suspend_drain(ledger, holder,
		      holder_is_operator_held(holder) ? CAUSE_OPERATOR :
							CAUSE_RECOVERED,
		      0);
}

extern bool handover_suspending(struct ledger *ledger, struct holder *holder,
				bool by_operator)
{
	enum phase phase = holder->saved.phase;
	bool is_held = phase == PHASE_HOLDING;

	ledger_wake(ledger, ledger->now);
	if (!by_operator &&
	    (process_awaits_resume(&holder->process, ledger->now) ||
	     (is_held && !holder->info.outranked_by))) {
		/* Gang believes that it is done, so have it decide again. */
		holder->rejoin_gang = true;
		return false;
	}

	_lap(ledger, holder);
	if (by_operator) {
		holder->saved.flags &= ~FLAG_HELD;
		holder->info.priority_is_zero = true;
	} else if (holder->info.priority_is_zero) {
		holder->saved.flags |= FLAG_HELD;
	}
	if (!holder_is_unlaunched(holder))
		process_expect(&holder->process, true, ledger->now);
	holder->act_at = 0;
	if (holder_is_lent(holder)) {
		holder->info.status = STATUS_SUSPENDED;
		return true;
	}

	if (phase == PHASE_REACQUIRING)
		resume_finish(ledger, holder);
	holder->info.status = STATUS_SUSPENDED;
	if (!suspend_drain_if_displaced(ledger, holder) &&
	    (ledger->config.mode != MODE_OBSERVE)) {
		/* The hooks on the nodes read its tokens from the record. */
		holder->saved.cause = by_operator ? CAUSE_OPERATOR :
				      holder->info.outranked_by ? CAUSE_CORES :
								  CAUSE_SLICE;
		holder->saved.why = holder->saved.cause;
		holder->saved.other = holder->info.outranked_by;
		holder->has_record = true;
		ledger_do(ledger, EFFECT_SAVE, holder);
	}
	return true;
}

static enum resume_answer _operator_resumes(struct ledger *ledger,
					    struct holder *holder)
{
	struct job_settings settings = holder_settings(holder);
	bool was_held = holder_is_operator_held(holder);
	enum cause obstacle;

	holder->info.priority_is_zero &= !was_held;
	obstacle =
		holder->charged ? CAUSE_NONE : resume_obstacle(ledger, holder);
	if (!obstacle && !holder->charged && !holder_is_unlaunched(holder) &&
	    (holder->info.cores == CORES_FREE) &&
	    (holder->hook_run.status != RUN_BUSY) &&
	    !settings.has_hook[HOOK_PRE_RESUME] &&
	    !(holder->saved.flags & FLAG_LET_GO)) {
		resume_begin(ledger, holder);
		return RESUME_NOW;
	}

	if (was_held)
		ledger_do(ledger, EFFECT_UNHOLD_PRIORITY, holder);
	if (obstacle == CAUSE_TOKENS)
		return RESUME_NO_TOKENS;
	if (!obstacle)
		return RESUME_SHORTLY;
	return usage_can_return(ledger, holder) ? RESUME_NO_CORES :
						  RESUME_NO_TOKENS;
}

extern enum resume_answer handover_resuming(struct ledger *ledger,
					    struct holder *holder,
					    bool by_operator)
{
	bool is_ours = holder->resuming && !by_operator;
	bool in_handover = holder->saved.phase != PHASE_RUNNING;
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
	holder->info.status = STATUS_RUNNING;
	if (!in_handover)
		holder->saved.flags &= ~FLAG_HELD;
	if (!holder_is_unlaunched(holder))
		process_expect(&holder->process, false, ledger->now);
	phase_note_process(ledger, holder);
	return RESUME_NOW;
}

extern void handover_ended(struct ledger *ledger, struct holder *holder,
			   enum ending ending)
{
	struct saved_state *saved = &holder->saved;
	bool mid_handover = saved->phase != PHASE_RUNNING;
	bool cleanup = (ending != ENDING_BY_ITSELF) &&
		       !holder_is_unlaunched(holder) &&
		       holder_settings(holder).has_hook[HOOK_POST_CANCEL];

	if (saved->phase == PHASE_ENDED)
		return;
	_lap(ledger, holder);
	holder->ended_live =
		!process_is_stopped(&holder->process) &&
		(!holder_is_unlaunched(holder) || holder->in_doubt);
	holder->ended_while_stopping =
		holder->process.wants_stopped && holder->ended_live;
	holder->ended_by_preemption = ending == ENDING_PREEMPTED;
	holder->deadline = 0;
	holder->info.status = STATUS_COMPLETING;
	process_rest(&holder->process);
	hook_run_forget(holder);

	saved->flags &= FLAG_UNLAUNCHED;
	saved->flags |= (holder->charged ? 0 : FLAG_LENT) |
			(cleanup ? FLAG_CLEANUP : 0);
	saved->phase = PHASE_ENDED;
	saved->since = ledger->now;
	ledger->moving_is_stale = true;
	/* A job that ends in peace keeps the summary that it has. */
	if ((holder->has_record = mid_handover || cleanup))
		ledger_do(ledger, EFFECT_SAVE, holder);
	phase_announce(ledger, holder, EVENT_END, 0);
	ledger_wake(ledger, ledger->now);
}

extern void handover_settle(struct ledger *ledger, struct holder *holder)
{
	if (holder->info.status != STATUS_GONE)
		return;
	ledger_do(ledger, EFFECT_SETTLE, holder);
	holder->saved.flags &= ~(FLAG_UNLAUNCHED | FLAG_LENT);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

/* Found stopped, it may have let go, and so must come back as a victim does. */
static bool _may_be_a_lost_victim(const struct holder *holder)
{
	return holder->in_doubt && (holder->info.status == STATUS_RUNNING) &&
	       (holder->saved.phase == PHASE_RUNNING) &&
	       holder_can_release(holder);
}

/* The first word from the nodes since this controller took over. */
static void _resolve_doubt(struct ledger *ledger, struct holder *holder)
{
	struct process *process = &holder->process;

	if (holder_is_unlaunched(holder)) {
		if (process->seen & (SEEN_RUNNING | SEEN_STOPPED)) {
			launch_adopt(ledger, holder);
		} else if (!(process->seen & (SEEN_BUSY | SEEN_UNREACHABLE))) {
			holder->in_doubt = false;
			process_rest(process);
			phase_unblock_pending(ledger);
		}
	} else if ((process->contradictions >= 2) &&
		   _may_be_a_lost_victim(holder)) {
		holder->in_doubt = false;
		handover_recover(ledger, holder);
	} else if ((process->seen == SEEN_UNSTARTED) &&
		   (ledger->now < process->told_at + REGISTRATION_PATIENCE)) {
		/* It may have ended unsaved; Slurm finds out at a registration.
		 */
		ledger_do(ledger, EFFECT_REQUEST_REGISTRATION, holder);
		process->ask_at = ledger->now + REGISTRATION_INTERVAL;
	} else if (process->confirmed) {
		holder->in_doubt = false;
		phase_unblock_pending(ledger);
	}
}

/* Whether a job counts against a pool that may turn out to use no tokens. */
static bool _has_doubtful_charges(struct ledger *ledger)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *other = ledger->moving[i];

		if ((other->info.status == STATUS_COMPLETING) ||
		    ((other->saved.phase != PHASE_DRAINING) && other->in_doubt))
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
	bool is_inherited = !holder->process.first_told_at;

	if ((ledger->config.mode == MODE_OBSERVE) ||
	    holder_is_unlaunched(holder))
		return;
	if (!is_inherited || usage_is_untouched(ledger, holder)) {
		process_redo(&holder->process, ledger->now);
		ledger_do(ledger, EFFECT_REDO_STOP, holder);
	} else if (_has_doubtful_charges(ledger)) {
		process_doubt(&holder->process, true, ledger->now);
		holder->process.ask_at += DOUBT_POLL;
	}
}

/* Returns true if the nodes must be told again. */
static bool _take_answer(struct ledger *ledger, struct holder *holder,
			 unsigned seen)
{
	struct process *process = &holder->process;
	bool was_stopped = process_is_stopped(process);
	bool tell = process_answer(process, seen & ~SEEN_UNPROVEN, ledger->now);

	if (!(seen & ~(SEEN_RUNNING | SEEN_STOPPED)))
		holder->steps_seen_at = process->asked_at;
	else if ((seen & SEEN_UNPROVEN) && !was_stopped &&
		 process_is_stopped(process))
		_redo_stop(ledger, holder);
	return tell;
}

extern void handover_nodes_answered(struct ledger *ledger, uint32_t job_id,
				    uint32_t request_id, unsigned seen)
{
	struct holder *holder = ledger_find(ledger, job_id);
	struct process *process = holder ? &holder->process : NULL;
	bool tell;

	if (!holder || (process->request_id != request_id))
		return;

	if (holder->saved.phase == PHASE_ENDED) {
		job_end_nodes_answered(ledger, holder, seen);
		return;
	}

	/* Never continue a job whose tokens another may be using. */
	if (!process->wants_stopped &&
	    (ledger->recovering || !holder->charged ||
	     _may_be_a_lost_victim(holder)))
		process->told_at = ledger->now;
	tell = _take_answer(ledger, holder, seen);
	phase_note_process(ledger, holder);
	if (holder->in_doubt)
		_resolve_doubt(ledger, holder);
	if (tell && !holder_is_unlaunched(holder))
		ledger_do(ledger, EFFECT_TELL_NODES, holder);

	if (holder_is_lent(holder) && (seen & SEEN_RUNNING) &&
	    !holder_is_unlaunched(holder) &&
	    (holder->saved.phase != PHASE_DRAINING))
		suspend_drain(ledger, holder, holder->saved.why,
			      holder->saved.other);
}

extern void handover_hook_ended(struct ledger *ledger,
				const struct hook_result *result)
{
	struct holder *holder = ledger_find(ledger, result->job_id);

	if (holder)
		hook_run_ended(ledger, holder, result);
}
