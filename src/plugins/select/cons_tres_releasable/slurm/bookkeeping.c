/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/bookkeeping.h"

#include "core/state/job_record.h"
#include "slurm/job/comment.h"
#include "slurm/log/server_events.h"
#include "slurm/log/status_file.h"
#include "slurm/log/totals.h"
#include "slurm/log/warnings.h"
#include "slurm/replies.h"
#include "slurm/startup/state_file.h"
#include "slurm/tres/allocs.h"
#include "slurm/log/events.h"
#include "slurm/tres/gres_recount.h"
#include "slurm/job/launch_hold.h"
#include "slurm/tres/license_pools.h"

static bool _is_milestone(enum event event)
{
	return (event == EVENT_RELEASE) || (event == EVENT_LAUNCH) ||
	       (event == EVENT_RESUME) || (event == EVENT_END);
}

static void _carry_out(const struct effect *effect, const struct holder *holder,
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
		totals_add_event(effect, holder);
		status_file_outdate();
		if (holder->has_record && _is_milestone(effect->event))
			comment_send_to_accounting(job);
		break;
	case EFFECT_REPORT_USE:
		server_events_use(holder, effect->resource, job);
		break;
	case EFFECT_REPORT_KEPT:
		server_events_kept(holder, effect->resource, job);
		break;
	case EFFECT_REPORT_MEMORY:
		events_memory(effect, holder, job);
		break;
	case EFFECT_HOLD:
		hold_place(job, effect->was_held);
		break;
	case EFFECT_ADOPT:
		hold_adopt(job, effect->was_held);
		break;
	case EFFECT_SETTLE:
		hold_drop(job, effect->was_held);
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
		const struct holder *holder = ledger_find_run(
			&ledger, effect.job_id, effect.past_run);
		job_record_t *job = find_job_record(effect.job_id);

		if (effect.kind == EFFECT_SAVE_STATE_FILE) {
			state_file_save();
			comment_renew_silent_nodes();
		} else if (effect.kind == EFFECT_REPORT_INVARIANT) {
			warnings_invariant(&effect);
			status_file_outdate();
		} else if ((effect.kind == EFFECT_REPORT_SERVER) ||
			   (effect.kind == EFFECT_REPORT_NO_ANSWER)) {
			server_events_count(&effect);
		} else if (effect.kind == EFFECT_REPORT_SHARES) {
			events_shares(effect.resource);
			status_file_outdate();
		} else if (holder && (effect.kind == EFFECT_REPORT_NODE)) {
			warnings_node(&effect, holder);
		} else if (holder && job) {
			_carry_out(&effect, holder, job);
		}
	}
	gres_recount_overdrawn();
}

extern void ledger_leave(void)
{
	job_record_save_nodes(&ledger);
	bookkeeping_flush();
	replies_wake_worker(ledger.wake_at);
}
