/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands Slurm's preemption candidates to a token request that needs them. */
#ifndef RELEASABLE_PREEMPT_CANDIDATES_H
#define RELEASABLE_PREEMPT_CANDIDATES_H

#include "slurm/schedule/pending_job.h"

/* Does its work only once. */
extern void pending_add_candidates(struct pending_job *pending);

/* Adds them only if the free tokens are not enough. */
extern struct verdict pending_judge(struct pending_job *pending);

#endif
