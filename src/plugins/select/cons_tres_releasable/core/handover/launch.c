/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/launch.h"

#include <stdlib.h>

#include "core/handover/enter.h"
#include "core/policy/memory_donors.h"
#include "core/policy/memory_room.h"
#include "core/verify/count_program.h"
#include "core/verify/license_server.h"
#include "core/verify/stop_and_resume.h"
#include "core/handover/swapping.h"

#define LONGEST_BACKOFF SECONDS(3600)
#define FIRST_LOOK SECONDS(2)

/* Whether it may be about to use tokens that a stopped solver still has. */
static bool _needs_count(const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (holder->allocs[i]
			    .pool.resource->hooks[HOOK_COUNT_PROGRAM] &&
		    usage_of_others(&holder->allocs[i], USE_LENT))
			return true;
	return false;
}

/* One that is spared was the victim of an earlier attempt. */
static bool _is_victim(const struct ledger *ledger, const struct holder *victim,
		       const struct holder *holder)
{
	return holder_is_victim_of(victim, holder) &&
	       (victim->saved.spared_until <= ledger->now);
}

static bool _must_wait(struct ledger *ledger, const struct holder *holder)
{
	if (ledger->recovering || memory_is_taken(ledger, holder))
		return true;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (_is_victim(ledger, ledger->moving[i], holder))
			return true;
	return usage_awaits_transit(holder) || _needs_count(holder);
}

static void _launch(struct ledger *ledger, struct holder *holder)
{
	/* slurmd keeps a suspend for a job that it does not have yet. */
	bool may_be_stopped = holder->saved.suspends || holder->info.restarts ||
			      holder->process.messages.resume_may_be_queued;
	msec_t ask_at = ledger->site.looks_at_starts ?
				(ledger->now + FIRST_LOOK) :
				NEVER;

	holder->saved.flags &= ~FLAG_NEEDS_MEMORY;
	verify_launch(&holder->process, ledger->now,
		      may_be_stopped ? ledger->now : ask_at, !may_be_stopped);
	ledger_wake(ledger, holder->process.inquiry.ask_at);
}

extern void launch_preempt(struct token_request *request, uint32_t preemptor)
{
	struct holder_list donors = donors_choose(request);

	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct candidate *candidate = &request->candidates[i];

		ASSERT(!candidate->chosen ||
		       !(candidate->loses_work || candidate->is_protected));
		if (candidate->chosen)
			enter_draining(request->ledger, candidate->holder,
				       candidate->is_owed ? CAUSE_OWNER :
							    CAUSE_PREEMPTED,
				       preemptor);
	}
	for (size_t i = 0; i < donors.count; i++)
		swapping_begin(request->ledger, donors.items[i]);
	free(donors.items);
}

/* The event log has no phase for a start, so this comes before the first. */
static void _start(struct ledger *ledger, struct holder *holder, msec_t moment)
{
	ASSERT(holder->saved.phase == PHASE_PENDING);
	holder->allocated_at = moment;
	holder->launched_at = holder->running_since = holder->lap_at = moment;
	phase_announce(ledger, holder, EVENT_START, 0);
}

extern void launch_allocated(struct ledger *ledger, struct holder *holder,
			     const struct saved_state *earlier)
{
	_start(ledger, holder, ledger->now);
	if (memory_is_overdrawn(ledger, holder))
		holder->saved.flags |= FLAG_NEEDS_MEMORY;
	if (_must_wait(ledger, holder)) {
		holder->saved.rollbacks = earlier->rollbacks;
		enter_holding(ledger, holder);
	} else {
		_launch(ledger, holder);
		phase_set(ledger, holder, PHASE_RUNNING, CAUSE_NONE);
	}
}

extern void launch_found_running(struct ledger *ledger, struct holder *holder)
{
	_start(ledger, holder, holder->info.started_at);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].usage->excess_is_excused = true;
	verify_launch(&holder->process, ledger->now, NEVER, true);
	phase_set(ledger, holder, PHASE_RUNNING, CAUSE_NONE);
}

