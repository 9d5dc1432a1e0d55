/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps an allocated job from launching, the way PrologSlurmctld does. */
#ifndef RELEASABLE_LAUNCH_HOLD_H
#define RELEASABLE_LAUNCH_HOLD_H

#include "slurm/plugin_state.h"

/* `was_held` says whether a hold of ours is on the job already. */
extern void hold_place(job_record_t *job, bool was_held);
extern void hold_launch(job_record_t *job, bool was_held);

/* For a job that an earlier controller launched, and did not live to save. */
extern void hold_adopt(job_record_t *job, bool was_held);

/* For a job that has ended; a requeued one would stay in "Cleaning". */
extern void hold_drop(job_record_t *job, bool was_held);

#endif
