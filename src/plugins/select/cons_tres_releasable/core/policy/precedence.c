/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/precedence.h"

/* When MinRunTime, MaxSuspends and a failed handover stop protecting it. */
static msec_t _protected_until(const struct holder *holder, msec_t now)
{
	msec_t min_run_time = holder->settings.min_run_time;
	msec_t running_since = (holder->saved.phase == PHASE_REACQUIRING) ?
				       now :
				       holder->running_since;

	if ((holder->saved.suspends >= holder->settings.max_suspends) ||
	    !holder_can_release(holder))
		return NEVER;
	return max64(holder->saved.spared_until,
		     min_run_time ? (running_since + min_run_time) : 0);
}

extern struct permission precedence_may_take(const struct ledger *ledger,
					     const struct taker *taker,
					     const struct holder *holder,
					     struct rival rival)
{
	struct permission permission = {
		.overrides_claim = holder->saved.spared_until <= ledger->now,
		.protection_ends = NEVER,
	};
	msec_t until;

	/* The parts of a heterogeneous job cannot be held as one. */
	if (taker->is_choice || taker->is_heterogeneous ||
	    (rival.mode == PREEMPT_OFF) || rival.in_other_reservation ||
	    !holder->charged || (holder->saved.phase == PHASE_ENDED)) {
		permission.tokens = TAKE_NEVER;
	} else if (holder_is_unlaunched(holder) || rival.is_configuring) {
		/* A suspend would lose its launch. */
		permission.tokens = TAKE_AFTER_LAUNCH;
	} else if (holder->process.node_count) {
		permission.tokens = TAKE_AFTER_NODE;
	} else if ((until = _protected_until(holder, ledger->now)) >
		   ledger->now) {
		permission.tokens = TAKE_PROTECTED;
		permission.protection_ends = until;
	} else {
		permission.tokens = TAKE_NOW;
	}
	return permission;
}

extern int precedence_resume_order(const struct holder *a,
				   const struct holder *b)
{
	if (a->info.rank != b->info.rank)
		return (a->info.rank > b->info.rank) ? -1 : 1;
	if (a->suspended_at != b->suspended_at)
		return (a->suspended_at < b->suspended_at) ? -1 : 1;
	return (a->job_id > b->job_id) - (a->job_id < b->job_id);
}
