/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm takes a checkout that a released job has kept for outside use, in a
 * remote license's LastDeficit. That rightly holds other jobs back, but must
 * not hold back the job itself. `releasable license-server --sync` says whose
 * the checkout is, with a note in the job's AdminComment:
 *
 *	[releasable-kept/1 abaqus@flex ran=SECONDS tokens=COUNT]
 *
 * The job's run time ties a note to one suspension.
 */
#ifndef RELEASABLE_KEPT_CHECKOUTS_H
#define RELEASABLE_KEPT_CHECKOUTS_H

#include "slurm/plugin_state.h"

/* The part of the license's LastDeficit that is this job's own. */
extern int64_t kept_checkouts_count(const struct token_alloc *alloc,
				    const job_record_t *job);

/* Call it once Slurm's count has moved: a charged job is no deficit. */
extern void kept_checkouts_move(const struct holder *holder,
				const job_record_t *job, bool charge);

#endif
