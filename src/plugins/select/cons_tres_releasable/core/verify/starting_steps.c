/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/starting_steps.h"

/* From one step's end until the script's next srun has asked for another. */
#define LONGEST_GAP SECONDS(3)
/* The first srun to queue may be that of another of the script's loops. */
#define SHORTEST_GAP 500

/* A job that has had no step for this long is taken to need none soon. */
#define BUSY_TIME SECONDS(2)

/* Slurm does not tell a plugin that a step has ended or has queued. */
#define FIRST_POLL 20
#define FIRST_QUESTION_POLL 100
#define LONGEST_POLL SECONDS(1)

extern void verify_want_stop(struct process *process, msec_t now)
{
	if (!process->wish.since)
		process->wish.since = now;
	process->wish.is_renewed = true;
}

static bool _has_unseen_step(const struct holder *holder, msec_t now)
{
	const struct process *process = &holder->process;
	/* Only a question shows a stepmgr's steps, and it also bars new ones.
	 */
	bool may_have = holder->info.has_stepmgr ?
				(process->steps_seen_at < process->wish.since) :
				(holder->info.step_count > process->steps_seen);

	return may_have && (now < holder->info.steps_start_by);
}

static bool _is_between_steps(const struct holder *holder, msec_t now)
{
	const struct holder_info *info = &holder->info;
	const struct stop_wish *wish = &holder->process.wish;

	if (info->step_count || info->has_stepmgr)
		return false;
	if (wish->gap_began_at)
		return now < wish->gap_began_at + (info->has_queued_step ?
							   SHORTEST_GAP :
							   LONGEST_GAP);
	return wish->bars_steps ||
	       (info->last_step_at && (now < info->last_step_at + BUSY_TIME));
}

extern bool verify_awaits_step(const struct holder *holder, msec_t now)
{
	return holder->process.wish.since &&
	       (holder->info.status == STATUS_RUNNING) &&
	       (_has_unseen_step(holder, now) ||
		_is_between_steps(holder, now));
}

static msec_t _pause(const struct stop_wish *wish, msec_t first, msec_t now)
{
	return min64(first + ((now - wish->since) / 16), LONGEST_POLL);
}

extern void starting_steps_advance(struct ledger *ledger, struct holder *holder)
{
	struct stop_wish *wish = &holder->process.wish;
	bool gang_will_decide =
		holder->rejoin_gang && (holder->saved.phase == PHASE_RUNNING);

	if (!wish->is_renewed && !gang_will_decide)
		*wish = (struct stop_wish){ 0 };
	wish->is_renewed = false;
	if (verify_awaits_step(holder, ledger->now)) {
		if (!holder->info.step_count && !wish->gap_began_at)
			wish->gap_began_at = ledger->now;
		wish->bars_steps = true;
	}
	if (wish->bars_steps)
		ledger_wake(ledger, ledger->now + _pause(wish, FIRST_POLL,
							 ledger->now));
}

extern bool starting_steps_are_barred(const struct holder *holder)
{
	return holder->process.wish.bars_steps &&
	       (holder->saved.phase != PHASE_ENDED);
}

extern msec_t starting_steps_next_question(const struct holder *holder,
					   msec_t now)
{
	const struct process *process = &holder->process;

	if (!verify_awaits_step(holder, now) ||
	    !(holder->info.step_count || holder->info.has_stepmgr))
		return NEVER;
	return process->inquiry.asked_at +
	       _pause(&process->wish, FIRST_QUESTION_POLL, now);
}
