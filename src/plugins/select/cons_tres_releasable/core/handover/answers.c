/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/answers.h"

#include <stdlib.h>

#include "core/handover/enter.h"
#include "core/handover/job_end.h"
#include "core/handover/launch.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "core/state/earlier_hooks.h"
#include "core/state/job_record.h"
#include "core/verify/count_program.h"
#include "core/verify/lost_launch.h"
#include "core/verify/stop_and_resume.h"
#include "core/handover/swapping.h"
#include "core/verify/unconfirmed.h"

#define DOUBT_POLL 250

static void _note_coreless(struct ledger *ledger, struct holder *holder)
{
	if (holder->info.coreless == !!(holder->saved.flags & FLAG_CORELESS))
		return;
	holder->saved.flags ^= FLAG_CORELESS;
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void answers_from_slurm(struct ledger *ledger, struct holder *holder,
			       const struct holder_info *info)
{
	ASSERT((holder->info.status != STATUS_GONE) ||
	       (info->status == STATUS_GONE));
	if (holder->info.may_be_in_prolog && !info->may_be_in_prolog) {
		holder->process.launched_at = ledger->now;
		ledger_unblock_pending(ledger);
	}
	holder->info = *info;
	if (holder->saved.phase == PHASE_PENDING)
		return;
	if (info->status < STATUS_COMPLETING) {
		_note_coreless(ledger, holder);
		return;
	}
	if (holder->saved.phase != PHASE_ENDED)
		job_end_begin(ledger, holder, ENDING_KILLED, NULL, NULL);
	if ((info->status == STATUS_GONE) && !holder->settled)
		job_end_settle(ledger, holder);
	job_record_update(ledger, holder);
}

/* A job is unlaunched and UNKNOWN only after a restart. */
static void _answer_for_unlaunched(struct ledger *ledger, struct holder *holder,
				   unsigned seen)
{
	struct process *process = &holder->process;

	ASSERT(process->state == PROCESS_UNKNOWN);
	if (seen & (SEEN_RUNNING | SEEN_STOPPED)) {
		launch_adopt(ledger, holder);
	} else if (seen & (SEEN_BUSY | SEEN_UNREACHABLE)) {
		verify_anew(process, ledger->now + SECONDS(1));
		process->inquiry.seen = seen;
	} else {
		unconfirmed_drop_all(ledger, holder);
		process_set(process, PROCESS_NOT_LAUNCHED);
		verify_anew(process, NEVER);
	}
}

/* Found stopped, it may have let go, and so must come back as a victim does. */
static bool _may_be_a_lost_victim(const struct holder *holder)
{
	return (holder->process.state == PROCESS_UNKNOWN) &&
	       (holder->info.status == STATUS_RUNNING) &&
	       (holder->saved.phase == PHASE_RUNNING) &&
	       holder_can_release(holder);
}

/*
 * Whether an earlier controller must have trusted the job's stop, and died
 * before it had saved that: it has let more run than would fit beside the job.
 */
static bool _stop_was_trusted(const struct ledger *ledger,
			      const struct holder *holder)
{
	for (size_t i = 0; i < holder->slurm_count; i++) {
		int64_t launched = 0;

		for (size_t j = 0; j < ledger->holder_count; j++) {
			const struct holder *other = ledger->holders[j];

			if (!holder_is_unlaunched(other) &&
			    (other->saved.phase != PHASE_ENDED) &&
			    (other->charged ||
			     (other->saved.phase == PHASE_DRAINING) ||
			     (other->process.state == PROCESS_RUNNING)))
				launched += holder_count(
					other, holder->allocs[i].pool);
		}
		if (launched > holder->allocs[i].usage->total)
			return true;
	}
	return false;
}

/*
 * proctrack/linuxproc does not signal a task between its fork and its exec, and
 * slurmstepd refuses a second suspend. So the job is continued and stopped
 * anew.
 */
static void _settle_unproven_stop(struct ledger *ledger, struct holder *holder)
{
	struct process *process = &holder->process;
	bool is_ours = process->messages.first_sent_at &&
		       (holder->saved.why != CAUSE_RECOVERED);

	if ((ledger->config.mode == MODE_OBSERVE) ||
	    (holder->saved.phase == PHASE_RELEASED) ||
	    (holder->saved.phase == PHASE_WAITING) ||
	    (!is_ours && _stop_was_trusted(ledger, holder))) {
		verify_accept_stop(process, ledger->now);
	} else if (is_ours ||
		   (!ledger->recovering && usage_has_room_for(holder))) {
		verify_redo(process, ledger->now);
		ledger_do(ledger, EFFECT_REDO_STOP, holder);
	} else {
		verify_anew(process, ledger->now + DOUBT_POLL);
	}
}

static void _answer_for_launched(struct ledger *ledger, struct holder *holder,
				 unsigned seen)
{
	struct process *process = &holder->process;
	bool is_lost_victim = _may_be_a_lost_victim(holder);
	/* Never continue a job whose tokens another may be using. */
	bool may_resume = holder->charged &&
			  !resume_must_wait(ledger, holder) && !is_lost_victim;

	switch (verify_answer(holder, seen, ledger->now, may_resume)) {
	case FINDING_TELL_AGAIN:
		/* The message can outlive this controller, so it must be saved.
		 */
		holder->has_record |= ledger->config.mode != MODE_OBSERVE;
		ledger_do(ledger, EFFECT_TELL_NODES, holder);
		break;
	case FINDING_UNPROVEN_STOP:
		_settle_unproven_stop(ledger, holder);
		break;
	case FINDING_NONE:
		break;
	}

	if (lost_launch_answered(ledger, holder, seen))
		ledger_do(ledger, EFFECT_END_LOST_JOB, holder);
	if (is_lost_victim && (process->inquiry.contradictions >= 2))
		suspend_recover(ledger, holder);
	else if ((seen & SEEN_RUNNING) && holder_is_lent(holder) &&
		 (holder->saved.phase != PHASE_DRAINING))
		enter_draining(ledger, holder, holder->saved.why,
			       holder->saved.other);
}

extern void answers_from_steps(struct ledger *ledger, uint32_t job_id,
			       uint32_t request_id, unsigned seen)
{
	struct holder *holder = ledger_find(ledger, job_id);
	bool was_unknown;

	ASSERT(request_id);
	if (!holder || (holder->process.inquiry.request_id != request_id))
		return;
	was_unknown = holder->process.state == PROCESS_UNKNOWN;
	if ((seen & SEEN_HOOK_FAILED) && !holder_is_unlaunched(holder))
		holder->process.hook_failed =
			holder->info.status == STATUS_SUSPENDED;
	seen &= ~SEEN_HOOK_FAILED;
	if (holder_is_unlaunched(holder))
		_answer_for_unlaunched(ledger, holder, seen);
	else
		_answer_for_launched(ledger, holder, seen);
	job_record_update(ledger, holder);
	if (was_unknown && (holder->process.state != PROCESS_UNKNOWN))
		ledger_unblock_pending(ledger);
}

extern void answers_with_pids(struct ledger *ledger, uint32_t job_id,
			      uint32_t request_id, unsigned seen,
			      struct pid_list pids)
{
	struct holder *holder = ledger_find(ledger, job_id);

	/* Only a job that is stopped in every step gets no new ones. */
	if (holder && pids.count &&
	    (holder->process.inquiry.request_id == request_id) &&
	    (seen == SEEN_STOPPED))
		holder_set_pids(holder, pids);
	else
		free(pids.items);
}

extern void answers_with_memory(struct ledger *ledger, uint32_t job_id,
				uint32_t request_id, unsigned seen,
				const struct memory_list *reports)
{
	struct holder *holder = ledger_find(ledger, job_id);

	if (holder && (holder->process.inquiry.request_id == request_id) &&
	    !(seen & ~(SEEN_STOPPED | SEEN_HOOK_FAILED)))
		swapping_reported(ledger, holder, reports);
}

extern void answers_from_node(struct ledger *ledger, uint32_t job_id,
			      uint32_t request_id, unsigned seen)
{
	/* The run may have become a past one since it was asked about. */
	for (size_t at = ledger_position(ledger, job_id);
	     (at < ledger->holder_count) &&
	     (ledger->holders[at]->job_id == job_id);
	     at++)
		unconfirmed_answered(ledger, ledger->holders[at], request_id,
				     seen);
}

extern void answers_from_hook(struct ledger *ledger,
			      const struct hook_result *result)
{
	struct holder *holder = ledger_find(ledger, result->job_id);

	if (!holder || !hook_run_ended(ledger, holder, result))
		return;
	if (result->outcome != HOOK_SUCCEEDED)
		earlier_hooks_failed(ledger, holder,
				     result->outcome == HOOK_SAID_NO);
	else if (holder->hook_run.hook == HOOK_COUNT_PROGRAM)
		count_program_counted(ledger, holder, result);
}
