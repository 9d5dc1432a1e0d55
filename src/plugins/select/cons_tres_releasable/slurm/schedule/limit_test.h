/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job, and the association and QOS limits on it. */
#ifndef RELEASABLE_LIMIT_TEST_H
#define RELEASABLE_LIMIT_TEST_H

#include "slurm/schedule/pending_job.h"

/* Whether a limit stops the job, whichever nodes and victims it gets. */
extern bool limit_test_is_hopeless(struct pending_job *pending);

/* Tells core/ the job's limits, if some victim may want that room back. */
extern void limit_test_read(struct pending_job *pending);

/*
 * For a job that is about to choose victims. Returns whether it lacks room
 * under a limit; core/ is then told what room each candidate would make.
 */
extern bool limit_test_lacks_room(struct pending_job *pending);

#endif
