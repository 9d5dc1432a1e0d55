/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/resume.h"

#include "core/handover/enter.h"
#include "core/policy/claims.h"
#include "core/policy/headroom.h"
#include "core/state/job_record.h"
#include "core/verify/count_program.h"
#include "core/verify/server_poll.h"
#include "core/verify/stop_and_resume.h"
#include "core/handover/reclaim.h"
#include "core/handover/retry.h"
#include "core/handover/swapping.h"

/* How long a victim stands back for a pending job that outranks it. */
#define YIELD_TIME 500

/* A count that takes longer than this shows as a wait for the server. */
#define SLOW_COUNT SECONDS(2)

extern bool resume_must_wait(const struct ledger *ledger,
			     const struct holder *holder)
{
	/* A job with no processes is held again, and waits there. */
	return ledger->recovering ||
	       ((holder->process.state != PROCESS_NOT_LAUNCHED) &&
		usage_awaits_transit(holder));
}

static enum resume_answer _operator_resumes(struct ledger *ledger,
					    struct holder *holder)
{
	bool was_held = holder_is_operator_held(holder);
	enum cause obstacle = CAUSE_NONE;

	holder->info.priority_is_zero &= !was_held;
	if (!holder->charged) {
		claims_count_ahead_of(ledger, holder);
		obstacle = claims_obstacle(ledger, holder);
	}
	if (!obstacle && !holder->charged && !holder_is_unlaunched(holder) &&
	    (holder->info.cores == CORES_FREE) &&
	    (holder->hook_run.status != RUN_BUSY) &&
	    !holder->settings.has_hook[HOOK_PRE_RESUME] &&
	    (holder->slurm_count == holder->alloc_count) &&
	    !(holder->saved.flags & FLAG_LET_GO)) {
		enter_reacquiring(ledger, holder);
		return holder->charged ? RESUME_NOW : RESUME_NO_TOKENS;
	}

	if (was_held)
		ledger_do(ledger, EFFECT_UNHOLD_PRIORITY, holder);
	if (!obstacle)
		return RESUME_SHORTLY;
	return ((obstacle != CAUSE_TOKENS) && (obstacle != CAUSE_LIMIT) &&
		claims_can_return(holder)) ?
		       RESUME_NO_CORES :
		       RESUME_NO_TOKENS;
}

extern enum resume_answer
resume_requested(struct ledger *ledger, struct holder *holder, bool by_operator)
{
	bool is_ours = holder->resuming && !by_operator;
	bool in_handover = holder->saved.phase != PHASE_RUNNING;
	enum resume_answer answer = RESUME_NOW;

	ASSERT(holder->saved.phase != PHASE_ENDED);
	ledger_wake(ledger, ledger->now);
	if (in_handover && by_operator) {
		answer = _operator_resumes(ledger, holder);
	} else if (in_handover && !is_ours) {
		holder->leave_gang = true;
		answer = RESUME_NO_TOKENS;
	} else if (resume_must_wait(ledger, holder)) {
		holder->rejoin_gang = true;
		if (holder_is_operator_held(holder))
			ledger_do(ledger, EFFECT_UNHOLD_PRIORITY, holder);
		answer = RESUME_SHORTLY;
	}
	if (answer != RESUME_NOW)
		return answer;

	ASSERT(holder->charged);
	/* Gang takes a job that an operator resumes for a suspended one. */
	holder->rejoin_gang |= in_handover || by_operator;
	holder->leave_gang = holder->resuming = false;
	holder_lap(holder, ledger->now);
	holder->info.status = STATUS_RUNNING;
	if (!in_handover)
		holder->saved.flags &= ~FLAG_HELD;
	if (holder_is_unlaunched(holder))
		verify_resume_unlaunched(&holder->process);
	else
		verify_resume(&holder->process, ledger->now);
	job_record_update(ledger, holder);
	return RESUME_NOW;
}

extern void resume_attempted(struct holder *holder)
{
	holder->resuming = false;
}

/* It has no claim for now, so others may use its tokens. */
static void _stay_released(struct ledger *ledger, struct holder *holder,
			   enum cause cause)
{
	if (holder->saved.phase == PHASE_RELEASED)
		phase_set_cause(ledger, holder, cause);
	else
		enter_released(ledger, holder, cause);
}

/* A brief epilog is not worth a change of phase. */
static bool _preemptor_has_just_ended(struct ledger *ledger,
				      const struct holder *holder)
{
	const struct holder *preemptor = ledger_find_other(ledger, holder);

	return preemptor && (preemptor->saved.phase == PHASE_ENDED) &&
	       !ledger_is_due(ledger, preemptor->saved.since + SECONDS(1));
}

static void _stand_by(struct ledger *ledger, struct holder *holder,
		      enum cause obstacle)
{
	bool is_waiting = (holder->saved.phase == PHASE_WAITING) &&
			  (holder->saved.cause == obstacle);

	holder->deadline = 0;
	if ((obstacle == CAUSE_OPERATOR) || (obstacle == CAUSE_BACKOFF) ||
	    (obstacle == CAUSE_HEADROOM))
		_stay_released(ledger, holder, obstacle);
	else if (claims_is_lent_out(ledger, holder))
		_stay_released(ledger, holder, holder->saved.why);
	else if (holder->info.cores == CORES_TAKEN)
		_stay_released(ledger, holder, CAUSE_CORES);
	else if (!is_waiting && !_preemptor_has_just_ended(ledger, holder))
		enter_waiting(ledger, holder, obstacle);
}

