/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ENDED: from a job's end in Slurm until nothing of it can be left. */
#include "machine.h"
#include "phases.h"

/* Slurm does not report the end of an epilog. */
#define EPILOG_POLL 250

/* Time for Slurm's kill to work, and for a late launch to arrive. */
#define DOWN_NODE_POLL SECONDS(3)

static void _await_epilog(struct ledger *ledger, const struct holder *holder,
			  bool someone_waits)
{
	/* Most epilogs are over at once, so look often at first. */
	msec_t pause = most((ledger->now - holder->story.since) / 16, 1);

	ledger_wake(ledger,
		    ledger->now + (someone_waits ? least(pause, EPILOG_POLL) :
						   EPILOG_POLL));
}

/* Slurm frees the licenses of a job on a DOWN node without hearing from it. */
static bool _awaits_down_nodes(struct ledger *ledger, struct holder *holder)
{
	msec_t delay = holder_policy(holder).down_node_delay;

	if (!holder_is_orphan(holder) || !delay ||
	    (ledger->config.mode == MODE_OBSERVE))
		return false;
	if (!holder->orphaned_at) {
		holder->orphaned_at = ledger->now;
		holder->watch.confirmed = false;
		holder->watch.ask_at = ledger->now + DOWN_NODE_POLL;
		machine_settle(ledger, holder);
		ledger_do(ledger, EFFECT_REPORT_ORPHAN, holder);
	}
	if (holder->watch.confirmed ||
	    ledger_is_due(ledger, holder->orphaned_at + delay)) {
		ledger_do(ledger, EFFECT_REPORT_ORPHAN, holder);
		return false;
	}
	phase_ask_nodes(ledger, holder, EFFECT_ASK_DOWN_NODES);
	return true;
}

extern void ended_nodes_answered(struct ledger *ledger, struct holder *holder,
				 unsigned seen)
{
	holder->watch.ticket = 0;
	holder->watch.seen = seen;
	holder->watch.confirmed = !seen;
	holder->watch.ask_at = ledger->now + DOWN_NODE_POLL;
}

static void _settle(struct ledger *ledger, struct holder *holder)
{
	machine_settle(ledger, holder);
	holder->settled = true;
	/* slurmd takes a step that stops as it is being killed for gone. */
	if (holder->ended_while_stopping)
		ledger_do(ledger, EFFECT_SWEEP, holder);
	phase_unblock_pending(ledger);
	ledger_wake(ledger, ledger->now);
}

extern void ended_advance(struct ledger *ledger, struct holder *holder,
			  bool someone_waits)
{
	if (holder->facts.status == STATUS_COMPLETING) {
		_await_epilog(ledger, holder, someone_waits);
		return;
	}
	if (!holder->settled && !_awaits_down_nodes(ledger, holder))
		_settle(ledger, holder);

	if ((holder->story.flags & FLAG_CLEANUP) &&
	    (errand_run(ledger, holder, HOOK_POST_CANCEL, NEVER) !=
	     ERRAND_BUSY)) {
		holder->story.flags &= ~FLAG_CLEANUP;
		ledger_do(ledger, EFFECT_SAVE, holder);
		ledger_wake(ledger, ledger->now);
	}
}
