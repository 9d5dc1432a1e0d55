/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Places a job on its victims' memory, if it does not fit otherwise. */
#ifndef RELEASABLE_MEMORY_PLACEMENT_H
#define RELEASABLE_MEMORY_PLACEMENT_H

#include "slurm/schedule/placement.h"

/* In place of placement_try(). */
extern struct placement memory_placement_try(const struct job_test *test,
					     struct pending_job *pending,
					     struct verdict licenses);

/* The job has been placed: tells its request what its nodes lack. */
extern void memory_placement_note(struct pending_job *pending);

#endif
