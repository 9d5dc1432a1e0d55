/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gang scheduling: a job runs only while no higher tier runs on its cores. */
#ifndef RELEASABLE_PLANNER_GANG_H
#define RELEASABLE_PLANNER_GANG_H

#include "planner/model.h"

/* Suspends or resumes the job, if it should be. */
extern void gang_review(struct job *job);

/* Call when the job has started, stopped, resumed or ended. */
extern void gang_review_below(const struct job *job);

#endif
