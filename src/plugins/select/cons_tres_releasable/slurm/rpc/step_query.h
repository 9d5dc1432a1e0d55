/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asks every step of a job, on every node, whether it is stopped.
 *
 * The question is signal 0. slurmstepd takes it only between a suspend's first
 * signal and its last, so a refusal means that hooks and grace time are over.
 * The wrapper's report then says whether a hook has failed.
 */
#ifndef RELEASABLE_STEP_QUERY_H
#define RELEASABLE_STEP_QUERY_H

#include "slurm/plugin_state.h"

/*
 * Returns at once; the worker gets the answer. For a job that has not launched,
 * looks for a batch script that Slurm has no record of.
 */
extern void step_query_job(job_record_t *job, const struct holder *holder,
			   const struct effect *ask);

/* Likewise, whether the job has any process left on an unconfirmed node. */
extern void step_query_node(const struct holder *holder,
			    const struct effect *ask);

/*
 * For how long after a suspend's message a look at a step's processes comes
 * before the stop. NEVER if the stop cannot miss a task that is starting.
 */
extern msec_t step_query_time_for_proof(void);

#endif
