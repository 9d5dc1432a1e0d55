/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/job_end.h"

#include "core/handover/enter.h"
#include "core/state/job_record.h"
#include "core/verify/hook_run.h"
#include "core/verify/license_server.h"
#include "core/verify/stop_and_resume.h"

/* Slurm does not report the end of an epilog. */
#define EPILOG_POLL 250

static enum kill_gap _kill_gap(const struct ledger *ledger,
			       const struct holder *holder, enum ending ending)
{
	const struct process *process = &holder->process;
	bool is_starting =
		!process->steps_seen_at &&
		(ledger->now <=
		 holder->running_since + ledger->site.message_timeout);

	/* A resume that is not traceable may be waiting behind a suspend. */
	if ((holder->info.status == STATUS_SUSPENDED) ||
	    (process->state == PROCESS_STOP_SENT) ||
	    (process->state == PROCESS_UNKNOWN) ||
	    ((process->state == PROCESS_RESUME_SENT) &&
	     !process->messages.resume_is_traceable))
		return KILL_GAP_ALL_NODES;
	if ((ending != ENDING_BY_ITSELF) && holder->info.is_batch &&
	    is_starting)
		return KILL_GAP_BATCH_HOST;
	return KILL_GAP_NONE;
}

static void _kill(const struct ledger *ledger, struct holder *holder,
		  enum ending ending)
{
	struct process *process = &holder->process;

	process->kill_gap = _kill_gap(ledger, holder, ending);
	/* Slurm kills a stopped job without continuing it. */
	if (process->state == PROCESS_NOT_LAUNCHED)
		process_set(process, PROCESS_GONE);
	else if (process->state != PROCESS_STOPPED)
		process_set(process, PROCESS_KILL_SENT);
	process->messages = (struct messages){ 0 };
	verify_anew(process, NEVER);
}

/* A solver can die of its suspension before its node is asked if it runs. */
static void _note_last_resume(struct ledger *ledger, struct holder *holder,
			      enum ending ending)
{
	if ((holder->saved.phase != PHASE_REACQUIRING) ||
	    (holder->info.status != STATUS_RUNNING) ||
	    holder_is_unlaunched(holder))
		return;
	if (ending == ENDING_BY_ITSELF)
		enter_running(ledger, holder);
	holder->resumed_at = holder->lap_at;
}

extern void job_end_begin(struct ledger *ledger, struct holder *holder,
			  enum ending ending, const char *nodes,
			  const char *batch_host)
{
	struct saved_state *saved = &holder->saved;
	bool in_handover = saved->phase != PHASE_RUNNING;
	bool cleanup = (ending != ENDING_BY_ITSELF) &&
		       !holder_is_unlaunched(holder) &&
		       holder->settings.has_hook[HOOK_POST_CANCEL];

	ASSERT((saved->phase != PHASE_ENDED) && !holder->last_nodes);
	_note_last_resume(ledger, holder, ending);
	holder_lap(holder, ledger->now);
	_kill(ledger, holder, ending);
	holder->last_nodes = mem_copy_string(nodes);
	holder->batch_host = mem_copy_string(batch_host);
	holder->ended_by_preemption = ending == ENDING_PREEMPTED;
	holder->deadline = 0;
	holder->info.status = max64(holder->info.status, STATUS_COMPLETING);
	hook_run_forget(holder);

	saved->flags &= FLAG_UNLAUNCHED;
	saved->flags |= (holder->charged ? 0 : FLAG_LENT) |
			(cleanup ? FLAG_CLEANUP : 0);
	/* A job that ends in peace keeps the summary that it has. */
	holder->has_record =
		in_handover || cleanup || holder->process.node_count;
	phase_set(ledger, holder, PHASE_ENDED, saved->cause);
	phase_announce(ledger, holder, EVENT_END, 0);
}

extern void job_end_script_reported(struct holder *holder)
{
	if (holder->process.kill_gap == KILL_GAP_BATCH_HOST)
		holder->process.kill_gap = KILL_GAP_NONE;
}

static void _note_if_gone(struct ledger *ledger, struct holder *holder)
{
	if (process_is_idle(&holder->process) || holder->process.node_count)
		return;
	process_set(&holder->process, PROCESS_GONE);
	ledger_unblock_pending(ledger);
	ledger_wake(ledger, ledger->now);
}

extern void job_end_settle(struct ledger *ledger, struct holder *holder)
{
	ASSERT((holder->saved.phase == PHASE_ENDED) &&
	       (holder->info.status == STATUS_GONE) && !holder->settled);
	ledger_do(ledger, EFFECT_SETTLE, holder);
	holder->hold_placed = false;
	holder->settled = true;
	holder->saved.flags &= ~(FLAG_UNLAUNCHED | FLAG_LENT);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
	_note_if_gone(ledger, holder);
	ledger_unblock_pending(ledger);
	ledger_wake(ledger, ledger->now);
}

static void _await_epilog(struct ledger *ledger, const struct holder *holder,
			  bool someone_waits)
{
	/* Most epilogs are over at once, so look often at first. */
	msec_t pause = max64((ledger->now - holder->saved.since) / 16, 1);

	ledger_wake(ledger,
		    ledger->now + (someone_waits ? min64(pause, EPILOG_POLL) :
						   EPILOG_POLL));
}

extern void job_end_advance(struct ledger *ledger, struct holder *holder,
			    bool someone_waits)
{
	if (holder->info.status == STATUS_COMPLETING) {
		_await_epilog(ledger, holder, someone_waits);
		return;
	}
	_note_if_gone(ledger, holder);
	usage_count(holder, ledger->now);
	/* The hook is told the job's checkouts. */
	if (process_is_idle(&holder->process) &&
	    (holder->hook_run.status != RUN_BUSY) &&
	    (holder->hook_run.hook != HOOK_POST_CANCEL) &&
	    !license_server_saw_stop(holder))
		return;
	if ((holder->saved.flags & FLAG_CLEANUP) &&
	    (hook_run_advance(ledger, holder, HOOK_POST_CANCEL, NEVER) !=
	     RUN_BUSY)) {
		holder->saved.flags &= ~FLAG_CLEANUP;
		ledger_do(ledger, EFFECT_SAVE, holder);
		ledger_wake(ledger, ledger->now);
	}
}

extern bool job_end_is_over(const struct holder *holder)
{
	return holder->settled && process_is_idle(&holder->process) &&
	       !holder_awaits_answer(holder) &&
	       !(holder->saved.flags & FLAG_CLEANUP);
}
