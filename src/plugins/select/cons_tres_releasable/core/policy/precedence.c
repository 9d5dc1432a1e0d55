/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/precedence.h"

/* For a stop, an epilog and a resume, on top of a time limit. */
#define HANDOVER_MARGIN SECONDS(30)

static bool _can_wait(msec_t slack, msec_t duration)
{
	return (slack == NEVER) ||
	       ((duration != NEVER) && (duration + HANDOVER_MARGIN <= slack));
}

/* A suspend would lose its launch. */
static bool _has_yet_to_launch(const struct holder *holder)
{
	return holder_is_unlaunched(holder) || holder->info.configuring ||
	       holder->info.may_be_in_prolog;
}

static bool _has_waited_enough(const struct holder *holder, msec_t now)
{
	return holder_time_suspended(holder, now) >=
	       holder->settings.max_suspend_time;
}

/* When its resources' keys and a failed handover stop protecting it. */
static msec_t _protected_until(const struct holder *holder, msec_t now,
			       bool is_owed)
{
	msec_t min_run_time = holder->settings.min_run_time;
	msec_t running_since = (holder->saved.phase == PHASE_REACQUIRING) ?
				       now :
				       holder->running_since;

	if (is_owed && holder_can_be_victim(holder))
		return holder->saved.spared_until;
	if ((holder->saved.suspends >= holder->settings.max_suspends) ||
	    _has_waited_enough(holder, now) || !holder_can_be_victim(holder))
		return NEVER;
	return max64(holder->saved.spared_until,
		     min_run_time ? (running_since + min_run_time) : 0);
}

extern struct permission precedence_may_take(const struct ledger *ledger,
					     const struct taker *taker,
					     const struct holder *holder,
					     struct rival rival, bool is_owed)
{
	bool can_wait =
		_can_wait(min64(holder->info.slack, holder->slack_of_waiters),
			  taker->time_limit);
	struct permission permission = {
		.overrides_claim =
			can_wait &&
			(holder->saved.spared_until <= ledger->now) &&
			(is_owed || !_has_waited_enough(holder, ledger->now)),
		.protection_ends = NEVER,
	};
	msec_t until;

	/* The parts of a heterogeneous job cannot be held as one. */
	if (taker->is_choice || taker->is_heterogeneous ||
	    (rival.mode == PREEMPT_OFF) || rival.in_other_reservation ||
	    !holder->charged || (holder->saved.phase == PHASE_ENDED)) {
		permission.tokens = TAKE_NEVER;
	} else if (_has_yet_to_launch(holder) || rival.is_configuring) {
		permission.tokens = TAKE_AFTER_LAUNCH;
	} else if (holder->process.node_count) {
		permission.tokens = TAKE_AFTER_NODE;
	} else if (!can_wait && (rival.mode == PREEMPT_SUSPEND)) {
		permission.tokens = TAKE_RESERVED;
	} else if ((until = _protected_until(holder, ledger->now, is_owed)) >
		   ledger->now) {
		permission.tokens = TAKE_PROTECTED;
		permission.protection_ends = until;
	} else {
		permission.tokens = TAKE_NOW;
	}
	return permission;
}

/* Whether it could be seen to stop, and is not known to keep its tokens then.
 */
static bool _can_be_suspended(const struct ledger *ledger,
			      const struct holder *holder)
{
	return holder->info.is_suspendable && holder_can_release(holder) &&
	       !holder->process.node_count &&
	       (holder->saved.spared_until <= ledger->now);
}

extern bool precedence_may_give_headroom(const struct ledger *ledger,
					 const struct holder *holder)
{
	return (holder->saved.phase == PHASE_RUNNING) &&
	       !_has_yet_to_launch(holder) &&
	       _can_wait(holder->info.slack, NEVER) &&
	       _can_be_suspended(ledger, holder);
}

extern bool precedence_outranks(const struct ledger *ledger,
				struct standing job, struct standing other)
{
	return ledger->site.may_preempt ? ledger->site.may_preempt(job, other) :
					  (job.rank > other.rank);
}

extern bool precedence_may_borrow(const struct ledger *ledger,
				  const struct taker *taker,
				  const struct holder *victim,
				  struct ownership ownership)
{
	return taker->is_suspendable && !taker->is_heterogeneous &&
	       _can_wait(taker->slack, victim->info.time_left) &&
	       !_has_waited_enough(victim, ledger->now) &&
	       (ownership.other_is_within ||
		!precedence_outranks(ledger, taker->standing,
				     victim->info.standing));
}

static bool _goes_before(const struct ledger *ledger, const struct holder *a,
			 const struct holder *b)
{
	if (precedence_outranks(ledger, a->info.standing, b->info.standing))
		return true;
	if (precedence_outranks(ledger, b->info.standing, a->info.standing))
		return false;
	if (holder_is_unlaunched(b))
		return true;
	return (a->launched_at != b->launched_at) ?
		       (a->launched_at < b->launched_at) :
		       (a->job_id < b->job_id);
}

extern enum debt precedence_may_reclaim(const struct ledger *ledger,
					const struct holder *victim,
					const struct holder *newcomer)
{
	const struct holder_info *info = &newcomer->info;
	struct ownership ownership =
		owners_compare(ledger, party_of(victim), newcomer);

	/* Slurm lets a reservation's job preempt whatever its rank. */
	if (holder_is_victim_of(victim, newcomer) ||
	    holder_is_reclaimed_by(victim, newcomer) ||
	    ownership.other_is_within ||
	    !(ownership.is_within || _goes_before(ledger, victim, newcomer)))
		return DEBT_NONE;
	if ((info->license_reservation &&
	     (info->license_reservation != victim->info.license_reservation)) ||
	    !((ownership.is_within && info->is_killable &&
	       holder_can_be_victim(newcomer)) ||
	      (_can_be_suspended(ledger, newcomer) &&
	       _can_wait(info->slack, victim->info.time_left))))
		return DEBT_BAD;
	if (_has_yet_to_launch(newcomer))
		return DEBT_AFTER_LAUNCH;
	if (!ownership.is_within && newcomer->saved.owed_since &&
	    (newcomer->saved.owed_since <= victim->in_line_since) &&
	    !precedence_outranks(ledger, victim->info.standing, info->standing))
		return DEBT_IF_NEED_BE;
	return DEBT_DUE;
}

extern int precedence_resume_order(const struct holder *a,
				   const struct holder *b)
{
	/* The suspensions that it has caused change who is within a share. */
	if (a->has_reclaimed != b->has_reclaimed)
		return a->has_reclaimed ? -1 : 1;
	if (a->is_within_share != b->is_within_share)
		return a->is_within_share ? -1 : 1;
	if (a->info.standing.rank != b->info.standing.rank)
		return (a->info.standing.rank > b->info.standing.rank) ? -1 : 1;
	if (a->in_line_since != b->in_line_since)
		return (a->in_line_since < b->in_line_since) ? -1 : 1;
	return (a->job_id > b->job_id) - (a->job_id < b->job_id);
}
