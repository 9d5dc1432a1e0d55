/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's backfill scheduler. It reserves whole nodes for the jobs that cannot
 * start, and starts a job only if its time limit keeps it clear of those.
 *
 * Reservations only ever take chances away. So a cycle plans no further down
 * the queue than to the last job that could still start now, and no further
 * ahead than the time in which such a job would have to fit.
 */
#ifndef RELEASABLE_PLANNER_BACKFILL_H
#define RELEASABLE_PLANNER_BACKFILL_H

extern void backfill_run(void);

#endif
