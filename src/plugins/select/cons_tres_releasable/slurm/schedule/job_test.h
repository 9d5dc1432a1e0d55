/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a pending job may start, and at whose cost. */
#ifndef RELEASABLE_JOB_TEST_H
#define RELEASABLE_JOB_TEST_H

#include "slurm/schedule/placement.h"

/* Moves nothing: Slurm tests many times, and jobs that never start too. */
extern int job_test_run(const struct job_test *test);

/* The job is starting: takes its tokens from the victims, if it needs any. */
extern int job_test_begin(job_record_t *job);

#endif
