/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a pending job may start, and at whose cost. */
#ifndef RELEASABLE_ADMISSION_H
#define RELEASABLE_ADMISSION_H

#include "placement.h"

/* Moves nothing: Slurm tests many times, and jobs that never start too. */
extern int admission_test(const struct job_test *test);

/* The job is starting: takes its tokens from the victims, if it needs any. */
extern int admission_begin(job_record_t *job);

#endif