/* Resuming only to be suspended again a moment later helps nobody. */
static bool _yields(struct ledger *ledger, struct holder *holder)
{
	if (holder->contested && !holder->yielded) {
		holder->yielded = true;
		holder->act_at =
			max64(holder->act_at, ledger->now + YIELD_TIME);
		ledger_schedule(ledger, ledger->now);
	}
	holder->contested = false;
	return !ledger_is_due(ledger, holder->act_at);
}

static bool _server_agrees(struct ledger *ledger, struct holder *holder)
{
	enum run_status status;

	if (!server_poll_is_fresh(ledger, holder))
		return false;
	if (!(holder->saved.flags & FLAG_LET_GO))
		return true;
	if (!holder->deadline)
		holder->deadline =
			ledger->now + holder->settings.release_timeout;
	status = count_program_admits(ledger, holder);
	if ((status == RUN_FAILED) ||
	    ((status == RUN_BUSY) &&
	     ledger_is_due(ledger, holder->hook_run.started_at + SLOW_COUNT)))
		enter_waiting(ledger, holder, CAUSE_SERVER);
	return (status == RUN_PASSED) ||
	       (holder->settings.proceed &&
		ledger_is_due(ledger, holder->deadline));
}

static void _advance_lender(struct ledger *ledger, struct holder *holder,
			    enum prospect prospect)
{
	if (prospect == PROSPECT_BLOCKED)
		holder->yielded = holder->has_reclaimed = false;
	if (prospect < PROSPECT_RECLAIM_LATER)
		holder->reclaims_at = 0;
	else if (reclaim_is_due(ledger, holder, prospect) &&
		 !_yields(ledger, holder))
		reclaim_tokens(ledger, holder);
}

static void _advance_victim(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle;
	enum prospect prospect;

	if (holder_is_unlaunched(holder)) {
		if ((obstacle = retry_take_tokens(ledger, holder)))
			_stand_by(ledger, holder, obstacle);
		return;
	}
	reclaim_watch_lender(ledger, holder);
	prospect = borrowers_survey(ledger, holder);
	if (headroom_holds_back(ledger, holder, prospect != PROSPECT_BLOCKED)) {
		_stand_by(ledger, holder, CAUSE_HEADROOM);
		return;
	}
	_advance_lender(ledger, holder, prospect);
	if ((obstacle = claims_obstacle(ledger, holder))) {
		_stand_by(ledger, holder, obstacle);
		if (obstacle == CAUSE_MEMORY)
			swapping_begin_for_keeper(ledger, holder);
		if (holder->process.state == PROCESS_STOPPED)
			count_program_observe(ledger, holder);
		count_program_drop_count(holder);
	} else if (!_yields(ledger, holder) && _server_agrees(ledger, holder)) {
		enter_reacquiring(ledger, holder);
	}
}

extern void resume_advance_victims(struct ledger *ledger)
{
	claims_begin(ledger);
	borrowers_begin(ledger);
	for (size_t i = 0; i < ledger->victims.count; i++) {
		_advance_victim(ledger, ledger->victims.items[i]);
		claims_add(ledger, ledger->victims.items[i]);
	}
}

static void _postpone(struct ledger *ledger, struct holder *holder)
{
	/* Its tokens are no use to others while it may be running. */
	if (!process_is_idle(&holder->process)) {
		phase_set_cause(ledger, holder, CAUSE_HOOK);
		return;
	}
	holder->resuming = false;
	holder->admitted_at = 0;
	enter_waiting(ledger, holder, CAUSE_HOOK);
	holder->act_at = holder->hook_run.retry_at;
}

static void _give_back(struct ledger *ledger, struct holder *holder,
		       enum cause obstacle)
{
	holder->resuming = false;
	holder->admitted_at = 0;
	/* PreResume may have taken tokens at the license server. */
	if (process_is_idle(&holder->process) &&
	    (holder->hook_run.status == RUN_IDLE))
		enter_released(ledger, holder, obstacle);
	else
		enter_draining(ledger, holder, obstacle,
			       holder->info.outranked_by);
}

static void _advance_suspended(struct ledger *ledger, struct holder *holder)
{
	enum cause obstacle = claims_obstacle_in_slurm(holder);
	enum run_status hook = RUN_PASSED;

	if (obstacle && (obstacle != CAUSE_NODE)) {
		_give_back(ledger, holder, obstacle);
		return;
	}
	if (obstacle || resume_must_wait(ledger, holder))
		return;
	if (!holder_is_unlaunched(holder))
		hook = hook_run_advance(ledger, holder, HOOK_PRE_RESUME, NEVER);

	if (hook == RUN_FAILED) {
		_postpone(ledger, holder);
	} else if (hook != RUN_PASSED) {
		return;
	} else if ((holder->info.cores == CORES_SHARED) &&
		   !holder_is_unlaunched(holder)) {
		/* Gang scheduling will give it its next turn. */
		holder->rejoin_gang = true;
		holder->leave_gang = false;
		enter_running(ledger, holder);
	} else if (phase_request(ledger, holder, EFFECT_RESUME)) {
		holder->resuming = true;
	}
}

extern void resume_advance_reacquiring(struct ledger *ledger,
				       struct holder *holder)
{
	const struct process *process = &holder->process;

	ASSERT((holder->saved.phase == PHASE_REACQUIRING) && holder->charged);
	if (holder->info.status == STATUS_SUSPENDED) {
		_advance_suspended(ledger, holder);
	} else if ((process->state == PROCESS_RUNNING) ||
		   holder_is_unlaunched(holder)) {
		holder->leave_gang = false;
		enter_running(ledger, holder);
	} else if (process->inquiry.seen & SEEN_UNREACHABLE) {
		phase_set_cause(ledger, holder, CAUSE_NODE);
	}
}
