/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps an allocated job from launching, the way PrologSlurmctld does. */
#ifndef RELEASABLE_LAUNCH_HOLD_H
#define RELEASABLE_LAUNCH_HOLD_H

#include "slurm/plugin_state.h"

extern void hold_place(struct holder *holder, job_record_t *job);
extern void hold_launch(struct holder *holder, job_record_t *job);

/* For a job that an earlier controller launched, and did not live to save. */
extern void hold_adopt(struct holder *holder, job_record_t *job);

/* For a job that has ended; a requeued one would stay in "Cleaning". */
extern void hold_drop(struct holder *holder, job_record_t *job);

#endif
