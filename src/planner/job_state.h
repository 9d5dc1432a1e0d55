/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's state in Slurm, and its progress. The plugin is not asked here. */
#ifndef RELEASABLE_PLANNER_JOB_STATE_H
#define RELEASABLE_PLANNER_JOB_STATE_H

#include "planner/placement.h"

/* Takes it out of the queue. It does not work until it is launched. */
extern void job_state_allocate(struct job *job, struct placement placement);
extern void job_state_launch(struct job *job);
extern void job_state_end_overhead(struct job *job);
extern void job_state_suspend(struct job *job);
extern void job_state_resume(struct job *job, msec_t overhead);

/* It keeps `parts` and `neighbors` until job_state_forget_nodes(). */
extern void job_state_release(struct job *job);
extern void job_state_forget_nodes(struct job *job);

#endif
