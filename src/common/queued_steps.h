/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For slurmctld and for a stepmgr, which keep a job's steps in the same way. */
#ifndef RELEASABLE_QUEUED_STEPS_H
#define RELEASABLE_QUEUED_STEPS_H

#include "common/compat.h"

#include "src/stepmgr/srun_comm.h"

static inline int queued_steps_wake_one(void *item, void *unused)
{
	step_record_t *step = item;

	(void) unused;
	if (step->step_id.step_id != SLURM_PENDING_STEP)
		return 0;
	srun_step_signal(step, 0);
	return 1;
}

/* Slurm wakes a queued srun only when another step ends. Returns how many. */
static inline int queued_steps_wake(job_record_t *job)
{
	return list_delete_all(job->step_list, queued_steps_wake_one, NULL);
}

#endif
