/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The phase machine, as its caller sees it.
 *
 * Each function changes the ledger and queues effects. All but the last three
 * queue bookkeeping only, so that they can be called from Slurm's callbacks.
 * handover_advance() decides from the present facts alone, never from what led
 * to them; that is why a missed callback or a restart loses nothing.
 */
#ifndef RELEASABLE_HANDOVER_H
#define RELEASABLE_HANDOVER_H

#include "core/policy/token_request.h"
#include "core/verify/hook_run.h"

/* Makes victims of a bid's chosen candidates. */
extern void handover_preempt(struct token_request *request, uint32_t preemptor);

/* A job has been allocated. `earlier` is its record from when it was pending.
 */
extern void handover_started(struct ledger *ledger, struct holder *holder,
			     const struct saved_state *earlier);

/* A job turns out to hold tokens that it already runs on. */
extern void handover_adopt(struct ledger *ledger, struct holder *holder);

/*
 * Sets a holder up after a restart. Slurm has charged it for all its tokens.
 * `record` is NULL if it has none that can be read.
 */
extern void handover_restore(struct ledger *ledger, struct holder *holder,
			     const struct record *record);

/* Releases a suspended holder that no record explains. */
extern void handover_recover(struct ledger *ledger, struct holder *holder);

/* Slurm is about to suspend the job. False if it must not, for now. */
extern bool handover_suspending(struct ledger *ledger, struct holder *holder,
				bool by_operator);

enum resume_answer {
	RESUME_NOW,
	RESUME_NO_TOKENS,
	RESUME_NO_CORES,
	RESUME_SHORTLY, /* once the hooks have run */
};

/* Slurm is about to resume the job, unless the answer is another. */
extern enum resume_answer handover_resuming(struct ledger *ledger,
					    struct holder *holder,
					    bool by_operator);

enum ending {
	ENDING_BY_ITSELF,
	ENDING_KILLED,
	ENDING_PREEMPTED,
};

extern void handover_ended(struct ledger *ledger, struct holder *holder,
			   enum ending ending);

/* An ended job is pending again, and is about to be considered. */
extern void handover_settle(struct ledger *ledger, struct holder *holder);

extern void handover_nodes_answered(struct ledger *ledger, uint32_t job_id,
				    uint32_t request_id, unsigned seen);
extern void handover_hook_ended(struct ledger *ledger,
				const struct hook_result *result);

/* Does whatever is due, and sets `wake_at`. Needs fresh facts. */
extern void handover_advance(struct ledger *ledger);

#endif