static void _end_hold(struct ledger *ledger, struct holder *holder)
{
	msec_t held = ledger->now - holder->saved.since;

	holder->saved.flags &= ~FLAG_UNLAUNCHED;
	holder->hold_placed = false;
	if (holder->saved.phase != PHASE_HOLDING) {
		ledger_do(ledger, EFFECT_SAVE, holder);
		return;
	}
	holder->saved.rollbacks = 0;
	holder->saved.retry_at = 0;
	holder->launched_at = holder->running_since = holder->lap_at =
		ledger->now;
	holder->deadline = 0;
	hook_run_forget(holder);
	phase_set(ledger, holder, PHASE_RUNNING, CAUSE_NONE);
	phase_announce(ledger, holder, EVENT_LAUNCH, held);
	ledger_unblock_pending(ledger);
}

extern void launch_adopt(struct ledger *ledger, struct holder *holder)
{
	ASSERT(holder_is_unlaunched(holder));
	ledger_do(ledger, EFFECT_ADOPT, holder);
	swapping_begin_for_adopted(ledger, holder);
	_end_hold(ledger, holder);
	verify_anew(&holder->process, ledger->now);
}

/*
 * Or one urgent job after another would keep them suspended, all in vain.
 * Returns whether a server or a node has named one, so that another is worth a
 * try.
 */
static bool _spare_culprits(struct ledger *ledger, const struct holder *holder,
			    enum cause cause, msec_t until)
{
	/* A count does not say who has kept a checkout. */
	bool blames_all = (cause == CAUSE_SERVER) &&
			  holder->settings.has_hook[HOOK_COUNT_PROGRAM];
	bool is_named = false;

	if (cause == CAUSE_MEMORY)
		return swapping_blame(ledger, holder,
				      !memory_is_hopeless(ledger, holder));
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		struct holder *victim = ledger->moving[i];
		bool is_late = holder_is_victim_of(victim, holder) &&
			       (victim->saved.phase == PHASE_DRAINING);

		if (is_late && (cause == CAUSE_SERVER) &&
		    license_server_blame(ledger, victim)) {
			is_named = true;
		} else if (is_late || (blames_all && holder_is_lent(victim) &&
				       holder_shares_a_pool(victim, holder))) {
			victim->saved.spared_until =
				max64(victim->saved.spared_until, until);
			ledger_do(ledger, EFFECT_SAVE, victim);
		}
	}
	return is_named;
}

/*
 * Slurm can queue only a batch job again. Any other is suspended unlaunched, as
 * is one whose requeue has failed.
 */
static void _roll_back(struct ledger *ledger, struct holder *holder,
		       enum cause cause)
{
	struct saved_state *saved = &holder->saved;
	msec_t first = holder_first_pause(holder);
	bool requeues = holder->info.is_batch && !holder->is_rolled_back;

	if (!phase_request(ledger, holder,
			   requeues ? EFFECT_REQUEUE : EFFECT_SUSPEND) ||
	    holder->is_rolled_back)
		return;
	holder->is_rolled_back = true;
	saved->retry_at = ledger->now + backoff(first, saved->rollbacks++,
						max64(first, LONGEST_BACKOFF));
	saved->cause = cause;
	if (_spare_culprits(ledger, holder, cause, ledger->now + first) &&
	    (saved->rollbacks == 1))
		saved->retry_at = ledger->now;
	ledger_do(ledger, EFFECT_SAVE, holder);
	phase_announce(ledger, holder, EVENT_ROLLBACK, 0);
}

