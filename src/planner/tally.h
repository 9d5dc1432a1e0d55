/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gathers a run's figures, and prints them as JSON. */
#ifndef RELEASABLE_PLANNER_TALLY_H
#define RELEASABLE_PLANNER_TALLY_H

#include "planner/model.h"

extern void tally_set_up(void);

/* The job has begun to work, or has stopped after working since `changed_at`.
 */
extern void tally_work_begins(const struct job *job);
extern void tally_work_ends(const struct job *job);

/* `sign` is 1 when the job gets its nodes, and -1 when it leaves them. */
extern void tally_allocation(const struct job *job, int sign);

extern void tally_preemption(void);

/* Its `time_run` is thrown away. */
extern void tally_lost_work(const struct job *job);

/* Once for each job: when it is done, when the run is over, or at its submit.
 */
extern void tally_job(const struct job *job, bool is_done);
extern void tally_left_out(const struct job *job, bool lacks_tokens);

extern void tally_print(void);

#endif
