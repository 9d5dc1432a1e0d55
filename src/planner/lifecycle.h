/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's way through the controller: submit, start, requeue and end. */
#ifndef RELEASABLE_PLANNER_LIFECYCLE_H
#define RELEASABLE_PLANNER_LIFECYCLE_H

#include "planner/placement.h"

/* A job that could never run is left out, so that it blocks nobody. */
extern void lifecycle_submit(const struct job_input *input);

/* After job_state_allocate(). */
extern void lifecycle_begin(struct job *job);

/* It loses its work, and is not eligible before `earliest`. */
extern void lifecycle_requeue(struct job *job, msec_t earliest);
extern void lifecycle_end(struct job *job);

#endif
