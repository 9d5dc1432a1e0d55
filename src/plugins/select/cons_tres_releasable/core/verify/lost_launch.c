/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/lost_launch.h"

/* slurmd also denies a step that it fails to reach for a moment. */
#define MISSING_TIME SECONDS(6)

#define LONGEST_PROLOG SECONDS(600)

static msec_t _overdue_at(const struct ledger *ledger,
			  const struct holder *holder)
{
	const struct holder_info *info = &holder->info;
	msec_t patience =
		ledger->site.batch_start_timeout + ledger->site.message_timeout;

	/* It may only be in its Prolog, and a mistake would end it for good. */
	if (ledger->site.has_prolog && !info->requeueable &&
	    !holder->process.steps_seen_at)
		return NEVER;
	/* A Prolog does not go on to the launch once its slurmd has died. */
	if (info->slurmd_started_at >= info->started_at)
		return info->slurmd_started_at + patience;
	if (holder->process.is_inherited)
		return info->started_at + patience +
		       (ledger->site.has_prolog ? LONGEST_PROLOG : 0);
	return NEVER;
}

extern bool lost_launch_is_possible(const struct ledger *ledger,
				    const struct holder *holder)
{
	return holder->info.is_batch && !holder->info.configuring &&
	       !holder_is_unlaunched(holder) &&
	       (ledger->config.mode != MODE_OBSERVE) &&
	       (ledger->now + MISSING_TIME >= _overdue_at(ledger, holder));
}

extern bool lost_launch_answered(const struct ledger *ledger,
				 struct holder *holder, unsigned seen)
{
	struct process *process = &holder->process;

	if (!(seen & SEEN_NO_LAUNCH) ||
	    !lost_launch_is_possible(ledger, holder))
		process->missing_since = 0;
	else if (!process->missing_since)
		process->missing_since = ledger->now;
	return process->missing_since &&
	       (ledger->now >= process->missing_since + MISSING_TIME);
}
