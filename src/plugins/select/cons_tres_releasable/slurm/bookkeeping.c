/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/bookkeeping.h"

#include "slurm/job/comment.h"
#include "slurm/log/events.h"
#include "slurm/tres/gres_recount.h"
#include "slurm/job/launch_hold.h"
#include "slurm/tres/license_pools.h"

static bool _is_milestone(enum event event)
{
	return (event == EVENT_RELEASE) || (event == EVENT_LAUNCH) ||
	       (event == EVENT_RESUME) || (event == EVENT_END);
}

static void _carry_out(const struct effect *effect, struct holder *holder,
		       job_record_t *job)
{
	switch (effect->kind) {
	case EFFECT_CHARGE:
	case EFFECT_UNCHARGE:
		allocs_move(holder, job, effect->kind == EFFECT_CHARGE);
		break;
	case EFFECT_SAVE:
		comment_save(holder, job);
		break;
	case EFFECT_EVENT:
		events_phase(effect, holder, job);
		if (holder->has_record && _is_milestone(effect->event))
			comment_send_to_accounting(job);
		break;
	case EFFECT_HOLD:
		hold_place(holder, job);
		break;
	case EFFECT_ADOPT:
		hold_adopt(holder, job);
		break;
	case EFFECT_SETTLE:
		hold_drop(holder, job);
		license_pools_mark(holder, job, true);
		break;
	case EFFECT_UNHOLD_PRIORITY:
		set_job_prio(job);
		schedule_job_save();
		break;
	default:
		break;
	}
}

extern void bookkeeping_flush(void)
{
	struct effect effect;

	while (effect_take(&ledger.bookkeeping, &effect)) {
		struct holder *holder = ledger_find(&ledger, effect.job_id);
		job_record_t *job = find_job_record(effect.job_id);

		if (holder && job)
			_carry_out(&effect, holder, job);
	}
	gres_recount_overdrawn();
}
