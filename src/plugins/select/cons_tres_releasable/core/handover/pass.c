/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One pass of the machine over all holders. */
#include <stdlib.h>

#include "core/handover/handover.h"
#include "core/handover/phase.h"

/* Each starts agent threads, which can take the CPU while we hold the locks. */
#define REQUESTS_PER_PASS 4

/* Slurm does not report an operator's changes. */
#define IDLE_POLL SECONDS(2)

static void _advance_gang(struct ledger *ledger, struct holder *holder)
{
	enum phase phase = holder->saved.phase;

	if (holder->leave_gang) {
		if ((holder->info.status == STATUS_SUSPENDED) &&
		    phase_request(ledger, holder, EFFECT_LEAVE_GANG)) {
			holder->leave_gang = false;
			holder->rejoin_gang = true;
		}
	} else if (holder->rejoin_gang && (phase == PHASE_RUNNING) &&
		   !process_awaits_resume(&holder->process, ledger->now) &&
		   !ledger->recovering && !holder_is_operator_held(holder) &&
		   phase_request(ledger, holder, EFFECT_JOIN_GANG)) {
		holder->rejoin_gang = false;
	}
}

static void _advance_holder(struct ledger *ledger, struct holder *holder,
			    bool someone_waits)
{
	if (holder->info.status >= STATUS_COMPLETING) {
		enum job_status status = holder->info.status;

		handover_ended(ledger, holder, ENDING_KILLED);
		holder->info.status = status;
	}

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
	case PHASE_ENDED:
		job_end_advance(ledger, holder, someone_waits);
		return;
	default:
		break;
	}
	phase_note_process(ledger, holder);
	phase_ask_nodes(ledger, holder, EFFECT_ASK_NODES);
	_advance_gang(ledger, holder);
}

static int _compare_victims(const void *a, const void *b)
{
	return usage_resume_order(*(struct holder *const *) a,
				  *(struct holder *const *) b);
}

static void _advance_lent(struct ledger *ledger)
{
	struct holder **victims = NULL;
	size_t count = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if ((ledger->moving[i]->saved.phase == PHASE_RELEASED) ||
		    (ledger->moving[i]->saved.phase == PHASE_WAITING))
			APPEND(victims, count, ledger->moving[i]);
	if (count)
		qsort(victims, count, sizeof(*victims), _compare_victims);
	for (size_t i = 0; i < count; i++)
		resume_advance_lent(ledger, victims[i]);
	free(victims);
}

/* Only now has the caller carried out the last effects that name them. */
static void _forget_settled(struct ledger *ledger)
{
	for (size_t i = ledger->holder_count; i--;) {
		struct holder *holder = ledger->holders[i];

		if (holder->settled && !(holder->saved.flags & FLAG_CLEANUP))
			ledger_remove(ledger, holder);
	}
}

extern void handover_advance(struct ledger *ledger)
{
	bool in_handover = false;

	ledger->wake_at = ledger->now + IDLE_POLL;
	ledger->requests_left = REQUESTS_PER_PASS;
	ledger->revision++;
	_forget_settled(ledger);
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		in_handover |= ledger->moving[i]->saved.phase != PHASE_ENDED;
	if (in_handover)
		ledger_wake(ledger, ledger->now + SECONDS(1));

	for (size_t i = 0; i < ledger->holder_count; i++)
		_advance_holder(ledger, ledger->holders[i],
				in_handover || ledger->job_awaits_change);
	for (size_t i = 0; in_handover && (i < ledger->holder_count); i++)
		if (ledger->holders[i]->saved.phase == PHASE_HOLDING)
			launch_advance(ledger, ledger->holders[i]);
	_advance_lent(ledger);

	if (ledger_is_due(ledger, ledger->schedule_at)) {
		ledger->schedule_at = NEVER;
		ledger->job_awaits_change = false;
		ledger_push(ledger, (struct effect){ .kind = EFFECT_SCHEDULE });
	}
}
