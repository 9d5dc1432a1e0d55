/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of the phase machine. For core/ only; callers use machine.h. */
#ifndef RELEASABLE_PHASE_H
#define RELEASABLE_PHASE_H

#include "core/verify/hook_run.h"
#include "core/state/pool_usage.h"

/* phases.c */
extern void phase_set(struct ledger *ledger, struct holder *holder,
		      enum phase phase, enum cause cause);
extern void phase_set_cause(struct ledger *ledger, struct holder *holder,
			    enum cause cause);
extern void phase_announce(struct ledger *ledger, const struct holder *holder,
			   enum event event, msec_t duration);

/* Saves whether a resume is under way, since it can outlive this process. */
extern void phase_note_process(struct ledger *ledger, struct holder *holder);

/* Puts the watch's next question, if it is due. */
extern void phase_ask_nodes(struct ledger *ledger, struct holder *holder,
			    enum effect_kind kind);

/* Asks Slurm for something, unless this pass or this job has asked enough. */
extern bool phase_request(struct ledger *ledger, struct holder *holder,
			  enum effect_kind kind);

/* Something that a refused job was waiting for may have happened. */
extern void phase_unblock_pending(struct ledger *ledger);

/* preemptor.c */
extern bool launch_must_wait(struct ledger *ledger, struct holder *holder);
extern void launch_hold(struct ledger *ledger, struct holder *holder);
extern void launch_advance(struct ledger *ledger, struct holder *holder);
extern void launch_verify(struct ledger *ledger, struct holder *holder);
extern void launch_adopt(struct ledger *ledger, struct holder *holder);

/* victim.c */
extern void suspend_drain(struct ledger *ledger, struct holder *holder,
			  enum cause why, uint32_t other);
extern void suspend_advance(struct ledger *ledger, struct holder *holder);

/* Drains a job that Slurm has suspended, unless it is only time-sliced. */
extern bool suspend_drain_if_displaced(struct ledger *ledger,
				       struct holder *holder);

/* comeback.c */
extern enum cause resume_obstacle(struct ledger *ledger,
				  const struct holder *holder);
extern void resume_begin(struct ledger *ledger, struct holder *holder);
extern void resume_advance_lent(struct ledger *ledger, struct holder *holder);
extern void resume_advance_reacquiring(struct ledger *ledger,
				       struct holder *holder);
extern void resume_finish(struct ledger *ledger, struct holder *holder);

/* ended.c */
extern void job_end_advance(struct ledger *ledger, struct holder *holder,
			    bool someone_waits);
extern void job_end_nodes_answered(struct ledger *ledger, struct holder *holder,
				   unsigned seen);

#endif
