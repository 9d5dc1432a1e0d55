/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What core/ asks its caller to do. It never calls Slurm itself. */
#ifndef RELEASABLE_EFFECT_H
#define RELEASABLE_EFFECT_H

#include "common/config.h"

enum effect_kind {
	/* Bookkeeping: do it before Slurm goes on; safe in any callback. */
	EFFECT_CHARGE,
	EFFECT_UNCHARGE,
	EFFECT_SAVE, /* write the job's record */
	EFFECT_EVENT,
	EFFECT_HOLD, /* keep the job from launching */
	EFFECT_ADOPT, /* drop the hold: an earlier controller launched the job
		       */
	EFFECT_SETTLE, /* undo our marks on a job that has left its nodes */
	EFFECT_UNHOLD_PRIORITY, /* an operator wants the job to resume */

	/* Actions: only for the worker, since they call back into the plugin.
	 */
	FIRST_ACTION,
	EFFECT_SUSPEND = FIRST_ACTION,
	EFFECT_RESUME,
	EFFECT_LAUNCH,
	EFFECT_REQUEUE,
	EFFECT_CANCEL,
	EFFECT_LEAVE_GANG,
	EFFECT_JOIN_GANG,
	EFFECT_ASK_NODES, /* answer with handover_nodes_answered() */
	EFFECT_TELL_NODES, /* repeat the suspend or resume message */
	EFFECT_REDO_STOP, /* tell the nodes to continue a suspended job */
	EFFECT_ASK_FOR_REMAINS, /* answer as for EFFECT_ASK_NODES */
	EFFECT_REPORT_ORPHAN, /* log why its tokens wait, or no longer do */
	EFFECT_REQUEST_REGISTRATION, /* have the job's first node list its jobs
					to Slurm */
	EFFECT_ABORT_STEPS, /* kill what an ended job has left on its nodes */
	EFFECT_RUN_HOOK, /* answer with handover_hook_ended() */
	EFFECT_SCHEDULE, /* pending jobs may be able to start now */
};

enum event {
	EVENT_START,
	EVENT_HOLD,
	EVENT_DRAIN,
	EVENT_RELEASE,
	EVENT_LAUNCH,
	EVENT_WAIT,
	EVENT_REACQUIRE,
	EVENT_RESUME,
	EVENT_ROLLBACK,
	EVENT_END,
	EVENT_REBUILD,
	EVENT_COUNT
};

struct effect {
	enum effect_kind kind;
	uint32_t job_id;

	/* For EFFECT_EVENT. */
	enum event event;
	enum phase phase;
	enum cause cause;
	uint32_t other;
	msec_t duration; /* of the hold or the suspension; a hook's time limit
			  */

	/* For EFFECT_ASK_NODES and EFFECT_RUN_HOOK. */
	uint32_t request_id;
	enum hook hook;
	const struct resource *resource;
	int64_t count;
};

struct effect_queue {
	struct effect *effects;
	size_t count;
	size_t taken;
};

#endif
