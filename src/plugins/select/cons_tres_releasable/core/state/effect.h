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
	EFFECT_SAVE_STATE_FILE,
	EFFECT_EVENT,
	EFFECT_REPORT_NODE, /* log what became of an unconfirmed node */
	EFFECT_REPORT_INVARIANT,
	EFFECT_REPORT_USE, /* its checkouts of `resource` have changed */
	EFFECT_REPORT_KEPT, /* it has not given them back */
	EFFECT_REPORT_SERVER, /* a count has changed, or it answers again */
	EFFECT_REPORT_NO_ANSWER,
	EFFECT_REPORT_SHARES,
	EFFECT_REPORT_MEMORY, /* it is in swap, or will not go there */
	EFFECT_HOLD, /* keep the job from launching */
	EFFECT_ADOPT, /* drop the hold: an earlier controller launched it */
	EFFECT_SETTLE, /* undo our marks on a job that has left its nodes */
	EFFECT_UNHOLD_PRIORITY, /* an operator wants the job to resume */

	/* Actions: only for the worker, as they call back into the plugin. */
	FIRST_ACTION,
	EFFECT_SUSPEND = FIRST_ACTION,
	EFFECT_RESUME, /* then call resume_attempted() */
	EFFECT_LAUNCH,
	EFFECT_REQUEUE,
	EFFECT_PREEMPT, /* by its own PreemptMode, for the job `other` */
	EFFECT_END_LOST_JOB, /* its batch script will never start or report */
	EFFECT_LEAVE_GANG,
	EFFECT_JOIN_GANG,
	EFFECT_ASK_STEPS, /* answer with answers_from_steps() */
	EFFECT_TELL_NODES, /* repeat the suspend or resume message */
	EFFECT_REDO_STOP, /* tell the nodes to continue a suspended job */
	EFFECT_ASK_NODE, /* answer with answers_from_node() */
	EFFECT_ABORT_STEPS, /* kill what the job has left on the node */
	EFFECT_REQUEST_REGISTRATION, /* Slurm then kills the node's stray jobs
				      */
	EFFECT_RUN_HOOK, /* answer with answers_from_hook() */
	EFFECT_ASK_SERVER, /* of `resource`; answer with
			      license_server_answered() */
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

enum node_report {
	REPORT_KILLED_EARLY,
	REPORT_DOWN,
	REPORT_NO_ANSWER,
	REPORT_CLEAR,
	REPORT_REBOOTED,
	REPORT_DELETED,
	REPORT_FORGOTTEN,
	REPORT_DELAY_IS_OVER,
	REPORT_COUNT
};

struct effect {
	enum effect_kind kind;
	uint32_t job_id;
	uint32_t past_run;
	bool was_held; /* an EFFECT_HOLD was in force before this one */

	/* For EFFECT_EVENT. */
	enum event event;
	enum phase phase;
	enum cause cause;
	uint32_t other;
	msec_t duration; /* of the hold or suspension; a hook's time limit */

	/* For the effects that have an answer. */
	uint32_t request_id;
	bool looks_for_launch; /* the answer may have SEEN_NO_LAUNCH */
	enum hook hook;
	const struct resource *resource;
	int64_t count;

	/* For those on one node. The queue owns the name. */
	char *node;
	enum node_report report;

	enum swap swap; /* for EFFECT_REPORT_MEMORY */
	const char *broken; /* which invariant */
};

struct effect_queue {
	struct effect *effects;
	size_t count;
	size_t taken;
};

/* An effect's `node` lasts until this has returned false. */
extern bool effect_take(struct effect_queue *queue, struct effect *effect);
extern void effect_free_queue(struct effect_queue *queue);

#endif
