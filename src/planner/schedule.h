/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's main scheduler, which starts jobs strictly in order of priority. */
#ifndef RELEASABLE_PLANNER_SCHEDULE_H
#define RELEASABLE_PLANNER_SCHEDULE_H

#include "planner/attempt.h"

extern void schedule_run(void);

/* Under the run's policy, and clear of the nodes that are reserved. */
extern enum attempt schedule_try(struct job *job);

#endif
