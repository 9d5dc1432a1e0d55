/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads a job's steps, and keeps a job from creating more while core/ waits to
 * stop it. Slurm has no call for that, so the job is made to look as if its
 * CPUs were in use or its PrologSlurmctld were running. srun retries on both.
 */
#ifndef RELEASABLE_JOB_STEPS_H
#define RELEASABLE_JOB_STEPS_H

#include "slurm/plugin_state.h"

/* How long after its creation a step can still be launched. */
extern msec_t job_steps_start_time(void);

extern bool job_steps_have_wrapper(void);

/*
 * Under stepmgr a node creates the job's steps. The proctrack wrapper can bar
 * them there; without it they are hidden, and start even in a suspended job.
 */
extern bool job_steps_have_stepmgr(const job_record_t *job);
extern bool job_steps_are_hidden(const job_record_t *job);

extern void job_steps_read(struct holder_info *info, const job_record_t *job);

/* Call after each pass. It also wakes the sruns that a resumed job left queued.
 */
extern void job_steps_apply_bars(void);

/* Call as a job ends: Slurm sends no kill to a job that is in its Prolog. */
extern void job_steps_lift_bar(job_record_t *job);

/* Call when Slurm has read its jobs anew, perhaps saved behind a bar. */
extern void job_steps_forget_bars(void);

#endif
