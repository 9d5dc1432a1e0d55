/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds a moment at which a job can be stopped without harm to its sruns.
 *
 * An srun that is stopped between creating a step and launching it comes back
 * to an expired credential. Slurm creates no step for a suspended job, so the
 * suspend waits until every step that exists has been seen to run, and the job
 * gets no new one meanwhile. A job that is between two steps gets a moment for
 * its next srun to queue, where a stop interrupts no message.
 */
#ifndef RELEASABLE_STARTING_STEPS_H
#define RELEASABLE_STARTING_STEPS_H

#include "core/state/ledger.h"

/* Holds until the next pass, or until gang has been asked to decide again. */
extern void verify_want_stop(struct process *process, msec_t now);

/* Whether a stop that is wanted must be held back. */
extern bool verify_awaits_step(const struct holder *holder, msec_t now);

/* Call in each pass, once the holder's phase has advanced. */
extern void starting_steps_advance(struct ledger *ledger,
				   struct holder *holder);

/* Whether Slurm must create no step for the job at present. */
extern bool starting_steps_are_barred(const struct holder *holder);

/* When a stop that is held back needs the steps asked, or NEVER. */
extern msec_t starting_steps_next_question(const struct holder *holder,
					   msec_t now);

#endif
