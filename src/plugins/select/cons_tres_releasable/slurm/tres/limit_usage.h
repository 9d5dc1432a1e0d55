/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps the tokens of holders that are not charged out of Slurm's limit usage.
 *
 * Slurm adds and subtracts a job's whole TRES at its start, resize and end, and
 * stops at zero. So the usage is counted anew from the jobs, never adjusted.
 * Slurm tests limits only after a job_test, so a recount can wait for the next
 * of those, or the next pass. The jobs' own TRES, which sacct shows, stay.
 */
#ifndef RELEASABLE_LIMIT_USAGE_H
#define RELEASABLE_LIMIT_USAGE_H

#include "core/policy/token_request.h"
#include "slurm/plugin_state.h"

/* Some holder's charge has changed, or Slurm has counted a job anew. */
extern void limit_usage_outdate(void);

/* Slurm has subtracted all of the holder's TRES, for its end or a resize. */
extern void limit_usage_subtracted(const struct holder *holder);

/* Not while a job starts: Slurm counts it only after it has told us. */
extern void limit_usage_freshen(void);

/*
 * Takes the chosen victims out of the usage until the next freshen. Slurm tests
 * a job's limits before job_begin, and does not say when that test fails.
 */
extern void limit_usage_lift(const struct token_request *request);
extern bool limit_usage_is_lifted(void);

#endif
