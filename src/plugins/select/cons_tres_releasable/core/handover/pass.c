/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/pass.h"

#include "core/handover/job_end.h"
#include "core/handover/launch.h"
#include "core/handover/phase.h"
#include "core/handover/reclaim.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "core/state/invariants.h"
#include "core/state/job_record.h"
#include "core/verify/server_poll.h"
#include "core/verify/lost_launch.h"
#include "core/verify/stop_and_resume.h"
#include "core/handover/swapping.h"
#include "core/verify/unconfirmed.h"

/* Each starts agent threads, which can take the CPU while we hold the locks. */
#define REQUESTS_PER_PASS 4

/* Slurm does not report an operator's changes. */
#define IDLE_POLL SECONDS(2)
#define HANDOVER_POLL SECONDS(1)

extern void pass_gang_was_refused(struct ledger *ledger, uint32_t job_id)
{
	struct holder *holder = ledger_find(ledger, job_id);

	if (holder)
		holder->rejoin_gang = true;
	else
		ledger_push(
			ledger, NULL,
			(struct effect){ EFFECT_JOIN_GANG, .job_id = job_id });
}

extern void pass_gang_was_rebuilt(struct ledger *ledger)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		ledger->moving[i]->leave_gang |=
			ledger->moving[i]->info.status == STATUS_SUSPENDED;
}

static void _advance_gang(struct ledger *ledger, struct holder *holder)
{
	if (holder->leave_gang) {
		if ((holder->info.status == STATUS_SUSPENDED) &&
		    phase_request(ledger, holder, EFFECT_LEAVE_GANG)) {
			holder->leave_gang = false;
			holder->rejoin_gang = true;
		}
	} else if (holder->rejoin_gang &&
		   (holder->saved.phase == PHASE_RUNNING) &&
		   !suspend_must_wait(ledger, holder) &&
		   !resume_must_wait(ledger, holder) &&
		   !holder_is_operator_held(holder) &&
		   phase_request(ledger, holder, EFFECT_JOIN_GANG)) {
		holder->rejoin_gang = false;
	}
}

static void _ask_steps(struct ledger *ledger, struct holder *holder)
{
	struct effect ask = { .kind = EFFECT_ASK_STEPS };

	if (!ledger_is_due(ledger, verify_next_question(holder, ledger->now)))
		return;
	ask.request_id = ledger_new_request_id(ledger);
	ask.looks_for_launch = lost_launch_is_possible(ledger, holder);
	verify_asked(holder, ask.request_id, ledger->now, ledger->recovering);
	ledger_push(ledger, holder, ask);
}

static void _advance_live(struct ledger *ledger, struct holder *holder)
{
	switch (holder->saved.phase) {
	case PHASE_RUNNING:
	case PHASE_HOLDING:
		if (holder->info.status == STATUS_SUSPENDED)
			suspend_drain_if_displaced(ledger, holder);
		break;
	case PHASE_DRAINING:
		suspend_advance(ledger, holder);
		break;
	case PHASE_REACQUIRING:
		resume_advance_reacquiring(ledger, holder);
		break;
	default:
		break;
	}
	starting_steps_advance(ledger, holder);
	swapping_advance(ledger, holder);
	_ask_steps(ledger, holder);
	_advance_gang(ledger, holder);
}

/* Only now has the caller carried out the last effects that name them. */
static void _forget_ended(struct ledger *ledger)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (job_end_is_over(ledger->moving[i]))
			ledger_remove(ledger, ledger->moving[i]);
}

static bool _is_in_handover(struct ledger *ledger)
{
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (ledger->moving[i]->saved.phase != PHASE_ENDED)
			return true;
	return false;
}

static void _report_shares(struct ledger *ledger)
{
	ledger_count_shares(ledger);
	for (size_t i = 0; i < ledger->shares.table_count; i++) {
		struct share_table *table = &ledger->shares.tables[i];

		if (!table->is_new)
			continue;
		table->is_new = false;
		ledger_push(ledger, NULL,
			    (struct effect){ .kind = EFFECT_REPORT_SHARES,
					     .resource = table->resource });
		ledger_schedule(ledger, ledger->now);
	}
}

extern void pass_run(struct ledger *ledger)
{
	bool in_handover;

	ASSERT(!ledger->bookkeeping.count && !ledger->actions.count);
	_forget_ended(ledger);
	in_handover = _is_in_handover(ledger);
	ledger->wake_at =
		ledger->now + (in_handover ? HANDOVER_POLL : IDLE_POLL);
	ledger->requests_left = REQUESTS_PER_PASS;
	ledger->revision++;
	ledger_count_shares(ledger);
	reclaim_headroom(ledger);

	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];

		unconfirmed_advance(ledger, holder);
		if (holder->saved.phase == PHASE_ENDED)
			job_end_advance(ledger, holder,
					in_handover ||
						ledger->job_awaits_change);
		else
			_advance_live(ledger, holder);
		job_record_update(ledger, holder);
	}
	for (size_t i = 0; in_handover && (i < ledger->holder_count); i++)
		if (ledger->holders[i]->saved.phase == PHASE_HOLDING)
			launch_advance(ledger, ledger->holders[i]);
	resume_advance_victims(ledger);
	for (size_t i = 0, end = ledger->servers.view_count ?
					 ledger_moving(ledger) :
					 0;
	     i < end; i++)
		server_poll_watch(ledger, ledger->moving[i],
				  in_handover || ledger->job_awaits_change);
	server_poll_advance(ledger);
	_report_shares(ledger);
	job_record_save_nodes(ledger);
	invariants_check(ledger);

	if (ledger_is_due(ledger, ledger->schedule_at)) {
		ledger->schedule_at = NEVER;
		ledger->job_awaits_change = false;
		ledger_do(ledger, EFFECT_SCHEDULE, NULL);
	}
}
