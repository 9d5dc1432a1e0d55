/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ENDED: from a job's end in Slurm until nothing of it can be left. */
#include "core/handover/handover.h"
#include "core/handover/phase.h"

/* Slurm does not report the end of an epilog. */
#define EPILOG_POLL 250

/* Time for Slurm's kill to work, and for a late launch to arrive. */
#define ORPHAN_POLL SECONDS(3)

/* A node that has just answered a kill should soon answer again. */
#define MISSED_KILL_PATIENCE SECONDS(30)

static void _await_epilog(struct ledger *ledger, const struct holder *holder,
			  bool someone_waits)
{
	/* Most epilogs are over at once, so look often at first. */
	msec_t pause = max64((ledger->now - holder->saved.since) / 16, 1);

	ledger_wake(ledger,
		    ledger->now + (someone_waits ? min64(pause, EPILOG_POLL) :
						   EPILOG_POLL));
}

/* Slurm frees a job's tokens without proof that its processes are gone. */
static bool _may_run_on(struct ledger *ledger, struct holder *holder)
{
	msec_t delay = holder->info.kill_in_doubt ?
			       MISSED_KILL_PATIENCE :
			       holder_settings(holder).down_node_delay;

	if (!holder_is_orphan(holder) || !delay ||
	    (ledger->config.mode == MODE_OBSERVE))
		return false;
	if (!holder->orphaned_at) {
		holder->orphaned_at = ledger->now;
		holder->process.confirmed = false;
		holder->process.ask_at = ledger->now + ORPHAN_POLL;
		handover_settle(ledger, holder);
		ledger_do(ledger, EFFECT_REPORT_ORPHAN, holder);
	}
	if (holder->process.confirmed ||
	    ledger_is_due(ledger, holder->orphaned_at + delay)) {
		ledger_do(ledger, EFFECT_REPORT_ORPHAN, holder);
		return false;
	}
	phase_ask_nodes(ledger, holder, EFFECT_ASK_FOR_REMAINS);
	return true;
}

extern void job_end_nodes_answered(struct ledger *ledger, struct holder *holder,
				   unsigned seen)
{
	holder->process.request_id = 0;
	holder->process.seen = seen;
	holder->process.confirmed = !seen;
	holder->process.ask_at = ledger->now + ORPHAN_POLL;
}

static void _settle(struct ledger *ledger, struct holder *holder)
{
	handover_settle(ledger, holder);
	holder->settled = true;
	/* slurmd takes a step that is stopping, or still starting, for gone. */
	if (holder->ended_while_stopping || holder->info.kill_in_doubt)
		ledger_do(ledger, EFFECT_ABORT_STEPS, holder);
	phase_unblock_pending(ledger);
	ledger_wake(ledger, ledger->now);
}

extern void job_end_advance(struct ledger *ledger, struct holder *holder,
			    bool someone_waits)
{
	if (holder->info.status == STATUS_COMPLETING) {
		_await_epilog(ledger, holder, someone_waits);
		return;
	}
	if (!holder->settled && !_may_run_on(ledger, holder))
		_settle(ledger, holder);

	if ((holder->saved.flags & FLAG_CLEANUP) &&
	    (hook_run_advance(ledger, holder, HOOK_POST_CANCEL, NEVER) !=
	     RUN_BUSY)) {
		holder->saved.flags &= ~FLAG_CLEANUP;
		ledger_do(ledger, EFFECT_SAVE, holder);
		ledger_wake(ledger, ledger->now);
	}
}