/* What its victims still owe it: a stop outweighs a hook, and that a delay. */
static enum cause _victims_obstacle(struct ledger *ledger,
				    const struct holder *holder, bool *failed)
{
	enum cause obstacle = CAUSE_NONE;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *victim = ledger->moving[i];

		if (!_is_victim(ledger, victim, holder) ||
		    (victim->saved.phase != PHASE_DRAINING))
			continue;
		*failed |= victim->release_failed;
		if (victim->process.inquiry.seen & SEEN_UNREACHABLE)
			obstacle = CAUSE_NODE;
		else if (obstacle == CAUSE_NODE)
			continue;
		else if ((victim->process.state != PROCESS_STOPPED) ||
			 (victim->drained && !holder_awaits_answer(victim)))
			obstacle = CAUSE_TOKENS;
		else if (!obstacle)
			obstacle = (victim->drained ||
				    !license_server_saw_stop(victim)) ?
					   CAUSE_SERVER :
					   CAUSE_HOOK;
	}
	return obstacle;
}

static enum cause _obstacle(struct ledger *ledger, struct holder *holder,
			    bool *failed)
{
	enum cause obstacle = _victims_obstacle(ledger, holder, failed);

	if (obstacle)
		return obstacle;
	if (holder->process.state == PROCESS_UNKNOWN)
		return CAUSE_NODE;
	if (ledger->recovering)
		return CAUSE_TOKENS;
	if (!usage_has_room_for(holder))
		return usage_awaits_silent_node(holder) ? CAUSE_NODE :
							  CAUSE_TOKENS;
	if (memory_is_taken(ledger, holder))
		return CAUSE_MEMORY;
	if (!usage_has_room_at_servers(holder) ||
	    !license_server_is_heard(holder))
		return CAUSE_SERVER;
	if (_needs_count(holder) &&
	    (count_program_admits(ledger, holder) != RUN_PASSED))
		return CAUSE_SERVER;
	return CAUSE_NONE;
}

/*
 * Not onto a victim's memory: once suspended, the job would wait for that
 * victim's checkouts, and the victim for its memory.
 */
static bool _may_proceed(const struct ledger *ledger,
			 const struct holder *holder)
{
	return holder->settings.proceed && usage_has_room_for(holder) &&
	       !ledger->recovering &&
	       (holder->process.state != PROCESS_UNKNOWN) &&
	       !holder_has_memory_at_stake(holder);
}

extern void launch_advance(struct ledger *ledger, struct holder *holder)
{
	bool failed = false, proceed = holder->settings.proceed;
	enum cause obstacle = _obstacle(ledger, holder, &failed);
	bool overdue;

	ASSERT(holder->saved.phase == PHASE_HOLDING);
	/* Its victims run on until its nodes are up. */
	if (obstacle && holder->info.is_booting) {
		holder->deadline =
			ledger->now + holder->settings.release_timeout;
		obstacle = CAUSE_BOOT;
	}
	/* Swapping takes as long as the job is large. */
	if (obstacle == CAUSE_MEMORY)
		holder->deadline =
			max64(holder->deadline,
			      swapping_last_progress(ledger, holder) +
				      holder->settings.release_timeout);
	overdue = ledger_is_due(ledger, holder->deadline);
	if (!obstacle || (overdue && (obstacle == CAUSE_SERVER) &&
			  _may_proceed(ledger, holder))) {
		if (phase_request(ledger, holder, EFFECT_LAUNCH)) {
			_launch(ledger, holder);
			_end_hold(ledger, holder);
		}
	} else if (failed || holder->is_rolled_back) {
		_roll_back(ledger, holder, CAUSE_HOOK);
	} else if (memory_is_hopeless(ledger, holder)) {
		_roll_back(ledger, holder, CAUSE_MEMORY);
	} else if (!overdue) {
		phase_set_cause(ledger, holder, obstacle);
	} else if (proceed && (obstacle == CAUSE_HOOK) &&
		   !ledger_is_due(ledger, holder->deadline + SECONDS(2))) {
		/* The hook is being killed, and will then be forgiven. */
	} else {
		_roll_back(ledger, holder,
			   ((obstacle == CAUSE_SERVER) ||
			    (obstacle == CAUSE_NODE) ||
			    (obstacle == CAUSE_MEMORY)) ?
				   obstacle :
				   CAUSE_TIMEOUT);
	}
}
